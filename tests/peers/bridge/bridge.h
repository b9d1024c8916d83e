// What the comparison cannot get from the Python package: problem lines, the references, the
// tuner's yardstick and the examples in C. A function that fails returns NULL or a status, and
// leaves its reason for ocellus_last_error.
#pragma once

#include "tune/fixture.h"

#define EXPORTED __attribute__((visibility("default")))

// A problem with its data, and a copy that has as much traffic.
typedef struct trial trial;

EXPORTED trial *trial_open(ocellus_context *ctx, const char *line);
EXPORTED void trial_close(trial *t);

// JSON that lasts until the next call: the operator, its scalars, its tensors on the host, and the
// choices.
EXPORTED const char *trial_describe(trial *t);

// Makes the call on what the host has in each tensor's "before", and leaves the outputs in "after".
// It fails if the reference disagrees.
EXPORTED ocellus_status trial_judge(trial *t);

// Enqueues the copy, which ocellus_finish waits for.
EXPORTED ocellus_status trial_copy(trial *t, bool by_driver);

// The GPT-2 example with a text of `capacity` tokens, of which the first `count` are given.
typedef struct language_model language_model;

EXPORTED language_model *gpt2_open(ocellus_context *ctx, const char *folder, const int32_t *tokens,
                                   int64_t count, int64_t capacity);
EXPORTED void gpt2_close(language_model *m);

// Runs `count` tokens from `position` on, and returns the likeliest next one.
EXPORTED int32_t gpt2_next(language_model *m, int64_t position, int64_t count);

// The ResNet example with a batch of RGB images, whose pixels are channels-last.
typedef struct image_model image_model;

EXPORTED image_model *resnet_open(ocellus_context *ctx, const char *folder, const float *pixels,
                                  int64_t batch, int64_t height, int64_t width);
EXPORTED void resnet_close(image_model *m);
EXPORTED void resnet_classify(image_model *m, float *logits);
