"""Disjoint parts of a search space, which other engines can take over from a paused search."""

from typing import Any, final

from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.search.depth_first import (
    BRANCHER,
    DECISION,
    IS_EQUALITY,
    VALUE,
    VARIABLE,
    DepthFirst,
)


@final
class Part:
    """Narrower domains for the variables of a *scope*, which are named here by their places."""

    def __init__(self, lower: list[int], upper: list[int], values: dict[int, list[int]]) -> None:
        self.lower = lower
        self.upper = upper
        self.values = values
        """The sorted values of each place that has holes."""
        self.learning: bool | None = None
        """Which search loop is to explore it, if that is settled."""
        self.known: list[list[int]] = []
        """Solutions inside it that are counted already; only learning search can skip them."""
        self.pivot = -1
        """The place of the variable that search was branching on, if any."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _part, (self.lower, self.upper, self.values, self.learning, self.known, self.pivot)

    def confine(self, builder: Builder, scope: list[int]) -> None:
        """Narrow an engine after it is loaded, so that every part shows the same structure."""
        domains = builder.domains
        for place in range(len(scope)):
            if not builder.feasible:
                return
            variable = engine_variable(scope[place])
            builder.require(
                domains.set_lower(variable, self.lower[place], NO_REASON)
                and domains.set_upper(variable, self.upper[place], NO_REASON)
            )
            if place in self.values and builder.feasible:
                # Holes must stay in the domain itself, where `open_parts` reads them. They came
                # from a bitset, so one can be had again.
                is_tracked = domains.track(variable, domains.size(variable))
                assert is_tracked or domains.learning
                builder.restrict(variable, self.values[place])

    def slices(self, most: int) -> "list[Part]":
        """Up to so many parts that share out the pivot's values, the least values last."""
        place = self.pivot
        if place < 0:
            return [self]
        values = self.values.get(place)
        size = self.upper[place] - self.lower[place] + 1 if values is None else len(values)
        count = min(most, size)
        pieces: list[Part] = []
        for number in range(count - 1, -1, -1):
            first = size * number // count
            end = size * (number + 1) // count
            piece = _part(list(self.lower), list(self.upper), self.values, self.learning, [], place)
            if values is None:
                piece.lower[place] = self.lower[place] + first
                piece.upper[place] = self.lower[place] + end - 1
            else:
                piece.lower[place] = values[first]
                piece.upper[place] = values[end - 1]
                piece.values = {**self.values, place: values[first:end]}
            pieces.append(piece)
        return pieces

    def halves(self, scope: list[int]) -> "list[Part]":
        """Two parts that share out the known solutions, of which there must be two or more."""
        best_place = best_pivot = fewest = 0
        for place in range(len(scope)):
            column = sorted([solution[scope[place]] for solution in self.known])
            middle = column[len(column) // 2]
            for pivot in (middle - 1, middle):
                below = len([value for value in column if value <= pivot])
                if min(below, len(column) - below) > fewest:
                    best_place, best_pivot, fewest = place, pivot, min(below, len(column) - below)
        low = _part(self.lower, list(self.upper), self.values, self.learning, [])
        high = _part(list(self.lower), self.upper, self.values, self.learning, [])
        low.upper[best_place] = best_pivot
        high.lower[best_place] = best_pivot + 1
        for solution in self.known:
            (low if solution[scope[best_place]] <= best_pivot else high).known.append(solution)
        return [low, high]


def _part(
    lower: list[int],
    upper: list[int],
    values: dict[int, list[int]],
    learning: bool | None,
    known: list[list[int]],
    pivot: int = -1,
) -> Part:
    part = Part(lower, upper, values)
    part.learning = learning
    part.known = known
    part.pivot = pivot
    return part


def splitting_depth(search: DepthFirst, scope: list[int]) -> i64:
    """The number of leading decisions that divide the assignments of the scope."""
    members = set(scope)
    decisions = search.decisions
    depth: i64 = 0
    for start in range(0, decisions.size, DECISION):
        is_member = int((decisions.items[start + VARIABLE] >> 1) - 1) in members
        if not is_member or decisions.items[start + BRANCHER] >= search.first_completing:
            break
        depth += 1
    return depth


def open_parts(search: DepthFirst, scope: list[int]) -> list[Part]:
    """What a paused search has yet to explore, deepest first. This uses it up.

    The domains at a level show every branch that was closed there, so each part is the opposite
    of one decision within the domains of the level before it.
    """
    domains = search.domains
    decisions = search.decisions
    depth = splitting_depth(search, scope)
    parts: list[Part] = []
    if depth * DECISION < decisions.size or not search.must_backtrack:
        search.engine.backtrack(depth)
        parts.append(_snapshot(domains, scope))
    for level in range(depth - 1, -1, -1):
        search.engine.backtrack(level)
        variable = decisions.items[level * DECISION + VARIABLE]
        value = decisions.items[level * DECISION + VALUE]
        if decisions.items[level * DECISION + IS_EQUALITY] != 0:
            domains.remove(variable, value, NO_REASON)
        else:
            domains.set_upper(variable, value - 1, NO_REASON)
        parts.append(_snapshot(domains, scope))
        parts[-1].pivot = scope.index(int((variable >> 1) - 1))
    search.is_exhausted = True
    return parts


def _snapshot(domains: Domains, scope: list[int]) -> Part:
    part = Part([], [], {})
    for place in range(len(scope)):
        variable = engine_variable(scope[place])
        lower = domains.lower(variable)
        upper = domains.upper(variable)
        part.lower.append(lower)
        part.upper.append(upper)
        if domains.size(variable) <= upper - lower:
            part.values[place] = [
                int(value) for value in range(lower, upper + 1) if domains.contains(variable, value)
            ]
    return part


def whole_space(lower: list[int], upper: list[int], scope: list[int]) -> Part:
    return Part([lower[item] for item in scope], [upper[item] for item in scope], {})
