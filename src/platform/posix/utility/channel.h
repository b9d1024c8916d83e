#pragma once

#include <stdbool.h>

// Makes the two ends of a channel of platform/utility/child.h. Both close at an exec.
bool channel_create(int ends[2]);
