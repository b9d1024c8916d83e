#include "ops/families/rows.h"
#include "cl/families/rows/rows.h"

// A CPU driver keeps a copy on the stack, for each work-item, of all that lives across a barrier.
enum { MAX_CPU_TEAM_GROUP = 256 };

const parameter rows_per_item_parameter = PARAMETER("rows_per_item", 1, 4, 16, 64, 256, 1024);
const parameter vectors_per_item_parameter = PARAMETER("vectors_per_item", 1, 2, 4, 8, 16);
const parameter part_length_parameter =
    PARAMETER("part_length", 1024, 4096, 16384, 65536, 262144, 1048576);
const parameter team_size_parameter = PARAMETER("team_size", 1, 2, 4, 8, 16, 32, 64);

static bool has_dense_rows(const problem *p) {
    return layout_spacing(&p->layout, p->op->primary, INNER_COLUMN) == DENSE;
}

// Rows so few and so long that compute units would stand idle, or that outgrow a core's cache.
static bool needs_splitting(const problem *p, const target *on) {
    enum { UNCACHED_ROW = 262144, LONG_CPU_ROW = 65536, LONG_GPU_ROW = 16384 };
    int64_t columns = p->layout.columns;
    bool are_few = p->layout.rows < (on->is_cpu ? 2 : 1) * core_count(on);
    return columns >= UNCACHED_ROW ||
           (are_few && columns >= (on->is_cpu ? LONG_CPU_ROW : LONG_GPU_ROW));
}

int lone_width(const problem *p, int most) {
    return p->layout.column_axes > 1 ? 1
                                     : (int)smaller(most, power_of_two_below(p->layout.columns));
}

// Whether neighbouring members of a team read neighbouring elements, even if a row has several
// runs.
static bool has_dense_runs(const problem *p) {
    return p->layout.stride[p->op->primary][INNER_COLUMN] == 1;
}

// A team's vectors are aligned, and divide each run.
static int team_width(const problem *p, int most) {
    if (!has_dense_runs(p))
        return 1;
    int64_t run = p->layout.extent[INNER_COLUMN];
    return (int)clamped(run & -run, 1, smaller(most, layout_alignment(p, INNER_COLUMN)));
}

static bool allows_teams(const target *on, int group_size) {
    return !on->is_cpu || group_size <= MAX_CPU_TEAM_GROUP;
}

// Launches a kernel in which each work-item takes `tiles_per_item` row tiles alone.
static launch *launch_lone_items(plan *out, const char *kernel, int group_size, int width, int slot,
                                 int64_t tiles_per_item) {
    int64_t tiles = layout_row_tiles(&out->problem->layout, width, slot);
    launch *step = plan_launch(out, kernel, divide_up(tiles, tiles_per_item), group_size);
    SET_SPLIT(step, .tiles_per_item = tiles_per_item);
    launch_vectors(step, out->problem, width, slot);
    return step;
}

static bool suggest_item_per_row(const problem *p, const target *on, int64_t *values) {
    values[ROW_GROUP_SIZE] = 1;
    values[ROW_WIDTH] = on->vector_width;
    values[ROW_PER_ITEM] = suggest_per_item(on, p->layout.rows, p->layout.columns);
    values[ROW_STREAMING] = suggest_row_streaming(p, on);
    values[ROW_PREFETCH] = has_dense_rows(p);
    return !needs_splitting(p, on);
}

static launch *launch_item_per_row(plan *out, const char *kernel, const int *values, int64_t rows) {
    const problem *p = out->problem;
    launch *step = launch_lone_items(out, kernel, values[ROW_GROUP_SIZE],
                                     lone_width(p, values[ROW_WIDTH]), INNER_COLUMN, rows);
    launch_streaming(step, p, values[ROW_STREAMING]);
    launch_define(step, "PREFETCH", values[ROW_PREFETCH]);
    return step;
}

static bool plan_item_per_row(plan *out, const int *values) {
    launch_item_per_row(out, "item_per_row", values, values[ROW_PER_ITEM]);
    return true;
}

