#pragma once

#include "platform/windows/win32.h"

// Makes the two ends of a channel of platform/utility/child.h. The child's can be inherited, and
// must become its standard input.
bool channel_create(HANDLE *parents_end, HANDLE *childs_end);
