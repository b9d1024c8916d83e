// Views that share memory, and the buffers that callers bring.
#include "runtime/problem/call.h"
#include "runtime/tensor/geometry.h"
#include "runtime/tensor/overlap.h"
#include "support/ways.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { ARENA = 2048 };

static ocellus_tensor draw_view(uint64_t *state) {
    ocellus_tensor view = {.dtype = (ocellus_dtype)(1 + draw_below(state, 8))};
    view.rank = (int)draw_below(state, 4);
    for (int axis = 0; axis < view.rank; axis++) {
        view.shape[axis] = draw_below(state, 20) == 0 ? 0 : 1 + draw_below(state, 4);
        view.strides[axis] = draw_below(state, 25) - 12;
    }
    view.offset = ARENA / 2 + draw_below(state, 12) * (int64_t)ocellus_dtype_size(view.dtype);
    return view;
}

// Counts how often each byte is reached, and returns the greatest count.
static int mark(const ocellus_tensor *view, int *reached) {
    int64_t size = (int64_t)ocellus_dtype_size(view->dtype);
    int most = 0;
    for (int64_t i = 0; i < geometry_count(view); i++) {
        int64_t at = view->offset;
        for (int64_t axis = 0, rest = i; axis < view->rank && rest > 0; axis++) {
            lldiv_t split = lldiv(rest, view->shape[axis]);
            at += split.rem * view->strides[axis] * size;
            rest = split.quot;
        }
        for (int64_t byte = at; byte < at + size; byte++)
            most = (int)larger(most, ++reached[byte]);
    }
    return most;
}

TEST(overlap_agrees_with_brute_force) {
    uint64_t state = 1;
    int overlapping = 0;
    for (int i = 0; i < 100000; i++) {
        ocellus_tensor a = draw_view(&state);
        ocellus_tensor b = draw_view(&state);
        int in_a[ARENA] = {0};
        int in_b[ARENA] = {0};
        REQUIRE(overlaps_itself(&a) == (mark(&a, in_a) > 1), "draw %d is misjudged alone", i);
        mark(&b, in_b);
        bool share = false;
        for (int byte = 0; byte < ARENA; byte++)
            share |= in_a[byte] && in_b[byte];
        REQUIRE(overlaps(&a, &b) == share, "draw %d is misjudged", i);
        overlapping += share;
    }
    ck_assert(overlapping > 10000 && overlapping < 90000);
}

static ocellus_status add(const ocellus_tensor *dst, const ocellus_tensor *delta) {
    ocellus_add_update_args update = OCELLUS_ADD_UPDATE_INIT;
    update.dst = dst;
    update.delta = delta;
    return ocellus_add_update(context(), &update);
}

static ocellus_tensor floats_in(cl_mem buffer, int64_t offset, int64_t count) {
    ck_assert_ptr_nonnull(buffer);
    ocellus_tensor view;
    MUST(ocellus_tensor_wrap(buffer, offset, OCELLUS_F32, 1, &count, &view));
    return view;
}

static cl_mem buffer_with(cl_mem_flags flags, void *memory) {
    return clCreateBuffer(context()->context, flags, 1024 * sizeof(float), memory, NULL);
}

static void expect_floats(const ocellus_tensor *view, float value) {
    float found[1024];
    int64_t count = ocellus_tensor_count(view);
    MUST(ocellus_tensor_read(context(), view, found, (size_t)count * sizeof found[0]));
    for (int i = 0; i < count; i++)
        REQUIRE(found[i] == value, "element %d is %g, not %g", i, found[i], value);
}

static float *ones(void) {
    static alignas(BUFFER_ALIGNMENT) float values[1024 + 1];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = 1;
    return values;
}

TEST(column_blocks_of_one_matrix_do_not_overlap) {
    ocellus_tensor matrix = floats_in(buffer_with(CL_MEM_COPY_HOST_PTR, ones()), 0, 1024);
    ocellus_tensor left;
    ocellus_tensor right;
    MUST(ocellus_tensor_reshape(&matrix, SHAPE(16, 64), &matrix));
    MUST(ocellus_tensor_slice(&matrix, 1, 0, 32, 1, &left));
    MUST(ocellus_tensor_slice(&matrix, 1, 31, 32, 1, &right));
    REFUSED(add(&left, &right), "dst overlaps delta");
    MUST(ocellus_tensor_slice(&matrix, 1, 32, 32, 1, &right));
    MUST(add(&left, &right));
    expect_floats(&left, 2);
    expect_floats(&right, 1);
}

