// The library's entry point, which lists the OpenCL devices for ggml.
#include "buffer.h"
#include "compatibility.h"
#include "operations.h"
#include "stream.h"

#include <stdio.h>

enum { MOST_DEVICES = 64 };

static device devices[MOST_DEVICES];
static size_t device_count;

static const char *get_name(ggml_backend_dev_t handle) {
    return ((const device *)handle->context)->name;
}

static const char *get_description(ggml_backend_dev_t handle) {
    return ((const device *)handle->context)->info.name;
}

// OpenCL does not tell what other programs have taken.
static void get_memory(ggml_backend_dev_t handle, size_t *available, size_t *total) {
    const device *self = handle->context;
    *available = device_free_bytes(self);
    *total = (size_t)self->info.memory_bytes;
}

static enum ggml_backend_dev_type get_type(ggml_backend_dev_t handle) {
    return ((const device *)handle->context)->type;
}

static void get_props(ggml_backend_dev_t handle, struct ggml_backend_dev_props *props) {
    const device *self = handle->context;
    *props = (struct ggml_backend_dev_props){
        .name = self->name,
        .description = self->info.name,
        .type = self->type,
        .caps = {.buffer_from_host_ptr = self->shares_host_memory, .mmap_support = true}};
    get_memory(handle, &props->memory_free, &props->memory_total);
}

static ggml_backend_buffer_type_t get_buffer_type(ggml_backend_dev_t handle) {
    return &((device *)handle->context)->buffer_type;
}

static bool supports_op(ggml_backend_dev_t handle, const struct ggml_tensor *node) {
    return operation_is_claimed(handle->context, node);
}

static bool supports_buft(ggml_backend_dev_t handle, ggml_backend_buffer_type_t type) {
    return type == get_buffer_type(handle);
}

static const struct ggml_backend_device_i device_interface = {.get_name = get_name,
                                                              .get_description = get_description,
                                                              .get_memory = get_memory,
                                                              .get_type = get_type,
                                                              .get_props = get_props,
                                                              .init_backend = stream_create,
                                                              .get_buffer_type = get_buffer_type,
                                                              .buffer_from_host_ptr =
                                                                  buffer_from_host,
                                                              .supports_op = supports_op,
                                                              .supports_buft = supports_buft};

static const char *get_registry_name(ggml_backend_reg_t self) {
    (void)self;
    return "Ocellus";
}

static size_t get_device_count(ggml_backend_reg_t self) {
    (void)self;
    return device_count;
}

static ggml_backend_dev_t get_device(ggml_backend_reg_t self, size_t index) {
    (void)self;
    return &devices[index].handle;
}

static struct ggml_backend_reg registry = {.api_version = GGML_BACKEND_API_VERSION,
                                           .iface = {.get_name = get_registry_name,
                                                     .get_device_count = get_device_count,
                                                     .get_device = get_device}};

static ocellus_status describe(int index, device *self) {
    *self = (device){
        .handle = {.iface = device_interface, .reg = &registry, .context = self},
        .buffer_type = {.iface = buffer_type_interface, .device = &self->handle, .context = self},
        .index = index,
        .info = OCELLUS_DEVICE_INFO_INIT};
    (void)snprintf(self->name, sizeof self->name, "Ocellus%d", index);
    TRY(ocellus_device_describe(index, &self->info));
    cl_bool is_unified = CL_FALSE;
    clGetDeviceInfo(self->info.id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified,
                    NULL);
    self->shares_host_memory = is_unified;
    return OCELLUS_OK;
}

// By default llama.cpp splits a model over all GPUs, and takes integrated ones only if there is no
// other. So that a slow device never joins a fast one, only the best kind here counts as a GPU.
static void assign_types(void) {
    bool has_discrete = false;
    for (size_t i = 0; i < device_count; i++)
        has_discrete |= !devices[i].shares_host_memory;
    for (size_t i = 0; i < device_count; i++) {
        bool is_best = has_discrete ? !devices[i].shares_host_memory
                                    : !(devices[i].info.type & CL_DEVICE_TYPE_CPU);
        devices[i].type = is_best ? GGML_BACKEND_DEVICE_TYPE_GPU : GGML_BACKEND_DEVICE_TYPE_IGPU;
    }
}

static void find_devices(void) {
    int count = 0;
    if (ocellus_device_count(&count) != OCELLUS_OK)
        GGML_LOG_WARN("Ocellus: %s\n", ocellus_last_error());
    for (int index = 0; index < count && device_count < MOST_DEVICES; index++) {
        if (describe(index, &devices[device_count]) == OCELLUS_OK)
            device_count++;
        else
            GGML_LOG_WARN("Ocellus%d: %s\n", index, ocellus_last_error());
    }
    assign_types();
}

OCELLUS_API ggml_backend_reg_t ggml_backend_init(void) {
    if (!is_compatible_with_ggml())
        return NULL;
    if (device_count == 0)
        find_devices();
    return &registry;
}
