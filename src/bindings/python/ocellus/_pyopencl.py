"""Shares buffers with PyOpenCL's arrays. It is imported only once one of those is met."""

import pyopencl
from pyopencl.array import Array

from . import _native
from ._context import Context, context_of_queue, require_context
from ._dtypes import UINT8, element_type
from ._errors import InvalidError
from ._tensor import Tensor


def take_array(array: Array, context: Context | None) -> Tensor:
    if context is None:
        if array.queue is None:
            raise InvalidError("the array has no queue, so a context must be given")
        context = context_of_queue(array.queue)
    queues = [array.queue, *(event.command_queue for event in array.events)]
    if any(queue is None or queue.int_ptr != require_context(context)._queue for queue in queues):
        array.finish()  # Nothing orders another queue's work before ours.
    element = UINT8 if array.dtype == bool else element_type(array.dtype)
    if not array.dtype.isnative or any(stride % element.size for stride in array.strides):
        raise InvalidError("the array must have the machine's byte order, and aligned strides")
    owner = array.base_data
    if array.size and not isinstance(owner, pyopencl.MemoryObjectHolder):
        raise InvalidError("the array must lie in a buffer, and not in shared virtual memory")
    buffer = owner.int_ptr if isinstance(owner, pyopencl.MemoryObjectHolder) else 0
    strides = tuple(stride // element.size for stride in array.strides)
    view = _native.pack_view(buffer, array.offset, element.code, array.shape, strides)
    return Tensor(context, owner, view)


def give_array(tensor: Tensor) -> Array:
    queue = tensor.context.pyopencl_queue()
    buffer, offset, *_ = _native.unpack_view(tensor._view)
    if not buffer:
        return Array(queue, tensor.shape, tensor.dtype)
    # A pool hands its buffer out again when the Python object goes, however OpenCL retains it.
    owner = tensor._owner
    is_theirs = isinstance(owner, pyopencl.MemoryObjectHolder)
    data = owner if is_theirs else pyopencl.Buffer.from_int_ptr(buffer)
    return Array(
        queue, tensor.shape, tensor.dtype, data=data, offset=offset, strides=tensor.strides
    )
