// Shorthands for Jansson.
#pragma once

#include <jansson.h>
#include <ocellus/base.h>
#include <stdbool.h>

// These give "", 0 or false if the key is missing or its value has another type.
const char *string_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);
json_int_t integer_at(const json_t *object, const char *key);
bool flag_at(const json_t *object, const char *key);

// Whether it is positive and finite.
bool is_known_figure(double value);

// NULL, which leaves a key out, unless the figure is known.
json_t *real_if_known(double value);

// Takes over an array or object, and drops it if something could not be added.
json_t *whole_or_null(json_t *container, bool failed);

// JSON text must be UTF-8, which a driver's need not be. Bytes outside ASCII become "?".
json_t *json_ascii(const char *string);

// As json_dumps, which in Jansson 2.14 returns broken text if memory runs out within a key.
char *json_text(const json_t *value, size_t flags);

// These parse a file, or standard input. The caller releases *root.
ocellus_status json_file_read(const char *path, json_t **root);
ocellus_status json_input_read(json_t **root);

// What messages call the latter.
#define STANDARD_INPUT "standard input"
