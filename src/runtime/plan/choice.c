#include "runtime/plan/choice.h"

#include "base/error.h"
#include "runtime/plan/target.h"

#include <stdlib.h>
#include <string.h>

int parameter_find(const parameter *param, int64_t value) {
    for (int i = 0; i < param->count; i++)
        if (param->values[i] == value)
            return i;
    return -1;
}

static int round_to_legal(const parameter *param, int64_t value) {
    int i = param->count - 1;
    while (i > 0 && param->values[i] > value)
        i--;
    return param->values[i];
}

bool choice_suggest(const variant *strategy, const problem *p, const target *on, choice *out) {
    int64_t values[MAX_PARAMETERS] = {0};
    bool good = strategy->suggest(p, on, values) && variant_is_made_for(strategy, on);
    *out = (choice){.variant = strategy};
    for (EACH_PARAMETER(i, strategy))
        out->values[i] = round_to_legal(strategy->parameters[i], values[i]);
    return good;
}

choice choice_least(const variant *strategy) {
    choice out = {.variant = strategy};
    for (EACH_PARAMETER(i, strategy))
        out.values[i] = strategy->parameters[i]->values[0];
    return out;
}

choice choice_of_last_resort(const descriptor *op) {
    const variant *const *last = op->variants;
    while (last[1])
        last++;
    return choice_least(*last);
}

bool choice_equal(const choice *a, const choice *b) {
    return a->variant == b->variant && memcmp(a->values, b->values, sizeof a->values) == 0;
}

text choice_text(const choice *c) {
    text out = {0};
    text_add(&out, "%s", c->variant->name);
    for (EACH_PARAMETER(i, c->variant))
        text_add(&out, " %s=%d", c->variant->parameters[i]->name, c->values[i]);
    return out;
}

// If the words start with `name` and then `mark`, steps over the name.
static bool take_name(const char **words, const char *name, char mark) {
    size_t length = strlen(name);
    if (strncmp(*words, name, length) != 0 || (*words)[length] != mark)
        return false;
    *words += length;
    return true;
}

static ocellus_status take_value(const char **words, const parameter *param, int *value) {
    if (!take_name(words, " ", param->name[0]) || !take_name(words, param->name, '='))
        return INVALID("expected %s=VALUE at \"%s\"", param->name, *words);
    const char *digits = *words + 1;
    char *end = NULL;
    long number = strtol(digits, &end, 10);
    if (end == digits || parameter_find(param, number) < 0)
        return INVALID("%s is \"%.*s\", which is not one of its legal values", param->name,
                       (int)strcspn(digits, " "), digits);
    *value = (int)number;
    *words = end;
    return OCELLUS_OK;
}

ocellus_status choice_parse(const descriptor *op, const char *words, choice *out) {
    *out = (choice){0};
    for (int v = 0; op->variants[v] && !out->variant; v++)
        if (take_name(&words, op->variants[v]->name, op->variants[v]->parameters[0] ? ' ' : '\0'))
            out->variant = op->variants[v];
    if (!out->variant)
        return INVALID("\"%s\" is no variant of %s with its parameters", words, op->name);
    for (EACH_PARAMETER(i, out->variant))
        TRY(take_value(&words, out->variant->parameters[i], &out->values[i]));
    if (*words)
        return INVALID("\"%s\" follows the last parameter of %s", words, out->variant->name);
    return OCELLUS_OK;
}
