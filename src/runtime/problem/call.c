#include "runtime/problem/call.h"

#include "base/error.h"
#include "base/sized_struct.h"
#include "runtime/tensor/geometry.h"
#include "runtime/tensor/overlap.h"

static ocellus_status check_access(const problem *call, int t, cl_mem_flags flags) {
    const tensor_field *field = &call->op->tensors[t];
    if ((flags & CL_MEM_READ_ONLY) && problem_writes(call, t))
        return INVALID("%s is written, but its buffer is CL_MEM_READ_ONLY", field->name);
    if ((flags & CL_MEM_WRITE_ONLY) && problem_reads(call, t))
        return INVALID("%s is read, but its buffer is CL_MEM_WRITE_ONLY", field->name);
    return OCELLUS_OK;
}

// OpenCL leaves undefined a kernel's use of two buffers that share memory, if it writes to one. So
// then all tensors in that memory are passed as views of the buffer that they are parts of.
static void untangle(problem *call, const buffer_facts *facts, int output, int other) {
    cl_mem root = facts[output].root;
    if (call->tensors[output].buffer == call->tensors[other].buffer ||
        larger(facts[output].origin, facts[other].origin) >=
            smaller(facts[output].end, facts[other].end))
        return;
    for (EACH_PRESENT(t, call)) {
        if (facts[t].root != root || call->tensors[t].buffer == root)
            continue;
        call->tensors[t].buffer = root;
        call->tensors[t].offset += facts[t].origin;
        call->layout.offset[t] += facts[t].origin;
    }
}

static ocellus_status check_pair(problem *call, const buffer_facts *facts, int output, int other) {
    untangle(call, facts, output, other);
    const ocellus_tensor *a = &call->tensors[output];
    const ocellus_tensor *b = &call->tensors[other];
    if (a->buffer != b->buffer)
        return OCELLUS_OK;
    const tensor_field *fields = call->op->tensors;
    bool may_be_same = fields[output].may_be & BIT(other);
    if (may_be_same && is_same_view(a, b)) {
        call->same_as[output] |= BIT(other);
        return OCELLUS_OK;
    }
    if (!overlaps(a, b))
        return OCELLUS_OK;
    return INVALID("%s overlaps %s, but must %s", fields[output].name, fields[other].name,
                   may_be_same ? "be the very same view or share no memory with it"
                               : "share no memory with it");
}

ocellus_status call_check_buffers(const keeper *owner, problem *call) {
    buffer_facts facts[MAX_TENSORS] = {0};
    for (EACH_PRESENT(t, call)) {
        const tensor_field *field = &call->op->tensors[t];
        if (geometry_count(&call->tensors[t]) == 0) {
            call->tensors[t].buffer = NULL;
            continue;
        }
        TRY(buffer_check(owner->context, field->name, &call->tensors[t], &facts[t]));
        TRY(check_access(call, t, facts[t].flags));
        if (problem_writes(call, t))
            TRY(constants_admit_write(field->name, &call->tensors[t], &facts[t]));
        if (field->may_be_packed && constants_cover(owner, &call->tensors[t], &facts[t]))
            call->constant |= BIT(t);
        call->misalignment[t] = facts[t].misalignment;
        call->write_only |= facts[t].flags & CL_MEM_WRITE_ONLY ? BIT(t) : 0;
    }
    for (EACH_PRESENT(output, call)) {
        if (!problem_writes(call, output) || !facts[output].root)
            continue;
        for (EACH_PRESENT(other, call))
            if (other != output && facts[other].root == facts[output].root)
                TRY(check_pair(call, facts, output, other));
    }
    return OCELLUS_OK;
}

static void *pointer_at(const void *args, size_t offset) {
    void *pointer = NULL;
    memcpy(&pointer, (const char *)args + offset, sizeof pointer);
    return pointer;
}

ocellus_status problem_from_args(const descriptor *op, const void *args, problem *p) {
    problem_start(p, op, args);
    for (EACH_TENSOR(t, op)) {
        const ocellus_tensor *tensor = pointer_at(args, op->tensors[t].offset);
        if (tensor) {
            p->tensors[t] = *tensor;
            p->present |= BIT(t);
        }
    }
    const char *given = op->text.name ? pointer_at(args, op->text.offset) : NULL;
    if (given)
        TRY(problem_set_text(p, given, strnlen(given, MAX_TEXT_LENGTH + 1)));
    if (op->rng_offset) {
        const ocellus_rng *rng = pointer_at(args, op->rng_offset);
        if (!rng)
            return INVALID("rng is required, but missing");
        p->rng = *rng;
    }
    return problem_prepare(p);
}

ocellus_status call_from_args(const keeper *owner, const descriptor *op, const void *args,
                              problem *call, ocellus_rng **rng) {
    any_args ours;
    TRY(sized_struct_read("args", args, op->first_size, &ours, *(const size_t *)op->defaults));
    TRY(problem_from_args(op, &ours, call));
    if (op->rng_offset)
        *rng = pointer_at(&ours, op->rng_offset);
    return call_check_buffers(owner, call);
}
