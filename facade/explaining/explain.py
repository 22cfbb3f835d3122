"""The steps of an explanation, under one clock."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from time import monotonic

from unanim.errors import TimeLimitError
from unanim.explaining.explanation import Explanation
from unanim.explaining.narrowing import FIRST_PATIENCE, Effort, narrowed
from unanim.explaining.oracle import Oracle, Outcome
from unanim.explaining.repairs import Dropping, Easing, Repair
from unanim.explaining.shortages.search import find_shortage
from unanim.explaining.shortages.shortage import Shortage
from unanim.modelling.rules import Rule, members_of
from unanim.result import Status
from unanim.solving.search import Runs

UNLIMITED_STEP = 10.0
"""Without a time limit, a step of a repair gets these seconds, or what the conflict took."""
LARGE = 2000
"""With more members than this, each solve is costly, so a shortage is sought before any."""
READABLE = 100
"""Nobody would read a longer conflict, so a large model's shortage is not narrowed to one."""
POLISH_SECONDS = 0.6
"""Without a time limit, a large model's repair is improved for so long."""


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
        runs.start(runs.problem).stop_rules.refuse("`explain`")
        self._members = members_of(runs.problem)
        self._oracle = Oracle(runs, self._members)
        self._status = Status.UNKNOWN
        self._core: list[int] = []
        self._needed: list[list[int]] = []
        self._is_minimal = False
        self._dropping: Dropping | None = None
        self._easings: list[Easing] = []
        self._shortage: Shortage | None = None

    def run(self) -> None:
        every = range(len(self._members))
        is_large = len(every) > LARGE
        first = (
            Outcome() if is_large else self._effort(1.0, math.inf).attempt(every, FIRST_PATIENCE)
        )
        if first == Outcome() and (shortage := self._find_shortage(every)):
            self._explain_shortage(shortage, is_large)
            return
        _, core = self._effort(1.0, math.inf).decide(every) if first == Outcome() else first
        if core is None:
            self._status = Status.FEASIBLE
            return
        # One that is false by itself, such as a fleet's for an impossible stop, says the most.
        plain = [at for at, each in enumerate(self._members) if each.expression.upper == 0]
        self._accept(plain[:1] or core)
        self._narrow(0.5, [rule.positions for rule in self._rules()], [])
        if first != Outcome():
            self._shortage = self._find_shortage(at for r in self._rules() for at in r.positions)
        if self._wants_repairs:
            self._repair()
        self._narrow_members(1.0)

    def _accept(self, core: list[int]) -> None:
        self._runs.problem.refuse_guess("there may be solutions")
        self._status, self._core = Status.INFEASIBLE, core

    def _find_shortage(self, positions: Iterable[int]) -> Shortage | None:
        seconds = self._runs.remaining(0.8)
        table = self._runs.problem.table
        return find_shortage(
            table, self._members, positions, math.inf if seconds is None else seconds
        )

    def _explain_shortage(self, shortage: Shortage, is_large: bool) -> None:
        self._accept([at for at, each in enumerate(self._members) if each in shortage.weights])
        self._shortage = shortage
        narrows = not is_large or len(self._core) <= READABLE
        if narrows:
            self._narrow_members(0.3)
        if self._wants_repairs and not (is_large and self._ease_shortage(shortage)):
            self._repair()
        if narrows:
            self._narrow_members(1.0)

    def _ease_shortage(self, shortage: Shortage) -> bool:
        """Tries each of its rules as a soft one, until that gives a repair. False if none can.

        Those that need come first, since a model that needs less is the easier one to solve.
        """
        rules = [rule for rule in (*shortage.needs, *shortage.allows) if rule is not None]
        whole, polish = self._effort(1.0, UNLIMITED_STEP), self._runs.remaining()
        with suppress(TimeLimitError):
            for place, rule in enumerate(rules):
                easing = Easing(self._members, (rule,), None, shortage.least_easing(rule))
                self._easings.append(easing)
                seconds = whole.remaining() * (0.8 if place + 1 < len(rules) else 1.0)
                easing.minimise(Effort(self._oracle, seconds), polish or POLISH_SECONDS)
                if easing.best is not None:
                    break
        is_hopeless = [each.is_hopeless for each in self._easings] == [True] * len(rules)
        if is_hopeless:
            self._easings.clear()
        return not is_hopeless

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
                shortage = self._shortage if len(rules) == 1 else None
                floor = shortage.least_easing(rules[0]) if shortage else 0
                self._easings.append(Easing(self._members, rules, known, floor))

    def explanation(self, interrupted: bool) -> Explanation:
        repairs: tuple[Repair, ...] = tuple(each.best for each in self._easings if each.best)
        return Explanation(
            self._status,
            tuple(self._members[at] for at in self._core),
            self._is_minimal,
            repairs,
            any(len(repair.rules) == 1 for repair in repairs)
            or (self._dropping is not None and self._dropping.is_smallest),
            interrupted,
            self._shortage,
            self._wants_repairs,
        )
