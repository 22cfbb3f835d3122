"""Says whether some of a model's members can hold together."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from functools import cached_property
from time import monotonic
from typing import Any, NamedTuple

from unanim.backend import Backend, Request, Session
from unanim.errors import BackendError, RangeError, TimeLimitError, UnsupportedError
from unanim.evaluator import Evaluator
from unanim.explaining.mending import Mender
from unanim.expressions.base import BoolExpr
from unanim.expressions.nodes import as_boolean
from unanim.expressions.variables import VariableTable
from unanim.lowering.lower import Lowering
from unanim.modelling.problem import DEFINITIONS, Problem
from unanim.modelling.rules import Member
from unanim.registry import load_backend
from unanim.result import Result, Status
from unanim.solving.run import Run
from unanim.solving.search import Runs

SHRINKAGE = 8
"""A session is opened anew when it holds this many times more members than are asked about."""
FEW = 100
LOCAL_SHARE = 0.25
"""The members around an obstacle are tried alone if they are at most this part of a question."""
LOCAL_SECONDS = 1.0
LOCAL_TRIES = 2
"""How many more of those tries may fail than succeed."""


class Outcome(NamedTuple):
    """With neither, the question is undecided."""

    solution: list[int] | None = None
    core: list[int] | None = None
    """Some of the members asked about, which cannot hold together."""


class Oracle:
    """Members are named by their positions.

    A back end's session gives cores and keeps what it learns, but guards can hide a model's
    structure from it. So it takes turns with plain solving, and the last to answer goes first.
    Without a session, mending the last solution goes before solving.
    """

    def __init__(self, runs: Runs, members: list[Member]) -> None:
        self.runs = runs
        self.members = members
        self._given = {at for at, each in enumerate(members) if each.rule.name == DEFINITIONS}
        self.last_solution: list[int] | None = None
        backend = runs.settings["backend"]
        self._backend = backend if isinstance(backend, Backend) else load_backend(backend)
        if runs.problem.table.reals:
            self._backend = self._backend.for_reals()
        self._guarded: _Guarded | None = None
        self._ways: list[Callable[[list[int], float], Outcome]] = [self._solve_anew]
        self._local_tries = LOCAL_TRIES
        if self._backend.offers_cores and not runs.problem.table.reals:
            self._ways.insert(0, self._ask_session)
        elif not runs.problem.table.reals:
            self._ways = [self._solve_nearby]

    @property
    def has_cores(self) -> bool:
        return len(self._ways) > 1

    def ask(self, asked: Collection[int], seconds: float) -> Outcome:
        members, ends_at = sorted({*asked, *self._given}), monotonic() + seconds
        for turn, way in enumerate(self._ways[:]):
            left = ends_at - monotonic()
            outcome = way(members, max(left / 2 if turn == 0 and self.has_cores else left, 0.0))
            if outcome != Outcome():
                self._ways.sort(key=lambda each: each != way)
                self.last_solution = outcome.solution or self.last_solution
                blamed = [member for member in outcome.core or [] if member not in self._given]
                return outcome._replace(core=blamed) if blamed else outcome
        return Outcome()

    def broken(self, asked: Collection[int], solution: list[int]) -> list[int]:
        holds = Evaluator([self.members[member].expression for member in asked]).values(solution)
        return [member for member, value in zip(asked, holds, strict=True) if not value]

    def result_of(self, solution: list[int]) -> Result:
        return Result._of(self.runs.problem, Status.FEASIBLE, solution, {})

    def problem_of(self, members: Collection[int]) -> Problem:
        problem = Problem(self.runs.problem.table)
        problem.aggregates = self.runs.problem.aggregates
        for member in map(self.members.__getitem__, members):
            problem.constraints.append(member.expression)
            problem.origins.append((member.rule.name, member.file, member.line, None))
        return problem

    def start(self, problem: Problem, seconds: float, **settings: Any) -> Run:
        problem.hint = dict(enumerate(self.last_solution or []))
        options = {**self._backend.refuting_options, **(self.runs.settings.get("options") or {})}
        return self.runs.start(problem, time_limit=seconds, options=options, **settings)

    @cached_property
    def _mender(self) -> Mender:
        return Mender(self.runs.problem.table, [member.expression for member in self.members])

    def _solve_nearby(self, members: list[int], seconds: float) -> Outcome:
        mender, ends_at = self._mender, monotonic() + seconds
        obstacle = mender.mend(members, monotonic() + seconds / 4)
        if obstacle is None:
            return Outcome(mender.point[:])
        local = mender.around(obstacle, members) if self._local_tries else members
        if len(local) <= LOCAL_SHARE * len(members):
            outcome = self._solve_anew(local, min(seconds / 4, LOCAL_SECONDS))
            self._local_tries += -1 if outcome.core is None else 1
            if outcome.core is not None:
                return outcome
        outcome = self._solve_anew(members, max(ends_at - monotonic(), 0.0))
        mender.point = (outcome.solution or mender.point)[:]
        return outcome

    def _solve_anew(self, members: list[int], seconds: float) -> Outcome:
        result = self.start(self.problem_of(members), seconds).solve()
        if result.stats["interrupted"]:
            raise KeyboardInterrupt
        if result.status is Status.INFEASIBLE:
            return Outcome(core=members)
        return Outcome(list(result.values)) if result else Outcome()

    def _ask_session(self, members: list[int], seconds: float) -> Outcome:
        deadline = monotonic() + seconds if seconds < math.inf else None
        # Under a guard, a global constraint would be decomposed and lose its propagator.
        fixed = [member for member in members if self.members[member].is_global]
        switched = [member for member in members if not self.members[member].is_global]
        try:
            if self._guarded is None or not self._guarded.covers(fixed, switched):
                self._guarded = _Guarded(self, self._backend, fixed, switched)
            outcome = self._guarded.ask(switched, deadline)
        except TimeLimitError:
            return Outcome()
        except (UnsupportedError, RangeError):
            self._ways = [self._solve_anew]
            return Outcome()
        if outcome.solution is not None and (wrong := self.broken(members, outcome.solution)):
            name = type(self._backend).__name__
            raise BackendError(f"{name} gave a solution that breaks {self.members[wrong[0]]}")
        return outcome


class _Guarded:
    """A session in which each `switched` member holds only if its own Boolean is assumed."""

    def __init__(
        self, oracle: Oracle, backend: Backend, fixed: list[int], switched: list[int]
    ) -> None:
        runs, count = oracle.runs, len(switched)
        table: VariableTable = runs.problem.table.extended()
        self._declared = table.declare([0] * count, [1] * count, None, (count,), True)
        self._fixed = fixed
        self._switches = {member: self._declared + at for at, member in enumerate(switched)}
        self._switched = switched
        constraints: list[BoolExpr] = [oracle.members[member].expression for member in fixed]
        for member, id in self._switches.items():
            constraints.append(~as_boolean(table.variable(id)) | oracle.members[member].expression)
        lowering = Lowering(table, backend, False, runs.check_time)
        lowering.post(constraints)
        lowering.close()
        settings = runs.settings
        request = Request(
            deadline=runs.deadline,
            seed=settings.get("seed", 0),
            hint=dict(enumerate(oracle.last_solution or [])),
            options=settings.get("options") or {},
        )
        self._session: Session = backend.session(lowering.flat, request)

    def covers(self, fixed: list[int], switched: list[int]) -> bool:
        is_bloated = len(self._switches) > SHRINKAGE * len(switched) + FEW
        return fixed == self._fixed and not is_bloated and self._switches.keys() >= set(switched)

    def ask(self, switched: list[int], deadline: float | None) -> Outcome:
        on = set(switched)
        literals = [~id for member, id in self._switches.items() if member not in on]
        literals += map(self._switches.__getitem__, switched)
        solution = self._session.solve(literals, deadline)
        if solution is not None:
            return Outcome(solution[: self._declared])
        core = [self._switched[id - self._declared] for id in self._session.core() if id >= 0]
        return Outcome(core=sorted(core + self._fixed))
