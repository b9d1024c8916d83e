// Continues a text with GPT-2. It takes and prints token ids; generate.py turns those into text.
#include "../common/fail.h"
#include "sequence.h"

#include <getopt.h>
#include <inttypes.h>
#include <time.h>

static const char usage[] =
    "Usage: gpt2 [OPTION...] MODEL_FOLDER TOKEN...\n"
    "  --tokens N        Generate up to N tokens (64).\n"
    "  --temperature T   Sample at this temperature. At 0, the default, take the likeliest.\n"
    "  --seed N          The seed for sampling (0).\n"
    "  --f16             Keep the weights in half precision.\n"
    "  --logits FILE     Write each generated token's logits there, as f32.\n";

typedef struct settings {
    int64_t tokens;
    double temperature;
    ocellus_rng rng;
    ocellus_dtype dtype;
    FILE *logits;
} settings;

static double read_temperature(const char *word) {
    char *end = NULL;
    double value = strtod(word, &end);
    if (end == word || *end || !(value == 0 || (value >= 1e-6 && value <= 1e6)))
        FAIL("--temperature is \"%s\", but must be 0, or from 1e-6 to 1e6", word);
    return value;
}

static settings read_options(int argc, char **argv) {
    static const struct option options[] = {{"tokens", required_argument, NULL, 'n'},
                                            {"temperature", required_argument, NULL, 't'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"logits", required_argument, NULL, 'l'},
                                            {"f16", no_argument, NULL, 'f'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    settings given = {.tokens = 64, .dtype = OCELLUS_F32};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'n':
            given.tokens = read_whole("--tokens", optarg, 1, INT32_MAX);
            break;
        case 't':
            given.temperature = read_temperature(optarg);
            break;
        case 's':
            given.rng.seed = (uint64_t)read_whole("--seed", optarg, 0, INT64_MAX - 1);
            break;
        case 'l':
            if (!(given.logits = fopen(optarg, "wb")))
                FAIL("cannot write %s", optarg);
            break;
        case 'f':
            given.dtype = OCELLUS_F16;
            break;
        default:
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? EXIT_SUCCESS : EXIT_FAILURE);
        }
    }
    if (argc - optind < 2)
        FAIL("expected a model's folder and at least one token\n%s", usage);
    return given;
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// The prompt fills the start of the text, and zeros the rest.
static void write_prompt(const sequence *s, char **words, int64_t count) {
    size_t capacity = (size_t)s->tokens.shape[0];
    int32_t *tokens = must_allocate((int64_t)capacity, sizeof *tokens);
    for (int64_t i = 0; i < count; i++)
        tokens[i] = (int32_t)read_whole("a token", words[i], 0, s->model->vocabulary - 1);
    must(ocellus_tensor_write(s->ctx, &s->tokens, tokens, capacity * sizeof *tokens));
    free(tokens);
}

static void save_logits(const sequence *s, FILE *file) {
    size_t bytes = (size_t)s->model->vocabulary * sizeof(float);
    void *logits = malloc(bytes);
    must(ocellus_tensor_read(s->ctx, &s->logits, logits, bytes));
    if (fwrite(logits, bytes, 1, file) != 1 || fflush(file) != 0)
        FAIL("cannot write the logits");
    free(logits);
}

static int32_t print_next(sequence *s, int64_t count, settings *given) {
    sequence_advance(s, count);
    if (given->logits)
        save_logits(s, given->logits);
    int32_t token = sequence_choose(s, given->temperature, &given->rng);
    printf("%" PRId32 "\n", token);
    fflush(stdout);
    return token;
}

static void generate(sequence *s, int64_t prompt_length, settings *given) {
    // One token takes other kernels than a prompt does. A step that is thrown away builds them now,
    // so that the text does not stall after its first word.
    s->length = prompt_length;
    sequence_advance(s, 1);
    s->length = 0;
    must(ocellus_finish(s->ctx));

    double start = seconds();
    int32_t token = print_next(s, prompt_length, given);
    double first = seconds();
    int64_t more = 0;
    for (; more < given->tokens - 1 && token != s->model->end_token; more++)
        token = print_next(s, 1, given);
    fprintf(stderr, "prompt: %" PRId64 " tokens in %.3f s\n", prompt_length, first - start);
    if (more > 0)
        fprintf(stderr, "generation: %.1f tokens/s\n", (double)more / (seconds() - first));
}

int main(int argc, char **argv) {
    settings given = read_options(argc, argv);
    int64_t prompt_length = argc - optind - 1;
    ocellus_context *ctx = NULL;
    must(ocellus_context_create(NULL, &ctx));
    model m = model_load(ctx, argv[optind], given.dtype);
    if (prompt_length + given.tokens > m.positions)
        FAIL("a prompt of %" PRId64 " tokens and %" PRId64 " more do not fit the model's %" PRId64
             " positions",
             prompt_length, given.tokens, m.positions);
    sequence s = sequence_create(ctx, &m, prompt_length + given.tokens, prompt_length);
    write_prompt(&s, argv + optind + 1, prompt_length);
    generate(&s, prompt_length, &given);
    sequence_release(&s);
    model_release(&m);
    ocellus_context_destroy(ctx);
    return EXIT_SUCCESS;
}
