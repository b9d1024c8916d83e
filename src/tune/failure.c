#include "tune/failure.h"

#include "runtime/json.h"
#include "runtime/problem/problem_text.h"

#include <stdio.h>
#include <string.h>

json_t *failure_row(const char *stage, const problem *p, const choice *c, const char *note) {
    return json_pack("{s:s, s:o*, s:o*, s:o}", "stage", stage, "problem",
                     p ? json_string(problem_text(p).chars) : NULL, "choice",
                     c ? json_string(choice_text(c).chars) : NULL, "note", json_ascii(note));
}

void print_failure(const json_t *row) {
    const char *line = string_at(row, "problem");
    const char *words = string_at(row, "choice");
    const char *note = string_at(row, "note");
    if (*line)
        printf("\"%s\"%s%s: ", line, *words ? " with " : "", words);
    printf("%.*s\n", (int)strcspn(note, "\n"), note);
}
