"""The table of the soft rules that a solution breaks."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from unanim.evaluator import Evaluator
from unanim.expressions.arrays.axes import axes_of, cell_labels
from unanim.expressions.numbers import exact
from unanim.goals.preferences import Preference

_FIGURES = ("amount", "weight", "cost", "priority")


def violations(preferences: list[Preference], solution: list[int]) -> pd.DataFrame:
    """One row for each broken member that has a weight."""
    rules: list[str] = []
    places: list[dict[str, Hashable]] = []
    figures: list[list[float]] = []
    sources: list[str] = []
    for rule in preferences:
        holds = Evaluator([*rule.members]).values(solution)
        broken = [cell for cell, weight in enumerate(rule.weights) if weight and not holds[cell]]
        amounts = Evaluator(list(map(rule.amount, broken))).values(solution)
        for cell, amount in zip(broken, amounts, strict=True):
            rules.append(rule.name or f"{rule.members[cell]!r:.80}")
            places.append(_labels(rule, cell))
            weight = rule.weights[cell]
            cost = (weight if type(weight) is int else exact(weight)) * amount
            row = (amount, weight, cost, rule.priority)
            figures.append([each if type(each) is int else float(each) for each in row])
            sources.append(f"{PurePath(rule.file).name}:{rule.line}")
    columns = {
        name: pd.Series([row[at] for row in figures], dtype=None if figures else int)
        for at, name in enumerate(_FIGURES)
    }
    return labelled_frame(rules, places, {**columns, "source": sources})


def labelled_frame(
    rules: list[str], places: Sequence[Mapping[str, Hashable]], columns: Mapping[str, Any]
) -> pd.DataFrame:
    """The rules, a column for each axis that any of them has, and then the other columns."""
    table: dict[str, Any] = {"rule": pd.Series(rules, dtype=str)}
    for axis in dict.fromkeys(axis for place in places for axis in place):
        labels = [place.get(axis) for place in places]
        name = axis
        while name in table or name in columns:
            name += "_"
        # With gaps, pandas would turn whole numbers into floats.
        has_gaps = any(label is None for label in labels)
        table[name] = pd.Series(labels, dtype=object if has_gaps else None)
    return pd.DataFrame({**table, **columns})


def _labels(rule: Preference, cell: int) -> dict[str, Hashable]:
    if axes := axes_of(rule.shape):
        return cell_labels(axes, cell)
    index = tuple(map(int, np.unravel_index(cell, rule.shape))) if rule.shape else ()
    return {"position": index if len(index) > 1 else index[0]} if index else {}
