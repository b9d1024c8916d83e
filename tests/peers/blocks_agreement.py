"""Compares the library's decoders with those of the package gguf, on random bytes.

    blocks_agreement.py LIBRARY

Every value must have the same bits.
"""

import ctypes
import sys

import numpy as np
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType, dequantize

# Each type's ocellus_dtype, and the bytes of a block at which its f16 scales start.
TYPES = {
    "Q4_0": (9, [0]),
    "Q4_1": (10, [0, 2]),
    "Q5_0": (11, [0]),
    "Q5_1": (12, [0, 2]),
    "Q8_0": (13, [0]),
    "Q4_K": (14, [0, 2]),
    "Q5_K": (15, [0, 2]),
    "Q6_K": (16, [208]),
}
F32 = 1
BLOCKS = 20000


class Tensor(ctypes.Structure):
    _fields_ = [
        ("buffer", ctypes.c_void_p),
        ("offset", ctypes.c_int64),
        ("dtype", ctypes.c_int),
        ("rank", ctypes.c_int),
        ("shape_and_strides", ctypes.c_int64 * 16),
    ]


class CopyArgs(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_size_t),
        ("x", ctypes.POINTER(Tensor)),
        ("y", ctypes.POINTER(Tensor)),
    ]


class Library:
    def __init__(self, path):
        self.functions = ctypes.CDLL(path)
        self.functions.ocellus_last_error.restype = ctypes.c_char_p
        self.context = ctypes.c_void_p()
        self.check(self.functions.ocellus_context_create(None, ctypes.byref(self.context)))

    def check(self, status):
        if status != 0:
            sys.exit(self.functions.ocellus_last_error().decode())

    def call(self, name, *arguments):
        self.check(getattr(self.functions, f"ocellus_{name}")(self.context, *arguments))

    def tensor(self, dtype, count):
        made = ctypes.pointer(Tensor())
        self.call("tensor_create", dtype, 1, ctypes.byref(ctypes.c_int64(count)), made)
        return made

    def decode(self, dtype, blocks, values):
        x, y = self.tensor(dtype, len(blocks)), self.tensor(F32, values.size)
        self.call("tensor_write", x, blocks.ctypes, ctypes.c_size_t(blocks.nbytes))
        self.call("copy", ctypes.byref(CopyArgs(ctypes.sizeof(CopyArgs), x, y)))
        self.call("tensor_read", y, values.ctypes, ctypes.c_size_t(values.nbytes))


def main(path):
    library = Library(path)
    random = np.random.default_rng(1)
    failures = 0
    for name, (dtype, scales) in TYPES.items():
        length, size = GGML_QUANT_SIZES[GGMLQuantizationType[name]]
        blocks = random.integers(0, 256, (BLOCKS, size), dtype=np.uint8)
        for start in scales:
            high = blocks[:, start + 1]
            high[high & 0x7C == 0x7C] &= 0x83  # What is not finite becomes subnormal.
        ours = np.empty((BLOCKS, length), np.float32)
        library.decode(dtype, blocks, ours)
        theirs = dequantize(blocks, GGMLQuantizationType[name])
        differing = np.count_nonzero(ours.view(np.uint32) != theirs.view(np.uint32))
        print(f"{name}: {differing} of {ours.size} values differ")
        failures += differing > 0
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
