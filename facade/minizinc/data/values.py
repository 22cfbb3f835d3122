"""Writes values as JSON for their declared types, and refuses those that do not fit."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Collection, Mapping, Set
from contextlib import suppress
from decimal import Decimal
from enum import Enum, EnumType
from numbers import Real
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.minizinc.data.literals import (
    LARGEST_IN_JSON,
    LARGEST_INTEGER,
    code_string,
    float_literal,
    identifier,
    json_string,
)
from unanim.minizinc.data.types import Type

# The JSON reader takes quadratic time over the members of a set.
_LONGEST_JSON_SET = 100
_LARGEST_EXACT_FLOAT = 2**53
_EXPECTED = {
    "int": "an integer",
    "float": "a finite number",
    "bool": "true or false",
    "string": "text",
    "member": "a member of an enum",
    "tuple": "a tuple of the declared length",
    "record": "a record with the declared fields",
}


def plain(value: Any) -> Any:
    """The outermost level of a NumPy, pandas or other collection, in Python's own types."""
    if hasattr(value, "axes") and hasattr(value, "to_numpy"):
        # As objects, integers stay exact beside a column of floats.
        return value.astype(object).to_numpy().tolist()
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM":
        # As a list, times would be integers in a unit that nobody chose.
        return list(value) if isinstance(value, np.ndarray) and value.ndim else value
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, str | bytes | Mapping | set | frozenset | range | list | Enum):
        return value
    return list(value) if isinstance(value, Collection | EnumType) else value


