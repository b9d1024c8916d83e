#include "base/environment.h"

#include "base/error.h"
#include "platform/process.h"

#include <string.h>

text environment_value(const char *name) {
    static const char spaces[] = " \t\r\n";
    text out = {0};
    text value = process_variable(name);
    text_add(&out, "%s", value.chars + strspn(value.chars, spaces));
    while (out.length > 0 && strchr(spaces, out.chars[out.length - 1]))
        out.chars[--out.length] = '\0';
    return out;
}

ocellus_status environment_word(const char *name, const char *const *words, int count, int *index) {
    text value = environment_value(name);
    if (value.length == 0)
        return OCELLUS_OK;
    text allowed = {0};
    for (int i = 0; i < count; i++) {
        if (text_matches(value.chars, words[i])) {
            *index = i;
            return OCELLUS_OK;
        }
        text_add_item(&allowed, words[i]);
    }
    return INVALID("%s is \"%s\", but must be one of %s", name, value.chars, allowed.chars);
}
