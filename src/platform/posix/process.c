#include "platform/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __APPLE__
#define is_setuid() issetugid()
#else
#include <sys/auxv.h>
#define is_setuid() getauxval(AT_SECURE)
#endif

int64_t process_id(void) {
    return getpid();
}

text process_variable(const char *name) {
    const char *value = is_setuid() ? NULL : getenv(name);
    text out = {0};
    if (value)
        text_add(&out, "%s", value);
    return out;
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

static void (*at_exit)(void);

// Unlike a function given to atexit, this runs after all of the program's, which may still call us.
__attribute__((destructor)) static void run_at_exit(void) {
    if (at_exit)
        at_exit();
}

void process_run_at_exit(void (*run)(void)) {
    at_exit = run;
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
