#include "tune/catalog.h"

// clang-format off
const case_table softmax_cases = {
    .checks = LINES(
        "softmax x=f32:37x2200",
        "softmax x=f32:131x29/31,1+1 y=+3",
        "softmax x=f32:1x1",
        "softmax x=f32:8x0",
        "softmax x=f32:9x300007 y=x",
        "softmax x=f32:9x40007 log=1",
        "softmax x=f32:3x40x35 axis=1 log=1",
        "softmax x=f32:3x150x36 axis=1 y=x",
        "softmax x=f16:9x776"),
    .benchmarks = LINES(
        "softmax x=f32:49152x1024",
        "softmax x=f32:1024x50257",
        "softmax x=f32:1024x50257 log=1"),
};

const case_table softmax_backward_cases = {
    .checks = LINES(
        "softmax_backward y=f32:37x2200",
        "softmax_backward y=f32:131x29/31,1+1 dx=+3",
        "softmax_backward y=f32:2x300007 dx=dy log=1",
        "softmax_backward y=f32:3x2100",
        "softmax_backward y=f32:3x40x35 axis=1 log=1",
        "softmax_backward y=bf16:9x776"),
    .benchmarks = LINES(
        "softmax_backward y=f32:49152x1024"),
};

const case_table reduce_cases = {
    .checks = LINES(
        "reduce x=f32:37x2200 y=37x1 function=sum",
        "reduce x=f32:1031x29/31,1+1 y=i32:1x29/0,2 function=argmax",
        "reduce x=f32:2100x1100 y=1x1100 function=sum",
        "reduce x=f32:300007 y=1 function=mean",
        "reduce x=f32:5000x19 y=1x19 function=mean",
        "reduce x=f32:0x8 y=1x8 function=sum",
        "reduce x=f32:8x0 y=8x1 function=mean",
        "reduce x=f32:scalar y=scalar function=sum",
        "reduce x=f32:3x4x5x6/-200,50,1,-7 y=1x4x1x1 function=max",
        "reduce x=f32:9x70x13x11 y=1x70x1x1 function=mean",
        "reduce x=f32:9x5x1024 y=1x5x1 function=sum",
        "reduce x=f16:3x5x1031 y=f32:1x5x1 function=max",
        "reduce x=f32:9x50257/50257,-1 y=i64:9x1 function=argmax",
        "reduce x=f16:9x776 y=f32:9x1 function=sum_of_squares",
        "reduce x=bf16:9x776 y=9x1 function=min"),
    .benchmarks = LINES(
        "reduce x=f32:65536x768 y=65536x1 function=sum",
        "reduce x=f32:65536x768 y=1x768 function=sum",
        "reduce x=f32:1024x50257 y=i32:1024x1 function=argmax"),
};
