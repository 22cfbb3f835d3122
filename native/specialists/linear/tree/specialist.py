"""Branch and bound as a worker."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.engine import NEVER
from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder
from unanim.native.loading.load import load
from unanim.native.lp.cuts import CutRounds
from unanim.native.lp.program import LinearProgram
from unanim.native.lp.relaxation import Relaxation, within_domains
from unanim.native.lp.simplex.dual import ABANDONED
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.specialists.linear.tree.best_first import ROUNDED, BestFirst
from unanim.native.specialists.linear.tree.rounding import Rounding
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import BOUNDING, EXACT
from unanim.native.workers.worker import Specialist

PATIENCE: Final = 1 << 23
TIGHT: Final = 0.1
"""A relaxation is tight if it leaves at most this part of the gap that propagation leaves."""
LONG_SEARCH: Final = 1 << 27
"""Up to this work, a tight relaxation promises a proof even if its bound stands still."""
CUT_DELAY: Final = 1 << 20
CUT_DELAY_PER_ENTRY: Final = 200
WORTHWHILE_RISE: Final = 0.002
"""The part of the root's gap that cuts must close, for the search to start again with them."""
MAX_REFUSALS: Final = 3
OWN_CREDIT: Final = 1 << 60
LENT_CREDIT: Final = 1 << 23


@final
class BranchAndBound(Specialist):
    """Runs a best-first search of the whole problem, and lends the other searches its relaxation.

    It retires if the relaxation adds nothing to propagation. Cuts are tried only once the search
    has proved not to be short.
    """

    def __init__(
        self, program: LinearProgram, covered: list[object], is_complete: bool, counts_items: bool
    ) -> None:
        """`is_complete` says that the program holds all of the constraints, or nearly."""
        super().__init__("branch and bound", EXACT if is_complete else BOUNDING, PATIENCE)
        self.is_opening = is_complete
        self.learning = is_complete or None
        self.program = program
        self.covered = covered
        self.is_complete = is_complete
        self.counts_items = counts_items
        self.search: BestFirst | None = None
        self.improvements = 0
        self.refusals = 0
        self.cuts: CutRounds | None = None
        self.cuts_due: i64 = CUT_DELAY + CUT_DELAY_PER_ENTRY * len(program.columns)
        self.last_gap = 0

    def covered_rows(self) -> list[object]:
        return self.covered

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        if builder.feasible and not self.is_retired:
            program = within_domains(self.program, builder.domains, builder.objective)
            Relaxation(builder, program, LENT_CREDIT)

    def step(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search
        if search is None:
            self._load(incumbent)
        elif self._are_cuts_due(incumbent) and search.has_split_root:
            self._cut(incumbent, work)
        else:
            self._explore(search, incumbent, work)
            relaxation = search.relaxation
            is_wanted = self.is_complete or relaxation.allowance.is_useful()
            if relaxation.outcome == ABANDONED or not is_wanted:
                self.is_retired = True
                self.search = None
            elif self.spent >= PATIENCE:
                self.is_opening = False
                self._note_tightness(incumbent, relaxation)

    def _are_cuts_due(self, incumbent: Incumbent) -> bool:
        return self.cuts_due != NEVER and self.spent >= incumbent.settings.delay(self.cuts_due)

    def _load(self, incumbent: Incumbent) -> None:
        builder = load(incumbent.problem, incumbent.settings, False)
        if not builder.feasible:
            incumbent.prove()
            return
        program = within_domains(self.program, builder.domains, builder.objective)
        has_equations = any(program.is_equation)
        count: i64 = NONE
        if self.counts_items:
            column = program.add_count()
            count = builder.domains.new_variable(program.lower[column], program.upper[column])
            program.variables[column] = count
        relaxation = Relaxation(builder, program, OWN_CREDIT)
        search = self.search = BestFirst(builder, incumbent.statistics, relaxation, count)
        if not has_equations:
            search.rounding = Rounding(relaxation)
        self.improvements = 0
        self.spent += 40 * (program.width() + len(program.columns))

    def _explore(self, search: BestFirst, incumbent: Incumbent, work: i64) -> None:
        domains = search.domains
        size = len(incumbent.problem.lower)
        start = domains.work
        while domains.work < start + work and not incumbent.is_proven():
            if self.improvements < incumbent.improvements:
                self.improvements = incumbent.improvements
                search.demand_better(incumbent.objective)
            outcome = search.run(start + work - domains.work)
            rounding = search.rounding
            if outcome == EXHAUSTED:
                incumbent.prove()
            elif outcome == SOLUTION:
                incumbent.accept(search.solution(size))
            elif outcome == ROUNDED and rounding is not None:
                is_taken = incumbent.offer(rounding.candidate(size))
                self.refusals = 0 if is_taken else self.refusals + 1
                if self.refusals >= MAX_REFUSALS:
                    search.rounding = None
        incumbent.raise_bound(search.bound())
        self.spent += domains.work - start

    def _cut(self, incumbent: Incumbent, work: i64) -> None:
        cuts = self.cuts = self.cuts or CutRounds(self.program)
        before = cuts.work
        cuts.advance(work)
        self.spent += cuts.work - before
        if not cuts.is_finished:
            return
        self.cuts = None
        self.cuts_due = NEVER
        gap = float(incumbent.objective) - cuts.first_objective
        if cuts.rise > WORTHWHILE_RISE * gap or (incumbent.solution is None and cuts.rise > 0.5):
            self.program = cuts.program
            self.search = None

    def _note_tightness(self, incumbent: Incumbent, relaxation: Relaxation) -> None:
        gap = incumbent.gap()
        plain_gap = float(incumbent.objective) - relaxation.propagated_bound
        if incumbent.solution is not None and float(gap) <= TIGHT * plain_gap:
            self.role = EXACT
            if gap != self.last_gap or self.spent < LONG_SEARCH:
                self.note_progress()
        self.last_gap = gap
