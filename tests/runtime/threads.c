// Eight threads share a context while others make their own, all with one empty cache. CI also runs
// this under ThreadSanitizer.
#include "support/shell.h"

#include <math.h>
#include <ocellus/tune.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SHARERS = 8, THREADS = SHARERS + 2, LENGTH = 5000, REPEATS = 30 };

typedef struct task {
    ocellus_context *shared; // Or NULL.
    uint64_t stream;
    int64_t drawn[LENGTH][REPEATS];
} task;

static atomic_int logged;

static void count_line(ocellus_log_level level, const char *line, void *user_data) {
    (void)level;
    (void)line;
    (void)user_data;
    logged++;
}

static ocellus_context *new_context(void) {
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.log_callback = count_line;
    ocellus_context *ctx = NULL;
    MUST(ocellus_context_create(&options, &ctx));
    return ctx;
}

// A permutation takes several launches and the context's scratch. Reading them transposed takes a
// kernel too.
static void *permute_repeatedly(void *given) {
    task *mine = given;
    ocellus_context *ctx = mine->shared ? mine->shared : new_context();
    ocellus_tensor y;
    ocellus_tensor view;
    MUST(ocellus_tensor_create(ctx, OCELLUS_I32, SHAPE(REPEATS, LENGTH), &y));
    ocellus_rng rng = {123, mine->stream, 0};
    ocellus_random_permutation_args permutation = OCELLUS_RANDOM_PERMUTATION_INIT;
    permutation.rng = &rng;
    permutation.y = &view;
    for (int i = 0; i < REPEATS; i++) {
        MUST(ocellus_tensor_select(&y, 0, i, &view));
        MUST(ocellus_random_permutation(ctx, &permutation));
        if (i % SHARERS == (int)mine->stream)
            MUST(ocellus_finish(ctx));
    }
    int64_t own = (int64_t)mine->stream + REPEATS;
    REQUIRE(ocellus_tensor_select(&y, 0, own, &view) == OCELLUS_INVALID, "it is not refused");
    text expected = {0};
    text_add(&expected, "index is %d", (int)own);
    CONTAINS(ocellus_last_error(), expected.chars);
    MUST(ocellus_tensor_transpose(&y, 0, 1, &view));
    memset(mine->drawn, 0, sizeof mine->drawn);
    MUST(ocellus_tensor_read(ctx, &view, mine->drawn,
                             ocellus_dtype_size(y.dtype) * REPEATS * LENGTH));
    ocellus_tensor_release(&y);
    if (!mine->shared)
        ocellus_context_destroy(ctx);
    return NULL;
}

