#include "platform/c_locale.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

static locale_t c_locale;

static void create_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

// Returns the thread's own locale, for the caller to restore.
static locale_t use_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return uselocale(c_locale);
}

int c_locale_vsnprintf(char *out, size_t size, const char *format, va_list arguments) {
    locale_t previous = use_c_locale();
    int length = vsnprintf(out, size, format, arguments);
    uselocale(previous);
    return length;
}

double c_locale_strtod(const char *string, char **end) {
    locale_t previous = use_c_locale();
    double value = strtod(string, end);
    uselocale(previous);
    return value;
}
