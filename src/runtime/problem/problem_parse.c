#include "base/error.h"
#include "runtime/problem/problem_text.h"
#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

// The value that the line gives each field: "" for a bare name, NULL if it is not named.
typedef struct named_values {
    const char *tensors[MAX_TENSORS];
    const char *scalars[MAX_SCALARS];
    const char *text, *constant;
    const char *rng[RNG_FIELDS];
} named_values;

static int find_tensor(const descriptor *op, const char *name) {
    for (EACH_TENSOR(t, op))
        if (text_matches(name, op->tensors[t].name))
            return t;
    return -1;
}

// Sets *slot to `place` if `word` names this field. Otherwise it adds the field to `known`, for the
// message in case no field matches.
static void offer_field(const char *field, const char **place, const char *word, const char ***slot,
                        text *known) {
    if (text_matches(word, field))
        *slot = place;
    else if (!*slot)
        text_add_item(known, field);
}

// The tensors that a line may name as constant.
static text packable_names(const descriptor *op) {
    text names = {0};
    for (EACH_TENSOR(t, op))
        if (op->tensors[t].may_be_packed)
            text_add_item(&names, op->tensors[t].name);
    return names;
}

static ocellus_status find_field(const descriptor *op, const char *name, named_values *values,
                                 const char ***slot) {
    text known = {0};
    for (EACH_TENSOR(t, op))
        offer_field(op->tensors[t].name, &values->tensors[t], name, slot, &known);
    for (EACH_SCALAR(s, op))
        offer_field(op->scalars[s].name, &values->scalars[s], name, slot, &known);
    if (op->text.name)
        offer_field(op->text.name, &values->text, name, slot, &known);
    if (packable_names(op).length > 0)
        offer_field(CONSTANT_WORD, &values->constant, name, slot, &known);
    for (int i = 0; op->rng_offset && i < RNG_FIELDS; i++)
        offer_field(rng_field_names[i], &values->rng[i], name, slot, &known);
    if (*slot)
        return OCELLUS_OK;
    return INVALID("\"%s\" is no field; expected one of %s", name, known.chars);
}

// Ends the next word and returns it, or returns NULL. Spaces between quotes do not end a word.
static char *take_word(char **rest) {
    char *word = *rest + strspn(*rest, SPACES);
    char *end = word;
    for (bool quoted = false; *end && (quoted || !strchr(SPACES, *end)); end++)
        quoted ^= *end == '"';
    *rest = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}

static ocellus_status split_words(const descriptor *op, char **rest, named_values *values) {
    for (char *word; (word = take_word(rest));) {
        char *value = word + strcspn(word, "=");
        if (*value == '=')
            *value++ = '\0';
        const char **slot = NULL;
        TRY(find_field(op, word, values, &slot));
        if (*slot)
            return INVALID("\"%s\" is given twice", word);
        *slot = value;
    }
    return OCELLUS_OK;
}

static ocellus_status read_selection(const scalar_field *field, const char *word, double *scalar) {
    for (int value = 0; field->allowed >> value; value++) {
        if ((field->allowed & BIT(value)) && text_matches(word, field->words[value])) {
            *scalar = value;
            return OCELLUS_OK;
        }
    }
    return INVALID("%s is \"%s\"; expected one of %s", field->name, word,
                   scalar_words_text(field).chars);
}

// Ends the string at the marker, and returns what followed it, or NULL if there is no marker.
static char *cut_at(char *string, char marker) {
    char *found = strchr(string, marker);
    if (!found)
        return NULL;
    *found = '\0';
    return found + 1;
}

static ocellus_status read_number(problem *p, int place, scalar_kind kind, const char *value) {
    if (text_to_number(value, &p->scalars[place]) &&
        (kind == REAL || scalar_is_integer(p->scalars[place])))
        return OCELLUS_OK;
    return INVALID("%s is \"%s\"; expected %s", scalar_name(p->op, place).chars, value,
                   kind == INTEGER ? "a whole number" : "a number");
}

static ocellus_status read_scalar(problem *p, int s, const char *value) {
    const scalar_field *field = &p->op->scalars[s];
    return field->words ? read_selection(field, value, &p->scalars[s])
                        : read_number(p, s, field->kind, value);
}

// A lone number sets all entries. Otherwise those that are left out at the end keep their defaults.
static ocellus_status read_array(problem *p, int s, const char *value) {
    const scalar_field *field = &p->op->scalars[s];
    char copy[MAX_PROBLEM_LENGTH + 1];
    char *entry = memcpy(copy, value, strlen(value) + 1);
    for (int i = 0; entry; i++) {
        if (i == field->length)
            return INVALID("%s is \"%s\"; expected up to %d numbers with commas between",
                           field->name, value, field->length);
        char *next = cut_at(entry, ',');
        TRY(read_number(p, s + i, field->kind, entry));
        entry = next;
    }
    for (int i = 1; i < field->length && !strchr(value, ','); i++)
        p->scalars[s + i] = p->scalars[s];
    return OCELLUS_OK;
}

