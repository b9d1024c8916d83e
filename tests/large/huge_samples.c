// Faults of samplers that show only once in a hundred million draws.
#include "support/ways.h"

#include <math.h>

TEST(gaussians_are_finite_and_have_their_tails) {
    fixture f = fixture_of("random_gaussian y=f32:134217728 seed=123");
    run_way(&f, ways_of(&f.call).each);
    const float *values = (const float *)after(&f, "y").data;
    int beyond_four = 0;
    for (int i = 0; i < 1 << 27; i++) {
        REQUIRE(isfinite(values[i]), "element %d is %g", i, values[i]);
        beyond_four += fabsf(values[i]) > 4;
    }
    // Five deviations, which a right sampler passes for all but one seed in a million.
    ck_assert_double_eq_tol(beyond_four, 8502, 5 * 92);
}

// At this length a million pairs of rows have equal first keys.
TEST(a_permutation_of_10_to_the_8_is_whole_and_matches_the_reference) {
    enum { COUNT = 100000000 };
    fixture f = fixture_of("random_permutation y=i32:100000000 seed=123");
    MUST(fixture_call(&f));
    verdict v;
    MUST(judge(&f, 1 << 21, &v));
    REQUIRE(v.right, "%s", v.fault.chars);
    const uint32_t *order = (const uint32_t *)after(&f, "y").data;
    static uint8_t seen[COUNT];
    for (int i = 0; i < COUNT; i++)
        REQUIRE(order[i] < COUNT && seen[order[i]]++ == 0, "element %d is %u", i, order[i]);
}
