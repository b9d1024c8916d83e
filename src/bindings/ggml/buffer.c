#include "buffer.h"

// Integrated GPUs use host memory in place only from the start of a page.
enum { ALIGNMENT = 128, PAGE = 4096 };

// A mapped file may exceed the device's largest buffer. It then has several windows, which overlap
// by its largest tensor, so that each tensor lies wholly in the last window that starts before it.
typedef struct buffer {
    device *owner;
    char *base;  // The address of ggml's first byte.
    char *start; // That of the first window's.
    size_t size; // From start.
    size_t step, window_count;
    ocellus_tensor windows[];
} buffer;

// ggml places tensors by address, so device memory pretends to start here.
static _Alignas(ALIGNMENT) char device_origin;

size_t buffer_tensor_limit(const device *owner) {
    return (size_t)owner->info.max_buffer_bytes - PAGE;
}

void buffer_locate(const struct ggml_tensor *tensor, ocellus_tensor *view) {
    const buffer *self = (tensor->view_src ? tensor->view_src : tensor)->buffer->context;
    size_t offset = (uintptr_t)tensor->data - (uintptr_t)self->start;
    size_t window = MIN(offset / self->step, self->window_count - 1);
    view->buffer = self->windows[window].buffer;
    view->offset = (int64_t)(offset - window * self->step);
}

static ocellus_tensor bytes_of(const struct ggml_tensor *tensor, size_t offset, size_t size) {
    ocellus_tensor view = {
        .dtype = OCELLUS_U8, .rank = 1, .shape = {(int64_t)size}, .strides = {1}};
    buffer_locate(tensor, &view);
    view.offset += (int64_t)offset;
    return view;
}

static ocellus_context *context_of(ggml_backend_buffer_t handle) {
    return ((const buffer *)handle->context)->owner->ctx;
}

static void set_tensor(ggml_backend_buffer_t handle, struct ggml_tensor *tensor, const void *data,
                       size_t offset, size_t size) {
    ocellus_tensor bytes = bytes_of(tensor, offset, size);
    abort_on_failure(ocellus_tensor_write(context_of(handle), &bytes, data, size));
}

static void get_tensor(ggml_backend_buffer_t handle, const struct ggml_tensor *tensor, void *data,
                       size_t offset, size_t size) {
    ocellus_tensor bytes = bytes_of(tensor, offset, size);
    abort_on_failure(ocellus_tensor_read(context_of(handle), &bytes, data, size));
}

static void fill(ggml_backend_buffer_t handle, const ocellus_tensor *bytes, uint8_t value) {
    ocellus_fill_args args = OCELLUS_FILL_INIT;
    args.y = bytes;
    args.value = value;
    abort_on_failure(ocellus_fill(context_of(handle), &args));
}

static void memset_tensor(ggml_backend_buffer_t handle, struct ggml_tensor *tensor, uint8_t value,
                          size_t offset, size_t size) {
    ocellus_tensor bytes = bytes_of(tensor, offset, size);
    fill(handle, &bytes, value);
}

static void clear(ggml_backend_buffer_t handle, uint8_t value) {
    const buffer *self = handle->context;
    for (size_t i = 0; i < self->window_count; i++)
        fill(handle, &self->windows[i], value);
}

static void *get_base(ggml_backend_buffer_t handle) {
    return ((const buffer *)handle->context)->base;
}

static void destroy(buffer *self) {
    for (size_t i = 0; i < self->window_count; i++)
        ocellus_tensor_release(&self->windows[i]);
    device_release(self->owner, self->size);
    free(self);
}

// The caller may unmap the file next, so the kernels that read it must have ended.
static void free_buffer(ggml_backend_buffer_t handle) {
    (void)ocellus_finish(context_of(handle));
    destroy(handle->context);
}

static buffer *create(const buffer *header) {
    buffer *self = calloc(1, sizeof *self + header->window_count * sizeof *self->windows);
    if (!self || !device_acquire(header->owner, header->size)) {
        free(self);
        return NULL;
    }
    *self = *header;
    return self;
}

// Hands a buffer to ggml if its windows could be made.
static ggml_backend_buffer_t conclude(buffer *self, size_t size, ocellus_status status) {
    if (status != OCELLUS_OK) {
        GGML_LOG_ERROR("%s: %s\n", self->owner->name, ocellus_last_error());
        destroy(self);
        return NULL;
    }
    struct ggml_backend_buffer_i interface = {.free_buffer = free_buffer,
                                              .get_base = get_base,
                                              .memset_tensor = memset_tensor,
                                              .set_tensor = set_tensor,
                                              .get_tensor = get_tensor,
                                              .clear = clear};
    return ggml_backend_buffer_init(&self->owner->buffer_type, interface, self, size);
}

// Drivers allocate at the first use. A write makes that now, when ggml can still take a failure.
static ocellus_status allocate(ocellus_context *ctx, int64_t size, ocellus_tensor *memory) {
    ocellus_tensor first;
    TRY(ocellus_tensor_create(ctx, OCELLUS_U8, 1, &size, memory));
    TRY(ocellus_tensor_select(memory, 0, 0, &first));
    return ocellus_tensor_write(ctx, &first, "", 1);
}

static ggml_backend_buffer_t alloc_buffer(ggml_backend_buffer_type_t type, size_t size) {
    device *owner = type->context;
    buffer *self = create(&(buffer){owner, &device_origin, &device_origin, size, SIZE_MAX, 1});
    return self ? conclude(self, size, allocate(owner->ctx, (int64_t)size, self->windows)) : NULL;
}

static ocellus_status map_windows(buffer *self) {
    for (size_t i = 0; i < self->window_count; i++) {
        size_t offset = i * self->step;
        int64_t size = MIN((int64_t)(self->size - offset), self->owner->info.max_buffer_bytes);
        TRY(ocellus_tensor_from_host(self->owner->ctx, self->start + offset,
                                     OCELLUS_ACCESS_READ_ONLY, OCELLUS_U8, 1, &size,
                                     &self->windows[i]));
    }
    return OCELLUS_OK;
}

ggml_backend_buffer_t buffer_from_host(ggml_backend_dev_t handle, void *data, size_t size,
                                       size_t largest_tensor) {
    device *owner = handle->context;
    size_t lead = (uintptr_t)data % PAGE;
    size_t window = (size_t)owner->info.max_buffer_bytes;
    buffer header = {owner, data, (char *)data - lead, lead + size, SIZE_MAX, 1};
    if (header.size > window) {
        if (largest_tensor > buffer_tensor_limit(owner)) {
            GGML_LOG_ERROR("%s: a tensor of %zu MiB exceeds the largest buffer, of %zu\n",
                           owner->name, largest_tensor >> 20, window >> 20);
            return NULL;
        }
        header.step = (window - largest_tensor) / PAGE * PAGE;
        header.window_count += (header.size - window + header.step - 1) / header.step;
    }
    buffer *self = create(&header);
    return self ? conclude(self, size, map_windows(self)) : NULL;
}

static const char *get_name(ggml_backend_buffer_type_t type) {
    return ((const device *)type->context)->name;
}

static size_t get_alignment(ggml_backend_buffer_type_t type) {
    (void)type;
    return ALIGNMENT;
}

// ggml spreads a model over as many buffers of this size as it needs.
static size_t get_max_size(ggml_backend_buffer_type_t type) {
    return buffer_tensor_limit(type->context);
}

const struct ggml_backend_buffer_type_i buffer_type_interface = {.get_name = get_name,
                                                                 .alloc_buffer = alloc_buffer,
                                                                 .get_alignment = get_alignment,
                                                                 .get_max_size = get_max_size};
