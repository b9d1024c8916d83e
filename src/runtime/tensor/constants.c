#include "runtime/tensor/constants.h"

#include "base/error.h"
#include "base/hash.h"
#include "platform/threads.h"
#include "runtime/tensor/geometry.h"
#include "runtime/tensor/overlap.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct promise {
    struct promise *next; // In its bucket.
    keeper *owner;
    cl_mem buffer; // It is retained, so that no other buffer can get its handle or its root's.
    cl_mem root;
    byte_range range; // In the root.
    kept_copy *copies;
} promise;

enum { BUCKETS = 256 };

static mutex lock = MUTEX_INIT;
static promise *buckets[BUCKETS];
static shared_count promise_count; // Spares programs that make no promise the lock.

static promise **bucket_of(const buffer_facts *facts) {
    return &buckets[hash_word(HASH_START, (uintptr_t)facts->root) % BUCKETS];
}

static byte_range range_in_root(const ocellus_tensor *tensor, const buffer_facts *facts) {
    byte_range range = geometry_range(tensor);
    return (byte_range){facts->origin + range.begin, facts->origin + range.end};
}

static bool touches(const promise *made, const ocellus_tensor *tensor, const buffer_facts *facts) {
    if (made->root != facts->root)
        return false;
    ocellus_tensor in_root = *tensor;
    in_root.offset += facts->origin;
    return overlaps(&in_root, &(ocellus_tensor){.offset = made->range.begin,
                                                .dtype = OCELLUS_U8,
                                                .rank = 1,
                                                .shape = {made->range.end - made->range.begin},
                                                .strides = {1}});
}

// The caller holds the lock, here and down to end_promise_if.
static promise *find_cover(const keeper *owner, const ocellus_tensor *tensor,
                           const buffer_facts *facts) {
    byte_range range = range_in_root(tensor, facts);
    promise *made = *bucket_of(facts);
    while (made && (made->owner != owner || made->root != facts->root ||
                    range.begin < made->range.begin || range.end > made->range.end))
        made = made->next;
    return made;
}

// Returns the link to the next promise. The driver keeps each copy until its launches have run.
static promise **end_promise_if(bool ends, promise **link) {
    promise *made = *link;
    if (!ends)
        return &made->next;
    *link = made->next;
    promise_count--;
    for (kept_copy *copy = made->copies, *next; copy; copy = next) {
        next = copy->next;
        made->owner->bytes -= copy->bytes;
        clReleaseMemObject(copy->buffer);
        free(copy);
    }
    clReleaseMemObject(made->buffer);
    free(made);
    return link;
}

ocellus_status constants_promise(keeper *owner, const ocellus_tensor *tensor,
                                 const buffer_facts *facts) {
    if (constants_cover(owner, tensor, facts))
        return OCELLUS_OK;
    promise *made = malloc(sizeof *made);
    ocellus_status status = made ? OPENCL(clRetainMemObject, tensor->buffer) : NO_HOST_MEMORY();
    if (!made || status != OCELLUS_OK) {
        free(made);
        return status;
    }
    mutex_lock(&lock);
    *made = (promise){*bucket_of(facts), owner, tensor->buffer, facts->root,
                      range_in_root(tensor, facts)};
    *bucket_of(facts) = made;
    promise_count++;
    mutex_unlock(&lock);
    return OCELLUS_OK;
}

void constants_retract(const keeper *owner, const ocellus_tensor *tensor,
                       const buffer_facts *facts) {
    mutex_lock(&lock);
    for (promise **link = bucket_of(facts); *link;)
        link = end_promise_if((*link)->owner == owner && touches(*link, tensor, facts), link);
    mutex_unlock(&lock);
}

bool constants_cover(const keeper *owner, const ocellus_tensor *tensor, const buffer_facts *facts) {
    if (promise_count == 0)
        return false;
    mutex_lock(&lock);
    bool is_covered = find_cover(owner, tensor, facts);
    mutex_unlock(&lock);
    return is_covered;
}

ocellus_status constants_admit_write(const char *name, const ocellus_tensor *tensor,
                                     const buffer_facts *facts) {
    if (promise_count == 0)
        return OCELLUS_OK;
    bool is_touched = false;
    mutex_lock(&lock);
    for (const promise *made = *bucket_of(facts); made && !is_touched; made = made->next)
        is_touched = touches(made, tensor, facts);
    mutex_unlock(&lock);
    return is_touched ? INVALID("%s is written, but overlaps a constant tensor", name) : OCELLUS_OK;
}

static ocellus_status add_copy(promise *made, kept_copy wanted, kept_copy **added) {
    keeper *owner = made->owner;
    if (wanted.bytes > owner->limit - owner->bytes)
        return FAIL(OCELLUS_OUT_OF_MEMORY,
                    "a packed copy needs %" PRId64 " bytes, but only %" PRId64
                    " of constant_limit are left",
                    wanted.bytes, owner->limit - owner->bytes);
    TRY(opencl_status("allocating a packed copy",
                      buffer_allocate(owner->context, owner->queue, wanted.bytes, &wanted.buffer)));
    if (!(*added = malloc(sizeof wanted))) {
        clReleaseMemObject(wanted.buffer);
        return NO_HOST_MEMORY();
    }
    **added = wanted;
    made->copies = *added;
    owner->bytes += wanted.bytes;
    return OCELLUS_OK;
}

static ocellus_status find_or_add_copy(promise *made, kept_copy wanted, kept_copy **found) {
    if (!made)
        return INVALID("a tensor is no longer constant");
    for (*found = made->copies; *found; *found = (*found)->next)
        if ((*found)->key == wanted.key && (*found)->bytes == wanted.bytes)
            return OCELLUS_OK;
    wanted.next = made->copies;
    return add_copy(made, wanted, found);
}

ocellus_status constants_keep(keeper *owner, const ocellus_tensor *tensor, uint64_t key,
                              int64_t bytes, kept_copy **found) {
    buffer_facts facts;
    TRY(buffer_check(owner->context, "a constant tensor", tensor, &facts));
    size_t axes_bytes = (size_t)tensor->rank * sizeof tensor->shape[0];
    key = hash_bytes(hash_bytes(key, tensor->shape, axes_bytes), tensor->strides, axes_bytes);
    key = hash_word(hash_word(key, (uint64_t)(facts.origin + tensor->offset)), tensor->dtype);
    mutex_lock(&lock);
    ocellus_status status = find_or_add_copy(find_cover(owner, tensor, &facts),
                                             (kept_copy){.key = key, .bytes = bytes}, found);
    mutex_unlock(&lock);
    return status;
}

// Ends the promises that were made with a buffer or by an owner.
static void forget(cl_mem buffer, const keeper *owner) {
    if (promise_count == 0)
        return;
    mutex_lock(&lock);
    for (int i = 0; i < BUCKETS; i++)
        for (promise **link = &buckets[i]; *link;)
            link = end_promise_if((*link)->buffer == buffer || (*link)->owner == owner, link);
    mutex_unlock(&lock);
}

void constants_forget_buffer(cl_mem buffer) {
    forget(buffer, NULL);
}

void constants_forget_keeper(const keeper *owner) {
    forget(NULL, owner);
}
