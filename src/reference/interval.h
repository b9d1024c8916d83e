// What f32 arithmetic may make of a formula, where no bound can be given beforehand. Each function
// takes all that its arguments may be, and gives all that its result may be.
#pragma once

#include <stdbool.h>

// Both ends are NaN if it can be nothing else.
typedef struct interval {
    double low, high;
    bool may_be_nan;
} interval;

interval interval_of(double value);

// The operation is one of + - * / and ^ for pow, or m for min and M for max.
interval interval_combine(char operation, interval a, interval b);

// 1 if a stands to b in one of the relations that are true, and else 0.
typedef struct relations {
    bool is_less, is_equal, is_greater, is_unordered;
} relations;
interval interval_compare(relations wanted, interval a, interval b);

interval interval_where(interval condition, interval a, interval b);

// A function of one argument, by its name in a formula.
interval interval_apply(const char *function, interval a);
