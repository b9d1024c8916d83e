// The convolution, its gradients and its transpose, each element from the convolution's formula.
#include "reference/functions.h"

// The convolution that a call is about. A transpose's y is its input, and its x the output. A
// gradient has the shape of what it belongs to.
typedef struct convolution {
    const reference_call *call;
    const host_tensor *input, *weight, *output;
    int axes;
    int64_t stride[3], dilation[3], before[3];
    int64_t group_inputs, group_outputs; // The channels in a group.
    int64_t input_pixels, taps, output_pixels;
} convolution;

static convolution convolution_of(const reference_call *call, const host_tensor *input,
                                  const host_tensor *weight, const host_tensor *output) {
    convolution of = {call, input, weight, output, input->rank - 2};
    for (int axis = 0; axis < of.axes; axis++) {
        of.stride[axis] = (int64_t)array_entry_named(call, "stride", axis);
        of.dilation[axis] = (int64_t)array_entry_named(call, "dilation", axis);
        of.before[axis] = (int64_t)array_entry_named(call, "padding_before", axis);
    }
    of.group_inputs = weight->shape[1];
    of.group_outputs = weight->shape[0] / (int64_t)scalar_named(call, "groups");
    of.input_pixels = host_count_axes(input, 2, input->rank);
    of.taps = host_count_axes(weight, 2, input->rank);
    of.output_pixels = host_count_axes(output, 2, input->rank);
    return of;
}

static int64_t coordinate(const host_tensor *image, int64_t pixel, int axis) {
    return pixel / host_count_axes(image, axis + 3, image->rank) % image->shape[axis + 2];
}

// The input pixel that a tap of an output pixel meets, or -1 for padding.
static int64_t input_pixel(const convolution *of, int64_t output, int64_t tap) {
    int64_t pixel = 0;
    for (int axis = 0; axis < of->axes; axis++) {
        int64_t at = coordinate(of->output, output, axis) * of->stride[axis] +
                     coordinate(of->weight, tap, axis) * of->dilation[axis] - of->before[axis];
        if (at < 0 || at >= of->input->shape[axis + 2])
            return -1;
        pixel = pixel * of->input->shape[axis + 2] + at;
    }
    return pixel;
}

// The output pixel whose tap meets an input pixel, or -1 if there is none.
static int64_t output_pixel(const convolution *of, int64_t input, int64_t tap) {
    int64_t pixel = 0;
    for (int axis = 0; axis < of->axes; axis++) {
        int64_t at = coordinate(of->input, input, axis) + of->before[axis] -
                     coordinate(of->weight, tap, axis) * of->dilation[axis];
        if (at < 0 || at % of->stride[axis] != 0 ||
            at / of->stride[axis] >= of->output->shape[axis + 2])
            return -1;
        pixel = pixel * of->output->shape[axis + 2] + at / of->stride[axis];
    }
    return pixel;
}

// The channels of one pixel, or a weight's entries for one tap along one of its first two axes.
static host_tensor line_at(const host_tensor *tensor, int axis, int64_t first, int64_t second,
                           int64_t pixel) {
    return host_line(
        tensor, axis,
        (first * tensor->shape[1] + second) * host_count_axes(tensor, 2, tensor->rank) + pixel);
}

static bool may_use_winograd(const convolution *of) {
    bool may = is_relaxed(of->call) && of->axes == 2;
    for (int axis = 0; may && axis < 2; axis++)
        may = of->weight->shape[axis + 2] == 3 && of->stride[axis] == 1 && of->dilation[axis] == 1;
    return may;
}

// What Winograd's algorithm may add to an error, for one channel of the tensor that is read.
static double winograd_error(const convolution *of, const host_tensor *image, int64_t plane,
                             int64_t filter, const int64_t *corner) {
    enum { REACH = 3, WINDOW = 3 };
    double greatest_weight = 0;
    double greatest = 0;
    for (int64_t tap = 0; tap < of->taps; tap++)
        greatest_weight =
            fmax(greatest_weight, fabs(host_get(of->weight, filter * of->taps + tap)));
    for (int64_t y = corner[0] - REACH; y < corner[0] + WINDOW + REACH; y++)
        for (int64_t x = corner[1] - REACH; x < corner[1] + WINDOW + REACH; x++)
            if (y >= 0 && y < image->shape[2] && x >= 0 && x < image->shape[3])
                greatest = fmax(
                    greatest,
                    fabs(host_get(image, (plane * image->shape[2] + y) * image->shape[3] + x)));
    return 0x1p-6 * greatest_weight * greatest;
}

// The same over all the channels that one element reads. `planes` come before its image.
static double winograd_allowance(const convolution *of, bool is_transposed, int64_t planes,
                                 int64_t channel, int64_t pixel) {
    int64_t reads = is_transposed ? of->group_outputs : of->group_inputs;
    int64_t writes = is_transposed ? of->group_inputs : of->group_outputs;
    int64_t first = channel / writes * reads;
    int64_t corner[2];
    for (int axis = 0; axis < 2; axis++)
        corner[axis] = is_transposed ? coordinate(of->input, pixel, axis) + of->before[axis] - 2
                                     : coordinate(of->output, pixel, axis) - of->before[axis];
    double error = 0;
    for (int64_t c = 0; c < reads; c++)
        error += winograd_error(
            of, is_transposed ? of->output : of->input, planes + first + c,
            is_transposed ? (first + c) * writes + channel % writes : channel * reads + c, corner);
    return error;
}

