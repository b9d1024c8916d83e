// Threads, and locks between them.
#pragma once

#include "platform/native.h"

#include <stdatomic.h>
#include <stdbool.h>

// A static mutex starts as MUTEX_INIT, and needs neither mutex_create nor mutex_destroy.
void mutex_create(mutex *m);
void mutex_destroy(mutex *m);
void mutex_lock(mutex *m);
bool mutex_try_lock(mutex *m);
void mutex_unlock(mutex *m);

void condition_create(condition *c);
void condition_destroy(condition *c);
void condition_wait(condition *c, mutex *held);
void condition_wake_all(condition *c);

// Waits for at most this long, which must be under a day. It may return sooner for no reason.
void condition_wait_for(condition *c, mutex *held, double seconds);

typedef struct thread {
    thread_handle handle;
    void (*run)(void *argument);
    void *argument;
} thread;

// Enough for a driver's compiler.
enum { THREAD_STACK_BYTES = 8 << 20 };

// `out` must stay where it is until the thread has been joined.
bool thread_start(thread *out, void (*run)(void *argument), void *argument);
void thread_join(thread *started);

// How many threads the machine runs at once.
int processor_count(void);

// Runs a function the first time that any thread passes its guard, which starts as ONCE_INIT.
void thread_run_once(once_guard *guard, void (*run)(void));

// A number that threads may read while another changes it.
typedef atomic_int shared_count;
