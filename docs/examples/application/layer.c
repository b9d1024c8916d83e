#include "layer.h"

#include "../common/fail.h"

#include <stdlib.h>

enum { HEADS = 8, DEPTH = 64, WIDTH = HEADS * DEPTH, QKV_WIDTH = 3 * WIDTH };

// A real application would read its values from a file.
static ocellus_tensor create_matrix(ocellus_context *ctx, int64_t rows, int64_t columns) {
    size_t count = (size_t)(rows * columns);
    float *values = must_allocate(rows * columns, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(i * 7919 % 1009) / 10090 - 0.05F;
    ocellus_tensor tensor;
    must(ocellus_tensor_create(ctx, OCELLUS_F32, 2, (int64_t[]){rows, columns}, &tensor));
    must(ocellus_tensor_write(ctx, &tensor, values, count * sizeof *values));
    free(values);
    return tensor;
}

layer layer_create(ocellus_context *ctx) {
    return (layer){
        .stream = create_matrix(ctx, MAX_TOKENS, WIDTH),
        .normalized = create_matrix(ctx, MAX_TOKENS, WIDTH),
        .qkv = create_matrix(ctx, MAX_TOKENS, QKV_WIDTH),
        .attended = create_matrix(ctx, MAX_TOKENS, WIDTH),
        .to_qkv = create_matrix(ctx, WIDTH, QKV_WIDTH),
        .from_heads = create_matrix(ctx, WIDTH, WIDTH),
    };
}

void layer_release(layer *l) {
    ocellus_tensor *all[] = {&l->stream,   &l->normalized, &l->qkv,
                             &l->attended, &l->to_qkv,     &l->from_heads};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        ocellus_tensor_release(all[i]);
}

static ocellus_tensor slice(const ocellus_tensor *tensor, int axis, int64_t start, int64_t count) {
    ocellus_tensor view;
    must(ocellus_tensor_slice(tensor, axis, start, count, 1, &view));
    return view;
}

// One of the parts that lie side by side in the rows, as a batch of one, heads, tokens and depth.
static ocellus_tensor heads_of(const ocellus_tensor *rows, int64_t part) {
    ocellus_tensor view = slice(rows, 1, part * WIDTH, WIDTH);
    must(ocellus_tensor_reshape(&view, 4, (int64_t[]){1, rows->shape[0], HEADS, DEPTH}, &view));
    must(ocellus_tensor_transpose(&view, 1, 2, &view));
    return view;
}

static void project(ocellus_context *ctx, const ocellus_tensor *x, const ocellus_tensor *weights,
                    const ocellus_tensor *y) {
    ocellus_matmul_args args = OCELLUS_MATMUL_INIT;
    args.a = x;
    args.b = weights;
    args.c = y;
    must(ocellus_matmul(ctx, &args));
}

void layer_run(ocellus_context *ctx, const layer *l, int64_t tokens) {
    ocellus_tensor stream = slice(&l->stream, 0, 0, tokens);
    ocellus_tensor normalized = slice(&l->normalized, 0, 0, tokens);
    ocellus_tensor qkv = slice(&l->qkv, 0, 0, tokens);
    ocellus_tensor attended = slice(&l->attended, 0, 0, tokens);

    ocellus_rms_norm_args norm = OCELLUS_RMS_NORM_INIT;
    norm.x = &stream;
    norm.y = &normalized;
    must(ocellus_rms_norm(ctx, &norm));
    project(ctx, &normalized, &l->to_qkv, &qkv);

    ocellus_tensor heads[] = {heads_of(&qkv, 0), heads_of(&qkv, 1), heads_of(&qkv, 2),
                              heads_of(&attended, 0)};
    ocellus_attention_args attention = OCELLUS_ATTENTION_INIT;
    attention.q = &heads[0];
    attention.k = &heads[1];
    attention.v = &heads[2];
    attention.y = &heads[3];
    attention.causal = 1;
    must(ocellus_attention(ctx, &attention));
    project(ctx, &attended, &l->from_heads, &stream);
}
