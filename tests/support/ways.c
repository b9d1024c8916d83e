#include "support/ways.h"

#include "runtime/problem/problem_text.h"
#include "support/share.h"

#include <math.h>
#include <stdlib.h>

text last_run;

// Only what the device at hand cannot run is changed.
target target_like(const device *described) {
    const target *real = &context()->target;
    target on = target_of(described, (size_t)real->scratch_limit);
    on.max_group_size = (int)smaller(on.max_group_size, real->max_group_size);
    on.local_bytes = smaller(on.local_bytes, real->local_bytes);
    on.is_modelled = true;
    on.workarounds = real->workarounds;
    on.barred = real->barred;
    return on;
}

target cpu_target(void) {
    target on = context()->target;
    on.vector_width = (int)larger(on.vector_width, 4);
    on.max_group_size = (int)smaller(on.max_group_size, 1024);
    on.is_cpu = true;
    return on;
}

bool way_accepts(const way *w, const problem *p) {
    plan steps;
    return plan_make(&steps, p, &w->target, &w->choice);
}

bool way_is_in_share(const way *w, const problem *p) {
    plan steps;
    return plan_make(&steps, p, &w->target, &w->choice) && is_in_share(&steps);
}

static void add_suggestion(way_list *list, const variant *strategy, const problem *p, target on) {
    if (!variant_is_made_for(strategy, &on) || !variant_can_run(strategy, &on))
        return;
    way *added = &list->each[list->count++];
    added->target = on;
    choice_suggest(strategy, p, &on, &added->choice);
}

way_list suggestions_of(const variant *strategy, const problem *p) {
    way_list list = {0};
    for (int i = 0; i < BUILT_IN_DEVICE_COUNT && list.count == 0; i++)
        add_suggestion(&list, strategy, p, target_like(&built_in_devices[i].dev));
    add_suggestion(&list, strategy, p, cpu_target());
    REQUIRE(list.count > 0, "no device has what %s needs", strategy->name);
    return list;
}

way_list all_ways_of(const problem *p) {
    way_list all = {0};
    for (const variant *const *v = p->op->variants; *v; v++) {
        way_list its = suggestions_of(*v, p);
        REQUIRE(all.count + its.count < COUNT_OF(all.each), "way_list is too short");
        for (int i = 0; i < its.count; i++)
            if (way_accepts(&its.each[i], p))
                all.each[all.count++] = its.each[i];
    }
    REQUIRE(all.count > 0, "no variant accepts %s", problem_text(p).chars);
    return all;
}

way_list ways_of(const problem *p) {
    plan guess;
    plan_guess(&guess, p, &context()->target);
    way_list taken = {1, {{guess.choice, context()->target}}};
    way_list all = all_ways_of(p);
    for (const way *w = all.each; w < all.each + all.count; w++) {
        bool is_guess =
            choice_equal(&w->choice, &guess.choice) && w->target.is_cpu == context()->target.is_cpu;
        if (!is_guess && way_is_in_share(w, p))
            taken.each[taken.count++] = *w;
    }
    return taken;
}

void run_way(fixture *f, const way *w) {
    last_run =
        format("\"%s\" with \"%s\", planned for %s with %s indices", problem_text(&f->call).chars,
               choice_text(&w->choice).chars, w->target.is_cpu ? "a CPU" : w->target.architecture,
               w->target.narrow_limit ? "narrow" : "wide");
    target real = f->ctx->target;
    f->ctx->target = w->target;
    MUST(fixture_upload(f, true));
    REQUIRE(fixture_run(f, &w->choice) == OCELLUS_OK, "%s: %s", last_run.chars,
            ocellus_last_error());
    f->ctx->target = real;
    MUST(fixture_download(f, false));
}

verdict check_way(fixture *f, const way *w) {
    run_way(f, w);
    verdict v;
    MUST(judge(f, 0, &v));
    REQUIRE(v.right, "%s: %s", last_run.chars, v.fault.chars);
    REQUIRE(v.compared > 0 || !problem_has_work(&f->call), "%s: nothing was compared",
            last_run.chars);
    return v;
}

void check_every_way(const char *line) {
    fixture f = fixture_of(line);
    way_list ways = ways_of(&f.call);
    for (int i = 0; i < ways.count; i++)
        check_way(&f, &ways.each[i]);
    fixture_release(&f);
}

problem problem_of(const char *line) {
    problem p;
    REQUIRE(problem_parse(line, catalog_ops, &p) == OCELLUS_OK, "%s: %s", line,
            ocellus_last_error());
    return p;
}

fixture fixture_of(const char *line) {
    problem p = problem_of(line);
    fixture f;
    MUST(fixture_create(context(), &p, 1, &f));
    return f;
}

const host_tensor *before(const fixture *f, const char *name) {
    const host_tensor *tensor = tensor_named(&f->host, name);
    REQUIRE(tensor, "the problem has no %s", name);
    return tensor;
}

host_tensor after(const fixture *f, const char *name) {
    return fixture_result(f, before(f, name));
}

// A long double holds every i64.
typedef struct number_list {
    int count;
    long double each[32];
} number_list;

static number_list read_numbers(const char *numbers) {
    number_list list = {0};
    for (char *end = NULL; *numbers; numbers = end) {
        REQUIRE(list.count < COUNT_OF(list.each), "too many numbers");
        list.each[list.count++] = strtold(numbers, &end);
        REQUIRE(end != numbers, "\"%s\" is no number", numbers);
    }
    REQUIRE(list.count > 0, "there are no numbers");
    return list;
}

void set_values(const fixture *f, const char *name, const char *numbers) {
    const host_tensor *tensor = before(f, name);
    number_list list = read_numbers(numbers);
    for (int64_t i = 0, count = host_count(tensor); i < count; i++) {
        if (host_is_float(tensor->dtype))
            host_set(tensor, i, (double)list.each[i % list.count]);
        else
            host_set_integer(tensor, i, (int64_t)list.each[i % list.count]);
    }
}

void expect_values(const fixture *f, const char *name, const char *numbers, double tolerance) {
    host_tensor tensor = after(f, name);
    number_list list = read_numbers(numbers);
    ck_assert_int_ge(host_count(&tensor), list.count);
    for (int64_t i = 0, count = host_count(&tensor); i < count; i++) {
        long double wanted = list.each[i % list.count];
        long double got = host_is_float(tensor.dtype) ? (long double)host_get(&tensor, i)
                                                      : (long double)host_get_integer(&tensor, i);
        bool is_near = isfinite(wanted) && fabsl(got - wanted) <= tolerance * fabsl(wanted);
        REQUIRE(is_near || got == wanted || (isnan(got) && isnan(wanted)),
                "%s: element %ld of %s is %.17Lg, but should be %.17Lg", last_run.chars, (long)i,
                name, got, wanted);
    }
}

void expect_every_way(fixture *f, const char *name, const char *numbers, double tolerance) {
    way_list ways = ways_of(&f->call);
    for (int i = 0; i < ways.count; i++) {
        run_way(f, &ways.each[i]);
        expect_values(f, name, numbers, tolerance);
    }
}
