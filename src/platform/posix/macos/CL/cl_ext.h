// macOS has the OpenCL headers in a folder of another name, and has no ICD loader.
#pragma once

#include <OpenCL/cl_ext.h>

#ifndef CL_PLATFORM_NOT_FOUND_KHR
#define CL_PLATFORM_NOT_FOUND_KHR (-1001)
#endif
