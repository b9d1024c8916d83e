// Memory that users have promised not to change, and the packed copies that contexts keep of it.
// There is one table for the process, since a tensor is released without a context. Each
// promise is one context's, so that no other can end it during a call.
#pragma once

#include "runtime/tensor/buffer.h"

// A context's share of the table.
typedef struct keeper {
    cl_context context;
    cl_command_queue queue;
    int64_t limit, bytes; // Of its copies.
} keeper;

typedef struct kept_copy {
    struct kept_copy *next; // Of the same promise.
    uint64_t key;
    cl_mem buffer;
    int64_t bytes;
    bool is_filled; // The launch that packs it has been enqueued.
} kept_copy;

// These take a tensor that is not empty, with the facts of its buffer.

ocellus_status constants_promise(keeper *owner, const ocellus_tensor *tensor,
                                 const buffer_facts *facts);

// Ends each of the owner's promises that the tensor overlaps.
void constants_retract(const keeper *owner, const ocellus_tensor *tensor,
                       const buffer_facts *facts);

// Whether one of the owner's promises covers all of the tensor.
bool constants_cover(const keeper *owner, const ocellus_tensor *tensor, const buffer_facts *facts);

// Refuses an output that overlaps any context's promise.
ocellus_status constants_admit_write(const char *name, const ocellus_tensor *tensor,
                                     const buffer_facts *facts);

// Finds the owner's copy of a constant tensor by its key, or else allocates it. Gives
// OCELLUS_OUT_OF_MEMORY if it does not fit.
ocellus_status constants_keep(keeper *owner, const ocellus_tensor *tensor, uint64_t key,
                              int64_t bytes, kept_copy **found);

// Ends the promises that were made with this buffer.
void constants_forget_buffer(cl_mem buffer);

// Ends the owner's promises.
void constants_forget_keeper(const keeper *owner);
