// The command line: options, help, and what each command needs before it runs.
#include "command.h"

#include "base/environment.h"
#include "base/error.h"
#include "platform/clock.h"
#include "platform/process.h"
#include "platform/utility/console.h"
#include "platform/utility/interruption.h"
#include "tune/descriptions.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: ocellus-autotune COMMAND [OPTION...] [OPERAND...]\n"
    "\n"
    "Commands:\n"
    "  devices             List the OpenCL devices.\n"
    "  tune [PROBLEM...]   Find the fastest right kernels, and store the choices.\n"
    "  check [PROBLEM...]  Compare results with the scalar reference, and bar what is wrong.\n"
    "  bench [PROBLEM...]  Time the guess and the tuned choice beside the problem's floor.\n"
    "  report FILE         Check, tune and benchmark briefly, and write a file to send in.\n"
    "  show                List the stored choices.\n"
    "  explain PROBLEM...  Say which choice a call would take, and why.\n"
    "  export FILE         Write the choices to a file, for the same model of device.\n"
    "  import FILE         Store the usable choices of such a file. - is a standard stream.\n"
    "  clear               Remove all that is stored for the device.\n"
    "\n"
    "A problem is one argument, such as \"layer_norm x=f32:6x3072 weight bias\". An operator's\n"
    "name alone stands for its built-in problems, and no problem for those of all operators.\n"
    "\n"
    "Options:\n"
    "  --device DEVICE        An index from `devices`, or part of a name.\n"
    "  --workload FILE        Take problems from a file, as OCELLUS_RECORD=FILE writes it\n"
    "                         (tune, check, bench, report, explain).\n"
    "  --json                 Print JSON (devices, check, bench, show, explain).\n"
    "  --budget SECONDS       End within this time. The default is 280, and 540 for report.\n"
    "  --exhaustive           Try every candidate, with no budget unless one is given.\n"
    "  --fresh                Forget what was found before: tune's trials, or check's bars.\n"
    "  --trial-limit SECONDS  Give up on one candidate after this long. The default is a\n"
    "                         quarter of the budget, from 5 to 60, and 120 for check.\n"
    "  --every-variant        Make check and explain take each variant, not just what a call "
    "takes.\n"
    "  --foreign-variants     Make tune and check --every-variant include the variants that are\n"
    "                         made for another kind of device.\n"
    "  --latency              Make bench time the host: a first call, and a warm one.\n"
    "  --as DEVICE            Make explain plan for another device: a report, a file that\n"
    "                         `devices --json` wrote, nvidia-h100, amd-rx6800, amd-rx7900,\n"
    "                         intel-a770, intel-iris-xe, arm-mali-g610 or qualcomm-adreno-740.\n"
    "  --write-source FOLDER  Make explain write each program there, as a file of OpenCL C.\n"
    "  --any-driver           Make import take a file from the same model of device under\n"
    "                         another version of its driver.\n"
    "  --help, --version\n"
    "\n"
    "Exit codes: 0 success, 1 a wrong result or a problem that could not run, 2 invalid input,\n"
    "3 no usable device, 4 a file could not be written.\n";

// Also the bits of a command's `options`.
enum {
    DEVICE,
    WORKLOAD,
    JSON,
    BUDGET,
    EXHAUSTIVE,
    FRESH,
    TRIAL_LIMIT,
    LATENCY,
    EVERY_VARIANT,
    FOREIGN_VARIANTS,
    AS,
    SOURCE,
    ANY_DRIVER,
    SHOW_HELP,
    SHOW_VERSION
};

static const struct option options[] = {
    {"device", required_argument, NULL, DEVICE},
    {"workload", required_argument, NULL, WORKLOAD},
    {"json", no_argument, NULL, JSON},
    {"budget", required_argument, NULL, BUDGET},
    {"exhaustive", no_argument, NULL, EXHAUSTIVE},
    {"fresh", no_argument, NULL, FRESH},
    {"trial-limit", required_argument, NULL, TRIAL_LIMIT},
    {"latency", no_argument, NULL, LATENCY},
    {"every-variant", no_argument, NULL, EVERY_VARIANT},
    {"foreign-variants", no_argument, NULL, FOREIGN_VARIANTS},
    {"as", required_argument, NULL, AS},
    {"write-source", required_argument, NULL, SOURCE},
    {"any-driver", no_argument, NULL, ANY_DRIVER},
    {"help", no_argument, NULL, SHOW_HELP},
    {"version", no_argument, NULL, SHOW_VERSION},
    {0},
};

typedef enum operand_kind { NOTHING, ONE_FILE, PROBLEMS, CHECKS, BENCHMARKS } operand_kind;

