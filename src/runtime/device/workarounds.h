// The faults of drivers that the library works around. workarounds.c describes each.
#pragma once

#include "runtime/device/device.h"

#define POCL_PLATFORM "Portable Computing Language"

typedef enum workaround {
    NO_FORCED_INLINING,
    GROUPS_OF_32,
    SHORT_LOOPS,
    OWN_PROGRAMS,
    LATE_MACHINE_CODE,
    SERIAL_COMPILER,
    VECTORS_OF_8,
    NO_HIDING,
    WORKAROUND_COUNT
} workaround;

// BIT(workaround) of each that this device's driver needs.
unsigned workarounds_for(const ocellus_device_info *info);

// The macro that kernels are built with under a workaround, or NULL if it is the host's affair.
const char *workaround_macro(workaround which);

// Corrects the limits that the driver overstates.
void workarounds_correct_limits(device *dev);
