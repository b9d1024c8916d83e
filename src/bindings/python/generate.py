"""Writes a function and its stubs for each operator, from the descriptors and the headers.

generate.py PACKAGE HEADER...
"""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import groupby, product
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ocellus._native import Descriptor, ScalarField, TensorField

COMMENT = r"/\*((?:(?!\*/).)*)\*/"
NOTICE = '"""The operators. generate.py wrote this from their descriptors and headers."""\n'
IMPORTS = "from ._calls import OPERATORS, entries\n"
STUB_IMPORTS = """from typing import Any, Literal, overload

from ._calls import Output
from ._context import Context
from ._rng import Rng
from ._tensor import Tensor
"""


@dataclass
class Parameter:
    name: str
    annotation: str
    default: str | None  # None if it is required.
    is_input: bool = False  # It may then be positional.
    is_result: bool = False


@dataclass
class Declaration:
    """What a header says of an args struct."""

    formula: str
    fields: list[tuple[list[str], str]]  # Those that are declared together, and their comment.

    def comment_of(self, name: str) -> str:
        return next(comment for names, comment in self.fields if name in names)


def read_declaration(headers: str, name: str) -> Declaration:
    pattern = rf"{COMMENT}\s*typedef struct ocellus_{name}_args {{(.*?)\n}}"
    found = re.search(pattern, headers, re.DOTALL)
    if not found:
        sys.exit(f"no header has ocellus_{name}_args with a comment before it")
    fields = [
        (re.findall(r"(\w+)(?:\[\w+\])?[,;]", code), " ".join(f"{before} {after}".split()))
        for before, code, after in re.findall(
            rf"\s*(?:{COMMENT})?([^;/]+;) *(?:{COMMENT})?", found[2], re.DOTALL
        )
    ]
    return Declaration(re.sub(r"\n \* ?", "\n", found[1]).strip(), fields[1:])


def in_python_words(text: str, operators: list[str]) -> str:
    text = re.sub(rf"\bocellus_({'|'.join(operators)})\b", r"ocellus.\1", text)
    text = re.sub(r"An ocellus_\w+, which must be set\.", "One of:", text)
    text = re.sub(r"\bOCELLUS_[A-Z]+_(\w+)", lambda found: f'"{found[1].lower()}"', text)
    return text.replace("ocellus_tensor_set_constant", "Tensor.set_constant")


def word_lines(headers: str, field: ScalarField) -> list[str]:
    """Each allowed word, with the comment of its enumerator."""
    words = list(filter(None, field["words"]))
    for body in re.findall(r"typedef enum \w+ {(.*?)\n}", headers, re.DOTALL) if words else []:
        patterns = [rf"_{word.upper()} = {field['words'].index(word)}\b" for word in words]
        found = [re.search(rf"{pattern},? *(?:{COMMENT})?", body) for pattern in patterns]
        if all(found):
            comments = [(match[1] or "").strip() for match in found if match]
            return [f'"{word}" {comment}' for word, comment in zip(words, comments, strict=True)]
    return [f'"{word}"' for word in words]


def docstring(op: Descriptor, declaration: Declaration, headers: str) -> str:
    lines = [declaration.formula, ""]
    for names, comment in declaration.fields:
        words = [
            f"    {line}".rstrip()
            for field in op["scalars"]
            if field["name"] in names
            for line in word_lines(headers, field)
        ]
        if comment or words:
            entry = f"{', '.join(names)}: {comment}"
            lines += textwrap.wrap(entry, 96, subsequent_indent="    ") + words
    return "\n".join(lines)


def array_name(field: TensorField) -> str:
    """The descriptors call the entries of an array of tensors x0, x1 and so on."""
    return field["name"].rstrip("0123456789")


def tensor_parameter(field: TensorField) -> Parameter:
    name, is_input = array_name(field), field["is_input"]
    if name != field["name"]:
        entry = "Tensor" if is_input else "Output"
        listed = "Tensor" if is_input else "Any"  # Lists are invariant.
        annotation = f"list[{listed}] | tuple[{entry} | None, ...]"
        return Parameter(name, annotation, "()", is_input)
    if is_input and field["is_optional"]:
        return Parameter(name, "Tensor | None", "None", is_input=True)
    if is_input and not (field["is_output"] and field["has_rule"]):
        return Parameter(name, "Tensor", None, is_input=True, is_result=field["is_output"])
    if field["is_optional"]:
        return Parameter(name, "Output", "None", is_result=True)
    return Parameter(name, "Output | None", "None", is_result=True)


