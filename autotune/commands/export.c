#include "base/error.h"
#include "command.h"
#include "platform/files.h"
#include "runtime/store/choice_groups.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_t *usable_choices(ocellus_context *ctx) {
    json_t *entries = json_array();
    for (const catalog_entry *entry = catalog; entry->op; entry++) {
        const operator_records *of_op = store_records_of(&ctx->choices, entry->op);
        for (int i = 0; of_op && i < of_op->count; i++)
            if (!of_op->records[i].stored.stale)
                json_array_append(entries, of_op->records[i].stored.entry);
    }
    return entries;
}

exit_code command_export(request *r) {
    if (r->ctx->ignores_tuning)
        context_reload_choices(r->ctx);
    json_t *entries = usable_choices(r->ctx);
    size_t count = json_array_size(entries);
    collection choices = context_collection(r->ctx, "choices");
    json_t *groups = choice_groups_of(entries);
    char *data = entry_file_format(&choices, groups);
    json_decref(groups);
    json_decref(entries);
    // An earlier export of that name is worth more than an empty one.
    bool is_piped = strcmp(r->operands[0], "-") == 0;
    ocellus_status status = OCELLUS_OK;
    if (count == 0)
        status = INVALID("the device has no usable choices to export");
    else if (is_piped && data)
        puts(data); // main reports a failure to write.
    else
        status = write_users_file(r->operands[0], data);
    free(data);
    if (status != OCELLUS_OK)
        return give_up(count > 0 ? EXIT_STORAGE : EXIT_WRONG);
    fprintf(stderr, "Exported %zu choices to %s.\n", count,
            is_piped ? "standard output" : r->operands[0]);
    return EXIT_OK;
}
