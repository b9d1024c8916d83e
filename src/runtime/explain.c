#include "runtime/explain.h"

#include <float.h>

static const char *problem_of(const store_record *record) {
    return string_at(record->stored.entry, "problem");
}

static void add_why_guess(text *out, ocellus_context *ctx, const problem *p, const signature *key) {
    const store_record *nearest = store_find(&ctx->choices, p->op, key, DBL_MAX);
    double distance = nearest ? signature_distance(&nearest->key, key) : 0;
    if (ctx->ignores_tuning)
        text_add(out, "stored choices are turned off");
    else if (!nearest)
        text_add(out, "no problem of its kind has a usable choice");
    else if (distance > STORE_REACH)
        text_add(out, "the nearest tuned problem, \"%s\", is too far away (%.1f doublings)",
                 problem_of(nearest), distance);
    else if (barred_has(&ctx->barred, p->op, nearest->stored.choice.variant))
        text_add(out, "the tuned variant, %s, was found wrong on this device",
                 nearest->stored.choice.variant->name);
    else if (!variant_can_run(nearest->stored.choice.variant, &ctx->target))
        text_add(out, "the tuned variant, %s, needs %s", nearest->stored.choice.variant->name,
                 nearest->stored.choice.variant->needs->what);
    else
        text_add(out, "the choice tuned for \"%s\" does not apply to it", problem_of(nearest));
}

static void add_stored(text *out, const store_record *taken, bool is_own) {
    const char *kind = taken->source == OWN_TUNING ? "tuned" : "bundled";
    if (is_own)
        text_add(out, "its %s choice", kind);
    else
        text_add(out, "the choice %s for the nearest problem, \"%s\"", kind, problem_of(taken));
    if (is_own && taken->stored.is_older)
        text_add(out, ", which was measured with older kernels");
    if (taken->stored.is_unfinished)
        text_add(out, " (the search is unfinished)");
}

text explain_choice(ocellus_context *ctx, const problem *p, const store_record *taken) {
    signature key = signature_of(p);
    text out = {0};
    if (taken) {
        add_stored(&out, taken, signature_equal(&taken->key, &key));
    } else {
        text_add(&out, "the guess, since ");
        add_why_guess(&out, ctx, p, &key);
    }
    const store_record *own = store_find_exact(&ctx->choices, p->op, &key);
    if (own && own->stored.stale)
        text_add(&out, " (its own choice is stale: %s)", own->stored.stale);
    return out;
}
