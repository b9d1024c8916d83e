#include "base/text.h"
#include "platform/c_locale.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void text_add(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int added = c_locale_vsnprintf(out->chars + out->length, (size_t)(TEXT_CAPACITY - out->length),
                                   format, arguments);
    va_end(arguments);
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

text text_in_units(double value, const char *const *units, int count) {
    int unit = 0;
    for (; unit < count - 1 && value >= 999.5; unit++)
        value /= 1000;
    int decimals = value == 0 ? 0 : (value < 9.995) + (value < 99.95);
    text out = {0};
    text_add(&out, "%.*f %s", decimals, value, units[unit]);
    return out;
}

text seconds_text(double seconds) {
    static const char *const units[] = {"us", "ms", "s"};
    return text_in_units(seconds * 1e6, units, COUNT_OF(units));
}

bool text_to_number(const char *word, double *value) {
    char *end = NULL;
    errno = 0;
    *value = c_locale_strtod(word, &end);
    bool overflowed = errno == ERANGE && isinf(*value);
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

bool text_contains(const char *string, const char *part) {
    size_t matched = 0;
    while (part[matched] && string[matched]) {
        bool is_same = ascii_lower(string[matched]) == ascii_lower(part[matched]);
        string += !is_same;
        matched = is_same ? matched + 1 : 0;
    }
    return !part[matched];
}

int64_t text_version(const char *string) {
    char *end = NULL;
    int64_t major = clamped(strtol(string + strcspn(string, "0123456789"), &end, 10), 0, 999999);
    return VERSION(major, *end == '.' ? clamped(strtol(end + 1, NULL, 10), 0, 999) : 0);
}

bool text_has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *found = words; (found = strstr(found, word)); found += length)
        if ((found == words || found[-1] == ' ') && (found[length] == ' ' || !found[length]))
            return true;
    return false;
}
