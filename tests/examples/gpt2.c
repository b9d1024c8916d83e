// The GPT-2 example on a tiny model with random weights, against a network of scalar references.
#include "tiny_model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { VOCABULARY = 101, POSITIONS = 40, WIDTH = 48, HEADS = 3, DEPTH = WIDTH / HEADS, LAYERS = 2 };
enum { PROMPT_LENGTH = 9, GENERATED = 12, LENGTH = PROMPT_LENGTH + GENERATED };
#define PROMPT "5 100 0 17 17 64 3 88 41"
#define GPT2 "gpt2 --tokens 12 model " PROMPT

static host_tensor matrix(int64_t rows, int64_t columns) {
    return zeros(SHAPE(rows, columns));
}

// With no rows, a vector.
static void add_matrix(const char *name, int64_t rows, int64_t columns, double center) {
    add_weight(name, rows > 0 ? matrix(rows, columns) : zeros(SHAPE(columns)), center);
}

static void add_affine(const char *prefix, int64_t inputs, int64_t outputs) {
    add_matrix(format("%s.weight", prefix).chars, inputs, outputs, inputs == 0);
    add_matrix(format("%s.bias", prefix).chars, 0, outputs, 0);
}

static void make_weights(void) {
    static const struct {
        const char *name;
        int inputs, outputs;
    } parts[] = {{"ln_1", 0, 1}, {"attn.c_attn", 1, 3}, {"attn.c_proj", 1, 1},
                 {"ln_2", 0, 1}, {"mlp.c_fc", 1, 4},    {"mlp.c_proj", 4, 1}};
    add_matrix("wte.weight", VOCABULARY, WIDTH, 0);
    add_matrix("wpe.weight", POSITIONS, WIDTH, 0);
    for (int layer = 0; layer < LAYERS; layer++)
        for (int i = 0; i < COUNT_OF(parts); i++)
            add_affine(format("h.%d.%s", layer, parts[i].name).chars,
                       (int64_t)parts[i].inputs * WIDTH, (int64_t)parts[i].outputs * WIDTH);
    add_affine("ln_f", 0, WIDTH);
}

static void write_model(const char *prefix) {
    make_weights();
    save_model(
        format(
            "{\"model_type\": \"gpt2\", \"vocab_size\": %d, \"n_positions\": %d, \"n_embd\": %d, "
            "\"n_head\": %d, \"n_layer\": %d, \"layer_norm_epsilon\": 1e-3, \"n_inner\": null}",
            VOCABULARY, POSITIONS, WIDTH, HEADS, LAYERS)
            .chars,
        prefix);
}

static void store_expected(void *listener, const host_tensor *output, int64_t index,
                           const expectation *wanted, int count) {
    (void)listener;
    (void)count;
    host_set(output, index, wanted->value);
}

extern const reference layer_norm_reference, matmul_reference, attention_reference;

static host_tensor normalize(const char *prefix, host_tensor x) {
    reference_call call = {{named("y", matrix(LENGTH, WIDTH)), named("x", x),
                            weight("weight", prefix, "weight"), weight("bias", prefix, "bias")},
                           {{"normalized_rank", 1}, {"epsilon", 1e-3}},
                           .expect = store_expected};
    layer_norm_reference.compute(&call);
    return call.tensors[0];
}

// Adds to c, which is returned. Without a prefix, it multiplies by the embeddings.
static host_tensor project(const char *prefix, host_tensor a, host_tensor c, int activation) {
    host_tensor b = weight("b", prefix ? prefix : "wte", "weight");
    if (!prefix)
        b = (host_tensor){"b", b.data, OCELLUS_F32, 2, {WIDTH, VOCABULARY}, {1, WIDTH}};
    reference_call call = {{named("a", a), b, named("c", c),
                            prefix ? weight("bias", prefix, "bias") : (host_tensor){0}},
                           {{"alpha", 1}, {"beta", 1}, {"activation", activation}},
                           .expect = store_expected};
    matmul_reference.compute(&call);
    return c;
}

