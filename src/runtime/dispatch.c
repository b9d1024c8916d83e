#include "runtime/dispatch.h"

#include "runtime/call.h"
#include "runtime/error.h"
#include "runtime/execute.h"
#include "runtime/explain.h"
#include "runtime/problem_text.h"

const store_record *dispatch_plan(ocellus_context *ctx, const problem *p, plan *out) {
    signature key = signature_of(p);
    recent_lookup *recent = &ctx->recent[signature_hash(&key) % RECENT_LOOKUPS];
    bool is_new = !signature_equal(&recent->key, &key);
    if (is_new)
        *recent = (recent_lookup){key, store_find(&ctx->choices, p->op, &key, STORE_REACH)};

    const store_record *record = recent->record;
    if (!record || !plan_make(out, p, &ctx->target, &record->stored.choice)) {
        record = NULL;
        plan_guess(out, p, &ctx->target);
    }
    if (is_new && log_wanted(&ctx->log, OCELLUS_LOG_INFO))
        log_line(&ctx->log, OCELLUS_LOG_INFO, "\"%s\" takes %s: %s", problem_text(p).chars,
                 explain_choice(ctx, p, record).chars, choice_text(&out->choice).chars);
    return record;
}

// Replaces a plan that could not be prepared: first by the guess, then by the last resort. Returns
// false if there is nothing else to try.
static bool fall_back(ocellus_context *ctx, plan *steps, bool was_stored) {
    const problem *call = steps->problem;
    choice failed = steps->choice;
    choice last = choice_of_last_resort(call->op);
    if (was_stored)
        plan_guess(steps, call, &ctx->target);
    else if (choice_equal(&failed, &last) || !plan_make(steps, call, &ctx->target, &last))
        return false;
    if (log_wanted(&ctx->log, OCELLUS_LOG_WARNING))
        log_line(&ctx->log, OCELLUS_LOG_WARNING, "%s falls back from %s to %s: %s", call->op->name,
                 failed.variant->name, steps->choice.variant->name, ocellus_last_error());
    return true;
}

static ocellus_status choose_and_enqueue(ocellus_context *ctx, const problem *call) {
    jit_save_ready(&ctx->kernels);
    plan steps;
    ready_plan ready;
    for (bool stored = dispatch_plan(ctx, call, &steps);; stored = false) {
        ocellus_status status = execute_prepare(ctx, &steps, &ready);
        if (status == OCELLUS_OK)
            return execute_enqueue(ctx, &ready, NULL);
        if (!fall_back(ctx, &steps, stored))
            return status;
    }
}

ocellus_status dispatch_call(ocellus_context *ctx, const problem *call) {
    if (!problem_has_work(call))
        return OCELLUS_OK;
    pthread_mutex_lock(&ctx->lock);
    ocellus_status status = choose_and_enqueue(ctx, call);
    pthread_mutex_unlock(&ctx->lock);
    return status;
}

ocellus_status dispatch(ocellus_context *ctx, const descriptor *op, const void *args) {
    problem call;
    ocellus_rng *rng = NULL;
    ocellus_status status =
        ctx ? call_from_args(ctx->context, op, args, &call, &rng) : INVALID("ctx is NULL");
    if (status == OCELLUS_OK)
        status = dispatch_call(ctx, &call);
    if (status == OCELLUS_OK && rng)
        rng->offset += problem_draws(&call);
    if (status == OCELLUS_OK && ctx->recorder && problem_has_work(&call))
        recorder_note(ctx->recorder, &call);
    return context_report(ctx, op->name, status);
}
