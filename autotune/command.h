// What the utility's commands are given, and what they share.
#pragma once

#include "runtime/context.h"
#include "runtime/problem/workload.h"
#include "tune/catalog.h"

// Scripts rely on these.
typedef enum exit_code {
    EXIT_OK = 0,
    EXIT_WRONG = 1,     // A result was wrong, or a problem could not be run.
    EXIT_USAGE = 2,     // The command line, a problem, a workload or an import is invalid.
    EXIT_NO_DEVICE = 3, // There is no such device, or its driver failed.
    EXIT_STORAGE = 4,   // A file could not be written or removed.
} exit_code;

typedef struct request {
    char **operands;
    int operand_count, problem_operands;
    const char *device;
    const char *workload_file;
    const char *planned_device; // Of --as.
    const char *source_folder;
    double budget;      // Seconds, or 0 if none was given.
    double trial_limit; // Likewise.
    double started;     // On the clock of seconds_now.
    bool json, exhaustive, fresh, latency, every_variant, foreign_variants, any_driver;

    // Set up before a command runs, if it needs them.
    ocellus_context *ctx; // NULL if the device is only described.
    const device *dev;
    double context_seconds; // What creating it took.
    workload work;
} request;

exit_code command_devices(request *r);
exit_code command_tune(request *r);
exit_code command_check(request *r);
exit_code command_bench(request *r);
exit_code command_bench_latency(request *r);
exit_code command_report(request *r);
exit_code command_show(request *r);
exit_code command_explain(request *r);
exit_code command_export(request *r);
exit_code command_import(request *r);
exit_code command_clear(request *r);
exit_code command_worker(request *r);

// Prints a line on standard error, under the program's name.
PRINTF_LIKE(1) void complain(const char *format, ...);

// Prints the last error, and returns the code.
exit_code give_up(exit_code code);

// Writes text and a line break. Unlike the cache's files, this one is for others to read, and may
// be a pipe. NULL text means that memory ran out.
ocellus_status write_users_file(const char *path, const char *contents);
