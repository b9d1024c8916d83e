// Running programs and handling files, as a user would. The built programs are on the PATH.
#pragma once

#include "support/harness.h"

#include <jansson.h>
#include <sys/types.h>

typedef struct ending {
    int code; // The exit code, or 128 plus the signal.
    char *out, *err;
} ending;

// Starts a shell command. After "exec", the process is the program's own.
PRINTF_LIKE(1) pid_t start(const char *pattern, ...);

// The texts hold until the next call.
ending wait_for(pid_t process);

// Runs a command, which must exit with this code.
#define RUN(expected_code, ...) run_command(expected_code, format(__VA_ARGS__).chars)
ending run_command(int expected_code, const char *command);

// Runs a command that must succeed, and returns the array of this name in the JSON that it prints.
json_t *rows_from(const char *command, const char *name);
const char *cell(const json_t *rows, int row, const char *key);

void write_file(const char *path, const char *contents);

// The caller frees the text.
char *read_file(const char *path);

int count_files(const char *pattern);
int count_occurrences(const char *string, const char *part);
