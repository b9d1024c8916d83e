#include "tune/catalog.h"

#define LAST "/channels_last"
#define SAME " padding_before=1,1 padding_after=1,1"

// clang-format off
const case_table convolution_cases = {
    .checks = LINES(
        "convolution x=f32:2x24x21x18" LAST " weight=40x24x3x3" LAST " y=" LAST " bias residual=" LAST SAME " constant=weight",
        "convolution x=f32:3x10x9x23/2400,230,24,1+1 weight=14x5x2x3 y=/2000,130,13,1+3 bias activation=relu groups=2 stride=1,2 dilation=3,1 padding_before=0,2 padding_after=4,1",
        "convolution x=f32:2x24x21x18" LAST " weight=40x24x1x1 y=" LAST " bias constant=weight",
        "convolution x=f32:2x24x21x18" LAST " weight=24x1x3x3 y=" LAST " groups=24 stride=2,1" SAME,
        "convolution x=f32:2x5x21x16 weight=10x1x3x3 bias groups=5" SAME,
        "convolution x=f32:2x3x30x25" LAST " weight=16x3x7x5 y=" LAST " stride=2,2 padding_before=3,2",
        "convolution x=f32:2x0x5x7 weight=9x0x3x3 bias",
        "convolution x=bf16:1x7x4x6x9 weight=9x7x2x3x2 y=" LAST " residual padding_before=1,0,1",
        "convolution x=f16:1x200x19" LAST " weight=24x200x3" LAST " y=" LAST " bias=f32",
        "convolution x=f32:3x19x22x17" LAST " weight=f16:13x19x3x3 y=" LAST " bias precision=relaxed constant=weight" SAME),
    .benchmarks = LINES(
        "convolution x=f32:8x128x28x28" LAST " weight=128x128x3x3" LAST " y=" LAST " bias activation=relu constant=weight" SAME,
        "convolution x=f32:8x64x56x56 weight=64x64x3x3 bias activation=relu constant=weight" SAME,
        "convolution x=f32:8x256x14x14" LAST " weight=1024x256x1x1 y=" LAST " bias activation=relu constant=weight",
        "convolution x=f32:8x144x56x56" LAST " weight=144x1x3x3 y=" LAST " bias groups=144 constant=weight" SAME,
        "convolution x=f32:8x3x224x224" LAST " weight=64x3x7x7 y=" LAST " bias stride=2,2 padding_before=3,3 padding_after=3,3 constant=weight",
        "convolution x=f16:8x128x28x28" LAST " weight=128x128x3x3" LAST " y=" LAST " precision=relaxed constant=weight" SAME),
};

const case_table convolution_backward_cases = {
    .checks = LINES(
        "convolution_backward dy=f32:4x24x21x18" LAST " x=4x20x21x18" LAST " dweight=24x20x3x3" LAST SAME,
        "convolution_backward dy=f32:3x14x10x12/2000,130,13,1+3 x=3x10x9x23/2400,230,24,1+1 weight=14x5x2x3 dx=3x10x9x23 dweight=14x5x2x3 dbias groups=2 stride=1,2 dilation=3,1 padding_before=0,2 padding_after=4,1",
        "convolution_backward dy=f32:4x24x21x18" LAST " x=4x20x21x18" LAST " dweight=24x20x1x1",
        "convolution_backward dy=f32:4x24x21x18" LAST " x=4x24x21x18" LAST " dweight=24x1x3x3 groups=24" SAME,
        "convolution_backward dy=f32:0x9x3x5 x=0x4x5x7 dweight=9x4x3x3 dbias",
        "convolution_backward dy=f16:2x16x40" LAST " x=2x8x42" LAST " dweight=f32:16x8x3" LAST,
        "convolution_backward dy=f32:3x19x22x17" LAST " weight=f16:19x13x3x3 dx=3x13x22x17" LAST " precision=relaxed constant=weight" SAME),
    .benchmarks = LINES(
        "convolution_backward dy=f32:8x128x28x28" LAST " x=8x128x28x28" LAST " dweight=128x128x3x3" LAST SAME,
        "convolution_backward dy=f32:8x128x28x28" LAST " weight=128x128x3x3" LAST " dx=8x128x56x56" LAST " stride=2,2" SAME,
        "convolution_backward dy=f32:8x64x56x56 x=8x64x56x56 weight=64x64x3x3 dx=8x64x56x56 dweight=64x64x3x3 dbias" SAME,
        "convolution_backward dy=f32:8x144x56x56" LAST " x=8x144x56x56" LAST " dweight=144x1x3x3 groups=144" SAME),
};

const case_table convolution_transpose_cases = {
    .checks = LINES(
        "convolution_transpose x=f32:2x24x11x9" LAST " weight=24x20x3x4" LAST " y=2x20x22x18" LAST " bias stride=2,2 constant=weight" SAME,
        "convolution_transpose x=f32:3x14x10x12/2000,130,13,1+3 weight=14x5x2x3 y=3x10x9x23/2400,230,24,1+1 groups=2 stride=1,2 dilation=3,1 padding_before=0,2 padding_after=4,1",
        "convolution_transpose x=f32:2x24x11x9" LAST " weight=24x20x1x1 y=2x20x11x9" LAST " bias",
        "convolution_transpose x=f32:3x19x22x17" LAST " weight=f16:19x13x3x3 y=3x13x22x17" LAST " precision=relaxed constant=weight" SAME),
    .benchmarks = LINES(
        "convolution_transpose x=f32:8x128x32x32" LAST " weight=128x64x2x2 y=8x64x64x64" LAST " bias stride=2,2 constant=weight"),
};
