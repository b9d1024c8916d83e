// The trace of OCELLUS_PROFILE.
#include "support/shell.h"
#include "support/ways.h"

#include <stdlib.h>

static json_t *read_trace(void) {
    json_error_t error;
    json_t *events = json_load_file("trace.json", 0, &error);
    REQUIRE(json_is_array(events), "the trace is no array: %s", error.text);
    return events;
}

static double number_of(const json_t *events, int row, const char *key) {
    return json_number_value(json_object_get(json_array_get(events, (size_t)row), key));
}

TEST(each_call_is_an_event_once_the_program_has_waited_for_it) {
    static const char *const lines[] = {"fill y=f32:100000", "random_permutation y=i32:50000"};
    setenv("OCELLUS_PROFILE", "trace.json", 1);
    for (int i = 0; i < COUNT_OF(lines); i++) {
        fixture f = fixture_of(lines[i]);
        MUST(fixture_call(&f));
    }
    MUST(ocellus_finish(context()));
    json_t *events = read_trace();
    ck_assert_uint_eq(json_array_size(events), 1 + COUNT_OF(lines));
    ck_assert_str_eq(cell(events, 0, "name"), "thread_name");
    for (int i = 0; i < COUNT_OF(lines); i++) {
        json_t *args =
            json_pack("[O]", json_object_get(json_array_get(events, 1U + (size_t)i), "args"));
        problem p = problem_of(lines[i]);
        plan guess;
        plan_guess(&guess, &p, &context()->target);
        ck_assert_str_eq(cell(events, 1 + i, "ph"), "X");
        ck_assert_str_eq(cell(events, 1 + i, "name"), p.op->name);
        ck_assert_str_eq(cell(args, 0, "problem"), lines[i]);
        ck_assert_str_eq(cell(args, 0, "choice"), choice_text(&guess.choice).chars);
        ck_assert_double_gt(number_of(events, 1 + i, "dur"), 0);
    }
    ck_assert_double_ge(number_of(events, 2, "ts") + 0.01,
                        number_of(events, 1, "ts") + number_of(events, 1, "dur"));
}

TEST(each_context_has_a_track) {
    setenv("OCELLUS_PROFILE", "trace.json", 1);
    ocellus_context *second = NULL;
    context();
    MUST(ocellus_context_create(NULL, &second));
    json_t *events = read_trace();
    ck_assert_uint_eq(json_array_size(events), 2);
    ck_assert_double_ne(number_of(events, 0, "tid"), number_of(events, 1, "tid"));
}

TEST(what_cannot_be_traced_is_refused_at_once) {
    ocellus_context_options options = OCELLUS_CONTEXT_OPTIONS_INIT;
    options.queue = context()->queue;
    ocellus_context *ctx = NULL;
    setenv("OCELLUS_PROFILE", "missing/trace.json", 1);
    REFUSED(ocellus_context_create(NULL, &ctx), "OCELLUS_PROFILE: cannot write missing/trace.json");
    REFUSED(ocellus_context_create(&options, &ctx), "CL_QUEUE_PROFILING_ENABLE");
}
