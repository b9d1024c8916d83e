#include "tune/catalog.h"

// clang-format off
const case_table rotary_cases = {
    .checks = LINES(
        "rotary x=f32:37x9x64 positions=i32:37x1 frequencies=32",
        "rotary x=f16:2x3x5x47/1000,250,50,1+1 positions=i64:2x1x5/-5,0,1 frequencies=21/2 interleaved=1 inverse=1 scale=0.75",
        "rotary x=f32:5x9x128 positions=i32:5x1 frequencies=48 y=x interleaved=1",
        "rotary x=f32:3x5x304 positions=i32:5 frequencies=132 scale=1.25",
        "rotary x=f32:3x2x16 positions=i32:3x1 frequencies=0"),
    .benchmarks = LINES(
        "rotary x=f32:4096x32x128 positions=i32:4096x1 frequencies=64",
        "rotary x=f16:8x32x1024x128 positions=i32:1024 frequencies=64 y=x interleaved=1"),
};

const case_table scatter_cases = {
    .checks = LINES(
        "scatter y=f16:150x192 indices=i64:70 x=f32",
        "scatter y=bf16:20x29/31,1+1 indices=i32:5x9/-1,5 x=f32/29,145,1 add=1",
        "scatter y=f16:5000x1 indices=i64:3001 x=f32",
        "scatter y=f32:40x44 indices=i32:300 add=1",
        "scatter y=f16:9x4400 indices=i64:9 x=f32",
        "scatter y=f16:9x192 indices=i64:0 x=f32",
        "scatter y=u8:20x3x40/200,-50,1 indices=i32:3x4 x=/120,360,40,1"),
    .benchmarks = LINES(
        "scatter y=f16:32768x1024 indices=i64:8192 x=f32",
        "scatter y=f32:50257x768 indices=i32:32768 add=1"),
};

const case_table top_k_cases = {
    .checks = LINES(
        "top_k x=f32:3x9004 values=3x13 indices=3x13",
        "top_k x=f16:2x601x3/1900,-3,1+1 values=2x16x3 indices=i64:2x16x3/1,2,32 axis=1 smallest=1",
        "top_k x=f32:4500 values=4500 indices=4500 smallest=1",
        "top_k x=f32:2x9004 indices=2x2500",
        "top_k x=f32:5x20 values=5x1",
        "top_k x=f32:3x8 values=3x0",
        "top_k x=i16:2x300 values=2x300"),
    .benchmarks = LINES(
        "top_k x=f32:151936 values=50 indices=50",
        "top_k x=f32:64x151936 values=64x50 indices=64x50",
        "top_k x=f32:16x151936 values=16x151936 indices=16x151936"),
};

const case_table cumulative_sum_cases = {
    .checks = LINES(
        "cumulative_sum x=f32:3x9004",
        "cumulative_sum x=f16:2x131x37/5000,-38,1+1 axis=1",
        "cumulative_sum x=f32:600x40 y=x axis=0",
        "cumulative_sum x=i64:37x45",
        "cumulative_sum x=i32:9004 y=x",
        "cumulative_sum x=f32:3x0"),
    .benchmarks = LINES(
        "cumulative_sum x=f32:16777216",
        "cumulative_sum x=f32:16384x1024",
        "cumulative_sum x=f32:4096x4096 axis=0"),
};
