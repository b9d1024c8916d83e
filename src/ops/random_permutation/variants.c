#include "ops/random_permutation/variants.h"

#include "cl/ops/random_permutation/random_permutation.h"
#include "ops/common/operator.h"
#include "ops/families/tunables.h"

enum { GROUP_SIZE, BUCKET_ROWS };

// Ranking every row against all others takes time by the square of their number.
enum { FEW_ROWS = 256, MOST_RANKED_ROWS = 4096 };

static int log2_below(int64_t value) {
    return highest_bit((uint64_t)larger(value, 1));
}

// Vectors are only for the keys here, so no kernel depends on y's strides.
static void launch_sorting(plan *out, work_split sort, const char *kernel, int64_t items,
                           int group_size, int width) {
    launch *step = plan_launch(out, kernel, smaller(items, MAX_ITEMS), group_size);
    COPY_SPLIT(step, sort);
    launch_define(step, "ONE_COLUMN_AXIS", 1);
    launch_define(step, "WIDTH", width);
    launch_define(step, "LANES_ARE_ROWS", 1);
    launch_define(step, "SPACINGS", 0);
}

static int64_t count_segments(work_split sort) {
    return sort.chunks << sort.bucket_bits >> SEGMENT_BITS(sort.bucket_bits);
}

static void launch_prefix_sums(plan *out, work_split sort, int group_size) {
    launch_sorting(out, sort, "sum_segments", count_segments(sort), group_size, 1);
    launch_sorting(out, sort, "start_segments", 1, 1, 1);
}

// For the parts that `sorter` lists in cl/ops/random_permutation/sort.cl.
static void need_scratch(plan *out, work_split sort, int64_t work_words) {
    plan_need_scratch(out, 8 * (out->problem->layout.rows + count_segments(sort)) +
                               4 * ((sort.chunks << sort.bucket_bits) + work_words));
}

static bool suggest_rank_all(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = suggest_group_size(on);
    return p->layout.rows <= (on->is_cpu ? FEW_ROWS : MOST_RANKED_ROWS / 2);
}

static bool plan_rank_all(plan *out, const int *values) {
    int64_t rows = out->problem->layout.rows;
    if (rows > MOST_RANKED_ROWS)
        return false;
    launch_sorting(out, (work_split){0}, "rank_all", rows, values[GROUP_SIZE],
                   out->target->is_cpu ? 16 : 4);
    return true;
}

static bool suggest_cached_buckets(const problem *p, const target *on, int64_t *values) {
    (void)on;
    values[GROUP_SIZE] = 1;
    values[BUCKET_ROWS] = p->layout.rows < 1 << 22 ? 4096 : 16384;
    return true;
}

// With at least four buckets for each chunk, the tables take a byte for each row at most.
static bool plan_cached(plan *out, const int *values) {
    int64_t rows = out->problem->layout.rows;
    if (rows <= FEW_ROWS || rows > INT64_C(1) << 36)
        return false;
    int64_t bits = clamped(log2_below(rows / values[BUCKET_ROWS]), 2, MAX_CACHED_BUCKET_BITS);
    int64_t chunks =
        smaller(smaller(4 * out->target->compute_units, (1 << bits) / 4), rows >> bits >> 3);
    work_split sort = {.chunks = chunks, .bucket_bits = bits};
    int group_size = values[GROUP_SIZE];
    launch_sorting(out, sort, "cached_buckets_count", chunks, group_size, 16);
    launch_prefix_sums(out, sort, 1);
    launch_sorting(out, sort, "cached_buckets_deal", chunks, group_size, 16);
    launch_sorting(out, sort, "cached_buckets_sort", chunks, group_size, 16);
    need_scratch(out, sort, rows + (chunks << log2_below(rows >> bits)));
    return true;
}

static bool suggest_atomic_buckets(const problem *p, const target *on, int64_t *values) {
    (void)p;
    values[GROUP_SIZE] = suggest_group_size(on);
    values[BUCKET_ROWS] = 4;
    return true;
}

static bool plan_atomic(plan *out, const int *values) {
    int64_t rows = out->problem->layout.rows;
    if (rows <= FEW_ROWS)
        return false;
    // Some bits of the key must be left for the record.
    work_split sort = {.chunks = 1,
                       .bucket_bits = smaller(log2_below(rows / values[BUCKET_ROWS]), 30)};
    int64_t buckets = INT64_C(1) << sort.bucket_bits;
    int group_size = values[GROUP_SIZE];
    launch_sorting(out, sort, "atomic_buckets_clear", buckets, group_size, 1);
    launch_sorting(out, sort, "atomic_buckets_count", divide_up(rows, 4), group_size, 4);
    launch_prefix_sums(out, sort, (int)smaller(group_size, 32));
    launch_sorting(out, sort, "atomic_buckets_deal", divide_up(rows, 4), group_size, 4);
    launch_sorting(out, sort, "atomic_buckets_sort", buckets, group_size, 1);
    need_scratch(out, sort, 0);
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    if (out->problem->layout.rows <= FEW_ROWS)
        return plan_rank_all(out, values);
    return plan_atomic(out, (const int[]){values[GROUP_SIZE], 8});
}

static const parameter large_buckets = PARAMETER("bucket_rows", 1024, 4096, 16384, 65536);
static const parameter small_buckets = PARAMETER("bucket_rows", 2, 4, 8, 16);

static const variant rank_all = {
    "rank_all", {&group_size_parameter}, suggest_rank_all, plan_rank_all, FOR_ANY};
static const variant cached_buckets = {
    "cached_buckets",
    {&cpu_group_size_parameter, &large_buckets},
    suggest_cached_buckets,
    plan_cached,
    FOR_CPUS,
    &needs_cpu_stack,
};
static const variant atomic_buckets = {
    "atomic_buckets", {&group_size_parameter, &small_buckets}, suggest_atomic_buckets, plan_atomic,
    FOR_GPUS,
};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const permutation_variants[] = {&rank_all, &cached_buckets, &atomic_buckets, &plain,
                                               NULL};
