// Calls that break a rule: each is refused with its cause, and changes no buffer or random state.
#include "runtime/dispatch.h"
#include "support/catalog_size.h"
#include "support/ways.h"

#include <math.h>

typedef enum change {
    SCALAR,
    TYPE,
    RANK,
    FIRST_EXTENT,
    STRIDES,
    OFFSET,
    MISSING,
    NO_BUFFER,
    INTO_FIRST_TENSOR, // The value is in bytes from its start.
    STREAM,
    POSITION_FROM_END,
} change;

// A valid problem, and the one thing that is changed in the call.
typedef struct refusal {
    const char *line;
    change kind;
    const char *field;
    double values[2];
    const char *message;
} refusal;

#define NORM "layer_norm x=f32:4x8 weight bias mean rstd"
#define BACKWARD "layer_norm_backward x=f32:4x8 weight dx dweight dbias"
#define LRN "lrn x=f32:2x3x4"
#define UNIFORM "random_uniform y=f32:9 offset=5"
#define GAUSSIAN "random_gaussian y=f32:9 offset=5"
#define DROPOUT "dropout x=f32:9 mask probability=0.5 offset=5"
#define GATHER "gather x=f16:9x4 indices=3"
#define REDUCE "reduce x=3x4 y=1x4 function=max"
#define MATMUL "matmul a=f16:2x3x4 b=2x4x5 bias=5"
#define CONVOLUTION "convolution x=f16:2x4x5x7 weight=6x2x3x2 bias residual groups=2"
#define GRADIENTS                                                                                  \
    "convolution_backward dy=f16:2x6x3x6 x=2x4x5x7 weight=6x4x3x2 dx=2x4x5x7 dweight=6x4x3x2 "     \
    "dbias"
#define TRANSPOSE "convolution_transpose x=f32:2x4x5 weight=4x3x3 y=2x3x12 bias stride=2"
#define ATTENTION "attention q=2x4x3x8 k=2x2x5x8 v=2x2x5x8 mask=3x5 key_lengths logsumexp"

