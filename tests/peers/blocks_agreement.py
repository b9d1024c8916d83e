"""Compares the library's decoders with those of the package gguf, on random bytes.

    PYTHONPATH=build/lib/python build/python/bin/python tests/peers/blocks_agreement.py

Every value must have the same bits.
"""

import sys

import numpy as np
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType, dequantize

import ocellus

# The bytes of a block at which its f16 scales start.
TYPES = {
    "Q4_0": [0],
    "Q4_1": [0, 2],
    "Q5_0": [0],
    "Q5_1": [0, 2],
    "Q8_0": [0],
    "Q4_K": [0, 2],
    "Q5_K": [0, 2],
    "Q6_K": [208],
}
BLOCKS = 20000


def main():
    random = np.random.default_rng(1)
    failures = 0
    for name, scales in TYPES.items():
        _, size = GGML_QUANT_SIZES[GGMLQuantizationType[name]]
        blocks = random.integers(0, 256, (BLOCKS, size), dtype=np.uint8)
        for start in scales:
            high = blocks[:, start + 1]
            high[high & 0x7C == 0x7C] &= 0x83  # What is not finite becomes subnormal.
        ours = ocellus.copy(ocellus.asarray(blocks, name)).numpy()
        theirs = dequantize(blocks, GGMLQuantizationType[name])
        differing = np.count_nonzero(ours.view(np.uint32) != theirs.view(np.uint32))
        print(f"{name}: {differing} of {ours.size} values differ")
        failures += differing > 0
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