def _is_missing(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or (pandas is not None and value is pandas.NA)


def _misfit(value: object, expected: str, place: str) -> ModelError:
    return ModelError(f"{place} must be {expected}, not {value!r:.80}")


class Encoder:
    def __init__(self, version: tuple[int, ...], pause: Callable[[], None]) -> None:
        self._version, self._pause = version, pause
        self.code: list[str] = []
        """MiniZinc items that go with the JSON: constants that it names, and checks."""

    def parameter(self, name: str, value: object, declared: Type, place: str) -> str:
        if not declared.dimensions:
            # An enum is reported as a set, but its members keep their order.
            is_named = declared.is_set and may_define_enum(value)
            return enum_notation(value, place) if is_named else self._json(value, declared, place)
        shape: list[int] = []
        text = self._array(value, declared, place, shape)
        if 0 in shape:
            # MiniZinc 2.6 needs the empty rows, and 2.10 fails on them.
            return text if self._version < (2, 9) else "[]"
        for axis, size in enumerate(shape):
            which = f"_{axis + 1}of{len(shape)}" * (len(shape) > 1)
            index_set = f"index_set{which}({identifier(name)})"
            if len(shape) > 1:
                message = f"{place} has the shape {tuple(shape)}, which is not the declared one"
                self._require(f"card({index_set}) = {size}", message)
            if declared.dimensions[axis] != "int" and axis < len(getattr(value, "axes", ())):
                self._require_order(index_set, getattr(value, "axes", ())[axis], place)
        return text

    def _require(self, condition: str, message: str) -> None:
        self.code.append(f"constraint assert({condition}, {code_string(message, 'a name')});")

    def _require_order(self, index_set: str, labels: Collection[object], place: str) -> None:
        """Values are taken by position, which would be wrong for labels in another order."""
        names = [label.name if isinstance(label, Enum) else label for label in labels]
        if texts := [code_string(name, place) for name in names if isinstance(name, str)]:
            self._require(
                f"let {{ array[int] of string: labels = [{', '.join(texts)}];"
                f" array[int] of string: members = [show(i) | i in {index_set}] }} in"
                " length(labels) = length(members) /\\ forall(i in index_set(labels))"
                """(members[i] = labels[i] \\/ members[i] = "'" ++ labels[i] ++ "'")""",
                f"the labels of {place} are not the members of its enum, in their order; "
                "reindex it, or pass its `to_numpy()`",
            )

    def _constant(self, declared: str, definition: object) -> str:
        """The JSON reader takes any identifier where it expects an enum's member."""
        name = f"unanim_given_{len(self.code)}"
        self.code.append(f"{declared}: {name} = {definition};")
        return f'{{"e":"{name}"}}'

    def _json(self, value: object, declared: Type, place: str) -> str:
        if declared.dimensions:
            return self._array(value, declared, place, [])
        value = plain(value)
        if declared.is_optional and _is_missing(value):
            return "null"
        if declared.is_set:
            return self._set(value, Type(declared.base), place)
        if text := self._single(value, declared, place):
            return text
        raise _misfit(value, _EXPECTED.get(declared.base, "given in a .dzn file"), place)

    def _array(
        self, value: object, declared: Type, place: str, shape: list[int], depth: int = 0
    ) -> str:
        """The first row at each depth adds its length to `shape`, and the others must match it."""
        self._pause()
        cells, rest = plain(value), len(declared.dimensions) - depth
        if not isinstance(cells, list | range):
            raise _misfit(value, "a list" + " of lists" * (rest - 1), place)
        if depth == len(shape):
            shape.append(len(cells))
        if len(cells) != shape[depth]:
            raise ModelError(
                f"{place} has length {len(cells)}, but earlier rows have {shape[depth]}"
            )
        element = declared._replace(dimensions=())
        if rest > 1:
            texts = [
                self._array(row, declared, f"{place}[{index}]", shape, depth + 1)
                for index, row in enumerate(cells)
            ]
        else:
            takes_integers = element.base == "int" and not element.is_set
            texts = [
                str(cell)
                if takes_integers and type(cell) is int and abs(cell) <= LARGEST_IN_JSON
                else self._json(cell, element, f"{place}[{index}]")
                for index, cell in enumerate(cells)
            ]
        return f"[{','.join(texts)}]"

    def _set(self, value: object, element: Type, place: str) -> str:
        spans: list[Any] = []
        if isinstance(value, range) and value.step == 1:
            spans, members = [[value.start, value.stop - 1]] if value else [], []
        elif isinstance(value, Mapping) and list(value) == ["set"]:
            listed = plain(value["set"])
            if not isinstance(listed, list):
                raise _misfit(value, "a set", place)
            spans = [plain(each) for each in listed if isinstance(plain(each), list)]
            members = [each for each in listed if not isinstance(plain(each), list)]
        elif isinstance(value, Set | list | range):
            members = list(value)
        else:
            raise _misfit(value, "a set", place)
        if any(len(span) != 2 for span in spans):
            raise _misfit(value, "a set whose ranges have two ends", place)
        place = f"a member of {place}"
        if element.base == "int":
            members = [_integer(plain(member), place) for member in members]
            spans = [[_integer(plain(end), place) for end in span] for span in spans]
            numbers = [*members, *(end for span in spans for end in span)]
            if len(numbers) > _LONGEST_JSON_SET or any(abs(n) > LARGEST_IN_JSON for n in numbers):
                ranges = [f"{low}..{high}" for low, high in spans]
                parts = ", ".join([f"{{{','.join(map(str, members))}}}", *ranges])
                return self._constant("set of int", f"array_union([{parts}])")
        texts = [self._json(member, element, place) for member in members]
        texts += [
            f"[{','.join(self._json(end, element, place) for end in ends)}]" for ends in spans
        ]
        return f'{{"set":[{",".join(texts)}]}}'

    def _single(self, value: Any, declared: Type, place: str) -> str | None:
        fields = declared.fields
        match declared.base, value:
            case (("member" | "int"), Mapping()) if "e" in value:
                return enum_notation(value, place)
            case "int", _:
                # pandas holds integers as floats if some are missing.
                is_exact = isinstance(value, float) and abs(value) < _LARGEST_EXACT_FLOAT
                is_whole = declared.is_optional and is_exact and value.is_integer()
                number = _integer(int(value) if is_whole else value, place)
                fits = abs(number) <= LARGEST_IN_JSON
                return str(number) if fits else self._constant("int", number)
            case "float", Real() | Decimal():
                with suppress(OverflowError):
                    return float_literal(float(value)) if math.isfinite(value) else None
            case "bool", bool():
                return str(value).lower()
            case "string", str():
                return json_string(value, place)
            case "member", str() | Enum():
                return f'{{"e":{enum_notation(value, place)}}}'
            case "tuple", list() if len(value) == len(fields):
                texts = [
                    self._json(value[n], fields[n], f"{place}[{n}]") for n in range(len(value))
                ]
                return f"[{','.join(texts)}]"
            case "record", Mapping() if value.keys() <= fields.keys():
                texts = [
                    f"{json_string(str(key), place)}:"
                    + self._json(value.get(key), field, f"{place}[{key!r}]")
                    for key, field in fields.items()
                ]
                return f"{{{','.join(texts)}}}"
        return None


def _integer(value: object, place: str) -> int:
    if not isinstance(value, int):
        raise _misfit(value, _EXPECTED["int"], place)
    if abs(value) > LARGEST_INTEGER:
        raise ModelError(f"{place} is beyond MiniZinc's integers, which have 64 bits")
    return int(value)


def enum_notation(value: object, place: str) -> str:
    """An enum's members: names, or the objects in which MiniZinc's JSON has its constructors."""
    match value := plain(value):
        case Enum():
            return json_string(value.name, place)
        case str() if value:
            return json_string(value, place)
        case int() if abs(value) <= LARGEST_IN_JSON:
            return str(int(value))
        case list():
            return f"[{','.join(enum_notation(each, place) for each in value)}]"
        case Set():
            return enum_notation(sorted(value, key=str), place)
        case Mapping() if value and value.keys() <= {"c", "e", "i", "set"}:
            pairs = (f'"{key}":{enum_notation(each, place)}' for key, each in value.items())
            return f"{{{','.join(pairs)}}}"
    raise _misfit(value, "made of an enum's members", place)


def may_define_enum(value: object) -> bool:
    """Members of an `IntEnum` may stand for numbers, so only its class counts."""
    if isinstance(value, EnumType):
        return True
    value = plain(value)
    if isinstance(value, Mapping) and list(value) == ["set"]:
        value = plain(value["set"])
    return isinstance(value, list | Set) and all(
        (isinstance(each, str | Enum) and not isinstance(each, int) and each != "")
        or (isinstance(each, Mapping) and {*each} in ({"e"}, {"c", "e"}, {"i"}))
        for each in value
    )
