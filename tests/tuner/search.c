// The search and the statistics, on made-up times.
#include "tune/search.h"
#include "support/ways.h"
#include "tune/finalists.h"
#include "tune/race.h"

#include <math.h>
#include <stdlib.h>

static const char *const best = "coalesced group_size=16 width=4 vectors_per_item=4";

// A bowl around the best choice, in a variant whose suggestion is a little behind the guess.
static double made_up_seconds(const problem *p, const choice *c) {
    choice goal;
    MUST(choice_parse(p->op, best, &goal));
    if (c->variant != goal.variant)
        return c->variant == p->op->variants[0] ? 1.3 : 9;
    double seconds = 1;
    for (EACH_PARAMETER(i, c->variant))
        seconds *= pow(1.06, abs(parameter_find(c->variant->parameters[i], c->values[i]) -
                                 parameter_find(c->variant->parameters[i], goal.values[i])));
    return seconds;
}

static int search_until_done(bool exhaustive, int max_group_size) {
    problem p = problem_of("add_update dst=f32:4194304");
    target on = {true,
                 max_group_size,
                 16,
                 2,
                 1 << 25,
                 1 << 30,
                 NARROW_INDEX_LIMIT,
                 1 << 15,
                 1024,
                 .architecture = "",
                 .extensions = ""};
    plan guess;
    plan_guess(&guess, &p, &on);
    search s = {&p, &on, exhaustive, guess.choice, .tries_foreign = true};
    choice c;
    while (search_next(&s, &c)) {
        ck_assert(s.count > 0 || choice_equal(&c, &guess.choice));
        ck_assert_int_le(c.values[0], max_group_size);
        ck_assert_ptr_null(search_find(&s, &c));
        MUST(search_add(&s, &c, made_up_seconds(&p, &c)));
    }
    ck_assert_int_eq(search_fastest(&s, &c, 1), 1);
    ck_assert_str_eq(choice_text(&c).chars, best);
    int count = s.count;
    search_release(&s);
    return count;
}

TEST(the_default_search_finds_the_best_in_a_tenth_of_the_trials) {
    ck_assert_int_eq(search_until_done(true, 1024), 4 * 3 * 6 * 2 + 9 * 5 * 4 + 9);
    ck_assert_int_eq(search_until_done(true, 16), 3 * 3 * 6 * 2 + 3 * 5 * 4 + 3);
    ck_assert_int_le(search_until_done(false, 1024), 32);
}

// The guess's variant gains threefold, by its first step. The best variant starts far behind it.
static double deceptive_seconds(const choice *c, const choice *guess) {
    if (c->variant == guess->variant)
        return choice_equal(c, guess) ? 6 : 2;
    if (strcmp(c->variant->name, "coalesced") != 0)
        return 100;
    return c->values[1] > 4 || c->values[2] > 4 ? 9 : c->values[1] == 2 ? 1 : 5;
}

TEST(the_search_widens_where_the_suggestions_prove_poor) {
    problem p = problem_of("add_update dst=f32:4194304");
    target on = cpu_target();
    plan guess;
    plan_guess(&guess, &p, &on);
    search s = {&p, &on, false, guess.choice, .tries_foreign = true};
    choice c;
    while (search_next(&s, &c))
        MUST(search_add(&s, &c, deceptive_seconds(&c, &guess.choice)));
    ck_assert_int_eq(search_fastest(&s, &c, 1), 1);
    ck_assert_double_eq(search_find(&s, &c)->seconds, 1);
    search_release(&s);
}

TEST(a_choice_from_older_kernels_is_tried_first_and_the_guess_next) {
    problem p = problem_of("add_update dst=f32:4194304");
    plan guess;
    plan_guess(&guess, &p, &context()->target);
    search s = {&p, &context()->target, false, guess.choice, .stored_is_older = true};
    MUST(choice_parse(p.op, best, &s.stored));
    const choice *expected[] = {&s.stored, &s.guess};
    for (int i = 0; i < COUNT_OF(expected); i++) {
        choice c;
        ck_assert(search_next(&s, &c) && choice_equal(&c, expected[i]));
        MUST(search_add(&s, &c, 1));
    }
    search_release(&s);
}

// The three fastest have one work-group each, and gain too little for that.
TEST(plans_that_leave_units_idle_do_not_keep_the_winner_out_of_the_final) {
    problem p = problem_of("add_update dst=f32:65536");
    target on = cpu_target();
    plan guess;
    plan_guess(&guess, &p, &on);
    search s = {&p, &on, true, guess.choice};
    MUST(search_add(&s, &guess.choice, 1));
    const char *const fastest_first[] = {
        "item_per_run group_size=1 width=16 run_length=65536 streaming=0",
        "item_per_run group_size=1 width=8 run_length=65536 streaming=0",
        "item_per_run group_size=1 width=4 run_length=65536 streaming=0",
        "item_per_run group_size=1 width=4 run_length=1024 streaming=0",
    };
    choice c;
    for (int i = 0; i < COUNT_OF(fastest_first); i++) {
        MUST(choice_parse(p.op, fastest_first[i], &c));
        MUST(search_add(&s, &c, 0.87 + 0.01 * i));
    }
    choice field[MOST_FINALISTS];
    ck_assert_int_eq(finalists_pick(&s, field), 5);
    for (int i = 0; i < 5; i++) {
        comparison with_guess = {search_find(&s, &field[i])->seconds, 0.001};
        ck_assert(finalist_beats_first(&s, &field[i], with_guess) == choice_equal(&field[i], &c));
    }
    search_release(&s);
}

TEST(a_comparison_ignores_drift_and_a_disturbed_round) {
    double times[] = {1, 2, 3, 40, 5, 6, 7};
    double others[] = {2, 4, 6, 8, 10, 12, 14};
    comparison c = compare_rounds(times, others, COUNT_OF(times));
    ck_assert_double_eq(c.ratio, 0.5);
    ck_assert_double_eq(c.noise, 0);
    ck_assert_double_infinite(compare_rounds(times, others, 2).noise);
}

// The stated noise must be the real spread of the ratio, or chance would pass for a gain.
TEST(equal_contenders_seldom_differ_by_three_times_the_noise) {
    enum { RACES = 2000, ROUNDS = 30 };
    uint64_t state = 1;
    int beyond_one = 0;
    int beyond_three = 0;
    for (int r = 0; r < RACES; r++) {
        double times[2][ROUNDS];
        for (int i = 0; i < 2 * ROUNDS; i++)
            times[i % 2][i / 2] = 100 + (double)draw_below(&state, 1000) / 50;
        comparison c = compare_rounds(times[0], times[1], ROUNDS);
        beyond_one += -log(c.ratio) > c.noise;
        beyond_three += -log(c.ratio) > 3 * c.noise;
    }
    ck_assert_int_gt(beyond_one, RACES / 20);
    ck_assert_int_lt(beyond_three, RACES / 100);
}

TEST(a_problem_that_would_just_fit_the_cache_is_swept_out_of_it) {
    context()->target.cache_bytes = 8 << 20;
    context()->target.is_cpu = true;
    static const int counts[] = {1000, 750000, 8000000};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        fixture f = fixture_of(format("add_update dst=f32:%d", counts[i]).chars);
        track t;
        MUST(track_create(&f, &t));
        ck_assert_int_eq(t.from_memory, i > 0);
        ck_assert_int_eq(t.sweeper.destination.buffer != NULL, i == 1);
    }
}
