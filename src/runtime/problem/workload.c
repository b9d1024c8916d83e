#include "runtime/problem/workload.h"

#include "base/error.h"
#include "platform/files.h"
#include "runtime/problem/problem_text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ocellus_status append(workload *work, const char *key, workload_item item) {
    if (work->count == MAX_WORKLOAD_PROBLEMS)
        return INVALID("there are more than the limit of %d different problems",
                       MAX_WORKLOAD_PROBLEMS);
    if (work->count == work->capacity) {
        int capacity = 2 * work->capacity + 16;
        workload_item *items = realloc(work->items, (size_t)capacity * sizeof *items);
        if (!items)
            return NO_HOST_MEMORY();
        work->items = items;
        work->capacity = capacity;
    }
    if (!work->places)
        work->places = json_object();
    if (json_object_set_new(work->places, key, json_integer(work->count)) != 0)
        return NO_HOST_MEMORY();
    work->items[work->count++] = item;
    return OCELLUS_OK;
}

static ocellus_status add_problem(workload *work, const char *line, double calls) {
    workload_item item = {.calls = calls};
    TRY(problem_parse(line, work->ops, &item.problem));
    text key = problem_text(&item.problem);
    const json_t *place = json_object_get(work->places, key.chars);
    if (!place)
        return append(work, key.chars, item);
    work->items[json_integer_value(place)].calls += calls;
    return OCELLUS_OK;
}

ocellus_status workload_add_built_in(workload *work, const char *const *lines) {
    for (; *lines; lines++)
        TRY(add_problem(work, *lines, 0));
    return OCELLUS_OK;
}

ocellus_status workload_add_line(workload *work, const char *line) {
    line += strspn(line, SPACES);
    if (!*line || !strchr("+-.0123456789", *line))
        return add_problem(work, line, 1);
    text word = {0};
    text_add(&word, "%.*s", (int)strcspn(line, SPACES), line);
    double calls = 0;
    if (!text_to_number(word.chars, &calls) || !scalar_is_integer(calls) || calls < 1)
        return INVALID("the count is \"%s\"; expected a whole number of 1 or more, then a problem",
                       word.chars);
    return add_problem(work, line + word.length, calls);
}

// Reads up to the next LF, CR or CRLF. It stops at the limit, however long the line goes on.
static ocellus_status read_line(FILE *file, char *line, bool *at_end) {
    int length = 0;
    int c = getc(file);
    for (; c != EOF && c != '\n' && c != '\r'; c = getc(file)) {
        if (c == '\0')
            return INVALID("it has a zero byte; expected text in UTF-8 or ASCII, not UTF-16");
        if (length == MAX_PROBLEM_LENGTH)
            return INVALID("it is longer than the limit of %d bytes", MAX_PROBLEM_LENGTH);
        line[length++] = (char)c;
    }
    line[length] = '\0';
    if (c == '\r' && (c = getc(file)) != '\n')
        ungetc(c, file);
    *at_end = c == EOF;
    return ferror(file) ? INVALID("cannot read it: %s", strerror(errno)) : OCELLUS_OK;
}

static ocellus_status add_next_line(workload *work, FILE *file, bool *at_end, int *problems) {
    char line[MAX_PROBLEM_LENGTH + 1];
    TRY(read_line(file, line, at_end));
    line[strcspn(line, "#")] = '\0';
    // Joining files leaves byte order marks in the middle, too.
    const char *start = line + byte_order_mark_length(line);
    if (start[strspn(start, SPACES)] == '\0')
        return OCELLUS_OK;
    ++*problems;
    return workload_add_line(work, start);
}

static ocellus_status add_lines(workload *work, FILE *file) {
    int problems = 0;
    bool at_end = false;
    for (int number = 1; !at_end; number++) {
        if (number > MAX_WORKLOAD_LINES + 1)
            return INVALID("it has more than the limit of %d lines", MAX_WORKLOAD_LINES);
        ocellus_status status = add_next_line(work, file, &at_end, &problems);
        if (status != OCELLUS_OK)
            return FAIL(status == OCELLUS_OUT_OF_MEMORY ? status : OCELLUS_INVALID, "line %d: %s",
                        number, ocellus_last_error());
    }
    return problems > 0 ? OCELLUS_OK : INVALID("it has no problems");
}

ocellus_status workload_add_standard_input(workload *work) {
    return error_within("standard input", add_lines(work, stdin));
}

ocellus_status workload_add_file(workload *work, const char *path) {
    FILE *file = file_open(path, "r");
    if (!file)
        return system_failure("read", path);
    ocellus_status status = error_within(path, add_lines(work, file));
    fclose(file);
    return status;
}

void workload_release(workload *work) {
    free(work->items);
    json_decref(work->places);
    *work = (workload){work->ops};
}
