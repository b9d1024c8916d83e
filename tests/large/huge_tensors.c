// Tensors beyond the reach of 32 bits, and sums beyond that of f32.
#include "runtime/plan/execute.h"
#include "runtime/problem/call.h"
#include "support/ways.h"

#include <stdlib.h>

// A fixture would keep two more copies on the host, so these tests bring their own buffers.
static void enqueue_way(problem *call, const way *w) {
    MUST(problem_prepare(call));
    MUST(call_check_buffers(&context()->constants, call));
    plan steps;
    ready_plan ready;
    ck_assert(plan_make(&steps, call, &w->target, &w->choice));
    MUST(execute_prepare(context(), &steps, &ready));
    MUST(execute_enqueue(context(), &ready, NULL));
}

static ocellus_tensor row_of(const ocellus_tensor *matrix, int64_t index) {
    ocellus_tensor row;
    MUST(ocellus_tensor_select(matrix, 0, index, &row));
    return row;
}

enum { HALF_ZERO = 0, HALF_ONE = 0x3C00, HALF_TWO = 0x4000, HALF_MINUS_ONE = 0xBC00 };

// In place on three rows, of which the last starts at element 2^31 + 64. With 32-bit arithmetic it
// would be taken for the 64 elements that follow the first.
TEST(a_row_may_start_past_element_2_to_the_31) {
    problem call = problem_of("layer_norm x=f16:3x64/1073741856,1 y=x epsilon=0");
    ocellus_tensor all;
    MUST(ocellus_tensor_create(context(), OCELLUS_F16, SHAPE((INT64_C(1) << 31) + 128), &all));
    for (EACH_PRESENT(t, &call))
        call.tensors[t].buffer = all.buffer;
    ocellus_tensor beside;
    MUST(ocellus_tensor_slice(&all, 0, 64, 64, 1, &beside));
    ocellus_tensor rows[] = {row_of(problem_primary(&call), 0), row_of(problem_primary(&call), 1),
                             row_of(problem_primary(&call), 2), beside};
    uint16_t given[64];
    uint16_t normalized[64];
    for (int c = 0; c < 64; c++) {
        given[c] = c % 2 ? HALF_TWO : HALF_ZERO;
        normalized[c] = c % 2 ? HALF_ONE : HALF_MINUS_ONE;
    }
    way_list ways = all_ways_of(&call);
    for (int w = 0; w < ways.count; w++) {
        for (int r = 0; r < COUNT_OF(rows); r++)
            MUST(ocellus_tensor_write(context(), &rows[r], given, sizeof given));
        enqueue_way(&call, &ways.each[w]);
        for (int r = 0; r < COUNT_OF(rows); r++) {
            uint16_t found[64];
            MUST(ocellus_tensor_read(context(), &rows[r], found, sizeof found));
            ck_assert_mem_eq(found, r < 3 ? normalized : given, sizeof found);
        }
    }
}

TEST(a_broadcast_reaches_past_element_2_to_the_32) {
    enum { ROWS = 65537, COLUMNS = 65537 };
    problem call = problem_of("add_update dst=i8:65537x65537 delta=65537x1 bias=1");
    ocellus_tensor *dst = &call.tensors[0];
    MUST(ocellus_tensor_create(context(), OCELLUS_I8, SHAPE(ROWS, COLUMNS), dst));
    MUST(ocellus_tensor_create(context(), OCELLUS_I8, SHAPE(ROWS, 1), &call.tensors[1]));
    static int8_t values[ROWS];
    for (int r = 0; r < ROWS; r++)
        values[r] = (int8_t)(r % 100);
    MUST(ocellus_tensor_write(context(), &call.tensors[1], values, sizeof values));
    way_list ways = all_ways_of(&call);
    for (int w = 0; w < ways.count; w++) {
        ck_assert_int_eq(clEnqueueFillBuffer(context()->queue, dst->buffer, &(char){0}, 1, 0,
                                             (size_t)ROWS * COLUMNS, 0, NULL, NULL),
                         CL_SUCCESS);
        enqueue_way(&call, &ways.each[w]);
        // This ends with the last row, which is all 37.
        for (int r = 0; r < ROWS; r += 4096) {
            ocellus_tensor row = row_of(dst, r);
            MUST(ocellus_tensor_read(context(), &row, values, COLUMNS));
            for (int c = 0; c < COLUMNS; c++)
                REQUIRE(values[c] == r % 100 + 1, "[%d,%d] is %d", r, c, values[c]);
        }
    }
}

