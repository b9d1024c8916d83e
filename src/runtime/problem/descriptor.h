// The one description of an operator, from which shared code validates, prints, parses, plans and
// tunes its calls.
#pragma once

#include "base/common.h"

#include <ocellus/random.h>

// Each entry of an array counts as a scalar.
enum { MAX_TENSORS = 12, MAX_SCALARS = 24, MAX_PARAMETERS = 8, MAX_VALUES = 16 };

typedef struct problem problem;
struct choice;
typedef struct plan plan;
typedef struct target target;

// An OpenCL C program with its includes resolved, embedded at build time.
typedef struct kernel_source {
    const char *name;
    const char *code;
    uint64_t digest; // Of the code without its comments and spacing.
} kernel_source;

typedef enum tensor_role { INPUT = 1, OUTPUT = 2, IN_PLACE = INPUT | OUTPUT } tensor_role;

// These may stand in a set of types. PRIMARY_TYPE is the type of the operator's primary tensor, and
// is then also the default. PRIMARY_FLOAT is the same if that is a float, and else any float.
enum { PRIMARY_TYPE = BIT(0), PRIMARY_FLOAT = BIT(30) };

// The shape that a tensor must have, given the scalars and the tensors that have no rule.
typedef struct shape_rule {
    void (*derive)(const problem *p, ocellus_tensor *expected); // Sets rank and shape.
    const char *meaning; // Is followed by the primary tensor's name.
    bool per_row;        // It has only the primary tensor's leading axes, so it aligns on the left.
    bool per_column;     // It has only the primary tensor's trailing axes.
} shape_rule;

typedef struct tensor_field {
    const char *name;
    size_t offset; // Of the pointer in the args struct.
    tensor_role role;
    unsigned types;
    const shape_rule *shape; // NULL if the shape is free.
    bool broadcasts;         // The shape need only broadcast to the rule's.
    bool optional;
    bool is_table;      // Each row of the problem reads one index of its first axis.
    bool may_be_packed; // Variants can use a packed copy of it, so it matters if it is constant.
    unsigned may_be;    // For an output, BIT(index) of each input whose very view it may be.
} tensor_field;

typedef enum scalar_kind { REAL /* double */, INTEGER /* int64_t */ } scalar_kind;

typedef struct scalar_field {
    const char *name;
    size_t offset;
    scalar_kind kind;
    int length; // Of an array, whose entries take that many places among the scalars; else 0.
    bool keyed; // Its value decides speed, so a choice for one value says nothing of another.

    // For one that selects: the names of all values, and BIT(value) of each that is allowed.
    const char *const *words;
    int word_count;
    unsigned allowed;

    const char *macro; // If not NULL, kernels get its value as a build option of this name.
} scalar_field;

#define FIELD(args_type, field) .name = #field, .offset = offsetof(args_type, field)

#define ARRAY_FIELD(args_type, field)                                                              \
    .length = COUNT_OF(((args_type *)0)->field), FIELD(args_type, field)

// A `const char *` in the args struct. An operator may have one, which is required and is keyed.
typedef struct text_field {
    const char *name;
    size_t offset;

    // Optional. Checks the text against the tensors, and may set the problem's code.
    ocellus_status (*translate)(problem *p);
} text_field;

// A tunable number, with its legal values in rising order.
typedef struct parameter {
    const char *name;
    int count;
    int values[MAX_VALUES];
} parameter;

