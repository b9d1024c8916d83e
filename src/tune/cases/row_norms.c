#include "tune/catalog.h"

// clang-format off
const case_table layer_norm_cases = {
    .checks = LINES(
        "layer_norm x=f32:37x2200 weight bias mean rstd",
        "layer_norm x=f32:131x29/31,1+1 weight bias y=+3 mean rstd",
        "layer_norm x=f32:1x1 weight bias mean rstd",
        "layer_norm x=f32:16x16 weight bias mean rstd",
        "layer_norm x=f32:17x17 weight bias mean rstd",
        "layer_norm x=f32:6x3072 weight bias y=x epsilon=0.01",
        "layer_norm x=f32:70x35+3 weight bias y=x mean",
        "layer_norm x=f32:2x300007 weight mean rstd",
        "layer_norm x=f32:5003x3 bias mean rstd",
        "layer_norm x=f32:0x8 weight bias mean rstd",
        "layer_norm x=f32:8x0 weight bias mean rstd",
        "layer_norm x=f32:3x35x40/1400,1,35 weight bias y=/1400,1,35 mean rstd",
        "layer_norm x=f32:3x4x5x6/-200,50,1,-7 weight bias mean normalized_rank=2",
        "layer_norm x=f32:42x300/1,44 weight bias y=x mean rstd",
        "layer_norm x=f32:5x6x40/48,240,1 weight y=/48,240,1 mean normalized_rank=2",
        "layer_norm x=f16:9x776 weight=bf16 bias mean rstd",
        "layer_norm x=bf16:9x776 weight=f32 bias mean rstd"),
    .benchmarks = LINES(
        "layer_norm x=f32:65536x768 weight bias",
        "layer_norm x=f32:16384x3072 weight bias",
        "layer_norm x=f16:24576x4096 weight bias",
        "layer_norm x=f32:3x16777216",
        "layer_norm x=f32:6291456x8 weight bias",
        "layer_norm x=f32:512x768 weight bias"),
};

const case_table layer_norm_backward_cases = {
    .checks = LINES(
        "layer_norm_backward x=f32:150x2200 weight dx dweight dbias",
        "layer_norm_backward x=f32:1031x29/31,1+1 weight dx=+3 dweight dbias",
        "layer_norm_backward x=f32:1x1 weight dx dweight dbias",
        "layer_norm_backward x=f32:16x16 weight dx dweight dbias",
        "layer_norm_backward x=f32:17x17 weight dx dweight dbias",
        "layer_norm_backward x=f32:6x3072 weight dx=dy dweight dbias",
        "layer_norm_backward x=f32:70x35 weight dx=dy dweight dbias",
        "layer_norm_backward x=f32:2x300007 dx dbias",
        "layer_norm_backward x=f32:5003x3 weight dx dweight",
        "layer_norm_backward x=f32:0x8 weight dx dweight dbias",
        "layer_norm_backward x=f32:8x0 weight dx dweight dbias",
        "layer_norm_backward x=f32:3x4x5x6/-200,50,1,-7 dy=/0,0,6,1 dx dweight normalized_rank=2",
        "layer_norm_backward x=f32:42x300/1,44 dy=/1,44 weight dx=dy dweight",
        "layer_norm_backward x=f16:90x776 weight dx dweight=f32 dbias",
        "layer_norm_backward x=bf16:90x776 weight=f32 dx dweight=f16 dbias=f32"),
    .benchmarks = LINES(
        "layer_norm_backward x=f32:65536x768 weight dx dweight dbias",
        "layer_norm_backward x=f32:16384x3072 weight dx dweight dbias",
        "layer_norm_backward x=bf16:16384x4096 weight dx dweight dbias"),
};

const case_table rms_norm_cases = {
    .checks = LINES(
        "rms_norm x=f32:37x2200 weight rstd",
        "rms_norm x=f32:131x29/31,1+1 weight y=+3 rstd",
        "rms_norm x=f32:6x3072 y=x epsilon=0.01",
        "rms_norm x=f32:2x300007 weight rstd",
        "rms_norm x=f32:8x0 weight rstd",
        "rms_norm x=f32:3x4x5x6/-200,50,1,-7 weight normalized_rank=2",
        "rms_norm x=f16:44x300/1,48 weight=bf16 y=x rstd",
        "rms_norm x=bf16:9x776 weight=f32 rstd"),
    .benchmarks = LINES(
        "rms_norm x=f32:65536x768 weight",
        "rms_norm x=bf16:24576x4096 weight"),
};

const case_table rms_norm_backward_cases = {
    .checks = LINES(
        "rms_norm_backward x=f32:150x2200 weight dx dweight",
        "rms_norm_backward x=f32:1031x29/31,1+1 weight dx=+3 dweight",
        "rms_norm_backward x=f32:70x35 weight dx=dy dweight",
        "rms_norm_backward x=f32:2x300007 dx",
        "rms_norm_backward x=f32:3x2100 weight dx dweight",
        "rms_norm_backward x=f32:1003x3 weight dx dweight",
        "rms_norm_backward x=f32:0x8 weight dx dweight",
        "rms_norm_backward x=f32:42x300/1,44 dy=/1,44 dx=/1,44 dweight",
        "rms_norm_backward x=f16:90x776 weight=bf16 dx dweight=f32"),
    .benchmarks = LINES(
        "rms_norm_backward x=f32:65536x768 weight dx dweight"),
};
