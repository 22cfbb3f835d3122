"""Names the user's constraint behind what the engine did to a part of the network."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import product

from unanim.evaluator import NONE_FOUND, Evaluator
from unanim.flat import NO_SOURCE
from unanim.modelling.problem import Problem
from unanim.teaching.domains import number_text
from unanim.teaching.network import Part
from unanim.teaching.removals import LEARNED, Reason, RemovalLog

_MOST_TRIED = 1024


class Reasons:
    """Of several constraints on one pair of variables, it picks one that is enough, if it can."""

    def __init__(self, problem: Problem, parts: list[Part], names: Sequence[str] = ()) -> None:
        self._problem = problem
        self._names = names
        self._bound = ""
        self._parts = parts
        self._known: dict[int, Reason] = {}
        self._members: dict[int, list[tuple[Evaluator, Reason]]] = {}
        self._assignment = problem.table.lower[:]

    def __getitem__(self, number: int) -> Reason:
        if number < 0:
            return LEARNED
        if number not in self._known:
            self._known[number] = self._reason(self._parts[number])
        return self._known[number]

    def demand_better(self, best: object) -> None:
        """From now on the objective, which is the last part, must beat this value."""
        self._bound = f"{'>' if self._problem.sense == 'maximize' else '<'} {number_text(best)}"
        self._known.pop(len(self._parts) - 1, None)

    def _reason(self, part: Part) -> Reason:
        if part.source == NO_SOURCE:
            note = "the bound on the objective: " if self._bound else "the objective "
            return Reason(self._problem.objective, (), note, self._bound, self._names)
        sources = dict.fromkeys(each.source for each in part.members or [part])
        constraints = tuple(map(self._problem.constraint, sources))
        return Reason(part.expression, constraints, names=self._names)

    def charge(self, log: RemovalLog, id: int, first: int, last: int, number: int) -> None:
        """Record that a part has removed these values."""
        part, values = self._parts[number], log.domains[id]
        lost = values[bisect_left(values, first) : bisect_right(values, last)]
        if not part.members or len(lost) > _MOST_TRIED:
            log.remove(id, first, last, self[number])
            return
        for value in lost:
            domains = [[value] if each == id else log.domains[each] for each in part.scope]
            log.remove(id, value, value, self._narrowest(number, domains))

    def for_failure(self, log: RemovalLog, number: int) -> Reason:
        if number < 0 or not self._parts[number].members:
            return self[number]
        domains = [log.domains[id] for id in self._parts[number].scope]
        if all(domains):
            return self._narrowest(number, domains)
        return log.removals[-1].reason

    def _narrowest(self, number: int, domains: list[Sequence[int]]) -> Reason:
        part = self._parts[number]
        if number not in self._members:
            self._members[number] = [
                (Evaluator([member.expression]), self._reason(member)) for member in part.members
            ]
        if len(domains[0]) * len(domains[1]) <= _MOST_TRIED:
            for evaluator, reason in self._members[number]:
                if not any(self._holds(evaluator, part, pair) for pair in product(*domains)):
                    return reason
        return self[number]

    def _holds(self, evaluator: Evaluator, part: Part, values: tuple[int, ...]) -> bool:
        for id, value in zip(part.scope, values, strict=True):
            self._assignment[id] = value
        return evaluator.first_violation([self._assignment]) == NONE_FOUND
