"""NumPy's basic indexing, as arithmetic on shapes and strides."""

import operator
from types import EllipsisType
from typing import SupportsIndex, TypeAlias

Axes: TypeAlias = tuple[int, ...]
Entry: TypeAlias = SupportsIndex | slice | EllipsisType | None
Key: TypeAlias = Entry | tuple[Entry, ...]


def entries_of(key: Key, rank: int) -> tuple[Entry, ...]:
    """With whole slices for the ellipsis, and for the axes that the key leaves out."""
    entries = key if isinstance(key, tuple) else (key,)
    ellipses = [place for place, entry in enumerate(entries) if entry is ...]
    if len(ellipses) > 1:
        raise IndexError("an index can have only one ellipsis")
    used = sum(entry is not None for entry in entries) - len(ellipses)
    if used > rank:
        raise IndexError(f"the index has {used} axes, but the tensor has {rank}")
    place = ellipses[0] if ellipses else len(entries)
    return (*entries[:place], *[slice(None)] * (rank - used), *entries[place + 1 :])


def position_of(entry: object, axis: int, extent: int) -> int:
    try:
        if isinstance(entry, bool):  # NumPy takes it for a mask.
            raise TypeError
        position = operator.index(entry)  # type: ignore[arg-type]
    except TypeError:
        raise IndexError(
            f"an index has integers, slices, ... and None, but no {type(entry).__name__}; "
            "ocellus.gather looks up rows"
        ) from None
    if not -extent <= position < extent:
        raise IndexError(f"the index is {position}, but axis {axis} has extent {extent}")
    return position % extent


def apply_index(key: Key, shape: Axes, strides: Axes) -> tuple[int, Axes, Axes]:
    """Returns the elements from the old start to the new one, and the new shape and strides."""
    skipped, axis = 0, 0
    new_shape, new_strides = [], []
    for entry in entries_of(key, len(shape)):
        if entry is None:
            new_shape.append(1)
            new_strides.append(0)
            continue
        if isinstance(entry, slice):
            taken = range(shape[axis])[entry]
            skipped += taken.start * strides[axis]
            new_shape.append(len(taken))
            # A step that is never taken may be too great for a stride.
            new_strides.append(strides[axis] * (taken.step if len(taken) > 1 else 1))
        else:
            skipped += position_of(entry, axis, shape[axis]) * strides[axis]
        axis += 1
    return 0 if 0 in new_shape else skipped, tuple(new_shape), tuple(new_strides)
