#include "tune/judge.h"

#include "base/error.h"
#include "runtime/tensor/geometry.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct comparer {
    const fixture *fixture;
    host_tensor results[REFERENCE_MAX_FIELDS]; // In the order of the fixture's host tensors.
    verdict *verdict;
} comparer;

// A device may flush what is below f32's normal range to zero.
static double slack(expectation wanted) {
    return wanted.bound + 2 * FLT_MIN;
}

bool float_agrees(ocellus_dtype dtype, double got, expectation wanted) {
    if (isnan(wanted.value))
        return isnan(got);
    if (isinf(wanted.value))
        return got == wanted.value;
    // Written so that a NaN fails.
    return fabs(got - wanted.value) <= slack(wanted) ||
           (got >= host_round(dtype, wanted.value - slack(wanted)) &&
            got <= host_round(dtype, wanted.value + slack(wanted)));
}

// Starts the fault's text with the element, as "y[2,17]". Returns false if there is one already.
static bool begin_fault(verdict *v, const host_tensor *tensor, int64_t index) {
    if (!v->right)
        return false;
    v->right = false;
    text_add(&v->fault, "%s[", tensor->name);
    for (int axis = 0; axis < tensor->rank; axis++)
        text_add(&v->fault, "%s%" PRId64, axis > 0 ? "," : "",
                 index / host_count_axes(tensor, axis + 1, tensor->rank) % tensor->shape[axis]);
    text_add(&v->fault, "]");
    return true;
}

static void note_error(verdict *v, ocellus_dtype dtype, double got, expectation wanted) {
    double rounding = dtype == OCELLUS_F32 ? 0x1p-24 : dtype == OCELLUS_F16 ? 0x1p-11 : 0x1p-8;
    double least = dtype == OCELLUS_F16 ? 0x1p-25 : 0;
    double share = fabs(got - wanted.value) / (slack(wanted) + fmax(rounding * fabs(got), least));
    if (share > v->worst)
        v->worst = share;
}

static bool agrees(const host_tensor *result, int64_t index, expectation wanted) {
    if (host_is_float(result->dtype))
        return float_agrees(result->dtype, host_get(result, index), wanted);
    if (wanted.bound == 0)
        return host_get_integer(result, index) == wanted.integer;
    return fabs(host_get(result, index) - wanted.value) <= wanted.bound;
}

// OpenCL lets an embedded device store zero for a subnormal f16.
static bool is_flushed(const comparer *h, const host_tensor *result, int64_t index,
                       const expectation *wanted, int count) {
    if (!h->fixture->ctx->dev.is_embedded || result->dtype != OCELLUS_F16 ||
        host_get(result, index) != 0)
        return false;
    for (int i = 0; i < count; i++)
        if (fabs(wanted[i].value) - wanted[i].bound < LEAST_NORMAL_HALF)
            return true;
    return false;
}

static void compare(void *listener, const host_tensor *output, int64_t index,
                    const expectation *wanted, int count) {
    const comparer *h = listener;
    const host_tensor *result = &h->results[output - h->fixture->host.tensors];
    verdict *v = h->verdict;
    v->compared++;
    v->marked += count > 1;
    bool is_float = host_is_float(output->dtype);
    if (is_flushed(h, result, index, wanted, count))
        return;
    if (is_float && count == 1)
        note_error(v, output->dtype, host_get(result, index), *wanted);
    for (int i = 0; i < count; i++)
        if (agrees(result, index, wanted[i]))
            return;
    if (!begin_fault(v, output, index))
        return;
    if (is_float || wanted->bound > 0)
        text_add(&v->fault, " is %.9g, but should be %.9g within %.3g", host_get(result, index),
                 wanted->value, wanted->bound);
    else
        text_add(&v->fault, " is %" PRId64 ", but should be %" PRId64,
                 host_get_integer(result, index), wanted->integer);
}

// A sample would miss a few unwritten elements, and a reference that expects NaN would miss any.
static void find_poison(const host_tensor *result, bool dense, verdict *v) {
    int64_t count = host_count(result);
    int size = host_element_size(result->dtype);
    for (int64_t i = 0; i < count; i++) {
        const char *at = dense ? result->data + i * size : host_address(result, i);
        bool poisoned =
            size == 4 ? *(const uint32_t *)at == UINT32_MAX : *(const uint16_t *)at == UINT16_MAX;
        if (poisoned && begin_fault(v, result, i))
            text_add(&v->fault, " was never written, or was computed from beyond an input");
    }
}

static int64_t first_difference(const char *a, const char *b, int64_t begin, int64_t end) {
    if (memcmp(a + begin, b + begin, (size_t)(end - begin)) == 0)
        return -1;
    while (a[begin] == b[begin])
        begin++;
    return begin;
}

// The first byte of a buffer that changed though it is no element of `output`, or -1. `spare` has
// room for the buffer, if the output has gaps.
static int64_t find_stray_write(const fixture_memory *memory, const ocellus_tensor *output,
                                const host_tensor *before, const host_tensor *after, char *spare) {
    int64_t size = (int64_t)memory->size;
    if (!memory->written)
        return first_difference(memory->before, memory->after, 0, size);
    if (!spare) {
        byte_range own = geometry_range(output);
        int64_t found = first_difference(memory->before, memory->after, 0, own.begin);
        return found >= 0 ? found : first_difference(memory->before, memory->after, own.end, size);
    }
    // Undo the output's own elements in a copy, so that the rest can be compared at once.
    memcpy(spare, memory->after, memory->size);
    for (int64_t i = 0, count = host_count(before); i < count; i++)
        memcpy(spare + (host_address(after, i) - memory->after), host_address(before, i),
               (size_t)host_element_size(before->dtype));
    return first_difference(memory->before, spare, 0, size);
}

static ocellus_status inspect_memory(const comparer *h, int index) {
    const fixture *f = h->fixture;
    const host_tensor *before = &f->host.tensors[index];
    int t = fixture_field(f, before);
    const ocellus_tensor *tensor = &f->call.tensors[t];
    if (f->owner[t] != t)
        return OCELLUS_OK;
    if (fixture_poisons(f, t) && host_is_float(tensor->dtype))
        find_poison(&h->results[index], geometry_is_dense(tensor), h->verdict);
    bool has_gaps = f->memory[t].written && !geometry_is_dense(tensor);
    char *spare = has_gaps ? malloc(f->memory[t].size) : NULL;
    if (has_gaps && !spare)
        return NO_HOST_MEMORY();
    int64_t stray = find_stray_write(&f->memory[t], tensor, before, &h->results[index], spare);
    free(spare);
    if (stray >= 0 && h->verdict->right) {
        h->verdict->right = false;
        text_add(&h->verdict->fault, "a stray write changed byte %" PRId64 " from the start of %s",
                 stray - tensor->offset, before->name);
    }
    return OCELLUS_OK;
}

ocellus_status judge(fixture *f, int64_t sample_size, verdict *out) {
    *out = (verdict){.right = true};
    TRY(fixture_download(f, true));
    comparer h = {.fixture = f, .verdict = out};
    for (int i = 0; f->host.tensors[i].name; i++) {
        h.results[i] = fixture_result(f, &f->host.tensors[i]);
        TRY(inspect_memory(&h, i));
    }
    f->host.text = f->call.text; // The fixture may have moved.
    f->host.sample_size = sample_size;
    f->host.expect = compare;
    f->host.listener = &h;
    catalog_entry_of(f->call.op)->reference->compute(&f->host);
    f->host.listener = NULL;
    return OCELLUS_OK;
}
