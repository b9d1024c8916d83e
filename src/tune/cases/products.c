#include "tune/catalog.h"

// clang-format off
const case_table matmul_cases = {
    .checks = LINES(
        "matmul a=f32:150x300 b=300x210 bias=210 alpha=0.5 beta=-2",
        "matmul a=f32:3x37x45/1700,1,37+1 b=3x45x29/1400,1,46+3 c=/1200,31,1 bias=37x1 activation=gelu_tanh alpha=0.1",
        "matmul a=f32:1x1 b=1x1",
        "matmul a=f32:5x0 b=0x7 bias=7 beta=2",
        "matmul a=f32:0x5 b=5x7",
        "matmul a=f32:1x1100 b=1100x4133",
        "matmul a=f32:3x1100 b=1100x203/1,1100 beta=1",
        "matmul a=f32:10x1100 b=1100x1203 bias=1203 constant=b",
        "matmul a=f32:21x1100 b=1100x203/1,1100",
        "matmul a=f32:2x128x128 b=2x128x128+16",
        "matmul a=f32:530x1100 b=1100x20",
        "matmul a=f32:2x1x5x33 b=3x33x17/-600,17,1",
        "matmul a=f32:4x9x40 b=40x50/100,-2 c=/1,4,36 activation=relu",
        "matmul a=f32:2x200 b=f16:200x90 bias=f16:90",
        "matmul a=f32:40x200 b=bf16:200x90/1,200 constant=b",
        "matmul a=f16:40x200 b=200x90 bias=f32:90 beta=1",
        "matmul a=f16:150x328 b=328x136/1,328 bias=136",
        "matmul a=bf16:72x200/1,72 b=200x136",
        "matmul a=f32:7x1096 b=f16:1096x136",
        "matmul a=f16:3x1096 b=1096x43/1,1096",
        "matmul a=f32:70x200 b=f16:200x88 precision=relaxed",
        "matmul a=f16:70x200 b=200x88 precision=relaxed"),
    .benchmarks = LINES(
        "matmul a=f32:1024x1024 b=1024x1024",
        "matmul a=f32:1x4096 b=4096x12288",
        "matmul a=f32:1x768 b=768x50257/1,768",
        "matmul a=f32:1x4096 b=f16:4096x12288/1,4096",
        "matmul a=f32:128x768 b=768x3072 bias=3072 activation=gelu_tanh",
        "matmul a=f16:1024x1024 b=1024x1024/1,1024"),
};

const case_table attention_cases = {
    .checks = LINES(
        "attention q=f32:2x3x150x32 k=2x3x230x32 v=2x3x230x32 causal=1",
        "attention q=f32:2x4x37x19/3000,20,80,1+1 k=2x2x101x19 v=2x2x101x7/1500,7,14,1+3 y=/1100,7,29,1 mask=u8:2x1x37x101",
        "attention q=f32:1x1x1x32 k=1x1x1100x32 v=1x1x1100x32 mask=1100 scale=-0.5",
        "attention q=f32:1x6x1x32 k=1x2x50x32/4096,2048,32,1 v=1x2x50x32/4096,2048,32,1 causal=1",
        "attention q=f32:2x3x150x32 k=2x3x70x32 v=2x3x70x32 mask=3x150x70 causal=1",
        "attention q=f32:2x3x150x32 k=2x3x0x32 v=2x3x0x32",
        "attention q=f32:1x2x3x0 k=1x2x5x0 v=1x2x5x600",
        "attention q=f32:1x2x20x32 k=f16:1x2x70x32/2240,2240,1,70 v=f16:1x2x70x32",
        "attention q=bf16:1x2x20x32 k=1x1x70x32 v=1x1x70x32 mask=f32:20x70",
        "attention q=f32:1x1x20x8 k=1x1x70x8 v=1x1x70x4",
        "attention q=f16:2x8x1x80 k=2x2x300x80 v=2x2x300x80 mask=u8:2x1x1x300",
        "attention q=f16:1x2x70x80 k=1x1x150x80 v=1x1x150x80 causal=1 precision=relaxed",
        "attention q=f32:1x2x20x19 k=f16:1x2x70x19 v=f16:1x2x70x37 mask=20x70 precision=relaxed"),
    .benchmarks = LINES(
        "attention q=f32:1x12x1024x64 k=1x12x1024x64 v=1x12x1024x64 causal=1",
        "attention q=f32:1x32x1x128 k=f16:1x32x8192x128 v=f16:1x32x8192x128 causal=1",
        "attention q=f32:1x12x1x64 k=1x12x1024x64 v=1x12x1024x64 causal=1",
        "attention q=f16:1x8x1024x128 k=1x2x1024x128 v=1x2x1024x128 causal=1 precision=relaxed"),
};
