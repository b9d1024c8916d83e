"""What every operator's function does: finds the context, allocates the outputs, and calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from . import _native
from ._context import Context, context_or_default, require_context
from ._dtypes import BY_CODE, FLOAT32, INT32, ElementType, element_type
from ._errors import InvalidError
from ._indexing import Axes
from ._rng import Rng
from ._tensor import Tensor, allocate, axes_of

if TYPE_CHECKING:
    from ._native import Descriptor

# A tensor to write to, or a request for a new one: True, its shape, or its type. A lone integer is
# no shape here, since a type checker could not tell it from False.
Output: TypeAlias = Tensor | Literal[True] | Sequence[int] | str | np.dtype[Any] | type[np.generic]


def is_absent(value: object) -> bool:
    return value is None or value is False


def entries(operator: str, name: str, given: object, length: int) -> list[Any]:
    """A value for each place in an array of tensors."""
    given = () if given is None else given
    if not isinstance(given, list | tuple):
        raise TypeError(f"{operator}: {name} is {given!r}, but must be a list or a tuple")
    if len(given) > length:
        raise InvalidError(f"{operator}: {name} has {len(given)} entries, but may have {length}")
    return [*given, *[None] * (length - len(given))]


class Operator:
    def __init__(self, index: int, descriptor: Descriptor) -> None:
        self.index, self.name, self.primary = index, descriptor["name"], descriptor["primary"]
        self.has_rng = descriptor["has_rng"]
        self.scalar_names = [field["name"] for field in descriptor["scalars"]]
        self.fields = fields = descriptor["tensors"]
        self.names = [field["name"] for field in fields]
        # Statistics that a call may update, like batch norm's, are neither allocated nor returned.
        self.outputs = [
            t
            for t in sorted(range(len(fields)), key=lambda t: fields[t]["offset"])
            if fields[t]["is_output"] and not (fields[t]["is_input"] and fields[t]["is_optional"])
        ]
        self.optional = {t for t, field in enumerate(fields) if field["is_optional"]}
        self.required = [t for t in self.outputs if t not in self.optional]
        # Shape rules need the tensors that have none, and default types need the primary one.
        self.allocatable = sorted(
            (t for t in self.outputs if fields[t]["has_rule"] or not fields[t]["is_input"]),
            key=lambda t: (t != self.primary, fields[t]["has_rule"]),
        )

    def __call__(
        self,
        tensors: list[Any],
        scalars: tuple[object, ...],
        text: object,
        rng: object,
        context: Context | None,
    ) -> Tensor | tuple[Tensor, ...]:
        """tensors and scalars have an argument for each field, in the descriptor's order."""
        views: list[bytes | None] = [None] * len(tensors)
        for t, value in enumerate(tensors):
            if isinstance(value, Tensor):
                views[t] = value._view
                if context is None:
                    context = value._context
                elif context is not value._context:
                    require_context(context)
                    raise InvalidError(f"{self.name}: {self.names[t]} belongs to another context")
            elif t not in self.allocatable and (value is not None or t not in self.optional):
                raise self.wrong_kind(t, value, "a tensor, which ocellus.asarray makes")
        context = context_or_default(context)

        wanted = self.wanted_outputs(tensors, text)
        for t in self.allocatable:
            if views[t] is None and t in wanted:
                tensors[t] = allocate(context, *self.describe(t, tensors, views, scalars, text))
                views[t] = tensors[t]._view

        if not self.has_rng:
            _native.call(self.index, views, scalars, text, context._handle)
        elif isinstance(rng, Rng):
            with rng._lock:
                state = rng._words()
                rng.offset = _native.call(self.index, views, scalars, text, context._handle, *state)
        else:
            raise TypeError(f"{self.name}: rng is {rng!r}, but must be an ocellus.Rng")
        results: list[Tensor] = [tensors[t] for t in wanted]
        return results[0] if len(results) == 1 else tuple(results)

    def wrong_kind(self, t: int, value: object, expected: str) -> TypeError:
        kind = "None" if value is None else f"of type {type(value).__name__}"
        return TypeError(f"{self.name}: {self.names[t]} is {kind}, but must be {expected}")

    def required_outputs(self, text: object) -> list[int]:
        return self.required

    def wanted_outputs(self, tensors: list[Any], text: object) -> list[int]:
        """If all are optional and none is asked for, they are all that are not declined."""
        required = self.required_outputs(text)
        wanted = [t for t in self.outputs if t in required or not is_absent(tensors[t])]
        return wanted or [t for t in self.outputs if tensors[t] is None]

    def read_request(self, t: int, request: object) -> tuple[ElementType | None, Axes | None]:
        if request is None or request is True:
            return None, None
        if isinstance(request, str | np.dtype | type):
            return element_type(request), None
        if not isinstance(request, tuple | list):
            raise self.wrong_kind(t, request, "a tensor, True, a type, or a tuple of extents")
        return None, axes_of(request)

    def describe(
        self,
        t: int,
        tensors: list[Any],
        views: list[bytes | None],
        scalars: tuple[object, ...],
        text: object,
    ) -> tuple[ElementType, Axes]:
        """The type and the shape of a new output: as requested, or by the rules."""
        element, shape = self.read_request(t, tensors[t])
        source = self.gradient_source(t, tensors)
        if self.fields[t]["has_rule"]:
            code, ruled = _native.expect_output(self.index, views, scalars, text, t)
            usual = BY_CODE[code] if source is None else source._element
            return element or usual, ruled if shape is None else shape
        if source is not None:
            return element or source._element, source.shape if shape is None else shape
        if shape is None:
            free = [output for output in self.outputs if not self.fields[output]["has_rule"]]
            shape = self.free_shape(t, tensors, free, element)
        # The descriptors allow these any type, but their results are indices.
        function = dict(zip(self.scalar_names, scalars, strict=True)).get("function")
        if self.name == "random_permutation" or function == "argmax":
            return element or INT32, shape
        if t == self.primary:
            return element or self.primary_type(tensors), shape
        code, _ = _native.expect_output(self.index, views, scalars, text, t)
        return element or BY_CODE[code], shape

    def gradient_source(self, t: int, tensors: list[Any]) -> Tensor | None:
        """For the output dNAME, the tensor NAME if that is given."""
        name = self.names[t]
        if name.startswith("d") and name[1:] in self.names:
            source: Tensor | None = tensors[self.names.index(name[1:])]
            return source
        return None

    def inputs(self, tensors: list[Any]) -> dict[int, Tensor]:
        return {
            t: value
            for t, value in enumerate(tensors)
            if self.fields[t]["is_input"] and value is not None
        }

    def free_shape(
        self, t: int, tensors: list[Any], alike: list[int], element: ElementType | None
    ) -> Axes:
        """That of one of the outputs `alike`, or else the one that the inputs broadcast to."""
        for other in (tensors[output] for output in alike):
            if isinstance(other, Tensor | tuple | list):
                return other.shape if isinstance(other, Tensor) else axes_of(other)
        inputs = self.inputs(tensors)
        if t != self.primary or not inputs or not all(self.fields[i]["broadcasts"] for i in inputs):
            raise TypeError(
                f"{self.name}: the shape of {self.names[t]} does not follow from the other "
                "arguments, so it must be a tensor or a tuple of extents"
            )
        has_blocks = element is not None and element.block_length > 1
        shapes = [x.shape if has_blocks else shape_in_values(x) for x in inputs.values()]
        if shapes.count(shapes[0]) == len(shapes):
            return shapes[0]
        try:
            return np.broadcast_shapes(*shapes)
        except ValueError:
            found = ", ".join(f"{self.names[i]} has {x.shape}" for i, x in inputs.items())
            raise InvalidError(f"{self.name}: the shapes do not broadcast: {found}") from None

    def primary_type(self, tensors: list[Any]) -> ElementType:
        """That of the inputs if it is allowed, and else the first that is, which is mostly f32."""
        found = {tensor._element for tensor in self.inputs(tensors).values()}
        usual = common_float(found)
        if found and all(not element.is_float and element.block_length == 1 for element in found):
            usual = max(found, key=lambda element: element.code)
        allowed = self.fields[self.primary]["types"]
        return next(e for e in (usual, *BY_CODE.values()) if allowed >> e.code & 1)


