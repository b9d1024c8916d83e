"""Between the library's types and NumPy's."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native

# The library's short names are not accepted, since "i8" and "f16" mean other types to NumPy.
NUMPY_NAMES = {
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "i8": "int8",
    "u8": "uint8",
    "i16": "int16",
    "i32": "int32",
    "i64": "int64",
}


@dataclass(frozen=True, eq=False)
class ElementType:
    code: int  # The ocellus_dtype.
    name: str
    size: int
    block_length: int

    @property
    def is_float(self) -> bool:
        return "float" in self.name

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        if self.block_length > 1:
            return np.dtype([(self.name, np.uint8, (self.size,))])
        if self.name != "bfloat16":
            return np.dtype(self.name)
        try:
            scalar: type[np.generic] = import_module("ml_dtypes").bfloat16
        except ImportError as error:
            raise ImportError("NumPy has bfloat16 only with the package ml_dtypes") from error
        return np.dtype(scalar)


BY_CODE = {
    code: ElementType(code, NUMPY_NAMES.get(facts[0], facts[0]), *facts[1:])
    for code, facts in enumerate(takewhile(bool, map(_native.describe_dtype, count(1))), 1)
    if facts
}
BY_NAME = {element.name: element for element in BY_CODE.values()}
FLOAT32, INT32, UINT8 = BY_NAME["float32"], BY_NAME["int32"], BY_NAME["uint8"]


def element_type(given: DTypeLike) -> ElementType:
    """It ignores the byte order."""
    if isinstance(given, str) and given.lower() in BY_NAME:
        return BY_NAME[given.lower()]
    try:
        known = np.dtype(given)
    except TypeError:
        name = repr(given)
    else:
        name = known.names[0] if known.names else known.name
        found = BY_NAME.get(name)
        if found and (not known.names or known == found.numpy):
            return found
        name = str(known)
    raise TypeError(f"a tensor cannot have the type {name}; it may have {', '.join(BY_NAME)}")


def dtype(name: DTypeLike) -> np.dtype[Any]:
    """The NumPy type that tensors have for a name such as "float32", "bfloat16" or "q4_0".

    That of a block type is a structure, with the block's bytes in one field of the same name.
    """
    return element_type(name).numpy