static host_tensor heads_of(const char *name, host_tensor rows, int part) {
    return (host_tensor){name,
                         host_address(&rows, (int64_t)part * WIDTH),
                         OCELLUS_F32,
                         4,
                         {1, HEADS, LENGTH, DEPTH},
                         {0, DEPTH, rows.strides[0], 1}};
}

static host_tensor attend(host_tensor qkv) {
    host_tensor y = matrix(LENGTH, WIDTH);
    reference_call call = {
        {heads_of("q", qkv, 0), heads_of("k", qkv, 1), heads_of("v", qkv, 2), heads_of("y", y, 0)},
        {{"scale", 0}, {"causal", 1}, {"softcap", 0}},
        .expect = store_expected};
    attention_reference.compute(&call);
    return y;
}

// The whole text at once, with no cache.
static host_tensor logits_of(const int64_t *tokens) {
    host_tensor x = matrix(LENGTH, WIDTH);
    for (int64_t i = 0; i < host_count(&x); i++)
        host_set(&x, i,
                 host_get(&weights[0].tensor, tokens[i / WIDTH] * WIDTH + i % WIDTH) +
                     host_get(&weights[1].tensor, i));
    for (int layer = 0; layer < LAYERS; layer++) {
#define PART(name) format("h.%d." name, layer).chars
        host_tensor qkv = project(PART("attn.c_attn"), normalize(PART("ln_1"), x),
                                  matrix(LENGTH, INT64_C(3) * WIDTH), 0);
        project(PART("attn.c_proj"), attend(qkv), x, 0);
        host_tensor hidden = project(PART("mlp.c_fc"), normalize(PART("ln_2"), x),
                                     matrix(LENGTH, INT64_C(4) * WIDTH), OCELLUS_UNARY_GELU_TANH);
        project(PART("mlp.c_proj"), hidden, x, 0);
    }
    return project(NULL, normalize("ln_f", x), matrix(LENGTH, VOCABULARY), 0);
}

// Checks the logits of a run, and returns how many of its tokens were the likeliest.
static int check_run(const char *options) {
    text words = format(PROMPT " %s", RUN(0, GPT2 " --logits logits %s", options).out);
    ck_assert_int_eq(count_occurrences(words.chars, "\n"), GENERATED);
    int64_t tokens[LENGTH];
    char *rest = words.chars;
    for (int i = 0; i < LENGTH; i++)
        tokens[i] = strtol(rest, &rest, 10);
    host_tensor wanted = logits_of(tokens);
    float got[GENERATED][VOCABULARY];
    FILE *file = fopen("logits", "rb");
    ck_assert_uint_eq(fread(got, sizeof got, 1, file), 1);
    fclose(file);
    int likeliest = 0;
    for (int64_t step = 0; step < GENERATED; step++) {
        bool is_best = true;
        for (int t = 0; t < VOCABULARY; t++) {
            ck_assert_double_eq_tol(
                got[step][t], host_get(&wanted, (PROMPT_LENGTH - 1 + step) * VOCABULARY + t), 2e-5);
            is_best &= got[step][t] <= got[step][tokens[PROMPT_LENGTH + step]];
        }
        likeliest += is_best;
    }
    return likeliest;
}

TEST_LOOP(greedy_text_follows_the_references, 2) {
    write_model(_i ? "transformer." : "");
    ck_assert_int_eq(check_run(_i ? "--f16" : ""), GENERATED);
}

TEST(sampling_follows_the_seed_and_the_temperature) {
    write_model("");
    ck_assert_int_lt(check_run("--temperature 2"), GENERATED / 2);
    ck_assert_int_eq(check_run("--temperature 1e-5"), GENERATED);
    RUN(0, GPT2 " --temperature 1 --seed 1 >1 && " GPT2 " --temperature 1 --seed 1 | cmp - 1");
    RUN(0, GPT2 " --temperature 1 --seed 2 >2 && test -s 2 && ! cmp 1 2");
}

