// The ResNet example on a tiny model with random weights, against plain loops that fold nothing.
#include "tiny_model.h"

#include <math.h>

enum { BATCH = 2, HEIGHT = 21, WIDTH = 14, CLASSES = 11, NARROW = 8, WIDE = 16 };
#define RESNET "resnet model 2 21 14 <pixels"

static void add_layer(const char *convolution, const char *norm, int64_t inputs, int64_t outputs,
                      int64_t window) {
    add_weight(format("%s.weight", convolution).chars,
               zeros(SHAPE(outputs, inputs, window, window)), 0);
    static const char *const parts[] = {"bias", "running_mean", "weight", "running_var"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        add_weight(format("%s.%s", norm, parts[i]).chars, zeros(SHAPE(outputs)), i < 2 ? 0 : 1.25);
}

// It has a block of each kind. Returns the pixels, which like all images here are channels-last.
static host_tensor write_model_and_pixels(void) {
    add_layer("conv1", "bn1", 3, NARROW, 7);
    add_layer("layer1.0.conv1", "layer1.0.bn1", NARROW, NARROW, 3);
    add_layer("layer1.0.conv2", "layer1.0.bn2", NARROW, NARROW, 3);
    add_layer("layer2.0.conv1", "layer2.0.bn1", NARROW, NARROW, 1);
    add_layer("layer2.0.conv2", "layer2.0.bn2", NARROW, NARROW, 3);
    add_layer("layer2.0.conv3", "layer2.0.bn3", NARROW, WIDE, 1);
    add_layer("layer2.0.downsample.0", "layer2.0.downsample.1", NARROW, WIDE, 1);
    add_weight("fc.weight", zeros(SHAPE(CLASSES, WIDE)), 0);
    add_weight("fc.bias", zeros(SHAPE(CLASSES)), 0);
    save_model("{\"architecture\": \"resnet7\"}", "");

    host_tensor pixels = randomized(zeros(SHAPE(BATCH, HEIGHT, WIDTH, 3)), 0);
    FILE *file = fopen("pixels", "wb");
    fwrite(pixels.data, sizeof(float), (size_t)host_count(&pixels), file);
    ck_assert_int_eq(fclose(file), 0);
    return pixels;
}

static double weight_at(const char *prefix, const char *suffix, int64_t index) {
    host_tensor tensor = weight(NULL, prefix, suffix);
    return host_get(&tensor, index);
}

static host_tensor output_for(host_tensor x, int64_t stride, int64_t channels) {
    return zeros(SHAPE(BATCH, (x.shape[1] + stride - 1) / stride,
                       (x.shape[2] + stride - 1) / stride, channels));
}

// The input under one tap of the window of y's element i, which is zero in the padding.
static double under_tap(const host_tensor *x, const host_tensor *y, int64_t i, int64_t stride,
                        int64_t window, int64_t tap, int64_t channel) {
    int64_t row = i / y->strides[1] % y->shape[1] * stride + tap / window - window / 2;
    int64_t column = i / y->strides[2] % y->shape[2] * stride + tap % window - window / 2;
    if (row < 0 || row >= x->shape[1] || column < 0 || column >= x->shape[2])
        return 0;
    return host_get(x, i / y->strides[0] * x->strides[0] + row * x->strides[1] +
                           column * x->strides[2] + channel);
}

static host_tensor layer(const char *convolution, const char *norm, host_tensor x, int64_t stride) {
    host_tensor w = weight(NULL, convolution, "weight");
    host_tensor y = output_for(x, stride, w.shape[0]);
    for (int64_t i = 0; i < host_count(&y); i++) {
        int64_t k = i % w.shape[0];
        double sum = -weight_at(norm, "running_mean", k);
        for (int64_t j = 0; j < w.strides[0]; j++)
            sum += host_get(&w, k * w.strides[0] + j) *
                   under_tap(&x, &y, i, stride, w.shape[2], j % w.strides[1], j / w.strides[1]);
        sum /= sqrt(weight_at(norm, "running_var", k) + 1e-5);
        host_set(&y, i, sum * weight_at(norm, "weight", k) + weight_at(norm, "bias", k));
    }
    return y;
}

static host_tensor relu(host_tensor x, const host_tensor *residual) {
    for (int64_t i = 0; i < host_count(&x); i++)
        host_set(&x, i, fmax(host_get(&x, i) + (residual ? host_get(residual, i) : 0), 0));
    return x;
}

// It follows a ReLU, so the padding's zeros change nothing.
static host_tensor max_pool(host_tensor x) {
    host_tensor y = output_for(x, 2, NARROW);
    for (int64_t i = 0; i < host_count(&y); i++)
        for (int64_t tap = 0; tap < 9; tap++)
            host_set(&y, i, fmax(host_get(&y, i), under_tap(&x, &y, i, 2, 3, tap, i % NARROW)));
    return y;
}

static host_tensor features_of(host_tensor pixels) {
    host_tensor x = max_pool(relu(layer("conv1", "bn1", pixels, 2), NULL));
    host_tensor hidden = relu(layer("layer1.0.conv1", "layer1.0.bn1", x, 1), NULL);
    x = relu(layer("layer1.0.conv2", "layer1.0.bn2", hidden, 1), &x);
    hidden = relu(layer("layer2.0.conv1", "layer2.0.bn1", x, 1), NULL);
    hidden = relu(layer("layer2.0.conv2", "layer2.0.bn2", hidden, 2), NULL);
    x = layer("layer2.0.downsample.0", "layer2.0.downsample.1", x, 2);
    return relu(layer("layer2.0.conv3", "layer2.0.bn3", hidden, 1), &x);
}

TEST(the_logits_are_those_of_the_unfolded_network) {
    host_tensor features = features_of(write_model_and_pixels());
    char *printed = RUN(0, RESNET " >logits && od -An -v -tf4 logits").out;
    int64_t per_image = features.strides[0];
    for (int64_t image = 0; image < BATCH; image++) {
        for (int64_t k = 0; k < CLASSES; k++) {
            double sum = 0;
            for (int64_t i = 0; i < per_image; i++)
                sum += host_get(&features, image * per_image + i) *
                       weight_at("fc", "weight", k * WIDE + i % WIDE);
            double wanted = sum * WIDE / (double)per_image + weight_at("fc", "bias", k);
            ck_assert_double_eq_tol(strtod(printed, &printed), wanted, 1e-5);
        }
    }
    ck_assert_str_eq(printed, "\n");
}

static const char *const mistakes[][2] = {
    {"truncate -s -1 pixels", "expected 1764 floats on standard input"},
    {"echo >>pixels", "expected 1764 floats on standard input"},
    {EDIT_CONFIG("resnet7/vit"), "architecture must be one of timm's plain ResNets"},
    {EDIT_CONFIG("resnet7/resnet7d"), "depth is \"7d\", but must be a whole number"},
    {EDIT_CONFIG("resnet7/resnet18"), "has 7 layers, but config.json needs 18"},
    {EDIT_INDEX("bn3.running_var/bn4.running_var"), "has no layer2.0.bn3.running_var"},
    {EDIT_INDEX("8,3,7,7/8,3, 49"), "axis 3 of conv1.weight must have an extent"},
};

TEST_LOOP(a_mistake_is_named, COUNT_OF(mistakes)) {
    write_model_and_pixels();
    ending end = RUN(1, "%s && " RESNET, mistakes[_i][0]);
    CONTAINS(end.err, mistakes[_i][1]);
    ck_assert_str_eq(end.out, "");
}
