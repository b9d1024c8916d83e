#include "runtime/json.h"

#include "base/error.h"
#include "platform/files.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 256 << 20 };

const char *string_at(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

json_int_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

bool flag_at(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

bool is_known_figure(double value) {
    return value > 0 && isfinite(value);
}

json_t *real_if_known(double value) {
    return is_known_figure(value) ? json_real(value) : NULL;
}

json_t *whole_or_null(json_t *container, bool failed) {
    if (!failed)
        return container;
    json_decref(container);
    return NULL;
}

char *json_text(const json_t *value, size_t flags) {
    size_t length = json_dumpb(value, NULL, 0, flags);
    char *chars = length > 0 ? calloc(length + 1, 1) : NULL;
    if (chars && json_dumpb(value, chars, length, flags) == length)
        return chars;
    free(chars);
    return NULL;
}

json_t *json_ascii(const char *string) {
    char ascii[TEXT_CAPACITY];
    size_t length = strnlen(string, sizeof ascii);
    for (size_t i = 0; i < length; i++)
        ascii[i] = (char)((unsigned char)string[i] < 128 ? string[i] : '?');
    return json_stringn(ascii, length);
}

// Takes over the data.
static ocellus_status parse(const char *name, char *data, size_t size, json_t **root) {
    size_t mark = byte_order_mark_length(data);
    json_error_t error;
    *root = json_loadb(data + mark, size - mark, 0, &error);
    free(data);
    return *root ? OCELLUS_OK : INVALID("%s: line %d: %s", name, error.line, error.text);
}

ocellus_status json_file_read(const char *path, json_t **root) {
    char *data = NULL;
    size_t size = 0;
    TRY(file_read(path, MAX_FILE_BYTES, false, &data, &size));
    if (!data)
        return INVALID("%s does not exist", path);
    return parse(path, data, size, root);
}

// Only the pages that are read into take memory.
ocellus_status json_input_read(json_t **root) {
    char *data = calloc(MAX_FILE_BYTES + 2, 1);
    if (!data)
        return NO_HOST_MEMORY();
    size_t size = fread(data, 1, MAX_FILE_BYTES + 1, stdin);
    if (size <= MAX_FILE_BYTES)
        return parse(STANDARD_INPUT, data, size, root);
    free(data);
    return INVALID(STANDARD_INPUT " has more than the limit of %d bytes", MAX_FILE_BYTES);
}
