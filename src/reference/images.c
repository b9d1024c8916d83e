// Pooling and resizing are described once, by the weight that an output gives each input along an
// axis. The forward references read that by output and the gradients by input, in both cases by
// trying every index near the right one.
#include "reference/reference.h"

enum { AXES = 3 };

// One spatial axis. A pooling window of 0 is adaptive.
typedef struct image_axis {
    int64_t input, output;
    int64_t window, stride, dilation, before, after;
} image_axis;

typedef struct mapping mapping;
struct mapping {
    double (*weight)(const mapping *m, const image_axis *axis, int64_t output, int64_t input);
    int function, coordinates;
    bool counts_padding;
    image_axis axes[AXES]; // Those that the images lack come first, with one element.
};

// The indices from `begin` up to `end` on each axis, of one channel of one image.
typedef struct box {
    int64_t plane, begin[AXES], end[AXES];
} box;

static bool is_pool_tap(const image_axis *a, int64_t output, int64_t input) {
    if (a->window == 0)
        return (input + 1) * a->output > output * a->input &&
               input * a->output < (output + 1) * a->input;
    int64_t into = input + a->before - output * a->stride;
    return into >= 0 && into % a->dilation == 0 && into / a->dilation < a->window;
}

static int64_t count_pool_taps(const mapping *m, const image_axis *a, int64_t output) {
    if (a->window == 0)
        return ((output + 1) * a->input + a->output - 1) / a->output -
               output * a->input / a->output;
    int64_t start = output * a->stride - a->before;
    int64_t first = start;
    while (!m->counts_padding && first < 0)
        first += a->dilation;
    int64_t limit = a->input - 1 + (m->counts_padding ? a->after : 0);
    int64_t last = start + (a->window - 1) * a->dilation;
    return ((last < limit ? last : limit) - first) / a->dilation + 1;
}

static double pool_weight(const mapping *m, const image_axis *a, int64_t output, int64_t input) {
    if (!is_pool_tap(a, output, input))
        return 0;
    return m->function == OCELLUS_POOL_MAX ? 1 : 1 / (double)count_pool_taps(m, a, output);
}

static double resize_weight(const mapping *m, const image_axis *a, int64_t output, int64_t input) {
    int64_t above = output * a->input;
    int64_t below = a->output;
    if (m->coordinates == OCELLUS_COORDINATES_HALF_PIXEL) {
        above = (2 * output + 1) * a->input - a->output;
        below = 2 * a->output;
    } else if (m->coordinates == OCELLUS_COORDINATES_CORNERS) {
        above = output * (a->input - 1);
        below = a->output > 1 ? a->output - 1 : 1;
    }
    int64_t ahead = above - input * below;
    if ((input == 0 && ahead < 0) || (input == a->input - 1 && ahead > 0))
        return 1;
    if (m->function == OCELLUS_RESIZE_LINEAR)
        return fmax((double)below - fabs((double)ahead), 0) / (double)below;
    if (m->coordinates == OCELLUS_COORDINATES_ASYMMETRIC)
        return ahead >= 0 && ahead < below;
    return 2 * ahead >= -below && 2 * ahead < below;
}

static mapping read_mapping(const reference_call *call, const host_tensor *input,
                            const host_tensor *output) {
    bool is_pool = !isnan(scalar_named(call, "window"));
    mapping m = {is_pool ? pool_weight : resize_weight, (int)scalar_named(call, "function"),
                 is_pool ? 0 : (int)scalar_named(call, "coordinates"),
                 scalar_named(call, "count_padding") == 1};
    for (int i = 0; i < AXES; i++) {
        int entry = i - (AXES + 2 - input->rank);
        image_axis *a = &m.axes[i];
        *a = entry < 0 ? (image_axis){1, 1}
                       : (image_axis){input->shape[2 + entry], output->shape[2 + entry]};
        if (entry < 0 || !is_pool)
            continue;
        a->window = (int64_t)array_entry_named(call, "window", entry);
        a->stride = (int64_t)array_entry_named(call, "stride", entry);
        a->dilation = (int64_t)array_entry_named(call, "dilation", entry);
        a->before = (int64_t)array_entry_named(call, "padding_before", entry);
        a->after = (int64_t)array_entry_named(call, "padding_after", entry);
    }
    return m;
}

static int64_t extent_of(const image_axis *a, bool of_output) {
    return of_output ? a->output : a->input;
}

// The box of the one element with this row-major index.
static box element_at(const mapping *m, bool of_output, int64_t index) {
    box element;
    for (int i = AXES - 1; i >= 0; i--) {
        element.begin[i] = index % extent_of(&m->axes[i], of_output);
        element.end[i] = element.begin[i] + 1;
        index /= extent_of(&m->axes[i], of_output);
    }
    element.plane = index;
    return element;
}

