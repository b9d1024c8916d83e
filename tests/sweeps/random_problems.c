// Problems that nobody thought of, made from each operator's descriptor. A failure prints the line
// that reproduces it. FIRST_SEED and SEED_COUNT in the environment ask for other ones, or more, and
// OPERATORS for only those operators whose names have that text in them.
#include "base/hash.h"
#include "ops/convolution/shapes.h"
#include "runtime/problem/problem_text.h"
#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"
#include "support/catalog_size.h"
#include "support/share.h"
#include "support/ways.h"

#include <stdlib.h>

enum { MOST_ELEMENTS = 20000, MOST_DERIVED_ELEMENTS = 100000, DEFAULT_SEED_COUNT = SHARE_COUNT };

static uint64_t state;
static bool draws_types;

static bool one_in(int64_t count) {
    return draw_below(&state, count) == 0;
}

#define ONE_OF(array) (array)[draw_below(&state, COUNT_OF(array))]

static void draw_shape(ocellus_tensor *tensor) {
    static const int64_t extents[] = {1,  1,  2,  3,  4,   5,   7,    16,
                                      17, 31, 33, 64, 100, 257, 1025, 4099};
    tensor->rank = (int)draw_below(&state, one_in(4) ? OCELLUS_MAX_RANK + 1 : 4);
    int64_t count = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        do
            tensor->shape[axis] = ONE_OF(extents);
        while (count * tensor->shape[axis] > MOST_ELEMENTS);
        count *= tensor->shape[axis];
    }
    if (tensor->rank > 0 && one_in(12))
        tensor->shape[draw_below(&state, tensor->rank)] = 0;
}

