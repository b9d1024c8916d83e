#include "tune/catalog.h"

// clang-format off
const case_table cross_entropy_cases = {
    .checks = LINES(
        "cross_entropy x=f32:300x1000 loss dx smoothing=0.1 scale=0.25",
        "cross_entropy x=f16:3x7x45/700,1,14+1 targets=i64:3x7/-7,1 loss=/1,5 dx=/400,50,1+3 scale=-3",
        "cross_entropy x=f32:8x70001 loss dx=x smoothing=0.25",
        "cross_entropy x=f32:8x70001 loss",
        "cross_entropy x=f32:70x1000 dx=x",
        "cross_entropy x=bf16:40x24/1,40 loss dx=/1,40 smoothing=1",
        "cross_entropy x=f32:5x0 loss dx"),
    .benchmarks = LINES(
        "cross_entropy x=f32:1024x50257 loss dx=x",
        "cross_entropy x=bf16:1024x128256 loss dx",
        "cross_entropy x=f32:4096x1000 loss dx smoothing=0.1"),
};

const case_table attention_backward_cases = {
    .checks = LINES(
        "attention_backward q=f32:2x3x100x32 k=2x3x140x32 v=2x3x140x32 causal=1",
        "attention_backward q=f32:2x4x21x19/3000,20,80,1+1 k=2x2x70x19 v=2x2x70x7/1500,7,14,1+3 dy=/1100,7,29,1 logsumexp=/150,1,4+1 mask=u8:2x1x21x70 key_lengths=/2+1 dk=/3000,1400,1,71 dv=/1500,7,14,1+1",
        "attention_backward q=f32:6x2x10x32 k=1x1x70x32 v=1x1x70x32 key_lengths causal=1",
        "attention_backward q=f32:1x2x150x32 k=1x2x70x32 v=1x2x70x32 mask=2x150x70 causal=1 scale=-0.5",
        "attention_backward q=f32:2x3x10x32 k=2x3x0x32 v=2x3x0x32",
        "attention_backward q=f32:0x2x10x32 k=1x2x10x32 v=1x2x10x32",
        "attention_backward q=f32:1x2x3x0 k=1x2x5x0 v=1x2x5x600",
        "attention_backward q=bf16:1x2x20x80 k=1x1x70x80 v=1x1x70x80 mask=f32:20x70 dk=f32 softcap=1.5",
        "attention_backward q=bf16:1x2x130x8 k=1x1x33x8 v=1x1x33x8 dk=f32 dv=f32 precision=relaxed"),
    .benchmarks = LINES(
        "attention_backward q=f32:1x12x1024x64 k=1x12x1024x64 v=1x12x1024x64 causal=1",
        "attention_backward q=bf16:1x8x1024x128 k=1x2x1024x128 v=1x2x1024x128 causal=1 precision=relaxed"),
};
