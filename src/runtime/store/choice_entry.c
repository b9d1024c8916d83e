#include "runtime/store/choice_entry.h"

#include "base/error.h"
#include "base/hash.h"
#include "platform/clock.h"
#include "runtime/plan/plan.h"
#include "runtime/problem/problem_text.h"

#include <inttypes.h>
#include <stdlib.h>

// Of an operator's kernels and of those of its children.
static uint64_t operator_digest(const descriptor *op) {
    uint64_t digest = op->source ? op->source->digest : HASH_START;
    for (const descriptor *const *child = op->children; child && *child; child++)
        digest = hash_bytes(digest, &(uint64_t){operator_digest(*child)}, sizeof digest);
    return digest;
}

static int newest_generation(const descriptor *op) {
    int newest = 0;
    for (const variant *const *v = op->variants; *v; v++)
        newest = (int)larger(newest, (*v)->generation);
    return newest;
}

bool stored_choice_is_superseded(const stored_choice *stored, const problem *p, const target *on,
                                 plan *spare) {
    if (stored->generation >= newest_generation(p->op))
        return false;
    plan_guess(spare, p, on);
    return spare->choice.variant->generation > stored->generation;
}

json_t *choice_entry_create(const problem *p, const choice *c) {
    int generation = newest_generation(p->op);
    json_t *entry = json_pack("{s:s, s:s, s:o, s:i, s:I}", "problem", problem_text(p).chars,
                              "choice", choice_text(c).chars, "kernel",
                              json_sprintf("%016" PRIx64, operator_digest(p->op)), "generation",
                              generation, "saved_at", (json_int_t)microseconds_since_1970());
    // Packing it as optional would take a lack of memory for its absence.
    if (generation == 0)
        json_object_del(entry, "generation");
    return entry;
}

ocellus_status choice_entry_read(json_t *entry, size_t flags, const descriptor *const *ops,
                                 problem *p, stored_choice *out) {
    const char *line = NULL;
    const char *words = NULL;
    const char *digest = NULL;
    json_int_t saved_at = 0;
    int is_unfinished = 0;
    json_error_t error;
    *out = (stored_choice){.entry = entry};
    if (json_unpack_ex(entry, &error, flags, "{s:s, s:s, s:s, s:I, s?F, s?F, s?i, s?b}", "problem",
                       &line, "choice", &words, "kernel", &digest, "saved_at", &saved_at, "seconds",
                       &out->seconds, "guess_seconds", &out->guess_seconds, "generation",
                       &out->generation, "unfinished", &is_unfinished) != 0)
        return INVALID("%s", error.text);
    TRY(problem_parse(line, ops, p));
    out->saved_at = saved_at;
    out->is_unfinished = is_unfinished;
    if (choice_parse(p->op, words, &out->choice) != OCELLUS_OK)
        out->stale = "it names a variant or a value that this version lacks";
    out->is_older = strtoull(digest, NULL, 16) != operator_digest(p->op);
    return OCELLUS_OK;
}
