"""The table of the soft rules that a solution breaks."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from unanim.evaluator import Evaluator
from unanim.goals.preferences import Preference

_FIGURES = ("amount", "weight", "cost", "priority", "source")


def violations(preferences: list[Preference], solution: list[int]) -> pd.DataFrame:
    """One row for each broken member that has a weight."""
    rules: list[str] = []
    places: list[dict[str, Any]] = []
    figures: list[tuple[Any, ...]] = []
    for rule in preferences:
        holds = Evaluator([*rule.members]).values(solution)
        broken = [cell for cell, weight in enumerate(rule.weights) if weight and not holds[cell]]
        amounts = Evaluator([rule.amount(rule.members[cell]) for cell in broken]).values(solution)
        source = f"{PurePath(rule.file).name}:{rule.line}"
        for cell, amount in zip(broken, amounts, strict=True):
            rules.append(rule.name or f"{rule.members[cell]!r:.80}")
            places.append(_labels(rule, cell))
            weight = rule.weights[cell]
            figures.append((amount, weight, weight * amount, rule.priority, source))
    frame = pd.DataFrame(figures, columns=list(_FIGURES))
    if not figures:
        frame = frame.astype(dict.fromkeys(_FIGURES[:-1], int))
    frame.insert(0, "rule", rules)
    for name in dict.fromkeys(name for place in places for name in place):
        labels = [place.get(name) for place in places]
        # With gaps, pandas would turn whole numbers into floats.
        column = pd.Series(labels, dtype=object if None in labels else None)
        frame.insert(frame.shape[1] - len(_FIGURES), f"{name}_" if name in frame else name, column)
    return frame


def _labels(rule: Preference, cell: int) -> dict[str, Any]:
    if not rule.shape:
        return {}
    index = tuple(map(int, np.unravel_index(cell, rule.shape)))
    return {"position": index if len(index) > 1 else index[0]}
