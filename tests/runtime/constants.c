// Constant tensors, through the public functions.
#include "support/harness.h"

enum { ROWS = 20, SIDE = 32, COPY_BYTES = sizeof(float) * SIDE * SIDE };

// c = a @ b, where a is all ones.
typedef struct product {
    ocellus_context *ctx;
    ocellus_tensor a, b, c;
} product;

static void fill_behind_its_back(const product *p, const ocellus_tensor *tensor, float value) {
    size_t bytes = (size_t)ocellus_tensor_count(tensor) * sizeof value;
    ck_assert_int_eq(clEnqueueFillBuffer(p->ctx->queue, tensor->buffer, &value, sizeof value,
                                         (size_t)tensor->offset, bytes, 0, NULL, NULL),
                     CL_SUCCESS);
}

static product product_of_ones(ocellus_context *ctx) {
    product p = {ctx};
    MUST(ocellus_tensor_create(ctx, OCELLUS_F32, SHAPE(ROWS, SIDE), &p.a));
    MUST(ocellus_tensor_create(ctx, OCELLUS_F32, SHAPE(SIDE, SIDE), &p.b));
    MUST(ocellus_tensor_create(ctx, OCELLUS_F32, SHAPE(ROWS, SIDE), &p.c));
    fill_behind_its_back(&p, &p.a, 1);
    fill_behind_its_back(&p, &p.b, 1);
    MUST(ocellus_tensor_set_constant(ctx, &p.b, 1));
    return p;
}

// The value that the product saw in b's first column.
static float seen_in(const product *p, const ocellus_tensor *b) {
    ocellus_matmul_args args = OCELLUS_MATMUL_INIT;
    args.a = &p->a;
    args.b = b;
    args.c = &p->c;
    MUST(ocellus_matmul(p->ctx, &args));
    float c[ROWS][SIDE];
    MUST(ocellus_tensor_read(p->ctx, &p->c, c, sizeof c));
    return c[ROWS - 1][0] / SIDE;
}

TEST(a_copy_is_packed_once_and_lasts_until_the_promise_ends) {
    product p = product_of_ones(context());
    ck_assert_float_eq(seen_in(&p, &p.b), 1);
    ck_assert_int_eq(p.ctx->constants.bytes, COPY_BYTES);
    fill_behind_its_back(&p, &p.b, 2);
    ck_assert_float_eq(seen_in(&p, &p.b), 1);
    MUST(ocellus_tensor_set_constant(p.ctx, &p.b, 0));
    ck_assert_int_eq(p.ctx->constants.bytes, 0);
    ck_assert_float_eq(seen_in(&p, &p.b), 2);
    ck_assert_int_eq(p.ctx->constants.bytes, 0);
}

TEST(each_view_has_a_copy_of_its_own) {
    product p = product_of_ones(context());
    ocellus_tensor first_row;
    ocellus_tensor transposed;
    MUST(ocellus_tensor_select(&p.b, 0, 0, &first_row));
    MUST(ocellus_tensor_transpose(&p.b, 0, 1, &transposed));
    fill_behind_its_back(&p, &first_row, 1 + SIDE);
    ck_assert_float_eq(seen_in(&p, &p.b), 2);
    ck_assert_float_eq(seen_in(&p, &transposed), 1 + SIDE);
    ck_assert_int_eq(p.ctx->constants.bytes, 2 * (int64_t)COPY_BYTES);
}

TEST(a_view_that_reaches_beyond_the_promise_is_not_constant) {
    product p = product_of_ones(context());
    ocellus_tensor half;
    MUST(ocellus_tensor_slice(&p.b, 0, 0, SIDE / 2, 1, &half));
    MUST(ocellus_tensor_set_constant(p.ctx, &half, 0));
    MUST(ocellus_tensor_set_constant(p.ctx, &half, 1));
    ck_assert_float_eq(seen_in(&p, &p.b), 1);
    ck_assert_int_eq(p.ctx->constants.bytes, 0);
}

static cl_uint references_to(cl_mem buffer) {
    cl_uint count = 0;
    ck_assert_int_eq(clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL),
                     CL_SUCCESS);
    return count;
}

TEST_LOOP(releasing_the_tensor_or_the_context_ends_the_promise, 2) {
    product p = product_of_ones(context());
    ck_assert_float_eq(seen_in(&p, &p.b), 1);
    MUST(ocellus_finish(p.ctx));
    cl_mem buffer = p.b.buffer;
    clRetainMemObject(buffer);
    cl_uint held = references_to(buffer);
    if (_i == 0)
        ocellus_tensor_release(&p.b);
    else
        context_release_driver(p.ctx);
    ck_assert_int_eq(p.ctx->constants.bytes, 0);
    ck_assert_uint_eq(references_to(buffer), held - (_i == 0 ? 2 : 1));
}