// A box that surely has every input of an output, or every output of an input.
static box box_around(const mapping *m, bool of_output, box element) {
    for (int i = 0; i < AXES; i++) {
        const image_axis *a = &m->axes[i];
        double at = (double)element.begin[i];
        double extent = (double)extent_of(a, !of_output);
        double ratio = extent / (double)extent_of(a, of_output);
        double margin = m->coordinates == 0 ? 0 : 1; // Adaptive windows need none.
        double low = (at - margin) * ratio - 1;
        double high = (at + 1 + margin) * ratio + 2;
        if (m->coordinates == OCELLUS_COORDINATES_CORNERS) {
            ratio = (extent - 1) / fmax((double)extent_of(a, of_output) - 1, 1);
            low = (at - 1) * ratio - 1;
            high = (at + 1) * ratio + 2;
        } else if (a->window > 0) {
            double span = (double)((a->window - 1) * a->dilation);
            double stride = (double)a->stride;
            double before = (double)a->before;
            low = of_output ? at * stride - before : (at + before - span) / stride;
            high = (of_output ? low + span : (at + before) / stride) + 1;
        }
        element.begin[i] = (int64_t)fmin(fmax(low, 0), extent);
        element.end[i] = (int64_t)fmin(fmax(high, 0), extent);
    }
    return element;
}

// Visits, in row-major order, the elements on the other side that have a weight with one element.
typedef void visitor(void *state, int64_t index, double weight);

static void visit_partners(const mapping *m, bool of_output, int64_t index, visitor *visit,
                           void *state) {
    box own = element_at(m, of_output, index);
    box near = box_around(m, of_output, own);
    int64_t count = 1;
    for (int i = 0; i < AXES; i++)
        count *= near.end[i] - near.begin[i];
    for (int64_t n = 0; n < count; n++) {
        double weight = 1;
        int64_t partner = own.plane;
        int64_t inner = count;
        for (int i = 0; i < AXES && weight != 0; i++) {
            int64_t length = near.end[i] - near.begin[i];
            inner /= length;
            int64_t at = near.begin[i] + n / inner % length;
            weight *= of_output ? m->weight(m, &m->axes[i], own.begin[i], at)
                                : m->weight(m, &m->axes[i], at, own.begin[i]);
            partner = partner * extent_of(&m->axes[i], !of_output) + at;
        }
        if (weight != 0)
            visit(state, partner, weight);
    }
}

typedef struct maximum {
    const host_tensor *x;
    double value;
    int64_t index;
} maximum;

static void keep_greater(void *state, int64_t index, double weight) {
    (void)weight;
    maximum *so_far = state;
    double value = host_get(so_far->x, index);
    if (so_far->index < 0 || value > so_far->value || isnan(value))
        *so_far = (maximum){so_far->x, value, index};
}

static maximum maximum_of(const mapping *m, const host_tensor *x, int64_t output) {
    maximum found = {x, -INFINITY, -1};
    visit_partners(m, true, output, keep_greater, &found);
    return found;
}

// With `x`, only the windows count whose maximum is `element`.
typedef struct weighted_sum {
    const mapping *m;
    const host_tensor *from, *x;
    int64_t element, count;
    term_sum terms;
    bool has_weights;
} weighted_sum;

static void add_weighted(void *state, int64_t index, double weight) {
    weighted_sum *sum = state;
    if (sum->x && maximum_of(sum->m, sum->x, index).index != sum->element)
        return;
    add_term(&sum->terms, weight * host_get(sum->from, index));
    sum->count++;
    sum->has_weights |= weight != 1 || (sum->m->weight == pool_weight && !sum->x);
}

// On each axis, a weight takes a division, two conversions from integers and two products.
static double bound_of(const weighted_sum *sum) {
    double of_weights = sum->has_weights ? (sum->from->rank - 2) * (DIVISION + 4 * ROUNDING) : 0;
    return ((sum->count > 1 ? sum_error(sum->count) : 0) + of_weights) * sum->terms.magnitude;
}

static void compute(const reference_call *call) {
    bool is_forward = tensor_named(call, "y");
    const host_tensor *from = tensor_named(call, is_forward ? "x" : "dy");
    const host_tensor *to = tensor_named(call, is_forward ? "y" : "dx");
    mapping m = is_forward ? read_mapping(call, from, to) : read_mapping(call, to, from);
    bool is_max = m.weight == pool_weight && m.function == OCELLUS_POOL_MAX;
    const host_tensor *x = is_max ? tensor_named(call, "x") : NULL;
    int64_t count = host_count(to);
    int64_t windows = host_count(is_forward ? to : from);
    int64_t per_window = x && windows > 0 ? host_count(x) / windows : 0;
    for (EACH_SAMPLED(i, call, count, 8 * (1 + host_count(from) / count + per_window))) {
        weighted_sum sum = {&m, from, x, i};
        if (is_max && is_forward) {
            expect_real(call, to, i, maximum_of(&m, x, i).value, 0);
        } else {
            visit_partners(&m, is_forward, i, add_weighted, &sum);
            expect_real(call, to, i, sum.terms.sum, bound_of(&sum));
        }
    }
}

// Rounds x so that many windows have their maximum more than once.
static void make_ties(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    for (int64_t i = 0, count = x ? varied_count(x) : 0; i < count; i++)
        host_set(x, i, floor(host_get(x, i) * 4) / 4);
}

const reference pool_reference = {.compute = compute};
const reference pool_backward_reference = {make_ties, compute};
const reference resize_reference = {.compute = compute};
const reference resize_backward_reference = {.compute = compute};
