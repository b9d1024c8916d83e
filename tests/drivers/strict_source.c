// The kernels are plain OpenCL C 1.2, without a warning, to a compiler that has no extensions. That
// is how a GPU's sees them. The library itself builds with -w.
#include "support/catalog_size.h"
#include "support/shell.h"
#include "support/ways.h"

#include <stdio.h>

// Clang 14 declares vload_half only if the extension exists; the kernels never enable it.
// A formula has the parameters of its family, whether it uses them or not.
#define COMPILER                                                                                   \
    "clang-14 -x cl -target spir64 -fsyntax-only -Xclang -cl-ext=-all,+cl_khr_fp16 -Wall -Wextra " \
    "-Wpedantic "                                                                                  \
    "-Wno-unused-parameter -Wno-unused-function -Werror -fno-caret-diagnostics"

TEST_LOOP(no_kernel_has_a_warning, CATALOG_SIZE) {
    if (!catalog[_i].op->source) {
        ck_assert_ptr_nonnull(catalog[_i].op->children); // Whose kernels have their own turns.
        return;
    }
    write_file("source.cl", catalog[_i].op->source->code);
    FILE *list = fopen("options", "w");
    for (const char *const *line = catalog[_i].cases->checks; *line; line++) {
        problem p = problem_of(*line);
        way_list ways = all_ways_of(&p);
        for (const way *w = ways.each; w < ways.each + ways.count; w++) {
            plan steps;
            plan_make(&steps, &p, &w->target, &w->choice);
            for (EACH_LAUNCH(step, &steps))
                if (!step->kernel.library_call && step->problem->op == p.op)
                    fprintf(list, "%s\n", compiler_options(&step->kernel).chars);
        }
    }
    ck_assert_int_eq(fclose(list), 0);
    ending end = RUN(0, "sed 's/ -w / /' options | sort -u >distinct; "
                        "xargs -L 1 " COMPILER " source.cl <distinct 2>log || "
                        "{ grep -v note: log | sort -u; exit 1; }; grep -c KERNEL_ distinct");
    printf("%s: programs: %s", catalog[_i].op->name, end.out);
}

// Otherwise a test on a CPU driver would say nothing of the code that a GPU runs.
TEST(a_gpus_program_is_the_same_to_a_cpus_compiler) {
    text operators = {0};
    for (const catalog_entry *entry = catalog; entry->op; entry++)
        text_add(&operators, " %s", entry->op->name);
    RUN(0, "ocellus-autotune explain --as nvidia-h100 --write-source gpu %s", operators.chars);
    ck_assert_int_gt(count_files("gpu/*.cl"), CATALOG_SIZE);
    RUN(0, "expand() { clang-14 -x cl -cl-no-stdinc -E -P \"$@\"; }; for f in gpu/*.cl; do "
           "expand -target spir64 $f >as_gpu && expand -target x86_64 -march=skylake-avx512 $f "
           ">as_cpu && "
           "cmp as_gpu as_cpu || { echo $f; exit 1; }; done");
}