class Expression(Operator):
    """Its formula decides which outputs there are, and its arithmetic is on floats."""

    def required_outputs(self, text: object) -> list[int]:
        if not isinstance(text, str):
            raise TypeError(f"expression: formula is {text!r}, but must be a string")
        return self.outputs[: _native.expression_outputs(text)]

    def describe(
        self,
        t: int,
        tensors: list[Any],
        views: list[bytes | None],
        scalars: tuple[object, ...],
        text: object,
    ) -> tuple[ElementType, Axes]:
        element, shape = self.read_request(t, tensors[t])
        return (
            element or common_float({x._element for x in self.inputs(tensors).values()}),
            self.free_shape(t, tensors, self.outputs, element) if shape is None else shape,
        )


def common_float(elements: set[ElementType]) -> ElementType:
    """The only float type among them, or else f32."""
    floats = [element for element in elements if element.is_float]
    return floats[0] if len(floats) == 1 else FLOAT32


def shape_in_values(tensor: Tensor) -> Axes:
    """Blocks count as the values that they hold."""
    shape, length = tensor.shape, tensor._element.block_length
    return shape if length == 1 else (*shape[:-1], length * (shape[-1] if shape else 1))


OPERATORS = {
    op["name"]: (Expression if op["name"] == "expression" else Operator)(index, op)
    for index, op in enumerate(_native.describe_operators())
}
