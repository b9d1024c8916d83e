// The types and names that differ among systems:
//
//   HOME_VARIABLE     the environment variable that names the user's own folder
//   CACHES_VARIABLE   the one without which the user has no folder for caches
//   PATH_SEPARATORS   the characters that may stand between the names of a path
//
// and the types of platform/threads.h.
#pragma once

#ifdef _WIN32
#include "platform/windows/native.h"
#else
#include "platform/posix/native.h"
#endif
