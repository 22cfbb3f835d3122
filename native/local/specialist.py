"""Local search as a worker."""

import math
from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.load import loading_work
from unanim.native.local.evaluation.evaluator import Evaluator
from unanim.native.local.reading.reader import read_graph
from unanim.native.local.search import LocalSearch
from unanim.native.problem import Problem
from unanim.native.rows.linear import NOT_EQUAL
from unanim.native.rows.values import AllDifferent, Successors
from unanim.native.settings import SLICE, Settings
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import LOCAL
from unanim.native.workers.worker import Specialist

WORK_SCALE: Final = 3
"""A unit of the evaluator's work takes about as long as so many of the engine's."""
PATIENCE: Final = 1 << 22
LEAST_PERMUTATION: Final = 20
OPENING_WORK_PER_PAIR: Final = 200
"""On a permutation it works alone for about as long as a few dives of tree search would take."""
HINT_RUNS: Final = 2
"""It mends a hint alone for the work of so many first runs, and beside the others for longer."""
REPAIR_PER_OPENING: Final = 16
WORK_PER_HANDING: Final = 400
"""For each variable, between two solutions that it hands in within a run."""
MAX_REFUSALS: Final = 20
STILL_BROKEN: Final = 0.75
"""Mending is progress once the broken rows have fallen to this part; single ones creep for ever."""


