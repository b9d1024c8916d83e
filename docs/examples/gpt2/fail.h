// This program ends at its first error.
#pragma once

#include <ocellus/ocellus.h>
#include <stdio.h>
#include <stdlib.h>

#define FAIL(...) (fprintf(stderr, "gpt2: " __VA_ARGS__), fputc('\n', stderr), exit(EXIT_FAILURE))

static inline void must(ocellus_status status) {
    if (status != OCELLUS_OK)
        FAIL("%s", ocellus_last_error());
}
