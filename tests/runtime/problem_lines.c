// The text form of problems.
#include "runtime/problem/problem_text.h"
#include "support/catalog_size.h"
#include "support/shell.h"
#include "support/ways.h"

#include <locale.h>
#include <stdlib.h>

static const char *const spellings[][2] = {
    {"layer_norm x=f32:6x3072 weight bias", "  LAYER_NORM\tBias  X = F32 : 6 X 3072 weight\r\n"},
    {"layer_norm x=f32:6x3072", "layer_norm x=6x3072/3072,1+0 y epsilon=0.00001"},
    {"layer_norm x=f16:2x8 weight=f32 y=x", "layer_norm y=X weight=f32:8 x=f16:2x8"},
    {"add_update dst=i8:2x3/-1,2+1 delta=i8:3", "add_update dst=i8:2x3 / -1, 2 + 1 delta=3"},
    {"add_update dst=f32:scalar alpha=0.1", "add_update dst=Scalar alpha=1E-1"},
    {"unary x=f32:4 function=gelu_tanh", "unary Function = GELU_Tanh x=4"},
    {"matmul a=f32:2x3 b=f16:3x4 bias=f32:4",
     "matmul a=2x3 b=f16:3x4 c=2x4 bias=4 activation=none"},
    {"dropout x=f32:4 probability=0.5 seed=7", "dropout x=4 seed=7 offset=0 probability=.5"},
};

TEST_LOOP(spellings_of_a_problem_read_alike, COUNT_OF(spellings)) {
    problem p = problem_of(spellings[_i][1]);
    ck_assert_str_eq(problem_text(&p).chars, spellings[_i][0]);
}

static const char *const mistakes[][2] = {
    {"layernorm x=4", "\"layernorm\" is no operator; expected one of matmul, attention,"},
    {"layer_norm", "x has no shape; expected something like x=f32:64x768"},
    {"layer_norm x=4 wieght", "\"wieght\" is no field; expected one of x, weight, bias,"},
    {"layer_norm x=4 x=5", "\"x\" is given twice"},
    {"layer_norm x=q4_0:4x4 y=4x4", "x is q4_0, but must be f32"},
    {"layer_norm x=f64:4", "x has type \"f64\"; expected f32, f16,"},
    {"layer_norm x=f32:4*8", "x has shape \"4*8\"; expected up to 8 extents"},
    {"layer_norm x=1x1x1x1x1x1x1x1x1", "expected up to 8 extents"},
    {"layer_norm x=99999999999999999999", "x has shape \"99999999999999999999\""},
    {"layer_norm x=4x8/1", "x has strides \"1\"; expected 2 whole numbers"},
    {"layer_norm x=4+-1", "x has offset \"-1\""},
    {"layer_norm x=4 epsilon=1,5", "epsilon is \"1,5\"; expected a number"},
    {"layer_norm x=4 normalized_rank=1.5", "expected a whole number"},
    {"layer_norm x=4 weight=x", "weight may not be the same view as x"},
    {"layer_norm x=4 seed=1", "\"seed\" is no field"},
    {"attention q=1x3x1x8 k=1x2x5x8 v=1x2x5x8", "but the heads of k must divide those of q"},
    {"reduce x=4294967296/0 y=i64:1 function=argmax", "must be shorter than 2^32"},
    {"unary x=4", "function is 0, but must be one of relu, gelu, gelu_tanh,"},
    {"binary y=4 function=plus", "function is \"plus\"; expected one of add, subtract,"},
    {"random_uniform y=4 seed=-1", "seed is \"-1\"; expected a whole number from 0"},
};

TEST_LOOP(a_mistake_is_named, COUNT_OF(mistakes)) {
    problem p;
    ocellus_status wanted = strstr(mistakes[_i][1], "2^32") ? OCELLUS_UNSUPPORTED : OCELLUS_INVALID;
    FAILS(problem_parse(mistakes[_i][0], catalog_ops, &p), wanted, mistakes[_i][1]);
}

TEST_LOOP(every_case_reads_back_as_itself, CATALOG_SIZE) {
    for (const char *const *line = catalog[_i].cases->checks; *line; line++) {
        problem p = problem_of(*line);
        problem again = problem_of(problem_text(&p).chars);
        ck_assert_int_eq(again.present, p.present);
        for (EACH_SCALAR(s, p.op))
            ck_assert_double_eq(again.scalars[s], p.scalars[s]);
        ck_assert_mem_eq(again.layout.stride, p.layout.stride, sizeof p.layout.stride);
        ck_assert_mem_eq(again.layout.offset, p.layout.offset, sizeof p.layout.offset);
    }
}

TEST(a_programs_decimal_comma_changes_nothing) {
    RUN(0, "localedef -i de_DE -f UTF-8 ./de_DE");
    setenv("LOCPATH", ".", 1);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "de_DE"));
    ck_assert_str_eq(format("%.1f", 0.5).chars, "0,5");
    problem p = problem_of("add_update dst=4 alpha=0.5");
    ck_assert_str_eq(problem_text(&p).chars, "add_update dst=f32:4 alpha=0.5");
}
