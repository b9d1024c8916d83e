// The utility, with the values of every suggestion replaced by the legal ones that are farthest
// from them. It stands for a device that the guesses were not made on. The linker sends calls here.
#include "runtime/plan/choice.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's own names.
bool __real_choice_suggest(const variant *strategy, const problem *p, const target *on,
                           choice *out);

bool __wrap_choice_suggest(const variant *strategy, const problem *p, const target *on,
                           choice *out) {
    bool is_good = __real_choice_suggest(strategy, p, on, out);
    for (EACH_PARAMETER(i, strategy)) {
        const parameter *param = strategy->parameters[i];
        bool is_low = 2 * parameter_find(param, out->values[i]) < param->count - 1;
        out->values[i] = param->values[is_low ? param->count - 1 : 0];
    }
    return is_good;
}
// NOLINTEND(bugprone-reserved-identifier)