// One element of the output, or with `is_transposed` of the input.
static expectation convolve(const convolution *of, bool is_transposed, int64_t index) {
    const host_tensor *read = is_transposed ? of->output : of->input;
    const host_tensor *written = is_transposed ? of->input : of->output;
    int64_t pixels = is_transposed ? of->input_pixels : of->output_pixels;
    int64_t reads = is_transposed ? of->group_outputs : of->group_inputs;
    int64_t writes = is_transposed ? of->group_inputs : of->group_outputs;
    int64_t pixel = index % pixels;
    int64_t channel = index / pixels % written->shape[1];
    int64_t image = index / pixels / written->shape[1];
    int64_t first = channel / writes * reads;
    term_sum terms = {0};
    for (int64_t tap = 0; tap < of->taps && reads > 0; tap++) {
        int64_t met = is_transposed ? output_pixel(of, pixel, tap) : input_pixel(of, pixel, tap);
        if (met < 0)
            continue;
        host_tensor values = line_at(read, 1, image, 0, met);
        host_tensor weights = is_transposed ? line_at(of->weight, 0, 0, channel % writes, tap)
                                            : line_at(of->weight, 1, channel, 0, tap);
        for (int64_t c = 0; c < reads; c++)
            add_term(&terms, host_get(&values, first + c) *
                                 host_get(&weights, is_transposed ? first + c : c));
    }
    expectation wanted = {terms.sum,
                          product_error(of->call, read, reads * of->taps) * terms.magnitude};
    if (may_use_winograd(of))
        wanted.bound +=
            winograd_allowance(of, is_transposed, image * read->shape[1], channel, pixel);
    return wanted;
}

// A multiplication costs far less than an element of other operators, so the sample has more.
static int64_t cost_of(int64_t terms) {
    return terms / 32;
}

static void compute_image(const convolution *of, bool is_transposed) {
    const reference_call *call = of->call;
    const host_tensor *written = is_transposed ? of->input : of->output;
    const host_tensor *bias = tensor_named(call, "bias");
    const host_tensor *residual = tensor_named(call, "residual");
    int activation = tensor_named(call, "y") ? (int)scalar_named(call, "activation") : 0;
    for (EACH_SAMPLED(i, call, host_count(written),
                      cost_of(of->taps * (is_transposed ? of->group_outputs : of->group_inputs)))) {
        term_sum added = {0};
        add_term(&added, bias ? host_get(bias, i / host_count_axes(written, 2, written->rank) %
                                                   written->shape[1])
                              : 0);
        add_term(&added, residual ? host_get(residual, i) : 0);
        expectation wanted = activated(activation, convolve(of, is_transposed, i), added);
        expect_real(call, written, i, wanted.value, wanted.bound);
    }
}

static void compute_forward(const reference_call *call) {
    convolution of = convolution_of(call, tensor_named(call, "x"), tensor_named(call, "weight"),
                                    tensor_named(call, "y"));
    compute_image(&of, false);
}

static void compute_transpose(const reference_call *call) {
    convolution of = convolution_of(call, tensor_named(call, "y"), tensor_named(call, "weight"),
                                    tensor_named(call, "x"));
    compute_image(&of, true);
}

static void compute_dweight(const convolution *of) {
    const host_tensor *x = of->input;
    const host_tensor *dy = of->output;
    int64_t length = dy->shape[0] * of->output_pixels;
    for (EACH_SAMPLED(i, of->call, host_count(of->weight), cost_of(length))) {
        int64_t output = i / of->taps / of->group_inputs;
        int64_t input =
            output / of->group_outputs * of->group_inputs + i / of->taps % of->group_inputs;
        term_sum terms = {0};
        for (int64_t pixel = 0; pixel < of->output_pixels; pixel++) {
            int64_t met = input_pixel(of, pixel, i % of->taps);
            for (int64_t n = 0; n < dy->shape[0] && met >= 0; n++)
                add_term(&terms,
                         host_get(x, (n * x->shape[1] + input) * of->input_pixels + met) *
                             host_get(dy, (n * dy->shape[1] + output) * of->output_pixels + pixel));
        }
        expect_real(of->call, of->weight, i, terms.sum,
                    product_error(of->call, dy, length) * terms.magnitude);
    }
}

static void compute_dbias(const reference_call *call, const host_tensor *dy,
                          const host_tensor *dbias) {
    int64_t pixels = host_count_axes(dy, 2, dy->rank);
    int64_t length = dy->shape[0] * pixels;
    for (EACH_SAMPLED(channel, call, dy->shape[1], length)) {
        term_sum terms = {0};
        for (int64_t i = 0; i < length; i++)
            add_term(&terms,
                     host_get(dy, (i / pixels * dy->shape[1] + channel) * pixels + i % pixels));
        expect_real(call, dbias, channel, terms.sum, sum_error(length) * terms.magnitude);
    }
}

static void compute_backward(const reference_call *call) {
    const host_tensor *dy = tensor_named(call, "dy");
    if (tensor_named(call, "dx")) {
        convolution of =
            convolution_of(call, tensor_named(call, "dx"), tensor_named(call, "weight"), dy);
        compute_image(&of, true);
    }
    if (tensor_named(call, "dweight")) {
        convolution of =
            convolution_of(call, tensor_named(call, "x"), tensor_named(call, "dweight"), dy);
        compute_dweight(&of);
    }
    if (tensor_named(call, "dbias"))
        compute_dbias(call, dy, tensor_named(call, "dbias"));
}

const reference convolution_reference = {.compute = compute_forward};
const reference convolution_transpose_reference = {.compute = compute_transpose};
const reference convolution_backward_reference = {.compute = compute_backward};
