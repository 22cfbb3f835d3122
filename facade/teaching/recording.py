"""Turns the events of a search into steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from unanim.modelling.problem import Checker, Problem
from unanim.teaching.bounds import ObjectiveBounds
from unanim.teaching.domains import value_text
from unanim.teaching.network import ConstraintNetwork
from unanim.teaching.reasons import Reasons
from unanim.teaching.removals import LEARNED, Reason, Removal, RemovalLog

DECIDED = Reason(note="a decision")
REMOVALS_PER_STEP = 100
"""Recording also stops once removed values outnumber the limit of steps by this factor."""
_SIGNS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}


@dataclass(eq=False)
class Step:
    """The start, a decision or the consequence of a learned clause, and what followed from it."""

    kind: Literal["start", "decision", "clause"]
    parent: int | None
    """The number of the step that it continues from."""
    variable: str = ""
    """The name of the variable that it narrows."""
    change: str = ""
    """How, as in `= 3` or `≠ red`."""
    id: int | None = None
    removals: list[Removal] = field(default_factory=list, repr=False)
    outcome: Literal["open", "failure", "solution"] = "open"
    conflict: Reason | None = None
    jump: int | None = None
    """The step that search jumps back to from here, if it skips any."""
    notes: list[str] = field(default_factory=list)
    objective: Any = None
    """Its value, if the step is a solution."""
    bound: Any = None
    """In a search for the best: a value that no solution below this step can beat."""

    def __str__(self) -> str:
        return "start" if self.kind == "start" else f"{self.variable} {self.change}"


class Recorder:
    """An observer of the engine's textbook search. Once it is cut short, it ignores events."""

    def __init__(self, problem: Problem, names: list[str], limit: int, optimises: bool) -> None:
        self._problem = problem
        self._checker = Checker(problem)
        self._bounds = ObjectiveBounds(problem) if optimises else None
        self._table = problem.table
        self._names = names
        self._limit = limit
        self._room = REMOVALS_PER_STEP * max(limit, 1000)
        self.steps: list[Step] = []
        self.is_cut_short = False
        self._path: list[tuple[int, RemovalLog]] = []
        """For each level, its latest step and the domains after that."""

    def begin(self, network: ConstraintNetwork) -> None:
        self._reasons = Reasons(self._problem, network.parts, self._names)
        self._open(0, Step("start", None), network.domains)

    def _open(self, level: int, step: Step, domains: Sequence[Sequence[int]]) -> RemovalLog:
        log = RemovalLog(self._table, domains)
        step.removals = log.removals
        self._path[level:] = [(len(self.steps), log)]
        self.steps.append(step)
        return log

    def _narrow(
        self, kind: Literal["decision", "clause"], level: int, id: int, relation: str, value: int
    ) -> None:
        parent, before = self._path[level - 1 if kind == "decision" else level]
        self._bound(self.steps[parent], before)
        change = f"{_SIGNS[relation]} {value_text(self._table, id, value)}"
        log = self._open(level, Step(kind, parent, self._names[id], change, id), before.domains)
        reason = DECIDED if kind == "decision" else LEARNED
        first, last = log.domains[id][0], log.domains[id][-1]
        if relation == "!=":
            log.remove(id, value, value, reason)
        if relation in ("==", ">="):
            log.remove(id, first, value - 1, reason)
        if relation in ("==", "<="):
            log.remove(id, value + 1, last, reason)

    def _bound(self, step: Step, log: RemovalLog) -> None:
        if self._bounds is not None and step.bound is None and all(log.domains):
            step.bound = self._bounds.within(log.domains)

    def is_listening(self) -> bool:
        self.is_cut_short |= len(self.steps) >= self._limit
        return not self.is_cut_short

    def decided(self, level: int, variable: int, relation: str, value: int) -> None:
        self._narrow("decision", level, variable, relation, value)

    def pruned(self, variable: int, first: int, last: int, constraint: int) -> None:
        self._room -= 1
        self.is_cut_short |= self._room < 0
        if not self.is_cut_short:
            self._reasons.charge(self._path[-1][1], variable, first, last, constraint)

    def settled(self, domains: list[Sequence[int]]) -> None:
        log = self._path[-1][1]
        for id, values in enumerate([] if self.is_cut_short else domains):
            log.keep(id, values, LEARNED)

    def failed(self, constraint: int) -> None:
        if self.is_cut_short:
            return
        self._bound(self.steps[-1], self._path[-1][1])
        self.steps[-1].outcome = "failure"
        self.steps[-1].conflict = self._reasons.for_failure(self._path[-1][1], constraint)

    def solved(self) -> None:
        if self.is_cut_short:
            return
        step, domains = self.steps[-1], self._path[-1][1].domains
        step.outcome = "solution"
        step.objective = self._checker.objective([values[0] for values in domains])
        if self._bounds is not None:
            self._reasons.demand_better(step.objective)

    def jumped(self, level: int, dead_end: int, culprits: list[int]) -> None:
        if self.is_cut_short:
            return
        decisions = [self.steps[number] for number, _ in self._path]
        step = self.steps[-1]
        step.jump = self._path[level][0]
        where = "This failure" if dead_end < 0 else f"The dead end at {self._names[dead_end]}"
        if not culprits:
            step.notes.append(f"{where} depends on no decision, so the search is over.")
            return
        blamed = ", ".join(str(decisions[each]) for each in culprits)
        skipped = [each for each in decisions[level + 1 :] if each.id is not None]
        if dead_end >= 0:
            skipped = skipped[: max(k for k, each in enumerate(skipped) if each.id == dead_end)]
        past = ", ".join(dict.fromkeys(each.variable for each in skipped))
        step.notes.append(
            f"{where} depends on {blamed}. Jump back to {decisions[level].variable}, past {past}."
        )

    def learned(self, level: int, clause: list[tuple[int, str, int]]) -> None:
        if not self.is_listening():
            return
        text = " or ".join(
            f"{self._names[id]} {_SIGNS[relation]} {value_text(self._table, id, value)}"
            for id, relation, value in clause
        )
        step = self.steps[-1]
        verb = "Rule this solution out" if step.outcome == "solution" else "Learn the clause"
        step.notes.append(f"{verb}: {text}.")
        if step.outcome == "failure" and level < len(self._path) - 2:
            step.jump = self._path[level][0]
        self._narrow("clause", level, *clause[0])
        self.steps[-1].notes.append(f"This follows from the clause {text}.")
