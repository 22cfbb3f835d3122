"""The steps of an explanation, under one clock."""

from __future__ import annotations

import math
from contextlib import suppress
from time import monotonic

from unanim.errors import GuessError, TimeLimitError
from unanim.explaining.explanation import Explanation
from unanim.explaining.narrowing import Effort, narrowed
from unanim.explaining.oracle import Oracle
from unanim.explaining.repairs import Dropping, Easing
from unanim.explaining.rules import Rule, members_of
from unanim.result import Status
from unanim.solving.search import Runs

UNLIMITED_STEP = 10.0
"""Without a time limit, a step of a repair gets these seconds, or what the conflict took."""


def explain(runs: Runs, repairs: bool = True) -> Explanation:
    explainer = _Explainer(runs, repairs)
    interrupted = False
    try:
        with suppress(TimeLimitError):
            explainer.run()
    except KeyboardInterrupt:
        interrupted = True
    return explainer.explanation(interrupted)


class _Explainer:
    """Each step gets a share of the time left, so that a hard one starves no other."""

    def __init__(self, runs: Runs, wants_repairs: bool) -> None:
        self._wants_repairs = wants_repairs
        self._started = monotonic()
        self._runs = runs
        # Refuses bad settings before any work.
        runs.start(runs.problem)
        self._members = members_of(runs.problem)
        self._oracle = Oracle(runs, self._members)
        self._status = Status.UNKNOWN
        self._core: list[int] = []
        self._needed: list[list[int]] = []
        self._is_minimal = False
        self._dropping: Dropping | None = None
        self._easings: list[Easing] = []

    def run(self) -> None:
        _, core = self._effort(1.0, math.inf).decide(range(len(self._members)))
        if core is None:
            self._status = Status.FEASIBLE
            return
        if self._runs.problem.guess is not None:
            raise GuessError(f"there may be solutions, since {self._runs.problem.guess.note}")
        self._status, self._core = Status.INFEASIBLE, core
        self._narrow(0.5, [rule.positions for rule in self._rules()], [])
        if self._wants_repairs:
            self._repair()
        self._narrow_members(1.0)

    def _repair(self) -> None:
        seconds = max(UNLIMITED_STEP, monotonic() - self._started)
        self._drop(self._effort(0.4, seconds))
        self._narrow_members(0.6)
        for done, easing in enumerate(self._easings):
            easing.improve(self._effort(1 / (len(self._easings) - done), seconds))

    def _effort(self, share: float, unlimited: float) -> Effort:
        seconds = self._runs.remaining(share)
        return Effort(self._oracle, unlimited if seconds is None else seconds)

    def _rules(self) -> list[Rule]:
        return list(dict.fromkeys(self._members[at].rule for at in self._core))

    def _narrow(self, share: float, groups: list[list[int]], needed: list[list[int]]) -> None:
        with suppress(TimeLimitError):
            for core in narrowed(self._effort(share, math.inf), groups, needed):
                self._core = core
            members = set(self._core)
            self._is_minimal = all(
                len(group) == 1 for group in groups if not members.isdisjoint(group)
            )

    def _narrow_members(self, share: float) -> None:
        if not self._is_minimal:
            self._narrow(share, [[at] for at in self._core], self._needed)

    def _drop(self, effort: Effort) -> None:
        dropping = self._dropping = Dropping(effort)
        try:
            with suppress(TimeLimitError):
                dropping.search(self._rules())
        finally:
            for rules, solution in dropping.best.items():
                known = self._oracle.result_of(solution)
                self._easings.append(Easing(self._members, rules, known))

    def explanation(self, interrupted: bool) -> Explanation:
        return Explanation(
            self._status,
            tuple(self._members[at] for at in self._core),
            self._is_minimal,
            tuple(easing.best for easing in self._easings),
            self._dropping is not None and self._dropping.is_smallest,
            interrupted,
            self._wants_repairs,
        )