typedef struct command {
    const char *name;
    exit_code (*run)(request *r);
    operand_kind operands; // CHECKS and BENCHMARKS are problems that default to a built-in set.
    unsigned options;      // A command that takes --device is given a context.
} command;

enum { ON_PROBLEMS = BIT(DEVICE) | BIT(WORKLOAD) };

static const command commands[] = {
    {"devices", command_devices, NOTHING, BIT(JSON)},
    {"tune", command_tune, BENCHMARKS,
     ON_PROBLEMS | BIT(BUDGET) | BIT(EXHAUSTIVE) | BIT(FRESH) | BIT(TRIAL_LIMIT) |
         BIT(FOREIGN_VARIANTS)},
    {"check", command_check, CHECKS,
     ON_PROBLEMS | BIT(JSON) | BIT(EVERY_VARIANT) | BIT(FRESH) | BIT(TRIAL_LIMIT) |
         BIT(FOREIGN_VARIANTS)},
    {"bench", command_bench, BENCHMARKS, ON_PROBLEMS | BIT(JSON) | BIT(LATENCY)},
    {"report", command_report, ONE_FILE, ON_PROBLEMS | BIT(BUDGET) | BIT(TRIAL_LIMIT)},
    {"show", command_show, NOTHING, BIT(DEVICE) | BIT(JSON)},
    {"explain", command_explain, PROBLEMS,
     ON_PROBLEMS | BIT(JSON) | BIT(AS) | BIT(SOURCE) | BIT(EVERY_VARIANT)},
    {"export", command_export, ONE_FILE, BIT(DEVICE)},
    {"import", command_import, ONE_FILE, BIT(DEVICE) | BIT(ANY_DRIVER)},
    {"clear", command_clear, NOTHING, BIT(DEVICE)},
    {"worker", command_worker, NOTHING, BIT(DEVICE)}, // Started by other commands.
};

static ocellus_status read_seconds(int option, double *seconds) {
    if (text_to_number(optarg, seconds) && *seconds > 0 && isfinite(*seconds))
        return OCELLUS_OK;
    return INVALID("--%s is \"%s\", but must be a positive number of seconds", options[option].name,
                   optarg);
}

// Sets BIT(option) in *given for each option on the command line.
static ocellus_status read_options(int argc, char **argv, request *r, unsigned *given) {
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == '?')
            return INVALID("try --help");
        *given |= BIT(option == 'h' ? SHOW_HELP : option);
        if (option == DEVICE)
            r->device = optarg;
        else if (option == WORKLOAD && r->workload_file)
            return INVALID("--workload is given twice; join the files into one");
        else if (option == WORKLOAD)
            r->workload_file = optarg;
        else if (option == AS)
            r->planned_device = optarg;
        else if (option == SOURCE)
            r->source_folder = optarg;
        else if (option == BUDGET)
            TRY(read_seconds(option, &r->budget));
        else if (option == TRIAL_LIMIT)
            TRY(read_seconds(option, &r->trial_limit));
    }
    if (r->source_folder && !*r->source_folder)
        return INVALID("--write-source is empty, but must name a folder");
    r->json = *given & BIT(JSON);
    r->exhaustive = *given & BIT(EXHAUSTIVE);
    r->fresh = *given & BIT(FRESH);
    r->any_driver = *given & BIT(ANY_DRIVER);
    r->latency = *given & BIT(LATENCY);
    r->every_variant = *given & BIT(EVERY_VARIANT);
    r->foreign_variants = *given & BIT(FOREIGN_VARIANTS);
    return OCELLUS_OK;
}

static ocellus_status find_command(const char *name, unsigned given, const command **found) {
    if (!name)
        return INVALID("a command is missing; try --help");
    for (int i = 0; i < COUNT_OF(commands); i++) {
        if (!text_matches(name, commands[i].name))
            continue;
        unsigned foreign = given & ~commands[i].options;
        if (foreign)
            return INVALID("%s does not take --%s", name, options[lowest_bit(foreign)].name);
        *found = &commands[i];
        return OCELLUS_OK;
    }
    return INVALID("\"%s\" is no command; try --help", name);
}

// Adds a problem, or an operator's built-in checks or benchmarks if the operand is only its name.
static ocellus_status add_operand(workload *work, const char *operand, bool benchmarks) {
    for (const catalog_entry *entry = catalog; entry->op; entry++) {
        if (text_matches(operand, entry->op->name))
            return workload_add_built_in(work, benchmarks ? entry->cases->benchmarks
                                                          : entry->cases->checks);
    }
    if (workload_add_line(work, operand) == OCELLUS_OK)
        return OCELLUS_OK;
    bool lacks_quotes = strchr(operand, '=') && !strpbrk(operand, SPACES);
    return INVALID("%s%s", ocellus_last_error(),
                   lacks_quotes ? " (a problem is one argument, so put it in quotes)" : "");
}

