"""Writes the objectives.

Most solvers take one integer objective, so decimals are scaled and priorities are weighed into
that. The file prints the true values, and an annotation lets our reader optimise those.
"""

from __future__ import annotations

import json
from typing import NamedTuple

from unanim.expressions.base import Expr
from unanim.expressions.nodes import is_continuous
from unanim.goals.levels import Level, folded
from unanim.minizinc.writing.expressions import ATOM, NoNotationError, Notation, total
from unanim.minizinc.writing.names import AUXILIARY
from unanim.reals.scaling import scaled

_STANDS_FOR = """\
% The objective stands for these levels, in order of priority, each divided by its divisor.
% A negative divisor marks a level that has the opposite sense.
annotation unanim_levels(
    var int: objective, array[int] of var int: levels, array[int] of int: divisors
);"""


class Goal(NamedTuple):
    text: str
    declarations: list[str]
    annotations: list[str]


class Objective:
    def __init__(self, levels: list[Level], notation: Notation) -> None:
        if len(levels) > 1:
            folded(levels)  # It refuses what cannot be weighed into one.
        self._levels = levels
        self._ratios = [
            (level.expression, 1) if is_continuous(level.expression) else scaled(level.expression)
            for level in levels
        ]
        self._texts: list[str | None] = []
        self.lowered: list[Expr] = []
        """The levels, scaled, that have no notation."""
        for whole, _ in self._ratios:
            write = notation.real if is_continuous(whole) else notation.integer
            try:
                self._texts.append(write(whole))
            except NoNotationError:
                self._texts.append(None)
                self.lowered.append(whole)

    def goal(self, lowered: list[str], is_shown: bool) -> Goal:
        """To show the true values would make them tell solutions apart, despite a projection."""
        if not self._levels:
            return Goal("satisfy", [], [])
        stand_ins = iter(lowered)
        texts = [text or next(stand_ins) for text in self._texts]
        sense = self._levels[0].sense
        if len(texts) == 1 and self._ratios[0][1] == 1:
            return Goal(f"{sense} {texts[0]}", [], [])
        names = [f"{AUXILIARY}level_{place}" for place in range(len(texts))]
        lines = [_STANDS_FOR]
        for name, text, (whole, _) in zip(names, texts, self._ratios, strict=True):
            lines.append(f"var {whole.lower}..{whole.upper}: {name} = {text};")
        objective = names[0] if len(names) == 1 else f"{AUXILIARY}objective"
        if len(names) > 1:
            lines.append(f"var int: {objective} = {self._weighed(names)};")
        if is_shown:
            lines.append(self._output(names))
        divisors = [
            scale if level.sense == sense else -scale
            for level, (_, scale) in zip(self._levels, self._ratios, strict=True)
        ]
        annotation = f"unanim_levels({objective}, [{', '.join(names)}], {json.dumps(divisors)})"
        return Goal(f"{sense} {objective}", lines, [annotation])

    def _weighed(self, names: list[str]) -> str:
        """One step of a level outweighs the whole range of those after it."""
        terms, weight = [], 1
        for place in reversed(range(len(names))):
            sign, whole = self._levels[place].sign * self._levels[0].sign, self._ratios[place][0]
            above_least = total([(1, (names[place], ATOM))], -whole.lower)
            terms.append((sign * weight, above_least))
            weight *= whole.upper - whole.lower + 1
        return total(terms[::-1], 0)[0]

    def _output(self, names: list[str]) -> str:
        values = [
            f"fix({name}) / {scale}" for name, (_, scale) in zip(names, self._ratios, strict=True)
        ]
        kind, value = "float", values[0]
        if len(values) > 1:
            kind, value = f"array[1..{len(values)}] of float", f"[{', '.join(values)}]"
        return f"{kind}: unanim_objective :: output_only :: add_to_output = {value};"
