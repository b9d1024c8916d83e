#include "model.h"

#include "../common/checkpoint.h"
#include "../common/fail.h"

#include <inttypes.h>

static int64_t read_size(const checkpoint *from, const char *key) {
    json_int_t size = json_integer_value(json_object_get(from->config, key));
    if (size < 1 || size > 1 << 20)
        FAIL("config.json: %s must be a whole number from 1 to 2^20", key);
    return size;
}

// The options that would make it another network.
static void check_options(const checkpoint *from) {
    json_t *supported =
        json_pack("{s:s, s:s, s:b, s:b, s:b}", "model_type", "gpt2", "activation_function",
                  "gelu_new", "scale_attn_weights", true, "scale_attn_by_inverse_layer_idx", false,
                  "tie_word_embeddings", true);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(supported, key, value) {
        const json_t *given = json_object_get(from->config, key);
        if (given && !json_equal(given, value))
            FAIL("config.json: %s is %s, but only %s is supported", key,
                 json_dumps(given, JSON_ENCODE_ANY), json_dumps(value, JSON_ENCODE_ANY));
    }
    json_decref(supported);
}

static model read_config(const checkpoint *from) {
    check_options(from);
    const json_t *end_token = json_object_get(from->config, "eos_token_id");
    model m = {
        .vocabulary = read_size(from, "vocab_size"),
        .positions = read_size(from, "n_positions"),
        .width = read_size(from, "n_embd"),
        .heads = read_size(from, "n_head"),
        .layers = read_size(from, "n_layer"),
        .end_token = json_is_integer(end_token) ? json_integer_value(end_token) : -1,
        .epsilon = json_number_value(json_object_get(from->config, "layer_norm_epsilon")),
    };
    m.hidden = json_is_integer(json_object_get(from->config, "n_inner"))
                   ? read_size(from, "n_inner")
                   : 4 * m.width;
    if (m.width % m.heads != 0)
        FAIL("config.json: n_head must divide n_embd");
    if (m.epsilon <= 0)
        FAIL("config.json: layer_norm_epsilon must be a positive number");
    return m;
}

// A matrix, or with no rows a vector.
static ocellus_tensor load(const checkpoint *from, const char *prefix, const char *suffix,
                           ocellus_dtype dtype, int64_t rows, int64_t columns) {
    char name[96];
    snprintf(name, sizeof name, "%s%s", prefix, suffix);
    ocellus_tensor tensor;
    if (rows > 0)
        must(ocellus_tensor_create(from->ctx, dtype, 2, (int64_t[]){rows, columns}, &tensor));
    else
        must(ocellus_tensor_create(from->ctx, OCELLUS_F32, 1, &columns, &tensor));
    checkpoint_read(from, name, &tensor);
    if (rows > 0)
        must(ocellus_tensor_set_constant(from->ctx, &tensor, 1));
    return tensor;
}

// With no inputs, a LayerNorm.
static affine load_affine(const checkpoint *from, int64_t layer, const char *part,
                          ocellus_dtype dtype, int64_t inputs, int64_t outputs) {
    char prefix[64];
    snprintf(prefix, sizeof prefix, "h.%" PRId64 ".%s", layer, part);
    return (affine){load(from, prefix, ".weight", dtype, inputs, outputs),
                    load(from, prefix, ".bias", dtype, 0, outputs)};
}

model model_load(ocellus_context *ctx, const char *folder, ocellus_dtype dtype) {
    checkpoint from = checkpoint_open(ctx, folder);
    from.optional_prefix = "transformer."; // A model that was saved with its head has it.
    model m = read_config(&from);
    char beyond[64];
    snprintf(beyond, sizeof beyond, "h.%" PRId64 ".ln_1.weight", m.layers);
    if (checkpoint_has(&from, beyond))
        FAIL("%s has more layers than the %" PRId64 " of config.json", from.path, m.layers);
    m.blocks = must_allocate(m.layers, sizeof *m.blocks);
    m.token_embeddings = load(&from, "wte", ".weight", dtype, m.vocabulary, m.width);
    m.position_embeddings = load(&from, "wpe", ".weight", OCELLUS_F32, m.positions, m.width);
    for (int64_t i = 0; i < m.layers; i++) {
        m.blocks[i] = (block){
            .attention_norm = load_affine(&from, i, "ln_1", dtype, 0, m.width),
            .to_qkv = load_affine(&from, i, "attn.c_attn", dtype, m.width, 3 * m.width),
            .from_heads = load_affine(&from, i, "attn.c_proj", dtype, m.width, m.width),
            .mlp_norm = load_affine(&from, i, "ln_2", dtype, 0, m.width),
            .expand = load_affine(&from, i, "mlp.c_fc", dtype, m.width, m.hidden),
            .contract = load_affine(&from, i, "mlp.c_proj", dtype, m.hidden, m.width),
        };
    }
    m.final_norm.weight = load(&from, "ln_f", ".weight", dtype, 0, m.width);
    m.final_norm.bias = load(&from, "ln_f", ".bias", dtype, 0, m.width);
    checkpoint_close(&from);
    return m;
}

static void release(affine *map) {
    ocellus_tensor_release(&map->weight);
    ocellus_tensor_release(&map->bias);
}

void model_release(model *m) {
    for (block *b = m->blocks; b < m->blocks + m->layers; b++) {
        release(&b->attention_norm);
        release(&b->to_qkv);
        release(&b->from_heads);
        release(&b->mlp_norm);
        release(&b->expand);
        release(&b->contract);
    }
    free(m->blocks);
    release(&m->final_norm);
    ocellus_tensor_release(&m->token_embeddings);
    ocellus_tensor_release(&m->position_embeddings);
}
