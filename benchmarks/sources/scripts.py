"""Models that a user's Python file defines."""

import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import unanim as cp
from unanim.benchmarks.prebuilt import presented
from unanim.benchmarks.sources.foreign import (
    Foreign,
    Solving,
    is_foreign_model,
    library_of,
    stopping_at_solve,
)
from unanim.errors import ModelError
from unanim.harness.text import literal
from unanim.models.base.instance import Built, Instance

USUAL_NAMES = ("model", "build", "build_model", "make_model")
MODULE_NAME = "__unanim_model__"


@dataclass(frozen=True)
class UserFunction(Instance):
    path: Path
    function: Callable[..., object]
    arguments: Mapping[str, object]

    def build(self) -> Built:
        try:
            with _users_code(self.path), stopping_at_solve(library_of(self.path)):
                returned = self.function(**self.arguments)
        except Solving as stop:
            returned = stop.model
        for value in returned if isinstance(returned, tuple) else [returned]:
            if isinstance(value, Built):
                return value
            if isinstance(value, cp.Model):
                return presented(value)
            if is_foreign_model(value):
                return Foreign(value).build()
        raise ModelError(
            f"{self.path}: {self.function.__name__} must return a Model, "
            f"not {type(returned).__name__}"
        )


def run_script(path: Path, name: str, as_program: bool) -> Any:
    """Its model, or the function that makes one.

    A script for another library is stopped as it first solves a model, which is then the one. With
    `as_program`, such a script runs as `__main__`, where most of them build their model.
    """
    # Last on the path, so that the file's neighbours can be imported but hide no library.
    if (neighbours := str(path.resolve().parent)) not in sys.path:
        sys.path.append(neighbours)
    library = library_of(path)
    module = "__main__" if library and as_program else MODULE_NAME
    try:
        with _users_code(path), stopping_at_solve(library if as_program else None):
            names = runpy.run_path(str(path), run_name=module)
    except Solving as stop:
        return stop.model
    finished = [key for key, value in names.items() if isinstance(value, cp.Model)]
    if library or name:
        finished += [key for key, value in names.items() if is_foreign_model(value)]
    functions = [
        key
        for key, value in names.items()
        if inspect.isfunction(value) and value.__module__ == module and key[0] != "_"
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


def arguments_for(
    path: Path, function: Callable[..., object], parameters: Mapping[str, object], data: Path | None
) -> dict[str, object]:
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        # An annotation may now name what is imported only for type checkers.
        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    else:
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
