#include "platform/utility/console.h"

#include <stdio.h>

// NOLINTNEXTLINE(readability-non-const-parameter): only Windows has to replace the arguments.
void console_begin(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    setvbuf(stdout, NULL, _IOLBF, 0);
}
