// CLBlast as a choice like any other.
#include "ops/matmul/clblast_library.h"
#include "runtime/problem/call.h"
#include "support/stored.h"
#include "support/ways.h"

#include <clblast_c.h>

#define PRODUCT "matmul a=f32:2x128x128 b=f32:2x128x128+16384 bias=f32:128"
#define DIRECT "clblast group_side=8 tile_side=16 tile_depth=32 width=8 local_memory=0 direct=1"
#define INDIRECT "clblast group_side=8 tile_side=64 tile_depth=32 width=8 local_memory=0 direct=0"

TEST(a_stored_choice_runs_with_its_parameters_and_is_timed) {
    store_choice(PRODUCT, INDIRECT);
    ck_assert_str_eq(explained("ocellus", PRODUCT, "choice"), INDIRECT);
    ending end = RUN(0, "OCELLUS_LOG=info ocellus-autotune check '" PRODUCT "'");
    CONTAINS(end.err, "compiling CLBlast's GEMM");
    LACKS(end.err, "falls back");
    json_t *rows = rows_from("ocellus-autotune bench --json '" PRODUCT "'", "benchmarks");
    ck_assert_str_eq(cell(rows, 0, "tuned_choice"), INDIRECT);
    // Markers that were both stamped at one moment would give the least time there is, 1 ns.
    ck_assert_double_gt(
        json_number_value(json_object_get(json_array_get(rows, 0), "tuned_seconds")), 1e-6);
}

TEST(a_call_falls_back_if_clblast_does_not_build) {
    store_choice(PRODUCT, INDIRECT);
    ending end =
        RUN(1, "CLBLAST_BUILD_OPTIONS=-Dget_group_id=+ ocellus-autotune check '" PRODUCT "'");
    CONTAINS(end.err, "matmul falls back from clblast");
    CONTAINS(end.out, "1 passed, 1 failed");
}

// Its parameters belong to the process, so each call must set its own.
TEST(choices_take_turns_in_one_process) {
    fixture f = fixture_of(PRODUCT);
    way w = {.target = context()->target};
    for (int turn = 0; turn < 4; turn++) {
        MUST(choice_parse(f.call.op, turn % 2 ? DIRECT : INDIRECT, &w.choice));
        check_way(&f, &w);
    }
}

TEST(no_reference_to_the_opencl_context_outlives_ours) {
    fixture f = fixture_of(PRODUCT);
    way w = {.target = context()->target};
    MUST(choice_parse(f.call.op, INDIRECT, &w.choice));
    check_way(&f, &w);
    cl_context kept = context()->context;
    clRetainContext(kept);
    fixture_release(&f);
    ocellus_context_destroy(context());
    cl_uint references = 0;
    clGetContextInfo(kept, CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references, NULL);
    ck_assert_uint_eq(references, 1);
}

TEST(it_declines_to_add_a_bias_to_a_buffer_that_may_not_be_read) {
    fixture f = fixture_of(PRODUCT);
    way w = {.target = context()->target};
    MUST(choice_parse(f.call.op, INDIRECT, &w.choice));
    ck_assert(way_accepts(&w, &f.call));
    f.call.tensors[2].buffer =
        clCreateBuffer(context()->context, CL_MEM_WRITE_ONLY, f.memory[2].size, NULL, NULL);
    MUST(call_check_buffers(&context()->constants, &f.call));
    ck_assert(!way_accepts(&w, &f.call));
}

TEST(our_declarations_have_the_values_of_its_header) {
    ck_assert_int_eq(CLBLAST_SINGLE, CLBlastPrecisionSingle);
    ck_assert_int_eq(CLBLAST_COLUMN_MAJOR, CLBlastLayoutColMajor);
    ck_assert_int_eq(CLBLAST_AS_IS, CLBlastTransposeNo);
    ck_assert_int_eq(CLBLAST_TRANSPOSED, CLBlastTransposeYes);
    ck_assert_int_eq(CLBLAST_INVALID_LOCAL_MEMORY_USE, CLBlastInvalidLocalMemUsage);
}

TEST(it_is_loaded_only_for_a_choice_that_needs_it) {
    static const char command[] =
        "LD_DEBUG=files ocellus-autotune bench '" PRODUCT "' 2>&1 | grep -q libclblast";
    RUN(1, "%s", command);
    store_choice(PRODUCT, DIRECT);
    RUN(0, "%s", command);
}

// The loader finds an empty file first, and gives up.
TEST(without_it_a_call_takes_our_own_variants) {
    store_choice(PRODUCT, INDIRECT);
    write_file("libclblast.so.1", "");
    CONTAINS(explained("LD_LIBRARY_PATH=. ocellus", PRODUCT, "reason"),
             "clblast, needs CLBlast 1.5.3");
    ending end =
        RUN(0, "LD_LIBRARY_PATH=. ocellus-autotune check --every-variant 'matmul a=5x7 b=7x9'");
    LACKS(end.out, "clblast");
    RUN(0, "LD_LIBRARY_PATH=. ocellus-autotune check '" PRODUCT "'");
}
