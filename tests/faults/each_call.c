// Each call of OpenCL and each allocation fails in turn. The library must either get the right
// result all the same, or name the cause and then get it at the second attempt. Nothing may leak.
#include "faults/interposer/interposer.h"
#include "runtime/dispatch.h"
#include "runtime/store/choice_groups.h"
#include "support/share.h"
#include "support/stored.h"
#include "support/ways.h"
#include "tune/compact.h"
#include "tune/journal.h"

#include <math.h>
#include <ocellus/tune.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static long reported;

static bool needs_retry(ocellus_status status, const char *earlier_victim, const char *call) {
    interposer_watch(false);
    if (status == OCELLUS_OK)
        return false;
    const char *victim = interposer_victim();
    const char *message = ocellus_last_error();
    REQUIRE(victim && !earlier_victim, "%s fails after a fault in %s: %s", call,
            victim ? victim : "nothing", message);
    bool is_allocator = ascii_lower(victim[0]) != 'c' || ascii_lower(victim[1]) != 'l';
    REQUIRE(strstr(message, is_allocator ? "out of memory" : "CL_OUT_OF_HOST_MEMORY"),
            "%s hides a fault in %s: %s", call, victim, message);
    reported++;
    return true;
}

// Makes a call until it succeeds. The statement after it runs after each failure.
#define STEP(call)                                                                                 \
    for (const char *earlier = interposer_victim();                                                \
         interposer_watch(true), needs_retry(call, earlier, #call); earlier = interposer_victim())

static void end_context(ocellus_context *ctx) {
    interposer_watch(true);
    ocellus_context_destroy(ctx);
    interposer_watch(false);
}

// With a step above 1, only every so many calls fail.
static void fail_calls(const char *name, void (*program)(long run), long step) {
    int open_files = count_files("/proc/self/fd/*");
    long run = 0;
    do {
        interposer_arm(run * step);
        program(run++);
        const char *victim = interposer_victim() ? interposer_victim() : "nothing";
        REQUIRE(interposer_live_objects() == 0 && interposer_live_blocks() == 0 &&
                    count_files("/proc/self/fd/*") <= open_files,
                "fault %ld, in %s, leaks %ld objects, %ld blocks or a file", run - 1, victim,
                interposer_live_objects(), interposer_live_blocks());
    } while (interposer_victim());
    printf("%s: %ld faults, of which %ld were reported\n", name, run - 1, reported);
    ck_assert(reported > 0 && reported < run - 1);
}

static void fail_each_call(const char *name, void (*program)(long run)) {
    fail_calls(name, program, 1);
}

// A context of its own, and transfers both through a kernel and directly.
static void transfer(long run) {
    (void)run;
    const int32_t given[] = {1, 2, 3, 4, 5, 6};
    int32_t found[6] = {0};
    ocellus_context *ctx = NULL;
    ocellus_tensor matrix;
    ocellus_tensor turned;
    int count = 0;
    STEP(ocellus_device_count(&count));
    STEP(ocellus_context_create(NULL, &ctx));
    STEP(ocellus_tensor_create(ctx, OCELLUS_I32, SHAPE(2, 3), &matrix));
    MUST(ocellus_tensor_transpose(&matrix, 0, 1, &turned));
    STEP(ocellus_tensor_write(ctx, &turned, given, sizeof given));
    STEP(ocellus_tensor_read(ctx, &matrix, found, sizeof found));
    REQUIRE(memcmp(found, (int32_t[]){1, 3, 5, 2, 4, 6}, sizeof found) == 0, "wrong after %s",
            interposer_victim());
    interposer_watch(true);
    ocellus_tensor_release(&matrix);
    end_context(ctx);
}

TEST(in_making_a_context_and_moving_tensors) {
    context();
    fail_each_call("transfers", transfer);
}

TEST(in_writing_a_profile) {
    setenv("OCELLUS_PROFILE", "trace.json", 1);
    context();
    fail_each_call("profiling", transfer);
}

// The second product takes the packed copy that the first has left.
static void multiply_by_constant(long run) {
    (void)run;
    enum { SIDE = 32, COUNT = SIDE * SIDE };
    static float ones[COUNT];
    float found[COUNT] = {0};
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.queue = context()->queue;
    ocellus_context *ctx = NULL;
    ocellus_tensor weights;
    ocellus_tensor sums;
    STEP(ocellus_context_create(&options, &ctx));
    STEP(ocellus_tensor_from_host(ctx, ones, OCELLUS_ACCESS_READ_ONLY, OCELLUS_F32,
                                  SHAPE(SIDE, SIDE), &weights));
    STEP(ocellus_tensor_set_constant(ctx, &weights, 1));
    STEP(ocellus_tensor_create(ctx, OCELLUS_F32, SHAPE(SIDE, SIDE), &sums));
    ocellus_matmul_args product = OCELLUS_MATMUL_INIT;
    product.a = product.b = &weights;
    product.c = &sums;
    STEP(ocellus_matmul(ctx, &product));
    product.alpha = 2;
    STEP(ocellus_matmul(ctx, &product));
    STEP(ocellus_tensor_set_constant(ctx, &weights, 0));
    STEP(ocellus_tensor_read(ctx, &sums, found, sizeof found));
    for (int i = 0; i < COUNT; i++)
        REQUIRE(found[i] == 2 * SIDE, "wrong after %s", interposer_victim());
    interposer_watch(true);
    ocellus_tensor_release(&sums);
    ocellus_tensor_release(&weights);
    end_context(ctx);
}

TEST(in_keeping_constant_weights) {
    context();
    fail_each_call("constant weights", multiply_by_constant);
}

static ocellus_status prepare_and_wait(ocellus_context *ctx) {
    ocellus_prepare_options options = OCELLUS_PREPARE_OPTIONS_INIT;
    options.workload = "workload";
    options.max_length = options.max_batch = 2;
    ocellus_task *task = NULL;
    ocellus_status status = ocellus_prepare(ctx, &options, &task);
    if (status == OCELLUS_OK)
        status = ocellus_task_wait(task, INFINITY, NULL);
    ocellus_task_destroy(task);
    return status;
}

static void start_application(long run) {
    (void)run;
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.queue = context()->queue;
    options.bundled_exports = (const char *[]){"exports", NULL};
    ocellus_context *ctx = NULL;
    STEP(ocellus_context_create(&options, &ctx));
    STEP(prepare_and_wait(ctx));
    end_context(ctx);
}

TEST(in_preparing_with_a_bundle) {
    store_choice("fill y=f32:2x100", "plain group_size=1");
    RUN(0, "mkdir exports && ocellus-autotune export exports/export.json && rm -r cache && "
           "echo fill y=2x100 >workload");
    fail_each_call("preparing", start_application);
}

static ocellus_status tune_and_wait(ocellus_context *ctx) {
    ocellus_tune_options options = OCELLUS_TUNE_OPTIONS_INIT;
    options.workload = "workload";
    options.budget = 0.2;
    ocellus_task *task = NULL;
    ocellus_status status = ocellus_tune(ctx, &options, &task);
    if (status == OCELLUS_OK)
        status = ocellus_task_wait(task, INFINITY, NULL);
    ocellus_task_destroy(task);
    return status;
}

static ocellus_context *context_with_new_cache(long run) {
    text folder = format("cache%ld", run);
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.queue = context()->queue;
    options.cache_dir = folder.chars;
    ocellus_context *ctx = NULL;
    STEP(ocellus_context_create(&options, &ctx));
    return ctx;
}

// A fault mostly ends one job, and not the task. It must never be taken for a wrong kernel.
static void tune_from_inside(long run) {
    ocellus_context *ctx = context_with_new_cache(run);
    STEP(tune_and_wait(ctx));
    end_context(ctx);
    REQUIRE(count_files("cache*/*/barred/*") == 0, "a fault in %s bars", interposer_victim());
}

TEST(in_tuning_from_inside) {
    write_file("workload", "fill y=f32:100/2\n");
    RUN(0, "ocellus-autotune check --workload workload");
    context();
    fail_calls("tuning", tune_from_inside, present_share() == ALL_SHARES ? 1 : 7);
    ck_assert_int_gt(count_files("cache*/*/trials/*"), 0);
}

// Takes over the entries. Each has the five keys of choice_entry_create, and three more.
static void expect_two_whole(json_t *entries) {
    REQUIRE(json_array_size(entries) == 2, "a fault in %s loses an entry", interposer_victim());
    for (size_t i = 0; i < 2; i++)
        REQUIRE(json_object_size(json_array_get(entries, i)) == 8, "a fault in %s stores %s",
                interposer_victim(), json_dumps(json_array_get(entries, i), 0));
    json_decref(entries);
}

static void store_result(const ocellus_context *ctx, const char *line, const char *failure) {
    problem p = problem_of(line);
    choice c = choice_of_last_resort(p.op);
    job j = {{&p, &ctx->target, .guess = c, .stored = c},
             .copy_seconds = 1,
             .seconds = 2,
             .guess_seconds = 3};
    STEP(journal_add_trial(ctx, &j, &c, failure ? INFINITY : 2, failure, 3));
    STEP(journal_add_choice(ctx, &j));
}

// An entry is stored whole or not at all. A trial without its time would count as failed for good.
static void store_and_compact(long run) {
    ocellus_context *ctx = context_with_new_cache(run);
    store_result(ctx, "matmul a=f32:5x7 b=7x9", NULL);
    store_result(ctx, "matmul a=f32:6x7 b=7x9", "too slow");
    STEP(compact_collections(ctx));
    collection trials = context_collection(ctx, "trials");
    collection choices = context_collection(ctx, "choices");
    json_t *groups = collection_read(&choices, NULL);
    expect_two_whole(collection_read(&trials, NULL));
    expect_two_whole(choice_groups_entries(groups, ""));
    json_decref(groups);
    end_context(ctx);
}

TEST(in_storing_trials_and_choices) {
    context();
    fail_each_call("storing", store_and_compact);
}

static const struct situation {
    const char *name, *problem, *stored;
    bool is_cold;
    const char *spoiled; // Marks the guess's program.
} situations[] = {
    {"compiling and saving", "random_uniform y=f32:100", .is_cold = true},
    {"falling back", "fill y=f32:100 value=3", .is_cold = true, .spoiled = "-DSTREAMING="},
    {"stored choices and scratch", "reduce x=f32:2x5000 y=2x1 function=sum",
     "split_rows group_size=1 width=4 part_length=1024 streaming=0"},
    {"children", "scatter y=f32:9x8 indices=i32:300 add=1"},
    {"a packed copy in scratch", "convolution x=f32:1x8x30x30 weight=8x8x3x3"},
    {"a formula", "expression y0=f32:100 x0 formula=\"y0 = silu(x0) * s0\""},
    {"CLBlast", "matmul a=f32:5x7 b=7x9",
     "clblast group_side=8 tile_side=16 tile_depth=32 width=8 local_memory=0 direct=1"},
};

static const struct situation *present;
static fixture data;

// On an adopted queue, so that one fixture serves all runs.
static void operate(long run) {
    text cold_folder = format("cold%ld", run);
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.queue = context()->queue;
    options.cache_dir = present->is_cold ? cold_folder.chars : NULL;
    interposer_spoil_builds(present->spoiled);
    MUST(fixture_upload(&data, false));
    STEP(ocellus_context_create(&options, &data.ctx));
    STEP(fixture_call(&data)) {
        REQUIRE(data.rng.offset == data.call.rng.offset, "a failed call has drawn numbers");
        REQUIRE(!data.ctx->scratch, "a failed call keeps scratch, which may be what did not fit");
    }
    STEP(ocellus_finish(data.ctx));
    end_context(data.ctx);
    data.ctx = context();
    verdict v;
    MUST(judge(&data, 0, &v));
    REQUIRE(v.right, "after a fault in %s: %s", interposer_victim(), v.fault.chars);
}

TEST_LOOP(in_calling_an_operator, COUNT_OF(situations)) {
    present = &situations[_i];
    data = fixture_of(present->problem);
    if (present->stored) {
        store_choice(present->problem, present->stored);
        // This keeps CLBlast's programs between the runs.
        context_reload_choices(context());
        MUST(fixture_call(&data));
    }
    prepared_call prepared;
    MUST(dispatch_prepare(context(), &data.call, &prepared));
    if (present->stored)
        ck_assert_str_eq(choice_text(&prepared.steps.choice).chars, present->stored);
    if (present->spoiled)
        CONTAINS(compiler_options(&prepared.steps.launches[0].kernel).chars, present->spoiled);
    setenv("OCELLUS_RECORD", "workload", 1);
    fail_each_call(present->name, operate);
}

TEST(the_library_takes_nothing_past_the_interposer) {
    char *found = RUN(0,
                      "nm -u '" LIBRARY_OBJECTS "' | grep -Eo ' (cl[A-Z]\\w+|CLBlast\\w+|\\w*"
                      "(alloc|dup|asprintf))\\b' | grep -v __ | sort -u | while read -r name; do "
                      "echo $name $(nm /proc/%d/exe | grep -c \" __wrap_$name$\"); done",
                      getpid())
                      .out;
    CONTAINS(found, "clBuildProgram 1\n");
    LACKS(found, " 0\n");
}
