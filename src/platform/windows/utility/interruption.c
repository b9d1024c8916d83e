#include "platform/utility/interruption.h"

#include "platform/threads.h"
#include "platform/windows/win32.h"

#include <signal.h>
#include <stdlib.h>

static shared_count caught;

// Windows runs this on a thread of its own.
static BOOL WINAPI note_event(DWORD event) {
    bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    caught = is_key ? SIGINT : SIGTERM;
    // When the console closes, the process ends as this returns, or else after some seconds.
    if (!is_key)
        Sleep(INFINITE);
    return TRUE;
}

void catch_interruptions(void) {
    SetConsoleCtrlHandler(note_event, TRUE);
}

int interruption(void) {
    return caught;
}

void end_by_interruption(void) {
    exit((int)STATUS_CONTROL_C_EXIT);
}
