// Tensors, views and transfers, through the public API.
#include "support/harness.h"

#include <stdlib.h>

// A 2x3x4 tensor whose elements are their own indices.
static ocellus_tensor numbered(void) {
    int32_t values[24];
    for (int i = 0; i < 24; i++)
        values[i] = i;
    ocellus_tensor tensor;
    MUST(ocellus_tensor_create(context(), OCELLUS_I32, SHAPE(2, 3, 4), &tensor));
    MUST(ocellus_tensor_write(context(), &tensor, values, sizeof values));
    return tensor;
}

static void expect_contents(const ocellus_tensor *view, const char *expected) {
    int32_t values[24];
    int64_t count = ocellus_tensor_count(view);
    MUST(ocellus_tensor_read(context(), view, values, (size_t)count * sizeof values[0]));
    text found = {0};
    for (int i = 0; i < count; i++)
        text_add(&found, "%s%d", i > 0 ? " " : "", values[i]);
    ck_assert_str_eq(found.chars, expected);
}

TEST(views_show_the_right_elements) {
    ocellus_tensor all = numbered();
    ocellus_tensor view;
    MUST(ocellus_tensor_select(&all, 0, 1, &view));
    expect_contents(&view, "12 13 14 15 16 17 18 19 20 21 22 23");
    MUST(ocellus_tensor_slice(&view, -1, 3, 2, -2, &view));
    expect_contents(&view, "15 13 19 17 23 21");
    MUST(ocellus_tensor_transpose(&view, 0, -1, &view));
    expect_contents(&view, "15 19 23 13 17 21");
    MUST(ocellus_tensor_slice(&view, 1, 1, 1, 1, &view));
    MUST(ocellus_tensor_broadcast(&view, SHAPE(2, 2, 3), &view));
    expect_contents(&view, "19 19 19 17 17 17 19 19 19 17 17 17");
    MUST(ocellus_tensor_slice(&view, 0, 2, 0, 1, &view));
    expect_contents(&view, "");
    MUST(ocellus_tensor_permute(&all, 3, (int[]){-1, 0, 1}, &view));
    MUST(ocellus_tensor_select(&view, 0, -3, &view));
    expect_contents(&view, "1 5 9 13 17 21");
    MUST(ocellus_tensor_wrap(all.buffer, 8, OCELLUS_I32, 0, NULL, &view));
    expect_contents(&view, "2");
}

TEST(a_reshape_keeps_the_order_or_is_refused) {
    ocellus_tensor all = numbered();
    ocellus_tensor halves;
    ocellus_tensor view;
    MUST(ocellus_tensor_slice(&all, 2, 1, 2, 1, &halves));
    MUST(ocellus_tensor_reshape(&halves, SHAPE(3, 1, 2, 2), &view));
    expect_contents(&view, "1 2 5 6 9 10 13 14 17 18 21 22");
    REFUSED(ocellus_tensor_reshape(&halves, SHAPE(12), &view), "cannot become 12 without a copy");
    REFUSED(ocellus_tensor_reshape(&all, SHAPE(5, 5), &view), "does not have the 24 elements");
}

TEST(a_reshape_infers_one_extent) {
    ocellus_tensor all = numbered();
    ocellus_tensor view;
    MUST(ocellus_tensor_reshape(&all, SHAPE(2, -1, 3), &view));
    MUST(ocellus_tensor_select(&view, 1, -1, &view));
    expect_contents(&view, "9 10 11 21 22 23");
    REFUSED(ocellus_tensor_reshape(&all, SHAPE(-1, 2, -1), &view), "-1 on axes 0 and 2");
    REFUSED(ocellus_tensor_reshape(&all, SHAPE(-1, 5), &view), "5, which does not divide the 24");
    REFUSED(ocellus_tensor_reshape(&all, SHAPE(-1, -2), &view), "extent -2 on axis 1");
    REFUSED(ocellus_tensor_reshape(&all, SHAPE(-1, 1, 1, 1, 1, 1, 1, 1, 1), &view), "has rank 9");
    MUST(ocellus_tensor_slice(&all, 0, 0, 0, 1, &all));
    REFUSED(ocellus_tensor_reshape(&all, SHAPE(0, -1), &view), "beside an extent of 0");
    MUST(ocellus_tensor_reshape(&all, SHAPE(-1, 7), &view));
    ck_assert_int_eq(view.shape[0], 0);
}

