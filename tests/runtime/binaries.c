// The cache of compiled kernels, from one process to the next.
#include "runtime/device/workarounds.h"
#include "support/shell.h"

#define CHECK "OCELLUS_LOG=info ocellus-autotune check 'add_update dst=f32:100'"

TEST(a_second_process_compiles_nothing) {
    CONTAINS(RUN(0, CHECK).err, "compiling");
    ending second = RUN(0, "POCL_CACHE_DIR=$PWD/empty " CHECK);
    CONTAINS(second.err, "from the cache");
    LACKS(second.err, "compiling");
    ck_assert_str_eq(RUN(0, "find cache -perm /077").out, "");
}

static const struct {
    const char *command, *warning;
} damages[] = {
    {"truncate -s -100 $f", "is damaged"},
    {"truncate -s 0 $f", "is damaged"},
    {"printf 12345678 | dd of=$f bs=1 seek=3000 conv=notrunc", "is damaged"},
    {"mv $f mine; ocellus-autotune check 'add_update dst=i32:100'; mv cache/*/binaries/*.bin $f",
     "is another program's"},
    {"chmod g+w $f", "could have been written by another user"},
    {"rm $f; mkfifo $f", "is not a regular file"},
};

TEST_LOOP(a_damaged_binary_is_replaced, COUNT_OF(damages)) {
    RUN(0, CHECK " && f=$(echo cache/*/binaries/*.bin) && %s", damages[_i].command);
    ending second = RUN(0, CHECK);
    CONTAINS(second.err, damages[_i].warning);
    CONTAINS(second.err, "compiling");
    LACKS(RUN(0, CHECK).err, "compiling");
}

TEST(without_a_usable_folder_calls_still_work) {
    write_file("cache", "a file in its place");
    CONTAINS(RUN(0, CHECK).err, "is not cached: cannot create");
    CONTAINS(RUN(0, "unset OCELLUS_CACHE_DIR XDG_CACHE_HOME HOME; " CHECK).err,
             "nothing is cached");
}

TEST(the_folder_follows_the_xdg_rules_and_may_have_any_name) {
    RUN(0, "unset OCELLUS_CACHE_DIR; XDG_CACHE_HOME=relative HOME=$PWD/home " CHECK);
    ck_assert_int_eq(count_files("home/.cache/ocellus/*/binaries/*.bin"), 1);
    RUN(0, "OCELLUS_CACHE_DIR='a \"b\" %%s $c' " CHECK);
    ck_assert_int_eq(count_files("a \"b\" %s $c/*/binaries/*.bin"), 1);
}

TEST(where_saving_compiles_it_waits_for_the_contexts_end) {
    ocellus_context *ctx = NULL;
    ocellus_tensor y;
    MUST(ocellus_context_create(NULL, &ctx));
    ctx->kernels.workarounds |= BIT(LATE_MACHINE_CODE);
    MUST(ocellus_tensor_create(ctx, OCELLUS_F32, SHAPE(8), &y));
    ocellus_fill_args fill = OCELLUS_FILL_INIT;
    fill.y = &y;
    MUST(ocellus_fill(ctx, &fill));
    MUST(ocellus_finish(ctx));
    ck_assert_int_eq(count_files("cache/*/binaries/*.bin"), 0);
    ocellus_context_destroy(ctx);
    ck_assert_int_eq(count_files("cache/*/binaries/*.bin"), 1);
}

// The second launch is held back, and the first has ended by the time of the third call.
TEST(a_binary_is_not_taken_while_its_kernel_may_run) {
    ocellus_context *ctx = NULL;
    ocellus_tensor y;
    MUST(ocellus_context_create(NULL, &ctx));
    ctx->kernels.workarounds &= ~BIT(LATE_MACHINE_CODE);
    MUST(ocellus_tensor_create(ctx, OCELLUS_F32, SHAPE(8), &y));
    ocellus_fill_args fill = OCELLUS_FILL_INIT;
    fill.y = &y;
    cl_event gates[2];
    cl_event passed[2];
    for (int i = 0; i < 2; i++) {
        gates[i] = clCreateUserEvent(ctx->context, NULL);
        clEnqueueBarrierWithWaitList(ctx->queue, 1, &gates[i], NULL);
        MUST(ocellus_fill(ctx, &fill));
        clEnqueueMarkerWithWaitList(ctx->queue, 0, NULL, &passed[i]);
    }
    clSetUserEventStatus(gates[0], CL_COMPLETE);
    ck_assert_int_eq(clWaitForEvents(1, &passed[0]), CL_SUCCESS);
    MUST(ocellus_fill(ctx, &fill));
    ck_assert_int_eq(count_files("cache/*/binaries/*.bin"), 0);
    clSetUserEventStatus(gates[1], CL_COMPLETE);
    MUST(ocellus_finish(ctx));
    ck_assert_int_eq(count_files("cache/*/binaries/*.bin"), 1);
}
