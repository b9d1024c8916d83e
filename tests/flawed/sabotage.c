// The linker sends flawed-autotune's changes to files through here, and they are counted. With
// KILL_AT=N the process is killed before the Nth, and with FULL_AT=N the disk is full from then on.
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

static bool has_reached(const char *variable, long step) {
    const char *value = getenv(variable);
    return value && step >= strtol(value, NULL, 10);
}

// Returns whether the disk has room.
static bool take_step(void) {
    static long step;
    if (has_reached("KILL_AT", ++step))
        raise(SIGKILL);
    return !has_reached("FULL_AT", step);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's own names.
int __real_fsync(int file);
int __real_rename(const char *from, const char *to);
int __real_unlink(const char *path);

int __wrap_fsync(int file) {
    if (take_step())
        return __real_fsync(file);
    errno = ENOSPC;
    return -1;
}

int __wrap_rename(const char *from, const char *to) {
    take_step();
    return __real_rename(from, to);
}

int __wrap_unlink(const char *path) {
    take_step();
    return __real_unlink(path);
}
// NOLINTEND(bugprone-reserved-identifier)
