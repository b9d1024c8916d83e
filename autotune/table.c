#include "table.h"

#include "runtime/problem/problem_text.h"
#include "runtime/store/entry_file.h"

#include <math.h>
#include <stdio.h>

static text cell_text(const json_t *value, cell_format format) {
    static const char *const byte_units[] = {"B", "kB", "MB", "GB"};
    double number = json_number_value(value);
    text out = {0};
    if (!value || json_is_null(value))
        text_add(&out, "-");
    else if (format == WORDS)
        text_add(&out, "%s", json_string_value(value));
    else if (format == NUMBER)
        text_add(&out, "%.0f", number);
    else if (format == SECONDS)
        out = seconds_text(number);
    else if (format == BYTES)
        out = text_in_units(number, byte_units, COUNT_OF(byte_units));
    else if (format == SPEED)
        text_add(&out, "%.1f", number / 1e9);
    else if (format == PERCENT)
        text_add(&out, "%.0f%%", number * 100);
    else
        text_add(&out, "%.2fx", number);
    return out;
}

static void print_cell(const column *c, const char *cell) {
    printf("%*s%s", c[1].heading ? c->width : 0, cell, c[1].heading ? "  " : "\n");
}

table table_begin(const request *r, const char *name, const column *columns) {
    table out = {.columns = columns};
    const ocellus_device_info *info = r->dev ? &r->dev->info : NULL;
    if (r->json) {
        out.rows = json_array();
        out.document =
            json_pack("{s:o*, s:o}", "device", info ? device_json(info) : NULL, name, out.rows);
        return out;
    }
    if (info)
        printf("%s (%s %s)\n", info->name, info->platform, info->driver);
    for (const column *c = columns; c->heading; c++)
        print_cell(c, c->heading);
    return out;
}

void table_row(table *out, json_t *row) {
    if (out->document) {
        json_array_append_new(out->rows, row);
        return;
    }
    for (const column *c = out->columns; c->heading; c++)
        print_cell(c, cell_text(json_object_get(row, c->key), c->format).chars);
    const char *note = json_string_value(json_object_get(row, "note"));
    if (note)
        printf("    %s\n", note);
    json_decref(row);
}

void table_end(table *out) {
    if (!out->document)
        return;
    json_dumpf(out->document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(out->document);
}

// A row for a problem that could not be run, with the last error as its note.
static json_t *row_of_failure(const problem *p, ocellus_status status) {
    json_t *note = json_ascii(ocellus_last_error());
    return json_pack("{s:s, s:s, s:o}", "problem", problem_text(p).chars, "result",
                     status == OCELLUS_UNSUPPORTED ? "skipped" : "failed", "note", note);
}

exit_code table_of_problems(request *r, const char *name, const column *columns,
                            row_maker *make_row, void (*arrange)(const request *r, json_t *rows)) {
    json_t *held = json_array();
    table out = table_begin(r, name, columns);
    int done = 0;
    int skipped = 0;
    for (int i = 0; i < r->work.count; i++) {
        const problem *p = &r->work.items[i].problem;
        json_t *row = NULL;
        ocellus_status status = make_row(r->ctx, p, &row);
        row = status == OCELLUS_OK ? row : row_of_failure(p, status);
        if (arrange)
            json_array_append_new(held, row);
        else
            table_row(&out, row);
        done += status == OCELLUS_OK;
        skipped += status == OCELLUS_UNSUPPORTED;
    }
    if (arrange)
        arrange(r, held);
    for (size_t i = 0; i < json_array_size(held); i++)
        table_row(&out, json_incref(json_array_get(held, i)));
    json_decref(held);
    table_end(&out);
    return done > 0 && done + skipped == r->work.count ? EXIT_OK : EXIT_WRONG;
}
