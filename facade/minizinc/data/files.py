"""Gathers the values of JSON files and keywords, and writes them out for the compiler."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from unanim.errors import ModelError
from unanim.files import read_text, without_repeats
from unanim.minizinc.data.literals import LARGEST_INTEGER, float_literal, identifier, json_string
from unanim.minizinc.data.types import Type
from unanim.minizinc.data.values import Encoder, enum_notation, may_define_enum, plain

# The standard library's own parameters, which MiniZinc leaves out of a model's types.
_LIBRARY_PREFIX = "mzn_"


class Given(NamedTuple):
    name: str
    value: object
    file: Path | None = None

    @property
    def place(self) -> str:
        return self.name if self.file is None else f"{self.file}: {self.name}"


class Data(NamedTuple):
    code: str
    json: dict[str, str]
    """The JSON of each parameter, by its name."""
    ignored: list[Given]
    """Keys of files that the model does not declare. A leading underscore marks a comment."""


def translate(
    files: Sequence[Path],
    keywords: Mapping[str, object],
    types_given: Callable[[dict[str, str]], Mapping[str, Type]],
    encoder: Encoder,
) -> Data:
    """`types_given` runs the compiler, which needs the enums, since a model may name members."""
    given = [Given(name, value, path) for path in files for name, value in _read(path).items()]
    given += [Given(name, value) for name, value in keywords.items()]
    assignments = [_assignment(each) for each in given]
    rest = [each for each, assignment in zip(given, assignments, strict=True) if not assignment]
    enums = [each for each in rest if may_define_enum(each.value)]
    enum_json = {each.name: enum_notation(each.value, each.place) for each in enums}
    types = types_given(enum_json) if rest else {}
    texts, ignored = {}, []
    for each in rest:
        name = each.name
        if name in texts:
            raise ModelError(f"{each.place} is given twice")
        if name in types and name.startswith("_"):
            raise ModelError(f"{each.place} starts with an underscore, so give it in a .dzn file")
        if name in types:
            texts[name] = encoder.parameter(name, each.value, _type_of(each, types), each.place)
        elif each.file is None:
            raise ModelError(f"the model declares no parameter {name!r}")
        elif not name.startswith("_"):
            ignored.append(each)
    return Data("\n".join([*filter(None, assignments), *encoder.code]), texts, ignored)


def json_object(texts: Mapping[str, str]) -> str:
    pairs = (f"{json_string(name, 'a name')}:{text}" for name, text in texts.items())
    return f"{{{','.join(pairs)}}}"


def _type_of(given: Given, types: Mapping[str, Type]) -> Type:
    """In MiniZinc's JSON files, a flat list may fill an array of any shape, row by row."""
    declared, value = types[given.name], given.value
    if given.file and isinstance(value, list) and value and not isinstance(value[0], list):
        return declared._replace(dimensions=declared.dimensions[:1])
    return declared


def _assignment(given: Given) -> str | None:
    """A number needs no declared type, which saves a run of the compiler."""
    if given.file is not None and not given.name.startswith(_LIBRARY_PREFIX):
        return None
    name, value = identifier(given.name), plain(given.value)
    if type(value) in (int, bool) and abs(value) <= LARGEST_INTEGER:
        return f"{name} = {str(value).lower()};"
    if type(value) is float and math.isfinite(value):
        return f"{name} = {float_literal(value)};"
    return None


def _read(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        content = json.loads(text, object_pairs_hook=without_repeats, strict=False)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"cannot read {path} as JSON: {error}") from None
    if not isinstance(content, dict):
        raise ModelError(f"{path} must hold one JSON object, with a key for each parameter")
    return content
