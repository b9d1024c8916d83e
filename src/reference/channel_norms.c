// Batch norm and group norm. Both normalise sets of whole planes: a channel of every image, or some
// neighbouring channels of one image.
#include "reference/reference.h"

#include <stdlib.h>

typedef struct sets {
    const host_tensor *x;
    bool is_grouped, is_training;
    int64_t channels, plane; // The elements of one channel of one image.
    int64_t count, size;     // The sets, and the elements in each.
} sets;

static sets sets_of(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    double groups = scalar_named(call, "groups");
    sets all = {x, !isnan(groups), scalar_named(call, "training") != 0, x->shape[1],
                host_count_axes(x, 2, x->rank)};
    all.count = all.is_grouped ? x->shape[0] * (int64_t)groups : all.channels;
    all.size = all.count > 0 ? host_count(x) / all.count : 0;
    return all;
}

// The row-major index in x of a channel's element i, counted through all images.
static int64_t in_channel(const sets *all, int64_t channel, int64_t i) {
    return (i / all->plane * all->channels + channel) * all->plane + i % all->plane;
}

static int64_t in_set(const sets *all, int64_t set, int64_t i) {
    return all->is_grouped ? set * all->size + i : in_channel(all, set, i);
}

static int64_t channel_of(const sets *all, int64_t index) {
    return index / all->plane % all->channels;
}

static int64_t set_of(const sets *all, int64_t index) {
    return all->is_grouped ? index / all->size : channel_of(all, index);
}

static double get_or(const host_tensor *tensor, int64_t index, double otherwise) {
    return tensor ? host_get(tensor, index) : otherwise;
}

typedef struct statistics {
    expectation mean, variance;
} statistics;

// A kernel may sum the squares about a center that makes them four times as large. The mean's own
// size counts only at second order: a plain f32 mean would fail.
static statistics statistics_of(const sets *all, int64_t set) {
    double first = all->size > 0 ? host_get(all->x, in_set(all, set, 0)) : 0;
    double pivot = isfinite(first) ? first : 0;
    double sum = 0;
    for (int64_t i = 0; i < all->size; i++)
        sum += host_get(all->x, in_set(all, set, i)) - pivot;
    double mean = pivot + sum / (double)all->size;
    double variance = 0;
    for (int64_t i = 0; i < all->size; i++)
        variance += pow(host_get(all->x, in_set(all, set, i)) - mean, 2);
    variance /= (double)all->size;
    double summing = sum_error(all->size) + DIVISION;
    double spread = sqrt(variance) + summing * fabs(mean);
    return (statistics){{mean, 2 * summing * spread}, {variance, 4 * summing * spread * spread}};
}

// Some sets lie far from zero, where a careless mean or variance shows, and some vary so little
// that epsilon matters. Others drift, so that their parts have different means.
static void prepare_forward(const reference_call *call) {
    sets all = sets_of(call);
    double far = all.x->dtype == OCELLUS_F32 ? 3000 : 20;
    for (int64_t i = 0, count = all.size > 0 ? varied_count(all.x) : 0; i < count; i++) {
        double x = host_get(all.x, i);
        double varied[] = {x + 8 * (double)(i % all.plane) / (double)all.plane, x + far, x / 256,
                           x};
        host_set(all.x, i, varied[set_of(&all, i) % 4]);
    }
    const host_tensor *variance = tensor_named(call, "running_variance");
    for (int64_t c = 0; variance && c < all.channels; c++)
        host_set(variance, c, fabs(host_get(variance, c)));
}

// A statistic of too few elements leaves the running one as it is.
static void expect_running(const reference_call *call, const char *name, int64_t channel,
                           bool is_known, expectation latest) {
    const host_tensor *running = tensor_named(call, name);
    double momentum = scalar_named(call, "momentum");
    double old = get_or(running, channel, 0);
    double kept = (1 - momentum) * old;
    double added = momentum * latest.value;
    expect_real(call, running, channel, is_known ? kept + added : old,
                is_known ? momentum * latest.bound + 4 * ROUNDING * (fabs(kept) + fabs(added)) : 0);
}

