"""Branch and bound as a worker."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.loading.load import load, loading_work
from unanim.native.lp.extraction import Extraction
from unanim.native.lp.relaxation import Relaxation, within_domains
from unanim.native.lp.simplex.breakpoints import INFINITE
from unanim.native.lp.simplex.dual import ABANDONED
from unanim.native.lp.solver import Solver, pairs_wait
from unanim.native.problem import EQUAL, Problem
from unanim.native.specialists.linear.tree.best_first import BestFirst
from unanim.native.specialists.linear.tree.neighbourhoods import Neighbourhoods
from unanim.native.support.sorting import indices
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import BOUNDING, EXACT, LOOSE_EXACT
from unanim.native.workers.worker import Specialist

PATIENCE: Final = 1 << 23
TIGHT: Final = 0.1
"""A relaxation is tight if it leaves at most this part of the gap that propagation leaves."""
TIGHT_IF_LINEAR: Final = 0.3
SMALL_GAP: Final = 0.02
"""On a linear model, so is one within this part of the objective. With only `TIGHT`, the other
workers took two thirds of the time on maximum coverage, and the proof took twice as long."""
FINE_PROGRESS: Final = 0.02
"""With small costs the bound rises seldom, so this fall of the unrounded gap counts as progress."""
LONG_SEARCH: Final = 1 << 27
"""Up to this work, a tight relaxation promises a proof even if its bound stands still."""
CUT_DELAY: Final = 1 << 22
"""Cuts make the small knapsacks that end within this work five times slower."""
CUT_DELAY_PER_TERM: Final = 50
DIVE_DELAY: Final = 1 << 26
"""After this work, dives no longer wait for the last cuts at the root."""
PATIENCE_PER_TERM: Final = 1000
"""About what the root of a linear model takes, with its cuts."""
START_PER_TERM: Final = 3000
"""Only the first dive shows what the relaxation is worth. This is some forty loads of a model."""
SMALL: Final = 100_000
"""A model of more terms gets no opening, and a small share until the relaxation proves tight."""
LENT_CREDIT: Final = 1 << 23


@final
class BranchAndBound(Specialist):
    """Runs a best-first search of the whole problem, and lends the other searches its relaxation.

    It retires if the relaxation adds nothing to propagation. Cuts and neighbourhoods are tried
    only once the search has proved not to be short.
    """

    def __init__(
        self, problem: Problem, shared: Extraction | None, is_complete: bool, counts_items: bool
    ) -> None:
        """`is_complete` says that the program holds all of the constraints, or nearly."""
        terms = problem.index.terms()
        is_leading = is_complete and (terms <= SMALL or terms - _waiting_terms(problem) <= SMALL)
        role = EXACT if is_leading else LOOSE_EXACT if is_complete else BOUNDING
        patience = PATIENCE + (PATIENCE_PER_TERM * terms if is_leading else 0)
        super().__init__("branch and bound", role, patience)
        self.start_end: i64 = START_PER_TERM * terms if is_complete else 0
        self.is_leading = self.is_opening = is_leading
        self.learning = (is_complete and (is_leading or shared is not None)) or None
        self.is_general = True
        self.problem = problem
        self.shared = shared
        self.adds_flags = False
        self.is_complete = is_complete
        self.counts_items = counts_items
        self.search: BestFirst | None = None
        self.neighbourhoods: Neighbourhoods | None = None
        self.cuts_due: i64 = CUT_DELAY + CUT_DELAY_PER_TERM * terms
        self.last_gap = 0
        self.fine_gap = INFINITE

    def covered_rows(self) -> list[object]:
        shared = self.shared
        return shared.covered if shared else [*self.problem.index.plain(), *self.problem.clauses]

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        program = self.shared.program if self.shared else None
        if builder.feasible and not self.is_retired and program is not None:
            program = within_domains(program, builder.domains, builder.objective)
            Relaxation(builder, Solver(program), LENT_CREDIT)

    def strengthens(self) -> bool:
        return self.shared is not None

    def step(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search or self._load(incumbent)
        if search is None:
            self.is_retired = True
            return
        end = self.spent + work
        while self.spent < end and not incumbent.is_proven():
            self._advance(search, incumbent, end - self.spent)
        relaxation = search.relaxation
        is_wanted = self.is_complete or relaxation.allowance.is_useful()
        if relaxation.outcome == ABANDONED or not is_wanted:
            self.is_retired = True
            self.search = self.neighbourhoods = None
        elif self.spent >= PATIENCE:
            is_starting = self._is_starting(relaxation)
            # Without a solution, nothing shows that the relaxation is loose, and on a set
            # partitioning only its dives find one.
            if is_starting or (self.is_leading and incumbent.solution is None):
                self.note_progress()
            is_promising = relaxation.allowance.has_helped or 2 * self.spent < self.patience
            self.is_opening = self.is_opening and is_starting and is_promising
            self._note_tightness(incumbent, search)

    def _is_starting(self, relaxation: Relaxation) -> bool:
        has_dived = self.neighbourhoods is not None and self.neighbourhoods.has_dived()
        return relaxation.allowance.is_useful() and not has_dived and self.spent < self.start_end

    def _load(self, incumbent: Incumbent) -> BestFirst | None:
        extraction = self.shared
        if extraction is None or self.adds_flags:
            extraction = Extraction(self.problem, self.problem.index.plain(), self.adds_flags)
            self.spent += loading_work(extraction.problem)
            incumbent.settings.checkpoint()
        problem = extraction.problem
        program = extraction.program
        if program is None:
            return None
        count: i64 = NONE
        if self.counts_items:
            program = program.reduced(program.lower, program.upper, indices(program.height()))
            column = program.add_count()
            count = program.variables[column] = engine_variable(len(problem.lower))
            lower = [*problem.lower, program.lower[column]]
            problem = problem.with_bounds(lower, [*problem.upper, program.upper[column]])
        builder = load(problem, incumbent.settings, False)
        if not builder.feasible:
            incumbent.prove()
            return None
        program = within_domains(program, builder.domains, builder.objective)
        search = self.search = BestFirst(builder, incumbent.statistics, Solver(program))
        search.guide.count = count
        self.spent += 20 * (program.width() + len(program.columns))
        return search

    def _advance(self, search: BestFirst, incumbent: Incumbent, work: i64) -> None:
        cuts = search.cuts
        near = self.neighbourhoods
        if cuts is None and self.spent >= incumbent.settings.delay(self.cuts_due):
            search.begin_cuts()
        elif (
            cuts is not None and near is None and (cuts.is_root_finished or self.spent > DIVE_DELAY)
        ):
            near = self.neighbourhoods = Neighbourhoods(search)
        if near is not None and near.is_due(incumbent):
            before = near.spent
            near.advance(incumbent, work)
            self.spent += near.spent - before + 1
            return
        before = search.domains.work
        search.advance(incumbent, work)
        self.spent += search.domains.work - before + 1
        if search.is_exhausted:
            incumbent.prove()
        incumbent.raise_bound(search.bound())

    def _note_tightness(self, incumbent: Incumbent, search: BestFirst) -> None:
        gap = incumbent.gap()
        objective = float(incumbent.objective)
        plain_gap = objective - search.relaxation.propagated_bound
        widest = TIGHT * plain_gap
        if self.is_complete and not self.problem.rows:
            widest = max(TIGHT_IF_LINEAR * plain_gap, SMALL_GAP * abs(objective))
        if incumbent.solution is not None and float(gap) <= widest:
            self.role = EXACT
            fine_gap = objective - search.least_estimate()
            is_closer = 0.0 < fine_gap < (1.0 - FINE_PROGRESS) * self.fine_gap
            if is_closer:
                self.fine_gap = fine_gap
            if is_closer or gap != self.last_gap or self.spent < LONG_SEARCH:
                self.note_progress()
        elif self.role is EXACT and not self.is_opening:
            self.role = LOOSE_EXACT
        self.last_gap = gap


def _waiting_terms(problem: Problem) -> int:
    """Those of the rows that the simplex method will mostly do without."""
    plain = problem.index.plain()
    pairs = sum([len(row.variables) == 2 and row.relation != EQUAL for row in plain])
    pairs += sum([len(clause) == 2 for clause in problem.clauses])
    has_equation = any(row.relation == EQUAL for row in plain)
    return 2 * pairs if pairs_wait(pairs, len(plain) + len(problem.clauses), has_equation) else 0
