// Compiling ahead, and beside other calls.
#include "runtime/prepare/other_sizes.h"
#include "support/stored.h"
#include "support/ways.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

typedef struct program_set {
    const target *on;
    kernel_spec specs[256];
    int count;
} program_set;

static bool add_programs(const problem *p, void *listener) {
    program_set *set = listener;
    plan steps;
    plan_guess(&steps, p, set->on);
    for (EACH_LAUNCH(step, &steps)) {
        int i = 0;
        while (i < set->count && !spec_equal(&set->specs[i], &step->kernel))
            i++;
        REQUIRE(i < COUNT_OF(set->specs), "%s has too many programs", p->op->name);
        set->specs[i] = step->kernel;
        set->count += i == set->count;
    }
    return true;
}

// In a pattern, B stands for the batch, L for the length, N for both together, and K for the keys.
static problem problem_at(const char *pattern, int batch, int length, int keys) {
    text line = {0};
    for (const char *c = pattern; *c; c++) {
        const char *letter = strchr("BLNK", *c);
        if (letter)
            text_add(&line, "%d",
                     *c == 'B'   ? batch
                     : *c == 'L' ? length
                     : *c == 'N' ? batch * length
                                 : keys);
        else
            text_add(&line, "%c", *c);
    }
    return problem_of(line.chars);
}

static const char *const calls_of_models[] = {
    "rms_norm x=f32:Nx576 weight",
    "layer_norm x=f16:BxLx768 weight bias",
    "matmul a=f32:Nx768 b=f32:768x3072 bias=3072 constant=b",
    "matmul a=f16:Nx1536 b=f16:1536x576/1,1536",
    "matmul a=f32:Nx576 b=q8_0:18x1536/1,18 precision=relaxed",
    "attention q=f32:Bx9xLx64 k=f16:Bx3xKx64 v=f16:Bx3xKx64 causal=1",
    "binary a=f32:Nx576 b=576 y=Nx576 function=add",
    "gather x=f16:49152x576 indices=i32:N",
    "convolution x=f32:Bx64x56x56/channels_last weight=64x64x3x3 y=/channels_last",
    "pool x=f32:Bx64x112x112 window=2,2 stride=2,2 function=max",
};

// Each was recorded once, with 7 tokens. Lengths and batches between those of the sweep are drawn.
TEST_LOOP(one_recording_covers_every_length_and_batch, COUNT_OF(calls_of_models)) {
    static program_set set;
    for (int d = 0; d <= BUILT_IN_DEVICE_COUNT; d++) {
        const device *dev = d < BUILT_IN_DEVICE_COUNT ? &built_in_devices[d].dev : &context()->dev;
        target on = target_of(dev, 0);
        set = (program_set){&on};
        problem recorded = problem_at(calls_of_models[_i], 1, 7, 7);
        ck_assert(sweep_sizes(&(size_sweep){2048, 32, INT64_MAX, add_programs, &set}, &recorded));
        int prepared = set.count;
        uint64_t state = 1;
        for (int draw = 0; draw < 1000; draw++) {
            int batch = 1 + (int)draw_below(&state, 1 << draw_below(&state, 6));
            int length = 1 + (int)draw_below(&state, 1 << draw_below(&state, 12));
            int keys = length + (int)draw_below(&state, 2049 - length);
            problem p = problem_at(calls_of_models[_i], batch, length, keys);
            add_programs(&p, &set);
            REQUIRE(set.count == prepared, "%s needs a new program on %s with B=%d L=%d K=%d",
                    calls_of_models[_i], dev->info.name, batch, length, keys);
        }
    }
}

static bool count_visit(const problem *p, void *count) {
    (void)p;
    return ++*(int *)count;
}

TEST(lines_that_differ_only_in_their_lengths_are_swept_once) {
    int visits = 0;
    size_sweep sweep = {8, 1, INT64_MAX, count_visit, &visits, json_object()};
    for (int keys = 3; keys < 6; keys++) {
        problem p = problem_at("attention q=1x2x1x8 k=1x2xKx8 v=1x2xKx8", 1, 1, keys);
        ck_assert(sweep_sizes(&sweep, &p));
    }
    ck_assert_int_eq(visits, 64); // Eight counts of queries, by eight of keys.
}

