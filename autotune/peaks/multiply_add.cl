// As many f32 multiply-adds as the device can do, with next to no memory traffic. Each work-item
// keeps SUMS independent vectors of WIDTH in registers, which hides the latency of the operation.
#define JOINED(name, width) name##width
#define WIDE(name, width) JOINED(name, width)
typedef WIDE(float, WIDTH) floats;

// The values come from memory, so that the compiler cannot find two sums or lanes to be equal.
kernel void multiply_add(global floats *values) {
    floats factor = values[SUMS];
    floats sums[SUMS];
#pragma unroll
    for (int i = 0; i < SUMS; i++)
        sums[i] = values[i] + (float)get_global_id(0);
    for (int turn = 0; turn < TURNS; turn++) {
#pragma unroll
        for (int i = 0; i < SUMS; i++)
            sums[i] = sums[i] * factor + factor;
    }
    floats total = 0;
#pragma unroll
    for (int i = 0; i < SUMS; i++)
        total += sums[i];
    // This never holds, but keeps the sums from being optimised away.
    if (any(total < 0))
        values[0] = total;
}
