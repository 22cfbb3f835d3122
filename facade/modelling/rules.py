"""A model's constraints in the user's terms: rules, and their members."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import written
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import ConstraintCall
from unanim.expressions.traversal import chain_members
from unanim.goals.limits import excess, is_defined
from unanim.modelling.members import members
from unanim.modelling.problem import Constraint, Problem
from unanim.support.text import escaped

_LONGEST_TEXT = 60
_WIDTH = 110


@dataclass(frozen=True, eq=False)
class Rule:
    """The constraints of one name or, without a name, those of one source line."""

    name: str | None
    file: str
    line: int
    positions: list[int] = field(default_factory=list, repr=False)
    """Of its members, among those of all rules."""

    @property
    def source(self) -> str:
        return source_of(self.file, self.line)

    @property
    def title(self) -> str:
        return self.name or self.source

    def __repr__(self) -> str:
        return escaped(f"{self.name} ({self.source})" if self.name else self.source)


@dataclass(frozen=True, eq=False)
class Member:
    """One constraint of a rule; of an array, one cell."""

    rule: Rule
    labels: Mapping[str, Hashable]
    expression: BoolExpr
    file: str
    line: int

    @property
    def name(self) -> str | None:
        return self.rule.name

    @property
    def source(self) -> str:
        return source_of(self.file, self.line)

    @cached_property
    def is_global(self) -> bool:
        parts = chain_members(self.expression, True)
        return any(isinstance(part, ConstraintCall) for part in parts)

    @cached_property
    def amount(self) -> Expr | None:
        """By how much it is missed, if it is a numeric limit."""
        try:
            return excess(self.expression)
        except ModelError:
            return None

    @property
    def text(self) -> str:
        return repr(self.expression)

    @property
    def title(self) -> str:
        """What tells it from the other members of its rule."""
        if self.labels:
            return written(self.labels)
        text = self.text
        if len(text) <= _LONGEST_TEXT:
            return text
        # The first and the last terms tell most. Spaces inside subscripts are no place to cut.
        words = re.findall(r"(?:\[[^][]*\]|\S)+", text)
        return " ".join([*words[:3], "...", *words[-3:]] if len(words) > 7 else words)[:200]

    def __repr__(self) -> str:
        return escaped(f"{self.name}: " * bool(self.name) + f"{self.title} ({self.source})")


def listing(head: str, items: list[str]) -> str:
    """As many of the items as fit on the line, and at least one."""
    line, shown = head + items[0], 1
    while shown < len(items) and len(line) + len(items[shown]) < _WIDTH:
        line, shown = f"{line}; {items[shown]}", shown + 1
    return line + f"; and {len(items) - shown:,} more" * (shown < len(items))


def source_of(file: str, line: int) -> str:
    return PurePath(file).name + f":{line}" * bool(line)


def members_of(problem: Problem) -> list[Member]:
    rules: dict[Hashable, Rule] = {}
    found: list[Member] = []
    for constraint in _hard_constraints(problem):
        name, file, line = constraint.name, constraint.file, constraint.line
        key = name or (file, line)
        if (rule := rules.get(key)) is None:
            rule = rules[key] = Rule(name, file, line)
        for expression, labels in members(constraint):
            rule.positions.append(len(found))
            found.append(Member(rule, labels, expression, file, line))
    return found


def _hard_constraints(problem: Problem) -> Iterator[Constraint]:
    yield from map(problem.constraint, range(len(problem.constraints)))
    for expression in problem.stated_goals().partial():
        yield Constraint(is_defined(expression), "must be defined", "the objective", 0)