TEST(beyond_the_limit_a_tensor_counts_as_not_constant) {
    ocellus_context_options options = logging_options();
    options.constant_limit = COPY_BYTES;
    ocellus_context *ctx = NULL;
    MUST(ocellus_context_create(&options, &ctx));
    product first = product_of_ones(ctx);
    product second = product_of_ones(ctx);
    ck_assert_float_eq(seen_in(&first, &first.b), 1);
    LACKS(log_lines.chars, "constant_limit");
    ck_assert_float_eq(seen_in(&second, &second.b), 1);
    CONTAINS(log_lines.chars, "needs 4096 bytes, but only 0 of constant_limit are left");
    ck_assert_int_eq(ctx->constants.bytes, COPY_BYTES);

    ocellus_tensor_release(&first.b);
    ck_assert_float_eq(seen_in(&second, &second.b), 1);
    ck_assert_int_eq(ctx->constants.bytes, COPY_BYTES);
}

TEST(each_context_has_a_promise_of_its_own) {
    product p = product_of_ones(context());
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.queue = p.ctx->queue;
    ocellus_context *other = NULL;
    MUST(ocellus_context_create(&options, &other));
    MUST(ocellus_tensor_set_constant(other, &p.b, 0));
    MUST(ocellus_tensor_set_constant(other, &p.b, 1));
    ck_assert_float_eq(seen_in(&p, &p.b), 1);
    ocellus_context_destroy(other);
    ck_assert_int_eq(p.ctx->constants.bytes, COPY_BYTES);
}

// Only a plan's first launch may be skipped, and here dweight's product comes after dx's.
TEST(an_input_may_be_a_view_of_the_constant_weight) {
    product p = product_of_ones(context());
    ocellus_tensor weight;
    ocellus_tensor x;
    ocellus_tensor outputs[2];
    MUST(ocellus_tensor_reshape(&p.b, SHAPE(SIDE, SIDE, 1), &weight));
    MUST(ocellus_tensor_reshape(&p.b, SHAPE(1, SIDE, SIDE), &x));
    MUST(ocellus_tensor_create(p.ctx, OCELLUS_F32, x.rank, x.shape, &outputs[0]));
    MUST(ocellus_tensor_create(p.ctx, OCELLUS_F32, weight.rank, weight.shape, &outputs[1]));
    ocellus_convolution_backward_args args = OCELLUS_CONVOLUTION_BACKWARD_INIT;
    args.dy = args.x = &x;
    args.weight = &weight;
    args.dx = &outputs[0];
    args.dweight = &outputs[1];
    for (int turn = 0; turn < 4; turn++) {
        float values[SIDE * SIDE];
        fill_behind_its_back(&p, &outputs[turn % 2], 0);
        MUST(ocellus_convolution_backward(p.ctx, &args));
        MUST(ocellus_tensor_read(p.ctx, &outputs[turn % 2], values, sizeof values));
        ck_assert_float_eq(values[SIDE + 1], SIDE);
    }
}

TEST(nothing_may_write_to_a_constant_tensor) {
    product p = product_of_ones(context());
    ocellus_tensor element;
    MUST(ocellus_tensor_select(&p.b, 0, SIDE - 1, &element));
    MUST(ocellus_tensor_select(&element, 0, SIDE - 1, &element));
    REFUSED(ocellus_tensor_write(p.ctx, &element, &(float){0}, sizeof(float)),
            "tensor is written, but overlaps a constant tensor");

    // A sub-buffer is the same memory under another handle.
    cl_buffer_region region = {COPY_BYTES / 2, COPY_BYTES / 2};
    cl_mem part = clCreateSubBuffer(p.b.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    ocellus_fill_args fill = OCELLUS_FILL_INIT;
    fill.y = &element;
    MUST(ocellus_tensor_wrap(part, 0, OCELLUS_F32, SHAPE(1), &element));
    REFUSED(ocellus_fill(p.ctx, &fill), "fill: y is written, but overlaps a constant tensor");
    MUST(ocellus_tensor_set_constant(p.ctx, &element, 0));
    MUST(ocellus_fill(p.ctx, &fill));
}

TEST(a_promise_needs_a_tensor_without_gaps) {
    product p = product_of_ones(context());
    ocellus_tensor view;
    MUST(ocellus_tensor_slice(&p.a, 1, 0, SIDE - 1, 1, &view));
    REFUSED(ocellus_tensor_set_constant(p.ctx, &view, 1), "but must fill its memory without gaps");
    MUST(ocellus_tensor_slice(&p.a, 0, ROWS - 1, ROWS, -1, &view));
    MUST(ocellus_tensor_transpose(&view, 0, 1, &view));
    MUST(ocellus_tensor_set_constant(p.ctx, &view, 1));
    REFUSED(ocellus_tensor_set_constant(p.ctx, NULL, 1), "tensor is NULL");
    REFUSED(ocellus_tensor_set_constant(NULL, &view, 1), "ctx is NULL");
}
