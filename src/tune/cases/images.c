#include "tune/catalog.h"

// clang-format off
const case_table pool_cases = {
    .checks = LINES(
        "pool x=f32:2x20x45x56 function=max window=3,3 stride=2,2 padding_before=1,1 padding_after=1,1",
        "pool x=f32:2x67x9x11/channels_last+1 y=/channels_last function=average window=3,2 stride=2,3 dilation=1,2 padding_before=2,0 padding_after=0,1 round_up=1 count_padding=1",
        "pool x=f32:3x20x1100 function=max window=5 stride=3 dilation=2 padding_before=11",
        "pool x=f32:2x0x5x5 function=max window=2,2",
        "pool x=f32:3x70x7x9 function=average",
        "pool x=f16:2x24x7x10x16/channels_last y=2x24x3x4x5/channels_last function=max",
        "pool x=bf16:1x5x31x40 y=1x5x3x3 function=average"),
    .benchmarks = LINES(
        "pool x=f32:32x64x112x112 function=max window=3,3 stride=2,2 padding_before=1,1 padding_after=1,1",
        "pool x=f32:32x64x112x112/channels_last y=/channels_last function=max window=3,3 stride=2,2 padding_before=1,1 padding_after=1,1",
        "pool x=f32:128x2048x7x7 function=average"),
};

const case_table pool_backward_cases = {
    .checks = LINES(
        "pool_backward dx=f32:2x20x45x56 x function=max window=3,3 stride=2,2 padding_before=1,1 padding_after=1,1",
        "pool_backward dx=f32:2x67x9x11/channels_last+1 dy=/channels_last function=average window=3,2 stride=2,3 dilation=1,2 padding_before=2,0 padding_after=0,1 round_up=1 count_padding=1",
        "pool_backward dx=f32:3x20x1104 x function=max window=5 stride=3 dilation=2 padding_before=7 padding_after=1",
        "pool_backward dx=f32:2x0x5x5 x function=max window=2,2",
        "pool_backward dx=f32:3x70x7x9 function=average",
        "pool_backward dx=f16:2x24x7x10x16/channels_last x=/channels_last dy=2x24x3x4x5/channels_last function=max"),
    .benchmarks = LINES(
        "pool_backward dx=f32:32x64x112x112 x function=max window=3,3 stride=2,2 padding_before=1,1 padding_after=1,1",
        "pool_backward dx=f32:32x64x112x112/channels_last x=/channels_last dy=/channels_last function=max window=3,3 stride=2,2 padding_before=1,1 padding_after=1,1"),
};

const case_table resize_cases = {
    .checks = LINES(
        "resize x=f32:2x20x23x28 y=2x20x46x56 function=linear",
        "resize x=f32:2x67x9x5/channels_last+1 y=2x67x4x13/channels_last function=nearest",
        "resize x=f32:3x20x1100 y=3x20x1500 function=linear coordinates=corners",
        "resize x=f32:2x20x9x100 y=2x20x1x16 function=linear coordinates=asymmetric",
        "resize x=f32:2x3x5x5 y=2x3x0x4 function=linear",
        "resize x=f16:2x24x3x4x5/channels_last y=2x24x7x3x16 function=linear"),
    .benchmarks = LINES(
        "resize x=f32:16x64x64x64 y=16x64x128x128 function=linear",
        "resize x=f32:16x64x64x64/channels_last y=16x64x128x128/channels_last function=linear"),
};

const case_table resize_backward_cases = {
    .checks = LINES(
        "resize_backward dx=f32:2x20x23x28 dy=2x20x46x56 function=linear",
        "resize_backward dx=f32:2x67x9x5/channels_last+1 dy=2x67x4x13/channels_last function=nearest",
        "resize_backward dx=f32:3x20x1100 dy=3x20x1500 function=linear coordinates=corners",
        "resize_backward dx=f32:2x20x9x100 dy=2x20x1x16 function=linear coordinates=asymmetric",
        "resize_backward dx=f32:2x20x5x16 dy=2x20x0x16 function=linear",
        "resize_backward dx=f32:3x70x1x1 dy=3x70x7x9 function=linear",
        "resize_backward dx=bf16:2x24x3x4x5/channels_last dy=2x24x7x9x16 function=linear"),
    .benchmarks = LINES(
        "resize_backward dx=f32:16x64x64x64 dy=16x64x128x128 function=linear",
        "resize_backward dx=f32:16x64x64x64/channels_last dy=16x64x128x128/channels_last function=linear"),
};
