// A command's results: rows of a table that are printed as they come, or one JSON document.
#pragma once

#include "command.h"

#include <jansson.h>

typedef enum cell_format {
    WORDS,
    NUMBER,
    SECONDS,
    BYTES,
    SPEED /* Of bytes per second, in GB/s. */,
    PERCENT,
    FACTOR
} cell_format;

typedef struct column {
    const char *heading;
    const char *key; // In a row.
    cell_format format;
    int width; // Negative to align on the left.
} column;

typedef struct table {
    const column *columns; // Ends with an empty one.
    json_t *document;      // NULL if the rows are printed as text.
    json_t *rows;
} table;

// Starts with the request's device, if there is one. JSON has the rows under `name`.
table table_begin(const request *r, const char *name, const column *columns);

// Takes over the row. As text, a "note" in it is printed on a line below.
void table_row(table *out, json_t *row);

void table_end(table *out);

typedef ocellus_status row_maker(ocellus_context *ctx, const problem *p, json_t **row);

// Prints a row for each of the request's problems. It fails if one failed, or all were skipped. If
// there is an `arrange`, the rows are printed only at the end, after that has had the array of
// them.
exit_code table_of_problems(request *r, const char *name, const column *columns,
                            row_maker *make_row, void (*arrange)(const request *r, json_t *rows));
