// Runs a ResNet, from pixels to logits. classify.py decodes pictures for it, and names the classes.
#include "../common/fail.h"
#include "resnet.h"

static const char usage[] = "Usage: resnet MODEL_FOLDER BATCH HEIGHT WIDTH <PIXELS >LOGITS\n"
                            "The pixels are normalized f32, by image, row, column and channel.\n"
                            "The logits are f32, by image and class.";

static ocellus_tensor read_images(ocellus_context *ctx, const int64_t shape[4]) {
    int64_t count = shape[0] * shape[1] * shape[2] * shape[3];
    float *pixels = must_allocate(count, sizeof *pixels);
    if (fread(pixels, sizeof *pixels, (size_t)count, stdin) != (size_t)count || getchar() != EOF)
        FAIL("expected %" PRId64 " floats on standard input", count);
    ocellus_tensor images = upload_channels_last(ctx, pixels, shape);
    free(pixels);
    return images;
}

static void write_logits(ocellus_context *ctx, const ocellus_tensor *logits) {
    int64_t count = ocellus_tensor_count(logits);
    float *values = must_allocate(count, sizeof *values);
    must(ocellus_tensor_read(ctx, logits, values, (size_t)count * sizeof *values));
    if (fwrite(values, (size_t)count * sizeof *values, 1, stdout) != 1 || fflush(stdout) != 0)
        FAIL("cannot write the logits");
    free(values);
}

int main(int argc, char **argv) {
    if (argc != 5)
        FAIL("expected four arguments\n%s", usage);
    int64_t batch = read_whole("BATCH", argv[2], 1, 1 << 16);
    int64_t height = read_whole("HEIGHT", argv[3], 1, 1 << 13);
    int64_t width = read_whole("WIDTH", argv[4], 1, 1 << 13);
    make_standard_streams_binary();
    ocellus_context *ctx = NULL;
    must(ocellus_context_create(NULL, &ctx));
    resnet *net = resnet_load(ctx, argv[1]);
    int64_t channels = net->stem.weight.shape[1];
    ocellus_tensor images = read_images(ctx, (int64_t[]){batch, height, width, channels});
    ocellus_tensor logits = resnet_logits(net, &images);
    write_logits(ctx, &logits);
    ocellus_tensor_release(&images);
    resnet_release(net);
    ocellus_context_destroy(ctx);
    return EXIT_SUCCESS;
}
