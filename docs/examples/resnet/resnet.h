// A ResNet on the device, with batch norm folded into its convolutions.
#pragma once

#include <ocellus/ocellus.h>

typedef struct convolution_layer {
    ocellus_tensor weight, bias;
    int64_t stride;
} convolution_layer;

typedef struct residual_block {
    int depth; // 2, or 3 in a bottleneck.
    convolution_layer layers[3];
    convolution_layer shortcut; // Without a buffer if the block adds its input as it is.
} residual_block;

enum { MOST_BLOCKS = 128, ACTIVATION_BUFFERS = 4 };

typedef struct resnet {
    ocellus_context *ctx;
    convolution_layer stem, classifier;
    int block_count;
    residual_block blocks[MOST_BLOCKS];
    ocellus_tensor activations[ACTIVATION_BUFFERS]; // They grow to what a batch needs.
} resnet;

// Reads a folder as timm saves it.
resnet *resnet_load(ocellus_context *ctx, const char *folder);
void resnet_release(resnet *net);

// Uploads a dense array of batch, height, width and channels, and returns it with the axes of an
// image. The caller releases it.
ocellus_tensor upload_channels_last(ocellus_context *ctx, const float *values,
                                    const int64_t shape[4]);

// Enqueues the network on any batch of images. The logits, batch by classes, last until the next
// call.
ocellus_tensor resnet_logits(resnet *net, const ocellus_tensor *images);