static int count_programs(const char *const *layer, int problems, int vector_width) {
    static program_set set;
    static target on;
    on = cpu_target();
    on.compute_units = 2;
    on.cache_bytes = 32 << 20;
    on.vector_width = vector_width;
    set = (program_set){&on};
    for (int length = 1; length <= 2048; length++) {
        for (int i = 0; i < problems; i++) {
            problem p = problem_at(layer[i], 1, length, length);
            add_programs(&p, &set);
        }
    }
    return set.count;
}

TEST(a_decoder_layer_has_at_most_twelve_programs_on_a_cpu) {
    static const char *const layers[][4] = {
        {"rms_norm x=f16:Lx576 weight", "matmul a=f16:Lx576 b=f16:576x1536/1,576",
         "matmul a=f16:Lx1536 b=f16:1536x576/1,1536",
         "attention q=f16:1x9xLx64 k=f16:1x3xLx64 v=f16:1x3xLx64 causal=1"},
        {"rms_norm x=f32:Lx512", "matmul a=f32:Lx512 b=f32:512x1536",
         "matmul a=f32:Lx512 b=f32:512x512",
         "attention q=f32:1x8xLx64 k=f32:1x8xLx64 v=f32:1x8xLx64 causal=1"},
    };
    for (int i = 0; i < COUNT_OF(layers); i++)
        for (int width = 8; width <= 16; width *= 2)
            ck_assert_int_le(count_programs(layers[i], COUNT_OF(layers[i]), width), 12);
}

static atomic_int builds;
static atomic_bool holds_next_build;
static sem_t is_held, may_go_on;

static void watch_builds(ocellus_log_level level, const char *line, void *unused) {
    (void)level;
    (void)unused;
    if (!strstr(line, "compiling") && !strstr(line, "loaded"))
        return;
    builds++;
    if (atomic_exchange(&holds_next_build, false)) {
        sem_post(&is_held);
        sem_wait(&may_go_on);
    }
}

static ocellus_context *watched_context(void) {
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.log_callback = watch_builds;
    ocellus_context *ctx = NULL;
    MUST(ocellus_context_create(&options, &ctx));
    ctx->kernels.saves_binaries = false;
    sem_init(&is_held, 0, 0);
    sem_init(&may_go_on, 0, 0);
    return ctx;
}

static void call_and_judge(ocellus_context *ctx, const char *line) {
    problem p = problem_of(line);
    fixture f;
    verdict v;
    MUST(fixture_create(ctx, &p, 1, &f));
    MUST(fixture_call(&f));
    MUST(judge(&f, 0, &v));
    REQUIRE(v.right, "%s: %s", line, v.fault.chars);
    fixture_release(&f);
}

static ocellus_task *start_preparing(ocellus_context *ctx, const char *lines, int threads) {
    write_file("work", lines);
    ocellus_prepare_options options = OCELLUS_PREPARE_OPTIONS_INIT;
    options.workload = "work";
    options.max_length = 8;
    options.max_batch = 1;
    options.threads = threads;
    ocellus_task *task = NULL;
    MUST(ocellus_prepare(ctx, &options, &task));
    return task;
}

#define THREE_KERNELS "fill y=f32:100\nfill y=i8:100\nadd_update dst=f32:100\n"

TEST_LOOP(prepared_calls_compile_nothing_and_are_right, 2) {
    ocellus_context *ctx = watched_context();
    ocellus_task *task = start_preparing(ctx, THREE_KERNELS "rms_norm x=f32:3x64", 3 * _i);
    call_and_judge(ctx, "add_update dst=f32:100"); // Whichever comes first builds it, once.
    ocellus_progress progress = OCELLUS_PROGRESS_INIT;
    MUST(ocellus_task_wait(task, INFINITY, &progress));
    ck_assert(progress.has_ended && progress.fraction == 1 && progress.failed == 0);
    ck_assert(progress.done == progress.total && progress.total >= 3);
    ck_assert_int_le(builds, progress.total + 1);
    builds = 0;
    call_and_judge(ctx, "fill y=i8:100");
    for (int rows = 1; rows <= 8; rows++)
        call_and_judge(ctx, format("rms_norm x=f32:%dx64", rows).chars);
    ck_assert_int_eq(builds, 0);
    ocellus_task_destroy(task);
    ocellus_context_destroy(ctx);
}

