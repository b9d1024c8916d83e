/* The version, and how every function reports failure. */
#ifndef OCELLUS_BASE_H
#define OCELLUS_BASE_H

#include <stddef.h>
#include <stdint.h>

/* To use a later OpenCL in your own code, define this or include <CL/cl.h> first. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#define OCELLUS_VERSION_MAJOR 0
#define OCELLUS_VERSION_MINOR 2
#define OCELLUS_VERSION_PATCH 0

/* On Windows, a .def file lists the functions that have this mark. */
#if defined(__GNUC__) && !defined(_WIN32)
#define OCELLUS_API __attribute__((visibility("default")))
#else
#define OCELLUS_API
#endif

#ifdef __cplusplus
#define OCELLUS_BEGIN_DECLARATIONS extern "C" {
#define OCELLUS_END_DECLARATIONS }
#else
#define OCELLUS_BEGIN_DECLARATIONS
#define OCELLUS_END_DECLARATIONS
#endif

OCELLUS_BEGIN_DECLARATIONS

typedef enum ocellus_status {
    OCELLUS_OK = 0,
    OCELLUS_INVALID = 1,       /* The call breaks a rule, and would on any device. */
    OCELLUS_UNSUPPORTED = 2,   /* The call makes sense, but not for this device or version. */
    OCELLUS_OUT_OF_MEMORY = 3, /* On the host or on the device. */
    OCELLUS_NO_DEVICE = 4,     /* There is no OpenCL device, or none that was asked for. */
    OCELLUS_BUILD_FAILED = 5,  /* A kernel did not compile; the message has the compiler's log. */
    OCELLUS_DRIVER_ERROR = 6   /* Any other failure of an OpenCL call, or a lost device. */
} ocellus_status;

/* Why the calling thread's latest failed call failed. Never NULL. The text belongs to the thread,
 * and holds until its next call into the library. */
OCELLUS_API const char *ocellus_last_error(void);

/* The version of the library that is loaded, as "MAJOR.MINOR.PATCH". */
OCELLUS_API const char *ocellus_version(void);

OCELLUS_END_DECLARATIONS

#endif
