#include "table.h"
#include "tune/bars.h"

#include <stdio.h>

static const column columns[] = {
    {"guess", "guess_seconds", SECONDS, 8},
    {"tuned", "tuned_seconds", SECONDS, 8},
    {"state", "state", WORDS, -5},
    {"search", "search", WORDS, -10},
    {"problem", "problem", WORDS, -50},
    {"choice", "choice", WORDS, 0},
    {0},
};

static const char *state_of(const stored_choice *stored) {
    if (stored->stale)
        return "stale";
    return stored->is_older ? "older" : "ok";
}

exit_code command_show(request *r) {
    if (r->ctx->ignores_tuning)
        context_reload_choices(r->ctx);
    table out = table_begin(r, "choices", columns);
    int count = 0;
    for (const catalog_entry *entry = catalog; entry->op; entry++) {
        const operator_records *of_op = store_records_of(&r->ctx->choices, entry->op);
        for (int i = 0; of_op && i < of_op->count; i++, count++) {
            const stored_choice *stored = &of_op->records[i].stored;
            json_t *row = json_copy(stored->entry);
            json_object_set(row, "tuned_seconds", json_object_get(row, "seconds"));
            json_object_del(row, "seconds");
            json_object_set_new(row, "state", json_string(state_of(stored)));
            json_object_del(row, "unfinished");
            json_object_set_new(row, "search",
                                json_string(stored->is_unfinished ? "unfinished" : "done"));
            json_object_set_new(row, "note", json_string(stored->stale));
            table_row(&out, row);
        }
    }
    if (out.document) {
        json_object_set_new(out.document, "folder", json_string(r->ctx->folder.chars));
        json_object_set_new(out.document, "barred", bars_list(r->ctx));
    } else {
        printf("%d stored in %s\n", count, r->ctx->folder.chars);
        bars_print(r->ctx);
    }
    table_end(&out);
    return EXIT_OK;
}
