#include "platform/threads.h"

#include "base/common.h"
#include "platform/clock.h"

#include <unistd.h>

void mutex_create(mutex *m) {
    pthread_mutex_init(m, NULL);
}

void mutex_destroy(mutex *m) {
    pthread_mutex_destroy(m);
}

void mutex_lock(mutex *m) {
    pthread_mutex_lock(m);
}

bool mutex_try_lock(mutex *m) {
    return pthread_mutex_trylock(m) == 0;
}

void mutex_unlock(mutex *m) {
    pthread_mutex_unlock(m);
}

void condition_create(condition *c) {
    pthread_cond_init(c, NULL);
}

void condition_destroy(condition *c) {
    pthread_cond_destroy(c);
}

void condition_wait(condition *c, mutex *held) {
    pthread_cond_wait(c, held);
}

void condition_wake_all(condition *c) {
    pthread_cond_broadcast(c);
}

void condition_wait_for(condition *c, mutex *held, double seconds) {
    int64_t end = microseconds_since_1970() + (int64_t)(seconds * 1e6);
    pthread_cond_timedwait(c, held, &(struct timespec){end / 1000000, end % 1000000 * 1000});
}

static void *run_thread(void *self) {
    thread *started = self;
    started->run(started->argument);
    return NULL;
}

bool thread_start(thread *out, void (*run)(void *argument), void *argument) {
    *out = (thread){.run = run, .argument = argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    bool is_started = pthread_create(&out->handle, &attributes, run_thread, out) == 0;
    pthread_attr_destroy(&attributes);
    return is_started;
}

void thread_join(thread *started) {
    pthread_join(started->handle, NULL);
}

void thread_run_once(once_guard *guard, void (*run)(void)) {
    pthread_once(guard, run);
}

int processor_count(void) {
    return (int)larger(sysconf(_SC_NPROCESSORS_ONLN), 1);
}