static ocellus_status read_operands(const command *cmd, request *r) {
    if (cmd->operands == NOTHING && r->operand_count > 0)
        return INVALID("%s takes no operand, but was given \"%s\"", cmd->name, r->operands[0]);
    if (cmd->operands == ONE_FILE && r->operand_count != 1)
        return INVALID("%s takes one file", cmd->name);
    if (!(cmd->options & BIT(WORKLOAD)))
        return OCELLUS_OK;
    int problems = r->problem_operands = cmd->operands == ONE_FILE ? 0 : r->operand_count;
    bool benchmarks = cmd->operands != CHECKS;
    for (int i = 0; i < problems; i++)
        TRY(add_operand(&r->work, r->operands[i], benchmarks));
    if (r->workload_file)
        return strcmp(r->workload_file, "-") == 0 ? workload_add_standard_input(&r->work)
                                                  : workload_add_file(&r->work, r->workload_file);
    if (problems == 0 && cmd->operands == PROBLEMS)
        return INVALID("%s needs a problem", cmd->name);
    for (int i = 0; problems == 0 && catalog[i].op; i++)
        TRY(add_operand(&r->work, catalog[i].op->name, benchmarks));
    return OCELLUS_OK;
}

static void print_warning(ocellus_log_level level, const char *line, void *user_data) {
    (void)user_data;
    if (level == OCELLUS_LOG_WARNING)
        complain("%s", line);
}

static exit_code run_on_device(const command *cmd, request *r) {
    ocellus_context_options asked = OCELLUS_CONTEXT_OPTIONS_INIT;
    if (r->device)
        device_option_from_word(r->device, &asked);
    // Warnings matter here, so they are printed unless OCELLUS_LOG says otherwise.
    ocellus_log_callback warn = environment_value("OCELLUS_LOG").length == 0 ? print_warning : NULL;
    // A worker's parent has already printed the warnings from creating a context.
    asked.log_callback = cmd->run == command_worker ? NULL : warn;
    double start = seconds_now();
    ocellus_status status =
        context_create(&asked, r->latency ? 0 : CL_QUEUE_PROFILING_ENABLE, &r->ctx);
    if (status != OCELLUS_OK)
        return give_up(status == OCELLUS_INVALID ? EXIT_USAGE : EXIT_NO_DEVICE);
    r->ctx->log.callback = warn;
    r->dev = &r->ctx->dev;
    r->context_seconds = seconds_now() - start;
    exit_code code = cmd->run(r);
    ocellus_context_destroy(r->ctx);
    return code;
}

static exit_code run_on_description(const command *cmd, request *r) {
    static device described;
    if (description_find(r->planned_device, r->device, &described) != OCELLUS_OK)
        return give_up(EXIT_USAGE);
    r->dev = &described;
    return cmd->run(r);
}

static exit_code run(int argc, char **argv, request *r) {
    unsigned given = 0;
    if (read_options(argc, argv, r, &given) != OCELLUS_OK)
        return give_up(EXIT_USAGE);
    if (given & BIT(SHOW_HELP))
        fputs(help, stdout);
    else if (given & BIT(SHOW_VERSION))
        printf("ocellus-autotune %s\n", ocellus_version());
    if (given & (BIT(SHOW_HELP) | BIT(SHOW_VERSION)))
        return EXIT_OK;

    const command *cmd = NULL;
    if (find_command(argv[optind], given, &cmd) != OCELLUS_OK)
        return give_up(EXIT_USAGE);
    r->operands = argv + optind + 1;
    r->operand_count = argc - optind - 1;
    if (read_operands(cmd, r) != OCELLUS_OK)
        return give_up(EXIT_USAGE);
    if (r->planned_device)
        return run_on_description(cmd, r);
    return cmd->options & BIT(DEVICE) ? run_on_device(cmd, r) : cmd->run(r);
}

int main(int argc, char **argv) {
    // These may still be set for a program, whose files the utility's own calls must not get into.
    process_unset_variable("OCELLUS_RECORD");
    process_unset_variable("OCELLUS_PROFILE");
    console_begin(&argc, &argv);
    request r = {.started = seconds_now(), .work = {catalog_ops}};
    exit_code code = run(argc, argv, &r);
    workload_release(&r.work);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write to standard output");
        code = EXIT_STORAGE;
    }
    if (interruption())
        end_by_interruption();
    return (int)code;
}
