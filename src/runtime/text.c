#include "runtime/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The program that we are linked into may have set a locale with a decimal comma.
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

void text_add(text *out, const char *format, ...) {
    locale_t previous = use_c_locale();
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(out->chars + out->length, (size_t)(TEXT_CAPACITY - out->length), format,
                          arguments);
    va_end(arguments);
    uselocale(previous);
    out->length = (int)clamped((int64_t)out->length + added, out->length, TEXT_CAPACITY - 1);
}

void text_add_item(text *list, const char *item) {
    const char *parts[] = {list->length > 0 ? ", " : "", item};
    for (int i = 0; i < COUNT_OF(parts); i++)
        for (const char *c = parts[i]; *c && list->length < TEXT_CAPACITY - 1; c++)
            list->chars[list->length++] = *c;
    list->chars[list->length] = '\0';
}

text text_of_number(double value) {
    text out = {0};
    for (int digits = 15; digits <= 17; digits++) {
        out.length = 0;
        text_add(&out, "%.*g", digits, value);
        double again = 0;
        if (text_to_number(out.chars, &again) && again == value)
            break;
    }
    return out;
}

bool text_to_number(const char *word, double *value) {
    locale_t previous = use_c_locale();
    char *end = NULL;
    errno = 0;
    *value = strtod(word, &end);
    bool overflowed = errno == ERANGE && isinf(*value);
    uselocale(previous);
    return end != word && *end == '\0' && !overflowed;
}

size_t byte_order_mark_length(const char *string) {
    return strncmp(string, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

int ascii_lower(int c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool text_matches(const char *word, const char *name) {
    for (; *word && ascii_lower(*word) == ascii_lower(*name); word++)
        name++;
    return !*word && !*name;
}
