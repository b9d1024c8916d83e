// Loads a ResNet. The names and shapes of the file's tensors give its blocks and their widths.
#include "../common/checkpoint.h"
#include "../common/fail.h"
#include "resnet.h"

#include <math.h>
#include <string.h>

#define BATCH_NORM_EPSILON 1e-5

typedef struct tensor_name {
    char chars[64];
} tensor_name;

static tensor_name joined(const char *prefix, const char *suffix) {
    tensor_name name;
    snprintf(name.chars, sizeof name.chars, "%.40s.%.20s", prefix, suffix);
    return name;
}

static ocellus_tensor load_tensor(const checkpoint *from, tensor_name name, int rank,
                                  const int64_t *shape) {
    ocellus_tensor tensor;
    must(ocellus_tensor_create(from->ctx, OCELLUS_F32, rank, shape, &tensor));
    checkpoint_read(from, name.chars, &tensor);
    return tensor;
}

// It passes through the device, which converts it to f32. The caller frees it.
static float *load_to_host(const checkpoint *from, tensor_name name, int rank,
                           const int64_t *shape) {
    ocellus_tensor tensor = load_tensor(from, name, rank, shape);
    int64_t count = ocellus_tensor_count(&tensor);
    float *values = must_allocate(count, sizeof *values);
    must(ocellus_tensor_read(from->ctx, &tensor, values, (size_t)count * sizeof *values));
    ocellus_tensor_release(&tensor);
    return values;
}

// In inference a batch norm is x * scale + shift for each channel. Returns the scales, which the
// caller frees, and makes the shifts a bias.
static float *load_batch_norm(const checkpoint *from, const char *norm, int64_t channels,
                              ocellus_tensor *bias) {
    float *scale = load_to_host(from, joined(norm, "weight"), 1, &channels);
    float *shift = load_to_host(from, joined(norm, "bias"), 1, &channels);
    float *mean = load_to_host(from, joined(norm, "running_mean"), 1, &channels);
    float *variance = load_to_host(from, joined(norm, "running_var"), 1, &channels);
    for (int64_t k = 0; k < channels; k++) {
        scale[k] = (float)(scale[k] / sqrt(variance[k] + BATCH_NORM_EPSILON));
        shift[k] -= mean[k] * scale[k];
    }
    must(ocellus_tensor_create(from->ctx, OCELLUS_F32, 1, &channels, bias));
    must(ocellus_tensor_write(from->ctx, bias, shift, (size_t)channels * sizeof *shift));
    free(shift);
    free(mean);
    free(variance);
    return scale;
}

// Folds the batch norm into the convolution before it, and moves the weight's channels last. Doing
// that on the host compiles no kernel.
static convolution_layer load_folded(const checkpoint *from, const char *convolution,
                                     const char *norm, int64_t stride) {
    tensor_name name = joined(convolution, "weight");
    int64_t shape[4];
    for (int axis = 0; axis < 4; axis++)
        shape[axis] = checkpoint_extent(from, name.chars, axis);
    int64_t outputs = shape[0];
    int64_t inputs = shape[1];
    int64_t taps = shape[2] * shape[3];

    convolution_layer layer = {.stride = stride};
    float *stored = load_to_host(from, name, 4, shape);
    float *scale = load_batch_norm(from, norm, outputs, &layer.bias);
    float *folded = must_allocate(outputs * taps * inputs, sizeof *folded);
    for (int64_t k = 0; k < outputs; k++)
        for (int64_t tap = 0; tap < taps; tap++)
            for (int64_t c = 0; c < inputs; c++)
                folded[(k * taps + tap) * inputs + c] =
                    stored[(k * inputs + c) * taps + tap] * scale[k];
    layer.weight =
        upload_channels_last(from->ctx, folded, (int64_t[]){outputs, shape[2], shape[3], inputs});
    must(ocellus_tensor_set_constant(from->ctx, &layer.weight, 1));
    free(stored);
    free(scale);
    free(folded);
    return layer;
}

