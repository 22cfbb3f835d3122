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
from unanim.goals.search import Runs
from unanim.result import Status

NARROWING_SHARE = 0.7
"""The part of the time left that narrowing may take, so that repairs get some."""
UNLIMITED_STEP = 10.0
"""Without a time limit, a step of a repair gets these seconds, or what the conflict took."""


def explain(runs: Runs) -> Explanation:
    explainer = _Explainer(runs)
    interrupted = False
    try:
        with suppress(TimeLimitError):
            explainer.run()
    except KeyboardInterrupt:
        interrupted = True
    return explainer.explanation(interrupted)


class _Explainer:
    def __init__(self, runs: Runs) -> None:
        self._started = monotonic()
        self._runs = runs
        # Refuses bad settings before any work.
        runs.start(runs.problem)
        self._members = members_of(runs.problem)
        self._oracle = Oracle(runs, self._members)
        self._status = Status.UNKNOWN
        self._core: list[int] = []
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
        self._narrow(self._effort(NARROWING_SHARE, math.inf))
        self._repair(max(UNLIMITED_STEP, monotonic() - self._started))
        if not self._is_minimal:
            self._narrow(self._effort(1.0, math.inf), by_rule=False)

    def _effort(self, share: float, unlimited: float) -> Effort:
        seconds = self._runs.remaining(share)
        return Effort(self._oracle, unlimited if seconds is None else seconds)

    def _rules(self) -> list[Rule]:
        return list(dict.fromkeys(self._members[at].rule for at in self._core))

    def _narrow(self, effort: Effort, by_rule: bool = True) -> None:
        with suppress(TimeLimitError):
            groups = [rule.positions for rule in self._rules()] if by_rule else []
            for core in narrowed(effort, groups):
                self._core = core
            if any(len(group) > 1 for group in groups) or not by_rule:
                for core in narrowed(effort, [[at] for at in self._core]):
                    self._core = core
            self._is_minimal = True

    def _repair(self, seconds: float) -> None:
        dropping = self._dropping = Dropping(self._effort(0.5, seconds))
        try:
            with suppress(TimeLimitError):
                dropping.search(self._rules())
        finally:
            for rules, solution in dropping.best.items():
                known = self._oracle.result_of(solution)
                self._easings.append(Easing(self._members, rules, known))
        for done, easing in enumerate(self._easings):
            easing.improve(self._effort(1 / (len(self._easings) - done), seconds))

    def explanation(self, interrupted: bool) -> Explanation:
        return Explanation(
            self._status,
            tuple(self._members[at] for at in self._core),
            self._is_minimal,
            tuple(easing.best for easing in self._easings),
            self._dropping is not None and self._dropping.is_smallest,
            interrupted,
        )
