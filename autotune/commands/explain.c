#include "runtime/explain.h"
#include "base/error.h"
#include "program_files.h"
#include "runtime/dispatch.h"
#include "runtime/problem/problem_text.h"
#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"
#include "table.h"

#include <stdio.h>

static const char *origin_of(const problem *p, const store_record *taken) {
    signature key = signature_of(p);
    if (!taken)
        return "guess";
    return signature_equal(&taken->key, &key) ? "tuned" : "near";
}

static const char *search_of(const store_record *taken) {
    if (!taken)
        return NULL;
    return taken->stored.is_unfinished ? "unfinished" : "done";
}

static ocellus_status describe_launches(const request *r, const plan *steps, json_t *launches) {
    for (EACH_LAUNCH(step, steps)) {
        text path = {0};
        if (r->source_folder && !step->kernel.library_call)
            TRY(program_file_write(r->source_folder, step, &path));
        json_array_append_new(
            launches,
            json_pack("{s:s, s:s, s:I, s:i, s:s, s:o*}", "operator", step->problem->op->name,
                      "kernel", step->kernel.name, "groups", (json_int_t)step->groups, "group_size",
                      step->group_size, "options", compiler_options(&step->kernel).chars, "source",
                      path.length > 0 ? json_string(path.chars) : NULL));
    }
    return OCELLUS_OK;
}

static json_t *describe_children(const plan *steps) {
    json_t *children = json_array();
    for (const child_plan *child = steps->children; child < steps->children + steps->child_count;
         child++)
        json_array_append_new(children, json_pack("{s:s, s:s}", "problem",
                                                  problem_text(&child->problem).chars, "choice",
                                                  choice_text(&child->choice).chars));
    return children;
}

static bool has_aligned_runs(const ocellus_tensor *tensor) {
    enum { VECTOR_BYTES = 16 };
    int64_t size = dtype_size(tensor->dtype);
    bool has_runs = false;
    bool is_aligned = tensor->offset % VECTOR_BYTES == 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t extent = tensor->shape[axis];
        bool is_run = extent > 1 && tensor->strides[axis] == 1;
        has_runs |= is_run;
        is_aligned &=
            extent == 1 || (is_run ? extent : tensor->strides[axis]) * size % VECTOR_BYTES == 0;
    }
    return has_runs && is_aligned;
}

// The size of the inputs that a kernel could read in aligned vectors of 16 bytes. Blocks count only
// in a product. Where they are decoded into memory, a vector that is stored needs just one word of
// them.
static json_int_t aligned_input_bytes(const problem *p) {
    int64_t bytes = 0;
    for (EACH_PRESENT(t, p)) {
        byte_range range = geometry_range(&p->tensors[t]);
        bool is_expanded = dtype_is_block(p->tensors[t].dtype) && p->operations == 0;
        if (problem_reads(p, t) && !is_expanded && has_aligned_runs(&p->tensors[t]))
            bytes += smaller(geometry_bytes(&p->tensors[t]), range.end - range.begin);
    }
    return bytes;
}

// Adds what follows from a plan to a row that says where its choice came from.
static ocellus_status describe(const request *r, const plan *steps, json_t *row) {
    const problem *p = steps->problem;
    const requirement *needs = steps->choice.variant->needs;
    json_t *launches = json_array();
    bool is_refused = plan_refusal(steps) != OCELLUS_OK;
    json_t *facts = json_pack(
        "{s:s, s:s, s:s*, s:s*, s:f, s:f, s:I, s:I, s:o, s:o}", "problem", problem_text(p).chars,
        "choice", choice_text(&steps->choice).chars, "needs", needs ? needs->what : NULL, "note",
        is_refused ? ocellus_last_error() : NULL, "traffic_bytes", problem_traffic(p), "operations",
        p->operations, "aligned_input_bytes", aligned_input_bytes(p), "scratch_bytes",
        (json_int_t)steps->scratch_bytes, "children", describe_children(steps), "launches",
        launches);
    if (json_object_update_new(row, facts) != 0)
        return NO_HOST_MEMORY();
    return is_refused ? OCELLUS_OK : describe_launches(r, steps, launches);
}

static void print(const json_t *row) {
    printf("%s\n  takes %s\n  choice:  %s\n", string_at(row, "problem"), string_at(row, "reason"),
           string_at(row, "choice"));
    size_t i = 0;
    const json_t *item = NULL;
    json_array_foreach(json_object_get(row, "children"), i, item) {
        printf("  child:   %s, with %s\n", string_at(item, "problem"), string_at(item, "choice"));
    }
    json_array_foreach(json_object_get(row, "launches"), i, item) {
        const char *source = string_at(item, "source");
        printf("  launch:  %s, %lld groups of %lld%s%s\n", string_at(item, "kernel"),
               integer_at(item, "groups"), integer_at(item, "group_size"), *source ? ", in " : "",
               source);
    }
    printf("  scratch: %lld bytes\n", integer_at(row, "scratch_bytes"));
    if (json_object_get(row, "note"))
        printf("  refused: %s\n", string_at(row, "note"));
}

// Takes over the row.
static ocellus_status explain_plan(const request *r, const plan *steps, json_t *row, table *out) {
    ocellus_status status = describe(r, steps, row);
    if (status == OCELLUS_OK && r->json)
        table_row(out, json_incref(row));
    else if (status == OCELLUS_OK)
        print(row);
    json_decref(row);
    return status;
}

static ocellus_status explain_problem(const request *r, const problem *p, table *out) {
    target on = r->ctx ? r->ctx->target : target_of(r->dev, 0);
    const store_record *taken = NULL;
    text reason = {0};
    plan steps;
    if (r->ctx) {
        taken = dispatch_plan(r->ctx, p, &steps);
        reason = explain_choice(r->ctx, p, taken);
    } else {
        plan_guess(&steps, p, &on);
        text_add(&reason, "the guess, since the device is only described");
    }
    TRY(explain_plan(r, &steps,
                     json_pack("{s:s, s:s*, s:s*, s:s}", "origin", origin_of(p, taken), "search",
                               search_of(taken), "tuned_for",
                               taken ? string_at(taken->stored.entry, "problem") : NULL, "reason",
                               reason.chars),
                     out));
    const variant *explained = steps.choice.variant;
    for (const variant *const *v = p->op->variants; r->every_variant && problem_has_work(p) && *v;
         v++) {
        if (*v == explained || !variant_is_made_for(*v, &on))
            continue;
        choice suggested;
        choice_suggest(*v, p, &on, &suggested);
        if (plan_make(&steps, p, &on, &suggested))
            TRY(explain_plan(r, &steps,
                             json_pack("{s:s, s:s}", "origin", "candidate", "reason",
                                       "this only if tuning finds it faster"),
                             out));
    }
    return OCELLUS_OK;
}

exit_code command_explain(request *r) {
    table out = table_begin(r, "explanations", (const column[]){{0}});
    ocellus_status status = OCELLUS_OK;
    for (int i = 0; i < r->work.count && status == OCELLUS_OK; i++)
        status = explain_problem(r, &r->work.items[i].problem, &out);
    table_end(&out);
    return status == OCELLUS_OK ? EXIT_OK : give_up(EXIT_STORAGE);
}
