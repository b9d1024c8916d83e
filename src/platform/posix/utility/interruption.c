#include "platform/utility/interruption.h"

#include "base/common.h"

#include <signal.h>

static volatile sig_atomic_t caught;

static void note_signal(int number) {
    caught = number;
}

void catch_interruptions(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        // One that is ignored, as under nohup, stays ignored.
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i],
                      &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

int interruption(void) {
    return caught;
}

void end_by_interruption(void) {
    signal(caught, SIG_DFL);
    raise(caught);
}
