#include "tune/catalog.h"

// clang-format off
const case_table add_update_cases = {
    .checks = LINES(
        "add_update dst=f32:37x211 alpha=0.5 beta=-1.25 bias=3",
        "add_update dst=f32:37x211/216,1 delta=f32:211 alpha=0.5 beta=-1.25 bias=3",
        "add_update dst=f32:scalar",
        "add_update dst=f32:0x5",
        "add_update dst=f32:4099+3 delta=+1 beta=0",
        "add_update dst=f32:4099 delta=dst alpha=0 beta=3",
        "add_update dst=f32:3x5x7x9 delta=f32:5x1x1",
        "add_update dst=f32:65x33 delta=/1,-65",
        "add_update dst=f32:70x45 delta=/1,72 alpha=0.5",
        "add_update dst=f16:7x1032 alpha=0.1 bias=-0.3",
        "add_update dst=bf16:7x1032 alpha=0.1 bias=-0.3",
        "add_update dst=f32:7x1032 delta=bf16 beta=-0.1",
        "add_update dst=i8:7x1032 alpha=-3 beta=200 bias=7",
        "add_update dst=u8:7x1032 alpha=-3 beta=200 bias=7",
        "add_update dst=i16:7x1032 alpha=-3 beta=70000 bias=7",
        "add_update dst=i32:7x1032 alpha=-3 beta=5000000000 bias=7",
        "add_update dst=i64:7x1032 alpha=-3 beta=9007199254740992 bias=7"),
    .benchmarks = LINES(
        "add_update dst=f32:65536x768",
        "add_update dst=f32:65536x768 delta=f32:768",
        "add_update dst=f16:65536x1536",
        "add_update dst=f32:512x768"),
};
