#include "sequence.h"

#include "../common/fail.h"

static ocellus_tensor create_matrix(ocellus_context *ctx, int64_t rows, int64_t columns) {
    ocellus_tensor tensor;
    must(ocellus_tensor_create(ctx, OCELLUS_F32, 2, (int64_t[]){rows, columns}, &tensor));
    return tensor;
}

sequence sequence_create(ocellus_context *ctx, const model *m, int64_t capacity, int64_t step) {
    sequence s = {
        .ctx = ctx,
        .model = m,
        .logits = create_matrix(ctx, 1, m->vocabulary),
        .stream = create_matrix(ctx, step, m->width),
        .normalized = create_matrix(ctx, step, m->width),
        .qkv = create_matrix(ctx, step, 3 * m->width),
        .attended = create_matrix(ctx, step, m->width),
        .hidden = create_matrix(ctx, step, m->hidden),
    };
    int64_t cache_shape[] = {m->layers, 2, m->heads, capacity, m->width / m->heads};
    must(ocellus_tensor_create(ctx, OCELLUS_F32, 5, cache_shape, &s.cache));
    must(ocellus_tensor_create(ctx, OCELLUS_I32, 1, &capacity, &s.tokens));
    return s;
}

void sequence_release(sequence *s) {
    ocellus_tensor *all[] = {&s->tokens,     &s->cache, &s->logits,   &s->stream,
                             &s->normalized, &s->qkv,   &s->attended, &s->hidden};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        ocellus_tensor_release(all[i]);
}

static ocellus_tensor slice(const ocellus_tensor *tensor, int axis, int64_t start, int64_t count) {
    ocellus_tensor view;
    must(ocellus_tensor_slice(tensor, axis, start, count, 1, &view));
    return view;
}

// Rows of `parts` times the model's width, seen as parts, heads, tokens and depth.
static ocellus_tensor split_heads(const model *m, const ocellus_tensor *rows, int64_t parts) {
    ocellus_tensor view;
    int64_t shape[] = {rows->shape[0], parts, m->heads, m->width / m->heads};
    must(ocellus_tensor_reshape(rows, 4, shape, &view));
    must(ocellus_tensor_permute(&view, 4, (int[]){1, 2, 0, 3}, &view));
    return view;
}

static void normalize(const sequence *s, const affine *norm, const ocellus_tensor *x,
                      const ocellus_tensor *y) {
    ocellus_layer_norm_args args = OCELLUS_LAYER_NORM_INIT;
    args.x = x;
    args.weight = &norm->weight;
    args.bias = &norm->bias;
    args.y = y;
    args.epsilon = s->model->epsilon;
    must(ocellus_layer_norm(s->ctx, &args));
}

// With a beta of 1, the result is added to y.
static void project(const sequence *s, const affine *map, const ocellus_tensor *x,
                    const ocellus_tensor *y, double beta, ocellus_unary_function activation) {
    ocellus_matmul_args args = OCELLUS_MATMUL_INIT;
    args.a = x;
    args.b = &map->weight;
    args.bias = &map->bias;
    args.c = y;
    args.beta = beta;
    args.activation = activation;
    must(ocellus_matmul(s->ctx, &args));
}

// Appends the new keys and values to the layer's cache, and attends to all that it then holds.
static void attend(const sequence *s, int64_t layer, const ocellus_tensor *qkv,
                   const ocellus_tensor *attended) {
    int64_t count = qkv->shape[0];
    ocellus_tensor heads = split_heads(s->model, qkv, 3);
    ocellus_tensor cache;
    must(ocellus_tensor_select(&s->cache, 0, layer, &cache));

    ocellus_tensor new_rows = slice(&heads, 0, 1, 2);
    ocellus_tensor free_rows = slice(&cache, 2, s->length, count);
    ocellus_copy_args append = OCELLUS_COPY_INIT;
    append.x = &new_rows;
    append.y = &free_rows;
    must(ocellus_copy(s->ctx, &append));

    cache = slice(&cache, 2, 0, s->length + count);
    ocellus_tensor q = slice(&heads, 0, 0, 1);
    ocellus_tensor k = slice(&cache, 0, 0, 1);
    ocellus_tensor v = slice(&cache, 0, 1, 1);
    ocellus_tensor y = split_heads(s->model, attended, 1);
    ocellus_attention_args args = OCELLUS_ATTENTION_INIT;
    args.q = &q;
    args.k = &k;
    args.v = &v;
    args.y = &y;
    args.causal = 1;
    must(ocellus_attention(s->ctx, &args));
}

