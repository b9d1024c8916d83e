#include "tune/catalog.h"

#define ADAMW                                                                                      \
    "formula=\"m = x2 + s0 * (x1 - x2); v = x3 + s1 * (x1 * x1 - x3); y1 = m; y2 = v; "            \
    "y0 = s2 * x0 - s3 * m / (sqrt(v) * s4 + s5)\" s=0.1,0.001,0.99,0.01,3,1e-8"

// clang-format off
const case_table expression_cases = {
    .checks = LINES(
        "expression y0=f32:37x211 x0 x1 formula=\"y0 = silu(x0) * x1\"",
        "expression y0=f16:37x45/48,1+1 x0=bf16/1,37 x1=u8:45 x7=i16:37x1 y1=i8 s=0.5,0,0,0,0,0,0,-3 "
            "formula=\"t = x7 / 300 * s0; y0 = where(x1 >= 128, x0, -inf); y1 = clamp(t, s7, 40) * 4\"",
        "expression y0=f32:4099 x0=y0 x1 x2 x3 y1=x2 y2=x3 " ADAMW,
        "expression y0=f32:3x7x5 x0 x1=5 y1 y2 y3 formula=\"y0 = sin(9 * x0) + cos(x1) - erf(x0) "
            "y1 = pow(abs(x0), x1) + pow(x0, 2) y2 = floor(3 * x0) + round(x1) * (x0 != x1) "
            "y3 = min(log(x0), gelu(x1)) + max(x0 < x1, x0 == 1)\"",
        "expression y0=f32:0x5 x0 formula=\"y0 = x0\"",
        "expression y0=f32:scalar formula=\"y0 = s0\" s=2.5"),
    .benchmarks = LINES(
        "expression y0=f32:4096x11008 x0 x1 formula=\"y0 = silu(x0) * x1\"",
        "expression y0=f32:16777216 x0=y0 x1 x2 x3 y1=x2 y2=x3 " ADAMW),
};
