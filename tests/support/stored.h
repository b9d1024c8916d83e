// Stored choices without the time that tuning takes.
#pragma once

#include "support/shell.h"

// Stores a choice in the test's cache, as the tuner would. Returns the path of the new file.
text store_choice(const char *line, const char *words);

// What `explain --json` says of a problem under `key`, through the named utility.
const char *explained(const char *utility, const char *line, const char *key);
