// What the files of this folder share: <windows.h>, its UTF-16 and its errors.
#pragma once

#include "base/text.h"

#include <math.h>
#include <ocellus/base.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef struct wide_text {
    wchar_t chars[TEXT_CAPACITY];
} wide_text;

// Where a string is no UTF-8 or does not fit, the result is one that no file can be named.
wide_text to_wide(const char *string);
bool is_converted(const wide_text *result);

// As much as fits.
text from_wide(const wchar_t *string);

// Fails with "cannot ACTION PATH" and the reason that GetLastError gives.
ocellus_status windows_failure(const char *action, const char *path);

// Whether GetLastError says that a file, or a folder above it, does not exist.
bool was_not_found(void);

// A handle has only 32 significant bits, so the portable headers keep it in an int.
static inline int handle_to_int(HANDLE handle) {
    return HandleToLong(handle);
}

static inline HANDLE handle_from_int(int number) {
    return LongToHandle(number);
}

// A time to wait, rounded up.
static inline DWORD milliseconds(double seconds) {
    return seconds > 0 ? (DWORD)ceil(seconds * 1000) : 0;
}