// Axes in any order, with gaps, backwards, or repeated.
static void draw_strides(ocellus_tensor *tensor, bool may_repeat) {
    int order[OCELLUS_MAX_RANK] = {0};
    bool is_permuted = one_in(2);
    for (int i = 0; i < tensor->rank; i++) {
        int other = is_permuted ? (int)draw_below(&state, i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }
    int64_t stride = 1;
    for (int i = tensor->rank - 1; i >= 0; i--) {
        stride += one_in(4) ? draw_below(&state, 4) : 0;
        tensor->strides[order[i]] = one_in(4) ? -stride : stride;
        stride *= larger(tensor->shape[order[i]], 1);
        if (may_repeat && one_in(6))
            tensor->strides[order[i]] = 0;
    }
}

static bool is_operator(const problem *p, const char *name) {
    return strcmp(p->op->name, name) == 0;
}

static int64_t draw_length(void) {
    return draw_below(&state, one_in(2) ? 5 : 200);
}

static bool is_convolution(const problem *p) {
    return strncmp(p->op->name, "convolution", strlen("convolution")) == 0;
}

static bool is_attention(const problem *p) {
    return is_operator(p, "attention") || is_operator(p, "attention_backward");
}

// The shapes of x, the weight and y, which all of a convolution's free shapes are among.
static ocellus_tensor layer[3];

enum { ANY, DEPTHWISE, POINTWISE, THREE_BY_THREE, KINDS };

static void draw_spatial_axis(problem *p, int64_t kind, int axis) {
    double *entries = p->scalars + axis - FIRST_SPATIAL_AXIS;
    entries[STRIDE] = kind == THREE_BY_THREE || one_in(2) ? 1 : (double)(2 + draw_below(&state, 3));
    entries[DILATION] =
        kind == THREE_BY_THREE || !one_in(3) ? 1 : (double)(2 + draw_below(&state, 3));
    entries[PADDING_BEFORE] = kind == POINTWISE ? 0 : (double)draw_below(&state, 4);
    entries[PADDING_AFTER] = kind == POINTWISE ? 0 : (double)draw_below(&state, 4);
    layer[0].shape[axis] =
        1 + draw_below(&state, axis == layer[0].rank - 1 || kind == THREE_BY_THREE ? 40 : 12);
    layer[1].shape[axis] = kind == POINTWISE        ? 1
                           : kind == THREE_BY_THREE ? 3
                                                    : 1 + draw_below(&state, 5);
    layer[2].shape[axis] =
        window_places(window_axis_of(p, axis), layer[0].shape[axis], layer[1].shape[axis]);
}

// Each axis has window fields of its own. Many layers are depthwise, pointwise or for Winograd.
static void draw_layer(problem *p) {
    int64_t kind = draw_below(&state, KINDS);
    int rank = kind == THREE_BY_THREE ? 4 : 3 + (int)draw_below(&state, 3);
    int64_t groups = kind == DEPTHWISE ? 2 + draw_below(&state, 66)
                     : one_in(4)       ? 2 + draw_below(&state, 3)
                                       : 1;
    int64_t inputs = kind == DEPTHWISE ? 1 : 1 + draw_below(&state, one_in(3) ? 4 : 67 / groups);
    int64_t outputs = kind == DEPTHWISE ? 1 + one_in(4) : 1 + draw_below(&state, 67 / groups);
    int64_t batch = one_in(30) ? 0 : 1 + draw_below(&state, 3);
    p->scalars[GROUPS] = (double)groups;
    layer[0] = (ocellus_tensor){.rank = rank, .shape = {batch, groups * inputs}};
    layer[1] = (ocellus_tensor){.rank = rank, .shape = {groups * outputs, inputs}};
    layer[2] = (ocellus_tensor){.rank = rank, .shape = {batch, groups * outputs}};
    for (int axis = FIRST_SPATIAL_AXIS; axis < rank; axis++)
        draw_spatial_axis(p, kind, axis);
}

static ocellus_tensor shape_in_layer(const problem *p, const char *name) {
    bool is_output = strchr(name, 'y');
    return layer[strstr(name, "weight")                                 ? 1
                 : is_output != is_operator(p, "convolution_transpose") ? 2
                                                                        : 0];
}

// Few, or any number, or the most.
static int64_t draw_up_to(int64_t most) {
    return one_in(3) ? most : draw_below(&state, (one_in(2) ? smaller(most, 16) : most) + 1);
}

// top_k's outputs agree, and have k elements along its axis.
static void draw_kept_shape(const problem *p, int t, ocellus_tensor *like) {
    int axis = (int)p->scalars[0] + (p->scalars[0] < 0 ? like->rank : 0);
    if (problem_has(p, t - 1) && t - 1 != p->op->primary)
        *like = p->tensors[t - 1];
    else if (axis >= 0 && axis < like->rank)
        like->shape[axis] = draw_up_to(like->shape[axis]);
}

static void fit_right_operand(const ocellus_tensor *a, ocellus_tensor *b) {
    for (int axis = 0; axis < b->rank; axis++)
        if (axis == b->rank - 2)
            b->shape[axis] = a->shape[a->rank - 1];
        else if (axis == b->rank - 1 || a->shape[axis] == 1)
            b->shape[axis] = draw_length();
}

// The shape of a tensor that has no rule, from the primary tensor's. It has a fair chance of
// being valid.
static void draw_free_shape(const problem *p, int t, ocellus_tensor *like) {
    int64_t *last = &like->shape[larger(like->rank - 1, 0)];
    if (is_operator(p, "gather") || is_operator(p, "scatter")) {
        draw_shape(like);
    } else if (is_operator(p, "top_k")) {
        draw_kept_shape(p, t, like);
    } else if (is_operator(p, "rotary")) {
        *like = (ocellus_tensor){.rank = 1, .shape = {draw_up_to(*last / 2)}};
    } else if (is_operator(p, "reduce") || is_operator(p, "matmul")) {
        for (int axis = 0; axis < like->rank; axis++)
            like->shape[axis] = one_in(2) ? 1 : like->shape[axis];
        if (is_operator(p, "matmul"))
            fit_right_operand(problem_primary(p), like);
    } else if (is_attention(p) && t == 1) {
        like->shape[0] = one_in(3) ? 1 : like->shape[0];
        like->shape[1] = larger(like->shape[1] / (1 + draw_below(&state, 4)), 1);
        like->shape[0] = one_in(4) ? 1 : like->shape[0];
        like->shape[2] = draw_length();
    } else {
        *like = is_attention(p) ? p->tensors[t - 1] : *like;
        *last = draw_below(&state, 200);
    }
}

static ocellus_dtype draw_type(void) {
    return (ocellus_dtype)(1 + draw_below(&state, one_in(2) ? OCELLUS_I64 : OCELLUS_Q6_K));
}

// Makes a valid problem likely where a tensor has blocks, by stretching the axis that they run
// along.
static void fit_blocks(problem *p, int t, ocellus_dtype dtype, ocellus_tensor *like) {
    ocellus_tensor *primary = &p->tensors[p->op->primary];
    bool is_product = is_operator(p, "matmul");
    if (t == p->op->primary || !dtype_is_block(dtype) || !dtype_is_float(primary->dtype) ||
        smaller(like->rank, primary->rank) <= is_product)
        return;
    int64_t blocks = draw_below(&state, dtype_length(dtype) > SUB_BLOCK ? 4 : 40);
    like->shape[like->rank - 1 - is_product] = blocks;
    ocellus_tensor stretched = *primary;
    stretched.shape[stretched.rank - 1] = blocks * dtype_length(dtype);
    MUST(geometry_dense("", stretched.dtype, stretched.rank, stretched.shape, primary));
    if (one_in(2))
        draw_strides(primary, false);
    primary->offset = -geometry_range(primary).begin;
}

// Returns false if it is too large.
static bool draw_tensor(problem *p, int t) {
    const tensor_field *field = &p->op->tensors[t];
    ocellus_tensor like = *problem_primary(p);
    if (field->shape)
        field->shape->derive(p, &like);
    else if (is_convolution(p))
        like = shape_in_layer(p, field->name);
    else if (t == p->op->primary)
        draw_shape(&like);
    else
        draw_free_shape(p, t, &like);
    if (ocellus_tensor_count(&like) < 0 || geometry_count(&like) > MOST_DERIVED_ELEMENTS)
        return false;
    for (int axis = 0; field->broadcasts && axis < like.rank; axis++)
        like.shape[axis] = one_in(3) ? 1 : like.shape[axis];
    int dropped = field->broadcasts ? (int)draw_below(&state, like.rank + 1) / 2 : 0;
    ocellus_dtype dtype =
        draws_types && (t == p->op->primary || one_in(is_operator(p, "expression") ? 6 : 2))
            ? draw_type()
            : problem_default_type(p, t);
    fit_blocks(p, t, dtype, &like);
    if (geometry_count(problem_primary(p)) > MOST_DERIVED_ELEMENTS)
        return false;
    ocellus_tensor *tensor = &p->tensors[t];
    MUST(geometry_dense(field->name, dtype, like.rank - dropped, like.shape + dropped, tensor));
    if (is_convolution(p) && one_in(2))
        *tensor = geometry_channels_last(tensor);
    else if (one_in(2)) // Indices that repeat would be no permutation.
        draw_strides(tensor, field->role == INPUT && !(field->shape && field->shape->per_row));
    tensor->offset = (one_in(2) ? draw_below(&state, 9) : 0) * dtype_alignment(dtype) -
                     geometry_range(tensor).begin;
    p->present |= BIT(t);
    p->constant |= field->may_be_packed && geometry_count(tensor) > 0 && one_in(2) ? BIT(t) : 0;
    return true;
}

static void draw_scalars(problem *p) {
    static const double reals[] = {0.25, 0.5, 0.75, 1, 1.5, 2, 3};
    static const double wholes[] = {-2, -1, 0, 1, 2, 3, 4, 6, 20};
    for (EACH_SCALAR(s, p->op))
        if (p->op->scalars[s].words)
            p->scalars[s] = draws_types || !p->op->scalars[s].macro
                                ? (double)draw_below(&state, p->op->scalars[s].word_count)
                                : __builtin_ctz(p->op->scalars[s].allowed);
        else if (!one_in(3))
            p->scalars[s] = p->op->scalars[s].kind == REAL ? ONE_OF(reals) : ONE_OF(wholes);
    if (p->op->rng_offset)
        p->rng =
            (ocellus_rng){scramble(state), scramble(state + 1) >> 16, scramble(state + 2) >> 1};
}

static void draw_aliases(problem *p) {
    unsigned taken = 0;
    for (EACH_PRESENT(t, p)) {
        unsigned may_be = p->op->tensors[t].may_be;
        if (!may_be || !one_in(4))
            continue;
        int input = one_in(2) ? __builtin_ctz(may_be) : 31 - __builtin_clz(may_be);
        if (!problem_has(p, input) || (taken & BIT(input)))
            continue;
        taken |= BIT(input);
        if (t == p->op->primary)
            p->tensors[input] = p->tensors[t];
        else
            p->tensors[t] = p->tensors[input];
        p->same_as[t] = BIT(input);
    }
}

static void draw_term(const problem *p, int depth, text *formula) {
    // Each _ stands for a term.
    static const char *const forms[] = {"_ + _",
                                        "_ - _",
                                        "_ * _",
                                        "_ / _",
                                        "(_ + _)",
                                        "(_ - _) * _",
                                        "-_",
                                        "(_ < _)",
                                        "(_ <= _)",
                                        "(_ > _)",
                                        "(_ >= _)",
                                        "(_ == _)",
                                        "(_ != _)",
                                        "where(_ < _, _, _)",
                                        "min(_, _)",
                                        "max(_, _)",
                                        "clamp(_, _, _)",
                                        "pow(_, _)",
                                        "pow(_, 2)",
                                        "sin(_)",
                                        "cos(_)",
                                        "erf(_)",
                                        "floor(_)",
                                        "round(_)",
                                        "relu(_)",
                                        "gelu(_)",
                                        "silu(_)",
                                        "sigmoid(_)",
                                        "tanh(_)",
                                        "exp(_)",
                                        "log(abs(_))",
                                        "sqrt(_)",
                                        "rsqrt(abs(_))"};
    static const char *const numbers[] = {"s0", "s7", "0.1", "3", "1e3"};
    int input = (int)draw_below(&state, 8);
    if (depth == 0 && problem_has(p, input))
        text_add(formula, "x%d", input);
    else if (depth == 0)
        text_add(formula, "%s", ONE_OF(numbers));
    for (const char *c = depth > 0 ? ONE_OF(forms) : ""; *c; c++) {
        if (*c == '_')
            draw_term(p, (int)draw_below(&state, depth), formula);
        else
            text_add(formula, "%c", *c);
    }
}

// Without types, which is for sharing programs, all formulas are one.
static bool draw_formula(problem *p) {
    text formula = format("%s", draws_types ? "" : "y0 = x0 - x1");
    p->present &= draws_types ? ~0U : BIT(0) | BIT(1) | BIT(p->op->primary);
    for (EACH_PRESENT(t, p)) {
        if (!draws_types || !problem_writes(p, t))
            continue;
        text_add(&formula, "%s = ", p->op->tensors[t].name);
        draw_term(p, 4, &formula);
        text_add(&formula, "; ");
    }
    return problem_set_text(p, formula.chars, (size_t)formula.length) == OCELLUS_OK;
}

// Most draws break one of the operator's rules, and are thrown away.
static bool draw_problem(const descriptor *op, problem *p) {
    problem_start(p, op, op->defaults);
    draw_scalars(p);
    p->text[0] = op->text.name ? ' ' : '\0'; // Until the tensors are known.
    p->text[1] = '\0';
    if (is_convolution(p))
        draw_layer(p);
    if (!draw_tensor(p, op->primary))
        return false;
    for (EACH_TENSOR(t, op))
        if (t != op->primary && !op->tensors[t].shape && !(op->tensors[t].optional && one_in(3)) &&
            !draw_tensor(p, t))
            return false;
    if (problem_check_basis(p) != OCELLUS_OK)
        return false;
    for (EACH_TENSOR(t, op))
        if (op->tensors[t].shape && !(op->tensors[t].optional && one_in(3)) && !draw_tensor(p, t))
            return false;
    if (op->text.name && !draw_formula(p))
        return false;
    draw_aliases(p);
    return problem_prepare(p) == OCELLUS_OK && p->operations < 2e6;
}

static way draw_way(const problem *p) {
    way_list ways = all_ways_of(p);
    way w = ways.each[draw_below(&state, ways.count)];
    for (EACH_PARAMETER(i, w.choice.variant)) {
        const parameter *param = w.choice.variant->parameters[i];
        way changed = w;
        changed.choice.values[i] = param->values[draw_below(&state, param->count)];
        w = way_accepts(&changed, p) ? changed : w;
    }
    if (one_in(4))
        w.target.narrow_limit = 0;
    return w;
}

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *value = getenv(name);
    return value ? strtoull(value, NULL, 10) : otherwise;
}

