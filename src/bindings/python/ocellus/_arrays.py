"""The functions that make tensors."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import ocellus

from ._context import Context, context_or_default
from ._dtypes import FLOAT32, UINT8, ElementType, element_type
from ._tensor import Shape, Tensor, allocate, axes_of, host_array, transfer

if TYPE_CHECKING:
    import pyopencl.array


def empty(shape: Shape, dtype: DTypeLike = "float32", *, context: Context | None = None) -> Tensor:
    """A dense tensor whose contents are undefined."""
    return allocate(context_or_default(context), element_type(dtype), axes_of(shape))


def zeros(shape: Shape, dtype: DTypeLike = "float32", *, context: Context | None = None) -> Tensor:
    """A dense tensor of zeros."""
    return ocellus.fill(y=empty(shape, dtype, context=context))


def natural_type(value: ArrayLike) -> ElementType:
    """Python's floats have no width of their own. An array's float64 is not rounded unasked."""
    found = np.asarray(value).dtype
    if found == np.float64 and not hasattr(value, "dtype"):
        return FLOAT32
    return UINT8 if found == np.bool_ else element_type(found)


def asarray(
    value: Tensor | pyopencl.array.Array | ArrayLike,
    dtype: DTypeLike | None = None,
    *,
    context: Context | None = None,
) -> Tensor:
    """A tensor with these elements.

    Data on the host is copied. A tensor or an array of PyOpenCL is taken as it is, unless dtype
    converts it, or context moves a tensor. For a block type, give each row's bytes as uint8.
    """
    arrays = sys.modules.get("pyopencl.array")
    if arrays and isinstance(value, arrays.Array):
        from ._pyopencl import take_array

        value = take_array(value, context)
    if not isinstance(value, Tensor):
        data = cast(ArrayLike, value)
        element = natural_type(data) if dtype is None else element_type(dtype)
        array = host_array(data, element)
        tensor = allocate(context_or_default(context), element, array.shape)
        transfer(tensor, array, to_device=True)
        return tensor
    if context is not None and context is not value.context:
        value = asarray(value.numpy(), context=context)
    if dtype is None or element_type(dtype) is value._element:
        return value
    return ocellus.copy(value, y=element_type(dtype).name)
