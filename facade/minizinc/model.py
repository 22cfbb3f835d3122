"""Models that are read from MiniZinc or FlatZinc files."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from unanim.errors import ModelError, TimeLimitError
from unanim.expressions.arrays import Array, array
from unanim.expressions.base import Expr
from unanim.expressions.nodes import as_expression, real_constant
from unanim.files import read_text
from unanim.minizinc.compiler import Flattened, flatten
from unanim.minizinc.flatzinc.items import Output
from unanim.minizinc.flatzinc.loader import load
from unanim.minizinc.flatzinc.parser import parse
from unanim.minizinc.flatzinc.solutions import Layout
from unanim.minizinc.printer import Printer
from unanim.model import Model
from unanim.result import Result
from unanim.support.clock import Clock, OutOfTimeError
from unanim.support.collector import without_collector

SUFFIXES = (".mzn", ".fzn")


class MiniZincModel(Model):
    """A `Model` that also knows what its file shows of a solution."""

    def __init__(
        self,
        flatzinc: str,
        source: str,
        origin: Flattened | None = None,
        pause: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__()
        with without_collector():
            items = parse(flatzinc, source, pause)
            load(items, self._problem, pause)
        self._outputs = items.outputs
        self._layout = Layout(items.outputs)
        self._printer = None if origin is None else Printer(origin.output_model)
        self._shown = {} if origin is None else origin.shown

    @cached_property
    def outputs(self) -> dict[str, Expr | Array]:
        """The output variables by name. Arrays count from 0, whatever their index sets."""
        found = {output.name: _variables(output) for output in self._outputs}
        # The compiler fixes some variables, and merges those that are equal.
        for name, text in self._shown.items():
            if re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?|true|false", text):
                value = json.loads(text)
                found[name] = real_constant(value) if type(value) is float else as_expression(value)
            elif text in found:
                found[name] = found[text]
        return found

    @cached_property
    def index_sets(self) -> dict[str, list[range]]:
        """The index sets that the file gives each output array."""
        return {name: index_sets for name, index_sets, _ in self._outputs if index_sets}

    def output(self, result: Result) -> str:
        """The solution as the model's output item prints it; for FlatZinc, as assignments."""
        assignments = self._layout.text(result.values)
        return assignments if self._printer is None else self._printer.text(assignments)

    def output_values(self, result: Result) -> dict[str, Any]:
        """The values of the output variables, in the form of MiniZinc's JSON."""
        if self._json_printer is not None:
            return dict(json.loads(self._json_printer.text(self._layout.text(result.values))))
        values = {name: result[variables] for name, variables in self.outputs.items()}
        return {name: np.asarray(value).tolist() for name, value in values.items()}

    @cached_property
    def _json_printer(self) -> Printer | None:
        """Only MiniZinc knows how it encoded set variables and optional ones."""
        if self._printer is None or self._shown.keys() == self.outputs.keys():
            return None
        return self._printer.for_json(self._shown)

    def free_search(self) -> None:
        """Let the back end mix the file's search annotations with its own search."""
        self._problem.suggestions += self._problem.advice
        self._problem.advice = []
        self._problem.restarts = None


def _variables(output: Output) -> Expr | Array:
    cells = [term.expression for term in output.terms]
    shape = tuple(map(len, output.index_sets)) if cells else (0,)
    return array(cells).reshape(shape) if output.index_sets else cells[0]


def read_flatzinc(path: Path, pause: Callable[[], None] = lambda: None) -> MiniZincModel:
    """`pause` is called every few milliseconds, and may raise to stop the work."""
    return MiniZincModel(read_text(path), str(path), None, pause)


def read_minizinc(
    model: str | PathLike[str],
    /,
    *data: str | PathLike[str] | Mapping[str, object],
    **parameters: object,
) -> MiniZincModel:
    """Read a `.mzn` or `.fzn` file. Data is `.dzn` or `.json` files, dicts and keywords."""
    files = [each for each in data if not isinstance(each, Mapping)]
    for values in data:
        for name, value in values.items() if isinstance(values, Mapping) else ():
            if name in parameters:
                raise ModelError(f"the parameter {name!r} is given twice")
            parameters[name] = value
    return read_before(None, model, files, parameters)


def read_before(
    deadline: float | None, path: object, files: Sequence[object], parameters: Mapping[str, object]
) -> MiniZincModel:
    """Raises `TimeLimitError` if flattening and reading take until the deadline."""
    try:
        return _read(_file(path), list(map(_file, files)), parameters, Clock(deadline).check)
    except OutOfTimeError:
        raise TimeLimitError(f"the time limit ran out while {path} was being read") from None


def _read(
    path: Path, files: list[Path], parameters: Mapping[str, object], pause: Callable[[], None]
) -> MiniZincModel:
    if path.suffix.lower() not in SUFFIXES:
        raise ModelError(f"cannot read {path} as MiniZinc: its name must end in .mzn or .fzn")
    if path.suffix.lower() == ".mzn":
        flattened = flatten(path, files, parameters, pause)
        return MiniZincModel(flattened.flatzinc, f"the FlatZinc of {path}", flattened, pause)
    if files or parameters:
        raise ModelError(f"{path} is FlatZinc, which takes no data")
    return read_flatzinc(path, pause)


def _file(name: object) -> Path:
    if not isinstance(name, str | PathLike):
        raise ModelError(f"expected the name of a file, not {name!r:.80}")
    try:
        if Path(name).is_file():
            return Path(name)
    except OSError as error:
        raise ModelError(f"cannot read {name!s:.200}: {error.strerror}") from error
    raise ModelError(f"there is no file {name!s:.200}")