static ocellus_status read_text(problem *p, const char *value) {
    size_t length = strlen(value);
    if (length < 2 || value[0] != '"' || value[length - 1] != '"')
        return INVALID("%s is %s; expected text between double quotes", p->op->text.name, value);
    return problem_set_text(p, value + 1, length - 2);
}

static ocellus_status read_rng(problem *p, const named_values *values) {
    uint64_t *state[] = {&p->rng.seed, &p->rng.stream, &p->rng.offset};
    for (int i = 0; i < RNG_FIELDS; i++) {
        const char *digits = values->rng[i] ? values->rng[i] : "0";
        errno = 0;
        *state[i] = strtoull(digits, NULL, 10);
        if (!*digits || digits[strspn(digits, DIGITS)] || errno == ERANGE)
            return INVALID("%s is \"%s\"; expected a whole number from 0 to 2^64 - 1",
                           rng_field_names[i], digits);
    }
    return OCELLUS_OK;
}

// Reads up to `most` integers with one of the separators between each two. Returns how many, or -1.
static int read_integers(const char *from, const char *separators, int64_t *numbers, int most) {
    for (int count = 0; count < most; count++) {
        char *end = NULL;
        errno = 0;
        numbers[count] = strtoll(from, &end, 10);
        if (end == from || errno == ERANGE)
            return -1;
        if (*end == '\0')
            return count + 1;
        if (!strchr(separators, *end))
            return -1;
        from = end + 1;
    }
    return -1;
}

// Reads "f32:2x3", "f32", "2x3" or "" into a dense tensor.
static ocellus_status read_type_and_shape(const problem *p, int t, char *type,
                                          ocellus_tensor *tensor) {
    const tensor_field *field = &p->op->tensors[t];
    const char *shape = cut_at(type, ':');
    ocellus_tensor read = {.dtype = problem_default_type(p, t)};
    if (*type && !dtype_find(type, &read.dtype)) {
        if (shape || !(strchr("-0123456789", *type) || text_matches(type, "scalar")))
            return INVALID("%s has type \"%s\"; expected %s", field->name, type,
                           dtype_set_text(ALL_TYPES | BLOCK_TYPES).chars);
        shape = type;
    }
    ocellus_dtype dtype = read.dtype;
    if (!shape && !field->shape)
        return INVALID("%s has no shape; expected something like %s=%s:64x768", field->name,
                       field->name, dtype_name(dtype));
    if (!shape)
        field->shape->derive(p, &read);
    else if (!text_matches(shape, "scalar"))
        read.rank = read_integers(shape, "xX", read.shape, OCELLUS_MAX_RANK);
    if (read.rank < 0)
        return INVALID("%s has shape \"%s\"; expected up to %d extents like 64x768, or scalar",
                       field->name, shape, OCELLUS_MAX_RANK);
    return geometry_dense(field->name, dtype, read.rank, read.shape, tensor);
}

static ocellus_status read_tensor(problem *p, int t, const char *value) {
    const char *name = p->op->tensors[t].name;
    ocellus_tensor *tensor = &p->tensors[t];
    char copy[MAX_PROBLEM_LENGTH + 1];
    memcpy(copy, value, strlen(value) + 1);
    const char *offset = cut_at(copy, '+');
    const char *strides = cut_at(copy, '/');
    TRY(read_type_and_shape(p, t, copy, tensor));
    if (strides && text_matches(strides, CHANNELS_LAST_WORD))
        *tensor = geometry_channels_last(tensor);
    else if (strides &&
             read_integers(strides, ",", tensor->strides, OCELLUS_MAX_RANK) != tensor->rank)
        return INVALID("%s has strides \"%s\"; expected %d whole numbers with commas between, "
                       "or " CHANNELS_LAST_WORD,
                       name, strides, tensor->rank);
    int64_t skipped = 0;
    if (offset && (read_integers(offset, "", &skipped, 1) != 1 || skipped < 0 ||
                   skipped > GEOMETRY_LIMIT / dtype_alignment(tensor->dtype)))
        return INVALID("%s has offset \"%s\"; expected a count of elements", name, offset);
    TRY(geometry_check(name, tensor));
    tensor->offset = skipped * dtype_alignment(tensor->dtype) - geometry_range(tensor).begin;
    p->present |= BIT(t);
    return OCELLUS_OK;
}

// Reads "y=x", with either of the two first.
static ocellus_status read_same_view(problem *p, int t, int other) {
    const tensor_field *fields = p->op->tensors;
    int output = fields[t].may_be & BIT(other) ? t : other;
    int input = t + other - output;
    if (!(fields[output].may_be & BIT(input)))
        return INVALID("%s may not be the same view as %s", fields[t].name, fields[other].name);
    if (!problem_has(p, other))
        return INVALID("%s is the same view as %s, which is not described", fields[t].name,
                       fields[other].name);
    for (EACH_PRESENT(earlier, p))
        if (p->same_as[earlier] & BIT(input))
            return INVALID("%s and %s are both the same view as %s, but outputs must not overlap",
                           fields[earlier].name, fields[output].name, fields[input].name);
    p->tensors[t] = p->tensors[other];
    p->present |= BIT(t);
    p->same_as[output] |= BIT(input);
    return OCELLUS_OK;
}

