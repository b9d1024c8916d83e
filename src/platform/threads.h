// Threads, and locks between them.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef pthread_mutex_t mutex;

// For a static mutex, which needs neither mutex_create nor mutex_destroy.
#define MUTEX_INIT PTHREAD_MUTEX_INITIALIZER

#define mutex_create(m) pthread_mutex_init(m, NULL)
#define mutex_destroy pthread_mutex_destroy
#define mutex_lock pthread_mutex_lock
#define mutex_try_lock(m) (pthread_mutex_trylock(m) == 0)
#define mutex_unlock pthread_mutex_unlock

typedef pthread_cond_t condition;

#define condition_create(c) pthread_cond_init(c, NULL)
#define condition_destroy pthread_cond_destroy
#define condition_wait pthread_cond_wait
#define condition_wake_all pthread_cond_broadcast

// Waits for at most this long, which must be under a day. It may return sooner for no reason.
void condition_wait_for(condition *c, mutex *held, double seconds);

typedef struct thread {
    pthread_t handle;
    void (*run)(void *argument);
    void *argument;
} thread;

// Starts a thread whose stack is large enough for a driver's compiler. `out` must stay where it is
// until the thread has been joined.
bool thread_start(thread *out, void (*run)(void *argument), void *argument);
void thread_join(thread *started);

// How many threads the machine runs at once.
int processor_count(void);

// Runs a function the first time that any thread passes its guard.
typedef pthread_once_t once_guard;
#define ONCE_INIT PTHREAD_ONCE_INIT
#define thread_run_once pthread_once

// A number that threads may read while another changes it.
typedef atomic_int shared_count;
