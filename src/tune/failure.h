// A failure as JSON and as a line of text.
#pragma once

#include "runtime/plan/choice.h"
#include "runtime/problem/problem.h"

#include <jansson.h>

// A row of a report's "failures". The problem and the choice may be NULL.
json_t *failure_row(const char *stage, const problem *p, const choice *c, const char *note);

// Prints a row's problem and choice, and the first line of its note.
void print_failure(const json_t *row);
