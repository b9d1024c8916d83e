#include "platform/utility/child.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// OpenCL drivers do not survive a fork, so the child starts the program anew.
static void become_child(char *const *arguments, int channel, pid_t parent, bool is_heard) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int nothing =
        fcntl(open("/dev/null", O_RDWR | O_CLOEXEC), F_DUPFD_CLOEXEC, CHANNEL_TO_PARENT + 1);
    dup2(fcntl(channel, F_DUPFD_CLOEXEC, CHANNEL_TO_PARENT + 1), CHANNEL_TO_PARENT);
    for (int stream = STDIN_FILENO; stream <= (is_heard ? STDOUT_FILENO : STDERR_FILENO); stream++)
        dup2(nothing, stream);
    if (getppid() == parent)
        execv("/proc/self/exe", arguments);
    _exit(127);
}

bool child_start(child *out, char *const *arguments, bool is_heard) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t parent = getpid();
    pid_t process = fork();
    if (process == 0)
        become_child(arguments, ends[1], parent, is_heard);
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return false;
    }
    setpgid(process, process);
    *out = (child){process, ends[0]};
    return true;
}

// Killing the whole process group takes along a linker that the driver started.
child_ending child_stop(child *running) {
    int status = 0;
    close(running->channel);
    kill(-running->process, SIGKILL);
    waitpid(running->process, &status, 0);
    running->process = 0;
    if (!WIFSIGNALED(status))
        return (child_ending){.exit_code = WEXITSTATUS(status)};
    int signal = WTERMSIG(status);
    if (signal == SIGKILL || signal == SIGTERM || signal == SIGXCPU || signal == SIGXFSZ)
        return (child_ending){.was_killed = true};
    return (child_ending){.crash = strsignal(signal)};
}

bool channel_send(int channel, const void *packet, size_t size) {
    return send(channel, packet, size, MSG_NOSIGNAL) == (ssize_t)size;
}

size_t channel_receive(int channel, void *packet, size_t room) {
    return (size_t)larger(recv(channel, packet, room, 0), 0);
}

bool channel_wait(int channel, double seconds) {
    return poll(&(struct pollfd){channel, POLLIN, 0}, 1, (int)ceil(seconds * 1000)) > 0;
}
