// macOS has no socket for packets, so a channel is a stream in which each follows its size.
#include "platform/posix/utility/channel.h"

#include "platform/utility/child.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/socket.h>

#ifdef __APPLE__
enum { WITHOUT_SIGPIPE = 0 };

bool channel_create(int ends[2]) {
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        setsockopt(ends[i], SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
        // With the usual 8 KiB, sending a long packet would wait for the other end to read it.
        setsockopt(ends[i], SOL_SOCKET, SO_SNDBUF, &(int){1 << 17}, sizeof(int));
    }
    return true;
}
#else
enum { WITHOUT_SIGPIPE = MSG_NOSIGNAL };

bool channel_create(int ends[2]) {
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
}
#endif

// One call sends both parts, so that a sender that is stopped leaves no reader in mid-packet.
bool channel_send(int channel, const void *packet, size_t size) {
    struct iovec parts[] = {{&size, sizeof size}, {(void *)packet, size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    return sendmsg(channel, &message, WITHOUT_SIGPIPE) == (ssize_t)(sizeof size + size);
}

static bool receive_all(int channel, void *bytes, size_t size) {
    return recv(channel, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

size_t channel_receive(int channel, void *packet, size_t room) {
    size_t size = 0;
    if (!receive_all(channel, &size, sizeof size) || size > room)
        return 0;
    return receive_all(channel, packet, size) ? size : 0;
}

bool channel_wait(int channel, double seconds) {
    return poll(&(struct pollfd){channel, POLLIN, 0}, 1, (int)ceil(seconds * 1000)) > 0;
}
