"""Decides when to look for cuts, and when to drop them."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder
from unanim.native.lp.cuts.aggregation import Aggregator
from unanim.native.lp.cuts.implications import Implications
from unanim.native.lp.cuts.pool import Candidates
from unanim.native.lp.cuts.sums import Point
from unanim.native.lp.relaxation import Relaxation
from unanim.native.lp.solver import WHOLE
from unanim.native.support.buffers import padded

MAX_ROUNDS: Final = 200
LEAST_PROGRESS: Final = 0.01
"""The part of the rise so far, or of the gap if that is less, that a round should add."""
MAX_STALLS: Final = 3
WORK_PER_ENTRY: Final = 200
MAX_ROUND_WORK: Final = 1 << 22
MAX_POOL_ENTRIES: Final = 1 << 20
SHORT_PAUSE: Final = 16
LONG_PAUSE: Final = 80
"""After a round below the root, the search does so many times as much work before the next such.
The cuts cost more in later pivots than in their round: with an eighth of this, and cuts that age
more slowly, proofs took a fifth longer."""
MAX_BACKOFF: Final = 4
SHORT_IN_TREE: Final = 10
"""Below the root, a cut may have so many columns and a tenth. Dense ones slow each pivot, and made
knapsacks of ten rows take twice as long."""
MAX_AGE: Final = 1
"""A cut goes back to the pool when it has been loose for more rounds than this."""
GUESSED_GAP: Final = 0.03
WORTHWHILE: Final = 0.3
"""The part of the gap that cuts must close if they double the number of coefficients."""


@final
class CutRounds:
    """Rounds at the root go on until they stall. If they paid, the tree gets rounds as well.

    A round takes cuts from the pool and from implications, which are cheap and sparse. Only if
    those achieve little does it aggregate rows. Cuts use the bounds of the root, so they hold
    for all solutions that are still of interest.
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
        self.ages = vec[i64]()
        self.misses: i64 = 0
        """The last so many rounds found no cut. Each doubles the pauses."""
        self.due: i64 = 0
        self.aggregation_due: i64 = 0

    def add_cuts(self) -> bool:
        """While the relaxation is solved, perhaps take a round; True if it must be solved again."""
        domains = self.domains
        if self.is_root_finished:
            is_due = self.has_paid and domains.work >= self.due
            return is_due and self._take_round(domains.work >= self.aggregation_due)
        if domains.level > 0:
            return False
        objective = self.relaxation.solver.objective()
        if self.rounds == 0:
            self.first_objective = objective
        progress = objective - self.first_objective - self.rise
        self.rise += progress
        gap = self.relaxation.cutoff() + 1.0 - objective
        is_slow = self.rounds > 0 and progress <= LEAST_PROGRESS * min(self.rise, gap)
        self.stalls = self.stalls + 1 if is_slow else 0
        self.rounds += 1
        is_open = self.stalls <= MAX_STALLS and self.rounds < MAX_ROUNDS
        if is_open and self._take_round(is_slow):
            return True
        self.is_root_finished = True
        program = self.relaxation.program
        growth = float(self._drop_loose_cuts(0)) / float(program.starts[program.first_cut()] + 1)
        gap = min(gap, GUESSED_GAP * abs(objective) + 1.0)
        self.has_paid = self.has_paid or self.rise > WHOLE + WORTHWHILE * growth * gap
        if not self.has_paid:
            self.relaxation.reduce(False)
        return not self.has_paid

    def _take_round(self, aggregates: bool) -> bool:
        program = self.relaxation.program
        domains = self.domains
        start = domains.work
        self._read_root_bounds()
        point = Point(self.relaxation.solver)
        candidates = Candidates(point)
        candidates.offer_pool()
        entries = program.starts[program.first_cut()]
        work = min(WORK_PER_ENTRY * (entries + 100), MAX_ROUND_WORK)
        has_room = len(program.columns) < entries + MAX_POOL_ENTRIES
        if has_room:
            self.implications.separate(candidates, work)
        pause = SHORT_PAUSE * (point.work + domains.work - start)
        is_needed = aggregates or (len(candidates.cuts) == 0 and not self.is_root_finished)
        if has_room and is_needed:
            self._aggregate(candidates, work)
        if self.is_root_finished:
            longest = SHORT_IN_TREE + point.width // 10
            candidates.cuts = [cut for cut in candidates.cuts if len(cut.columns) <= longest]
        self.misses = i64(0) if len(candidates.cuts) > 0 else min(self.misses + 1, MAX_BACKOFF)
        if aggregates:
            self.aggregation_due = domains.work + (LONG_PAUSE * point.work << self.misses)
        self._drop_loose_cuts(MAX_AGE)
        has_added = candidates.activate_best(200 + entries // 2)
        domains.work += point.work
        self.due = domains.work + (pause << self.misses)
        return has_added

    def _aggregate(self, candidates: Candidates, work: i64) -> None:
        point = candidates.point
        program = point.program
        self.settings.checkpoint()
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

    def _drop_loose_cuts(self, age: i64) -> i64:
        """Leave them to the pool, and count the coefficients of the others."""
        solver = self.relaxation.solver
        entries: i64 = 0
        ages = self.ages = padded(self.ages, len(solver.rows), 0)
        for place in range(len(solver.rows)):
            row = solver.rows[place]
            if row < solver.program.first_cut():
                continue
            ages[place] = i64(0) if solver.simplex.is_tight(place) else ages[place] + 1
            if ages[place] > age:
                ages[place] = 0
                solver.deactivate(row)
            else:
                entries += solver.program.length(row)
        return entries