bool suggest_pipeline_streaming(const problem *p, const target *on) {
    const layout *space = &p->layout;
    bool has_seams =
        space->row_axes == 1 && space->stride[main_output(p->op)][INNER_ROW] == space->columns;
    return has_seams ? suggest_streaming(p, on) : suggest_row_streaming(p, on);
}

// Filling and draining the pipeline cost about two rows, so a work-item needs many.
static bool suggest_pipeline(const problem *p, const target *on, int64_t *values, int least_rows) {
    bool good = suggest_item_per_row(p, on, values);
    values[ROW_PER_ITEM] =
        smaller(p->layout.rows / (4 * core_count(on)), larger(values[ROW_PER_ITEM], 256));
    values[ROW_STREAMING] = suggest_pipeline_streaming(p, on);
    return good && has_dense_rows(p) && values[ROW_PER_ITEM] >= least_rows;
}

// On a problem that fits the cache, the pipeline gains too little to be worth compiling.
static bool suggest_pipeline_rows(const problem *p, const target *on, int64_t *values) {
    return suggest_pipeline(p, on, values, 64) && problem_traffic(p) > (double)on->cache_bytes;
}

// The pipeline's loop is so short that testing for an optional tensor in it would cost time.
launch *launch_pipeline(plan *out, const char *kernel, const int *values, int64_t rows) {
    launch *step = launch_item_per_row(out, kernel, values, rows);
    launch_define(step, "PRESENT", out->problem->present);
    return step;
}

static bool plan_pipeline_rows(plan *out, const int *values) {
    launch_pipeline(out, "pipeline_rows", values, values[ROW_PER_ITEM]);
    return has_dense_rows(out->problem);
}

// Saving a second exponential pays for the pipeline with fewer rows.
bool suggest_keep_exponentials(const problem *p, const target *on, int64_t *values) {
    return suggest_pipeline(p, on, values, 16);
}

// The terms are kept on the stack, once for each work-item of a group. A row of more than MOST_KEPT
// would not stay in a core's cache.
bool plan_keep_terms(plan *out, const int *values) {
    enum { SHORT_ROW = 4096, MOST_KEPT = 65536 };
    int64_t columns = out->problem->layout.columns;
    int room = columns <= SHORT_ROW ? SHORT_ROW : MOST_KEPT;
    launch_define(launch_pipeline(out, "keep_terms", values, values[ROW_PER_ITEM]), "KEPT_TERMS",
                  room);
    return has_dense_rows(out->problem) && columns <= room &&
           room * values[ROW_GROUP_SIZE] <= MOST_KEPT;
}

bool suggest_lanes_below(const problem *p, const target *on, int64_t *values, int64_t columns) {
    const layout *space = &p->layout;
    values[ROW_GROUP_SIZE] = 1;
    values[ROW_WIDTH] = on->vector_width;
    values[ROW_PER_ITEM] = suggest_per_item(on, space->rows, space->columns);
    bool side_by_side = layout_spacing(space, p->op->primary, INNER_ROW) == DENSE;
    return space->extent[INNER_ROW] >= on->vector_width &&
           (space->columns < columns || side_by_side) && !needs_splitting(p, on);
}

static bool suggest_lane_per_row(const problem *p, const target *on, int64_t *values) {
    return suggest_lanes_below(p, on, values, 16);
}

bool plan_lane_per_row(plan *out, const int *values) {
    enum { MOST_HELD = 32 };
    bool holds = out->problem->layout.columns <= MOST_HELD;
    launch *step = launch_lone_items(out, "lane_per_row", values[ROW_GROUP_SIZE], values[ROW_WIDTH],
                                     INNER_ROW, divide_up(values[ROW_PER_ITEM], values[ROW_WIDTH]));
    launch_define(step, "HELD", holds ? MOST_HELD : 0);
    return true;
}

// Some 32 elements for each work-item keep many loads in flight and teams small. With few rows,
// larger teams finish sooner.
static bool suggest_group_per_row(const problem *p, const target *on, int64_t *values) {
    int width = team_width(p, (int)suggest_width(p, on));
    int64_t elements = p->layout.rows >= 8 * core_count(on) ? 32 : 8;
    values[ROW_WIDTH] = width;
    values[ROW_PER_ITEM] = clamped(elements / width, 1, 16);
    int64_t team = power_of_two_above(divide_up(p->layout.columns, width * values[ROW_PER_ITEM]));
    values[ROW_GROUP_SIZE] =
        smaller(clamped(team, 128, on->is_cpu ? MAX_CPU_TEAM_GROUP : 512), on->max_group_size);
    return !needs_splitting(p, on) && (has_dense_runs(p) || p->layout.columns <= 1);
}

