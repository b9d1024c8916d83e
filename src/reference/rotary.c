#include "reference/reference.h"

// Positions of every length up to 2^34, with either sign, and frequencies down to 2^-20.
static void spread_angles(const reference_call *call) {
    const host_tensor *positions = tensor_named(call, "positions");
    const host_tensor *frequencies = tensor_named(call, "frequencies");
    for (int64_t i = 0, count = host_count(positions); i < count; i++)
        host_set_integer(positions, i, (int64_t)scramble((uint64_t)i) >> (29 + (i + 14) % 35));
    for (int64_t i = 0, count = host_count(frequencies); i < count; i++)
        host_set(frequencies, i, ldexp(host_get(frequencies, i), -(int)(i % 21)));
}

typedef struct rotation {
    double cosine, sine, error;
} rotation;

// Even a double cannot hold the angle, so it is the sum of two.
static rotation rotation_by(double position, double frequency) {
    double angle = position * frequency;
    double rest = fma(position, frequency, -angle);
    return (rotation){cos(angle) * cos(rest) - sin(angle) * sin(rest),
                      sin(angle) * cos(rest) + cos(angle) * sin(rest),
                      8 * ROUNDING + 0x1p-58 * fmax(fabs(angle), fabs(position))};
}

static void compute(const reference_call *call) {
    const host_tensor *x = tensor_named(call, "x");
    const host_tensor *y = tensor_named(call, "y");
    const host_tensor *frequencies = tensor_named(call, "frequencies");
    host_tensor heads = *x;
    heads.rank--;
    host_tensor positions = host_broadcast(tensor_named(call, "positions"), &heads);
    int64_t size = x->shape[heads.rank];
    int64_t pairs = host_count(frequencies);
    bool interleaved = scalar_named(call, "interleaved") != 0;
    double direction = scalar_named(call, "inverse") != 0 ? -1 : 1;
    double scale = scalar_named(call, "scale");
    for (EACH_SAMPLED(head, call, size > 0 ? host_count(&heads) : 0, size)) {
        for (int64_t i = 0; i < pairs; i++) {
            int64_t first = head * size + (interleaved ? 2 * i : i);
            int64_t second = first + (interleaved ? 1 : pairs);
            double a = scale * host_get(x, first);
            double b = scale * host_get(x, second);
            rotation by =
                rotation_by(direction * host_get(&positions, head), host_get(frequencies, i));
            double bound = by.error * (fabs(a) + fabs(b));
            expect_real(call, y, first, a * by.cosine - b * by.sine, bound);
            expect_real(call, y, second, a * by.sine + b * by.cosine, bound);
        }
        for (int64_t i = head * size + 2 * pairs; i < (head + 1) * size; i++)
            expect_real(call, y, i, host_get(x, i), 0);
    }
}

const reference rotary_reference = {spread_angles, compute};
