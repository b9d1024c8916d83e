#include "platform/utility/child.h"

#include "platform/posix/utility/channel.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <errno.h>
#include <mach-o/dyld.h>
#include <sys/event.h>

static text own_program(void) {
    text path = {0};
    _NSGetExecutablePath(path.chars, &(uint32_t){TEXT_CAPACITY});
    return path;
}

// macOS has no signal for a parent's death, so a third process waits for that. It is in the child's
// group, and so ends with it.
static void die_with_parent(pid_t parent, int channel) {
    if (fork() != 0)
        return;
    close(channel); // Or the parent would not learn of the child's death.
    struct kevent ending;
    EV_SET(&ending, (uintptr_t)parent, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, NULL);
    int queue = kqueue();
    while (kevent(queue, &ending, 1, &ending, 1, NULL) < 0 && errno == EINTR)
        continue;
    kill(0, SIGKILL);
}
#else
#include <sys/prctl.h>

static text own_program(void) {
    return (text){.chars = "/proc/self/exe"};
}

static void die_with_parent(pid_t parent, int channel) {
    (void)parent;
    (void)channel;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}
#endif

// OpenCL drivers do not survive a fork, so the child starts the program anew.
static void become_child(const char *program, char *const *arguments, int channel, pid_t parent,
                         bool is_heard) {
    setpgid(0, 0);
    die_with_parent(parent, channel);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int nothing =
        fcntl(open("/dev/null", O_RDWR | O_CLOEXEC), F_DUPFD_CLOEXEC, CHANNEL_TO_PARENT + 1);
    dup2(fcntl(channel, F_DUPFD_CLOEXEC, CHANNEL_TO_PARENT + 1), CHANNEL_TO_PARENT);
    for (int stream = STDIN_FILENO; stream <= (is_heard ? STDOUT_FILENO : STDERR_FILENO); stream++)
        dup2(nothing, stream);
    if (getppid() == parent)
        execv(program, arguments);
    _exit(127);
}

bool child_start(child *out, char *const *arguments, bool is_heard) {
    int ends[2];
    if (!channel_create(ends))
        return false;
    text program = own_program();
    pid_t parent = getpid();
    pid_t process = fork();
    if (process == 0)
        become_child(program.chars, arguments, ends[1], parent, is_heard);
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return false;
    }
    setpgid(process, process);
    *out = (child){process, ends[0], process};
    return true;
}

// Killing the whole process group takes along a linker that the driver started.
child_ending child_stop(child *running) {
    int status = 0;
    close(running->channel);
    kill(-running->group, SIGKILL);
    waitpid(running->process, &status, 0);
    running->process = 0;
    if (!WIFSIGNALED(status))
        return (child_ending){.exit_code = WEXITSTATUS(status)};
    int signal = WTERMSIG(status);
    if (signal == SIGKILL || signal == SIGTERM || signal == SIGXCPU || signal == SIGXFSZ)
        return (child_ending){.was_killed = true};
    return (child_ending){.crash = strsignal(signal)};
}
