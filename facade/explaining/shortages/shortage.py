"""A weighted sum of rules that cannot hold, added up exactly."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from unanim.explaining.shortages.rows import NO_MEMBER, Relaxation, Units, is_exact_limit
from unanim.modelling.rules import Member, Rule
from unanim.support.text import escaped

_DOMAINS = "the domains"


@dataclass(frozen=True, repr=False)
class Shortage:
    """The members of some rules, each times a weight, need more in all than the others allow."""

    needs: dict[Rule | None, Fraction]
    """By rule; None stands for the variables' domains."""
    allows: dict[Rule | None, Fraction]
    unit: Rule | None
    """The rule in whose units the figures are: its members have a weight of at most 1."""
    weights: dict[Member, Fraction]
    """How often each member counts."""
    _bounding: set[Rule] = field(default_factory=set)
    """The rules whose members enter as plain limits, so that easing one gains just its weight."""

    @property
    def shortfall(self) -> Fraction:
        return sum(self.needs.values(), Fraction()) - sum(self.allows.values())

    def least_easing(self, rule: Rule) -> Fraction:
        """By how much in all that rule must at least be eased, if no other is."""
        if rule not in self._bounding:
            return Fraction()
        return self.shortfall / max(w for member, w in self.weights.items() if member.rule is rule)

    def to_dict(self) -> dict[str, Any]:
        def plain(figures: Mapping[Rule | None, Fraction]) -> dict[str, float]:
            return {_title(rule): _plain(figure) for rule, figure in figures.items()}

        return {
            "needs": plain(self.needs),
            "allows": plain(self.allows),
            "shortfall": _plain(self.shortfall),
            "unit": None if self.unit is None else self.unit.title,
        }

    def __repr__(self) -> str:
        def claims(figures: Mapping[Rule | None, Fraction], verb: str) -> str:
            return " and ".join(
                f"{_title(rule)} {verb}{'s' * (rule is not None)} {_plain(figure):,.12g}"
                for rule, figure in figures.items()
            )

        positive = {rule: figure for rule, figure in self.allows.items() if figure}
        allowed = positive or self.allows or {None: Fraction()}
        silent = " and ".join(_title(rule) for rule in self.allows if rule not in allowed)
        given = f", given {silent}" * bool(silent)
        unit = "" if self.unit is None else f", in the units of {self.unit.title}"
        return escaped(
            f"{claims(self.needs, 'need')}; {claims(allowed, 'allow')}{given} "
            f"({_plain(self.shortfall):,.12g} short{unit})"
        )


def _title(rule: Rule | None) -> str:
    return _DOMAINS if rule is None else rule.title


def _plain(figure: Fraction) -> float:
    return figure.numerator if figure.denominator == 1 else float(figure)


def added_up(
    relaxation: Relaxation,
    weights: Mapping[int, Fraction],
    members: list[Member],
    units: Units,
    unit: Rule | None,
) -> Shortage | None:
    """The sum of the rows of these numbers, each times its weight; None if that can hold.

    What is left of each column is cancelled by one of its bounds, so that the sum says that 0 is
    at most the total of all right-hand sides.
    """
    common = math.lcm(*{weight.denominator for weight in weights.values()})
    totals: dict[int, int] = defaultdict(int)
    counts: dict[int, int] = defaultdict(int)
    left: dict[int, int] = defaultdict(int)
    for number, weight in weights.items():
        (terms, bound, cause), times = relaxation.rows[number], int(weight * common)
        totals[cause] += times * bound
        counts[cause] += times
        for column, coefficient in terms.items():
            left[column] += times * coefficient
    narrowing: dict[int, int] = {}
    for column, coefficient in left.items():
        value, cause, of_domain = (relaxation.lower if coefficient > 0 else relaxation.upper)[
            column
        ]
        if coefficient:
            cause = NO_MEMBER if value == of_domain else cause
            totals[cause] -= coefficient * value
            narrowing[cause] = max(narrowing.get(cause, 0), abs(coefficient))
    if sum(totals.values()) >= 0:
        return None

    by_rule: dict[Rule | None, Fraction] = defaultdict(Fraction)
    for cause in sorted(totals):
        if cause != NO_MEMBER or totals[cause]:
            rule = None if cause == NO_MEMBER else members[cause].rule
            by_rule[rule] += Fraction(totals[cause], common)
    counted = {
        members[cause]: Fraction(counts.get(cause) or narrowing[cause], common)
        / (units[members[cause]] if cause in counts else 1)
        for cause in sorted(totals.keys() - {NO_MEMBER})
    }
    # A bound that was rounded to a whole value may gain more than its weight.
    rounded = {members[cause].rule for cause in narrowing if cause != NO_MEMBER}
    odd = {member.rule for member in counted if not is_exact_limit(member, units[member])}
    return Shortage(
        {rule: -total for rule, total in by_rule.items() if total < 0},
        {rule: total for rule, total in by_rule.items() if total >= 0},
        unit,
        counted,
        {member.rule for member in counted} - rounded - odd,
    )
