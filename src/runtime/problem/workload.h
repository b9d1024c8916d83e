// Problems, and how often a program calls each. docs/tuner.md has the format of their file.
#pragma once

#include "runtime/problem/problem.h"

#include <jansson.h>

enum { MAX_WORKLOAD_PROBLEMS = 10000, MAX_WORKLOAD_LINES = 200000 };

typedef struct workload_item {
    problem problem;
    double calls; // How often a program makes the call, or 0 for a built-in problem.
} workload_item;

// Equal problems are one item, with their calls added up.
typedef struct workload {
    const descriptor *const *ops; // Those that its lines may name, ending with NULL.
    workload_item *items;
    int count, capacity;
    json_t *places; // From a problem's text to its index.
} workload;

// Adds problems with no calls. The list ends with NULL.
ocellus_status workload_add_built_in(workload *work, const char *const *lines);

// A line is a problem, with its number of calls before it if that is not 1.
ocellus_status workload_add_line(workload *work, const char *line);

ocellus_status workload_add_file(workload *work, const char *path);
ocellus_status workload_add_standard_input(workload *work);

void workload_release(workload *work);