// clang-format off
static const refusal refusals[] = {
    {NORM, TYPE, "x", {0}, "layer_norm: x has dtype 0, which is no ocellus_dtype"},
    {NORM, TYPE, "x", {OCELLUS_I32}, "x is i32, but must be f32, f16 or bf16"},
    {NORM, TYPE, "y", {OCELLUS_F16}, "y is f16, but must be f32 when x is f32"},
    {NORM, TYPE, "mean", {OCELLUS_BF16}, "mean is bf16, but must be f32"},
    {"layer_norm x=f16:4x8 weight", TYPE, "weight", {OCELLUS_I16}, "weight is i16, but must be f32, f16 or bf16"},
    {NORM, RANK, "x", {9}, "x has rank 9, but ranks are 0 to 8"},
    {NORM, RANK, "bias", {-1}, "bias has rank -1"},
    {NORM, FIRST_EXTENT, "x", {-4}, "x has extent -4 on axis 0"},
    {NORM, FIRST_EXTENT, "x", {0x1p62}, "multiply to more than 2^52"},
    {NORM, FIRST_EXTENT, "y", {3}, "y has shape 3x8, but must have 4x8, the shape of x"},
    {NORM, FIRST_EXTENT, "weight", {1}, "weight has shape 1, but must have 8, the normalized axes of x"},
    {NORM, FIRST_EXTENT, "rstd", {3}, "rstd has shape 3, but must have 4, the leading axes of x"},
    {NORM, STRIDES, "x", {0x1p62, 1}, "span more than 2^60 bytes"},
    {NORM, STRIDES, "x", {1000, 1}, "x reaches bytes 1024 to 13055, but its buffer has 2176 bytes"},
    {NORM, STRIDES, "x", {-1000, 1}, "x reaches bytes -10976 to"},
    {NORM, STRIDES, "mean", {0}, "mean has shape 4 and strides 0, but an output must not overlap itself"},
    {NORM, OFFSET, "x", {-4}, "x has offset -4"},
    {NORM, OFFSET, "y", {2}, "y has offset 2, but f32 needs a multiple of 4 bytes"},
    {NORM, OFFSET, "y", {2052}, "y reaches bytes 2052 to 2179, but its buffer has 2176 bytes"},
    {NORM, MISSING, "x", {0}, "x is required, but missing"},
    {NORM, MISSING, "y", {0}, "y is required, but missing"},
    {NORM, NO_BUFFER, "bias", {0}, "bias has no buffer, but is not empty"},
    {NORM, INTO_FIRST_TENSOR, "y", {4}, "y overlaps x, but must be the very same view or share no memory"},
    {NORM, INTO_FIRST_TENSOR, "mean", {124}, "mean overlaps x, but must share no memory"},
    {NORM, SCALAR, "normalized_rank", {0}, "normalized_rank is 0, but must be from 1 to the rank of x, which is 2"},
    {NORM, SCALAR, "normalized_rank", {3}, "normalized_rank is 3"},
    {NORM, SCALAR, "epsilon", {-1e-5}, "epsilon is -1e-05, but must be 0 or more"},
    {NORM, SCALAR, "epsilon", {NAN}, "epsilon is nan, but must be finite"},
    {BACKWARD, MISSING, "rstd", {0}, "layer_norm_backward: rstd is required"},
    {BACKWARD, FIRST_EXTENT, "dy", {2}, "dy has shape 2x8, but must have 4x8"},
    {BACKWARD, INTO_FIRST_TENSOR, "dbias", {0}, "dbias overlaps dy"},

    {"add_update dst=f32:2x2", STRIDES, "dst", {1, -1}, "strides 1,-1, but an output must not overlap itself"},
    {"add_update dst=f32:2x3", STRIDES, "dst", {4, 2}, "strides 4,2, but an output must not overlap itself"},
    {"add_update dst=f32:2x3", STRIDES, "dst", {3, 0}, "strides 3,0, but an output must not overlap itself"},
    {"add_update dst=f32:2x3", STRIDES, "dst", {2, 1}, "strides 2,1, but an output must not overlap itself"},
    {"add_update dst=f32:257x257 delta=dst", STRIDES, "delta", {1, 257}, "dst overlaps delta"},
    {"add_update dst=f32:2x3", FIRST_EXTENT, "dst", {1}, "delta has shape 2x3, but must broadcast to 1x3"},
    {"add_update dst=f32:3", TYPE, "delta", {OCELLUS_I32}, "delta is i32, but must be f32, f16 or bf16 when dst is f32"},
    {"add_update dst=f16:3", TYPE, "delta", {OCELLUS_BF16}, "delta is bf16, but must be f16 when dst is f16"},
    {"add_update dst=i32:3", TYPE, "delta", {OCELLUS_F32}, "delta is f32, but must be i32 when dst is i32"},
    {"add_update dst=f32:3", SCALAR, "bias", {1e39}, "bias is 1e+39, but must be within the range of f32"},
    {"add_update dst=i32:3", SCALAR, "alpha", {0.5}, "alpha is 0.5, but must be a whole number"},
    {"add_update dst=i64:3", SCALAR, "beta", {0x1p54}, "beta is 18014398509481984, but must be a whole number"},
    {"add_update dst=u8:3", SCALAR, "bias", {NAN}, "bias is nan, but must be a whole number"},

    {LRN, SCALAR, "size", {0}, "lrn: size is 0, but must be 1 or more"},
    {LRN, SCALAR, "k", {INFINITY}, "k is inf, but must be finite"},
    {LRN, SCALAR, "alpha", {NAN}, "alpha is nan"},
    {LRN, SCALAR, "beta", {1e300}, "beta is 1e+300"},
    {LRN, SCALAR, "axis", {3}, "axis is 3, but x has rank 3"},
    {"lrn_backward x=f32:2x3x4", SCALAR, "axis", {-4}, "axis is -4, but x has rank 3"},
    {LRN, INTO_FIRST_TENSOR, "y", {0}, "y overlaps x, but must share no memory"},

    {UNIFORM, SCALAR, "low", {1}, "low is 1, but must be below high, which is 1"},
    {UNIFORM, SCALAR, "high", {-2}, "low is 0, but must be below high, which is -2"},
    {UNIFORM, SCALAR, "low", {NAN}, "low is nan, but must be finite"},
    {"random_uniform y=f16:9", SCALAR, "high", {1e5}, "high is 100000, but must be finite and within the range"},
    {"random_uniform y=bf16:9", SCALAR, "low", {0.999}, "low is 0.999 and high is 1, but bf16 has no value between"},
    {UNIFORM, STREAM, "y", {0x1p48}, "rng has stream 281474976710656, but streams are below 2^48"},
    {UNIFORM, POSITION_FROM_END, "y", {8}, "and 9 more would pass 2^64 - 1"},
    {GAUSSIAN, SCALAR, "std", {-3}, "std is -3, but must be 0 or more"},
    {GAUSSIAN, SCALAR, "std", {1e38}, "std is 1e+38, but must be small enough"},
    {GAUSSIAN, SCALAR, "mean", {INFINITY}, "mean is inf"},
    {DROPOUT, SCALAR, "probability", {1.5}, "probability is 1.5, but must be from 0 to 1"},
    {DROPOUT, SCALAR, "probability", {-0.1}, "probability is -0.1"},
    {DROPOUT, SCALAR, "probability", {NAN}, "probability is nan"},
    {DROPOUT, SCALAR, "probability", {-1}, "must be set to a number from 0 to 1"},
    {DROPOUT, TYPE, "mask", {OCELLUS_I8}, "mask is i8, but must be u8"},
    {"dropout_backward dy=f32:9 probability=0.5", SCALAR, "probability", {2}, "probability is 2"},
    {"random_gamma y=f32:4x3", FIRST_EXTENT, "shape", {2}, "shape has shape 2x3, but must broadcast to 4x3"},
    {"random_beta y=f32:4x3", MISSING, "beta", {0}, "beta is required"},
    {"random_poisson y=i32:4", TYPE, "y", {OCELLUS_U8}, "y is u8, but must be f32, f16, bf16, i32 or i64"},
    {"random_poisson y=i32:4", TYPE, "rate", {OCELLUS_I32}, "rate is i32, but must be f32, f16 or bf16"},
    {"random_permutation y=u8:129", TYPE, "y", {OCELLUS_I8}, "y is i8, which holds every index only up to 127, but must hold 128"},
    {"random_permutation y=i16:2050", TYPE, "y", {OCELLUS_F16}, "only up to 2048, but must hold 2049"},
    {"random_permutation y=i32:4", RANK, "y", {0}, "y has rank 0, but must have rank 1"},
    {LRN, SCALAR, "size", {0x1p61}, "but must be at most 2^53"},
    {"shuffle x=f32:4", RANK, "x", {0}, "x has rank 0, but must have an axis"},
    {"shuffle x=f32:4x2 indices", FIRST_EXTENT, "indices", {3}, "must have 4, the first axis of x"},
    {"shuffle x=f32:4x2", INTO_FIRST_TENSOR, "y", {0}, "y overlaps x, but must share no memory"},
    {"shuffle_backward dy=f32:4x2", TYPE, "indices", {OCELLUS_F32}, "indices is f32, but must be i32 or i64"},
    {"random_categorical weights=f32:4x5 y=i32:4x2", FIRST_EXTENT, "y", {3}, "y has shape 3x2, but must have that of weights, 4x5"},
    {"random_categorical weights=f32:5 y=i32:2", RANK, "weights", {0}, "weights has rank 0"},

    {"unary x=4 function=abs", SCALAR, "function", {-1}, "function is -1"},
    {"unary_backward x=4 function=relu", SCALAR, "function", {OCELLUS_UNARY_EXP}, "function is 8, but must be one of relu, gelu, gelu_tanh, silu, sigmoid, tanh, hard_swish"},
    {"binary y=i32:4 function=add", SCALAR, "function", {OCELLUS_BINARY_DIVIDE}, "y is i32, but must be a float when function is divide"},
    {"binary y=4 function=add", FIRST_EXTENT, "b", {2}, "b has shape 2, but must broadcast to 4"},
    {"copy y=f32:4 x=i32", INTO_FIRST_TENSOR, "y", {0}, "y overlaps x"},
    {"fill y=u8:4", SCALAR, "value", {256}, "value is 256, but must be a whole number that y's type holds"},
    {"fill y=i8:4", SCALAR, "value", {-129}, "value is -129"},
    {"fill y=i32:4", SCALAR, "value", {0.5}, "value is 0.5"},
    {"fill y=f32:4", SCALAR, "value", {1e39}, "within the range of f32"},
    {GATHER, RANK, "x", {0}, "gather: x has rank 0"},
    {GATHER, TYPE, "y", {OCELLUS_BF16}, "y is bf16, but must be f32 or f16 when x is f16"},
    {GATHER, FIRST_EXTENT, "y", {2}, "y has shape 2x4, but must have 3x4"},
    {"gather x=1x1x1x1x1 indices=1x1x1x1", RANK, "indices", {5}, "have 9 axes together, but y can have 8"},
    {"softmax x=4", SCALAR, "log", {2}, "log is 2, but must be one of 0, 1"},
    {"softmax x=4", SCALAR, "axis", {1}, "axis is 1, but x has rank 1"},
    {REDUCE, RANK, "y", {1}, "y has shape 1, but must have that of x, 3x4, with 1 on the reduced axes"},
    {REDUCE, FIRST_EXTENT, "x", {0}, "x has shape 0x4, but there is no max of nothing"},
    {REDUCE, TYPE, "y", {OCELLUS_I32}, "y is i32, but must be f32 when x is f32"},
    {REDUCE, SCALAR, "function", {OCELLUS_REDUCE_ARGMAX}, "y is f32, but must be i32 or i64 for argmax"},
    {"reduce x=3x4 y=i32:3x1 function=argmax", FIRST_EXTENT, "y", {1}, "but argmax reduces one axis"},
    {MATMUL, RANK, "b", {1}, "matmul: b has rank 1, but must have at least the two axes of a matrix"},
    {MATMUL, FIRST_EXTENT, "b", {3}, "a has shape 2x3x4 and b has 3x4x5, but their batch axes must broadcast"},
    {"matmul a=3x4 b=4x5", FIRST_EXTENT, "b", {3}, "but b must have a row for each column of a"},
    {MATMUL, FIRST_EXTENT, "c", {1}, "c has shape 1x3x5, but must have 2x3x5"},
    {MATMUL, TYPE, "b", {OCELLUS_F32}, "b is f32, but must be f16 when a is f16"},
    {MATMUL, TYPE, "bias", {OCELLUS_I32}, "bias is i32, but must be f32, f16 or bf16"},
    {MATMUL, SCALAR, "activation", {OCELLUS_UNARY_LOG}, "activation is 9, but must be one of none, relu,"},
    {MATMUL, INTO_FIRST_TENSOR, "c", {0}, "c overlaps a"},
    {CONVOLUTION, RANK, "x", {2}, "convolution: x has rank 2, but must have a batch, channels and one to three spatial axes"},
    {CONVOLUTION, RANK, "weight", {3}, "but they must have the same rank"},
    {CONVOLUTION, SCALAR, "stride", {0}, "stride[0] is 0, but must be from 1 to 2^24"},
    {CONVOLUTION, SCALAR, "dilation", {16777217}, "dilation[0] is 16777217, but must be from 1 to 2^24"},
    {CONVOLUTION, SCALAR, "padding_after", {-1}, "padding_after[0] is -1, but must be from 0 to 2^24"},
    {CONVOLUTION, SCALAR, "dilation", {3}, "x has shape 2x4x5x7, but axis 2 with its padding of 0 and 0 must hold a window of 3 with dilation 3"},
    {CONVOLUTION, SCALAR, "padding_before", {1}, "y has shape 2x6x3x6, but must have 2x6x4x6, the convolution with weight of x"},
    {CONVOLUTION, SCALAR, "groups", {0}, "groups is 0, but must be 1 or more"},
    {CONVOLUTION, SCALAR, "groups", {4}, "x has shape 2x4x5x7, weight has 6x2x3x2 and groups is 4, but groups must divide"},
    {CONVOLUTION, SCALAR, "groups", {1}, "but the weight's second axis must be the image's channels / groups"},
    {CONVOLUTION, SCALAR, "activation", {OCELLUS_UNARY_LOG}, "activation is 9, but must be one of none, relu,"},
    {CONVOLUTION, SCALAR, "precision", {2}, "precision is 2, but must be one of strict, relaxed"},
    {CONVOLUTION, TYPE, "weight", {OCELLUS_F32}, "weight is f32, but must be f16 when x is f16"},
    {CONVOLUTION, TYPE, "bias", {OCELLUS_BF16}, "bias is bf16, but must be f32 or f16 when weight is f16"},
    {CONVOLUTION, TYPE, "residual", {OCELLUS_F32}, "residual is f32, but must be f16 when x is f16"},
    {CONVOLUTION, FIRST_EXTENT, "bias", {4}, "bias has shape 4, but must have 6, the output channels"},
    {CONVOLUTION, FIRST_EXTENT, "residual", {1}, "residual has shape 1x6x3x6, but must have 2x6x3x6"},
    {CONVOLUTION, INTO_FIRST_TENSOR, "y", {0}, "y overlaps x"},
    {GRADIENTS, MISSING, "weight", {0}, "convolution_backward: weight is required for dx, but missing"},
    {GRADIENTS, MISSING, "x", {0}, "x is required for dweight, but missing"},
    {GRADIENTS, FIRST_EXTENT, "dx", {1}, "dx has shape 1x4x5x7, but must have 2x4x5x7, the shape of x"},
    {GRADIENTS, FIRST_EXTENT, "dweight", {1}, "dweight has shape 1x4x3x2, but must have 6x4x3x2, the shape of weight"},
    {GRADIENTS, FIRST_EXTENT, "dy", {1}, "dy has shape 1x6x3x6, but must have 2x6x3x6, the convolution of dx with dweight"},
    {GRADIENTS, FIRST_EXTENT, "dbias", {1}, "dbias has shape 1, but must have 6, the channels of dy"},
    {GRADIENTS, RANK, "dy", {3}, "dx has rank 4, but must have dy's rank of 3"},
    {GRADIENTS, TYPE, "dweight", {OCELLUS_BF16}, "dweight is bf16, but must be f32 or f16 when dy is f16"},
    {GRADIENTS, TYPE, "dbias", {OCELLUS_BF16}, "dbias is bf16, but must be f32 or f16 when dy is f16"},
    {GRADIENTS, TYPE, "weight", {OCELLUS_F32}, "weight is f32, but must be f16 when dy is f16"},
    {TRANSPOSE, SCALAR, "stride", {3}, "convolution_transpose: y has shape 2x3x12, but axis 2 must be from 15 to 17 for x's extent of 5"},
    {TRANSPOSE, FIRST_EXTENT, "weight", {3}, "x has shape 2x4x5, but must have 2x3x5"},
    {TRANSPOSE, FIRST_EXTENT, "bias", {4}, "bias has shape 4, but must have 3"},
    {ATTENTION, RANK, "k", {3}, "attention: k has rank 3, but must have 4 axes"},
    {ATTENTION, FIRST_EXTENT, "k", {3}, "but the batch of k must be that of q, or 1"},
    {ATTENTION, FIRST_EXTENT, "v", {1}, "but k and v must have the same batch, heads and length"},
    {ATTENTION, TYPE, "v", {OCELLUS_F16}, "v is f16, but must be f32 when k is f32"},
    {ATTENTION, TYPE, "mask", {OCELLUS_I8}, "mask is i8, but must be f32, f16, bf16 or u8"},
    {ATTENTION, TYPE, "key_lengths", {OCELLUS_I64}, "key_lengths is i64, but must be i32"},
    {ATTENTION, FIRST_EXTENT, "key_lengths", {1}, "key_lengths has shape 1, but must have 2, the batch of q"},
    {ATTENTION, TYPE, "logsumexp", {OCELLUS_F16}, "logsumexp is f16, but must be f32"},
    {ATTENTION, RANK, "logsumexp", {2}, "logsumexp has shape 2x4, but must have 2x4x3, the leading axes of q"},
    {ATTENTION, SCALAR, "softcap", {-1}, "softcap is -1, but must be 0, or from 1e-18 to 1e18"},
    {ATTENTION, SCALAR, "softcap", {INFINITY}, "softcap is inf, but must be 0, or from"},
    {ATTENTION, SCALAR, "softcap", {NAN}, "softcap is nan, but must be 0, or from"},
    {ATTENTION, FIRST_EXTENT, "mask", {2}, "mask has shape 2x5, but must broadcast to 2x4x3x5"},
    {ATTENTION, SCALAR, "scale", {INFINITY}, "scale is inf, but must be finite"},
};

