// Locks between threads.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

typedef pthread_mutex_t mutex;

// For a static mutex, which needs neither mutex_create nor mutex_destroy.
#define MUTEX_INIT PTHREAD_MUTEX_INITIALIZER

#define mutex_create(m) pthread_mutex_init(m, NULL)
#define mutex_destroy pthread_mutex_destroy
#define mutex_lock pthread_mutex_lock
#define mutex_try_lock(m) (pthread_mutex_trylock(m) == 0)
#define mutex_unlock pthread_mutex_unlock

// Runs a function the first time that any thread passes its guard.
typedef pthread_once_t once_guard;
#define ONCE_INIT PTHREAD_ONCE_INIT
#define thread_run_once pthread_once

// A number that threads may read while another changes it.
typedef atomic_int shared_count;
