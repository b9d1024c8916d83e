// The types and names that the headers of platform/ take from Windows. <windows.h> stays out of
// them, since it takes words such as `near` and FAILED for macros.
#pragma once

#define HOME_VARIABLE "USERPROFILE"
#define CACHES_VARIABLE "LOCALAPPDATA"
#define PATH_SEPARATORS "/\\"

typedef void *thread_handle;

// These stand for an SRWLOCK, a CONDITION_VARIABLE and an INIT_ONCE, which are one pointer each.
typedef struct mutex {
    void *state;
} mutex;

typedef struct condition {
    void *state;
} condition;

typedef struct once_guard {
    void *state;
} once_guard;

#define MUTEX_INIT                                                                                 \
    { 0 }
#define ONCE_INIT                                                                                  \
    { 0 }
