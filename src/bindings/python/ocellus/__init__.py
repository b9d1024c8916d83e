"""Neural-network operators for any OpenCL device.

    x = ocellus.asarray(numpy.ones((6, 3072), "float32"))
    y = ocellus.layer_norm(x[:, ::2]).numpy()

Each operator is a function with the fields of its C struct as keywords. An output's argument is a
tensor to write to, or else asks for a new one: True, a shape, or a type. Required outputs are made
unasked. A call returns its outputs, as a tuple if there are several, and does not wait for them.
"""

from . import _libraries  # noqa: F401 - the extension needs the OpenCL loader that it finds.

# isort: split
from . import _operators
from ._arrays import asarray, empty, zeros
from ._context import Context, Device, default_context, devices, finish, set_default_context
from ._dtypes import dtype
from ._errors import (
    BuildError,
    DriverError,
    Error,
    InvalidError,
    NoDeviceError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._native import version as _version
from ._operators import *
from ._rng import Rng
from ._tasks import Progress, Task, prepare, tune
from ._tensor import Tensor

__version__ = _version
__all__ = [
    "BuildError",
    "Context",
    "Device",
    "DriverError",
    "Error",
    "InvalidError",
    "NoDeviceError",
    "OutOfMemoryError",
    "Progress",
    "Rng",
    "Task",
    "Tensor",
    "UnsupportedError",
    "asarray",
    "default_context",
    "devices",
    "dtype",
    "empty",
    "finish",
    "prepare",
    "set_default_context",
    "tune",
    "zeros",
]
__all__ += _operators.__all__

# Tracebacks and pickles then have the public names, which stay when the modules change.
for _name in __all__:
    globals()[_name].__module__ = __name__
