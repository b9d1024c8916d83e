#include "runtime/problem/problem.h"

#include "base/error.h"
#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"
#include "runtime/tensor/overlap.h"

#include <inttypes.h>

static void derive_primary_shape(const problem *p, ocellus_tensor *expected) {
    *expected = *problem_primary(p);
}

const shape_rule primary_shape = {.derive = derive_primary_shape, .meaning = "the shape of"};

void problem_start(problem *p, const descriptor *op, const void *args) {
    memset(p, 0, offsetof(problem, packed_scalars) + sizeof(no_scalars));
    p->op = op;
    p->kernel_scalar_bytes = sizeof(no_scalars);
    p->text[0] = '\0';
    for (EACH_SCALAR(s, op)) {
        const void *field = (const char *)args + op->scalars[s].offset;
        for (int i = 0; i < scalar_length(&op->scalars[s]); i++)
            p->scalars[s + i] = op->scalars[s].kind == REAL ? ((const double *)field)[i]
                                                            : (double)((const int64_t *)field)[i];
    }
}

ocellus_status problem_set_text(problem *p, const char *given, size_t length) {
    const char *name = p->op->text.name;
    if (length > MAX_TEXT_LENGTH)
        return INVALID("%s is longer than the limit of %d bytes", name, MAX_TEXT_LENGTH);
    for (size_t i = 0; i < length; i++) {
        int c = strchr(SPACES, given[i]) ? ' ' : (unsigned char)given[i];
        if (c < ' ' || c > '~' || c == '"' || c == '#')
            return INVALID("%s has the byte 0x%02X in column %zu, but must be printable ASCII "
                           "without \" and #",
                           name, c, i + 1);
        p->text[i] = (char)c;
    }
    p->text[length] = '\0';
    return OCELLUS_OK;
}

// A block type passes on only to a field that lists it.
static bool follows_primary(const problem *p, int tensor) {
    unsigned types = p->op->tensors[tensor].types;
    ocellus_dtype primary = problem_primary(p)->dtype;
    return ((types & PRIMARY_TYPE) && (!dtype_is_block(primary) || (types & BIT(primary)))) ||
           ((types & PRIMARY_FLOAT) && dtype_is_float(primary));
}

static unsigned allowed_types(const problem *p, int tensor) {
    unsigned types = p->op->tensors[tensor].types;
    unsigned listed = types & (ALL_TYPES | BLOCK_TYPES);
    if (follows_primary(p, tensor))
        return listed | BIT(problem_primary(p)->dtype);
    return types & PRIMARY_FLOAT ? FLOAT_TYPES : listed;
}

// No type is allowed beside a primary tensor whose own type is not, which is refused later.
ocellus_dtype problem_default_type(const problem *p, int tensor) {
    unsigned allowed = allowed_types(p, tensor);
    return follows_primary(p, tensor) || allowed == 0 ? problem_primary(p)->dtype
                                                      : (ocellus_dtype)lowest_bit(allowed);
}

static ocellus_status check_type(const problem *p, int t) {
    const tensor_field *field = &p->op->tensors[t];
    ocellus_dtype dtype = p->tensors[t].dtype;
    unsigned allowed = allowed_types(p, t);
    if (allowed & BIT(dtype))
        return OCELLUS_OK;
    if (follows_primary(p, t))
        return INVALID("%s is %s, but must be %s when %s is %s", field->name, dtype_name(dtype),
                       dtype_set_text(allowed).chars, p->op->tensors[p->op->primary].name,
                       dtype_name(problem_primary(p)->dtype));
    return INVALID("%s is %s, but must be %s", field->name, dtype_name(dtype),
                   dtype_set_text(allowed).chars);
}

static ocellus_status check_shape(const problem *p, int t) {
    const tensor_field *field = &p->op->tensors[t];
    const ocellus_tensor *tensor = &p->tensors[t];
    ocellus_tensor expected;
    field->shape->derive(p, &expected);
    if (field->broadcasts ? geometry_broadcasts_to(tensor, &expected)
                          : geometry_same_shape(tensor, &expected))
        return OCELLUS_OK;
    return INVALID("%s has shape %s, but must %s %s, %s %s", field->name,
                   geometry_shape_text(tensor).chars, field->broadcasts ? "broadcast to" : "have",
                   geometry_shape_text(&expected).chars, field->shape->meaning,
                   p->op->tensors[p->op->primary].name);
}

static ocellus_status check_tensor(const problem *p, int t) {
    const tensor_field *field = &p->op->tensors[t];
    const ocellus_tensor *tensor = &p->tensors[t];
    if (!problem_has(p, t))
        return field->optional ? OCELLUS_OK : INVALID("%s is required, but missing", field->name);
    TRY(geometry_check(field->name, tensor));
    TRY(check_type(p, t));
    if (field->shape)
        TRY(check_shape(p, t));
    if (problem_writes(p, t) && overlaps_itself(tensor))
        return INVALID("%s has shape %s and strides %s, but an output must not overlap itself",
                       field->name, geometry_shape_text(tensor).chars,
                       geometry_strides_text(tensor).chars);
    return OCELLUS_OK;
}

