// The types and names that the headers of platform/ take from a POSIX system.
#pragma once

#include <pthread.h>

#define HOME_VARIABLE "HOME"
#define CACHES_VARIABLE "HOME"
#define PATH_SEPARATORS "/"

typedef pthread_t thread_handle;
typedef pthread_mutex_t mutex;
typedef pthread_cond_t condition;
typedef pthread_once_t once_guard;

#define MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define ONCE_INIT PTHREAD_ONCE_INIT
