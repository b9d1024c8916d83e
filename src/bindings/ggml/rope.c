#include "rope.h"

#include "elements.h"

enum { MOST_PAIRS = 1024 };

static rope_settings settings_of(const ggml_tensor *node) {
    rope_settings settings;
    memcpy(&settings, node->op_params, sizeof settings);
    return settings;
}

bool rope_is_claimed(const ggml_tensor *node) {
    rope_settings settings = settings_of(node);
    return is_float(node) && settings.dimensions > 0 && settings.dimensions <= 2 * MOST_PAIRS &&
           (settings.mode == GGML_ROPE_TYPE_NORMAL || settings.mode == GGML_ROPE_TYPE_NEOX);
}

// For a longer context, frequencies are scaled. YaRN leaves the high ones as they were trained, and
// blends the two kinds between a pair of bounds.
static void compute_frequencies(rope_settings settings, float *frequencies) {
    float bounds[2];
    ggml_rope_yarn_corr_dims(settings.dimensions, settings.trained_length, settings.base,
                             settings.beta_fast, settings.beta_slow, !settings.keeps_fractions,
                             bounds);
    for (int pair = 0; pair < settings.dimensions / 2; pair++) {
        double progress = ((double)pair - bounds[0]) / fmax(bounds[1] - bounds[0], 0.001);
        double unscaled = settings.extrapolation * (1 - fmin(fmax(progress, 0), 1));
        frequencies[pair] = (float)(pow(settings.base, -2.0 * pair / settings.dimensions) *
                                    (unscaled + (1 - unscaled) * settings.scale));
    }
}

static void release_table(rope_table *table) {
    ocellus_tensor_release(&table->frequencies);
    ocellus_tensor_release(&table->divided);
    *table = (rope_table){0};
}

static ocellus_status make_table(ocellus_context *ctx, rope_settings settings, rope_table *table) {
    float frequencies[MOST_PAIRS];
    int64_t pairs = settings.dimensions / 2;
    compute_frequencies(settings, frequencies);
    release_table(table);
    TRY(ocellus_tensor_create(ctx, OCELLUS_F32, 1, &pairs, &table->frequencies));
    TRY(ocellus_tensor_create(ctx, OCELLUS_F32, 1, &pairs, &table->divided));
    TRY(ocellus_tensor_write(ctx, &table->frequencies, frequencies, (size_t)pairs * sizeof(float)));
    table->settings = settings;
    return OCELLUS_OK;
}

static ocellus_status find_table(ocellus_context *ctx, rope_tables *cache, const ggml_tensor *node,
                                 rope_table **table) {
    for (size_t i = 0; i < COUNT_OF(cache->tables); i++) {
        *table = &cache->tables[i];
        if (memcmp((const char *)&(*table)->settings, node->op_params, sizeof(rope_settings)) == 0)
            return OCELLUS_OK;
    }
    *table = &cache->tables[cache->made++ % COUNT_OF(cache->tables)];
    return make_table(ctx, settings_of(node), *table);
}

static ocellus_status divide_table(ocellus_context *ctx, const ggml_tensor *factors,
                                   rope_table *table) {
    ocellus_tensor divisors = vector_of(factors);
    divisors.shape[0] = table->frequencies.shape[0];
    TRY(apply_binary(ctx, OCELLUS_BINARY_DIVIDE, table->frequencies, divisors, table->divided));
    table->factors = factors;
    return OCELLUS_OK;
}

ocellus_status rope_compute(ocellus_context *ctx, rope_tables *cache, const ggml_tensor *node) {
    const ggml_tensor *factors = node->src[2];
    rope_table *table = NULL;
    TRY(find_table(ctx, cache, node, &table));
    if (factors && factors != table->factors)
        TRY(divide_table(ctx, factors, table));

    ocellus_tensor x = view_of(node->src[0]);
    ocellus_tensor y = view_of(node);
    ocellus_tensor positions = view_split(vector_of(node->src[1]), 0, 1); // The same for all heads.
    ocellus_rotary_args args = OCELLUS_ROTARY_INIT;
    args.x = &x;
    args.positions = &positions;
    args.frequencies = factors ? &table->divided : &table->frequencies;
    args.y = &y;
    args.interleaved = table->settings.mode == GGML_ROPE_TYPE_NORMAL;
    args.inverse = node->op == GGML_OP_ROPE_BACK;
    args.scale = table->settings.magnitude;
    if (table->settings.extrapolation != 0)
        args.scale *= 1 - 0.1 * log((double)table->settings.scale);
    return ocellus_rotary(ctx, &args);
}

void rope_forget_factors(rope_tables *cache) {
    for (size_t i = 0; i < COUNT_OF(cache->tables); i++)
        cache->tables[i].factors = NULL;
}

void rope_release(rope_tables *cache) {
    for (size_t i = 0; i < COUNT_OF(cache->tables); i++)
        release_table(&cache->tables[i]);
}
