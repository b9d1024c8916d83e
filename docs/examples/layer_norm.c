// Runs LayerNorm, and prints the device, the choice of kernel, the speed, and the error against a
// reference in double precision.
//
//     cc layer_norm.c $(pkg-config --cflags --libs ocellus) -lm
#include <ocellus/ocellus.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROWS = 32768, COLUMNS = 768, REPEATS = 50 };

static float input[ROWS][COLUMNS], output[ROWS][COLUMNS], weights[COLUMNS], biases[COLUMNS];

static void must(ocellus_status status) {
    if (status != OCELLUS_OK) {
        fprintf(stderr, "%s\n", ocellus_last_error());
        exit(EXIT_FAILURE);
    }
}

// The log says which kernel a problem takes, and whether that was tuned.
static void print_choice(ocellus_log_level level, const char *line, void *user_data) {
    (void)user_data;
    if (level == OCELLUS_LOG_INFO && strstr(line, " takes "))
        printf("choice: %s\n", line);
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void make_data(void) {
    for (int c = 0; c < COLUMNS; c++) {
        weights[c] = 1 + cosf((float)c) / 2;
        biases[c] = sinf((float)c);
        for (int r = 0; r < ROWS; r++)
            input[r][c] = (float)((r * 31 + c * c) % 1009) / 100;
    }
}

static double largest_error(double epsilon) {
    double largest = 0;
    for (int r = 0; r < ROWS; r++) {
        double mean = 0;
        double variance = 0;
        for (int c = 0; c < COLUMNS; c++)
            mean += (double)input[r][c] / COLUMNS;
        for (int c = 0; c < COLUMNS; c++)
            variance += (input[r][c] - mean) * (input[r][c] - mean) / COLUMNS;
        for (int c = 0; c < COLUMNS; c++) {
            double y = (input[r][c] - mean) / sqrt(variance + epsilon) * weights[c] + biases[c];
            double error = fabs(output[r][c] - y);
            if (error > largest || isnan(error))
                largest = error;
        }
    }
    return largest;
}

int main(void) {
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.log_callback = print_choice;
    ocellus_context *ctx;
    must(ocellus_context_create(&options, &ctx));
    ocellus_device_info device = OCELLUS_DEVICE_INFO_INIT;
    must(ocellus_context_device(ctx, &device));
    printf("device: %s (%s)\n", device.name, device.platform);

    ocellus_tensor x;
    ocellus_tensor y;
    ocellus_tensor weight;
    ocellus_tensor bias;
    must(ocellus_tensor_create(ctx, OCELLUS_F32, 2, (int64_t[]){ROWS, COLUMNS}, &x));
    must(ocellus_tensor_create(ctx, OCELLUS_F32, 2, (int64_t[]){ROWS, COLUMNS}, &y));
    must(ocellus_tensor_create(ctx, OCELLUS_F32, 1, (int64_t[]){COLUMNS}, &weight));
    must(ocellus_tensor_create(ctx, OCELLUS_F32, 1, (int64_t[]){COLUMNS}, &bias));
    make_data();
    must(ocellus_tensor_write(ctx, &x, input, sizeof input));
    must(ocellus_tensor_write(ctx, &weight, weights, sizeof weights));
    must(ocellus_tensor_write(ctx, &bias, biases, sizeof biases));

    ocellus_layer_norm_args norm = OCELLUS_LAYER_NORM_INIT;
    norm.x = &x;
    norm.weight = &weight;
    norm.bias = &bias;
    norm.y = &y;
    must(ocellus_layer_norm(ctx, &norm));
    must(ocellus_tensor_read(ctx, &y, output, sizeof output));

    // Calls only enqueue their work, so the clock has to wait for it.
    double start = seconds();
    for (int i = 0; i < REPEATS; i++)
        must(ocellus_layer_norm(ctx, &norm));
    must(ocellus_finish(ctx));
    double each = (seconds() - start) / REPEATS;
    printf("speed:  %.2f ms, %.1f GB/s\n", each * 1e3, (sizeof input + sizeof output) / each / 1e9);

    double error = largest_error(norm.epsilon);
    printf("error:  %.1e at most, against the reference\n", error);

    ocellus_tensor_release(&x);
    ocellus_tensor_release(&y);
    ocellus_tensor_release(&weight);
    ocellus_tensor_release(&bias);
    ocellus_context_destroy(ctx);
    return error < 1e-5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
