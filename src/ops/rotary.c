#include "cl/ops/rotary.h"
#include "ops/common/operator.h"
#include "ops/families/tunables.h"

typedef ocellus_rotary_args args_type;
ASSERT_ENDS_WITH(args_type, inverse);

enum { INTERLEAVED, SCALE, INVERSE };
enum { GROUP_SIZE, WIDTH, BAND_ROWS };

static int64_t head_size(const problem *p) {
    return p->tensors[X].shape[p->tensors[X].rank - 1];
}

static int64_t count_pairs(const problem *p) {
    return p->tensors[FREQUENCIES].shape[0];
}

static int64_t count_copied(const problem *p) {
    return p->same_as[Y] ? 0 : head_size(p) - 2 * count_pairs(p);
}

static ocellus_status check(const problem *p) {
    TRY(require_an_axis(p, X));
    if (p->tensors[FREQUENCIES].rank != 1 || count_pairs(p) > head_size(p) / 2)
        return INVALID("frequencies has shape %s, but must have one axis, of at most half the last "
                       "extent of x, %s",
                       geometry_shape_text(&p->tensors[FREQUENCIES]).chars,
                       geometry_shape_text(&p->tensors[X]).chars);
    return require_finite(p, SCALE);
}

static void mend_shapes(problem *p) {
    p->tensors[FREQUENCIES].shape[0] = smaller(count_pairs(p), head_size(p) / 2);
}

static void derive_heads(const problem *p, ocellus_tensor *expected) {
    *expected = p->tensors[X];
    expected->rank--;
}

static const shape_rule heads_shape = {derive_heads, "all but the last axis of"};

// Makes the first row axis along which the position stays the same the innermost.
static void bring_shared_axis_in(layout *space) {
    for (int slot = INNER_ROW; slot > INNER_ROW - space->row_axes; slot--) {
        if (space->stride[POSITIONS][slot] != 0)
            continue;
        shared_axis heads = layout_axis(space, slot);
        shared_axis inner = layout_axis(space, INNER_ROW);
        layout_set_axis(space, slot, &inner);
        layout_set_axis(space, INNER_ROW, &heads);
        return;
    }
}

static void arrange(problem *p) {
    const ocellus_tensor *positions = &p->tensors[POSITIONS];
    int last = p->tensors[X].rank - 1;
    frame f = layout_frame(p, X);
    for (int axis = 0; axis <= last; axis++) {
        int own = axis - (last - positions->rank);
        bool varies = own >= 0 && axis < last && positions->shape[own] > 1;
        f.axes[axis].stride[POSITIONS] = varies ? positions->strides[own] : 0;
    }
    layout_frame_rows(p, &f, BIT(last), BIT(last));
    bring_shared_axis_in(&p->layout);
    p->sizes[0] = count_pairs(p);
    SET_KERNEL_SCALARS(p, .pairs = count_pairs(p), .interleaved = (int)p->scalars[INTERLEAVED],
                       .inverse = (int)p->scalars[INVERSE], .scale = (float)p->scalars[SCALE]);
}

// The most rows that a band can have, if it is to have `wanted` or fewer. They are spread evenly.
static int64_t band_height(const problem *p, int64_t wanted) {
    int64_t heads = p->layout.stride[POSITIONS][INNER_ROW] == 0 ? p->layout.extent[INNER_ROW] : 1;
    return divide_up(heads, divide_up(heads, wanted));
}

static int64_t count_bands(const problem *p, int64_t height) {
    return layout_row_tiles(&p->layout, (int)height, INNER_ROW);
}

static bool suggest_item_per_band(const problem *p, const target *on, int64_t *values) {
    values[GROUP_SIZE] = 1;
    values[WIDTH] = on->vector_width;
    // Rows that lie apart are each a stream of their own, and a prefetcher follows only so many.
    values[BAND_ROWS] = p->layout.stride[X][INNER_ROW] <= 2 * head_size(p) ? 32 : 8;
    return true;
}

