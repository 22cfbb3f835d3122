"""Finds a shortage among as few rules as it can."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from fractions import Fraction
from time import monotonic

import numpy as np

from unanim.errors import ModelError, TimeLimitError, UnsupportedError
from unanim.explaining.shortages.rows import NO_MEMBER, Relaxation, Units, relaxation_of
from unanim.explaining.shortages.shortage import Shortage, added_up
from unanim.expressions.variables import VariableTable
from unanim.modelling.rules import Member, Rule
from unanim.support.clock import Clock

LONG = 3
"""A count has a row of at least so many terms. Shorter ones make a chain, which needs no sum."""
FAINT = 1e-3
"""Of the greatest weight. A row with less is left out of the first linear programs."""
MOST_ROWS = 20_000
"""In one linear program."""
PROGRAM_SECONDS = 10.0
FINEST_WEIGHT = 10**6
"""The largest denominator."""


def find_shortage(
    table: VariableTable, members: list[Member], positions: Iterable[int], seconds: float
) -> Shortage | None:
    """Among the members at these positions. None proves nothing."""
    if table.reals:
        return None
    clock = Clock(monotonic() + seconds)
    try:
        relaxation = relaxation_of(table, members, positions, clock.check)
        if all(len(row.terms) < LONG for row in relaxation.rows):
            return None
        return _Search(relaxation, members, clock).run()
    except (TimeLimitError, UnsupportedError, ModelError):
        return None


class _Search:
    """Least squares over all rows shows where the trouble is. Linear programs then drop the rules
    that take no part, and find weights that a reader would have chosen.
    """

    def __init__(self, relaxation: Relaxation, members: list[Member], clock: Clock) -> None:
        from unanim.explaining.shortages.weights import Matrix

        self._relaxation, self._members, self._clock = relaxation, members, clock
        self._matrix, self._units = Matrix(relaxation), Units()
        self._rules = [
            None if row.cause == NO_MEMBER else members[row.cause].rule for row in relaxation.rows
        ]

    def run(self) -> Shortage | None:
        weights = self._matrix.least_squares(self._clock.check)
        if weights is None:
            return None
        strains = weights * self._matrix.norms
        strained = np.argsort(-strains, kind="stable")[:MOST_ROWS]
        suspects = sorted(strained[strains[strained] > FAINT * strains.max()].tolist())
        shares: dict[Rule | None, float] = defaultdict(float)
        for row in suspects:
            shares[self._rules[row]] += strains[row]
        ranked = sorted(filter(None, shares), key=lambda rule: -shares[rule])
        found = self._fewest(ranked, suspects)
        if found is None:
            return None
        rules, rough = found
        every = self._rows_of(rules, range(len(self._rules)))
        rows = every if len(every) <= MOST_ROWS else self._rows_of(rules, suspects)
        # What allows most is the scarce thing, and so gives the unit.
        unit = max(rules, key=lambda rule: rough.allows.get(rule, -1))
        return self._prove(rows, unit) or rough

    def _fewest(self, ranked: list[Rule], rows: list[int]) -> tuple[list[Rule], Shortage] | None:
        """The first rules that cannot hold, less any that can be spared."""
        count = 0
        while count < len(ranked):
            # Lists of up to four rules are the commonest, so each is tried.
            count = count + 1 if count < 4 else 2 * count
            rules = ranked[:count]
            if shortage := self._prove(self._rows_of(rules, rows), None):
                break
        else:
            return None
        for rule in reversed(rules[: -1 if count <= 4 else None]):
            fewer = [other for other in rules if other is not rule]
            if smaller := self._prove(self._rows_of(fewer, rows), None):
                rules, shortage = fewer, smaller
        return rules, shortage

    def _rows_of(self, rules: Collection[Rule], among: Iterable[int]) -> list[int]:
        wanted = {None, *rules}
        return [row for row in among if self._rules[row] in wanted]

    def _prove(self, rows: list[int], unit: Rule | None) -> Shortage | None:
        """With a `unit`, the shortfall is the least easing of that rule."""
        if not rows or self._clock.remaining() <= 0:
            return None
        if unit is None:
            prices = np.ones(len(rows))
        else:
            causes = (self._relaxation.rows[row].cause for row in rows)
            prices = np.array(
                [
                    float(self._units[self._members[cause]])
                    if self._rules[row] is unit
                    else math.inf
                    for row, cause in zip(rows, causes, strict=True)
                ]
            )
        seconds = max(min(self._clock.remaining(), PROGRAM_SECONDS), 1e-3)
        duals = self._matrix.elastic(np.array(rows), prices, seconds)
        if duals is None:
            return None
        simple = {dual: Fraction(dual).limit_denominator(FINEST_WEIGHT) for dual in set(duals)}
        weights = {row: simple[dual] for row, dual in zip(rows, duals, strict=True) if simple[dual]}
        if all(len(self._relaxation.rows[row].terms) < LONG for row in weights):
            return None
        return added_up(self._relaxation, weights, self._members, self._units, unit)
