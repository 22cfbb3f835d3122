"""Solves the relaxation of a problem to one row."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.analysis.coverage import FEW
from unanim.native.lp.program import LinearProgram
from unanim.native.problem import Problem
from unanim.native.specialists.linear.knapsack.cardinality import cardinality_bound
from unanim.native.specialists.linear.knapsack.core import ExpandingCore
from unanim.native.specialists.linear.knapsack.items import Items
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import BOUNDING, EXACT
from unanim.native.workers.worker import Specialist

CARDINALITY_WORK: Final = 100
"""About what the cardinality bound costs for each item; the search gets as much before it."""
OPENING: Final = 1 << 22
"""The work that a sole row gets before any search spends time on loading the problem."""
PATIENCE: Final = 1 << 28
"""About the work that fills its table of states, when it retires anyway."""


@final
class KnapsackSpecialist(Specialist):
    """Its optimum is a bound, and it is the answer if the other constraints allow it."""

    def __init__(
        self, problem: Problem, program: LinearProgram, row: i64, is_whole_problem: bool
    ) -> None:
        length = program.starts[row + 1] - program.starts[row]
        is_dominant = FEW * (len(program.columns) - length) <= length
        super().__init__("knapsack", EXACT if is_dominant else BOUNDING, PATIENCE)
        self.problem = problem
        self.is_opening = True
        self.program = program
        self.row = row
        self.items = Items(program, row)
        self.core = self.items.core()
        self.is_whole_problem = is_whole_problem and self.items.slack < 0
        self.has_counted = False
        self.offered: i64 = 0

    def covered_rows(self) -> list[object]:
        """The row that the program has the knapsack from, if it is one of the problem's."""
        first, last = self.program.starts[self.row], self.program.starts[self.row + 1]
        variables = list(self.program.columns[first:last])
        return [row for row in self.problem.index.plain() if row.variables == variables]

    def step(self, incumbent: Incumbent, work: i64) -> None:
        core = self.core
        if core is None:
            incumbent.prove()
            return
        self.is_opening = False
        items = self.items
        stop = core.work + work
        if self.role is EXACT:
            stop = max(stop, incumbent.settings.delay(OPENING))
        core.floor = min(max(core.floor, items.profit_within(incumbent.objective)), core.ceiling)
        if not self.has_counted:
            core.run(min(CARDINALITY_WORK * (len(items.columns) + 50), stop) - core.work)
            if core.work < stop and not core.is_finished():
                self.has_counted = True
                bound = cardinality_bound(self.program, self.row, incumbent.settings)
                core.ceiling = max(min(core.ceiling, items.profit_within(bound)), core.floor)
        core.run(stop - core.work)
        self.spent = core.work
        if core.solutions > self.offered:
            self.offered = core.solutions
            self._offer(incumbent, core)
        incumbent.raise_bound(items.objective_of(max(core.floor, core.ceiling)))
        if core.is_finished() and core.solutions == 0:
            incumbent.prove()
        if core.is_finished() or core.is_full():
            self.is_retired = True
            self.core = None

    def _offer(self, incumbent: Incumbent, core: ExpandingCore) -> None:
        values = self.items.values_of(core.best_selection())
        if self.is_whole_problem:
            incumbent.accept(values)
        else:
            decided = [column for column in range(len(values)) if self.items.decides(column)]
            incumbent.offer({column: values[column] for column in decided})
