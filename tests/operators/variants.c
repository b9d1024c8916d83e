// Every variant of every operator, on the operator's own table of cases.
#include "runtime/hash.h"
#include "support/catalog_size.h"
#include "support/ways.h"

TEST_LOOP(every_variant_matches_the_reference, CATALOG_SIZE) {
    for (const char *const *line = catalog[_i].cases->checks; *line; line++)
        check_every_way(*line);
}

TEST_LOOP(no_variant_escapes_the_cases, CATALOG_SIZE) {
    for (const variant *const *v = catalog[_i].op->variants; *v; v++) {
        int accepted = 0;
        for (const char *const *line = catalog[_i].cases->checks; *line; line++) {
            problem p = problem_of(*line);
            accepted += problem_has_work(&p) && way_accepts(suggestions_of(*v, &p).each, &p);
        }
        ck_assert_msg(accepted > 0, "no case of %s runs %s", catalog[_i].op->name, (*v)->name);
    }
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
