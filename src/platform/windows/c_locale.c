#include "platform/c_locale.h"

#include "platform/threads.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#if defined __MINGW32__ && !defined _UCRT
#error "Ocellus needs the Universal C Runtime, since msvcrt.dll lacks C99. See docs/systems.md."
#endif

static _locale_t created;

static void create_c_locale(void) {
    created = _create_locale(LC_ALL, "C");
}

static _locale_t c_locale(void) {
    static once_guard once = ONCE_INIT;
    thread_run_once(&once, create_c_locale);
    return created;
}

int c_locale_vsnprintf(char *out, size_t size, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = _vsnprintf_s_l(out, size, _TRUNCATE, format, c_locale(), arguments);
    if (length < 0) // It did not fit.
        length = _vscprintf_l(format, c_locale(), again);
    va_end(again);
    return length;
}

double c_locale_strtod(const char *string, char **end) {
    return _strtod_l(string, end, c_locale());
}
