"""Decides when to look for cuts, and when to drop them."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder
from unanim.native.lp.cuts.aggregation import Aggregator
from unanim.native.lp.cuts.implications import Implications
from unanim.native.lp.cuts.pool import Candidates
from unanim.native.lp.cuts.sums import Point
from unanim.native.lp.relaxation import Relaxation
from unanim.native.lp.solver import WHOLE

MAX_ROUNDS: Final = 100
LEAST_PROGRESS: Final = 0.01
"""The part of the rise so far, or of the gap if that is less, that a round should add."""
MAX_STALLS: Final = 3
WORK_PER_ENTRY: Final = 200
MAX_ROUND_WORK: Final = 1 << 22
MAX_POOL_ENTRIES: Final = 1 << 20
PAUSE_IN_TREE: Final = 4
"""After a round below the root, the search does this many times as much work."""
WORTHWHILE: Final = 0.1
"""The part of the gap that cuts must close if they double the number of coefficients."""


@final
class CutRounds:
    """Rounds at the root go on until they stall. If they paid, the tree gets rounds as well.

    Cuts use the bounds of the root, so they hold for all solutions that are still of interest.
    """

    def __init__(self, builder: Builder, relaxation: Relaxation) -> None:
        self.domains = builder.domains
        self.settings = builder.settings
        self.random = builder.random
        self.relaxation = relaxation
        self.implications = Implications(builder.engine, relaxation)
        self.rounds: i64 = 0
        self.stalls: i64 = 0
        self.first_objective = 0.0
        self.rise = 0.0
        """What the rounds at the root have added to the bound."""
        self.is_root_finished = False
        self.has_paid = False
        self.due: i64 = 0

    def add_cuts(self) -> bool:
        """While the relaxation is solved, perhaps take a round; True if it must be solved again."""
        domains = self.domains
        if self.is_root_finished:
            if not self.has_paid or domains.work < self.due:
                return False
            before = domains.work
            has_added = self._take_round()
            self.due = domains.work + self.settings.delay(PAUSE_IN_TREE * (domains.work - before))
            return has_added
        if domains.level > 0:
            return False
        objective = self.relaxation.solver.objective()
        if self.rounds == 0:
            self.first_objective = objective
        progress = objective - self.first_objective - self.rise
        self.rise += progress
        gap = self.relaxation.cutoff() + 1.0 - objective
        self.stalls = self.stalls + 1 if progress <= LEAST_PROGRESS * min(self.rise, gap) else 0
        self.rounds += 1
        if self.stalls < MAX_STALLS and self.rounds < MAX_ROUNDS and self._take_round():
            return True
        self.is_root_finished = True
        program = self.relaxation.program
        growth = float(self._drop_loose_cuts()) / float(program.starts[program.first_cut()] + 1)
        self.has_paid = self.rise > WHOLE + WORTHWHILE * growth * min(gap, abs(objective))
        if not self.has_paid:
            self.relaxation.reduce(False)
        return not self.has_paid

    def _take_round(self) -> bool:
        program = self.relaxation.program
        self._read_root_bounds()
        point = Point(self.relaxation.solver)
        candidates = Candidates(point)
        candidates.offer_pool()
        entries = program.starts[program.first_cut()]
        work = min(WORK_PER_ENTRY * (entries + 100), MAX_ROUND_WORK)
        if len(program.columns) < entries + MAX_POOL_ENTRIES:
            self.implications.separate(candidates, work)
            self.settings.checkpoint()
            self._aggregate(candidates, work)
        self._drop_loose_cuts()
        has_added = candidates.activate_best(200 + entries // 2)
        self.domains.work += point.work
        return has_added

    def _aggregate(self, candidates: Candidates, work: i64) -> None:
        point = candidates.point
        program = point.program
        aggregator = Aggregator(candidates, self.random)
        aggregator.round_tableau(work >> 1)
        self.settings.checkpoint()
        has_switches = False
        for switch in point.switches:
            has_switches = has_switches or switch != NONE
        limit = point.work + work
        count = program.first_cut()
        start = self.random.below(count)
        for step in range(count):
            row = (start + step) % count
            if point.work > limit or point.slack(row) > WHOLE:
                continue
            if program.length(row) > 2:
                aggregator.round_rows(row)
            if has_switches:
                aggregator.follow_path(row, 1)
                if program.is_equation[row]:
                    aggregator.follow_path(row, -1)

    def _read_root_bounds(self) -> None:
        program = self.relaxation.program
        roots = self.domains.root_lowers
        for column in range(program.width()):
            variable = program.variables[column]
            if variable >> 1 != self.relaxation.objective >> 1:
                program.lower[column] = max(program.lower[column], roots[variable])
                program.upper[column] = min(program.upper[column], -roots[variable ^ 1])

    def _drop_loose_cuts(self) -> i64:
        """Leave them to the pool, and give the number of coefficients in the others."""
        solver = self.relaxation.solver
        entries: i64 = 0
        for place in range(len(solver.rows)):
            row = solver.rows[place]
            if row >= solver.program.first_cut():
                if solver.simplex.is_tight(place):
                    entries += solver.program.length(row)
                else:
                    solver.deactivate(row)
        return entries
