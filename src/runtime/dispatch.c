#include "runtime/dispatch.h"

#include "base/error.h"
#include "runtime/explain.h"
#include "runtime/problem/call.h"
#include "runtime/problem/problem_text.h"

// The slot that has the key, or else the one that should. Looking at a few keeps two problems whose
// hashes collide from pushing each other out on every call.
static recent_lookup *find_recent(ocellus_context *ctx, const signature *key) {
    enum { PROBES = 4 };
    recent_lookup *first = &ctx->recent[signature_hash(key) % (RECENT_LOOKUPS - PROBES)];
    for (recent_lookup *slot = first; slot < first + PROBES; slot++)
        if (slot->key.kind == 0 || signature_equal(&slot->key, key))
            return slot;
    return first + ctx->evictions++ % PROBES;
}

// Returns the record, or NULL if it has planned the guess. A near problem's choice may not apply.
static const store_record *plan_with(const ocellus_context *ctx, const problem *p,
                                     const signature *key, const store_record *record, plan *out) {
    bool is_near = record && !signature_equal(&record->key, key);
    if (record &&
        !(is_near && stored_choice_is_superseded(&record->stored, p, &ctx->target, out)) &&
        plan_make(out, p, &ctx->target, &record->stored.choice) &&
        !(is_near && plan_leaves_units_idle(out)))
        return record;
    plan_guess(out, p, &ctx->target);
    return NULL;
}

const store_record *dispatch_plan(ocellus_context *ctx, const problem *p, plan *out) {
    signature key = signature_of(p);
    recent_lookup *recent = find_recent(ctx, &key);
    bool is_new = !signature_equal(&recent->key, &key);
    if (is_new)
        *recent = (recent_lookup){key, store_find(&ctx->choices, p->op, &key, STORE_REACH)};
    const store_record *record = plan_with(ctx, p, &key, recent->record, out);
    if (is_new && log_wanted(&ctx->log, OCELLUS_LOG_INFO))
        log_line(&ctx->log, OCELLUS_LOG_INFO, "\"%s\" takes %s: %s", problem_text(p).chars,
                 explain_choice(ctx, p, record).chars, choice_text(&out->choice).chars);
    return record;
}

void dispatch_foresee(ocellus_context *ctx, const problem *p, plan *out) {
    signature key = signature_of(p);
    mutex_lock(&ctx->lock);
    plan_with(ctx, p, &key, store_find(&ctx->choices, p->op, &key, STORE_REACH), out);
    mutex_unlock(&ctx->lock);
}

static int largest_group(const plan *steps) {
    int64_t largest = 1;
    for (int i = 0; i < steps->launch_count; i++)
        largest = larger(largest, steps->launches[i].group_size);
    return (int)largest;
}

// Takes from the reduced target what the failed plan may have had too much of: first its scratch,
// if the device was short of resources and there is a plan without, and then half of its groups.
static bool plan_reduced_guess(prepared_call *call) {
    plan *steps = &call->steps;
    int half_group = largest_group(steps) / 2;
    if (call->ready.was_refused && steps->scratch_bytes > 0) {
        int64_t limit = call->reduced.scratch_limit;
        call->reduced.scratch_limit = 0;
        plan_guess(steps, steps->problem, &call->reduced);
        if (steps->obstacle == NO_OBSTACLE)
            return true;
        call->reduced.scratch_limit = limit;
    }
    if (half_group == 0)
        return false;
    call->reduced.max_group_size = half_group;
    plan_guess(steps, steps->problem, &call->reduced);
    return steps->obstacle == NO_OBSTACLE;
}

// Replaces a plan that could not be prepared, or whose launch was refused: by the guess, then by
// guesses that ask less of the device, and then by the last resort. Returns false if nothing is
// left.
static bool fall_back(ocellus_context *ctx, prepared_call *call, ocellus_status why) {
    plan *steps = &call->steps;
    const problem *p = steps->problem;
    choice failed = steps->choice;
    choice last = choice_of_last_resort(p->op);
    bool asked_too_much = call->ready.was_refused || why == OCELLUS_UNSUPPORTED;
    if (steps->obstacle != NO_OBSTACLE ||
        (call->ready.was_refused && watch_inspect(&ctx->watch) != OCELLUS_OK))
        return false;
    if (call->is_stored)
        plan_guess(steps, p, &call->reduced);
    else if (!(asked_too_much && plan_reduced_guess(call)) &&
             (choice_equal(&failed, &last) || !plan_make(steps, p, &call->reduced, &last)))
        return false;
    call->is_stored = false;
    if (log_wanted(&ctx->log, OCELLUS_LOG_WARNING))
        log_line(&ctx->log, OCELLUS_LOG_WARNING, "%s falls back from %s to %s: %s", p->op->name,
                 failed.variant->name, steps->choice.variant->name, ocellus_last_error());
    return true;
}