// Reads either the tensors that have a shape rule, or those that have none.
static ocellus_status read_tensors(problem *p, const named_values *values, bool ruled) {
    const descriptor *op = p->op;
    for (EACH_TENSOR(t, op)) {
        const char *value = values->tensors[t];
        if (problem_has(p, t) || (op->tensors[t].shape != NULL) != ruled)
            continue;
        if (value ? find_tensor(op, value) < 0 : !op->tensors[t].optional)
            TRY(read_tensor(p, t, value ? value : ""));
    }
    return OCELLUS_OK;
}

static ocellus_status read_constant(problem *p, const char *value) {
    char copy[MAX_PROBLEM_LENGTH + 1];
    for (char *name = memcpy(copy, value, strlen(value) + 1), *next; name; name = next) {
        next = cut_at(name, ',');
        int t = find_tensor(p->op, name);
        if (t < 0 || !p->op->tensors[t].may_be_packed)
            return INVALID(CONSTANT_WORD " names \"%s\"; expected %s", name,
                           packable_names(p->op).chars);
        if (!problem_has(p, t))
            return INVALID(CONSTANT_WORD " names %s, which is not described", name);
        p->constant |= geometry_count(&p->tensors[t]) > 0 ? BIT(t) : 0;
    }
    return OCELLUS_OK;
}

static ocellus_status read_fields(problem *p, char **rest) {
    const descriptor *op = p->op;
    named_values values = {0};
    TRY(split_words(op, rest, &values));
    for (EACH_SCALAR(s, op))
        if (values.scalars[s])
            TRY((op->scalars[s].length > 0 ? read_array : read_scalar)(p, s, values.scalars[s]));
    if (values.text)
        TRY(read_text(p, values.text));
    TRY(read_rng(p, &values));
    TRY(read_tensor(p, op->primary,
                    values.tensors[op->primary] ? values.tensors[op->primary] : ""));
    TRY(read_tensors(p, &values, false));
    TRY(problem_check_basis(p));
    TRY(read_tensors(p, &values, true));
    for (EACH_TENSOR(t, op))
        if (values.tensors[t] && !problem_has(p, t))
            TRY(read_same_view(p, t, find_tensor(op, values.tensors[t])));
    if (values.constant)
        TRY(read_constant(p, values.constant));
    return problem_prepare(p);
}

// Whether the text starts with the times sign of a shape. In "y=6 x3=6" that x3 may be a tensor.
static bool starts_with_times(const descriptor *op, const char *next) {
    if (!*next || !strchr("xX", *next))
        return false;
    text word = {0};
    text_add(&word, "%.*s", 1 + (int)strspn(next + 1, DIGITS), next);
    return word.length > 1 ? find_tensor(op, word.chars) < 0
                           : strspn(next + 1 + strspn(next + 1, SPACES), DIGITS) > 0;
}

// Copies a line without the spaces that people leave around punctuation, as in "x = f32: 6 x 8".
static void squeeze(const descriptor *op, const char *line, char *out) {
    static const char punctuation[] = "=:/,+";
    int length = 0;
    for (bool quoted = false; *line; line++) {
        quoted ^= *line == '"';
        if (length > 0 && !quoted && strchr(SPACES, *line)) {
            const char *next = line + strspn(line, SPACES);
            line = next - 1;
            if (*next == '\0' || strchr(punctuation, *next) || strchr(punctuation, out[length - 1]))
                continue;
            bool before_times = strchr(DIGITS, out[length - 1]) && starts_with_times(op, next);
            bool after_times = strchr("xX", out[length - 1]) && strchr(DIGITS, *next);
            if (before_times || after_times)
                continue;
        }
        out[length++] = *line;
    }
    out[length] = '\0';
}

ocellus_status problem_parse(const char *line, const descriptor *const *ops, problem *p) {
    if (strnlen(line, MAX_PROBLEM_LENGTH + 1) > MAX_PROBLEM_LENGTH)
        return INVALID("the problem is longer than the limit of %d bytes", MAX_PROBLEM_LENGTH);
    line += strspn(line, SPACES);
    char name[MAX_PROBLEM_LENGTH + 1];
    size_t length = strcspn(line, SPACES);
    memcpy(name, line, length);
    name[length] = '\0';
    for (int i = 0; ops[i]; i++) {
        if (text_matches(name, ops[i]->name)) {
            char words[MAX_PROBLEM_LENGTH + 1];
            squeeze(ops[i], line + length, words);
            problem_start(p, ops[i], ops[i]->defaults);
            return error_within(ops[i]->name, read_fields(p, &(char *){words}));
        }
    }
    text known = {0};
    for (int i = 0; ops[i]; i++)
        text_add_item(&known, ops[i]->name);
    return INVALID("\"%s\" is no operator; expected one of %s", name, known.chars);
}
