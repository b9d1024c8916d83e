// Parameters that many variants have, and first guesses at them.
#pragma once

#include "runtime/plan/plan.h"

// Work-items in a group. On a CPU a group is a loop, so few will do.
extern const parameter group_size_parameter, cpu_group_size_parameter, gpu_group_size_parameter;

// How finely a small problem is cut up to fill the device.
extern const parameter items_per_core_parameter, groups_per_unit_parameter;

// The most lanes in a vector. A plan takes fewer if the problem's length or alignment needs that.
extern const parameter width_parameter, cpu_width_parameter, gpu_width_parameter;

// Whether the main output bypasses the cache.
extern const parameter streaming_parameter;

// Whether a work-item asks for its next inputs ahead of time.
extern const parameter prefetch_parameter;

// A power of two, so that it holds whole teams.
int suggest_group_size(const target *on);

// Ponte Vecchio, and Intel's GPUs from Xe2 on, have vector engines of twice the earlier width.
bool has_wide_intel_engines(const target *on);

// The parts of a device that each run whole work-groups. Intel counts each vector engine of such a
// core as a compute unit.
int64_t core_count(const target *on);

// For a plain variant, whose only parameter is the size of its groups.
bool suggest_plain(const problem *p, const target *on, int64_t *values);

// A CPU's native vector, or 16 bytes of the primary tensor's type elsewhere.
int64_t suggest_width(const problem *p, const target *on);

// Stream when the output would not stay in the cache anyway, and is not already there as an input.
bool suggest_streaming(const problem *p, const target *on);

// Likewise, for lanes that run along rows. A row that is no whole number of vectors ends with
// ordinary stores into cache lines that were streamed, and each of those stalls.
bool suggest_row_streaming(const problem *p, const target *on);

// How many tasks a CPU's work-item should take, out of `tasks` tasks of `elements` elements each:
// enough to hide the cost of starting it, and few enough to keep all cores busy to the end.
int64_t suggest_per_item(const target *on, int64_t tasks, int64_t elements);

// The most parts of a split, up to `wanted`, whose partial results fit so many bytes. One part
// needs none.
int64_t parts_that_fit(int64_t wanted, int64_t part_bytes, int64_t free_bytes);

// The operator's first output.
int main_output(const descriptor *op);

// Defines STREAMING, if it is wanted and the main output has dense columns.
void launch_streaming(launch *step, const problem *p, bool wanted);
