#include "device.h"

#include "ggml-threading.h"

static size_t free_bytes(const device *self) {
    return (size_t)self->info.memory_bytes - self->bytes_taken;
}

// Many drivers grant any number of buffers and fail when they are used, so the bytes are counted.
static bool add_user(device *self, size_t bytes) {
    if (bytes > free_bytes(self)) {
        GGML_LOG_ERROR("%s: out of memory: %zu MiB are needed, and %zu are free\n", self->name,
                       bytes >> 20, free_bytes(self) >> 20);
        return false;
    }
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.device_index = self->index;
    if (self->users == 0 && ocellus_context_create(&options, &self->ctx) != OCELLUS_OK) {
        GGML_LOG_ERROR("%s: %s\n", self->name, ocellus_last_error());
        return false;
    }
    self->users++;
    self->bytes_taken += bytes;
    return true;
}

bool device_acquire(device *self, size_t bytes) {
    ggml_critical_section_start();
    bool is_added = add_user(self, bytes);
    ggml_critical_section_end();
    return is_added;
}

void device_release(device *self, size_t bytes) {
    ggml_critical_section_start();
    self->bytes_taken -= bytes;
    if (--self->users == 0)
        ocellus_context_destroy(self->ctx);
    ggml_critical_section_end();
}

size_t device_free_bytes(const device *self) {
    ggml_critical_section_start();
    size_t bytes = free_bytes(self);
    ggml_critical_section_end();
    return bytes;
}

void abort_on_failure(ocellus_status status) {
    if (status != OCELLUS_OK)
        GGML_ABORT("Ocellus: %s", ocellus_last_error());
}
