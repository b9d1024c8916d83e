// Every variant of every operator, on the operator's own table of cases.
#include "base/hash.h"
#include "support/catalog_size.h"
#include "support/share.h"
#include "support/ways.h"

static bool is_first_to_have(int place, const variant *strategy) {
    for (const catalog_entry *entry = catalog; entry < catalog + place; entry++)
        for (const variant *const *v = entry->op->variants; *v; v++)
            if (*v == strategy)
                return false;
    return true;
}

static bool is_guess(const way *w, const problem *p) {
    plan guess;
    plan_guess(&guess, p, &w->target);
    return guess.choice.variant == w->choice.variant;
}

// Beside its share, each way of a variant runs on the first case that it accepts. If an earlier
// operator has the same variant, it does so only where it is the guess, or in every fourth share.
static void check_variant(int place, const variant *strategy) {
    bool is_due = is_first_to_have(place, strategy) || has_turn(place, 4);
    bool was_accepted[2] = {false, false}; // As planned for a GPU, and for a CPU.
    for (const char *const *line = catalog[place].cases->checks; *line; line++) {
        problem p = problem_of(*line);
        way_list ways = suggestions_of(strategy, &p);
        for (const way *w = ways.each; w < ways.each + ways.count; w++) {
            if (!way_accepts(w, &p))
                continue;
            bool is_first = !was_accepted[w->target.is_cpu];
            was_accepted[w->target.is_cpu] |= problem_has_work(&p);
            if (!(is_first && (is_due || is_guess(w, &p))) && !way_is_in_share(w, &p))
                continue;
            fixture f = fixture_of(*line);
            check_way(&f, w);
            fixture_release(&f);
        }
    }
    ck_assert_msg(was_accepted[0] || was_accepted[1], "no case runs %s", strategy->name);
}

TEST_LOOP(every_variant_matches_the_reference, CATALOG_SIZE) {
    for (const variant *const *v = catalog[_i].op->variants; *v; v++)
        check_variant(_i, *v);
}

TEST_LOOP(the_last_resort_accepts_every_case, CATALOG_SIZE) {
    way last = {choice_of_last_resort(catalog[_i].op), context()->target};
    last.target.max_group_size = 1;
    const char *const *tables[] = {catalog[_i].cases->checks, catalog[_i].cases->benchmarks};
    last.target.scratch_limit = INT64_C(1) << 30;
    for (int i = 0; i < COUNT_OF(tables); i++) {
        for (const char *const *line = tables[i]; *line; line++) {
            problem p = problem_of(*line);
            ck_assert_msg(way_accepts(&last, &p), "%s is declined", *line);
        }
    }
}

// In each output, a step along one axis lands between the steps of another.
static const char *const interleaved[] = {
    "copy y=f32:40x37/37,40 x=f32",
    "copy y=f32:2x3x70/210,140,1 x=f32:2x3x70/3,1,6",
    "layer_norm x=f32:2x3x70 y=/210,140,1 weight bias",
    "layer_norm_backward x=f32:40x37 dx=/37,40 weight dweight",
    "softmax x=f32:40x37 y=/37,40",
    "reduce x=f32:40x37x9 y=40x37x1/37,40,1 function=sum",
    "lrn x=f32:2x3x70 y=/210,140,1",
    "matmul a=f32:40x20 b=20x37 c=/37,40",
    "matmul a=f32:2x3x20 b=2x20x70 c=/210,140,1",
    "attention q=f32:1x2x3x16 k=1x2x9x16 v=1x2x9x70 y=/0,210,140,1",
    "random_uniform y=f32:40x37/37,40",
    "shuffle x=f32:40x37 y=/37,40",
};

TEST_LOOP(an_output_may_interleave_its_axes, COUNT_OF(interleaved)) {
    check_every_way(interleaved[_i]);
}

static const char *const vast[] = {"shuffle x=f32:1000x4000000000000",
                                   "shuffle_backward dy=f32:1000x4000000000000"};

TEST_LOOP(a_shuffle_of_any_size_has_a_plan, COUNT_OF(vast)) {
    problem p = problem_of(vast[_i]);
    ck_assert(way_accepts(&(way){choice_of_last_resort(p.op), context()->target}, &p));
}

TEST_LOOP(a_choice_gives_the_same_bits_every_time, CATALOG_SIZE) {
    fixture f = fixture_of(catalog[_i].cases->checks[0]);
    way_list ways = ways_of(&f.call);
    for (int w = 0; w < ways.count; w++) {
        uint64_t hashes[3] = {0};
        for (int run = 0; run < COUNT_OF(hashes); run++) {
            run_way(&f, &ways.each[w]);
            for (const fixture_memory *m = f.memory; m < f.memory + MAX_TENSORS; m++)
                hashes[run] = hash_bytes(hashes[run], m->after, m->written ? m->size : 0);
            ck_assert_msg(hashes[run] == hashes[0], "%s varies", last_run.chars);
        }
    }
}

static bool launches_its_namesake(const way *w, const problem *p) {
    plan steps;
    const char *name = w->choice.variant->name;
    if (plan_make(&steps, p, &w->target, &w->choice))
        for (EACH_LAUNCH(step, &steps))
            if (step->kernel.library_call || step->problem != p ||
                strncmp(step->kernel.name, name, strlen(name)) == 0)
                return true;
    return false;
}

// So that a profiler's report, or `explain`, leads to the source. `explain` names a child, and a
// last resort may only borrow.
TEST_LOOP(a_variant_has_a_kernel_of_its_name, CATALOG_SIZE) {
    for (const variant *const *v = catalog[_i].op->variants; v[1]; v++) {
        bool is_found = false;
        for (const char *const *line = catalog[_i].cases->checks; *line && !is_found; line++) {
            problem p = problem_of(*line);
            is_found = launches_its_namesake(suggestions_of(*v, &p).each, &p);
        }
        ck_assert_msg(is_found, "no kernel of %s is named %s", catalog[_i].op->name, (*v)->name);
    }
}
