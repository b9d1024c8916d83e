// This process and its surroundings.
#pragma once

#include "base/text.h"

int64_t process_id(void);

// Empty if the variable is unset, or if the process is setuid and so must not trust it.
text process_variable(const char *name);
void process_unset_variable(const char *name);

// The operating system, its version and the processor's architecture.
text process_host(void);

// The width of the terminal that standard output goes to, or 0 if it goes elsewhere.
int process_terminal_columns(void);

// Whether this process was forked from one that had already called this function.
bool process_was_forked_since_first_call(void);

// Has a function run when the program exits or unloads the library. There is room for one, and
// calls must not overlap.
void process_run_at_exit(void (*run)(void));

// The size of the machine's memory.
int64_t process_host_memory_bytes(void);

// Whether this process may take only so much memory, as after `ulimit -v`.
bool process_has_memory_limit(void);