// A later release may know these.
static const refusal unknowns[] = {
    {NORM, TYPE, "weight", {99}, "weight has dtype 99, which is no ocellus_dtype"},
    {"unary x=4 function=abs", SCALAR, "function", {14}, "unary: function is 14, but must be one of relu,"},
    {MATMUL, SCALAR, "activation", {14}, "activation is 14"},
};
// clang-format on

static void change_tensor(problem *call, int t, const refusal *r) {
    ocellus_tensor *tensor = &call->tensors[t];
    int64_t value = (int64_t)r->values[0];
    if (r->kind == TYPE)
        tensor->dtype = (ocellus_dtype)value;
    if (r->kind == RANK)
        tensor->rank = (int)value;
    if (r->kind == FIRST_EXTENT)
        tensor->shape[0] = value;
    for (int axis = 0; r->kind == STRIDES && axis < 2; axis++)
        tensor->strides[axis] = (int64_t)r->values[axis];
    if (r->kind == OFFSET)
        tensor->offset = value;
    if (r->kind == MISSING)
        call->present &= ~BIT(t);
    if (r->kind == NO_BUFFER)
        tensor->buffer = NULL;
    if (r->kind == INTO_FIRST_TENSOR) {
        tensor->buffer = call->tensors[0].buffer;
        tensor->offset = call->tensors[0].offset + value;
    }
    if (r->kind == STREAM)
        call->rng.stream = (uint64_t)value;
    if (r->kind == POSITION_FROM_END)
        call->rng.offset = UINT64_MAX - (uint64_t)value;
}

