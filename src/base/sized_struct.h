// Public structs start with their size and only ever grow at the end, where zero means the old
// behaviour. So a program and a library of different releases can exchange them.
#pragma once

#include "base/common.h"

#include <ocellus/base.h>

#define SIZE_THROUGH(type, field) (offsetof(type, field) + SIZE_OF_FIELD(type, field))

// A field added within tail padding would not change the size.
#define ASSERT_ENDS_WITH(type, field)                                                              \
    _Static_assert(SIZE_THROUGH(type, field) == sizeof(type), #type " must end with " #field)

// Checks the size that a caller's struct states. first_size is that of its first release.
ocellus_status sized_struct_check(const char *name, const void *theirs, size_t first_size);

// Copies a caller's struct into ours, with zero for fields that the caller does not know. Fields
// that we do not know must be zero.
ocellus_status sized_struct_read(const char *name, const void *theirs, size_t first_size,
                                 void *ours, size_t size);

// Copies ours into a caller's struct that has been checked, with zero for fields that we do not
// know.
void sized_struct_write(void *theirs, const void *ours, size_t size);
