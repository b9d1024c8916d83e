#include "reference/blocks.h"

#include "reference/reference.h"

// Where a block's fields start, in bytes. One that it lacks is at 0, unless that is the first.
typedef struct block_format {
    int length, bytes;
    int scale, minimum, multipliers, high_bits, codes;
    int zero;
    double greatest; // The magnitude of a value with a scale of 1.
} block_format;

static const block_format formats[] = {
    [OCELLUS_Q4_0] = {32, 18, .codes = 2, .zero = 8, .greatest = 8},
    [OCELLUS_Q4_1] = {32, 20, .minimum = 2, .codes = 4, .greatest = 16},
    [OCELLUS_Q5_0] = {32, 22, .high_bits = 2, .codes = 6, .zero = 16, .greatest = 16},
    [OCELLUS_Q5_1] = {32, 24, .minimum = 2, .high_bits = 4, .codes = 8, .greatest = 32},
    [OCELLUS_Q8_0] = {32, 34, .codes = 2, .greatest = 128},
    [OCELLUS_Q4_K] = {256, 144, .minimum = 2, .multipliers = 4, .codes = 16, .greatest = 1024},
    [OCELLUS_Q5_K] = {256, 176, .minimum = 2, .multipliers = 4, .high_bits = 16, .codes = 48,
                      .greatest = 2048},
    [OCELLUS_Q6_K] = {256, 210, .scale = 208, .multipliers = 192, .high_bits = 128, .zero = 32,
                      .greatest = 4096},
};

int host_block_length(ocellus_dtype dtype) {
    return formats[dtype].length > 0 ? formats[dtype].length : 1;
}

int host_block_bytes(ocellus_dtype dtype) {
    return formats[dtype].bytes;
}

static host_tensor half_at(const host_tensor *blocks, int64_t index, int byte) {
    return (host_tensor){.data = host_address(blocks, index) + byte, .dtype = OCELLUS_F16};
}

// Some bits of the value with this index. Fields of `width` bits fill the low end of `run` bytes,
// then the bits above those, and then the next run.
static int field_of(const uint8_t *bytes, int index, int width, int run) {
    int per_run = run * 8 / width;
    return bytes[index / per_run * run + index % run] >> (index % per_run / run * width) &
           ((1 << width) - 1);
}

static int code_of(ocellus_dtype dtype, const uint8_t *block, int i) {
    const uint8_t *codes = block + formats[dtype].codes;
    const uint8_t *high = block + formats[dtype].high_bits;
    switch (dtype) {
    case OCELLUS_Q8_0:
        return (int8_t)codes[i];
    case OCELLUS_Q4_0:
    case OCELLUS_Q4_1:
        return field_of(codes, i, 4, 16);
    case OCELLUS_Q5_0:
    case OCELLUS_Q5_1:
        return field_of(codes, i, 4, 16) + 16 * field_of(high, i, 1, 1);
    case OCELLUS_Q4_K:
        return field_of(codes, i, 4, 32);
    case OCELLUS_Q5_K:
        return field_of(codes, i, 4, 32) + 16 * field_of(high, i, 1, 32);
    default:
        return field_of(codes, i, 4, 64) + 16 * field_of(high, i, 2, 32);
    }
}

// Twelve bytes hold eight multipliers of six bits for the scale, and eight for the minimum.
static int six_bits(const uint8_t *bytes, int sub_block, bool of_minimum) {
    const uint8_t *own = bytes + (of_minimum ? 4 : 0);
    if (sub_block < 4)
        return own[sub_block] % 64;
    int shared = bytes[4 + sub_block];
    return (of_minimum ? shared / 16 : shared % 16) + own[sub_block - 4] / 64 * 16;
}

block_value host_decode(const host_tensor *blocks, int64_t index) {
    const block_format *format = &formats[blocks->dtype];
    int i = (int)(index % format->length);
    const uint8_t *block = (const uint8_t *)host_address(blocks, index / format->length);
    host_tensor half = half_at(blocks, index / format->length, format->scale);
    double scale = host_get(&half, 0);
    half.data += format->minimum;
    double minimum = format->minimum ? host_get(&half, 0) : 0;
    if (blocks->dtype == OCELLUS_Q6_K) {
        scale *= (int8_t)block[format->multipliers + i / 16];
    } else if (format->multipliers) {
        scale *= six_bits(block + format->multipliers, i / 32, false);
        minimum *= -six_bits(block + format->multipliers, i / 32, true);
    }
    return (block_value){
        (float)(scale * (code_of(blocks->dtype, block, i) - format->zero) + minimum), minimum};
}

void host_draw_block(const host_tensor *blocks, int64_t index, uint64_t seed) {
    const block_format *format = &formats[blocks->dtype];
    char *block = host_address(blocks, index);
    for (int i = 0; i < format->bytes; i++)
        block[i] = (char)(scramble(seed + (uint64_t)i / 8) >> i % 8 * 8);
    for (int field = 0; field <= (format->minimum > 0); field++) {
        uint64_t bits = scramble(~seed + (uint64_t)field);
        double greatest = bits % 16 == 0 ? 0x1p-14
                          : field == 0   ? 2 / format->greatest
                                         : 32.0 / format->length;
        host_tensor half = half_at(blocks, index, field == 0 ? format->scale : format->minimum);
        host_set(&half, 0, ((double)(bits >> 11) * 0x1p-52 - 1) * greatest);
    }
}
