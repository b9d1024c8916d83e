#include "report/privacy.h"

#include "base/environment.h"
#include "platform/native.h"

#include <string.h>

// A colon ends a word, so that the line and column after a file's name stay.
#define SEPARATORS SPACES ":\"'`()<>"

// The paths under cl/ are the library's own, and a slash before a digit starts a tensor's strides.
static bool is_path(const char *word, size_t length) {
    if (strncmp(word, "cl/", strlen("cl/")) == 0)
        return false;
    for (size_t i = 0; i + 1 < length; i++)
        if (strchr(PATH_SEPARATORS, word[i]) && !strchr("-0123456789", word[i + 1]))
            return true;
    return false;
}

// The home folder is sought whole, since it may have separators in it.
static text without_paths(const char *note) {
    text home = environment_value(HOME_VARIABLE);
    text out = {0};
    while (*note) {
        bool is_in_home = home.length > 1 && strncmp(note, home.chars, (size_t)home.length) == 0;
        size_t length = is_in_home ? (size_t)home.length : 0;
        length += strcspn(note + length, SEPARATORS);
        length += length == 0;
        if (is_in_home || is_path(note, length))
            text_add(&out, "<path>");
        else
            text_add(&out, "%.*s", (int)length, note);
        note += length;
    }
    return out;
}

void remove_paths_from_notes(json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *note = json_object_get(json_array_get(rows, i), "note");
        if (note)
            json_string_set(note, without_paths(json_string_value(note)).chars);
    }
}
