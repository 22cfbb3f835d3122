"""Conflict-driven search: lazy clause generation (Ohrimenko, Stuckey and Codish 2009)."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import CONFLICT, PAUSED
from unanim.native.kernel.literals import (
    NONE,
    at_least,
    at_most,
    fits_literal,
    pivot_of,
    unsigned,
    variable_of,
)
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.learning.activity import Activity
from unanim.native.learning.analysis import Analysis
from unanim.native.learning.cores import CoreFinder
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.search.base import EXHAUSTED, NO_LIMIT, SOLUTION, UNFINISHED, Search
from unanim.native.search.branching import Brancher
from unanim.native.search.phases import UNKNOWN, Phases
from unanim.native.search.probing import Prober
from unanim.native.search.restarts import Restarts
from unanim.native.search.strides import Strides
from unanim.native.settings import Statistics
from unanim.native.support.buffers import padded

REFUTED: Final = -1
"""An outcome of `run`: the assumptions cannot all hold, and `core` says which."""
EASY_FAILURES: Final = 100
EXCURSION_RUN: Final = 50
EARLY_WORK: Final = 1 << 27


@final
class ConflictDriven(Search):
    """Branches on the most active literal, or as advised.

    Binding advice is followed until the first solution. Otherwise advice has a part of the work.
    """

    def __init__(self, builder: Builder, statistics: Statistics) -> None:
        super().__init__(builder, statistics)
        self.advised = vec[Brancher](self.advised_branchers())
        self.special = vec[Brancher](builder.branchers)
        self.fallback = vec[Brancher](self.default_branchers())
        activity = Activity(builder.domains)
        for index in range(1, len(builder.domains.roles)):
            if 2 * index not in builder.deferred and index != builder.objective >> 1:
                activity.admit(index)
        self.activity = activity
        self.analysis = Analysis(builder.engine, activity)
        self.phases = Phases(builder)
        self.restarts = Restarts(*builder.problem.restarts)
        self.strides = Strides(EASY_FAILURES)
        self.prober = Prober(builder.engine, builder.objective)
        self.runs: i64 = 0
        self.conflicts_left: i64 = 0
        """The conflicts until the next restart."""
        self.follows_advice = True
        self.advised_work: i64 = 0
        self.work_at_restart: i64 = 0
        self.work_at_solution: i64 = 0
        self.assumptions = vec[i64]()
        self.assumed_cell = builder.domains.new_cell(0)
        """How many of the assumptions are known to hold."""
        self.core_finder = CoreFinder(builder.engine)
        self.core: list[int] = []
        """Literals that cannot all hold, each implied by one of the assumptions."""

    def run(self, work: i64) -> i64:
        engine = self.engine
        domains = self.domains
        engine.pause_at = domains.work + work
        while not self.is_exhausted:
            state = engine.propagate()
            if state == CONFLICT:
                self._learn()
            elif state == PAUSED or domains.work > engine.pause_at:
                return UNFINISHED
            elif self.conflicts_left <= 0:
                self._restart()
            else:
                if domains.level == domains.floor > 0:
                    domains.raise_floor()
                decision = self._next_assumption()
                if decision == NONE:
                    decision = self._next_decision()
                    if decision == NONE:
                        return SOLUTION
                elif domains.is_false(decision):
                    self.core = self.core_finder.core_of(decision)
                    return REFUTED
                self.statistics.nodes += 1
                domains.work += 20
                domains.open_level()
                domains.make_true(decision, NO_REASON)
        return EXHAUSTED

    def assume(self, literals: list[int]) -> None:
        """Return to the root, and decide these literals first from now on, in place of others.

        What is learned under them holds without them too.
        """
        self._backjump(0)
        self.assumptions = vec[i64](literals)
        self.domains.set_cell(self.assumed_cell, 0)

    def start_excursion(self) -> None:
        """Search below the present level of the engine's excursion, as if that were the root."""
        self.domains.raise_floor()
        self.follows_advice = False
        self.conflicts_left = EXCURSION_RUN

    def end_excursion(self) -> None:
        self.engine.end_excursion()
        self.activity.reopen()
        self.is_exhausted = False

    def new_variable(self, lower: i64, upper: i64) -> i64:
        """At the root, add a variable that search may branch on but need not fix."""
        variable = self.domains.new_variable(lower, upper)
        count = len(self.domains.roles)
        self.weights = self.builder.failure_weights.items = padded(self.weights, count, 1)
        self.phases.grow()
        self.analysis.strongest = padded(self.analysis.strongest, 2 * count, NONE)
        self.activity.grow()
        self.activity.admit(variable >> 1)
        return variable

    def demand_better(self, objective: int) -> None:
        self.limit = self.limit_for(objective)
        self.work_at_solution = self.domains.work
        self.strides.note_solution(self.statistics.failures, self.limit)
        self._backjump(self.domains.floor)
        self._require(self.domains.set_upper(self.objective, self.limit, NO_REASON))

    def accept_bound(self, bound: int) -> None:
        """Take a lower bound on the objective that was proven elsewhere."""
        least = -(-bound // int(self.builder.objective_scale))
        if least > self.domains.root_lowers[self.objective] and fits_literal(least):
            self._backjump(0)
            self._require(self.domains.set_lower(self.objective, least, NO_REASON))

    def exclude(self, variables: list[int], solution: list[int]) -> None:
        """Forbid the values that `variables` have in `solution`."""
        self._backjump(0)
        clause: list[int] = []
        for variable in variables:
            clause.append(at_most(engine_variable(variable), solution[variable] - 1))
            clause.append(at_least(engine_variable(variable), solution[variable] + 1))
        self._require(self.engine.clauses.add(clause))

    def _require(self, holds: bool) -> None:
        if not holds:
            self.is_exhausted = True

    def _learn(self) -> None:
        domains = self.domains
        analysis = self.analysis
        level = domains.level
        self.note_failure(
            domains.variable_at(domains.end_of_level(level - 1)) if level else i64(NONE)
        )
        self.conflicts_left -= 1
        if not analysis.analyse():
            self.is_exhausted = True
            return
        self.phases.note_conflict()
        if analysis.backjump_level < level - 1:
            self.statistics.backjumps += 1
        self._backjump(analysis.backjump_level)
        reason: i64 = NO_REASON
        if analysis.clause.size > 1:
            reason = self.engine.clauses.attach(analysis.clause, analysis.glue, analysis.conflicts)
        domains.make_true(analysis.clause.items[0], reason)

    def _backjump(self, level: i64) -> None:
        domains = self.domains
        if level >= domains.level:
            return
        self.phases.note_backjump(level)
        self.engine.backtrack(level)
        self.activity.reopen()

    def _restart(self) -> None:
        self._backjump(self.domains.floor)
        if self.domains.floor > 0:
            self.conflicts_left = EXCURSION_RUN
            return
        clauses = self.engine.clauses
        if clauses.learned_count > self.restarts.clause_limit:
            clauses.clean_up(self.restarts.clause_limit // 2)
            self.restarts.note_clean_up()
        self._require(self.prober.take_turn())
        self.statistics.restarts += 1 if self.runs > 0 else 0
        self.runs += 1
        self._choose_mode()
        self.phases.start_run(self.runs)
        self.conflicts_left = self.restarts.next_run()

    def _choose_mode(self) -> None:
        work = self.domains.work
        if self.follows_advice:
            self.advised_work += work - self.work_at_restart
        self.work_at_restart = work
        self.follows_advice = self.runs == 1 or self.advised_work < self._work_for_advice(work)

    def _work_for_advice(self, work: i64) -> i64:
        """Advice finds solutions, but activity proves sooner; an eighth for it cost proofs 12%."""
        if self.limit != NO_LIMIT:
            fruitful = min(work, 2 * self.work_at_solution)
            return fruitful // 8 + (work - fruitful) // 32
        if self.builder.problem.is_advice_binding:
            return NO_LIMIT
        return work // 2 if work < EARLY_WORK else work // 4

    def _next_assumption(self) -> i64:
        domains = self.domains
        assumptions = self.assumptions
        known = domains.cells[self.assumed_cell]
        place = known
        while place < len(assumptions) and domains.is_true(assumptions[place]):
            place += 1
        if place != known:
            domains.work += place - known
            domains.set_cell(self.assumed_cell, place)
        return assumptions[place] if place < len(assumptions) else i64(NONE)

    def _next_decision(self) -> i64:
        domains = self.domains
        if domains.level == domains.floor and self.objective != NONE and len(self.assumptions) == 0:
            goal = self.strides.take(domains.lower(self.objective), domains.upper(self.objective))
            if goal < domains.upper(self.objective) and fits_literal(goal):
                return at_most(self.objective, goal)
        if self.follows_advice:
            for brancher in self.advised:
                if brancher.choose():
                    return self._literal_of(brancher)
        activity = self.activity
        literal = activity.most_active()
        if literal != NONE:
            return self.phases.decision(unsigned(variable_of(literal)), pivot_of(literal))
        for brancher in self.special:
            if brancher.choose():
                return self._literal_of(brancher)
        for brancher in self.fallback:
            if brancher.choose():
                variable = unsigned(brancher.variable)
                if activity.is_admitted(variable >> 1) and self.phases.is_known(variable):
                    return self.phases.decision(variable, UNKNOWN)
                return self._literal_of(brancher)
        return NONE

    def _literal_of(self, brancher: Brancher) -> i64:
        if brancher.is_equality:
            return self.domains.equals(brancher.variable, brancher.value)
        return at_least(brancher.variable, brancher.value)