static void expect_unchanged(fixture *f) {
    ck_assert_mem_eq(&f->rng, &f->call.rng, sizeof f->rng);
    MUST(fixture_download(f, true));
    for (const fixture_memory *m = f->memory; m < f->memory + MAX_TENSORS; m++)
        ck_assert(m->size == 0 || memcmp(m->after, m->before, m->size) == 0);
}

static void expect_refusal(const refusal *r, ocellus_status status) {
    fixture f = fixture_of(r->line);
    for (EACH_SCALAR(s, f.call.op))
        if (r->kind == SCALAR && strcmp(f.call.op->scalars[s].name, r->field) == 0)
            f.call.scalars[s] = r->values[0];
    if (r->kind != SCALAR)
        change_tensor(&f.call, fixture_field(&f, before(&f, r->field)), r);
    FAILS(fixture_call(&f), status, r->message);
    expect_unchanged(&f);
}

TEST_LOOP(a_bad_call_is_refused_and_changes_nothing, COUNT_OF(refusals)) {
    expect_refusal(&refusals[_i], OCELLUS_INVALID);
}

TEST_LOOP(an_unknown_type_or_function_is_unsupported, COUNT_OF(unknowns)) {
    expect_refusal(&unknowns[_i], OCELLUS_UNSUPPORTED);
}