TEST(overlap_is_seen_through_sub_buffers) {
    cl_mem whole = buffer_with(CL_MEM_COPY_HOST_PTR, ones());
    cl_mem upper = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){2048, 2048}, NULL);
    ocellus_tensor dst = floats_in(upper, 0, 512);
    ocellus_tensor delta = floats_in(whole, 4, 512);
    REFUSED(add(&dst, &delta), "dst overlaps delta");
    delta = floats_in(whole, 2048, 512);
    MUST(add(&dst, &delta));
    expect_floats(&dst, 2);
}

TEST(a_kernel_never_gets_a_buffer_beside_a_part_of_it) {
    cl_mem whole = buffer_with(CL_MEM_COPY_HOST_PTR, ones());
    cl_mem halves[2];
    for (size_t i = 0; i < 2; i++)
        halves[i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                      &(cl_buffer_region){2048 * i, 2048}, NULL);
    for (int is_tangled = 0; is_tangled < 2; is_tangled++) {
        ocellus_tensor dst = floats_in(halves[1], 0, 512);
        ocellus_tensor delta = floats_in(is_tangled ? whole : halves[0], 0, 512);
        problem call = problem_of("add_update dst=f32:512");
        call.tensors[0] = dst;
        call.tensors[1] = delta;
        MUST(call_check_buffers(&context()->constants, &call));
        ck_assert_ptr_eq(call.tensors[0].buffer, is_tangled ? whole : halves[1]);
        MUST(add(&dst, &delta));
        expect_floats(&dst, (float)(2 + is_tangled));
        expect_floats(&delta, 1);
    }
}

TEST(a_transfer_that_the_host_may_not_make_is_refused) {
    float numbers[8] = {0};
    ocellus_tensor view = floats_in(buffer_with(CL_MEM_HOST_READ_ONLY, NULL), 0, 8);
    REFUSED(ocellus_tensor_write(context(), &view, numbers, sizeof numbers), "the host to write");
    MUST(ocellus_tensor_read(context(), &view, numbers, sizeof numbers));
    view = floats_in(buffer_with(CL_MEM_HOST_NO_ACCESS, NULL), 0, 8);
    REFUSED(ocellus_tensor_read(context(), &view, numbers, sizeof numbers), "the host to read");
}

TEST(a_buffers_access_flags_are_respected) {
    ocellus_tensor plain = floats_in(buffer_with(CL_MEM_READ_WRITE, NULL), 0, 8);
    ocellus_tensor read_only = floats_in(buffer_with(CL_MEM_READ_ONLY, NULL), 0, 8);
    ocellus_tensor write_only = floats_in(buffer_with(CL_MEM_WRITE_ONLY, NULL), 0, 8);
    REFUSED(add(&read_only, &plain), "dst is written, but its buffer is CL_MEM_READ_ONLY");
    REFUSED(add(&plain, &write_only), "delta is read, but its buffer is CL_MEM_WRITE_ONLY");
}

TEST(a_buffer_of_another_context_is_refused) {
    ocellus_context *other = NULL;
    ocellus_tensor foreign;
    MUST(ocellus_context_create(NULL, &other));
    MUST(ocellus_tensor_create(other, OCELLUS_F32, SHAPE(8), &foreign));
    REFUSED(add(&foreign, &foreign), "dst has a buffer of another OpenCL context");
}

// The guess for a GPU uses aligned vectors, and must notice that these are not.
TEST_LOOP(lent_memory_may_be_aligned_only_for_its_elements, 2) {
    context()->target.is_cpu = _i;
    ocellus_tensor lent = floats_in(buffer_with(CL_MEM_USE_HOST_PTR, ones() + 1), 0, 1024);
    MUST(add(&lent, &lent));
    expect_floats(&lent, 2);
}

static bool lies_in(const ocellus_tensor *tensor, const void *memory) {
    void *found = NULL;
    clGetMemObjectInfo(tensor->buffer, CL_MEM_HOST_PTR, sizeof found, &found, NULL);
    return found == memory;
}

