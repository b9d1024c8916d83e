// What test-backend-ops leaves out: another ggml, short memory, mapped files and a split graph. It
// needs two devices with little memory, which PoCL can pretend to have.
#include "ggml-alloc.h"
#include "ggml-backend.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK GGML_ASSERT

// The back end calls these three in place of ggml's own, so they can pretend to be another ggml.
static enum { NOTHING, VERSION, STRUCTS, OPERATIONS } changed;

#define ORIGINAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

const char *ggml_version(void) {
    return changed == VERSION ? "0.0.1" : ORIGINAL(ggml_version)();
}

ggml_backend_reg_t ggml_backend_dev_backend_reg(ggml_backend_dev_t device) {
    size_t shift = changed == STRUCTS ? sizeof(void *) : 0;
    return ORIGINAL(ggml_backend_dev_backend_reg)((ggml_backend_dev_t)((char *)device + shift));
}

const char *ggml_op_name(enum ggml_op op) {
    return ORIGINAL(ggml_op_name)(changed == OPERATIONS && op > GGML_OP_ROPE ? op - 1 : op);
}

static ggml_backend_reg_t load_only_into_the_same_ggml(void) {
    const char *path = getenv("GGML_BACKEND_PATH");
    for (changed = OPERATIONS; changed != NOTHING; changed--)
        CHECK(!ggml_backend_load(path));
    ggml_backend_reg_t registry = ggml_backend_load(path);
    CHECK(registry && ggml_backend_reg_dev_count(registry) >= 2);
    return registry;
}

static struct ggml_context *new_context(void) {
    return ggml_init((struct ggml_init_params){.mem_size = 1 << 20, .no_alloc = true});
}

static size_t largest_buffer(ggml_backend_dev_t device) {
    return ggml_backend_buft_get_max_size(ggml_backend_dev_buffer_type(device));
}

static size_t free_memory(ggml_backend_dev_t device) {
    size_t available = 0;
    size_t total = 0;
    ggml_backend_dev_memory(device, &available, &total);
    return available;
}

static char last_byte(const struct ggml_tensor *tensor) {
    char byte = 0;
    ggml_backend_tensor_get(tensor, &byte, ggml_nbytes(tensor) - 1, 1);
    return byte;
}

static void models_load_until_memory_ends(ggml_backend_dev_t device) {
    ggml_backend_buffer_type_t type = ggml_backend_dev_buffer_type(device);
    size_t memory = free_memory(device);
    size_t size = largest_buffer(device) / 5 * 2;
    struct ggml_context *large = new_context();
    struct ggml_context *too_large = new_context();
    for (size_t bytes = 0; bytes <= memory; bytes += size)
        ggml_new_tensor_1d(too_large, GGML_TYPE_I8, (int64_t)size);
    CHECK(!ggml_backend_alloc_ctx_tensors_from_buft(too_large, type));
    CHECK(free_memory(device) == memory);

    struct ggml_tensor *tensors[3];
    for (int i = 0; i < 3; i++)
        tensors[i] = ggml_new_tensor_1d(large, GGML_TYPE_I8, (int64_t)size);
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors_from_buft(large, type);
    CHECK(buffer && free_memory(device) <= memory - 3 * size);
    for (int i = 0; i < 3; i++)
        ggml_backend_tensor_set(tensors[i], &"abc"[i], size - 1, 1);
    for (int i = 0; i < 3; i++)
        CHECK(last_byte(tensors[i]) == "abc"[i]);

    // One tensor cannot be divided, so its operations stay on the CPU.
    struct ggml_tensor *huge = ggml_new_tensor_1d(large, GGML_TYPE_F32, (int64_t)size);
    CHECK(!ggml_backend_dev_supports_op(device, ggml_sqr(large, huge)));
    CHECK(ggml_backend_dev_supports_op(device, ggml_dup(large, tensors[0])));
    ggml_backend_buffer_free(buffer);
    ggml_free(large);
    ggml_free(too_large);
}

static void mapped_files_may_exceed_the_largest_buffer(ggml_backend_dev_t device) {
    enum { COUNT = 7 };
    size_t size = largest_buffer(device) / 5 * 2 / 128 * 128;
    char *memory = aligned_alloc(128, 128 + COUNT * size);
    CHECK(memory);
    char *file = memory + 128;
    for (size_t i = 1; i <= COUNT; i++)
        file[i * size - 1] = (char)i;
    ggml_backend_buffer_t buffer =
        ggml_backend_dev_buffer_from_host_ptr(device, file, COUNT * size, size);
    CHECK(buffer);
    struct ggml_context *ctx = new_context();
    for (size_t i = 0; i < COUNT; i++) {
        struct ggml_tensor *tensor = ggml_new_tensor_1d(ctx, GGML_TYPE_I8, (int64_t)size);
        CHECK(ggml_backend_tensor_alloc(buffer, tensor, file + i * size) == GGML_STATUS_SUCCESS);
        CHECK(last_byte(tensor) == (char)(i + 1));
    }
    ggml_backend_buffer_free(buffer);
    ggml_free(ctx);
    free(memory);
}

