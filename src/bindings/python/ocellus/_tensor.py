"""Tensors and their views."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

import ocellus

from . import _native
from ._context import Context
from ._dtypes import BY_CODE, ElementType, element_type
from ._errors import InvalidError
from ._indexing import Axes, Key, apply_index

if TYPE_CHECKING:
    import pyopencl.array

Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def axes_of(given: Shape) -> Axes:
    return tuple(map(operator.index, given if isinstance(given, Iterable) else [given]))


def spread_axes(given: tuple[Any, ...]) -> Axes:
    """For methods that take (2, 3) or 2, 3 alike."""
    return axes_of(given[0] if len(given) == 1 else given)


def allocate(context: Context, element: ElementType, shape: Axes) -> Tensor:
    return Tensor(context, *_native.create_tensor(context._handle, element.code, shape))


class Tensor:
    """A view of a buffer on a device. asarray, empty, zeros and the operators make them.

    Indexing, transposing and reshaping give views, as in NumPy. The buffer lasts as long as any of
    them, or any work that uses it.
    """

    __slots__ = ("__weakref__", "_context", "_owner", "_view")

    def __init__(self, context: Context, owner: object, view: bytes) -> None:
        self._context = context
        self._owner = owner  # It releases the buffer, or is PyOpenCL's.
        self._view = view

    @property
    def context(self) -> Context:
        return self._context

    @property
    def _element(self) -> ElementType:
        return BY_CODE[_native.unpack_view(self._view)[2]]

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._element.numpy

    @property
    def shape(self) -> Axes:
        return _native.unpack_view(self._view)[3]

    @property
    def strides(self) -> Axes:
        """In bytes."""
        size = self._element.size
        return tuple(stride * size for stride in _native.unpack_view(self._view)[4])

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._element.size

    def __repr__(self) -> str:
        return f"<ocellus.Tensor of {self._element.name} with shape {self.shape}>"

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[position] for position in range(len(self)))

    def _with_view(self, view: bytes) -> Tensor:
        return Tensor(self._context, self._owner, view)

    def __getitem__(self, key: Key) -> Tensor:
        buffer, offset, code, shape, strides = _native.unpack_view(self._view)
        skipped, shape, strides = apply_index(key, shape, strides)
        offset += skipped * BY_CODE[code].size
        return self._with_view(_native.pack_view(buffer, offset, code, shape, strides))

    def __setitem__(self, key: Key, value: Tensor | ArrayLike) -> None:
        """The value is converted and broadcast. It may overlap its destination."""
        target = self[key]
        if not isinstance(value, Tensor):
            array = host_array(value, self._element)
            if array.shape == target.shape:
                transfer(target, array, to_device=True)
                return
            value = ocellus.asarray(array, context=self._context)
        elif _native.unpack_view(value._view)[0] == _native.unpack_view(self._view)[0]:
            value = value.copy()
        while value.ndim > target.ndim and len(value) == 1:
            value = value[0]
        ocellus.copy(value, y=target)

    def _axis(self, axis: SupportsIndex) -> int:
        if not -self.ndim <= operator.index(axis) < self.ndim:
            raise InvalidError(f"axis is {axis}, but the tensor has rank {self.ndim}")
        return operator.index(axis) % self.ndim

    def transpose(self, *axes: Shape | None) -> Tensor:
        """Axis i of the view is axes[i] of this. Without axes, their order is reversed."""
        buffer, offset, code, shape, strides = _native.unpack_view(self._view)
        whole = list(range(len(shape)))
        is_reversed = not axes or (len(axes) == 1 and axes[0] is None)
        order = whole[::-1] if is_reversed else list(map(self._axis, spread_axes(axes)))
        if sorted(order) != whole:
            raise InvalidError(f"axes are {order}, but must have each of {whole} once")
        shape, strides = (tuple(old[axis] for axis in order) for old in (shape, strides))
        return self._with_view(_native.pack_view(buffer, offset, code, shape, strides))

    def swapaxes(self, axis1: SupportsIndex, axis2: SupportsIndex) -> Tensor:
        order = list(range(self.ndim))
        first, second = self._axis(axis1), self._axis(axis2)
        order[first], order[second] = second, first
        return self.transpose(order)

    @property
    def T(self) -> Tensor:
        return self.transpose()

    @property
    def mT(self) -> Tensor:
        """The last two axes swapped."""
        return self.swapaxes(-1, -2)

    def reshape(self, *shape: Shape, copy: bool | None = None) -> Tensor:
        """A view if strides can express it, and else a copy. copy=False refuses to make one."""
        extents = spread_axes(shape)
        if not copy:
            try:
                return self._with_view(_native.reshape(self._view, extents))
            except InvalidError:
                if copy is False:
                    raise
        dense = allocate(self._context, self._element, self.shape)
        result = dense.reshape(extents, copy=False)
        ocellus.copy(self, y=dense)
        return result

    def broadcast_to(self, shape: Shape) -> Tensor:
        """A view that repeats this to fill a shape."""
        return self._with_view(_native.broadcast(self._view, axes_of(shape)))

    def view(self, dtype: DTypeLike) -> Tensor:
        """The same bits as another type of the same size."""
        buffer, offset, code, shape, strides = _native.unpack_view(self._view)
        old, new = BY_CODE[code], element_type(dtype)
        if old.size != new.size:
            raise InvalidError(f"{old.name} cannot be viewed as {new.name}, whose size differs")
        return self._with_view(_native.pack_view(buffer, offset, new.code, shape, strides))

    def copy(self) -> Tensor:
        """A dense copy on the device."""
        return self.reshape(self.shape, copy=True)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Tensor:
        return self.copy()

    def __reduce__(self) -> str:
        raise TypeError("a tensor cannot be pickled, but its numpy() can")

    def set_constant(self, constant: bool = True) -> Tensor:
        """Promises that these elements will not change, or ends that promise. Returns this tensor.

        Products may then keep a packed copy of them, and writes are refused.
        """
        # Nothing would end the promise, and a pool may hand the buffer out again.
        if type(self._owner).__module__.startswith("pyopencl"):
            raise InvalidError(
                "a tensor in PyOpenCL's buffer cannot be made constant; copy it first"
            )
        _native.set_constant(self._context._handle, self._view, constant)
        return self

    def numpy(self) -> NDArray[Any]:
        """Waits for the work enqueued so far, and returns a copy on the host."""
        array = np.empty(self.shape, self.dtype)
        transfer(self, array, to_device=False)
        return array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise InvalidError("a tensor is on a device, so its array must be a copy")
        return np.asarray(self.numpy(), dtype)

    def item(self) -> Any:  # noqa: ANN401 - a float or an int, as the type decides.
        """Waits, and returns the only element."""
        if self.size != 1:
            raise InvalidError(f"the tensor has shape {self.shape}, but must have one element")
        return self.numpy().item()

    def __bool__(self) -> bool:
        return bool(self.item())

    def to_pyopencl(self) -> pyopencl.array.Array:
        """The same memory as PyOpenCL's array, on this context's queue."""
        from ._pyopencl import give_array

        return give_array(self)


def host_array(value: ArrayLike, element: ElementType) -> NDArray[Any]:
    """Dense, and in the machine's byte order. Blocks may come as the bytes of their rows."""
    if element.block_length == 1:
        return np.asarray(value, element.numpy, order="C")
    array = np.asarray(value, order="C")
    if array.dtype == element.numpy:
        return array
    if array.dtype != np.uint8 or array.ndim == 0 or array.shape[-1] % element.size:
        raise InvalidError(
            f"{element.name} is read from uint8 rows of whole blocks of {element.size} bytes, but "
            f"the array is {array.dtype} with shape {array.shape}; nothing is quantised"
        )
    return array.view(element.numpy)


def transfer(tensor: Tensor, array: NDArray[Any], to_device: bool) -> None:
    """The array is dense, and has the tensor's type and shape."""
    address = array.ctypes.data
    _native.transfer(tensor._context._handle, tensor._view, address, array.nbytes, to_device)
