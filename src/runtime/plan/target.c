#include "runtime/plan/target.h"

#include "runtime/device/workarounds.h"

target target_of(const device *dev, size_t scratch_limit) {
    uint64_t wanted = scratch_limit > 0 ? scratch_limit : (uint64_t)dev->info.memory_bytes / 4;
    uint64_t possible = (uint64_t)dev->info.max_buffer_bytes;
    return (target){
        .is_cpu = dev->is_cpu,
        .is_pocl = text_contains(dev->info.platform, POCL_PLATFORM),
        .max_group_size = dev->max_group_size,
        .vector_width = dev->vector_width,
        .compute_units = dev->info.compute_units,
        .cache_bytes = dev->cache_bytes,
        .scratch_limit = (int64_t)(wanted < possible ? wanted : possible),
        .narrow_limit = NARROW_INDEX_LIMIT,
        .local_bytes = dev->local_bytes,
        .argument_bytes = dev->argument_bytes,
        .vendor = dev->vendor,
        .simd_width = dev->simd_width,
        .architecture = dev->architecture,
        .extensions = dev->extensions,
        .workarounds = workarounds_for(&dev->info),
    };
}

bool target_has_extension(const target *on, const char *name) {
    return text_has_word(on->extensions, name);
}

bool variant_is_made_for(const variant *strategy, const target *on) {
    return strategy->made_for & (on->is_cpu ? FOR_CPUS : FOR_GPUS);
}

bool variant_can_run(const variant *strategy, const target *on) {
    return !strategy->needs || strategy->needs->is_met(on);
}

static bool is_cpu(const target *on) {
    return on->is_cpu;
}

const requirement needs_cpu_stack = {"a CPU's stack", is_cpu};
