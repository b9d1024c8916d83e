#include "base/sized_struct.h"

#include "base/error.h"

#include <string.h>

// No public struct will ever be this large, so such a struct_size was never initialised.
enum { IMPLAUSIBLE_SIZE = 4096 };

ocellus_status sized_struct_check(const char *name, const void *theirs, size_t first_size) {
    if (!theirs)
        return INVALID("%s is NULL", name);
    size_t size = *(const size_t *)theirs;
    if (size < first_size || size >= IMPLAUSIBLE_SIZE)
        return INVALID("%s has struct_size %zu; start the struct from its _INIT macro", name, size);
    return OCELLUS_OK;
}

ocellus_status sized_struct_read(const char *name, const void *theirs, size_t first_size,
                                 void *ours, size_t size) {
    TRY(sized_struct_check(name, theirs, first_size));
    size_t their_size = *(const size_t *)theirs;
    for (size_t i = size; i < their_size; i++)
        if (((const char *)theirs)[i] != 0)
            return FAIL(OCELLUS_UNSUPPORTED, "%s sets a field at byte %zu, which Ocellus %s lacks",
                        name, i, ocellus_version());
    memset(ours, 0, size);
    memcpy(ours, theirs, their_size < size ? their_size : size);
    return OCELLUS_OK;
}

void sized_struct_write(void *theirs, const void *ours, size_t size) {
    size_t their_size = *(const size_t *)theirs;
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, their_size < size ? their_size : size);
    *(size_t *)theirs = their_size;
}
