#include "stream.h"

#include "fusion.h"
#include "operations.h"

static const char *get_name(ggml_backend_t handle) {
    return ((const stream *)handle->context)->owner->name;
}

static void free_stream(ggml_backend_t handle) {
    stream *self = handle->context;
    rope_release(&self->rope);
    device_release(self->owner, 0);
    free(self);
}

static void synchronize(ggml_backend_t handle) {
    abort_on_failure(ocellus_finish(((const stream *)handle->context)->ctx));
}

static bool has_work(const ggml_tensor *node) {
    return (node->flags & GGML_TENSOR_FLAG_COMPUTE) && !ggml_op_is_empty(node->op) &&
           !ggml_is_empty(node);
}

// Only enqueues. The queue is in order, so a transfer that follows waits by itself.
static enum ggml_status graph_compute(ggml_backend_t handle, struct ggml_cgraph *graph) {
    stream *self = handle->context;
    rope_forget_factors(&self->rope);
    for (int i = 0; i < graph->n_nodes;) {
        const ggml_tensor *node = graph->nodes[i];
        if (!has_work(node)) {
            i++;
            continue;
        }
        const fusion *fused = fusion_find(graph, i);
        ocellus_status status =
            fused ? fused->compute(self->ctx, graph->nodes + i) : operation_compute(self, node);
        if (status != OCELLUS_OK) {
            GGML_LOG_ERROR("%s: %s of %s failed: %s\n", self->owner->name, ggml_op_desc(node),
                           node->name, ocellus_last_error());
            return status == OCELLUS_OUT_OF_MEMORY ? GGML_STATUS_ALLOC_FAILED : GGML_STATUS_FAILED;
        }
        i += fused ? fused->node_count : 1;
    }
    return GGML_STATUS_SUCCESS;
}

ggml_backend_t stream_create(ggml_backend_dev_t handle, const char *parameters) {
    (void)parameters;
    static ggml_guid guid = {0x6f, 0x63, 0x65, 0x6c, 0x6c, 0x75, 0x73, 0x3a,
                             0x91, 0x4e, 0xd2, 0x07, 0xb8, 0x5c, 0x1f, 0xa3};
    device *owner = handle->context;
    stream *self = malloc(sizeof *self);
    if (!self || !device_acquire(owner, 0)) {
        free(self);
        return NULL;
    }
    *self = (stream){.handle = {.guid = &guid,
                                .iface = {.get_name = get_name,
                                          .free = free_stream,
                                          .synchronize = synchronize,
                                          .graph_compute = graph_compute},
                                .device = handle,
                                .context = self},
                     .owner = owner,
                     .ctx = owner->ctx};
    return &self->handle;
}
