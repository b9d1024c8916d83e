#include "platform/windows/win32.h"

#include "base/error.h"

#include <wchar.h>

#define NO_NAME L"|not converted|"

wide_text to_wide(const char *string) {
    wide_text out;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, string, -1, out.chars, TEXT_CAPACITY))
        return (wide_text){NO_NAME};
    return out;
}

bool is_converted(const wide_text *result) {
    return wcscmp(result->chars, NO_NAME) != 0;
}

text from_wide(const wchar_t *string) {
    text out = {0};
    WideCharToMultiByte(CP_UTF8, 0, string, -1, out.chars, TEXT_CAPACITY - 1, NULL, NULL);
    out.length = (int)strlen(out.chars);
    return out;
}

ocellus_status windows_failure(const char *action, const char *path) {
    DWORD code = GetLastError();
    if (code == ERROR_NOT_ENOUGH_MEMORY || code == ERROR_OUTOFMEMORY)
        return NO_HOST_MEMORY();
    wide_text wide = to_wide(path);
    if (!is_converted(&wide))
        return INVALID("cannot %s %s: the path is not UTF-8, or is too long", action, path);
    wchar_t reason[256] = L"";
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  code, 0, reason, COUNT_OF(reason), NULL);
    while (length > 0 && wcschr(L". \r\n", reason[length - 1]))
        reason[--length] = L'\0';
    return INVALID("cannot %s %s: %s (error %lu)", action, path, from_wide(reason).chars, code);
}

bool was_not_found(void) {
    return GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND;
}
