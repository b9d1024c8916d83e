#include "support/share.h"

#include "base/hash.h"
#include "reference/reference.h"
#include "support/harness.h"

#include <stdlib.h>

int present_share(void) {
    const char *value = getenv("TEST_SHARE");
    if (!value)
        return 0;
    if (strcmp(value, "all") == 0)
        return ALL_SHARES;
    char *end = NULL;
    long share = strtol(value, &end, SHARE_COUNT);
    REQUIRE(end == value + 1 && !*end, "TEST_SHARE is \"%s\"; expected 0 to f, or all", value);
    return (int)share;
}

bool has_turn(int number, int turns) {
    return present_share() == ALL_SHARES || present_share() % turns == number % turns;
}

bool is_in_share(const plan *steps) {
    if (present_share() == ALL_SHARES || steps->launch_count == 0)
        return true;
    uint64_t hash = hash_string(HASH_START, steps->problem->op->name);
    hash = hash_string(hash, compiler_options(&plan_first_work(steps)->kernel).chars);
    return scramble(hash) % SHARE_COUNT == (uint64_t)present_share();
}
