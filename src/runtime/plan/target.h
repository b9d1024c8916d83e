// What a plan may assume about where it runs.
#pragma once

#include "runtime/device/device.h"
#include "runtime/store/barred.h"

struct target {
    bool is_cpu;
    int max_group_size;
    int vector_width;
    int64_t compute_units;
    int64_t cache_bytes;
    int64_t scratch_limit;
    int64_t narrow_limit; // Problems whose counts and spans are below this index with 32 bits.
    int64_t local_bytes;
    int64_t argument_bytes;

    // As in struct device.
    device_vendor vendor;
    int simd_width;
    const char *architecture;
    const char *extensions;

    bool is_pocl; // Its compiler has Clang's built-ins for the processor.

    // Set only by tests, which run a plan on another device. Kernels then emulate the vendor's
    // instructions.
    bool is_modelled;

    unsigned workarounds;      // As workarounds_for gives them.
    const barred_list *barred; // May be NULL.
};

// Leaves room in an int for the work-items that overshoot the end.
#define NARROW_INDEX_LIMIT (INT64_C(1) << 30)

// The target points into the device. A scratch_limit of 0 is a quarter of the device's memory.
target target_of(const device *dev, size_t scratch_limit);

bool target_has_extension(const target *on, const char *name);

// Whether a variant is made for this kind of device, and whether it has what it needs there.
bool variant_is_made_for(const variant *strategy, const target *on);
bool variant_can_run(const variant *strategy, const target *on);

// For variants whose work-items keep up to a megabyte of private memory. A GPU would reserve that
// much for every work-item that it can run at once.
extern const requirement needs_cpu_stack;
