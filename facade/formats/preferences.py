"""Soft rules and priorities in a saved model."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from pathlib import PurePath
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import Frame, LabelledShape, axes_of
from unanim.expressions.base import Expr
from unanim.expressions.nodes import as_boolean
from unanim.formats.axes import AxisWriter
from unanim.formats.reals import read_number, written_number
from unanim.goals.preferences import Preference, checked_weight


def preference_entry(rule: Preference, number: Callable[[Expr], int], axes: AxisWriter) -> object:
    frame = axes_of(rule.shape)
    return {
        "members": list(map(number, rule.members)),
        "weights": list(map(written_number, rule.weights)),
        "excesses": None if rule.excesses is None else list(map(number, rule.excesses)),
        "priority": rule.priority,
        "origin": [rule.name, PurePath(rule.file).name, rule.line],
        **({"axes": axes.numbers(frame)} if frame else {"shape": rule.shape}),
    }


def read_preference(
    entry: Any, node: Callable[[object], Expr], frame: Callable[[object], Frame]
) -> Preference:
    match entry:
        case {
            "members": list(members),
            "weights": list(weights),
            "excesses": list() | None as excesses,
            "priority": int(priority),
            "origin": [str() | None as name, str(file), int(line)],
            **rest,
        } if len(rest) == 1:
            given: Any = rest
            shape = LabelledShape(frame(given["axes"])) if "axes" in rest else tuple(given["shape"])
            sizes = {len(members), len(weights), len(members if excesses is None else excesses)}
            if sizes == {prod(shape)} and all(type(size) is int and size >= 0 for size in shape):
                return Preference(
                    [as_boolean(node(member)) for member in members],
                    [checked_weight(read_number(weight)) for weight in weights],
                    None if excesses is None else list(map(node, excesses)),
                    priority,
                    name,
                    file,
                    line,
                    shape,
                )
    raise ModelError(f"{entry!r:.120} is no soft rule")
