"""A model's objectives and soft rules, gathered into one level for each priority."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from unanim.aggregates import Aggregates, updated
from unanim.errors import ModelError, RangeError, UnsupportedError
from unanim.expressions.arguments import is_many
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.nodes import as_number, is_continuous
from unanim.goals.limits import may_be_undefined
from unanim.goals.preferences import Preference
from unanim.reals.rounding import whole_objective

Sense = Literal["minimize", "maximize"]


class Level(NamedTuple):
    sense: Sense
    expression: Expr

    @property
    def sign(self) -> int:
        return -1 if self.sense == "maximize" else 1

    def ranked(self) -> Expr:
        """What ranks solutions: the expression, with any computed floats in it rounded."""
        if is_continuous(self.expression):
            return self.expression
        whole, scale, error = whole_objective(self.expression)
        return self.expression if error is None else whole * Fraction(1, scale)

    def reaches(self, value: Operand) -> BoolExpr:
        return self.ranked() >= value if self.sense == "maximize" else self.ranked() <= value

    def beats(self, value: Operand) -> BoolExpr:
        return self.ranked() > value if self.sense == "maximize" else self.ranked() < value


def level_of(sense: Sense, objective: object) -> Level:
    if is_many(objective):
        raise ModelError(
            f"an objective is one expression: write `m.{sense}(cp.sum(...))`, "
            "or give each its own `priority=`"
        )
    return Level(sense, _scalable(as_number(objective)))


def _scalable(expression: Expr) -> Expr:
    """So that what cannot be scaled to integers is refused on the line that gave them."""
    if not is_continuous(expression):
        whole_objective(expression)
    return expression


def folded(levels: list[Level]) -> Level:
    """One objective that ranks solutions as the levels do."""
    if any(is_continuous(level.expression) for level in levels):
        raise UnsupportedError(
            "priorities over real variables cannot be weighed into one objective"
        )
    sense, total = levels[0].sense, whole_objective(levels[0].expression).expression
    try:
        for level in levels[1:]:
            whole = whole_objective(level.expression).expression
            rest = whole - whole.lower if level.sense == sense else whole.upper - whole
            total = (rest.upper + 1) * total + rest
    except RangeError:
        raise UnsupportedError(
            "this needs one objective, and weighing the priorities into one passes ±2**62: "
            "narrow the variables' bounds, or take one priority at a time"
        ) from None
    return Level(sense, total)


class Goals:
    """Immutable, so that copies of a model and its results can share it."""

    def __init__(self, stated: dict[int, Level]) -> None:
        self.stated = stated
        """What `minimize` and `maximize` were given, by priority."""
        self._penalties: dict[int, Expr] = {}
        # Later goals append to the same list, so that each `prefer` takes constant time.
        self._preferences: list[Preference] = []
        self._count = 0
        self._partial: dict[int, bool] = {}
        """Whether each stated objective may be undefined, once that has been asked."""
        self._partial_penalties: frozenset[int] = frozenset()
        """The priorities whose penalties may be undefined, which takes real variables."""

    @property
    def preferences(self) -> list[Preference]:
        return self._preferences[: self._count]

    def is_plain(self) -> bool:
        return not self._count and self.stated.keys() <= {0}

    def priorities(self) -> list[int]:
        """The highest first."""
        return sorted({*self.stated, *self._penalties}, reverse=True)

    def levels(self) -> list[Level]:
        return list(map(self._level, self.priorities()))

    def _level(self, priority: int) -> Level:
        if priority not in self.stated:
            return Level("minimize", self._penalties[priority])
        sense, expression = self.stated[priority]
        penalty = self._penalties.get(priority)
        if penalty is not None:
            expression = expression + penalty if sense == "minimize" else expression - penalty
        return Level(sense, expression)

    def leading(self, place: int = 0) -> Level:
        """The level at this place, made undefined wherever a later one is."""
        first, *later = self.priorities()[place:]
        sense, expression = self._level(first)
        for other in self.partial(later):
            expression = expression + 0 * other
        return Level(sense, expression)

    def partial(self, priorities: list[int] | None = None) -> list[Expr]:
        """The objectives and penalties that may be undefined; by default, of all priorities."""
        chosen = self.priorities() if priorities is None else priorities
        stated = [self.stated[each].expression for each in chosen if self._may_be_undefined(each)]
        return stated + [
            self._penalties[each] for each in chosen if each in self._partial_penalties
        ]

    def updated(self, aggregates: Aggregates) -> Goals:
        """With each aggregate at its present value; itself if it has none."""
        roots = [level.expression for level in self.stated.values()]
        for rule in self.preferences:
            roots += [*rule.members, *(rule.excesses or [])]
        present = updated(roots, aggregates)
        if all(map(operator.is_, present, roots)):
            return self
        nodes: Iterator[Any] = iter(present)
        stated = {at: Level(level.sense, next(nodes)) for at, level in self.stated.items()}
        rules = [
            rule._replace(
                members=[next(nodes) for _ in rule.members],
                excesses=rule.excesses and [next(nodes) for _ in rule.excesses],
            )
            for rule in self.preferences
        ]
        return goals_of(stated, rules)

    def _may_be_undefined(self, priority: int) -> bool:
        if priority in self.stated and priority not in self._partial:
            self._partial[priority] = may_be_undefined(self.stated[priority].expression)
        return self._partial.get(priority, False)

    def stating(self, priority: int, level: Level) -> Goals:
        other = Goals({**self.stated, priority: level})
        other._penalties, other._partial_penalties = self._penalties, self._partial_penalties
        other._preferences, other._count = self._preferences, self._count
        return other

    def preferring(self, preference: Preference) -> Goals:
        penalty, earlier = _scalable(preference.penalty()), self._penalties.get(preference.priority)
        other = Goals(self.stated)
        other._partial, other._partial_penalties = self._partial, self._partial_penalties
        if is_continuous(penalty) and may_be_undefined(penalty):
            other._partial_penalties |= {preference.priority}
        total = penalty if earlier is None else earlier + penalty
        other._penalties = {**self._penalties, preference.priority: total}
        shared = other._preferences = self._preferences
        if len(shared) == self._count:
            shared.append(preference)
        # A copy of the model, perhaps in another thread, may have taken that place.
        if shared[self._count] is not preference:
            other._preferences = [*self.preferences, preference]
        other._count = self._count + 1
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        return goals_of, (self.stated, self.preferences)


def goals_of(stated: dict[int, Level], preferences: list[Preference]) -> Goals:
    goals = Goals(stated)
    for preference in preferences:
        goals = goals.preferring(preference)
    return goals
