#include "platform/utility/console.h"

#include "platform/windows/win32.h"

#include <shellapi.h>
#include <stdio.h>
#include <stdlib.h>

// The console outlives the program, so it gets its settings back.
static UINT previous_code_page;
static DWORD previous_mode;

static void restore_console(void) {
    SetConsoleOutputCP(previous_code_page);
    SetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), previous_mode);
}

static void prepare_console(void) {
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    // A worker shares its parent's console, but has no say in it.
    if (!GetConsoleMode(output, &previous_mode))
        return;
    previous_code_page = GetConsoleOutputCP();
    atexit(restore_console);
    SetConsoleOutputCP(CP_UTF8);
    SetConsoleMode(output, previous_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

static void *must_have(void *memory) {
    if (memory)
        return memory;
    fputs("the host is out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

// Those that main gets are in a legacy code page, which lacks most characters.
static char **read_arguments(int *count) {
    wchar_t **wide = must_have(CommandLineToArgvW(GetCommandLineW(), count));
    char **arguments = must_have(calloc((size_t)*count + 1, sizeof *arguments));
    for (int i = 0; i < *count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        arguments[i] = must_have(malloc((size_t)size));
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, arguments[i], size, NULL, NULL);
    }
    LocalFree(wide);
    return arguments;
}

void console_begin(int *argc, char ***argv) {
    setvbuf(stdout, NULL, _IONBF, 0); // Windows has no buffering by lines.
    prepare_console();
    *argv = read_arguments(argc);
}