bool launch_group_per_row(plan *out, const char *kernel, const int *values, int64_t rows,
                          int most_held) {
    enum { MOST_VECTORS = 16 };
    const problem *p = out->problem;
    int group_size = values[ROW_GROUP_SIZE];
    int width = team_width(p, values[ROW_WIDTH]);
    int64_t vectors = larger(p->layout.columns / width, 1);
    int64_t team =
        smaller(power_of_two_above(divide_up(vectors, values[ROW_PER_ITEM])), group_size);
    int64_t held = divide_up(vectors, team);
    if (held > MOST_VECTORS || held * width > most_held || !allows_teams(out->target, group_size))
        return false;
    launch *step = plan_launch(out, kernel, divide_up(p->layout.rows, rows) * team, group_size);
    SET_SPLIT(step, .tiles_per_item = rows);
    launch_aligned_vectors(step, p, width, INNER_COLUMN);
    launch_define(step, "TEAM", team);
    launch_define(step, "HELD", held);
    return true;
}

static bool plan_group_per_row(plan *out, const int *values) {
    return launch_group_per_row(out, "group_per_row", values, 1, 64);
}

// For rows that lie side by side. Teams are as large as it takes to fill the device, but leave a
// work-group enough of them to read 128 bytes of each column together.
bool suggest_interleaved_teams(const problem *p, const target *on, int64_t *values) {
    enum { ITEMS_PER_CORE = 1024, LEAST_TEAMS = 8, LEAST_PER_MEMBER = 4 };
    const layout *space = &p->layout;
    values[ROW_GROUP_SIZE] = suggest_group_size(on);
    values[ROW_WIDTH] = smaller(suggest_width(p, on), layout_alignment(p, INNER_ROW));
    int64_t tiles = larger(divide_up(space->rows, values[ROW_WIDTH]), 1);
    values[ROW_TEAM_SIZE] =
        smaller(divide_up(ITEMS_PER_CORE * core_count(on), tiles),
                smaller(values[ROW_GROUP_SIZE] / LEAST_TEAMS, space->columns / LEAST_PER_MEMBER));
    return !has_dense_runs(p) && space->extent[INNER_ROW] >= LEAST_TEAMS && !needs_splitting(p, on);
}

static bool plan_interleaved_teams(plan *out, const int *values) {
    const problem *p = out->problem;
    int width = (int)smaller(values[ROW_WIDTH], layout_alignment(p, INNER_ROW));
    int team = (int)smaller(values[ROW_TEAM_SIZE], values[ROW_GROUP_SIZE]);
    int64_t tiles = layout_row_tiles(&p->layout, width, INNER_ROW);
    launch *step =
        plan_launch(out, "interleaved_teams", items_of_teams(tiles, team), values[ROW_GROUP_SIZE]);
    SET_SPLIT(step, 0);
    launch_aligned_vectors(step, p, width, INNER_ROW);
    launch_define(step, "TEAM", team);
    launch_define(step, "INTERLEAVED", 1);
    step->local_bytes =
        team > 1 ? 2 * (int64_t)sizeof(float) * width * 2 * values[ROW_GROUP_SIZE] : 0;
    return layout_spacing(&p->layout, p->op->primary, INNER_ROW) == DENSE;
}

bool suggest_split_rows(const problem *p, const target *on, int64_t *values) {
    int64_t even_part = p->layout.rows * p->layout.columns / (8 * core_count(on));
    values[ROW_GROUP_SIZE] = on->is_cpu ? 1 : suggest_group_size(on);
    values[ROW_WIDTH] = suggest_width(p, on);
    values[ROW_PER_ITEM] = clamped(even_part, 4096, 65536);
    values[ROW_STREAMING] = suggest_row_streaming(p, on);
    bool is_dense = on->is_cpu ? has_dense_rows(p) : has_dense_runs(p);
    return needs_splitting(p, on) || (is_dense && p->layout.columns >= 256);
}

