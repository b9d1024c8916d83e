"""Devices and contexts."""

from __future__ import annotations

import operator
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from . import _native
from ._errors import InvalidError

if TYPE_CHECKING:
    from collections.abc import Iterable

    import pyopencl


@dataclass(frozen=True)
class Device:
    name: str
    type: str  # "GPU", "CPU" or "accelerator".
    platform: str
    driver: str
    compute_units: int
    memory_bytes: int
    max_buffer_bytes: int


def devices() -> list[Device]:
    """Those of all platforms. Context takes an index into this list."""
    return [Device(*_native.describe_device(index)) for index in range(_native.device_count())]


class Context:
    """A device with an in-order queue, compiled kernels and tuned choices.

    device is an index into devices(), or part of a name. queue is PyOpenCL's, to adopt. With
    neither, it takes the device that OCELLUS_DEVICE names, or else the most capable one. The rest
    are the fields of ocellus_context_options.

    Any thread may use it. It is destroyed when neither it nor one of its tensors is referred to.
    """

    def __init__(
        self,
        device: int | str | None = None,
        *,
        queue: pyopencl.CommandQueue | None = None,
        ignore_tuning: bool = False,
        cache_dir: str | os.PathLike[str] | None = None,
        scratch_limit: int = 0,
        constant_limit: int = 0,
        bundled_exports: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        if isinstance(bundled_exports, str | os.PathLike):
            bundled_exports = [bundled_exports]
        index = -1 if device is None or isinstance(device, str) else operator.index(device)
        if device == -1:  # To the library that means "unset".
            raise InvalidError("context_create: device is -1, but must not be negative")
        self._handle, self._queue, fields = _native.create_context(
            0 if queue is None else handle_of_queue(queue),
            device if isinstance(device, str) else None,
            index,
            ignore_tuning,
            os.fsencode(cache_dir or ""),
            scratch_limit,
            constant_limit,
            tuple(map(os.fsencode, bundled_exports)),
        )
        self.device = Device(*fields)
        BY_QUEUE.setdefault(self._queue, self)

    def __repr__(self) -> str:
        return f"<ocellus.Context on {self.device.name}>"

    def finish(self) -> None:
        """Waits until everything enqueued so far has run."""
        _native.finish(self._handle)

    def pyopencl_queue(self) -> pyopencl.CommandQueue:
        """The queue that all work goes to."""
        import pyopencl

        return pyopencl.CommandQueue.from_int_ptr(self._queue)


BY_QUEUE: WeakValueDictionary[int, Context] = WeakValueDictionary()

# The default context under None, and those that were made for PyOpenCL's queues under their
# handles. They stay, so that their kernels do. setdefault settles a race without a lock, which a
# fork could leave held.
IMPLICIT: dict[int | None, Context] = {}


def handle_of_queue(queue: pyopencl.CommandQueue) -> int:
    import pyopencl

    if not isinstance(queue, pyopencl.CommandQueue):
        raise TypeError(f"queue is {queue!r}, but must be a pyopencl.CommandQueue")
    return queue.int_ptr


def context_of_queue(queue: pyopencl.CommandQueue) -> Context:
    return BY_QUEUE.get(queue.int_ptr) or IMPLICIT.setdefault(queue.int_ptr, Context(queue=queue))


def require_context(context: object) -> Context:
    if not isinstance(context, Context):
        raise TypeError(f"context is {context!r}, but must be an ocellus.Context")
    return context


def context_or_default(context: Context | None) -> Context:
    return default_context() if context is None else require_context(context)


def default_context() -> Context:
    """The context of tensors for which none is named. It is created at its first use."""
    return IMPLICIT.get(None) or IMPLICIT.setdefault(None, Context())


def set_default_context(context: Context) -> None:
    """For all threads. Tensors that exist keep their context."""
    IMPLICIT[None] = require_context(context)


def finish() -> None:
    """Waits for the default context."""
    default_context().finish()
