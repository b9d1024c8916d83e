#include "base/error.h"
#include "bridge.h"
#include "ops/common/operator.h"
#include "runtime/dispatch.h"
#include "runtime/plan/execute.h"
#include "runtime/problem/problem_text.h"
#include "runtime/tensor/dtype.h"
#include "tune/judge.h"
#include "tune/race.h"

#include <stdlib.h>

struct trial {
    fixture data;
    plain_copy copy;
    char *description;
};

static ocellus_status fill_trial(ocellus_context *ctx, const char *line, trial *t) {
    problem p;
    TRY(problem_parse(line, catalog_ops, &p));
    TRY(fixture_create(ctx, &p, 1, &t->data));
    return yardstick_create(&t->data, &t->copy);
}

trial *trial_open(ocellus_context *ctx, const char *line) {
    trial *t = calloc(1, sizeof *t);
    if ((t ? fill_trial(ctx, line, t) : NO_HOST_MEMORY()) == OCELLUS_OK)
        return t;
    trial_close(t);
    return NULL;
}

void trial_close(trial *t) {
    if (!t)
        return;
    plain_copy_release(&t->copy);
    fixture_release(&t->data);
    free(t->description);
    free(t);
}

static json_t *describe_tensor(const fixture *f, const host_tensor *tensor) {
    int t = fixture_field(f, tensor);
    json_t *shape = json_array();
    json_t *strides = json_array();
    for (int axis = 0; axis < tensor->rank; axis++) {
        json_array_append_new(shape, json_integer(tensor->shape[axis]));
        json_array_append_new(strides, json_integer(tensor->strides[axis]));
    }
    return json_pack("{s:s, s:o, s:o, s:I, s:I, s:b, s:b, s:b}", "dtype", dtype_name(tensor->dtype),
                     "shape", shape, "strides", strides, "before", (json_int_t)tensor->data,
                     "after", (json_int_t)fixture_result(f, tensor).data, "read",
                     problem_reads(&f->call, t), "written", problem_writes(&f->call, t), "constant",
                     f->call.constant & BIT(t));
}

static json_t *describe_value(const scalar_field *field, double value) {
    if (field->words && field->words != flag_words)
        return json_string(field->words[(int)value]);
    return field->kind == INTEGER ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *describe_scalars(const problem *p) {
    json_t *scalars = json_object();
    for (EACH_SCALAR(s, p->op)) {
        const scalar_field *field = &p->op->scalars[s];
        json_t *value = field->length > 0 ? json_array() : describe_value(field, p->scalars[s]);
        for (int i = 0; i < field->length; i++)
            json_array_append_new(value, describe_value(field, p->scalars[s + i]));
        json_object_set_new(scalars, field->name, value);
    }
    if (p->op->text.name)
        json_object_set_new(scalars, p->op->text.name, json_string(p->text));
    return scalars;
}

const char *trial_describe(trial *t) {
    const fixture *f = &t->data;
    json_t *tensors = json_object();
    for (const host_tensor *tensor = f->host.tensors; tensor->name; tensor++)
        json_object_set_new(tensors, tensor->name, describe_tensor(f, tensor));
    plan guess;
    plan taken;
    plan_guess(&guess, &f->call, &f->ctx->target);
    bool is_tuned = dispatch_plan(f->ctx, &f->call, &taken) != NULL;
    json_t *all = json_pack("{s:s, s:o, s:o, s:s, s:s, s:b, s:f}", "operator", f->call.op->name,
                            "scalars", describe_scalars(&f->call), "tensors", tensors, "guess",
                            choice_text(&guess.choice).chars, "choice",
                            choice_text(&taken.choice).chars, "is_tuned", is_tuned, "copy_share",
                            problem_traffic(&t->copy.call) / problem_traffic(&f->call));
    free(t->description);
    t->description = json_dumps(all, 0);
    json_decref(all);
    return t->description;
}

ocellus_status trial_judge(trial *t) {
    enum { SAMPLE_SIZE = 65536 };
    verdict v;
    TRY(fixture_upload(&t->data, true));
    TRY(fixture_call(&t->data));
    TRY(judge(&t->data, SAMPLE_SIZE, &v));
    return v.right ? OCELLUS_OK : INVALID("%s", v.fault.chars);
}

ocellus_status trial_copy(trial *t, bool by_driver) {
    if (by_driver)
        return plain_copy_enqueue_command(t->data.ctx, &t->copy, NULL);
    ready_plan ready;
    TRY(execute_prepare(t->data.ctx, &t->copy.steps, &ready));
    return execute_enqueue(t->data.ctx, &ready, NULL);
}