TEST(the_end_token_ends_the_text) {
    write_model("");
    text first = format("%s", RUN(0, GPT2 " --tokens 1").out);
    RUN(0, "sed -i 's/{/{\"eos_token_id\": %ld, /' model/config.json",
        strtol(first.chars, NULL, 10));
    ck_assert_str_eq(RUN(0, GPT2).out, first.chars);
}

TEST(nothing_compiles_after_the_first_token) {
    write_model("");
    RUN(0, "OCELLUS_LOG=info OCELLUS_RECORD=work " GPT2 " --tokens 31 --temperature 1 >log 2>&1");
    CONTAINS(RUN(0, "sed '/^[0-9]*$/q' log").out, "compiling");
    ending later = RUN(0, "sed '1,/^[0-9]*$/d' log");
    CONTAINS(later.out, "generation: ");
    LACKS(later.out, "compiling");
    LACKS(later.out, "loaded");
    LACKS(RUN(0, "ocellus-autotune check --workload work").out, "skipped  ");
}

static const char *const mistakes[][3] = {
    {"truncate -s -4 model/*.safetensors", "", "is truncated: it ends before ln_f.bias does"},
    {"truncate -s 100 model/*.safetensors", "", "is truncated within its index"},
    {"truncate -s 0 model/*.safetensors", "", "is no safetensors file"},
    {"echo '<html>Not found</html>' >model/model.safetensors", "", "is no safetensors file"},
    {"rm model/*.safetensors", "", "cannot open model/model.safetensors"},
    {"rm model/config.json", "", "model/config.json"},
    {EDIT_INDEX("F32/I32"), "", "wte.weight is I32, but must be F32, F16 or BF16"},
    {EDIT_INDEX("F32/F16"), "", "the offsets of wte.weight do not fit its shape"},
    {EDIT_INDEX("dtype\":/dtype\","), "", "has a damaged index"},
    {EDIT_INDEX("wpe.weight/wte.weight"), "", "duplicate object key near '\"wte.weight\"'"},
    {EDIT_INDEX("h.0.attn.c_attn.weight/transformer.wpe.weight"), "",
     "has both wpe.weight and transformer.wpe.weight"},
    {EDIT_INDEX("\\[19392,/[19388,"), "", "wpe.weight overlaps wte.weight"},
    {EDIT_INDEX("\\[0,19392/[0,99392"), "", "wpe.weight overlaps wte.weight"},
    {EDIT_INDEX("\\[0,19392/[19392,0"), "", "wte.weight has no valid data_offsets"},
    {EDIT_CONFIG("embd\": 48/embd\": 96"), "",
     "wte.weight has shape [101, 48], but config.json needs [101, 96]"},
    {EDIT_CONFIG("n_layer\": 2/n_layer\": 3"), "", "has no h.2.ln_1."},
    {EDIT_CONFIG("n_layer\": 2/n_layer\": 1"), "", "has more layers than the 1 of config.json"},
    {EDIT_CONFIG("head\": 3/head\": 5"), "", "n_head must divide n_embd"},
    {EDIT_CONFIG("gpt2/llama"), "", "model_type is \"llama\", but only \"gpt2\" is supported"},
    {"true", "101", "a token is \"101\", but must be a whole number from 0 to 100"},
    {"true", "--tokens 32", "a prompt of 9 tokens and 32 more do not fit the model's 40 positions"},
    {"true", "--temperature -1", "--temperature is \"-1\""},
};

TEST_LOOP(a_mistake_is_named_before_any_token, COUNT_OF(mistakes)) {
    write_model("");
    RUN(0, "%s", mistakes[_i][0]);
    ending end = RUN(1, GPT2 " %s", mistakes[_i][1]);
    CONTAINS(end.err, mistakes[_i][2]);
    ck_assert_str_eq(end.out, "");
}
