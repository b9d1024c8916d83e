// macOS has the OpenCL headers in a folder of another name.
#pragma once

#include <OpenCL/cl_platform.h>