static bool plan_item_per_band(plan *out, const int *values) {
    const problem *p = out->problem;
    int64_t height = band_height(p, values[BAND_ROWS]);
    int64_t bands = count_bands(p, height);
    int64_t per_item = suggest_per_item(out->target, bands, height * head_size(p));
    launch *step =
        plan_launch(out, "item_per_band", divide_up(bands, per_item), values[GROUP_SIZE]);
    SET_SPLIT(step, .band_rows = height, .bands_per_item = per_item, .copied = count_copied(p));
    launch_vectors(step, p, values[WIDTH], INNER_COLUMN);
    return true;
}

static void launch_coalesced(plan *out, const char *kernel, int group_size, int width,
                             int64_t height) {
    const problem *p = out->problem;
    int64_t per_band = divide_up(count_pairs(p), width) + divide_up(count_copied(p), width);
    launch *step = plan_launch(
        out, kernel, clamped(count_bands(p, height) * per_band, 1, MAX_ITEMS), group_size);
    SET_SPLIT(step, .band_rows = height, .copied = count_copied(p));
    launch_vectors(step, p, width, INNER_COLUMN);
    launch_define(step, "ALIGNED", width <= layout_row_alignment(p) && count_pairs(p) % width == 0);
}

// Rows share their sines only as far as that leaves the device full.
static bool suggest_coalesced(const problem *p, const target *on, int64_t *values) {
    enum { ITEMS_PER_CORE = 2048 };
    values[GROUP_SIZE] = smaller(suggest_group_size(on), 128);
    values[WIDTH] = suggest_width(p, on);
    int64_t items = p->layout.rows * divide_up(count_pairs(p), values[WIDTH]);
    values[BAND_ROWS] = smaller(items / (ITEMS_PER_CORE * core_count(on)), 8);
    return true;
}

static bool plan_coalesced(plan *out, const int *values) {
    const problem *p = out->problem;
    bool is_dense = layout_spacing(&p->layout, Y, INNER_COLUMN) == DENSE;
    launch_coalesced(out, "coalesced", values[GROUP_SIZE], is_dense ? values[WIDTH] : 1,
                     band_height(p, values[BAND_ROWS]));
    return true;
}

static bool plan_plain(plan *out, const int *values) {
    launch_coalesced(out, "plain", values[GROUP_SIZE], 1, 1);
    return true;
}

static const parameter band_rows = PARAMETER("rows_per_band", 1, 2, 4, 8, 16, 32);

static const variant item_per_band = {"item_per_band",
                                      {&cpu_group_size_parameter, &cpu_width_parameter, &band_rows},
                                      suggest_item_per_band,
                                      plan_item_per_band,
                                      FOR_CPUS};
static const variant coalesced = {"coalesced",
                                  {&group_size_parameter, &width_parameter, &band_rows},
                                  suggest_coalesced,
                                  plan_coalesced,
                                  FOR_GPUS};
static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};
static const variant *const variants[] = {&item_per_band, &coalesced, &plain, NULL};

extern const kernel_source rotary_source;

const descriptor rotary_descriptor = {
    DESCRIBE(rotary, OCELLUS_ROTARY_INIT, inverse),
    .source = &rotary_source,
    .tensors =
        {
            [X] = {FIELD(args_type, x), INPUT, FLOAT_TYPES},
            [POSITIONS] = {FIELD(args_type, positions), INPUT, INDEX_TYPES, &heads_shape,
                           .broadcasts = true},
            [FREQUENCIES] = {FIELD(args_type, frequencies), INPUT, ONLY_F32},
            [Y] = {FIELD(args_type, y), OUTPUT, PRIMARY_TYPE, &primary_shape, .may_be = BIT(X)},
        },
    .scalars =
        {
            [INTERLEAVED] = {FIELD(args_type, interleaved), IS_FLAG},
            [SCALE] = {FIELD(args_type, scale), REAL},
            [INVERSE] = {FIELD(args_type, inverse), IS_FLAG},
        },
    .primary = X,
    .check = check,
    .arrange = arrange,
    .mend_shapes = mend_shapes,
    .variants = variants,
};

ocellus_status ocellus_rotary(ocellus_context *ctx, const ocellus_rotary_args *args) {
    return dispatch(ctx, &rotary_descriptor, args);
}
