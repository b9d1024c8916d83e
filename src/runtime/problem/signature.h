// The part of a problem that decides its speed, and so keys a choice. Signatures are computed from
// problems and never stored, so they can change from one release to the next.
#pragma once

#include "runtime/problem/problem.h"

typedef struct signature {
    uint64_t kind;   // A hash of what must be equal for one problem's choice to suit another.
    uint64_t detail; // A hash of what matters less: types, optional tensors and constant ones.
    int alignment;
    int64_t rows, columns;
    int64_t sizes[MAX_OWN_SIZES]; // The operator's own.
} signature;

signature signature_of(const problem *p);

bool signature_equal(const signature *a, const signature *b);

uint64_t signature_hash(const signature *key);

// How far apart two problems are, in doublings: 0 if they are equal, and infinite if they are of
// different kinds.
double signature_distance(const signature *a, const signature *b);