// A linear layer is a convolution of one pixel.
static convolution_layer load_classifier(const checkpoint *from) {
    tensor_name name = joined("fc", "weight");
    int64_t shape[] = {checkpoint_extent(from, name.chars, 0),
                       checkpoint_extent(from, name.chars, 1), 1, 1};
    convolution_layer layer = {load_tensor(from, name, 2, shape),
                               load_tensor(from, joined("fc", "bias"), 1, shape), 1};
    must(ocellus_tensor_reshape(&layer.weight, 4, shape, &layer.weight));
    must(ocellus_tensor_set_constant(from->ctx, &layer.weight, 1));
    return layer;
}

// The stride is that of the block's first 3x3 convolution, which in a bottleneck is the second.
static residual_block load_block(const checkpoint *from, const char *prefix, int64_t stride) {
    static const char *const names[][2] = {{"conv1", "bn1"}, {"conv2", "bn2"}, {"conv3", "bn3"}};
    residual_block block = {checkpoint_has(from, joined(prefix, "conv3.weight").chars) ? 3 : 2};
    for (int i = 0; i < block.depth; i++)
        block.layers[i] =
            load_folded(from, joined(prefix, names[i][0]).chars, joined(prefix, names[i][1]).chars,
                        i == block.depth - 2 ? stride : 1);
    if (checkpoint_has(from, joined(prefix, "downsample.0.weight").chars))
        block.shortcut = load_folded(from, joined(prefix, "downsample.0").chars,
                                     joined(prefix, "downsample.1").chars, stride);
    return block;
}

// Returns how many layers it added, without the shortcuts.
static int load_stage(const checkpoint *from, int stage, resnet *net) {
    int depth = 0;
    for (int i = 0; net->block_count < MOST_BLOCKS; i++) {
        char prefix[32];
        snprintf(prefix, sizeof prefix, "layer%d.%d", stage, i);
        if (!checkpoint_has(from, joined(prefix, "conv1.weight").chars))
            break;
        net->blocks[net->block_count] = load_block(from, prefix, stage > 1 && i == 0 ? 2 : 1);
        depth += net->blocks[net->block_count++].depth;
    }
    return depth;
}

// A variant such as resnetaa50 has the same tensors, but is another network.
static int64_t read_depth(const checkpoint *from) {
    const char *name = json_string_value(json_object_get(from->config, "architecture"));
    if (!name || strncmp(name, "resnet", strlen("resnet")) != 0)
        FAIL("config.json: architecture must be one of timm's plain ResNets, such as resnet18");
    return read_whole("config.json: the architecture's depth", name + strlen("resnet"), 1, 1000);
}

resnet *resnet_load(ocellus_context *ctx, const char *folder) {
    checkpoint from = checkpoint_open(ctx, folder);
    int64_t wanted_depth = read_depth(&from);
    resnet *net = must_allocate(1, sizeof *net);
    net->ctx = ctx;
    net->stem = load_folded(&from, "conv1", "bn1", 2);
    net->classifier = load_classifier(&from);
    int depth = 2;
    for (int stage = 1; stage <= 4; stage++)
        depth += load_stage(&from, stage, net);
    if (depth != wanted_depth)
        FAIL("%s has %d layers, but config.json needs %" PRId64, from.path, depth, wanted_depth);
    checkpoint_close(&from);
    return net;
}

static void release_layer(convolution_layer *layer) {
    ocellus_tensor_release(&layer->weight);
    ocellus_tensor_release(&layer->bias);
}

void resnet_release(resnet *net) {
    release_layer(&net->stem);
    release_layer(&net->classifier);
    for (residual_block *block = net->blocks; block < net->blocks + net->block_count; block++) {
        for (int i = 0; i < block->depth; i++)
            release_layer(&block->layers[i]);
        release_layer(&block->shortcut);
    }
    for (int i = 0; i < ACTIVATION_BUFFERS; i++)
        ocellus_tensor_release(&net->activations[i]);
    free(net);
}
