// Every variant at the corners of its parameters, where the tuner may take it.
#include "support/ways.h"

// Each parameter at its greatest value if its bit is set in the pattern, and else at its least.
static choice corner_of(const variant *strategy, unsigned pattern) {
    choice corner = {.variant = strategy};
    for (EACH_PARAMETER(i, strategy)) {
        const parameter *param = strategy->parameters[i];
        corner.values[i] = param->values[pattern & BIT(i) ? param->count - 1 : 0];
    }
    return corner;
}

// Moves one parameter after another a step towards the suggestion, until the variant accepts.
static way nearest_accepted(const problem *p, const way *suggested, unsigned pattern) {
    way w = {corner_of(suggested->choice.variant, pattern), suggested->target};
    for (int i = 0; !way_accepts(&w, p); i = w.choice.variant->parameters[i + 1] ? i + 1 : 0) {
        const parameter *param = w.choice.variant->parameters[i];
        int place = parameter_find(param, w.choice.values[i]);
        int goal = parameter_find(param, suggested->choice.values[i]);
        w.choice.values[i] = param->values[place + (goal > place) - (goal < place)];
    }
    return w;
}

static int check_corner(const char *line, const way *suggested, unsigned pattern) {
    problem p = problem_of(line);
    way corner = nearest_accepted(&p, suggested, pattern);
    if (!way_is_in_share(&corner, &p))
        return 0;
    fixture f = fixture_of(line);
    check_way(&f, &corner);
    fixture_release(&f);
    return 1;
}

// A variant takes the first of the lines that it accepts. Returns the number of runs.
static int check_corners(const variant *strategy, const char *const *lines, unsigned pattern,
                         bool wide) {
    for (const char *const *line = lines; *line; line++) {
        problem p = problem_of(*line);
        way suggested = suggestions_of(strategy, &p).each[0];
        if (!problem_has_work(&p) || !way_accepts(&suggested, &p))
            continue;
        if (wide)
            suggested.target.narrow_limit = 0;
        return check_corner(*line, &suggested, pattern) + check_corner(*line, &suggested, ~pattern);
    }
    return 0;
}

static void check_variants(int first_case, unsigned pattern, bool wide) {
    int runs = 0;
    for (const catalog_entry *entry = catalog; entry->op; entry++)
        for (const variant *const *v = entry->op->variants; *v; v++)
            runs += check_corners(*v, entry->cases->checks + first_case, pattern, wide);
    ck_assert_int_gt(runs, 0);
}

// A table's first case is large enough for many groups, and its second is ragged and strided.
TEST(all_least_and_all_greatest) {
    check_variants(0, 0, false);
}

TEST(least_and_greatest_in_turn_with_64_bit_indices) {
    check_variants(1, 0x55, true);
}
