#include "bridge.h"
#include "common/fail.h"
#include "resnet/resnet.h"

struct image_model {
    resnet *net;
    ocellus_tensor images;
};

image_model *resnet_open(ocellus_context *ctx, const char *folder, const float *pixels,
                         int64_t batch, int64_t height, int64_t width) {
    image_model *m = must_allocate(1, sizeof *m);
    m->net = resnet_load(ctx, folder);
    m->images = upload_channels_last(ctx, pixels, (int64_t[]){batch, height, width, 3});
    return m;
}

void resnet_close(image_model *m) {
    ocellus_tensor_release(&m->images);
    resnet_release(m->net);
    free(m);
}

void resnet_classify(image_model *m, float *logits) {
    ocellus_tensor result = resnet_logits(m->net, &m->images);
    size_t bytes = (size_t)ocellus_tensor_count(&result) * sizeof *logits;
    must(ocellus_tensor_read(m->net->ctx, &result, logits, bytes));
}
