#include "platform/process.h"

#include "platform/windows/win32.h"

#include <stdlib.h>

// Unlike GetVersionEx, it tells the truth to a program that has no manifest.
__declspec(dllimport) LONG WINAPI RtlGetVersion(OSVERSIONINFOW *version);

int64_t process_id(void) {
    return GetCurrentProcessId();
}

text process_variable(const char *name) {
    enum { LONGEST_VALUE = 32767 };
    wchar_t *value = calloc(LONGEST_VALUE + 1, sizeof *value);
    if (!value)
        return (text){0};
    GetEnvironmentVariableW(to_wide(name).chars, value, LONGEST_VALUE + 1);
    text out = from_wide(value);
    free(value);
    return out;
}

void process_unset_variable(const char *name) {
    SetEnvironmentVariableW(to_wide(name).chars, NULL);
}

text process_host(void) {
    OSVERSIONINFOW version = {sizeof version};
    RtlGetVersion(&version);
    text out = {0};
    text_add(&out, "Windows %lu.%lu.%lu %s", version.dwMajorVersion, version.dwMinorVersion,
             version.dwBuildNumber, process_variable("PROCESSOR_ARCHITECTURE").chars);
    return out;
}

int process_terminal_columns(void) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &screen))
        return 0;
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

bool process_was_forked_since_first_call(void) {
    return false;
}

// A DLL has a list of its own for atexit, which runs as it is unloaded.
void process_run_at_exit(void (*run)(void)) {
    static bool is_listed;
    if (!is_listed)
        is_listed = atexit(run) == 0;
}

int64_t process_host_memory_bytes(void) {
    MEMORYSTATUSEX memory = {sizeof memory};
    GlobalMemoryStatusEx(&memory);
    return (int64_t)memory.ullTotalPhys;
}

bool process_has_memory_limit(void) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &limits, sizeof limits,
                              NULL);
    return limits.BasicLimitInformation.LimitFlags &
           (JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_JOB_MEMORY);
}
