// A channel is a named pipe in message mode. Its transfers are overlapped, since only those can be
// given a time limit.
#include "platform/windows/utility/channel.h"

#include "platform/threads.h"
#include "platform/utility/child.h"

enum { BUFFER_BYTES = 1 << 17 };

bool channel_create(HANDLE *parents_end, HANDLE *childs_end) {
    static shared_count created;
    text name = {0};
    text_add(&name, "\\\\.\\pipe\\ocellus-%lu-%d", GetCurrentProcessId(), ++created);
    // The pipe has one instance, and we take both its ends before anything is sent.
    *parents_end = CreateNamedPipeA(
        name.chars, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE | PIPE_REJECT_REMOTE_CLIENTS, 1, BUFFER_BYTES,
        BUFFER_BYTES, 0, NULL);
    if (*parents_end == INVALID_HANDLE_VALUE)
        return false;
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    *childs_end = CreateFileA(name.chars, GENERIC_READ | GENERIC_WRITE, 0, &inherited,
                              OPEN_EXISTING, FILE_FLAG_OVERLAPPED, NULL);
    if (*childs_end == INVALID_HANDLE_VALUE) {
        CloseHandle(*parents_end);
        return false;
    }
    SetNamedPipeHandleState(*childs_end, &(DWORD){PIPE_READMODE_MESSAGE}, NULL, NULL);
    return true;
}

// Handles are multiples of 4, so none equals CHANNEL_TO_PARENT.
static HANDLE pipe_of(int channel) {
    return channel == CHANNEL_TO_PARENT ? GetStdHandle(STD_INPUT_HANDLE) : handle_from_int(channel);
}

typedef struct transfer {
    DWORD bytes;
    DWORD error; // ERROR_OPERATION_ABORTED if the time ran out.
} transfer;

static transfer move_packet(int channel, bool is_sent, void *packet, size_t size, DWORD limit) {
    HANDLE pipe = pipe_of(channel);
    OVERLAPPED pending = {.hEvent = CreateEventW(NULL, TRUE, FALSE, NULL)};
    if (!pending.hEvent)
        return (transfer){.error = GetLastError()};
    bool is_done = is_sent ? WriteFile(pipe, packet, (DWORD)size, NULL, &pending)
                           : ReadFile(pipe, packet, (DWORD)size, NULL, &pending);
    transfer result = {.error = is_done ? ERROR_SUCCESS : GetLastError()};
    if (result.error == ERROR_IO_PENDING && WaitForSingleObject(pending.hEvent, limit))
        CancelIoEx(pipe, &pending);
    if (is_done || result.error == ERROR_IO_PENDING)
        result.error = GetOverlappedResult(pipe, &pending, &result.bytes, TRUE) ? ERROR_SUCCESS
                                                                                : GetLastError();
    CloseHandle(pending.hEvent);
    return result;
}

bool channel_send(int channel, const void *packet, size_t size) {
    return move_packet(channel, true, (void *)packet, size, INFINITE).error == ERROR_SUCCESS;
}

size_t channel_receive(int channel, void *packet, size_t room) {
    transfer received = move_packet(channel, false, packet, room, INFINITE);
    return received.error == ERROR_SUCCESS ? received.bytes : 0;
}

// Reading no bytes ends when a packet has come, and leaves it in the pipe.
bool channel_wait(int channel, double seconds) {
    return move_packet(channel, false, &(char){0}, 0, milliseconds(seconds)).error !=
           ERROR_OPERATION_ABORTED;
}