@final
class LocalWorker(Specialist):
    """Between runs it goes on from the incumbent, if another worker has found a better one."""

    def __init__(self, problem: Problem, permuted: int, is_hinted: bool = False) -> None:
        super().__init__("local search", LOCAL, PATIENCE)
        self.problem = problem
        self.search: LocalSearch | None = None
        self.opening_work: i64 = OPENING_WORK_PER_PAIR * permuted * permuted
        self.is_opening = permuted > 0 or is_hinted
        self.is_repairing = False
        """Whether it has yet to mend a hint, and so leaves the solutions of others alone."""
        self.followed = 0
        """The number of the incumbent's last improvement that it knows."""
        self.refusals = 0
        """The same, of refused candidates."""
        self.own_refusals: i64 = 0
        self.next_handing: i64 = 0
        self.fewest_broken: i64 = -1
        self.broken_for_progress = math.inf

    def is_ready(self, incumbent: Incumbent) -> bool:
        """A hint that is a solution needs no opening."""
        if self.search is None and incumbent.solution is not None:
            self.is_opening = False
        return True

    def covered_rows(self) -> list[object]:
        return [*self.problem.rows, *self.problem.linears, *self.problem.clauses]

    def step(self, incumbent: Incumbent, work: i64) -> None:
        """An opening goes on to its end, as the first turns of some rivals are long."""
        self._take_turn(incumbent, work)
        while self.is_opening and not (self.is_retired or incumbent.settings.is_eager):
            incumbent.settings.checkpoint()
            self._take_turn(incumbent, SLICE)

    def _take_turn(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search
        if search is None:
            self._begin(incumbent)
            return
        before = search.evaluator.work
        if search.is_between_runs() and not (self.is_repairing and search.runs == 0):
            self._follow(search, incumbent)
        search.run(1 + work // WORK_SCALE)
        self._report(search, incumbent)
        self.spent += WORK_SCALE * (search.evaluator.work - before)
        # A run shows its gain only at its end, and may be as long as all before it.
        self.patience = PATIENCE + WORK_SCALE * search.first_length + self.progress_at
        if search.record.broken == 0 or search.evaluator.work > self.opening_work:
            self.is_opening = False
        if search.evaluator.work > REPAIR_PER_OPENING * self.opening_work:
            self.is_repairing = False

    def _begin(self, incumbent: Incumbent) -> None:
        settings = incumbent.settings
        graph = read_graph(self.problem, settings)
        self.spent += loading_work(self.problem)
        if graph is None:
            self.is_retired = True
            return
        solution = incumbent.solution
        self.is_repairing = len(settings.hint) > 0 and incumbent.found_by != "hint"
        start = (
            settings.hint if solution is None or self.is_repairing else dict(enumerate(solution))
        )
        evaluator = Evaluator(graph, settings)
        search = self.search = LocalSearch(evaluator, settings, start, self.is_repairing)
        self.spent += WORK_SCALE * evaluator.work
        # Counted as idle, the reading of a large model would put off the next turn for seconds.
        self.note_progress()
        self.opening_work += evaluator.work + (
            HINT_RUNS * search.first_length if self.is_repairing else i64(0)
        )
        self.is_retired = len(search.context.families.decisions) == 0

    def _follow(self, search: LocalSearch, incumbent: Incumbent) -> None:
        """Without a solution, it repairs what a specialist found but a side constraint forbids."""
        solution = incumbent.solution
        if solution is None:
            is_stuck = self.idle() > self.patience or self.refusals == 0
            if self.refusals < incumbent.refusals and is_stuck and not incumbent.settings.hint:
                self.refusals = incumbent.refusals
                search.move_to(incumbent.refused)
        elif self.followed < incumbent.improvements:
            self.followed = incumbent.improvements
            if incumbent.objective < search.record.objective:
                search.move_to(dict(enumerate(solution)))

    def _report(self, search: LocalSearch, incumbent: Incumbent) -> None:
        record = search.record
        is_due = self.spent >= self.next_handing or search.is_between_runs()
        if search.construction is not None:
            self.note_progress()
        elif record.broken == 0 and record.objective < incumbent.objective and is_due:
            pause = WORK_PER_HANDING * search.evaluator.graph.size
            self.next_handing = self.spent + incumbent.settings.delay(pause)
            self._hand_in(search, incumbent)
        elif incumbent.solution is None and not 0 <= self.fewest_broken <= record.broken:
            self.fewest_broken = record.broken
            incumbent.nearest = record.values()
            if float(record.broken) <= self.broken_for_progress:
                self.broken_for_progress = STILL_BROKEN * float(record.broken)
                self.note_progress()

    def _hand_in(self, search: LocalSearch, incumbent: Incumbent) -> None:
        values = search.record.values()
        if search.evaluator.graph.left_out == 0:
            incumbent.accept(values)
        elif not incumbent.offer(dict(enumerate(values[: self.problem.declared]))):
            self.own_refusals += 1
            self.is_retired = self.own_refusals >= MAX_REFUSALS
            self.refusals = incumbent.refusals
            search.shake()


def find_local_search(problem: Problem, settings: Settings) -> list[Specialist]:
    return [LocalWorker(problem, _permuted(problem), len(settings.hint) > 0)]


def _permuted(problem: Problem) -> int:
    """The size of a permutation that holds most of the model, or 0.

    Swaps solve a loose one in linear time, where a single dive of tree search takes quadratic.
    A tour has better openings.
    """
    if problem.index.rows_of(Successors):
        return 0
    least = max(LEAST_PERMUTATION, problem.declared // 2)
    for row in problem.index.rows_of(AllDifferent):
        if len(row.variables) >= least and row.is_unshifted():
            first, last = problem.value_range(row.variables, row.offsets)
            if last - first + 1 == len(row.variables):
                return len(row.variables)
    if 2 * len(problem.linears) < least * (least - 1):
        return 0
    pairs = [row for row in problem.index.differences(NOT_EQUAL) if row.bound == 0]
    if not pairs:
        return 0
    middle = pairs[len(pairs) // 2].variables[0]
    size = problem.upper[middle] - problem.lower[middle] + 1
    if size < least or not size * (size - 1) <= 2 * len(pairs) < size * (size + 8):
        return 0
    # A sparse graph can have as many edges as a clique, but not its degrees.
    return size if sum([middle in row.variables for row in pairs]) >= size - 1 else 0