TEST_LOOP(null_and_uninitialised_arguments_are_refused, CATALOG_SIZE) {
    const descriptor *op = catalog[_i].op;
    fixture f = fixture_of(catalog[_i].cases->checks[0]);
    any_args args = fixture_args(&f);
    REFUSED(dispatch(NULL, op, &args), format("%s: ctx is NULL", op->name).chars);
    REFUSED(dispatch(context(), op, NULL), "args is NULL");
    REFUSED(dispatch(context(), op, &(any_args){0}), "struct_size 0; start the struct from its");
    if (op->rng_offset) {
        args.words[op->rng_offset / sizeof args.words[0]] = 0;
        REFUSED(dispatch(context(), op, &args), "rng is required");
    }
    expect_unchanged(&f);
}

// Other tests go past the public functions, straight to the descriptors.
TEST(each_public_function_is_its_own_operators) {
#define OPERATOR(name)                                                                             \
    REFUSED(ocellus_##name(context(), NULL), #name ": args is NULL");                              \
    ck_assert_int_eq(strncmp(ocellus_last_error(), #name ":", sizeof #name), 0);
#include "ops/list.def"
#undef OPERATOR
}

TEST(a_later_releases_struct_is_accepted_unless_it_asks_for_more) {
    fixture f = fixture_of("add_update dst=f32:3");
    any_args args = fixture_args(&f);
    size_t new_field = args.words[0] / sizeof args.words[0];
    args.words[0] += sizeof args.words[0];
    args.words[new_field] = 1;
    FAILS(dispatch(context(), f.call.op, &args), OCELLUS_UNSUPPORTED, "sets a field at byte 48");
    expect_unchanged(&f);
    args.words[new_field] = 0;
    MUST(dispatch(context(), f.call.op, &args));
    verdict v;
    MUST(judge(&f, 0, &v));
    ck_assert(v.right);
}

TEST(a_call_beyond_the_scratch_limit_is_refused) {
    fixture f = fixture_of("random_permutation y=i32:100000");
    context()->target.scratch_limit = 1000;
    FAILS(fixture_call(&f), OCELLUS_OUT_OF_MEMORY, "but scratch_limit is 1000");
    expect_unchanged(&f);
}