static bool is_wanted(int place) {
    const char *part = getenv("OPERATORS");
    return !part || strstr(catalog[place].op->name, part);
}

static problem problem_for_seed(int place, uint64_t seed) {
    state = hash_string(setting("FIRST_SEED", 0) + seed, catalog[place].op->name);
    problem p;
    for (int draws = 1; !draw_problem(catalog[place].op, &p); draws++)
        REQUIRE(draws < 1000000, "no draw suits %s; teach draw_free_shape its tensors", p.op->name);
    return p;
}

// Going through the text shows that the line does reproduce the problem.
static fixture fixture_through_text(const problem *p) {
    text line = problem_text(p);
    fixture f = fixture_of(line.chars);
    ck_assert_str_eq(problem_text(&f.call).chars, line.chars);
    bool has_empty = false;
    for (EACH_PRESENT(t, p))
        has_empty |= geometry_count(&p->tensors[t]) == 0;
    ck_assert_msg(has_empty ||
                      memcmp(f.call.layout.stride, p->layout.stride, sizeof p->layout.stride) == 0,
                  "%s has lost its strides", line.chars);
    return f;
}

// Nearly each of these compiles a kernel, so they are few, and the seeds are dealt into the shares.
TEST_LOOP(any_types_with_any_choice, CATALOG_SIZE) {
    draws_types = true;
    if (!is_wanted(_i))
        note_assertion();
    bool takes_all = present_share() == ALL_SHARES;
    for (uint64_t seed = takes_all ? 0 : (uint64_t)present_share();
         is_wanted(_i) && seed < setting("SEED_COUNT", DEFAULT_SEED_COUNT);
         seed += takes_all ? 1 : SHARE_COUNT) {
        problem p = problem_for_seed(_i, seed);
        fixture f = fixture_through_text(&p);
        way w = draw_way(&f.call);
        check_way(&f, &w);
        fixture_release(&f);
    }
}

// These share a few kernels, and show that axes are sorted, reversed and merged rightly.
TEST(many_layouts_with_the_plain_variant) {
    draws_types = false;
    int runs = 0;
    for (int place = 0; place < CATALOG_SIZE; place++) {
        for (uint64_t seed = 0;
             is_wanted(place) && seed < 20 * setting("SEED_COUNT", DEFAULT_SEED_COUNT); seed++) {
            problem p = problem_for_seed(place, seed);
            way plain = {choice_of_last_resort(p.op), context()->target};
            ck_assert(way_accepts(&plain, &p));
            if (!way_is_in_share(&plain, &p))
                continue;
            fixture f = fixture_through_text(&p);
            check_way(&f, &plain);
            runs += problem_has_work(&p);
            fixture_release(&f);
        }
    }
    ck_assert_int_gt(runs, 0);
}
