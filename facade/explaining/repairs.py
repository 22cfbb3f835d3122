"""The fewest rules to drop, and the least change to their members."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any

from unanim.catalogue import logic
from unanim.errors import ModelError, TimeLimitError, UnsupportedError
from unanim.evaluator import Evaluator
from unanim.explaining.narrowing import FIRST_PATIENCE, Effort, narrowed
from unanim.expressions.nodes import RealExpr
from unanim.expressions.variables import VariableTable
from unanim.goals.limits import charged_units, is_defined
from unanim.modelling.declaration import declare
from unanim.modelling.problem import Problem
from unanim.modelling.rules import Member, Rule
from unanim.result import Result, Status
from unanim.solving.run import Run

MOST_ALTERNATIVES = 4


@dataclass(frozen=True)
class Repair:
    """Without these rules the model has a solution; it also has one after just these changes."""

    rules: tuple[Rule, ...]
    eased: dict[Member, Any]
    """By how much to ease each numeric limit."""
    dropped: tuple[Member, ...]
    """The other members that must go."""
    least: bool
    """Whether it is proven that no change to these rules has a smaller `total`."""
    result: Result
    """A solution of the model so changed."""
    at_least: Any = 0
    """What a shortage proves of any `total` for these rules."""

    @property
    def total(self) -> Any:
        """The easing in all, plus one for each member dropped."""
        return sum(self.eased.values()) + len(self.dropped)


class Dropping:
    """Looks for the smallest sets of rules whose removal leaves a solution."""

    def __init__(self, effort: Effort) -> None:
        self._effort = effort
        self._members = effort.oracle.members
        self._rules = list(dict.fromkeys(member.rule for member in self._members))
        self._cores: list[list[Rule]] = []
        self.best: dict[tuple[Rule, ...], list[int]] = {}
        """Sets of equal size, each with a solution of the other rules."""
        self.is_smallest = False

    def search(self, conflict: list[Rule]) -> None:
        """Any set that works meets every conflict, so the fewest rules that meet those known are a
        lower bound, and either work or reveal another conflict (Davies and Bacchus 2011).
        """
        self._cores.append(conflict)
        # The latest rules are the likeliest to have broken a model that worked.
        for rule in reversed(conflict):
            if all(rule in core for core in self._cores):
                solution, core = self._effort.attempt(self._without([rule]), 4 * FIRST_PATIENCE)
                if solution is not None:
                    self.best, self.is_smallest = {(rule,): solution, **self.best}, True
                elif core is not None:
                    self._cores.append(self._rules_in(core))
            if len(self.best) == MOST_ALTERNATIVES:
                break
        if not self.best:
            self._greedily()
        while not self.is_smallest:
            fewest = self._hitting_set()
            if len(fewest) == len(next(iter(self.best))) or self._works(fewest):
                self.is_smallest = True

    def _greedily(self) -> None:
        dropped: list[Rule] = []
        while True:
            while unmet := [core for core in self._cores if not set(core) & set(dropped)]:
                dropped.append(Counter(rule for core in unmet for rule in core).most_common()[0][0])
            if self._works(dropped):
                return

    def _works(self, dropped: list[Rule]) -> bool:
        solution, core = self._effort.decide(self._without(dropped))
        if solution is not None:
            oracle = self._effort.oracle
            broken = [rule for rule in dropped if oracle.broken(rule.positions, solution)]
            self.best = {tuple(sorted(broken, key=lambda rule: rule.positions[0])): solution}
            return True
        assert core is not None
        groups = [rule.positions for rule in self._rules_in(core)]
        *_, last = core, *narrowed(self._effort, groups, [])
        self._cores.append(self._rules_in(last))
        return False

    def _without(self, dropped: Collection[Rule]) -> list[int]:
        return [at for rule in self._rules if rule not in dropped for at in rule.positions]

    def _rules_in(self, core: Iterable[int]) -> list[Rule]:
        return list(dict.fromkeys(self._members[at].rule for at in core))

    def _hitting_set(self) -> list[Rule]:
        rules = list(dict.fromkeys(rule for core in self._cores for rule in core))
        problem = Problem(VariableTable())
        cells = declare(problem.table, 0, 1, None, len(rules), None, boolean=True)
        goes = dict(zip(rules, cells, strict=True))
        problem = problem.assuming([logic.any(goes[rule] for rule in core) for core in self._cores])
        problem.sense, problem.objective = "minimize", cells.sum()
        while True:
            result = Run(problem, "native", self._effort.remaining()).solve()
            if result.stats["interrupted"]:
                raise KeyboardInterrupt
            if result.status is Status.OPTIMAL:
                return [rule for rule in rules if result[goes[rule]]]


class Easing:
    """The least change to some rules. Each numeric limit is eased, and other members dropped."""

    def __init__(
        self, members: list[Member], rules: tuple[Rule, ...], known: Result | None, floor: Any
    ) -> None:
        """`known` is any solution of the other rules, and no change is less than `floor`."""
        self._rules = rules
        self._kept = [at for at, member in enumerate(members) if member.rule not in rules]
        self._loose = [members[at] for rule in rules for at in rule.positions]
        self._amounts = {member: member.amount for member in self._loose}
        is_whole = not any(isinstance(amount, RealExpr) for amount in self._amounts.values())
        self._floor = math.ceil(floor) if is_whole else float(floor)
        self.best = None if known is None else self._repair(known, False)
        self.is_hopeless = False
        """Whether it is proven that the other rules conflict by themselves."""

    def improve(self, effort: Effort) -> None:
        with suppress(TimeLimitError):
            self._restore_globals(effort)
            if not all(member.is_global for member in self._loose):
                self.minimise(effort, math.inf)

    def _restore_globals(self, effort: Effort) -> None:
        """One at a time, since optimising over them would need their decompositions."""
        assert self.best is not None
        oracle, solution = effort.oracle, list(self.best.result.values)
        loose = [at for rule in self._rules for at in rule.positions]
        candidates = [at for at in loose if oracle.members[at].is_global]
        broken = set(oracle.broken(candidates, solution))
        self._kept += [at for at in candidates if at not in broken]
        for at in sorted(broken):
            if oracle.broken([at], solution):
                found = effort.attempt([*self._kept, at], FIRST_PATIENCE).solution
                if found is None:
                    continue
                solution = found
                self.best = self._repair(oracle.result_of(solution), False)
            self._kept.append(at)

    def minimise(self, effort: Effort, polish: float) -> None:
        """It goes on for at most about `polish` seconds after its first solution."""
        costs = [
            ~member.expression if amount is None else charged_units(member.expression)
            for member, amount in self._amounts.items()
            if not member.is_global
        ]
        oracle = effort.oracle
        problem = oracle.problem_of(self._kept)
        oracle.last_solution = None if self.best is None else list(self.best.result.values)
        try:
            problem.sense, problem.objective = "minimize", logic.sum(costs)
            run = oracle.start(problem, effort.remaining(), patience=polish / 2)
            with closing(run.improving()) as found:
                ends_at = math.inf
                for result in found:
                    self._take(result, False)
                    ends_at = min(ends_at, monotonic() + polish)
                    if (self.best and self.best.least) or monotonic() > ends_at:
                        return
        except (UnsupportedError, ModelError):
            return
        result = found.result
        self.is_hopeless = result.status is Status.INFEASIBLE
        if result.status is Status.OPTIMAL and len(costs) == len(self._loose):
            self._take(result, True)

    def _take(self, result: Result, least: bool) -> None:
        repair = self._repair(result, least)
        if self.best is None or least or repair.total <= self.best.total:
            self.best = repair

    def _repair(self, result: Result, least: bool) -> Repair:
        holds = Evaluator([member.expression for member in self._loose]).values([*result.values])
        broken = [member for member, value in zip(self._loose, holds, strict=True) if not value]
        amounts = ((member, self._amounts[member]) for member in broken)
        eased = {
            member: result[amount]
            for member, amount in amounts
            if amount is not None and result[is_defined(amount)]
        }
        dropped = tuple(member for member in broken if member not in eased)
        # The model is infeasible, so where nothing can be eased, something must go.
        least = least or (
            len(dropped) == 1 and all(each is None for each in self._amounts.values())
        )
        least = least or sum(eased.values()) + len(dropped) <= self._floor
        return Repair(self._rules, eased, dropped, least, result, self._floor)
