// What libocellus-tune needs of libocellus. It has a hidden copy of all the rest, so that
// libocellus need export no more than its API. This is no part of that API, and changes with any
// release.
#pragma once

#include "runtime/context.h"

typedef struct companion {
    // These three stay first in every release, so that a mismatch can be reported.
    const char *(*version)(void);
    size_t context_bytes;
    ocellus_status (*fail)(ocellus_status status, const char *message); // For ocellus_last_error.

    ocellus_status (*admit)(const ocellus_context *ctx); // As context_admit.
} companion;

OCELLUS_API const companion *ocellus_private_companion(void);
