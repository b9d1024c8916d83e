#include "platform/threads.h"

#include "platform/windows/win32.h"

#include <process.h>

_Static_assert(sizeof(mutex) == sizeof(SRWLOCK) &&
                   sizeof(condition) == sizeof(CONDITION_VARIABLE) &&
                   sizeof(once_guard) == sizeof(INIT_ONCE),
               "the types of native.h must match those that they stand for");

void mutex_create(mutex *m) {
    InitializeSRWLock((SRWLOCK *)m);
}

void mutex_destroy(mutex *m) {
    (void)m;
}

void mutex_lock(mutex *m) {
    AcquireSRWLockExclusive((SRWLOCK *)m);
}

bool mutex_try_lock(mutex *m) {
    return TryAcquireSRWLockExclusive((SRWLOCK *)m);
}

void mutex_unlock(mutex *m) {
    ReleaseSRWLockExclusive((SRWLOCK *)m);
}

void condition_create(condition *c) {
    InitializeConditionVariable((CONDITION_VARIABLE *)c);
}

void condition_destroy(condition *c) {
    (void)c;
}

void condition_wait(condition *c, mutex *held) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)c, (SRWLOCK *)held, INFINITE, 0);
}

void condition_wake_all(condition *c) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)c);
}

void condition_wait_for(condition *c, mutex *held, double seconds) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)c, (SRWLOCK *)held, milliseconds(seconds), 0);
}

static unsigned __stdcall run_thread(void *self) {
    thread *started = self;
    started->run(started->argument);
    return 0;
}

bool thread_start(thread *out, void (*run)(void *argument), void *argument) {
    *out = (thread){.run = run, .argument = argument};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it returns the handle as an integer.
    out->handle = (HANDLE)_beginthreadex(NULL, THREAD_STACK_BYTES, run_thread, out,
                                         STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return out->handle != NULL;
}

void thread_join(thread *started) {
    WaitForSingleObject(started->handle, INFINITE);
    CloseHandle(started->handle);
}

void thread_run_once(once_guard *guard, void (*run)(void)) {
    BOOL is_first = FALSE;
    InitOnceBeginInitialize((INIT_ONCE *)guard, 0, &is_first, NULL);
    if (!is_first)
        return;
    run();
    InitOnceComplete((INIT_ONCE *)guard, 0, NULL);
}

int processor_count(void) {
    return (int)larger(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}
