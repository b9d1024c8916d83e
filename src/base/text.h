// Text of bounded length that is built up piece by piece and returned by value, so that messages
// need no allocation. Numbers are written and read the same way in every locale.
#pragma once

#include "base/common.h"

// Holds the longest problem line: twelve tensors of rank 8 with 19-digit strides, and a text.
enum { TEXT_CAPACITY = 4096 };

// What may stand between the words of a line.
#define SPACES " \t\r\n\v\f"

typedef struct text {
    int length;
    char chars[TEXT_CAPACITY];
} text;

// Appends as much as fits.
PRINTF_LIKE(2) void text_add(text *out, const char *format, ...);

// Appends an item to a list that is separated by commas.
void text_add_item(text *list, const char *item);

// Digits enough to read back as the same double, and few where few will do.
text text_of_number(double value);

// Three significant digits and a unit, each a thousand times the one before.
text text_in_units(double value, const char *const *units, int count);

// As "1.25 ms".
text seconds_text(double seconds);

// Whether the whole of word is one number.
bool text_to_number(const char *word, double *value);

// The bytes of the mark that some editors put before UTF-8 text: 3, or 0 if there is none.
size_t byte_order_mark_length(const char *string);

// Unlike tolower, this ignores the locale: a Turkish one does not turn I into i.
int ascii_lower(int c);

// Whether word is name, in any ASCII letter case.
bool text_matches(const char *word, const char *name);

// Whether part occurs in string, in any ASCII letter case.
bool text_contains(const char *string, const char *part);

// Whether a word is among those of a list with spaces between.
bool text_has_word(const char *words, const char *word);

// The first "MAJOR.MINOR" in a string, as a number that compares with those of VERSION.
int64_t text_version(const char *string);
#define VERSION(major, minor) ((major)*1000 + (minor))
