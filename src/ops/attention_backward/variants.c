#include "ops/attention_backward/readers.h"
#include "ops/families/tunables.h"

static bool plan_plain(plan *out, const int *values) {
    enum { COLUMNS = 16 };
    const problem *p = out->problem;
    int64_t per_line = divide_up(larger(key_depth(p), p->layout.columns), COLUMNS);
    int64_t lines = larger(line_count(p, DQ), line_count(p, DK));
    launch *step = plan_launch(out, "plain", smaller(lines * per_line, MAX_ITEMS), values[0]);
    SET_SPLIT(step, .parts = 1);
    launch_own_vectors(step, 1, 0);
    launch_define(step, "CAPS_SCORES", p->scalars[SOFTCAP] != 0);
    launch_define(step, "PLAIN_COLUMNS", COLUMNS);
    step->work = p->operations * (double)per_line;
    return true;
}

static const variant plain = {"plain", {&group_size_parameter}, suggest_plain, plan_plain, FOR_ANY};

const variant *const attention_backward_variants[] = {&plain, NULL};
