"""Soft rules and priorities in a saved model."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from pathlib import PurePath
from typing import Any, get_args

from unanim.errors import ModelError
from unanim.expressions.base import Expr
from unanim.expressions.nodes import as_boolean
from unanim.goals.preferences import Charge, Preference, checked_weights


def preference_entry(rule: Preference, number: Callable[[Expr], int]) -> list[Any]:
    members = list(map(number, rule.members))
    origin = [rule.name, PurePath(rule.file).name, rule.line]
    return [members, rule.weights, rule.per, rule.priority, *origin, rule.shape]


def read_preference(entry: Any, node: Callable[[object], Expr]) -> Preference:
    match entry:
        case [list(members), list(weights), per, int(priority), name, str(file), int(line), shape]:
            fits = len(members) == len(weights) == prod(shape) and min(shape, default=0) >= 0
            if fits and per in get_args(Charge) and isinstance(name, str | None):
                cells = [as_boolean(node(member)) for member in members]
                priced = (cells, checked_weights(weights), per, priority)
                return Preference(*priced, name, file, line, tuple(shape))
    raise ModelError(f"{entry!r:.120} is no soft rule")