TEST(a_bad_view_is_refused_and_not_delivered) {
    ocellus_tensor all = numbered();
    ocellus_tensor view = {0};
    REFUSED(ocellus_tensor_slice(&all, 3, 0, 1, 1, &view), "axis is 3, but the tensor has rank 3");
    REFUSED(ocellus_tensor_slice(&all, 2, 1, 3, 2, &view), "do not fit axis 2, of extent 4");
    REFUSED(ocellus_tensor_slice(&all, 2, 1, 3, -1, &view), "do not fit axis 2");
    REFUSED(ocellus_tensor_slice(&all, 2, 1, 3, INT64_MAX, &view), "do not fit axis 2");
    REFUSED(ocellus_tensor_slice(&all, 2, 0, 1, 0, &view), "step is 0");
    REFUSED(ocellus_tensor_select(&all, 0, -3, &view), "index is -3, but axis 0 has extent 2");
    REFUSED(ocellus_tensor_transpose(&all, 0, -4, &view), "axis is -4");
    REFUSED(ocellus_tensor_permute(&all, 3, (int[]){2, 0, -1}, &view), "order has axis 2 twice");
    REFUSED(ocellus_tensor_permute(&all, 2, (int[]){1, 0}, &view), "rank is 2, but the tensor has");
    REFUSED(ocellus_tensor_broadcast(&all, SHAPE(3, 4), &view), "2x3x4 does not broadcast to 3x4");
    REFUSED(ocellus_tensor_wrap(all.buffer, 3, OCELLUS_I16, SHAPE(2), &view), "multiple of 2");
    REFUSED(ocellus_tensor_wrap(all.buffer, 0, OCELLUS_I16, 1, NULL, &view), "its shape is NULL");
    REFUSED(ocellus_tensor_select(NULL, 0, 0, &view), "tensor is NULL");
    REFUSED(ocellus_tensor_select(&all, 0, 0, NULL), "view is NULL");
    static const ocellus_tensor untouched;
    ck_assert(memcmp(&view, &untouched, sizeof view) == 0);
}

TEST(a_bad_transfer_is_refused) {
    ocellus_tensor all = numbered();
    int32_t values[48] = {0};
    REFUSED(ocellus_tensor_write(context(), &all, values, 95),
            "tensor_write: bytes is 95, but i32 of shape 2x3x4 takes 96");
    REFUSED(ocellus_tensor_read(context(), &all, NULL, 96), "data is NULL");
    REFUSED(ocellus_tensor_read(NULL, &all, values, 96), "ctx is NULL");
    ocellus_tensor view;
    MUST(ocellus_tensor_broadcast(&all, SHAPE(2, 2, 3, 4), &view));
    REFUSED(ocellus_tensor_write(context(), &view, values, 192), "must not overlap itself");
    MUST(ocellus_tensor_wrap(all.buffer, 4, OCELLUS_I32, SHAPE(24), &view));
    REFUSED(ocellus_tensor_write(context(), &view, values, 96), "its buffer has 96 bytes");
    MUST(ocellus_tensor_select(&all, 1, 2, &view));
    expect_contents(&view, "8 9 10 11 20 21 22 23");
}

TEST(tensors_are_created_and_released) {
    ocellus_tensor tensor = {0};
    REFUSED(ocellus_tensor_create(context(), OCELLUS_F32, SHAPE(2, -1), &tensor), "extent -1");
    FAILS(ocellus_tensor_create(context(), OCELLUS_F32, SHAPE(1 << 30, 1 << 20), &tensor),
          OCELLUS_UNSUPPORTED, "but the device's largest buffer has");
    tensor.buffer = (cl_mem)&tensor;
    REFUSED(ocellus_tensor_create(NULL, OCELLUS_F32, SHAPE(1), &tensor), "ctx is NULL");
    ck_assert_ptr_null(tensor.buffer);
    MUST(ocellus_tensor_create(context(), OCELLUS_F32, SHAPE(3, 0), &tensor));
    ck_assert_int_eq(ocellus_tensor_count(&tensor), 0);
    MUST(ocellus_tensor_write(context(), &tensor, NULL, 0));
    tensor = numbered();
    ocellus_tensor_release(&tensor);
    ck_assert_ptr_null(tensor.buffer);
    ocellus_tensor_release(&tensor);
    ocellus_tensor_release(NULL);
    ck_assert_int_eq(ocellus_tensor_count(NULL), -1);
}

// The i64 view is larger than one staging buffer.
TEST_LOOP(a_strided_write_changes_only_its_own_elements, 8) {
    ocellus_dtype dtype = (ocellus_dtype)(_i + 1);
    int64_t rows = dtype == OCELLUS_I64 ? 70001 : 5;
    size_t size = ocellus_dtype_size(dtype);
    size_t bytes = (size_t)rows * 33 * size;
    char *given = malloc(bytes);
    char *found = calloc(2, bytes);
    uint64_t state = 1;
    for (size_t i = 0; i < bytes; i++)
        given[i] = (char)(1 + draw_below(&state, 255));
    ocellus_tensor pairs;
    ocellus_tensor view;
    MUST(ocellus_tensor_create(context(), dtype, SHAPE(rows, 33, 2), &pairs));
    MUST(ocellus_tensor_write(context(), &pairs, found, 2 * bytes));
    MUST(ocellus_tensor_select(&pairs, 2, 1, &view));
    MUST(ocellus_tensor_write(context(), &view, given, bytes));
    MUST(ocellus_tensor_read(context(), &pairs, found, 2 * bytes));
    for (size_t i = 0; i < 2 * bytes; i++)
        REQUIRE(found[i] == (i / size % 2 ? given[i / size / 2 * size + i % size] : 0),
                "byte %zu is wrong", i);
    MUST(ocellus_tensor_read(context(), &view, found, bytes));
    ck_assert(memcmp(found, given, bytes) == 0);
    free(given);
    free(found);
}