#define PARAMETER(name, ...)                                                                       \
    {                                                                                              \
        name, COUNT_OF(((int[]){__VA_ARGS__})), {                                                  \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

typedef enum device_kind { FOR_CPUS = 1, FOR_GPUS = 2, FOR_ANY = FOR_CPUS | FOR_GPUS } device_kind;

// Something that a variant cannot run without, such as an extension or a vendor's instruction.
typedef struct requirement {
    const char *what; // Reads on from "it needs".
    bool (*is_met)(const target *on);
} requirement;

// One strategy for an operator. Its name and its parameters' names are written to users' files.
typedef struct variant {
    const char *name;
    const parameter *parameters[MAX_PARAMETERS + 1]; // Ends with NULL.

    // Sets each parameter to a good value, which is then rounded down to a legal one. Returns
    // whether the variant is a good guess for this problem, on a device that it is made for.
    bool (*suggest)(const problem *p, const target *on, int64_t *values);

    // Adds the launches, or returns false to decline.
    bool (*plan)(plan *out, const int *values);

    device_kind made_for;     // It is the guess on no other kind, but may be tuned there.
    const requirement *needs; // NULL if it runs on any device.

    // 0 for the variants of an operator's first release. One that is added later takes a number
    // above all others of its operator, which tells it from those that a stored choice was measured
    // against.
    int generation;

    // It has not passed `check` on the hardware that it is made for. So it is never the guess, and
    // only the tuner, which compares its results with the reference, may choose it.
    bool is_unproven;
} variant;

enum { COUNTS_BATCH = 1, COUNTS_LENGTH = 2 };

// An axis whose extent a program changes from call to call. Tensors with a shape rule follow it.
typedef struct varying_axis {
    unsigned counts;
    int axis;
    unsigned
        tensors; // BIT(index) of each that has it, or 0 for all that match the primary one there.
} varying_axis;

typedef struct descriptor {
    const char *name;
    const kernel_source *source; // NULL if its plans only hold other operators' plans.
    const struct descriptor *const
        *children; // Those operators, ending with NULL, if there are any.

    const void *defaults; // The args struct as its _INIT macro leaves it.
    size_t first_size;    // The struct's size in its first release.

    // Each list ends with an entry that has no name. Kernels know the fields by the same indices.
    tensor_field tensors[MAX_TENSORS + 1];
    scalar_field scalars[MAX_SCALARS + 1];
    text_field text;
    int primary; // The tensor that the others' shapes and types follow.

    // Of the pointer to an ocellus_rng in the args struct, or 0 if there is none. A call advances
    // it by one for each element of the primary tensor, or for each row if it draws rows.
    size_t rng_offset;
    bool draws_rows;

    // Arithmetic limits its speed, so a copy's speed says nothing of what tuning could gain.
    bool is_compute_bound;

    // For ocellus_prepare, and ends with an empty entry. If it is NULL, any one of the primary
    // tensor's axes may vary, except for the last.
    const varying_axis *varying;

    // Optional. Checks the scalars, and the tensors that have no shape rule. It may check the
    // others' types, and is called with and without those tensors.
    ocellus_status (*check)(const problem *p);

    // Fills the layout and the kernels' scalars of a valid problem.
    void (*arrange)(problem *p);

    // Optional. BIT(index) of each input that the formula does not read with these scalars.
    unsigned (*unread)(const problem *p);

    // Optional. BIT(index) of each IN_PLACE tensor that is only read with these scalars.
    unsigned (*unwritten)(const problem *p);

    // Optional. The tuner makes smaller problems by cutting all extents to a limit. If that breaks
    // a rule between the tensors without a shape rule, this cuts them further until it holds.
    void (*mend_shapes)(problem *p);

    // Optional. Plans a choice in place of its variant, for an operator that has the variants of a
    // child and passes the choice on.
    bool (*plan)(plan *out, const struct choice *c);

    // Ends with NULL. The guess is the first that suggests itself and accepts. The last one must
    // accept every problem, also with each parameter at its least value, if scratch allows.
    const variant *const *variants;
} descriptor;

static inline int scalar_length(const scalar_field *field) {
    return field->length > 0 ? field->length : 1;
}

// For loops over a descriptor's lists.
#define EACH_TENSOR(t, op)                                                                         \
    int t = 0;                                                                                     \
    (op)->tensors[t].name;                                                                         \
    (t)++
#define EACH_SCALAR(s, op)                                                                         \
    int s = 0;                                                                                     \
    (op)->scalars[s].name;                                                                         \
    (s) += scalar_length(&(op)->scalars[s])
