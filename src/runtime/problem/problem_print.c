#include "runtime/problem/problem_text.h"
#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"
#include "runtime/tensor/overlap.h"

#include <inttypes.h>

const char *const rng_field_names[] = {"seed", "stream", "offset"};

// Of two tensors that are the same view, the primary tensor or else the input is described, and the
// other is given by its name. Returns the one that `t` is given by, or -1.
static int original_of(const problem *p, int t) {
    int primary = p->op->primary;
    int original = -1;
    if (p->same_as[primary] & BIT(t))
        original = primary;
    else if (p->same_as[t] && t != primary)
        original = lowest_bit(p->same_as[t]);
    return original >= 0 && geometry_same_shape(&p->tensors[t], &p->tensors[original]) ? original
                                                                                       : -1;
}

static bool has_channels_last_strides(const ocellus_tensor *tensor) {
    ocellus_tensor moved = geometry_channels_last(tensor);
    return is_same_view(tensor, &moved);
}

// What follows "name=", which is nothing if all of it goes without saying.
static text describe_tensor(const problem *p, int t) {
    const tensor_field *field = &p->op->tensors[t];
    const ocellus_tensor *tensor = &p->tensors[t];
    text out = {0};
    int original = original_of(p, t);
    if (original >= 0) {
        text_add(&out, "%s", p->op->tensors[original].name);
        return out;
    }
    ocellus_tensor expected = {.rank = -1};
    if (field->shape) {
        // As the parser would, since a rule may take a free extent from the tensor itself.
        problem without = *p;
        without.present &= ~BIT(t);
        field->shape->derive(&without, &expected);
    }
    bool needs_shape = !geometry_same_shape(tensor, &expected);
    if (needs_shape || tensor->dtype != problem_default_type(p, t))
        text_add(&out, "%s", dtype_name(tensor->dtype));
    if (needs_shape)
        text_add(&out, ":%s", geometry_shape_text(tensor).chars);
    if (!geometry_is_dense(tensor))
        text_add(&out, "/%s",
                 has_channels_last_strides(tensor) ? CHANNELS_LAST_WORD
                                                   : geometry_strides_text(tensor).chars);
    int64_t past_alignment = (geometry_range(tensor).begin + p->misalignment[t]) % BUFFER_ALIGNMENT;
    if (past_alignment > 0)
        text_add(&out, "+%" PRId64, past_alignment / dtype_alignment(tensor->dtype));
    return out;
}

static void add_tensor(text *line, const problem *p, int t) {
    const tensor_field *field = &p->op->tensors[t];
    text description = describe_tensor(p, t);
    if (description.length > 0)
        text_add(line, " %s=%s", field->name, description.chars);
    else if (field->optional)
        text_add(line, " %s", field->name);
}

// An array is written up to its last entry that is not the default. A lone number stands for all.
static void add_scalar(text *line, const scalar_field *field, const double *values,
                       const double *defaults) {
    int count = scalar_length(field);
    while (count > 0 && values[count - 1] == defaults[count - 1])
        count--;
    bool are_equal =
        memcmp(values, values + 1, (size_t)(scalar_length(field) - 1) * sizeof *values) == 0;
    if (count == 0)
        return;
    count = are_equal ? 1 : (int)larger(count, 2);
    text_add(line, " %s=", field->name);
    for (int i = 0; i < count; i++)
        text_add(line, "%s%s", i > 0 ? "," : "",
                 field->words ? field->words[(int)values[i]] : text_of_number(values[i]).chars);
}

text problem_text(const problem *p) {
    text line = {0};
    text_add(&line, "%s", p->op->name);
    add_tensor(&line, p, p->op->primary);
    for (EACH_PRESENT(t, p))
        if (t != p->op->primary)
            add_tensor(&line, p, t);
    problem defaults;
    problem_start(&defaults, p->op, p->op->defaults);
    if (p->op->text.name)
        text_add(&line, " %s=\"%s\"", p->op->text.name, p->text);
    for (EACH_SCALAR(s, p->op))
        add_scalar(&line, &p->op->scalars[s], &p->scalars[s], &defaults.scalars[s]);
    for (EACH_PRESENT(t, p))
        if (p->constant & BIT(t))
            text_add(&line, "%s%s", t == lowest_bit(p->constant) ? " " CONSTANT_WORD "=" : ",",
                     p->op->tensors[t].name);
    const uint64_t state[] = {p->rng.seed, p->rng.stream, p->rng.offset};
    for (int i = 0; i < RNG_FIELDS; i++)
        if (state[i] != 0)
            text_add(&line, " %s=%" PRIu64, rng_field_names[i], state[i]);
    return line;
}
