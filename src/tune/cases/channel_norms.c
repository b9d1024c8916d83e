#include "tune/catalog.h"

// The f32 checks have few layouts, so that they share most of their programs.
// clang-format off
const case_table batch_norm_cases = {
    .checks = LINES(
        "batch_norm x=f32:3x10x60x52 weight bias running_mean running_variance mean rstd training=1",
        "batch_norm x=f32:3x5x7x7/250,50,7,1+1 weight bias y=+3 running_mean running_variance mean rstd training=1 momentum=0.25",
        "batch_norm x=f32:3x10x60x52 weight bias y=x running_mean running_variance mean rstd",
        "batch_norm x=f32:2x70x140 running_variance training=1 momentum=1 epsilon=0.01",
        "batch_norm x=f16:4x40x5x6x7/channels_last weight=f32 bias=bf16 y=x running_mean running_variance training=1"),
    .benchmarks = LINES(
        "batch_norm x=f32:32x256x56x56 weight bias running_mean running_variance",
        "batch_norm x=f32:32x256x56x56 weight bias running_mean running_variance mean rstd training=1",
        "batch_norm x=f16:64x256x56x56/channels_last weight=f32 bias=f32 y=/channels_last mean rstd training=1",
        "batch_norm x=f32:16x1024x14x14/channels_last weight bias y=/channels_last running_mean running_variance mean rstd training=1"),
};

const case_table batch_norm_backward_cases = {
    .checks = LINES(
        "batch_norm_backward x=f32:3x10x60x52 weight dx dweight dbias",
        "batch_norm_backward x=f32:3x5x7x7/250,50,7,1+1 weight dx=+3 dweight dbias",
        "batch_norm_backward x=f32:3x10x60x52 weight dx=dy dweight training=0",
        "batch_norm_backward x=f32:2x70x140 dbias",
        "batch_norm_backward x=bf16:700x19 weight=f32 dx=dy dweight=f32 dbias=f16"),
    .benchmarks = LINES(
        "batch_norm_backward x=f32:32x256x56x56 weight dx dweight dbias",
        "batch_norm_backward x=f16:64x256x56x56/channels_last dy=/channels_last weight=f32 dx=/channels_last dweight=f32 dbias=f32"),
};

const case_table group_norm_cases = {
    .checks = LINES(
        "group_norm x=f32:2x12x60x52 weight bias mean rstd groups=3",
        "group_norm x=f32:3x21x5x7/760,36,7,1+1 weight bias y=+3 mean rstd groups=7",
        "group_norm x=f32:2x12x60x52 y=x epsilon=0.01",
        "group_norm x=f32:1x70x276 bias mean groups=70",
        "group_norm x=bf16:5x48x300/channels_last weight=f32 bias=f16 mean groups=8"),
    .benchmarks = LINES(
        "group_norm x=f32:16x128x128x128 weight bias mean rstd groups=32",
        "group_norm x=f16:2x320x128x128/channels_last weight bias y=/channels_last groups=32",
        "group_norm x=f32:1x64x64x64 weight bias groups=8"),
};

const case_table group_norm_backward_cases = {
    .checks = LINES(
        "group_norm_backward x=f32:2x12x60x52 weight dx dweight dbias groups=3",
        "group_norm_backward x=f32:3x21x5x7/760,36,7,1+1 weight dx=+3 dweight dbias groups=7",
        "group_norm_backward x=f32:2x12x60x52 dx=dy dbias",
        "group_norm_backward x=f32:1x70x276 weight dweight groups=70",
        "group_norm_backward x=f16:1x48x1500/channels_last dy=/channels_last weight=bf16 dx=dy dweight=f32 groups=8"),
    .benchmarks = LINES(
        "group_norm_backward x=f32:16x128x128x128 weight dx dweight dbias groups=32",
        "group_norm_backward x=f16:2x320x128x128/channels_last dy=/channels_last weight dx=/channels_last dweight dbias groups=32"),
};