enum { WIDTH = 64, LAYERS = 2 };

static void fill(struct ggml_tensor *tensor, int seed) {
    float values[WIDTH * WIDTH];
    for (int i = 0; i < WIDTH * WIDTH; i++)
        values[i] = sinf((float)(i * i % 1009 + seed)) / 4;
    ggml_backend_tensor_set(tensor, values, 0, ggml_nbytes(tensor));
}

// A gated layer, which has each of the fusions. Its weights lie on the device of `stream`.
static struct ggml_tensor *add_layer(struct ggml_context *ctx, ggml_backend_t stream,
                                     struct ggml_tensor *x) {
    struct ggml_context *own = new_context();
    struct ggml_tensor *weights[4];
    for (int i = 0; i < 4; i++)
        weights[i] = ggml_new_tensor_2d(own, GGML_TYPE_F32, WIDTH, i == 0 ? 1 : WIDTH);
    ggml_backend_buffer_set_usage(ggml_backend_alloc_ctx_tensors(own, stream),
                                  GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    for (int i = 0; i < 4; i++)
        fill(weights[i], i);
    struct ggml_tensor *h = ggml_mul(ctx, ggml_rms_norm(ctx, x, 1e-5F), weights[0]);
    h = ggml_swiglu_split(ctx, ggml_mul_mat(ctx, weights[1], h), ggml_mul_mat(ctx, weights[2], h));
    // h is still needed, so the softmax takes the place of its mask.
    h = ggml_add(ctx, h, ggml_soft_max_ext(ctx, h, ggml_add(ctx, x, x), 3, 0));
    return ggml_add(ctx, x, ggml_mul_mat(ctx, weights[3], h));
}

// ggml's scheduler reuses memory, which test-backend-ops never does. The last stream is the CPU's.
static void run_layers(ggml_backend_t *streams, int count, float *result) {
    struct ggml_context *ctx = new_context();
    struct ggml_tensor *input = ggml_new_tensor_1d(ctx, GGML_TYPE_F32, WIDTH);
    ggml_set_input(input);
    struct ggml_tensor *x = input;
    for (int layer = 0; layer < LAYERS; layer++)
        x = add_layer(ctx, streams[layer % count], x);
    struct ggml_cgraph *graph = ggml_new_graph(ctx);
    ggml_build_forward_expand(graph, x);
    ggml_backend_sched_t scheduler =
        ggml_backend_sched_new(streams, NULL, count, GGML_DEFAULT_GRAPH_SIZE, false, false);
    CHECK(ggml_backend_sched_alloc_graph(scheduler, graph));
    fill(input, 9);
    CHECK(ggml_backend_sched_graph_compute(scheduler, graph) == GGML_STATUS_SUCCESS);
    CHECK(ggml_backend_sched_get_n_splits(scheduler) == (count > 1 ? LAYERS : 1));
    ggml_backend_tensor_get(x, result, 0, ggml_nbytes(x));
    ggml_backend_sched_free(scheduler);
    ggml_free(ctx);
}

static void layers_split_over_two_devices(ggml_backend_dev_t first, ggml_backend_dev_t second) {
    ggml_backend_t streams[] = {ggml_backend_dev_init(first, NULL),
                                ggml_backend_dev_init(second, NULL),
                                ggml_backend_init_by_type(GGML_BACKEND_DEVICE_TYPE_CPU, NULL)};
    float ours[WIDTH];
    float expected[WIDTH];
    run_layers(streams, 3, ours);
    run_layers(streams + 2, 1, expected);
    for (int i = 0; i < WIDTH; i++)
        CHECK(fabsf(ours[i] - expected[i]) < 1e-4F);
    for (int i = 0; i < 3; i++)
        ggml_backend_free(streams[i]);
}

// Other drivers may be installed too.
// PoCL 4 renamed its devices.
static ggml_backend_dev_t find_device(ggml_backend_reg_t registry, bool is_threaded) {
    for (size_t i = 0; i < ggml_backend_reg_dev_count(registry); i++) {
        ggml_backend_dev_t device = ggml_backend_reg_dev_get(registry, i);
        const char *name = ggml_backend_dev_description(device);
        bool is_single = strstr(name, "basic-") || strstr(name, "cpu-minimal-");
        bool is_pocl = is_single || strstr(name, "pthread-") || strstr(name, "cpu-");
        if (is_pocl && is_single != is_threaded)
            return device;
    }
    GGML_ABORT("PoCL does not list both of its devices");
}

int main(void) {
    ggml_backend_reg_t registry = load_only_into_the_same_ggml();
    ggml_backend_dev_t device = find_device(registry, true);
    models_load_until_memory_ends(device);
    mapped_files_may_exceed_the_largest_buffer(device);
    layers_split_over_two_devices(device, find_device(registry, false));
    puts("The limits hold, and the errors above were expected.");
    return 0;
}