static statistics use_statistics(const reference_call *call, const sets *all, int64_t set) {
    if (!all->is_training)
        return (statistics){{host_get(tensor_named(call, "running_mean"), set)},
                            {host_get(tensor_named(call, "running_variance"), set)}};
    statistics own = statistics_of(all, set);
    double unbiasing = (double)all->size / ((double)all->size - 1);
    double error = own.variance.bound + (DIVISION + 3 * ROUNDING) * own.variance.value;
    expect_running(call, "running_mean", set, all->size > 0, own.mean);
    expect_running(call, "running_variance", set, all->size > 1,
                   (expectation){own.variance.value * unbiasing, error * unbiasing});
    return own;
}

static void compute_forward(const reference_call *call) {
    sets all = sets_of(call);
    const host_tensor *weight = tensor_named(call, "weight");
    const host_tensor *bias = tensor_named(call, "bias");
    const host_tensor *y = tensor_named(call, "y");
    for (EACH_SAMPLED(set, call, all.count, all.size)) {
        statistics used = use_statistics(call, &all, set);
        double mean = used.mean.value;
        double rstd = 1 / sqrt(used.variance.value + scalar_named(call, "epsilon"));
        double rstd_error = used.variance.bound * rstd * rstd / 2 + BUILT_IN + ROUNDING;
        expect_real(call, tensor_named(call, "mean"), set, mean,
                    used.mean.bound + ROUNDING * fabs(mean));
        expect_real(call, tensor_named(call, "rstd"), set, rstd, rstd * rstd_error);
        for (EACH_SAMPLED(i, call, all.size, 1)) {
            int64_t index = in_set(&all, set, i);
            double w = get_or(weight, channel_of(&all, index), 1);
            double b = get_or(bias, channel_of(&all, index), 0);
            double h = (host_get(all.x, index) - mean) * rstd;
            double h_error = used.mean.bound * rstd + fabs(h) * (rstd_error + 3 * ROUNDING);
            expect_real(call, y, index, h * w + b,
                        fabs(w) * h_error + 2 * ROUNDING * (fabs(h * w) + fabs(b)));
        }
    }
}

const reference batch_norm_reference = {prepare_forward, compute_forward};
const reference group_norm_reference = {prepare_forward, compute_forward};

// Outside training, the mean is any number.
static void prepare_backward(const reference_call *call) {
    prepare_forward(call);
    sets all = sets_of(call);
    for (int64_t set = 0; set < all.count; set++) {
        statistics own = statistics_of(&all, set);
        if (all.is_training)
            host_set(tensor_named(call, "mean"), set, own.mean.value);
        host_set(tensor_named(call, "rstd"), set, 1 / sqrt(own.variance.value + 1e-5));
    }
}

// What the gradients take of a set.
typedef struct saved {
    bool is_known;
    double mean, rstd;
    expectation shift; // What the rounding of the mean adds to each h, and how well that is known.
} saved;

typedef struct gradient_inputs {
    sets all;
    const host_tensor *dy, *weight, *mean, *rstd;
    saved *each; // For each set, once it has been needed.
} gradient_inputs;

static const saved *saved_of(const gradient_inputs *in, int64_t set) {
    saved *its = &in->each[set];
    if (its->is_known)
        return its;
    *its = (saved){true, host_get(in->mean, set), host_get(in->rstd, set)};
    if (!in->all.is_training)
        return its;
    term_sum h = {0};
    for (int64_t i = 0; i < in->all.size; i++)
        add_term(&h, (host_get(in->all.x, in_set(&in->all, set, i)) - its->mean) * its->rstd /
                         (double)in->all.size);
    double most = 8 * ROUNDING * fabs(its->mean * its->rstd);
    double error = (sum_error(in->all.size) + DIVISION + 2 * ROUNDING) * h.magnitude;
    bool is_borderline = fabs(fabs(h.sum) - most) <= error;
    if (fabs(h.sum) <= most)
        its->shift = (expectation){h.sum, error};
    if (is_borderline)
        its->shift.bound = 2 * most;
    return its;
}

