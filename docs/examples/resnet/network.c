#include "../common/fail.h"
#include "resnet.h"

// The blocks' inputs and outputs alternate between the first two buffers.
enum { FIRST_HIDDEN_BUFFER = 2 };

static ocellus_tensor channels_last(const ocellus_tensor *flat, const int64_t shape[4]) {
    ocellus_tensor view;
    must(ocellus_tensor_wrap(flat->buffer, 0, OCELLUS_F32, 4, shape, &view));
    must(ocellus_tensor_permute(&view, 4, (int[]){0, 3, 1, 2}, &view));
    return view;
}

ocellus_tensor upload_channels_last(ocellus_context *ctx, const float *values,
                                    const int64_t shape[4]) {
    ocellus_tensor dense;
    must(ocellus_tensor_create(ctx, OCELLUS_F32, 4, shape, &dense));
    size_t bytes = (size_t)ocellus_tensor_count(&dense) * sizeof *values;
    must(ocellus_tensor_write(ctx, &dense, values, bytes));
    return channels_last(&dense, shape);
}

static ocellus_tensor image_in(resnet *net, int buffer, const int64_t shape[4]) {
    ocellus_tensor *memory = &net->activations[buffer];
    int64_t count = shape[0] * shape[1] * shape[2] * shape[3];
    if (memory->shape[0] < count) {
        ocellus_tensor_release(memory);
        must(ocellus_tensor_create(net->ctx, OCELLUS_F32, 1, &count, memory));
    }
    return channels_last(memory, shape);
}

// Every window is odd and is padded by half, so only the stride changes an image's size.
static ocellus_tensor output_in(resnet *net, int buffer, const ocellus_tensor *x, int64_t channels,
                                int64_t stride) {
    int64_t height = (x->shape[2] - 1) / stride + 1;
    int64_t width = (x->shape[3] - 1) / stride + 1;
    return image_in(net, buffer, (int64_t[]){x->shape[0], height, width, channels});
}

static ocellus_convolution_args arguments_of(const convolution_layer *layer,
                                             const ocellus_tensor *x, const ocellus_tensor *y,
                                             ocellus_unary_function activation) {
    ocellus_convolution_args args = OCELLUS_CONVOLUTION_INIT;
    args.x = x;
    args.weight = &layer->weight;
    args.bias = &layer->bias;
    args.y = y;
    args.activation = activation;
    for (int axis = 0; axis < 2; axis++) {
        args.stride[axis] = layer->stride;
        args.padding_before[axis] = args.padding_after[axis] = layer->weight.shape[2 + axis] / 2;
    }
    return args;
}

static ocellus_tensor convolve(resnet *net, const convolution_layer *layer, ocellus_tensor x,
                               int buffer, ocellus_unary_function activation) {
    ocellus_tensor y = output_in(net, buffer, &x, layer->weight.shape[0], layer->stride);
    ocellus_convolution_args args = arguments_of(layer, &x, &y, activation);
    must(ocellus_convolution(net->ctx, &args));
    return y;
}

// The last convolution adds the residual and takes the ReLU, and writes in the residual's place.
static ocellus_tensor run_block(resnet *net, const residual_block *block, ocellus_tensor x) {
    ocellus_tensor residual = x;
    if (block->shortcut.weight.buffer) {
        int other_buffer = x.buffer == net->activations[0].buffer;
        residual = convolve(net, &block->shortcut, x, other_buffer, OCELLUS_UNARY_NONE);
    }
    int last = block->depth - 1;
    for (int i = 0; i < last; i++)
        x = convolve(net, &block->layers[i], x, FIRST_HIDDEN_BUFFER + i, OCELLUS_UNARY_RELU);
    ocellus_convolution_args args =
        arguments_of(&block->layers[last], &x, &residual, OCELLUS_UNARY_RELU);
    args.residual = &residual;
    must(ocellus_convolution(net->ctx, &args));
    return residual;
}

static ocellus_tensor halve_by_maximum(resnet *net, ocellus_tensor x, int buffer) {
    ocellus_tensor y = output_in(net, buffer, &x, x.shape[1], 2);
    ocellus_pool_args args = OCELLUS_POOL_INIT;
    args.x = &x;
    args.y = &y;
    args.function = OCELLUS_POOL_MAX;
    for (int axis = 0; axis < 2; axis++) {
        args.window[axis] = 3;
        args.stride[axis] = 2;
        args.padding_before[axis] = args.padding_after[axis] = 1;
    }
    must(ocellus_pool(net->ctx, &args));
    return y;
}

// The window is left at 0, and so adapts to y's single pixel.
static ocellus_tensor average_pixels(resnet *net, ocellus_tensor x, int buffer) {
    ocellus_tensor y = image_in(net, buffer, (int64_t[]){x.shape[0], 1, 1, x.shape[1]});
    ocellus_pool_args args = OCELLUS_POOL_INIT;
    args.x = &x;
    args.y = &y;
    args.function = OCELLUS_POOL_AVERAGE;
    must(ocellus_pool(net->ctx, &args));
    return y;
}

ocellus_tensor resnet_logits(resnet *net, const ocellus_tensor *images) {
    ocellus_tensor x = convolve(net, &net->stem, *images, 1, OCELLUS_UNARY_RELU);
    x = halve_by_maximum(net, x, 0);
    for (int i = 0; i < net->block_count; i++)
        x = run_block(net, &net->blocks[i], x);
    x = average_pixels(net, x, FIRST_HIDDEN_BUFFER);
    x = convolve(net, &net->classifier, x, 0, OCELLUS_UNARY_NONE);
    ocellus_tensor logits;
    must(ocellus_tensor_reshape(&x, 2, x.shape, &logits));
    return logits;
}
