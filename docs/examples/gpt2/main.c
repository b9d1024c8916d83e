// Continues a text with GPT-2. It takes and prints token ids; generate.py turns those into text.
#include "../common/fail.h"
#include "sequence.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>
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
    char **operands; // The model's folder, and then the prompt.
    int operand_count;
} settings;

static double read_temperature(const char *word) {
    char *end = NULL;
    double value = strtod(word, &end);
    if (end == word || *end || !(value == 0 || (value >= 1e-6 && value <= 1e6)))
        FAIL("--temperature is \"%s\", but must be 0, or from 1e-6 to 1e6", word);
    return value;
}

// The value of the option `name`, if **next is that option, and otherwise NULL. The value follows
// an equals sign, or is the next word, which *next then moves to.
static const char *take_value(char ***next, const char *name) {
    const char *word = **next;
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0 || (word[length] != '=' && word[length] != '\0'))
        return NULL;
    const char *value = word[length] == '=' ? word + length + 1 : *++*next;
    if (!value)
        FAIL("%s needs a value\n%s", name, usage);
    return value;
}

static void read_option(char ***next, settings *given) {
    const char *value = NULL;
    if ((value = take_value(next, "--tokens"))) {
        given->tokens = read_whole("--tokens", value, 1, INT32_MAX);
    } else if ((value = take_value(next, "--temperature"))) {
        given->temperature = read_temperature(value);
    } else if ((value = take_value(next, "--seed"))) {
        given->rng.seed = (uint64_t)read_whole("--seed", value, 0, INT64_MAX - 1);
    } else if ((value = take_value(next, "--logits"))) {
        if (!(given->logits = fopen(value, "wb")))
            FAIL("cannot write %s", value);
    } else if (strcmp(**next, "--f16") == 0) {
        given->dtype = OCELLUS_F16;
    } else if (strcmp(**next, "--help") == 0) {
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    } else {
        FAIL("%s is no option\n%s", **next, usage);
    }
}

// Gathers the operands at the front of `words`, which NULL ends. All that follows -- is an operand.
static settings read_command_line(char **words) {
    settings given = {.tokens = 64, .dtype = OCELLUS_F32, .operands = words};
    bool takes_options = true;
    for (char **next = words; *next; next++) {
        if (!takes_options || **next != '-')
            given.operands[given.operand_count++] = *next;
        else if (strcmp(*next, "--") == 0)
            takes_options = false;
        else
            read_option(&next, &given);
    }
    if (given.operand_count < 2)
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
    settings given = read_command_line(argv + (argc > 0));
    int64_t prompt_length = given.operand_count - 1;
    ocellus_context *ctx = NULL;
    must(ocellus_context_create(NULL, &ctx));
    model m = model_load(ctx, given.operands[0], given.dtype);
    if (prompt_length + given.tokens > m.positions)
        FAIL("a prompt of %" PRId64 " tokens and %" PRId64 " more do not fit the model's %" PRId64
             " positions",
             prompt_length, given.tokens, m.positions);
    sequence s = sequence_create(ctx, &m, prompt_length + given.tokens, prompt_length);
    write_prompt(&s, given.operands + 1, prompt_length);
    generate(&s, prompt_length, &given);
    sequence_release(&s);
    model_release(&m);
    ocellus_context_destroy(ctx);
    return EXIT_SUCCESS;
}