// h's roundings are relative to its size before the shift.
typedef struct gradient_terms {
    double dy, g, h, h_size;
} gradient_terms;

static gradient_terms terms_at(const gradient_inputs *in, int64_t index) {
    const saved *its = saved_of(in, set_of(&in->all, index));
    double dy = host_get(in->dy, index);
    double h = (host_get(in->all.x, index) - its->mean) * its->rstd;
    return (gradient_terms){dy, dy * get_or(in->weight, channel_of(&in->all, index), 1),
                            h - its->shift.value, fabs(h) + fabs(its->shift.value)};
}

static void compute_dx(const reference_call *call, const gradient_inputs *in, int64_t set) {
    const sets *all = &in->all;
    double summing = sum_error(all->size) + DIVISION + 8 * ROUNDING;
    term_sum g = {0};
    term_sum gh = {0};
    for (int64_t i = 0; all->is_training && i < all->size; i++) {
        gradient_terms e = terms_at(in, in_set(all, set, i));
        add_term(&g, e.g / (double)all->size);
        gh.sum += e.g * e.h / (double)all->size;
        gh.magnitude += fabs(e.g) * e.h_size / (double)all->size;
    }
    const saved *its = saved_of(in, set);
    const host_tensor *dx = tensor_named(call, "dx");
    for (EACH_SAMPLED(i, call, all->size, 1)) {
        gradient_terms e = terms_at(in, in_set(all, set, i));
        double centering = all->is_training ? g.sum + e.h * gh.sum : 0;
        double error = summing * (g.magnitude + e.h_size * gh.magnitude) +
                       its->shift.bound * (fabs(gh.sum) + fabs(e.h * g.sum));
        expect_real(call, dx, in_set(all, set, i), its->rstd * (e.g - centering),
                    fabs(its->rstd) * (4 * ROUNDING * fabs(e.g) + (all->is_training ? error : 0)));
    }
}

static void compute_channel_sums(const reference_call *call, const gradient_inputs *in,
                                 int64_t channel, int64_t length) {
    term_sum plain = {0};
    expectation weighted = {0};
    double summing = sum_error(length);
    for (int64_t i = 0; i < length; i++) {
        int64_t index = in_channel(&in->all, channel, i);
        gradient_terms e = terms_at(in, index);
        add_term(&plain, e.dy);
        weighted.value += e.dy * e.h;
        weighted.bound += fabs(e.dy) * ((summing + 4 * ROUNDING) * e.h_size +
                                        saved_of(in, set_of(&in->all, index))->shift.bound);
    }
    expect_real(call, tensor_named(call, "dweight"), channel, weighted.value, weighted.bound);
    expect_real(call, tensor_named(call, "dbias"), channel, plain.sum, summing * plain.magnitude);
}

static void compute_backward(const reference_call *call) {
    gradient_inputs in = {sets_of(call), tensor_named(call, "dy"), tensor_named(call, "weight"),
                          tensor_named(call, "mean"), tensor_named(call, "rstd")};
    in.each = calloc((size_t)in.all.count + 1, sizeof *in.each);
    if (!in.each)
        abort();
    for (EACH_SAMPLED(set, call, tensor_named(call, "dx") ? in.all.count : 0, in.all.size))
        compute_dx(call, &in, set);
    bool wants_sums = tensor_named(call, "dweight") || tensor_named(call, "dbias");
    int64_t length = in.all.x->shape[0] * in.all.plane;
    for (EACH_SAMPLED(channel, call, wants_sums ? in.all.channels : 0, length))
        compute_channel_sums(call, &in, channel, length);
    free(in.each);
}

const reference batch_norm_backward_reference = {prepare_backward, compute_backward};
const reference group_norm_backward_reference = {prepare_backward, compute_backward};
