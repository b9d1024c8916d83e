#include "tune/catalog.h"

// clang-format off
const case_table copy_cases = {
    .checks = LINES(
        "copy y=f32:37x211",
        "copy y=f16:37x211/216,1+1 x=f32/1,-37",
        "copy y=i64:3x5x7x9 x=i8:5x1x9",
        "copy y=f32:3x70x48 x=bf16/1,144,3",
        "copy y=f32:70x44 x=/1,72",
        "copy y=u8:70x45 x=i16/1,72+1",
        "copy y=f32:0x5",
        "copy y=f32:7x1032 x=bf16",
        "copy y=bf16:7x1032 x=i64",
        "copy y=f16:7x1032 x=u8",
        "copy y=i16:7x1032 x=i32",
        "copy y=u8:7x1032 x=f16",
        "copy y=i32:7x1032 x=f32",
        "copy y=i64:7x1032 x=f32",
        "copy y=f32:7x768/770,1+1 x=q6_k:7x3/-4,1+1",
        "copy y=f16:40x64/1,40 x=q5_1:2",
        "copy y=q8_0:7x33 x=/1,7"),
    .benchmarks = LINES(
        "copy y=f32:65536x768",
        "copy y=f16:65536x768 x=f32",
        "copy y=f32:65536x768 x=q4_0:65536x24"),
};

const case_table fill_cases = {
    .checks = LINES(
        "fill y=f32:37x211 value=0.1",
        "fill y=bf16:37x211/216,1+1 value=-inf",
        "fill y=f16:scalar value=1.00048828125001",
        "fill y=i8:4099 value=-128",
        "fill y=i64:4099 value=-9007199254740991"),
    .benchmarks = LINES(
        "fill y=f32:65536x768 value=1"),
};

const case_table gather_cases = {
    .checks = LINES(
        "gather x=f32:50x211 indices=i32:37",
        "gather x=f16:50x29/31,1+1 indices=i64:5x9/-1,5 y=f32",
        "gather x=f32:50x64/65,1 indices=i32:scalar",
        "gather x=f32:0x8 indices=i32:9",
        "gather x=i64:100 indices=i32:3x70",
        "gather x=u8:20x3x40/200,-50,1 indices=i64:9",
        "gather x=q4_k:50x3 indices=i32:37",
        "gather x=q4_0:20x2x5/13,6,-1+1 indices=i64:9 y=bf16"),
    .benchmarks = LINES(
        "gather x=f32:50257x768 indices=i32:32768",
        "gather x=q8_0:50257x24 indices=i32:32768"),
};
