// These programs end at their first error.
#pragma once

#include "system.h"

#include <inttypes.h>
#include <ocellus/ocellus.h>
#include <stdio.h>
#include <stdlib.h>

static inline void must(ocellus_status status) {
    if (status != OCELLUS_OK)
        FAIL("%s", ocellus_last_error());
}

// Zeroed memory, which the caller frees.
static inline void *must_allocate(int64_t count, size_t size) {
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (!memory)
        FAIL("out of memory");
    return memory;
}

static inline int64_t read_whole(const char *what, const char *word, int64_t least, int64_t most) {
    char *end = NULL;
    int64_t value = strtoll(word, &end, 10);
    if (end == word || *end || value < least || value > most)
        FAIL("%s is \"%s\", but must be a whole number from %" PRId64 " to %" PRId64, what, word,
             least, most);
    return value;
}
