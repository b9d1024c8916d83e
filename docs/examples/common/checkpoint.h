// A model's folder, with config.json and model.safetensors as Hugging Face has them.
#pragma once

#include <jansson.h>
#include <ocellus/ocellus.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct checkpoint {
    ocellus_context *ctx;
    char path[4096];
    json_t *config;
    FILE *file;
    json_t *index;               // Each tensor's type, shape and place.
    int64_t data_start;          // Places count from here.
    const char *optional_prefix; // A name is also looked up with this before it.
} checkpoint;

// Refuses a file in which a name occurs twice, or two tensors overlap.
checkpoint checkpoint_open(ocellus_context *ctx, const char *folder);
void checkpoint_close(checkpoint *from);

bool checkpoint_has(const checkpoint *from, const char *name);

// A tensor's extent along an axis, from 1 to 2^20.
int64_t checkpoint_extent(const checkpoint *from, const char *name, int axis);

// Fills a dense tensor, whose shape the file's must be, and converts to its type.
void checkpoint_read(const checkpoint *from, const char *name, const ocellus_tensor *tensor);
