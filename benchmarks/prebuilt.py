"""A user's finished model as an instance, which displays all its variables."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import unanim as cp
from unanim.expressions.arrays.frames import is_pandas
from unanim.models.base.instance import Built, Instance
from unanim.support.text import escaped


@dataclass(frozen=True)
class Prebuilt(Instance):
    """A model that was built as its file was loaded, so that its building cannot be timed."""

    model: cp.Model

    def build(self) -> Built:
        return presented(self.model)


def presented(model: cp.Model, *names: str) -> Built:
    """With the variables of these names as its outputs; by default, with all.

    A lone schedule or fleet draws its picture.
    """
    outputs = {name: model.declared[name] for name in names} or model.declared
    paint = model.structures[0].paint if len(model.structures) == 1 else None
    return Built(model, outputs, partial(_display, outputs), paint=paint)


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
