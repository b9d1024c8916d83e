// A problem is a call without its data. With buffers in its tensors, it is a call.
#pragma once

#include "base/text.h"
#include "runtime/problem/layout.h"

#include <string.h>

// Buffers start at a multiple of this many bytes, and no kernel cares about more.
enum { BUFFER_ALIGNMENT = 128 };

enum {
    MAX_TEXT_LENGTH = 1000,
    MAX_KERNEL_SCALAR_BYTES = 640,
    MAX_OWN_SIZES = 6,
    MAX_CODE_WORDS = 23
};

struct problem {
    const descriptor *op;
    unsigned present; // BIT(index) of each tensor that is given.
    ocellus_tensor tensors[MAX_TENSORS];
    double scalars[MAX_SCALARS];
    ocellus_rng rng;

    // For an output that is the very same view as an input, BIT(index) of that input.
    unsigned same_as[MAX_TENSORS];

    // For a buffer in the caller's own memory, how far it starts past BUFFER_ALIGNMENT.
    int misalignment[MAX_TENSORS];

    unsigned write_only; // BIT(index) of each tensor whose buffer kernels may not read.
    unsigned constant;   // BIT(index) of each tensor that is constant and may be packed.

    layout layout;

    // What else `arrange` may tell of the problem. Each is 0 otherwise.
    int64_t sizes[MAX_OWN_SIZES]; // Those that decide speed, beside the rows and columns.
    uint64_t size_class;  // Problems that differ in this need other choices, however near in size.
    int64_t table_stride; // Between a table's rows. It moves a row's start, but is in no slot.
    int64_t greatest_index;    // That kernels compute, if padding takes it beyond the tensors.
    double operations;         // Additions and multiplications, if they may outweigh the traffic.
    bool sums_need_first_pass; // Its sums over the rows depend on a pass along each row.
    size_t kernel_scalar_bytes;
    bool has_code;

    // problem_start need not clear these.
    char packed_scalars[MAX_KERNEL_SCALAR_BYTES];
    char text[MAX_TEXT_LENGTH + 1]; // Of the text field.
    int64_t code[MAX_CODE_WORDS];   // What that means, for the build options CODE_0 and so on.
};

#define EACH_PRESENT(t, p)                                                                         \
    int t = next_present(p, 0);                                                                    \
    (t) < MAX_TENSORS;                                                                             \
    (t) = next_present(p, (t) + 1)

static inline int next_present(const problem *p, int from) {
    return from + lowest_bit((p->present | BIT(MAX_TENSORS)) >> from);
}

static inline bool problem_has(const problem *p, int tensor) {
    return (p->present & BIT(tensor)) != 0;
}

static inline bool problem_writes(const problem *p, int tensor) {
    return (p->op->tensors[tensor].role & OUTPUT) &&
           !(p->op->unwritten && (p->op->unwritten(p) & BIT(tensor)));
}

static inline bool problem_reads(const problem *p, int tensor) {
    unsigned unread = p->op->unread ? p->op->unread(p) : 0;
    return (p->op->tensors[tensor].role & INPUT) && !(unread & BIT(tensor));
}

static inline const ocellus_tensor *problem_primary(const problem *p) {
    return &p->tensors[p->op->primary];
}

// A whole number that a double holds exactly, along with all below it.
static inline bool scalar_is_integer(double value) {
    return value >= -0x1p53 && value <= 0x1p53 && value == (double)(int64_t)value;
}

// For `arrange`: gives a problem the `kernel_scalars` that the operator's header defines.
#define COPY_KERNEL_SCALARS(p, given)                                                              \
    do {                                                                                           \
        _Static_assert(sizeof(kernel_scalars) <= MAX_KERNEL_SCALAR_BYTES, "too many scalars");     \
        (p)->kernel_scalar_bytes = sizeof(kernel_scalars);                                         \
        memcpy((p)->packed_scalars, (const kernel_scalars[]){given}, sizeof(kernel_scalars));      \
    } while (0)

// The same, from its named fields.
#define SET_KERNEL_SCALARS(p, ...) COPY_KERNEL_SCALARS(p, ((kernel_scalars){__VA_ARGS__}))

// The random state as kernels take it, once the layout is arranged.
static inline random_state problem_random_state(const problem *p) {
    return (random_state){p->rng.seed, p->rng.stream, (cl_ulong)p->layout.offset[POSITION]};
}

// Starts a problem with no tensors, and with the scalars of an args struct.
void problem_start(problem *p, const descriptor *op, const void *args);

// Sets the text field, with each line break or tab as a space. It must otherwise be printable ASCII
// without the quote and the comment mark of a workload's line.
ocellus_status problem_set_text(problem *p, const char *given, size_t length);

// As "groups", or "stride[1]" for a place within an array.
text scalar_name(const descriptor *op, int place);

// The names that a scalar which selects may have, with commas between.
text scalar_words_text(const scalar_field *field);

// The type that a tensor has unless a problem says otherwise.
ocellus_dtype problem_default_type(const problem *p, int tensor);

// Checks the scalars and the tensors that have no shape rule, so that the rules can be applied.
ocellus_status problem_check_basis(const problem *p);

// Checks all that can be checked without buffers, then arranges the layout.
ocellus_status problem_prepare(problem *p);

// How far a call advances its random state.
uint64_t problem_draws(const problem *p);

bool problem_has_work(const problem *p);

// The bytes that the formula must read, must write, and both, each element once.
double problem_bytes_read(const problem *p);
double problem_bytes_written(const problem *p);
double problem_traffic(const problem *p);

// The rule for a tensor that has the primary tensor's shape.
extern const shape_rule primary_shape;