static void embed(const sequence *s, const ocellus_tensor *stream) {
    ocellus_tensor tokens = slice(&s->tokens, 0, s->length, stream->shape[0]);
    ocellus_gather_args look_up = OCELLUS_GATHER_INIT;
    look_up.x = &s->model->token_embeddings;
    look_up.indices = &tokens;
    look_up.y = stream;
    must(ocellus_gather(s->ctx, &look_up));

    ocellus_tensor positions =
        slice(&s->model->position_embeddings, 0, s->length, stream->shape[0]);
    ocellus_add_update_args add = OCELLUS_ADD_UPDATE_INIT;
    add.dst = stream;
    add.delta = &positions;
    must(ocellus_add_update(s->ctx, &add));
}

// The embeddings serve as the last layer's weights too.
static void unembed(const sequence *s, const ocellus_tensor *row) {
    normalize(s, &s->model->final_norm, row, row);
    ocellus_tensor weights;
    must(ocellus_tensor_transpose(&s->model->token_embeddings, 0, 1, &weights));
    ocellus_matmul_args args = OCELLUS_MATMUL_INIT;
    args.a = row;
    args.b = &weights;
    args.c = &s->logits;
    must(ocellus_matmul(s->ctx, &args));
}

void sequence_advance(sequence *s, int64_t count) {
    ocellus_tensor stream = slice(&s->stream, 0, 0, count);
    ocellus_tensor normalized = slice(&s->normalized, 0, 0, count);
    ocellus_tensor qkv = slice(&s->qkv, 0, 0, count);
    ocellus_tensor attended = slice(&s->attended, 0, 0, count);
    ocellus_tensor hidden = slice(&s->hidden, 0, 0, count);
    embed(s, &stream);
    for (int64_t layer = 0; layer < s->model->layers; layer++) {
        const block *b = &s->model->blocks[layer];
        normalize(s, &b->attention_norm, &stream, &normalized);
        project(s, &b->to_qkv, &normalized, &qkv, 0, OCELLUS_UNARY_NONE);
        attend(s, layer, &qkv, &attended);
        project(s, &b->from_heads, &attended, &stream, 1, OCELLUS_UNARY_NONE);
        normalize(s, &b->mlp_norm, &stream, &normalized);
        project(s, &b->expand, &normalized, &hidden, 0, OCELLUS_UNARY_GELU_TANH);
        project(s, &b->contract, &hidden, &stream, 1, OCELLUS_UNARY_NONE);
    }
    ocellus_tensor last = slice(&stream, 0, count - 1, 1);
    unembed(s, &last);
    s->length += count;
}

static void take_likeliest(const sequence *s, const ocellus_tensor *token) {
    ocellus_reduce_args args = OCELLUS_REDUCE_INIT;
    args.x = &s->logits;
    args.y = token;
    args.function = OCELLUS_REDUCE_ARGMAX;
    must(ocellus_reduce(s->ctx, &args));
}

static void sample(const sequence *s, double temperature, ocellus_rng *rng,
                   const ocellus_tensor *token) {
    ocellus_add_update_args scale = OCELLUS_ADD_UPDATE_INIT;
    scale.dst = scale.delta = &s->logits;
    scale.alpha = 1 / temperature;
    scale.beta = 0;
    must(ocellus_add_update(s->ctx, &scale));

    ocellus_softmax_args softmax = OCELLUS_SOFTMAX_INIT;
    softmax.x = softmax.y = &s->logits;
    must(ocellus_softmax(s->ctx, &softmax));

    ocellus_random_categorical_args draw = OCELLUS_RANDOM_CATEGORICAL_INIT;
    draw.rng = rng;
    draw.weights = &s->logits;
    draw.y = token;
    must(ocellus_random_categorical(s->ctx, &draw));
}

int32_t sequence_choose(sequence *s, double temperature, ocellus_rng *rng) {
    ocellus_tensor place = slice(&s->tokens, 0, s->length, 1);
    must(ocellus_tensor_reshape(&place, 2, (int64_t[]){1, 1}, &place));
    if (temperature > 0)
        sample(s, temperature, rng, &place);
    else
        take_likeliest(s, &place);
    int32_t token = 0;
    must(ocellus_tensor_read(s->ctx, &place, &token, sizeof token));
    return token;
}