// A write to the mapping would end the process.
TEST(a_mapped_file_is_read_where_it_lies_and_never_written) {
    FILE *file = tmpfile();
    ck_assert(fwrite(ones(), sizeof(float), 1024, file) == 1024 && fflush(file) == 0);
    void *mapped = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fileno(file), 0);
    ocellus_tensor lent;
    MUST(ocellus_tensor_from_host(context(), mapped, OCELLUS_ACCESS_READ_ONLY, OCELLUS_F32,
                                  SHAPE(1024), &lent));
    ck_assert(lies_in(&lent, mapped) || !context()->dev.is_cpu);
    ocellus_tensor sum = floats_in(buffer_with(CL_MEM_COPY_HOST_PTR, ones()), 0, 1024);
    MUST(add(&sum, &lent));
    expect_floats(&sum, 2);
    REFUSED(add(&lent, &sum), "dst is written, but its buffer is CL_MEM_READ_ONLY");
    REFUSED(ocellus_tensor_write(context(), &lent, ones(), 4096), "tensor is read-only");
    expect_floats(&lent, 1);
    ocellus_tensor_release(&lent);
    MUST(ocellus_finish(context()));
    ck_assert(munmap(mapped, 4096) == 0 && fclose(file) == 0);
}

// In place; at an odd address; on a discrete GPU; and on an integrated one, off its alignment.
TEST_LOOP(host_memory_is_exchanged_alike_with_and_without_a_copy, 4) {
    static alignas(BUFFER_ALIGNMENT) char memory[4096 + 8];
    char *data = memory + (int[]){8, 1, 0, 8}[_i];
    context()->dev.is_cpu = _i < 2;
    context()->dev.shares_memory = _i != 2;
    memcpy(data, ones(), 4096);
    ocellus_tensor lent;
    MUST(ocellus_tensor_from_host(context(), data, OCELLUS_ACCESS_READ_WRITE, OCELLUS_F32,
                                  SHAPE(1024), &lent));
    ck_assert(lies_in(&lent, data) == (_i == 0));
    MUST(add(&lent, &lent));
    MUST(ocellus_tensor_read(context(), &lent, data, 4096));
    ck_assert_mem_eq(data + 4092, &(float){2}, sizeof(float));
    memcpy(data, ones(), 4096);
    MUST(ocellus_tensor_write(context(), &lent, data, 4096));
    MUST(add(&lent, &lent));
    expect_floats(&lent, 2);
    ocellus_tensor_release(&lent);
}

TEST(bad_host_memory_is_refused) {
    ocellus_tensor lent = {.rank = 1};
    REFUSED(ocellus_tensor_from_host(context(), NULL, OCELLUS_ACCESS_READ_ONLY, OCELLUS_U8,
                                     SHAPE(1), &lent),
            "tensor_from_host: data is NULL");
    ck_assert_int_eq(lent.rank, 0);
    REFUSED(ocellus_tensor_from_host(context(), ones(), 0, OCELLUS_U8, SHAPE(1), &lent),
            "access is 0, but must be");
    MUST(ocellus_tensor_from_host(context(), NULL, OCELLUS_ACCESS_READ_ONLY, OCELLUS_U8, SHAPE(0),
                                  &lent));
}

TEST(a_skew_and_an_offset_do_not_add_up_to_alignment) {
    ocellus_tensor lent = floats_in(buffer_with(CL_MEM_USE_HOST_PTR, ones() + 1), 12, 512);
    problem call = problem_of("add_update dst=f32:512");
    call.tensors[0] = call.tensors[1] = lent;
    MUST(problem_prepare(&call));
    MUST(call_check_buffers(&context()->constants, &call));
    ck_assert_int_eq(layout_row_alignment(&call), 1);
}

TEST(a_call_in_place_may_name_its_view_through_two_buffers) {
    cl_mem whole = buffer_with(CL_MEM_COPY_HOST_PTR, ones());
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){1024, 1024}, NULL);
    ocellus_tensor x = floats_in(part, 0, 256);
    ocellus_tensor y = floats_in(whole, 1024, 256);
    ocellus_tensor mean;
    MUST(ocellus_tensor_wrap(whole, 2048, OCELLUS_F32, 0, NULL, &mean));
    ocellus_layer_norm_args norm = OCELLUS_LAYER_NORM_INIT;
    norm.x = &x;
    norm.y = &y;
    norm.mean = &mean;
    MUST(ocellus_layer_norm(context(), &norm));
    expect_floats(&y, 0);
}
