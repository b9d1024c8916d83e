// What the fuzzers share. None of them calls a driver.
#pragma once

#include "tune/catalog.h"

#include <stdio.h>
#include <stdlib.h>

// libFuzzer's entry.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define INSIST(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s\n%s\n", __FILE__, __LINE__, #condition,                     \
                    ocellus_last_error());                                                         \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

// Every variant either declines or makes a plan that can be launched.
void check_variants(const problem *p, const target *on);

// What holds of any problem that was accepted: its text leads back to it, and it passes
// check_variants and has a guess, on a CPU and on a GPU.
void exercise_problem(const problem *p);

void overwrite(const char *path, const void *data, size_t size);
