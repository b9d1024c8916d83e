// Each child is in a job of its own. Only the parent has a handle to that, so the parent's end
// closes the job, and that ends all its processes.
#include "platform/utility/child.h"

#include "platform/windows/utility/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// The exit code of a child that child_stop has ended.
#define STOPPED 0xE0000001U

// As CommandLineToArgvW undoes it: backslashes are doubled only before a quotation mark.
static void add_quoted(text *line, const char *argument) {
    text_add(line, "\"");
    for (const char *c = argument; *c; c++) {
        char after = c[strspn(c, "\\")];
        bool is_escaped = *c == '"' || (*c == '\\' && (after == '"' || after == '\0'));
        text_add(line, "%s%c", is_escaped ? "\\" : "", *c);
    }
    text_add(line, "\" ");
}

static HANDLE create_job(void) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job)
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

// Our standard error if the child `is_heard` and we have one, and otherwise the null device.
static HANDLE open_output(bool is_heard) {
    HANDLE output = NULL;
    if (is_heard && DuplicateHandle(GetCurrentProcess(), GetStdHandle(STD_ERROR_HANDLE),
                                    GetCurrentProcess(), &output, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return output;
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    return CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited,
                       OPEN_EXISTING, 0, NULL);
}

// The child inherits its three standard streams alone, so that it keeps no sibling's channel open.
// A new process group does not get Ctrl-C.
static HANDLE create_process(char *const *arguments, HANDLE job, HANDLE streams[3]) {
    wide_text program;
    GetModuleFileNameW(NULL, program.chars, TEXT_CAPACITY);
    text line = {0};
    for (; *arguments; arguments++)
        add_quoted(&line, *arguments);
    wide_text wide_line = to_wide(line.chars);

    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 2, 0, &size);
    LPPROC_THREAD_ATTRIBUTE_LIST list = malloc(size);
    if (!list)
        return NULL;
    InitializeProcThreadAttributeList(list, 2, 0, &size);
    UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, &job, sizeof job, NULL,
                              NULL);
    UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams,
                              3 * sizeof *streams, NULL, NULL);
    STARTUPINFOEXW startup = {{.cb = sizeof startup,
                               .dwFlags = STARTF_USESTDHANDLES,
                               .hStdInput = streams[0],
                               .hStdOutput = streams[1],
                               .hStdError = streams[2]},
                              list};
    PROCESS_INFORMATION started = {0};
    if (CreateProcessW(program.chars, wide_line.chars, NULL, NULL, TRUE,
                       EXTENDED_STARTUPINFO_PRESENT | CREATE_NEW_PROCESS_GROUP, NULL, NULL,
                       &startup.StartupInfo, &started))
        CloseHandle(started.hThread);
    DeleteProcThreadAttributeList(list);
    free(list);
    return started.hProcess;
}

static void set_errno_from_last_error(void) {
    DWORD error = GetLastError();
    if (was_not_found())
        errno = ENOENT;
    else if (error == ERROR_NOT_ENOUGH_MEMORY || error == ERROR_COMMITMENT_LIMIT)
        errno = ENOMEM;
    else
        errno = error == ERROR_ACCESS_DENIED ? EACCES : EAGAIN;
}

bool child_start(child *out, char *const *arguments, bool is_heard) {
    HANDLE channel = NULL;
    HANDLE streams[3];
    if (!channel_create(&channel, &streams[0])) {
        set_errno_from_last_error();
        return false;
    }
    streams[1] = open_output(false);
    streams[2] = open_output(is_heard);
    HANDLE job = create_job();
    HANDLE process = job ? create_process(arguments, job, streams) : NULL;
    if (process) {
        *out = (child){handle_to_int(process), handle_to_int(channel), handle_to_int(job)};
    } else {
        set_errno_from_last_error();
        CloseHandle(job);
        CloseHandle(channel);
    }
    for (int i = 0; i < COUNT_OF(streams); i++)
        CloseHandle(streams[i]);
    return process != NULL;
}

// A process that dies of an exception has that as its exit code, and those all have the top bit.
static child_ending ending_of(DWORD code) {
    switch (code) {
    case STOPPED:
    case STATUS_CONTROL_C_EXIT:
    case STATUS_NO_MEMORY:
        return (child_ending){.was_killed = true};
    case EXCEPTION_ACCESS_VIOLATION:
        return (child_ending){.crash = "Access violation"};
    case EXCEPTION_ILLEGAL_INSTRUCTION:
        return (child_ending){.crash = "Illegal instruction"};
    case EXCEPTION_STACK_OVERFLOW:
        return (child_ending){.crash = "Stack overflow"};
    default:
        return code >> 31 ? (child_ending){.crash = "Unhandled exception"}
                          : (child_ending){.exit_code = (int)code};
    }
}

child_ending child_stop(child *running) {
    HANDLE process = handle_from_int(running->process);
    DWORD code = STOPPED;
    TerminateJobObject(handle_from_int(running->group), STOPPED);
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &code);
    CloseHandle(process);
    CloseHandle(handle_from_int(running->group));
    CloseHandle(handle_from_int(running->channel));
    running->process = 0;
    return ending_of(code);
}