text scalar_name(const descriptor *op, int place) {
    int s = place;
    while (!op->scalars[s].name)
        s--;
    text name = {0};
    text_add(&name, op->scalars[s].length > 0 ? "%s[%d]" : "%s", op->scalars[s].name, place - s);
    return name;
}

text scalar_words_text(const scalar_field *field) {
    text words = {0};
    for (int value = 0; field->allowed >> value; value++)
        if (field->allowed & BIT(value))
            text_add_item(&words, field->words[value]);
    return words;
}

static ocellus_status check_selection(const problem *p, int s) {
    const scalar_field *field = &p->op->scalars[s];
    double value = p->scalars[s];
    if (!field->words || (value >= 0 && value < 32 && (field->allowed & BIT(value))))
        return OCELLUS_OK;
    // A later release may have more functions, but a flag stays one.
    bool may_be_newer = field->word_count > 2 && value >= field->word_count;
    return FAIL(may_be_newer ? OCELLUS_UNSUPPORTED : OCELLUS_INVALID,
                "%s is %s, but must be one of %s", field->name, text_of_number(value).chars,
                scalar_words_text(field).chars);
}

// A problem keeps its scalars as doubles.
static ocellus_status check_integers(const problem *p, int s) {
    const scalar_field *field = &p->op->scalars[s];
    for (int i = s; field->kind == INTEGER && i < s + scalar_length(field); i++)
        if (!scalar_is_integer(p->scalars[i]))
            return INVALID("%s is %s, but must be at most 2^53 in magnitude",
                           scalar_name(p->op, i).chars, text_of_number(p->scalars[i]).chars);
    return OCELLUS_OK;
}

ocellus_status problem_check_basis(const problem *p) {
    for (EACH_SCALAR(s, p->op)) {
        TRY(check_selection(p, s));
        TRY(check_integers(p, s));
    }
    if (p->op->text.name && !p->text[0])
        return INVALID("%s is required, but missing", p->op->text.name);
    TRY(check_tensor(p, p->op->primary));
    for (EACH_TENSOR(t, p->op))
        if (t != p->op->primary && !p->op->tensors[t].shape)
            TRY(check_tensor(p, t));
    return p->op->check ? p->op->check(p) : OCELLUS_OK;
}

uint64_t problem_draws(const problem *p) {
    return (uint64_t)(p->op->draws_rows ? p->layout.rows : geometry_count(problem_primary(p)));
}

static ocellus_status check_rng(const problem *p) {
    if (p->rng.stream > OCELLUS_RNG_MAX_STREAM)
        return INVALID("rng has stream %" PRIu64 ", but streams are below 2^48", p->rng.stream);
    if (problem_draws(p) > UINT64_MAX - p->rng.offset)
        return INVALID("rng has offset %" PRIu64 ", and %" PRIu64 " more would pass 2^64 - 1",
                       p->rng.offset, problem_draws(p));
    return OCELLUS_OK;
}

ocellus_status problem_prepare(problem *p) {
    TRY(problem_check_basis(p));
    for (EACH_TENSOR(t, p->op))
        if (p->op->tensors[t].shape)
            TRY(check_tensor(p, t));
    if (p->op->text.translate)
        TRY(p->op->text.translate(p));
    p->op->arrange(p);
    return p->op->rng_offset ? check_rng(p) : OCELLUS_OK;
}

bool problem_has_work(const problem *p) {
    for (EACH_PRESENT(t, p))
        if (problem_writes(p, t) && geometry_count(&p->tensors[t]) > 0)
            return true;
    return false;
}

// Counts a broadcast element once.
static double distinct_bytes(const ocellus_tensor *tensor) {
    double bytes = (double)dtype_size(tensor->dtype);
    for (int axis = 0; axis < tensor->rank; axis++)
        if (tensor->strides[axis] != 0 || tensor->shape[axis] == 0)
            bytes *= (double)tensor->shape[axis];
    return bytes;
}

// A row of the layout is one of the table's, or one of its blocks.
static double looked_up_fraction(const problem *p, const ocellus_tensor *table) {
    int64_t rows = dtype_is_block(table->dtype) ? geometry_count(table) : table->shape[0];
    return p->layout.rows < rows ? (double)p->layout.rows / (double)rows : 1;
}

static double bytes_moved(const problem *p, bool reads, bool writes) {
    double bytes = 0;
    for (EACH_PRESENT(t, p)) {
        const ocellus_tensor *tensor = &p->tensors[t];
        double share = p->op->tensors[t].is_table ? looked_up_fraction(p, tensor) : 1;
        int times = (reads && problem_reads(p, t)) + (writes && problem_writes(p, t));
        bytes += share * distinct_bytes(tensor) * times;
    }
    return bytes;
}

double problem_bytes_read(const problem *p) {
    return bytes_moved(p, true, false);
}

double problem_bytes_written(const problem *p) {
    return bytes_moved(p, false, true);
}

double problem_traffic(const problem *p) {
    return bytes_moved(p, true, true);
}
