// Checks, tunes and benchmarks within one budget, and writes a file for the maintainers. Only
// workers run kernels, so whatever those do, this process lives to write the file.
#include "report/report.h"
#include "base/error.h"
#include "platform/clock.h"
#include "platform/files.h"
#include "platform/process.h"
#include "report/privacy.h"
#include "tune/bars.h"
#include "tune/descriptions.h"
#include "tuning.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_BUDGET 540.0

// What is kept back from the budget for ending a worker and writing the file, unless that is more
// than a tenth of it.
#define CLOSING_SECONDS 3.0

// Leaves a file as it is, and makes none.
static ocellus_status check_writable(const char *path) {
    FILE *created = file_open(path, "wx");
    FILE *file = created ? created : file_open(path, "a");
    if (!file)
        return system_failure("write", path);
    fclose(file);
    return created ? file_remove(path) : OCELLUS_OK;
}

// A failure that is the host's and not the device's leaves the other stages to go on.
static exit_code note_trouble(report *rep, const char *stage, exit_code code) {
    rep->stage = stage;
    stage_fail(rep, NULL, NULL, ocellus_last_error());
    return give_up(code);
}

static exit_code run_stages(report *rep) {
    ocellus_context *ctx = rep->request->ctx;
    exit_code code = EXIT_OK;
    report_measure_peaks(rep);
    if (report_check_variants(rep) != OCELLUS_OK)
        code = note_trouble(rep, "check", EXIT_WRONG);
    // The jobs are made only now, since a bar changes the guesses.
    job *jobs = NULL;
    int count = 0;
    if (jobs_of_request(rep->request, &jobs, &count) != OCELLUS_OK)
        return note_trouble(rep, "tune", EXIT_WRONG);
    if (report_tune(rep, jobs, count) != OCELLUS_OK)
        code = note_trouble(rep, "tune", EXIT_STORAGE);
    report_benchmark(rep, jobs, count);
    jobs_release(jobs, count);
    if (ctx->folder.length > 0)
        barred_read(ctx->folder.chars, &ctx->barred); // The tuner may have added to them.
    return code == EXIT_OK && json_array_size(rep->failures) > 0 ? EXIT_WRONG : code;
}

static ocellus_status write_report(const report *rep, double budget, const char *path) {
    const request *r = rep->request;
    remove_paths_from_notes(rep->failures);
    remove_paths_from_notes(rep->problems);
    json_t *described = description_of(r->dev);
    json_object_set_new(described, "opencl_version", json_ascii(r->dev->version));
    json_t *root =
        json_pack("{s:s, s:i, s:s, s:o, s:f, s:f, s:b, s:o, s:O, s:O, s:o, s:O, s:O}", "format",
                  REPORT_FORMAT, "version", REPORT_VERSION, "ocellus_version", ocellus_version(),
                  "system", json_ascii(process_host().chars), "budget_seconds", budget,
                  "elapsed_seconds", seconds_now() - r->started, "interrupted", interruption() != 0,
                  "device", described, "peaks", rep->peaks, "failures", rep->failures, "barred",
                  bars_list(r->ctx), "variants", rep->variants, "problems", rep->problems);
    char *contents = json_text(root, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    ocellus_status status = write_users_file(path, contents);
    free(contents);
    json_decref(root);
    return status;
}

exit_code command_report(request *r) {
    const char *path = r->operands[0];
    if (strcmp(path, "-") == 0) {
        complain("report prints its progress on standard output, so it needs a file and not -");
        return EXIT_USAGE;
    }
    if (check_writable(path) != OCELLUS_OK)
        return give_up(EXIT_STORAGE);
    context_release_driver(r->ctx); // A device may allow only one context, which the worker needs.
    process_unset_variable("OCELLUS_TUNING"); // The benchmarks' worker must see the choices.
    catch_interruptions();

    double budget = r->budget > 0 ? r->budget : DEFAULT_BUDGET;
    report rep = {
        .request = r,
        .deadline = r->started + budget - fmin(CLOSING_SECONDS, budget / 10),
        .trial_limit = trial_limit_within(r, budget),
        .peaks = json_object(),
        .failures = json_array(),
        .variants = json_array(),
        .problems = json_array(),
    };
    exit_code code = run_stages(&rep);
    ocellus_status status = write_report(&rep, budget, path);
    report_print_summary(&rep);
    if (status == OCELLUS_OK)
        printf("%s %s. Please send it to the maintainers of Ocellus.\n",
               interruption() ? "Interrupted. What was found is in" : "The report is in", path);
    json_decref(rep.peaks);
    json_decref(rep.failures);
    json_decref(rep.variants);
    json_decref(rep.problems);
    return status == OCELLUS_OK ? code : give_up(EXIT_STORAGE);
}
