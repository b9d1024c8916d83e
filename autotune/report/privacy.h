// Keeps paths, and so the user's name, out of a report. Compilers' logs and errors have them.
#pragma once

#include <jansson.h>

// Replaces each path in the "note" of each row by "<path>".
void remove_paths_from_notes(json_t *rows);
