"""Finds what a MODEL argument names: a ready-made problem, a Python or MiniZinc file, or a saved
model."""

import inspect
import json
import re
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import unanim as cp
from unanim import models
from unanim.errors import ModelError
from unanim.expressions.arrays.frames import is_pandas
from unanim.expressions.printing import escaped
from unanim.harness.text import literal
from unanim.models.base.instance import Built, Instance

USUAL_NAMES = ("model", "build", "build_model", "make_model")
MODULE_NAME = "__unanim_model__"


@dataclass(frozen=True)
class Prebuilt(Instance):
    """A model that was built as its file was loaded, so that its building cannot be timed."""

    model: cp.Model

    def build(self) -> Built:
        return _presented(self.model)


@dataclass(frozen=True)
class UserFunction(Instance):
    path: Path
    function: Callable[..., object]
    arguments: Mapping[str, object]

    def build(self) -> Built:
        with _users_code(self.path):
            returned = self.function(**self.arguments)
        for value in returned if isinstance(returned, tuple) else [returned]:
            if isinstance(value, Built):
                return value
            if isinstance(value, cp.Model):
                return _presented(value)
        raise ModelError(
            f"{self.path}: {self.function.__name__} must return a Model, "
            f"not {type(returned).__name__}"
        )


@dataclass(frozen=True)
class MiniZincFile(Instance):
    path: Path
    data: Path | None
    parameters: Mapping[str, object]
    free_search: bool = False

    def build(self) -> Built:
        values = {key: _minizinc_value(value) for key, value in self.parameters.items()}
        model = cp.read_minizinc(self.path, *filter(None, [self.data]), values)
        if self.free_search:
            model.free_search()
        return Built(
            model, model.outputs, lambda result: model.output(result).rstrip(), model.output_values
        )


def _minizinc_value(value: object) -> object:
    """Text is read as a range, as JSON or as a Python literal, if it is one of those."""
    if not isinstance(value, str):
        return value
    if ends := re.fullmatch(r"\s*(-?\d{1,30})\s*\.\.\s*(-?\d{1,30})\s*", value):
        return range(int(ends[1]), int(ends[2]) + 1)
    if value.strip() == "{}":
        return set()
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return literal(value)


def instance_name(parameters: Mapping[str, object], data: Path | None) -> str:
    labels = [f"{key}={parameters[key]}" for key in sorted(parameters)]
    return " ".join([data.name, *labels] if data else labels).strip() or "default"


def load_instances(
    source: str, parameters: Mapping[str, object], data: Path | None, folder: Path = Path()
) -> list[Instance]:
    """Parameters may be given as text. A relative path in `source` starts at `folder`."""
    file, _, name = source.rpartition(":")
    if not file.lower().endswith(".py"):
        file, name = source, ""
    path = folder / file
    suffix = path.suffix.lower()
    if suffix in (".mzn", ".fzn"):
        return [MiniZincFile(path, data, parameters)]
    if suffix not in (".py", ".json"):
        if suffix or path.parent != folder:
            raise ModelError(
                f"cannot use {source} as a model: give a ready-made problem's name, a .py, .mzn "
                "or .fzn file or a saved .json model, and an instance file with --data"
            )
        return models.find(source).instances(parameters, data)
    if not path.is_file():
        raise ModelError(f"there is no file {path}")
    found = cp.load(path) if suffix == ".json" else _from_python(path, name)
    if not isinstance(found, cp.Model):
        return [UserFunction(path, found, _arguments(path, found, parameters, data))]
    if parameters or data:
        raise ModelError(
            f"{path} holds a finished model; only a function that returns a model can take "
            "parameters or a data file"
        )
    return [Prebuilt(found)]


def _from_python(path: Path, name: str) -> Any:
    # Last on the path, so that the file's neighbours can be imported but hide no library.
    if (neighbours := str(path.resolve().parent)) not in sys.path:
        sys.path.append(neighbours)
    with _users_code(path):
        names = runpy.run_path(str(path), run_name=MODULE_NAME)
    finished = [key for key, value in names.items() if isinstance(value, cp.Model)]
    functions = [
        key
        for key, value in names.items()
        if inspect.isfunction(value) and value.__module__ == MODULE_NAME and key[0] != "_"
    ]
    offered = finished + functions
    if name and (name in finished or inspect.isfunction(names.get(name))):
        return names[name]
    choices = [key for key in USUAL_NAMES if key in offered] or finished or functions
    if not name and len({id(names[key]) for key in choices}) == 1:
        return names[choices[0]]
    if not offered:
        raise ModelError(f"{path} defines no Model, and no function that could return one")
    problem = f"has no model or function named {name}" if name else "offers several models"
    raise ModelError(f"{path} {problem}; write {path}:NAME, with one of {', '.join(offered)}")


def _arguments(
    path: Path, function: Callable[..., object], parameters: Mapping[str, object], data: Path | None
) -> dict[str, object]:
    signature = inspect.signature(function)
    arguments = {
        key: _typed(value, signature.parameters.get(key)) for key, value in parameters.items()
    }
    if data is not None:
        if not data.exists():
            raise ModelError(f"there is no file {data}")
        arguments["data"] = data
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise ModelError(f"{path}: {function.__name__}{signature}: {error}") from error
    return arguments


def _typed(value: object, parameter: inspect.Parameter | None) -> object:
    """Text is read as a Python literal where it is one, unless the function wants text."""
    if parameter and (parameter.annotation in (str, "str") or isinstance(parameter.default, str)):
        return value
    return literal(value) if isinstance(value, str) else value


@contextmanager
def _users_code(path: Path) -> Iterator[None]:
    """Keeps its printing out of our output, and reports its errors by file and line."""
    arguments, sys.argv = sys.argv, [str(path)]
    try:
        with redirect_stdout(sys.stderr):
            yield
    except SyntaxError as error:
        raise ModelError(f"{error.filename or path}, line {error.lineno}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        kind = "" if isinstance(error, ModelError) else f"{type(error).__name__}: "
        raise ModelError(f"{place}: {kind}{error}") from error
    finally:
        sys.argv = arguments


def _presented(model: cp.Model) -> Built:
    outputs = model.declared
    return Built(model, outputs, partial(_display, outputs))


def _display(outputs: Mapping[str, Any], result: cp.Result) -> str:
    lines = []
    for name, variables in outputs.items():
        text = _in_full(result[variables])
        lines.append(f"{escaped(name)} =\n{text}" if "\n" in text else f"{escaped(name)} = {text}")
    return "\n".join(lines)


def _in_full(value: Any) -> str:
    """NumPy and pandas would leave out the middle of a long array."""
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return f"[{' '.join(map(repr, value.tolist()))}]"
    if isinstance(value, np.ndarray):
        return np.array2string(value, max_line_width=sys.maxsize, threshold=sys.maxsize)
    return value.to_string() if is_pandas(value) else escaped(str(value))
