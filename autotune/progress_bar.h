// What the user sees while the tuner runs: a bar on a terminal, and plain lines anywhere.
#pragma once

#include "tune/progress.h"

// Starts now. A terminal gets no lines of RESULT_NEWS, since the bar tells as much.
progress progress_bar(double deadline, int total);

// Prints a line that stays.
PRINTF_LIKE(1) void progress_bar_print(const char *format, ...);

void progress_bar_clear(void);
