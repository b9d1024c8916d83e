// Reads the formula anew for each element, and evaluates it as it goes. The library has checked it.
#include "reference/interval.h"
#include "reference/movement.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_FORMULA = 1000, MOST_NAMES = 8 + 8 + 64 + 1 };

typedef struct scope {
    const char *next;
    struct {
        const char *name;
        size_t length;
        interval value;
    } names[MOST_NAMES];
    int count;
} scope;

static interval *named(scope *in, const char *name, size_t length) {
    int i = 0;
    while (i < in->count &&
           (in->names[i].length != length || memcmp(in->names[i].name, name, length) != 0))
        i++;
    in->count += i == in->count;
    in->names[i].name = name;
    in->names[i].length = length;
    return &in->names[i].value;
}

static char peek(scope *in) {
    in->next += strspn(in->next, " ");
    return *in->next;
}

static size_t skip_name(scope *in) {
    size_t length = strspn(in->next, "abcdefghijklmnopqrstuvwxyz_0123456789");
    in->next += length;
    return length;
}

static interval comparison(scope *in);

static interval call_function(scope *in, const char *name, size_t length) {
    char function[16] = "";
    memcpy(function, name, length);
    interval given[3] = {0};
    for (int i = 0; peek(in) != ')'; i++) {
        in->next++;
        given[i] = comparison(in);
    }
    in->next++;
    if (strcmp(function, "where") == 0)
        return interval_where(given[0], given[1], given[2]);
    if (strcmp(function, "clamp") == 0)
        return interval_combine('m', interval_combine('M', given[0], given[1]), given[2]);
    if (strcmp(function, "pow") == 0)
        return interval_combine('^', given[0], given[1]);
    if (function[0] == 'm')
        return interval_combine(function[1] == 'i' ? 'm' : 'M', given[0], given[1]);
    return interval_apply(function, given[0]);
}

static interval factor(scope *in) {
    char first = peek(in);
    const char *start = in->next;
    if (first == '+' || first == '-' || first == '(') {
        in->next++;
        interval inner = first == '(' ? comparison(in) : factor(in);
        in->next += first == '(' && peek(in) == ')';
        return first == '-' ? interval_apply("negate", inner) : inner;
    }
    if (strchr(".0123456789", first)) {
        char *end = NULL;
        double number = strtod(start, &end);
        in->next = end;
        return interval_of((float)number);
    }
    size_t length = skip_name(in);
    return peek(in) == '(' ? call_function(in, start, length) : *named(in, start, length);
}

// Level 0 is a sum, and 1 a product.
static interval terms(scope *in, int level) {
    static const char *const symbols[] = {"+-", "*/"};
    interval value = level == 0 ? terms(in, 1) : factor(in);
    while (peek(in) && strchr(symbols[level], *in->next)) {
        char symbol = *in->next++;
        value = interval_combine(symbol, value, level == 0 ? terms(in, 1) : factor(in));
    }
    return value;
}

static interval comparison(scope *in) {
    interval left = terms(in, 0);
    char first = peek(in);
    if (!first || !strchr("<>=!", first))
        return left;
    bool has_second = in->next[1] == '=';
    in->next += 1 + has_second;
    relations wanted = {first == '<' || first == '!', has_second && first != '!',
                        first == '>' || first == '!', first == '!'};
    return interval_compare(wanted, left, terms(in, 0));
}

static void run_formula(scope *in) {
    while (*(in->next += strspn(in->next, " ;"))) {
        const char *name = in->next;
        size_t length = skip_name(in);
        in->next = strchr(in->next, '=') + 1;
        interval value = comparison(in);
        *named(in, name, length) = value;
    }
}

static void expect_within(const reference_call *call, const host_tensor *y, int64_t index,
                          interval all) {
    outcomes possible = {0};
    if (!host_is_float(y->dtype) && !isnan(all.low)) {
        all.low = (double)saturated(y->dtype, all.low);
        all.high = (double)saturated(y->dtype, all.high);
    }
    if (all.low == all.high)
        possible.each[possible.count++] =
            (expectation){all.low, .integer = host_is_float(y->dtype) ? 0 : (int64_t)all.low};
    else if (isinf(all.low) || isinf(all.high))
        possible.each[possible.count++] = (expectation){0, INFINITY};
    else if (!isnan(all.low))
        possible.each[possible.count++] =
            (expectation){(all.low + all.high) / 2, (all.high - all.low) / 2};
    if (all.may_be_nan)
        possible.each[possible.count++] = (expectation){host_is_float(y->dtype) ? NAN : 0};
    expect_one_of(call, y, index, &possible);
}

static void compute(const reference_call *call) {
    static const char *const scalar_names[] = {"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7"};
    char source[LONGEST_FORMULA + 1] = "";
    for (int i = 0; call->text[i]; i++)
        source[i] = (char)(call->text[i] >= 'A' && call->text[i] <= 'Z' ? call->text[i] + 'a' - 'A'
                                                                        : call->text[i]);
    const host_tensor *first = tensor_named(call, "y0");
    for (EACH_SAMPLED(element, call, host_count(first), 16)) {
        scope in = {source};
        *named(&in, "inf", 3) = interval_of(INFINITY);
        for (int s = 0; s < 8; s++)
            *named(&in, scalar_names[s], 2) = interval_of((float)array_entry_named(call, "s", s));
        const host_tensor *tensor = call->tensors;
        for (; tensor->name[0] == 'x'; tensor++) {
            host_tensor wide = host_broadcast(tensor, first);
            *named(&in, tensor->name, 2) = interval_of(host_get(&wide, element));
        }
        run_formula(&in);
        for (; tensor->name; tensor++)
            expect_within(call, tensor, element, *named(&in, tensor->name, 2));
    }
}

const reference expression_reference = {.compute = compute};
