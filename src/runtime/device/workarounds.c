#include "runtime/device/workarounds.h"

#include "base/text.h"

// These faults cost nothing to avoid, so the library avoids them on every driver:
//
//   Mesa 22.3   gives a struct argument the wrong size if it has an array of arrays, or padding at
//               its end. So those structs name their padding.
//   Mesa 22.3   crashes on `(summary){{0}}` with 8 lanes, so there is empty_summary.
//   Mesa 22.3   crashes on two signed comparisons for the range of an index. So
//               cl/ops/gather.cl makes a single unsigned one.
//   Mesa 22.3   never takes the first branch of `?:` if the condition is a vector that was widened
//               to 64 bits. So such a condition is compared with 0 first.
//   Mesa 22.3   keeps all cursors in memory after `at = f(at)`, and then compiles for minutes. So
//               such a result gets a variable of its own.
//   Mesa 25.0   may miscompile a loop with a constant count that copies a cursor. So the last
//               loop of team_per_column counts the rows that exist.
//   IGC 1.0     aborts on the arithmetic of cl/math/angles.cl in 64-bit vectors. So that goes a
//               lane at a time.
//   PoCL 3.1    may miscompile a loop with barriers whose body ends in a branch that only some
//               work-items take. So such a body ends with another barrier.
//   PoCL 3.1    may abort if a binary is taken while its kernel runs: see jit.h.
//   PoCL 3.1    acts on `#pragma unroll` before it inlines: see UNROLL in kernel.cl.
//   PoCL 7.1    may run a part of a kernel twice in a work-group of one: see ORIGIN in kernel.cl.
//
// The others are in this table. A fault is assumed in every version after the last that was seen
// without it, and before the first that was seen cured.
static const struct {
    const char *platform, *device; // Parts of their names.
    int64_t first, cured;          // Of the driver.
    const char *macro;
} faults[WORKAROUND_COUNT] = {
    // `state = f(state)` in a loop is miscompiled if f is always_inline and returns a struct, which
    // makes samplers silently wrong. Seen in Mesa 25.0, and not in 22.3 or 26.1. COLLECTIVE
    // functions stay inlined, since llvmpipe crashes on a barrier in a called function.
    [NO_FORCED_INLINING] = {"rusticl", "", VERSION(23, 0), VERSION(26, 1), "NO_FORCED_INLINING"},

    // The device offers groups of 1,024, but every kernel allows only 32. Seen in Mesa 22.3.
    [GROUPS_OF_32] = {"rusticl", "llvmpipe", 0, VERSION(23, 0)},

    // A work-item's loops all end silently once they have made 65,535 turns between them, so plans
    // that are estimated to get there are not run. Seen in Mesa 22.3, and not in 25.0.
    [SHORT_LOOPS] = {"rusticl", "llvmpipe", 0, VERSION(25, 0)},

    // All contexts of a process share the machine code of equal programs, and its references are
    // miscounted if one context saves or runs a kernel while another runs it. That aborts in
    // pocl_release_dlhandle_cache. So a kernel that another context holds is built with one more
    // option, which makes it another program. Seen in PoCL 3.1, and not in 7.1.
    [OWN_PROGRAMS] = {POCL_PLATFORM, "", 0, VERSION(7, 1)},

    // Half of the compiling waits for a kernel's first launch, and taking its binary does that half
    // once more. So a kernel that is built ahead gets an idle launch, and binaries are saved only
    // when the context is destroyed. The driver's own cache serves until then. Seen in PoCL 3.1.
    // The kernel's early return for an idle launch also keeps PoCL 7.1 from running code twice, so
    // keep this entry for all versions.
    [LATE_MACHINE_CODE] = {POCL_PLATFORM, "", 0, INT64_MAX},

    // A process compiles one program at a time, so more threads gain nothing. More processes do,
    // since they share the driver's cache. Seen in PoCL 3.1.
    [SERIAL_COMPILER] = {POCL_PLATFORM, "", 0, INT64_MAX},

    // With POCL_KERNELLIB_NAME=avx2 it compiles for Haswell, but still gives the width of the
    // processor's own vectors. Seen in PoCL 3.1.
    [VECTORS_OF_8] = {POCL_PLATFORM, "haswell", 0, INT64_MAX},

    // The compiler takes assembly in a kernel's own function for a call that allocates, and aborts.
    // In a group of one that happens only when the binary is taken. The body of an ITEM_KERNEL is
    // another function. Seen in PoCL 5.0 and 6.0, and not in 3.1 or 7.1. The range leaves out 7.0,
    // since without HIDE that may be silently wrong, as 7.1 is.
    [NO_HIDING] = {POCL_PLATFORM, "", VERSION(3, 2), VERSION(7, 0), "NO_HIDING"},
};

unsigned workarounds_for(const ocellus_device_info *info) {
    int64_t version = text_version(info->driver);
    unsigned needed = 0;
    for (int i = 0; i < WORKAROUND_COUNT; i++)
        if (text_contains(info->platform, faults[i].platform) &&
            text_contains(info->name, faults[i].device) && version >= faults[i].first &&
            version < faults[i].cured)
            needed |= BIT(i);
    return needed;
}

const char *workaround_macro(workaround which) {
    return faults[which].macro;
}

void workarounds_correct_limits(device *dev) {
    if (workarounds_for(&dev->info) & BIT(GROUPS_OF_32))
        dev->max_group_size = (int)smaller(dev->max_group_size, 32);
    if (workarounds_for(&dev->info) & BIT(VECTORS_OF_8))
        dev->vector_width = (int)smaller(dev->vector_width, 8);
}
