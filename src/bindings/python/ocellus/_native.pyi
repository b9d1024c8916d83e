"""The C extension. A view is the bytes of an ocellus_tensor, and OpenCL's handles are integers."""

from typing import TypeAlias, TypedDict

_Axes: TypeAlias = tuple[int, ...]
_Device: TypeAlias = tuple[str, str, str, str, int, int, int]

class TensorField(TypedDict):
    name: str
    offset: int
    is_input: bool
    is_output: bool
    is_optional: bool
    has_rule: bool
    broadcasts: bool
    types: int

class ScalarField(TypedDict):
    name: str
    offset: int
    length: int
    default: bool | int | float
    words: list[str | None]

class Descriptor(TypedDict):
    name: str
    tensors: list[TensorField]
    scalars: list[ScalarField]
    primary: int
    text: str | None
    has_rng: bool

version: str

def device_count() -> int: ...
def describe_device(index: int, /) -> _Device: ...
def create_context(
    queue: int,
    device_name: str | None,
    device_index: int,
    ignore_tuning: bool,
    cache_dir: bytes,
    scratch_limit: int,
    constant_limit: int,
    bundled_exports: tuple[bytes, ...],
    /,
) -> tuple[object, int, _Device]:
    """Returns the context, its queue and its device."""

def finish(context: object, /) -> None: ...
def prepare(
    context: object, workload: bytes, max_length: int, max_batch: int, threads: int, /
) -> object: ...
def tune(context: object, workload: bytes, budget: float, /) -> object: ...
def wait_for_task(task: object, seconds: float, /) -> tuple[float, int, int, int, bool]: ...
def cancel_task(task: object, /) -> None: ...
def describe_dtype(code: int, /) -> tuple[str, int, int] | None:
    """Returns its name, its size and its block length, if there is such a type."""

def create_tensor(context: object, dtype: int, shape: _Axes, /) -> tuple[object, bytes]:
    """Returns the buffer's owner, and the view."""

def pack_view(buffer: int, offset: int, dtype: int, shape: _Axes, strides: _Axes, /) -> bytes: ...
def unpack_view(view: bytes, /) -> tuple[int, int, int, _Axes, _Axes]: ...
def reshape(view: bytes, shape: _Axes, /) -> bytes: ...
def broadcast(view: bytes, shape: _Axes, /) -> bytes: ...
def transfer(context: object, view: bytes, address: int, size: int, to_device: bool, /) -> None: ...
def set_constant(context: object, view: bytes, constant: bool, /) -> None: ...
def describe_operators() -> list[Descriptor]: ...
def expect_output(
    op: int, views: list[bytes | None], scalars: tuple[object, ...], text: object, output: int, /
) -> tuple[int, _Axes]:
    """Returns the default type, and the shape if the output has a rule."""

def call(
    op: int,
    views: list[bytes | None],
    scalars: tuple[object, ...],
    text: object,
    context: object,
    seed: int = 0,
    stream: int = 0,
    offset: int = 0,
    /,
) -> int:
    """Returns the random state's new offset."""

def expression_outputs(formula: str, /) -> int: ...
