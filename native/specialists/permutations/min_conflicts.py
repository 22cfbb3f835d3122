"""Min-conflicts search over a permutation (Minton et al. 1992; Sosič and Gu 1994)."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.analysis.graph import CliqueCover, Graph
from unanim.native.problem import Problem
from unanim.native.rows.values import AllDifferent
from unanim.native.settings import Settings
from unanim.native.specialists.disequalities import is_disequality
from unanim.native.specialists.permutations.violations import MAX_NUMBER, Violations
from unanim.native.support.buffers import Stack
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import EXPERT
from unanim.native.workers.worker import Specialist

MIN_SIZE: Final = 20
GREEDY_TRIES: Final = 30
SWAP_TRIES: Final = 20_000
OPENING_WORK_PER_PAIR: Final = 200
"""It works alone for about as long as a few dives of tree search would take."""
MAX_REJECTIONS: Final = 3


@final
class MinConflicts(Specialist):
    """Places the values greedily, then swaps each variable at fault with random others."""

    def __init__(self, problem: Problem, variables: list[int], settings: Settings) -> None:
        super().__init__("min-conflicts", EXPERT, OPENING_WORK_PER_PAIR * len(variables) ** 2)
        self.is_opening = True
        first = min([problem.lower[variable] for variable in variables])
        values = range(first, first + len(variables))
        violations = Violations(problem, variables)
        for arguments in problem.index.rows_of(AllDifferent):
            violations.add_all_different(arguments.variables, arguments.offsets, values)
        self.variables = variables
        self.violations = violations
        self.random = Random(settings.seed)
        self.unused = vec[i64](values)
        self.placed: i64 = 0
        self.suspects = Stack()
        self.rejections: i64 = 0

    def step(self, incumbent: Incumbent, work: i64) -> None:
        violations = self.violations
        end = violations.work + work
        while violations.work < end and not self.is_retired:
            if self.placed < len(self.unused):
                self._place_next()
            elif self.suspects.size > 0:
                self._repair(self.suspects.pop())
            elif not self._gather_suspects():
                self._hand_in(incumbent)
        self.spent = violations.work

    def _place_next(self) -> None:
        variable = self.placed
        unused = self.unused
        for attempt in range(GREEDY_TRIES):
            pick = variable + self.random.below(len(unused) - variable)
            unused[variable], unused[pick] = unused[pick], unused[variable]
            if self.violations.place(variable, unused[variable]) <= 0:
                break
            if attempt < GREEDY_TRIES - 1:
                self.violations.lift(variable)
        self.placed += 1

    def _gather_suspects(self) -> bool:
        self.is_opening = self.violations.work <= self.patience
        for variable in range(len(self.unused)):
            if self.violations.is_at_fault(variable):
                self.suspects.push(variable)
        return self.suspects.size > 0

    def _repair(self, variable: i64) -> None:
        if not self.violations.is_at_fault(variable):
            return
        size = len(self.unused)
        first = self.random.below(size)
        best = variable
        least_change: i64 = 1 << 62
        for attempt in range(min(size, SWAP_TRIES)):
            other = (first + attempt) % size
            if other == variable:
                continue
            change = self._swap(variable, other)
            if change < 0:
                return
            self._swap(variable, other)
            if change < least_change:
                best = other
                least_change = change
        # Sideways steps, and now and then an uphill one, leave local minima.
        if least_change == 0 or self.random.below(4 * least_change) == 0:
            self._swap(variable, best)

    def _swap(self, first: i64, second: i64) -> i64:
        violations = self.violations
        first_value = violations.values[first]
        second_value = violations.values[second]
        change = violations.lift(first) + violations.lift(second)
        change += violations.place(first, second_value)
        return change + violations.place(second, first_value)

    def _hand_in(self, incumbent: Incumbent) -> None:
        values = dict(zip(self.variables, self.violations.values, strict=True))
        self.rejections += 1
        if incumbent.offer(values) or self.rejections == MAX_REJECTIONS:
            self.is_retired = True
            return
        for variable in range(self.placed):
            self.violations.lift(variable)
        self.placed = 0


def find_min_conflicts(problem: Problem, settings: Settings) -> list[Specialist]:
    """Applies where one permutation holds most variables, and no row but all-differents is set."""
    least_size = max(MIN_SIZE, problem.declared // 2)
    candidates: list[list[int]] = []
    for row in problem.rows:
        if not isinstance(row, AllDifferent):
            return []
        if len(row.variables) >= least_size and not any(row.offsets):
            candidates.append(row.variables)
    for variables in candidates or _cliques(problem, least_size):
        first = min([problem.lower[variable] for variable in variables])
        last = max([problem.upper[variable] for variable in variables])
        is_permutation = last - first + 1 == len(variables) == len(set(variables))
        if is_permutation and max(-first, last) < MAX_NUMBER:
            return [MinConflicts(problem, variables, settings)]
    return []


def _cliques(problem: Problem, least_size: int) -> list[list[int]]:
    if 2 * len(problem.linears) < least_size * (least_size - 1):
        return []
    ends = vec[i64]()
    for row in problem.linears:
        if is_disequality(row) and row.bound == 0:
            ends = append(append(ends, row.variables[0]), row.variables[1])
    if len(ends) == 0:
        return []
    cover = CliqueCover(Graph(len(problem.lower), ends), 8 * len(ends))
    cover.cover_edges_at(min(ends[0], ends[1]), least_size)
    return cover.cliques