// Plans the call as if no tensor were constant, if the copy that its plan wants cannot be kept.
static void plan_within_constant_limit(ocellus_context *ctx, prepared_call *call) {
    if (execute_find_copy(ctx, &call->steps, &(kept_copy *){NULL}) == OCELLUS_OK)
        return;
    if (!ctx->has_warned_of_constants)
        log_line(&ctx->log, OCELLUS_LOG_WARNING, "%s keeps no copy of a constant tensor: %s",
                 call->steps.problem->op->name, ocellus_last_error());
    ctx->has_warned_of_constants = true;
    call->without_constants = *call->steps.problem;
    call->without_constants.constant = 0;
    call->is_stored = dispatch_plan(ctx, &call->without_constants, &call->steps);
}

// Lets go of the lock while it builds, so that other threads' calls go on.
static ocellus_status build_missing_kernels(ocellus_context *ctx, const plan *steps) {
    for (EACH_LAUNCH(step, steps)) {
        if (steps->obstacle != NO_OBSTACLE || jit_has(&ctx->kernels, &step->kernel))
            continue;
        mutex_unlock(&ctx->lock);
        ocellus_status status = jit_get(&ctx->kernels, step, &(jit_kernel *){NULL});
        mutex_lock(&ctx->lock);
        TRY(status);
    }
    return OCELLUS_OK;
}

static ocellus_status prepare_or_fall_back(ocellus_context *ctx, prepared_call *call) {
    for (;;) {
        plan_within_constant_limit(ctx, call);
        call->ready.was_refused = false;
        ocellus_status status = build_missing_kernels(ctx, &call->steps);
        if (status == OCELLUS_OK)
            status = execute_prepare(ctx, &call->steps, &call->ready);
        if (status == OCELLUS_OK || !fall_back(ctx, call, status))
            return status;
    }
}

static ocellus_status choose(ocellus_context *ctx, const problem *call, prepared_call *out) {
    out->reduced = ctx->target;
    out->is_stored = dispatch_plan(ctx, call, &out->steps);
    return prepare_or_fall_back(ctx, out);
}

ocellus_status dispatch_prepare(ocellus_context *ctx, const problem *call, prepared_call *out) {
    mutex_lock(&ctx->lock);
    ocellus_status status = choose(ctx, call, out);
    mutex_unlock(&ctx->lock);
    return status;
}

static ocellus_status enqueue(ocellus_context *ctx, ready_plan *ready) {
    if (!ctx->profiler)
        return execute_enqueue(ctx, ready, NULL);
    event_span span = {0};
    ocellus_status status = execute_enqueue(ctx, ready, &span);
    if (status == OCELLUS_OK)
        profiler_note(ctx->profiler, ready->plan, &span);
    event_span_release(&span);
    return status;
}

static ocellus_status choose_and_enqueue(ocellus_context *ctx, const problem *call) {
    TRY(watch_refusal(&ctx->watch));
    jit_save_if_quick(&ctx->kernels);
    prepared_call prepared;
    TRY(choose(ctx, call, &prepared));
    for (;;) {
        ocellus_status status = enqueue(ctx, &prepared.ready);
        if (status == OCELLUS_OK || !prepared.ready.was_refused ||
            !fall_back(ctx, &prepared, status))
            return status;
        TRY(prepare_or_fall_back(ctx, &prepared));
    }
}

ocellus_status dispatch_call(ocellus_context *ctx, const problem *call) {
    if (!problem_has_work(call))
        return OCELLUS_OK;
    mutex_lock(&ctx->lock);
    watch_ignore_own_callbacks(true);
    ocellus_status status = choose_and_enqueue(ctx, call);
    // On a lost device any OpenCL call may fail, with any code.
    if (status == OCELLUS_DRIVER_ERROR)
        watch_inspect(&ctx->watch);
    watch_ignore_own_callbacks(false);
    mutex_unlock(&ctx->lock);
    if (status == OCELLUS_OK && ctx->recorder)
        recorder_note(ctx->recorder, call);
    return status;
}

ocellus_status dispatch(ocellus_context *ctx, const descriptor *op, const void *args) {
    problem call;
    ocellus_rng *rng = NULL;
    ocellus_status status = context_admit(ctx);
    if (status == OCELLUS_OK)
        status = call_from_args(&ctx->constants, op, args, &call, &rng);
    if (status == OCELLUS_OK)
        status = dispatch_call(ctx, &call);
    if (status == OCELLUS_OK && rng)
        rng->offset += problem_draws(&call);
    return context_report(ctx, op->name, status);
}
