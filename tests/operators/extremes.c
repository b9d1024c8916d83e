// Every variant at the corners of its parameters, where the tuner may take it.
#include "support/catalog_size.h"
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

static void check_corners(const char *line, unsigned pattern, bool wide) {
    fixture f = fixture_of(line);
    way_list ways = ways_of(&f.call);
    for (int i = 0; i < ways.count; i++) {
        if (i > 0 && ways.each[i].choice.variant == ways.each[i - 1].choice.variant)
            continue;
        if (wide)
            ways.each[i].target.narrow_limit = 0;
        way corner = nearest_accepted(&f.call, &ways.each[i], pattern);
        way opposite = nearest_accepted(&f.call, &ways.each[i], ~pattern);
        check_way(&f, &corner);
        check_way(&f, &opposite);
    }
    fixture_release(&f);
}

// A table's first case is large enough for many groups, and its second is ragged and strided.
TEST_LOOP(all_least_and_all_greatest, CATALOG_SIZE) {
    check_corners(catalog[_i].cases->checks[0], 0, false);
}

TEST_LOOP(least_and_greatest_in_turn_with_64_bit_indices, CATALOG_SIZE) {
    check_corners(catalog[_i].cases->checks[1], 0x55, true);
}
