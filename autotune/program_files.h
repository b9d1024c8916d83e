// The programs of a plan as files of OpenCL C, for `explain --write-source`.
#pragma once

#include "runtime/plan/launch.h"

// Writes a launch's program with its build options as defines, so that it compiles on its own, and
// gives the file's path. Equal programs have one name.
ocellus_status program_file_write(const char *folder, const launch *step, text *path);