def scalar_parameter(field: ScalarField, comment: str) -> Parameter:
    default: object = field["default"]
    annotation = type(default).__name__
    if field["words"]:
        default = field["words"][int(field["default"])]
        annotation = f"Literal[{', '.join(repr(word) for word in field['words'] if word)}]"
    if field["length"]:
        annotation += f" | list[{annotation}] | tuple[{annotation}, ...]"
    is_required = default is None or "must be set" in comment
    return Parameter(field["name"], annotation, None if is_required else repr(default))


def parameters_of(op: Descriptor, declaration: Declaration) -> list[Parameter]:
    """In the order of the struct's fields."""
    found = [tensor_parameter(field) for field in op["tensors"]]
    found += [scalar_parameter(s, declaration.comment_of(s["name"])) for s in op["scalars"]]
    if op["text"]:
        found.append(Parameter(op["text"], "str", None, is_input=True))
    if op["has_rng"]:
        found.append(Parameter("rng", "Rng", None, is_input=True))
    by_name = {parameter.name: parameter for parameter in found}
    ordered = [by_name[name] for names, _ in declaration.fields for name in names]
    return [*ordered, Parameter("context", "Context | None", "None")]


def signature(parameters: list[Parameter], is_stub: bool) -> str:
    """The leading inputs are positional, up to a required one that follows an optional one."""
    parts: list[str] = []
    has_default = False
    for parameter in parameters:
        if "*" not in parts and (not parameter.is_input or has_default and not parameter.default):
            parts.append("*")
        has_default |= bool(parameter.default)
        part = f"{parameter.name}: {parameter.annotation}" if is_stub else parameter.name
        parts.append(f"{part}={parameter.default}" if parameter.default else part)
    return ", ".join(parts)


def function(op: Descriptor, parameters: list[Parameter], doc: str) -> str:
    name = op["name"]
    tensors = []
    for group, members in groupby(op["tensors"], array_name):
        fields = list(members)
        is_array = fields[0]["name"] != group
        tensors.append(
            f"*entries({name!r}, {group!r}, {group}, {len(fields)})" if is_array else group
        )
    scalars = "".join(f"{field['name']}, " for field in op["scalars"])
    rest = f"{op['text']}, {'rng' if op['has_rng'] else None}, context"
    return (
        f"def {name}({signature(parameters, is_stub=False)}):\n{doc}\n"
        f"    return OPERATORS[{name!r}]([{', '.join(tensors)}], ({scalars}), {rest})\n"
    )


def output_choices(parameters: list[Parameter]) -> Iterator[tuple[list[Parameter], int]]:
    """Each way of asking for the optional outputs, and the number of results that it has."""
    optional = [p for p in parameters if p.annotation == "Output"]
    required = sum(p.is_result for p in parameters) - len(optional)

    def with_optional(named: tuple[bool, ...], kind: str, others: str) -> list[Parameter]:
        changed = {
            p.name: replace(p, annotation=kind, default=None)
            if is_named
            else replace(p, annotation=others)
            for p, is_named in zip(optional, named, strict=True)
        }
        return [changed.get(p.name, p) for p in parameters]

    for named in product([False, True], repeat=len(optional)):
        if required or any(named) or not optional:
            yield with_optional(named, "Output", "Literal[False] | None"), required + sum(named)
        if not required and not all(named):  # Asking for none gives all that are not declined.
            yield with_optional(named, "Literal[False]", "None"), named.count(False)


def stubs(name: str, parameters: list[Parameter], doc: str) -> str:
    overloads = []
    for chosen, count in output_choices(parameters):
        # An expression's formula decides how many outputs it has.
        result = {0: "Any", 1: "Tensor"}.get(count, f"tuple[{', '.join(['Tensor'] * count)}]")
        overloads.append(f"def {name}({signature(chosen, is_stub=True)}) -> {result}:\n{doc}\n")
    return "".join(f"@overload\n{stub}" for stub in overloads) if overloads[1:] else overloads[0]


def main(package: str, *header_paths: str) -> None:
    # The package cannot be imported before it has what this writes, but its extension can.
    sys.path.insert(0, package)
    descriptors: list[Descriptor] = import_module("_native").describe_operators()
    headers = "\n".join(Path(path).read_text(encoding="utf-8") for path in header_paths)
    names = [op["name"] for op in descriptors]
    exports = f"__all__ = {names}\n"
    module, stub_file = [NOTICE, IMPORTS, exports], [NOTICE, STUB_IMPORTS, exports]
    for op in descriptors:
        declaration = read_declaration(headers, op["name"])
        parameters = parameters_of(op, declaration)
        text = in_python_words(docstring(op, declaration, headers), names)
        doc = textwrap.indent(f'r"""{text}\n"""', "    ")
        module.append(function(op, parameters, doc))
        stub_file.append(stubs(op["name"], parameters, doc))
    Path(package, "_operators.py").write_text("\n".join(module), encoding="utf-8")
    Path(package, "_operators.pyi").write_text("\n".join(stub_file), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
