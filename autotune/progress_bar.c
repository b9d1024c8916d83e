#include "progress_bar.h"

#include "base/environment.h"
#include "platform/clock.h"
#include "platform/process.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static bool is_on_terminal(void) {
    return process_terminal_columns() > 0 && !text_matches(environment_value("TERM").chars, "dumb");
}

void progress_bar_clear(void) {
    if (is_on_terminal())
        fputs("\r\033[K", stdout);
}

static void draw(const progress *run) {
    enum { CELLS = 20 };
    if (!is_on_terminal())
        return;
    double left = progress_seconds_left(run);
    int filled = (int)(CELLS * progress_fraction(run));
    text line = {0};
    text_add(&line, "[%.*s%*s] ", filled, "####################", CELLS - filled, "");
    if (left < 1e6)
        text_add(&line, "%d:%02d left  ", (int)ceil(left) / 60, (int)ceil(left) % 60);
    text_add(&line, "%d/%d  %s", run->done, run->total, run->current.chars);
    // A line that wrapped could not be drawn over.
    printf("\r%.*s\033[K", process_terminal_columns() - 1, line.chars);
    fflush(stdout);
}

void progress_bar_print(const char *format, ...) {
    progress_bar_clear();
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

static void tell(const progress *run, news kind, const char *line) {
    (void)run;
    if (kind == FAILURE_NEWS || !is_on_terminal())
        progress_bar_print("%s", line);
}

progress progress_bar(double deadline, int total) {
    return (progress){seconds_now(), deadline, 0, total, .show = draw, .tell = tell};
}
