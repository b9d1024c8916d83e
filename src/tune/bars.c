#include "tune/bars.h"

#include "base/error.h"
#include "platform/files.h"
#include "runtime/problem/problem_text.h"
#include "tune/catalog.h"

#include <stdio.h>

ocellus_status bars_add(const ocellus_context *ctx, const problem *p, const choice *c,
                        const char *why) {
    if (ctx->folder.length == 0)
        return INVALID("there is no cache folder; set OCELLUS_CACHE_DIR");
    text note = {0};
    text_add(&note, "Ocellus %s\n%s\n%s\n%s\n", ocellus_version(), problem_text(p).chars,
             choice_text(c).chars, why);
    return file_write(barred_folder(ctx->folder.chars).chars,
                      barred_file_name(p->op, c->variant).chars, note.chars, (size_t)note.length);
}

bool bars_has_file(const ocellus_context *ctx, const descriptor *op, const variant *strategy) {
    text folder = barred_folder(ctx->folder.chars);
    return file_exists(path_join(folder.chars, barred_file_name(op, strategy).chars).chars);
}

ocellus_status bars_lift(ocellus_context *ctx) {
    text folder = barred_folder(ctx->folder.chars);
    for (int i = 0; i < ctx->barred.count; i++)
        if (listing_name(&ctx->barred, i)[0] != '.') // Another process may be writing that one.
            TRY(file_remove(path_join(folder.chars, listing_name(&ctx->barred, i)).chars));
    listing_release(&ctx->barred);
    return OCELLUS_OK;
}

json_t *bars_list(const ocellus_context *ctx) {
    json_t *names = json_array();
    for (const catalog_entry *entry = catalog; entry->op; entry++)
        for (const variant *const *v = entry->op->variants; *v; v++)
            if (barred_has(&ctx->barred, entry->op, *v))
                json_array_append_new(names, json_sprintf("%s %s", entry->op->name, (*v)->name));
    return names;
}

void bars_print(const ocellus_context *ctx) {
    json_t *names = bars_list(ctx);
    for (size_t i = 0; i < json_array_size(names); i++)
        printf("%s%s", i == 0 ? "Barred on this device, until `check --fresh`: " : ", ",
               json_string_value(json_array_get(names, i)));
    if (json_array_size(names) > 0)
        putchar('\n');
    json_decref(names);
}
