// An import comes from elsewhere, so nothing of it is copied: each entry is parsed into a problem
// and a choice, and stored as we would write those ourselves.
#include "base/error.h"
#include "command.h"
#include "runtime/store/choice_groups.h"
#include "tune/compact.h"
#include "tune/journal.h"

#include <stdio.h>
#include <string.h>

static ocellus_status check_digest(const json_t *entry) {
    const char *digest = string_at(entry, "kernel");
    if (digest[strspn(digest, "0123456789abcdef")] != '\0')
        return INVALID("kernel is \"%s\"; expected hexadecimal digits", digest);
    return OCELLUS_OK;
}

// The new entry has the present time. So it replaces this machine's choice, unless only that one
// was measured with this release's kernels.
static ocellus_status rewrite(json_t *entry, json_t *rewritten, int *older) {
    problem p;
    stored_choice read;
    TRY(choice_entry_read(entry, JSON_STRICT, catalog_ops, &p, &read));
    TRY(check_digest(entry));
    TRY(choice_parse(p.op, string_at(entry, "choice"), &read.choice));
    *older += read.is_older;
    json_t *ours = choice_entry_create(&p, &read.choice);
    json_object_del(ours, "generation");
    static const char *const kept[] = {"kernel", "generation", "unfinished", "seconds",
                                       "guess_seconds"};
    for (int i = 0; i < COUNT_OF(kept); i++)
        json_object_set(ours, kept[i], json_object_get(entry, kept[i]));
    return json_array_append_new(rewritten, ours) == 0 ? OCELLUS_OK : NO_HOST_MEMORY();
}

static ocellus_status read_entries(const request *r, json_t **entries) {
    const char *path = r->operands[0];
    collection choices = context_collection(r->ctx, "choices");
    choices.any_driver = r->any_driver;
    json_t *groups = json_array();
    json_t *root = NULL;
    bool is_piped = strcmp(path, "-") == 0;
    ocellus_status status = is_piped ? json_input_read(&root) : json_file_read(path, &root);
    if (status == OCELLUS_OK)
        status =
            error_within(is_piped ? STANDARD_INPUT : path, entry_file_take(&choices, root, groups));
    json_decref(root);
    *entries = choice_groups_entries(groups, "");
    json_decref(groups);
    return status == OCELLUS_OK && !*entries ? NO_HOST_MEMORY() : status;
}

static exit_code import_entries(ocellus_context *ctx, json_t *entries, json_t *rewritten) {
    collection choices = context_collection(ctx, "choices");
    int older = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        if (rewrite(entry, rewritten, &older) != OCELLUS_OK)
            complain("left out choice %zu, for \"%s\": %s", i + 1, string_at(entry, "problem"),
                     ocellus_last_error());
    }
    size_t left_out = json_array_size(entries) - json_array_size(rewritten);
    if (left_out > 0 && json_array_size(rewritten) == 0) {
        complain("no choice is usable, so nothing was imported");
        return EXIT_USAGE;
    }
    if (journal_check_writable(ctx) != OCELLUS_OK ||
        choice_groups_add(&choices, rewritten, NULL) != OCELLUS_OK ||
        compact_collections(ctx) != OCELLUS_OK)
        return give_up(EXIT_STORAGE);
    printf("Imported %zu choices", json_array_size(rewritten));
    if (left_out > 0)
        printf(", and left out %zu", left_out);
    puts(".");
    if (older > 0)
        complain("%d of them were measured with another version's kernels; `tune` checks them",
                 older);
    return EXIT_OK;
}

exit_code command_import(request *r) {
    json_t *entries = NULL;
    json_t *rewritten = json_array();
    exit_code code = read_entries(r, &entries) == OCELLUS_OK
                         ? import_entries(r->ctx, entries, rewritten)
                         : give_up(EXIT_USAGE);
    json_decref(entries);
    json_decref(rewritten);
    return code;
}
