// Workload files, as people type them and as programs record them.
#include "runtime/problem/problem_text.h"
#include "runtime/problem/workload.h"
#include "support/shell.h"
#include "support/ways.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// As "COUNT PROBLEM" lines.
static text contents_of(const char *path) {
    workload work = {catalog_ops};
    MUST(workload_add_file(&work, path));
    text lines = {0};
    for (int i = 0; i < work.count; i++)
        text_add(&lines, "%.0f %s\n", work.items[i].calls,
                 problem_text(&work.items[i].problem).chars);
    workload_release(&work);
    return lines;
}

static const char *const typings[] = {
    "12 layer_norm x=f32:6x8 weight\nadd_update dst=f16:5\n",
    "\xEF\xBB\xBF# Model\r\n\r\n 12  Layer_Norm X=F32:6X8 WEIGHT \r\n\tadd_update dst=f16:5 # "
    "x\r\n",
    "12\tlayer_norm x = f32: 6 x 8 weight\radd_update dst=f16:5",
    "5 layer_norm x=6x8 weight\nadd_update dst=f16:5\n\xEF\xBB\xBF"
    "7 layer_norm weight x=f32:6x8\n",
};

TEST_LOOP(any_typing_reads_alike, COUNT_OF(typings)) {
    write_file("work", typings[_i]);
    ck_assert_str_eq(contents_of("work").chars,
                     "12 layer_norm x=f32:6x8 weight\n1 add_update dst=f16:5\n");
}

static const struct {
    const char *command, *message;
} mistakes[] = {
    {"printf 'lrn x=4x4\\r\\n\\r\\nlrn x=4x4 szie=3'",
     "line 3: lrn: \"szie\" is no field; expected one of x, y, size"},
    {"echo 0 lrn x=4x4", "line 1: the count is \"0\"; expected a whole number"},
    {"echo 1,000 lrn x=4x4", "the count is \"1,000\""},
    {"echo '# nothing'", "it has no problems"},
    {"echo lrn x=4x4 | iconv -t UTF-16", "not UTF-16"},
    // These have no end, so only a quick refusal can pass.
    {"yes | tr -d '\\n'", "line 1: it is longer than the limit of 4095 bytes"},
    {"yes ''", "more than the limit of 200000 lines"},
    {"seq -f 'lrn x=4x%.0f' inf", "line 10001: there are more than the limit of 10000"},
};

TEST_LOOP(a_bad_workload_is_refused_before_any_work, COUNT_OF(mistakes)) {
    ending end = RUN(2, "%s | ocellus-autotune tune --workload -", mistakes[_i].command);
    CONTAINS(end.err, mistakes[_i].message);
    ck_assert_str_eq(end.out, "");
    ck_assert_int_eq(count_files("cache"), 0);
}

static void call(const char *line, int times) {
    fixture f = fixture_of(line);
    for (int i = 0; i < times; i++)
        MUST(fixture_call(&f));
    fixture_release(&f);
}

TEST(a_recording_has_each_problem_with_its_count) {
    write_file("work", "add_update dst=i8:3");
    setenv("OCELLUS_RECORD", "work", 1);
    call("layer_norm x=f32:6x768 weight y=x", 3);
    call("random_uniform y=f32:100 seed=5", 2);
    call("layer_norm x=f32:6x768 weight y=x", 1);
    call("layer_norm x=f32:0x768", 1);
    ocellus_context_destroy(context());
    text lines = contents_of("work");
    CONTAINS(lines.chars, "1 add_update dst=i8:3\n");
    CONTAINS(lines.chars, "4 layer_norm x=f32:6x768 weight y=x\n");
    CONTAINS(lines.chars, "2 random_uniform y=f32:100\n");
    ck_assert_int_eq(count_occurrences(lines.chars, "\n"), 3);
    unsetenv("OCELLUS_RECORD");
    CONTAINS(RUN(0, "ocellus-autotune check --workload work").out, "3 passed");
}

TEST(a_growing_length_takes_few_lines_and_loses_no_call) {
    setenv("OCELLUS_RECORD", "work", 1);
    for (int length = 1; length <= 1024; length++)
        call(format("add_update dst=f32:%dx32/48,1", length).chars, 1);
    ocellus_context_destroy(context());
    workload work = {catalog_ops};
    MUST(workload_add_file(&work, "work"));
    double calls = 0;
    for (int i = 0; i < work.count; i++)
        calls += work.items[i].calls;
    ck_assert_double_eq(calls, 1024);
    ck_assert_int_le(work.count, 12);
}

TEST(a_program_that_never_destroys_its_context_records_too) {
    pid_t program = fork();
    if (program == 0) {
        setenv("OCELLUS_RECORD", "work", 1);
        call("add_update dst=f32:7", 2);
        MUST(ocellus_finish(context()));
        exit(EXIT_SUCCESS);
    }
    waitpid(program, NULL, 0);
    ck_assert_str_eq(contents_of("work").chars, "2 add_update dst=f32:7\n");
}

TEST(a_recording_that_cannot_be_written_is_refused_at_once) {
    setenv("OCELLUS_RECORD", "missing/work", 1);
    ocellus_context *ctx = NULL;
    REFUSED(ocellus_context_create(NULL, &ctx), "OCELLUS_RECORD: cannot write missing/work");
}