TEST(it_prepares_the_stored_choice) {
    store_choice("fill y=f32:100", "plain group_size=16");
    ocellus_context *ctx = watched_context();
    MUST(ocellus_task_wait(start_preparing(ctx, "fill y=f32:100", 1), INFINITY, NULL));
    call_and_judge(ctx, "fill y=f32:100");
    ck_assert_int_eq(builds, 1);
}

TEST(cancelling_ends_it_after_the_present_kernel) {
    ocellus_context *ctx = watched_context();
    holds_next_build = true;
    ocellus_task *task = start_preparing(ctx, THREE_KERNELS, 1);
    sem_wait(&is_held);
    ocellus_progress progress = OCELLUS_PROGRESS_INIT;
    MUST(ocellus_task_wait(task, 0.01, &progress));
    ck_assert(!progress.has_ended && progress.done == 0 && progress.total == 3);
    ocellus_task_cancel(task);
    sem_post(&may_go_on);
    MUST(ocellus_task_wait(task, INFINITY, &progress));
    ck_assert(progress.has_ended && progress.done == 1 && progress.fraction < 1);
    call_and_judge(ctx, "fill y=f32:100");
    ck_assert_int_eq(builds, 1);
}

TEST(a_task_outlives_its_context) {
    ocellus_context *ctx = watched_context();
    ocellus_task *task = start_preparing(ctx, THREE_KERNELS, 1);
    ocellus_context_destroy(ctx);
    ocellus_progress progress = OCELLUS_PROGRESS_INIT;
    MUST(ocellus_task_wait(task, INFINITY, &progress));
    ck_assert(progress.has_ended);
    ocellus_task_destroy(task);
}

static void *make_cold_call(void *ctx) {
    call_and_judge(ctx, "add_update dst=f32:100");
    return NULL;
}

// The other thread stays within its build until the warm call has returned.
TEST(a_warm_call_does_not_wait_for_another_threads_build) {
    ocellus_context *ctx = watched_context();
    call_and_judge(ctx, "fill y=f32:100");
    holds_next_build = true;
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, make_cold_call, ctx), 0);
    sem_wait(&is_held);
    call_and_judge(ctx, "fill y=f32:100");
    sem_post(&may_go_on);
    pthread_join(other, NULL);
    ck_assert_int_eq(builds, 2);
}

TEST(bad_options_are_refused_before_any_task) {
    ocellus_prepare_options options = OCELLUS_PREPARE_OPTIONS_INIT;
    ocellus_task *task = NULL;
    REFUSED(ocellus_prepare(NULL, &options, &task), "prepare: ctx is NULL");
    REFUSED(ocellus_prepare(context(), NULL, &task), "options is NULL");
    REFUSED(ocellus_prepare(context(), &options, NULL), "task is NULL");
    REFUSED(ocellus_prepare(context(), &options, &task), "workload is NULL");
    options.workload = "work";
    REFUSED(ocellus_prepare(context(), &options, &task), "work");
    write_file("work", "fill y=f32:4\nfil y=f32:4\n");
    REFUSED(ocellus_prepare(context(), &options, &task), "line 2: \"fil\" is no operator");
    options.threads = 65;
    REFUSED(ocellus_prepare(context(), &options, &task), "threads is 65, but must be from 0 to 64");
    options.max_length = -1;
    REFUSED(ocellus_prepare(context(), &options, &task), "max_length is -1");
    ck_assert_ptr_null(task);
    REFUSED(ocellus_task_wait(NULL, 0, NULL), "task is NULL");
    REFUSED(ocellus_task_wait(start_preparing(context(), "fill y=f32:0", 1), NAN, NULL), "seconds");
}