// Each work-group is one team.
static launch *launch_teams(plan *out, const char *kernel, int64_t teams, int team, int width,
                            int64_t part_length, bool streaming) {
    launch *step = plan_launch(out, kernel, items_of_teams(teams, team), team);
    SET_SPLIT(step, .part_length = part_length);
    (team > 1 ? launch_aligned_vectors : launch_vectors)(step, out->problem, width, INNER_COLUMN);
    launch_define(step, "TEAM", team);
    launch_streaming(step, out->problem, streaming && team == 1);
    return step;
}

void launch_finish_parts(plan *out, int team, int width, int64_t length, bool streaming) {
    enum { SUMMARY_BYTES = SUMMARY_FLOATS * sizeof(float) };
    const problem *p = out->problem;
    int64_t parts = p->layout.rows * (p->layout.columns / length);
    int output = main_output(p->op);
    bool writes_elements = problem_has(p, output) && p->op->tensors[output].shape == &primary_shape;
    plan_last_launch(out)->keeps_inputs = true;
    launch_teams(out, "finish_parts", writes_elements ? parts : p->layout.rows, team, width, length,
                 streaming);
    plan_need_scratch(out, parts * SUMMARY_BYTES);
}

// Rows that are too short to cut take one launch, and no scratch.
static bool plan_split_rows(plan *out, const int *values) {
    enum { MOST_PARTS = 512, PART_MULTIPLE = 64 };
    const problem *p = out->problem;
    int team = values[ROW_GROUP_SIZE];
    int width = team == 1 ? lone_width(p, values[ROW_WIDTH]) : team_width(p, values[ROW_WIDTH]);
    int64_t columns = p->layout.columns;
    int64_t parts = clamped(columns / values[ROW_PER_ITEM], 1, MOST_PARTS);
    if (parts == 1) {
        launch_teams(out, "split_rows_uncut", p->layout.rows, team, width, 0,
                     values[ROW_STREAMING]);
    } else {
        int64_t length = columns / parts / PART_MULTIPLE * PART_MULTIPLE;
        launch_teams(out, "split_rows", p->layout.rows * (columns / length), team, width, length,
                     false);
        launch_finish_parts(out, team, width, length, values[ROW_STREAMING]);
    }
    return allows_teams(out->target, team);
}

bool suggest_plain_rows(const problem *p, const target *on, int64_t *values) {
    values[ROW_GROUP_SIZE] = smaller(suggest_group_size(on), p->layout.rows / core_count(on));
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    launch_lone_items(out, "plain", values[ROW_GROUP_SIZE], 1, INNER_COLUMN,
                      larger(divide_up(out->problem->layout.rows, MAX_ITEMS), 1));
    return true;
}

const variant item_per_row = {
    "item_per_row", LONE_ROW_PARAMETERS, suggest_item_per_row, plan_item_per_row, FOR_CPUS,
};
const variant pipeline_rows = {
    "pipeline_rows", LONE_ROW_PARAMETERS, suggest_pipeline_rows, plan_pipeline_rows, FOR_CPUS,
};
const variant lane_per_row = {
    "lane_per_row", LANE_PARAMETERS, suggest_lane_per_row, plan_lane_per_row, FOR_CPUS,
};
const variant group_per_row = {
    "group_per_row",
    {&group_size_parameter, &width_parameter, &vectors_per_item_parameter},
    suggest_group_per_row,
    plan_group_per_row,
    FOR_GPUS,
};
const variant interleaved_teams = {
    "interleaved_teams",
    INTERLEAVED_PARAMETERS,
    suggest_interleaved_teams,
    plan_interleaved_teams,
    FOR_GPUS,
    .generation = 1,
};
const variant split_rows = {
    "split_rows",
    {&group_size_parameter, &width_parameter, &part_length_parameter, &streaming_parameter},
    suggest_split_rows,
    plan_split_rows,
    FOR_ANY,
};
const variant plain_rows = {
    "plain", {&group_size_parameter}, suggest_plain_rows, plan_plain, FOR_ANY};

const variant *const row_variants[] = {&lane_per_row, ROW_VARIANTS};
