// A model with random weights, on the host and as the folder "model", for an example to run.
#pragma once

#include "support/shell.h"
#include "tune/catalog.h"

#include <stdio.h>
#include <stdlib.h>

// Commands that replace text, as in "old/new". An index must keep its length.
#define EDIT_CONFIG(edit) "sed -i 's/" edit "/' model/config.json"
#define EDIT_INDEX(edit) "LC_ALL=C sed -i '1s/" edit "/' model/model.safetensors"

typedef struct named_weight {
    char name[48];
    host_tensor tensor;
} named_weight;

static named_weight weights[80];
static int weight_count;

// Handed out once, and never given back.
static float memory[1 << 18];
static float *unused_memory = memory;

static host_tensor zeros(int rank, const int64_t *shape) {
    host_tensor made = {NULL, (char *)unused_memory, OCELLUS_F32, rank};
    int64_t count = 1;
    for (int axis = rank - 1; axis >= 0; count *= shape[axis--]) {
        made.shape[axis] = shape[axis];
        made.strides[axis] = count;
    }
    unused_memory += count;
    REQUIRE(unused_memory <= memory + COUNT_OF(memory), "the model is too large");
    return made;
}

// The values are within a quarter of the center, and f16 holds them exactly.
static host_tensor randomized(host_tensor tensor, double center) {
    static uint64_t state;
    for (int64_t i = 0; i < host_count(&tensor); i++)
        host_set(&tensor, i, center + (double)(draw_below(&state, 513) - 256) / 1024);
    return tensor;
}

static void add_weight(const char *name, host_tensor tensor, double center) {
    REQUIRE(weight_count < COUNT_OF(weights), "the model has too many tensors");
    named_weight *added = &weights[weight_count++];
    snprintf(added->name, sizeof added->name, "%s", name);
    added->tensor = randomized(tensor, center);
}

static json_t *make_index(const char *prefix) {
    json_t *index = json_pack("{s:{s:s}}", "__metadata__", "format", "pt");
    for (const named_weight *w = weights; w < weights + weight_count; w++) {
        json_t *shape = json_array();
        for (int axis = 0; axis < w->tensor.rank; axis++)
            json_array_append_new(shape, json_integer(w->tensor.shape[axis]));
        json_int_t begin = w->tensor.data - (char *)memory;
        json_object_set_new(index, format("%s%s", prefix, w->name).chars,
                            json_pack("{s:s, s:o, s:[I, I]}", "dtype", "F32", "shape", shape,
                                      "data_offsets", begin, begin + 4 * host_count(&w->tensor)));
    }
    return index;
}

static void save_model(const char *config, const char *name_prefix) {
    RUN(0, "mkdir model");
    write_file("model/config.json", config);
    char *index = json_dumps(make_index(name_prefix), JSON_COMPACT);
    FILE *file = fopen("model/model.safetensors", "wb");
    fwrite(&(uint64_t){strlen(index)}, sizeof(uint64_t), 1, file);
    fputs(index, file);
    fwrite(memory, sizeof(float), (size_t)(unused_memory - memory), file);
    ck_assert_int_eq(fclose(file), 0);
    free(index);
}

static host_tensor named(const char *name, host_tensor tensor) {
    tensor.name = name;
    return tensor;
}

// The weight "prefix.suffix", as this field of a reference's call.
static host_tensor weight(const char *field, const char *prefix, const char *suffix) {
    const named_weight *w = weights;
    while (strcmp(w->name, format("%s.%s", prefix, suffix).chars) != 0)
        REQUIRE(++w < weights + weight_count, "there is no %s.%s", prefix, suffix);
    return named(field, w->tensor);
}