// The last rows of the table lie past element 2^32.
TEST(fill_copy_and_gather_reach_past_element_2_to_the_32) {
    enum { ROWS = 65539, COLUMNS = 65536 };
    ocellus_tensor table;
    ocellus_tensor indices;
    ocellus_tensor found;
    MUST(ocellus_tensor_create(context(), OCELLUS_I8, SHAPE(ROWS, COLUMNS), &table));
    MUST(ocellus_tensor_create(context(), OCELLUS_I32, SHAPE(3), &indices));
    MUST(ocellus_tensor_create(context(), OCELLUS_I8, SHAPE(3, COLUMNS), &found));
    MUST(ocellus_tensor_write(context(), &indices, (int32_t[]){2, ROWS - 2, ROWS - 1}, 12));
    MUST(ocellus_fill(context(), &(ocellus_fill_args){sizeof(ocellus_fill_args), &table, 7}));
    ocellus_tensor two;
    ocellus_tensor last = row_of(&table, ROWS - 1);
    MUST(ocellus_tensor_select(&indices, 0, 0, &two));
    MUST(ocellus_copy(context(), &(ocellus_copy_args){sizeof(ocellus_copy_args), &two, &last}));
    MUST(ocellus_gather(
        context(), &(ocellus_gather_args){sizeof(ocellus_gather_args), &table, &indices, &found}));
    static int8_t values[3][COLUMNS];
    MUST(ocellus_tensor_read(context(), &found, values, sizeof values));
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < COLUMNS; c++)
            REQUIRE(values[r][c] == (r < 2 ? 7 : 2), "[%d,%d] is %d", r, c, values[r][c]);
}

// One row of 2^16 is repeated, so the input is small.
TEST(a_reduction_counts_past_element_2_to_the_32) {
    ocellus_tensor x;
    ocellus_tensor y;
    MUST(ocellus_tensor_create(context(), OCELLUS_F32, SHAPE(1 << 16), &x));
    MUST(ocellus_tensor_create(context(), OCELLUS_F32, SHAPE(1, 1), &y));
    MUST(ocellus_fill(context(), &(ocellus_fill_args){sizeof(ocellus_fill_args), &x, 1}));
    MUST(ocellus_tensor_broadcast(&x, SHAPE((1 << 16) + 1024, 1 << 16), &x));
    MUST(ocellus_reduce(context(), &(ocellus_reduce_args){sizeof(ocellus_reduce_args), &x, &y,
                                                          OCELLUS_REDUCE_SUM}));
    float sum = 0;
    MUST(ocellus_tensor_read(context(), &y, &sum, sizeof sum));
    ck_assert_float_eq_tol(sum, 0x1p32F + 0x1p26F, 0x1p12F);
}

TEST(sums_do_not_stall_at_2_to_the_24) {
    fixture f =
        fixture_of("layer_norm_backward x=f32:33554432x3/0,1 dy=/0,1 mean=/0 rstd=/0 dbias");
    set_values(&f, "dy", "1");
    expect_every_way(&f, "dbias", "33554432", 0);
    fixture_release(&f);
    f = fixture_of("layer_norm x=f32:50331648 mean");
    set_values(&f, "x", "0 2");
    expect_every_way(&f, "mean", "1", 0);
}

TEST(a_reduction_does_not_stall_at_2_to_the_24) {
    fixture f = fixture_of("reduce x=f32:33554432x3 y=1x3 function=sum");
    set_values(&f, "x", "1");
    expect_every_way(&f, "y", "33554432", 0);
}

TEST(argmax_gives_places_that_a_float_cannot_hold) {
    fixture f = fixture_of("reduce x=f16:33554435 y=i32:1 function=argmax");
    host_set(before(&f, "x"), 33554433, 3);
    expect_every_way(&f, "y", "33554433", 0);
}

TEST(products_do_not_stall_at_2_to_the_24) {
    fixture f = fixture_of("matmul a=5x33554432/0,0 b=33554432x1/0,0");
    set_values(&f, "a", "1");
    set_values(&f, "b", "1");
    expect_every_way(&f, "c", "33554432", 0);
    f = fixture_of("attention q=1x1x1x1 k=1x1x33554432x1/0,0,0,0 v=1x1x33554432x1");
    set_values(&f, "v", "0 1");
    expect_every_way(&f, "y", "0.5", 0);
}
