// What the user sees at the end of a report.
#include "report/report.h"
#include "table.h"
#include "tune/bars.h"
#include "tune/failure.h"

#include <stdio.h>
#include <string.h>

enum { MOST_FAILURES_PRINTED = 20 };

static const column columns[] = {
    {"guess", "guess_seconds", SECONDS, 8},
    {"of floor", "guess_floor_share", PERCENT, 8},
    {"tuned", "tuned_seconds", SECONDS, 8},
    {"of floor", "tuned_floor_share", PERCENT, 8},
    {"limit", "floor_limit", WORDS, -10},
    {"problem", "problem", WORDS, 0},
    {0},
};

static void print_problems(const report *rep) {
    table out = table_begin(rep->request, "problems", columns);
    int measured = 0;
    int tuned = 0;
    for (size_t i = 0; i < json_array_size(rep->problems); i++) {
        json_t *row = json_array_get(rep->problems, i);
        tuned += strcmp(string_at(row, "search"), "done") == 0;
        if (strcmp(string_at(row, "result"), "ok") == 0) {
            table_row(&out, json_incref(row));
            measured++;
        }
    }
    table_end(&out);
    printf("\nProblems: %d of %zu measured, %d tuned to the end\n", measured,
           json_array_size(rep->problems), tuned);
}

static void print_peak(const report *rep, const char *of, const char *key, const char *unit) {
    if (json_object_get(rep->peaks, key))
        printf("Peak of %s: %.1f %s\n", of, number_at(rep->peaks, key) / 1e9, unit);
    else
        printf("Peak of %s: not measured\n", of);
}

static void print_variants(const report *rep) {
    int checked = 0;
    double passed = 0;
    double unchecked = 0;
    for (size_t i = 0; i < json_array_size(rep->variants); i++) {
        const json_t *row = json_array_get(rep->variants, i);
        checked += number_at(row, "passed") + number_at(row, "failed") > 0;
        passed += number_at(row, "passed");
        unchecked += number_at(row, "unchecked");
    }
    printf("Variants: %d of %zu checked, with %.0f cases passed and %.0f left unchecked\n", checked,
           json_array_size(rep->variants), passed, unchecked);
}

void report_print_summary(const report *rep) {
    putchar('\n');
    print_problems(rep);
    print_peak(rep, "memory", "bytes_per_second", "GB/s");
    print_peak(rep, "arithmetic", "operations_per_second", "GFLOP/s in f32");
    print_variants(rep);
    size_t count = json_array_size(rep->failures);
    printf("Failures: %zu\n", count);
    for (size_t i = 0; i < count && i < MOST_FAILURES_PRINTED; i++)
        print_failure(json_array_get(rep->failures, i));
    bars_print(rep->request->ctx);
}
