#include "platform/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

int64_t process_id(void) {
    return getpid();
}

const char *process_variable(const char *name) {
    return secure_getenv(name);
}

void process_unset_variable(const char *name) {
    unsetenv(name);
}

text process_host(void) {
    struct utsname host = {0};
    uname(&host);
    text out = {0};
    text_add(&out, "%s %s %s", host.sysname, host.release, host.machine);
    return out;
}

int process_terminal_columns(void) {
    enum { USUAL_COLUMNS = 80 };
    struct winsize window = {0};
    if (!isatty(STDOUT_FILENO))
        return 0;
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    return window.ws_col > 1 ? window.ws_col : USUAL_COLUMNS;
}

static bool was_forked;

static void note_fork(void) {
    was_forked = true;
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

bool process_was_forked_since_first_call(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    return was_forked;
}

int64_t process_host_memory_bytes(void) {
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

bool process_has_memory_limit(void) {
    struct rlimit addresses = {RLIM_INFINITY};
    struct rlimit data = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    return addresses.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}