TEST(threads_get_together_what_each_would_alone) {
    setenv("OCELLUS_RECORD", "workload", 1);
    static task together[THREADS];
    pthread_t threads[THREADS];
    ocellus_context *shared = NULL;
    // The loners start first, so that they race this thread to start the driver.
    for (int i = THREADS - 1; i >= 0; i--) {
        if (i == SHARERS - 1)
            shared = new_context();
        together[i].shared = shared;
        together[i].stream = (uint64_t)i;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, permute_repeatedly, &together[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_str_eq(ocellus_last_error(), "");
    ck_assert_int_gt(logged, THREADS);

    static task alone;
    alone.shared = shared;
    for (alone.stream = 0; alone.stream < THREADS; alone.stream++) {
        permute_repeatedly(&alone);
        ck_assert(memcmp(alone.drawn, together[alone.stream].drawn, sizeof alone.drawn) == 0);
    }
    ocellus_context_destroy(shared);
    CONTAINS(RUN(0, "awk '{ calls += $1 } END { print calls }' workload").out,
             format("%d\n", 2 * THREADS * (REPEATS + 1)).chars);
}

static pthread_barrier_t both_ready;

static void *fill_in_own_context(void *count) {
    ocellus_context *ctx = new_context();
    ocellus_tensor y;
    MUST(ocellus_tensor_create(ctx, OCELLUS_F32, SHAPE(1 << 24), &y));
    ocellus_fill_args fill = OCELLUS_FILL_INIT;
    fill.y = &y;
    pthread_barrier_wait(&both_ready);
    for (int i = 0; i < *(int *)count; i++)
        MUST(ocellus_fill(ctx, &fill));
    MUST(ocellus_finish(ctx));
    ocellus_tensor_release(&y);
    ocellus_context_destroy(ctx);
    return NULL;
}

// PoCL 3.1 nearly always aborts here, unless the two contexts have programs of their own.
TEST_LOOP(one_context_saves_a_kernel_while_another_runs_it, 2) {
    setenv("POCL_CACHE_DIR", "pocl", 1);
    pthread_barrier_init(&both_ready, NULL, 2);
    pthread_t other;
    int many = 100;
    ck_assert_int_eq(pthread_create(&other, NULL, fill_in_own_context, &many), 0);
    fill_in_own_context(&(int){1});
    pthread_join(other, NULL);
    ck_assert_int_gt(count_files("cache/*/binaries/*"), 0);
}

static atomic_bool must_stop;

// Each turn makes the context pack a constant, and drop the copy again.
static void *multiply_by_constants(void *shared) {
    enum { SIDE = 32, COUNT = SIDE * SIDE };
    ocellus_context *ctx = shared ? shared : new_context();
    ocellus_tensor weights;
    ocellus_tensor sums;
    MUST(ocellus_tensor_create(ctx, OCELLUS_F32, SHAPE(SIDE, SIDE), &weights));
    MUST(ocellus_tensor_create(ctx, OCELLUS_F32, SHAPE(SIDE, SIDE), &sums));
    ocellus_matmul_args product = OCELLUS_MATMUL_INIT;
    product.a = product.b = &weights;
    product.c = &sums;
    for (int turn = 0; turn < 3 || !must_stop; turn++) {
        float values[COUNT];
        for (int i = 0; i < COUNT; i++)
            values[i] = (float)(turn % 5);
        MUST(ocellus_tensor_write(ctx, &weights, values, sizeof values));
        MUST(ocellus_tensor_set_constant(ctx, &weights, 1));
        MUST(ocellus_matmul(ctx, &product));
        MUST(ocellus_tensor_read(ctx, &sums, values, sizeof values));
        REQUIRE(values[COUNT - 1] == (float)(SIDE * (turn % 5) * (turn % 5)), "turn %d", turn);
        MUST(ocellus_tensor_set_constant(ctx, &weights, 0));
        nanosleep(&(struct timespec){0, 10000000}, NULL);
    }
    ocellus_tensor_release(&weights);
    ocellus_tensor_release(&sums);
    if (!shared)
        ocellus_context_destroy(ctx);
    return NULL;
}

TEST(tasks_run_beside_calls_with_constants_and_a_profile) {
    setenv("OCELLUS_PROFILE", "trace.json", 1);
    write_file("work", "fill y=f32:100\nfill y=i32:100\nfill y=f16:100\n");
    ocellus_context *ctx = new_context();
    pthread_t callers[3];
    for (int i = 0; i < COUNT_OF(callers); i++)
        ck_assert_int_eq(
            pthread_create(&callers[i], NULL, multiply_by_constants, i > 0 ? ctx : NULL), 0);

    ocellus_prepare_options preparing = OCELLUS_PREPARE_OPTIONS_INIT;
    preparing.workload = "work";
    preparing.threads = 3;
    ocellus_tune_options tuning = OCELLUS_TUNE_OPTIONS_INIT;
    tuning.workload = "work";
    tuning.budget = 5;
    ocellus_task *tasks[2];
    MUST(ocellus_prepare(ctx, &preparing, &tasks[0]));
    MUST(ocellus_tune(ctx, &tuning, &tasks[1]));
    for (int i = 0; i < COUNT_OF(tasks); i++) {
        ocellus_progress progress = OCELLUS_PROGRESS_INIT;
        while (!progress.has_ended)
            MUST(ocellus_task_wait(tasks[i], 0.05, &progress));
        ck_assert_int_eq(progress.failed, 0);
        ocellus_task_destroy(tasks[i]);
    }
    must_stop = true;
    for (int i = 0; i < COUNT_OF(callers); i++)
        pthread_join(callers[i], NULL);

    // Destroying the context cancels a task, which outlives it.
    MUST(ocellus_tune(ctx, &tuning, &tasks[0]));
    ocellus_context_destroy(ctx);
    MUST(ocellus_task_wait(tasks[0], INFINITY, NULL));
    ocellus_task_destroy(tasks[0]);
    ck_assert_uint_gt(json_array_size(json_load_file("trace.json", 0, NULL)), 9);
}
