"""Short searches near the solution of the relaxation."""

import math
from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.engine import CONFLICT
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import engine_variable
from unanim.native.loading.load import load, loading_work
from unanim.native.lp.cuts.rounds import CutRounds
from unanim.native.lp.relaxation import within_domains
from unanim.native.lp.solver import WHOLE, Solver
from unanim.native.settings import SLICE
from unanim.native.specialists.linear.tree.best_first import BestFirst
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import indices, sort_by_key
from unanim.native.workers.incumbent import Incumbent

LEAST_SHARE: Final = 0.05
"""Of the tree's work, which neighbourhoods get even if they find nothing."""
LENGTH_DIVISOR: Final = 3
"""One search may take this part of the tree's work so far."""
MAX_LENGTH: Final = 1 << 27
DIVE_PERIOD: Final = 4
MAX_DIVE_FAILURES: Final = 20


@final
class Neighbourhoods:
    """Dives, and searches in which columns are fixed where the relaxation is whole (RENS; Berthold
    2014) or agrees with the best solution (RINS; Danna, Rothberg and Le Pape 2005).

    Each has an engine of its own, and starts from the tree's cuts, basis and pseudo-costs.
    """

    def __init__(self, tree: BestFirst) -> None:
        self.tree = tree
        self.search: BestFirst | None = None
        self.tries: i64 = 0
        self.successes: i64 = 0
        self.spent: i64 = 0
        self.deadline: i64 = 0
        self.objective_before = 0
        self.freedom = 0.0
        """The part of the agreeing columns that stay free; those of least reduced cost do."""

    def is_due(self) -> bool:
        if self.search is not None:
            return True
        share = LEAST_SHARE + float(self.successes + 1) / float(self.tries + 1)
        is_affordable = float(self.spent) <= share * float(self.tree.domains.work)
        return is_affordable and self.tree.relaxation.is_solved()

    def advance(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search
        if search is None:
            self.objective_before = incumbent.objective
            self.search = self._begin(incumbent)
            self.tries += 1
            self.deadline = self.spent + min(self.tree.domains.work // LENGTH_DIVISOR, MAX_LENGTH)
            return
        before = search.domains.work
        search.advance(incumbent, work)
        self.spent += search.domains.work - before
        has_improved = incumbent.objective < self.objective_before
        is_over = search.is_exhausted or self.spent >= self.deadline
        if search.guide.is_diving:
            is_over = is_over or has_improved or search.failures > MAX_DIVE_FAILURES
        elif is_over and not has_improved:
            self.freedom = 0.02 + 1.3 * self.freedom if search.is_exhausted else 0.5 * self.freedom
        if is_over:
            self.successes += i64(has_improved)
            self.search = None

    def _begin(self, incumbent: Incumbent) -> BestFirst | None:
        tree = self.tree
        whole = tree.builder.problem
        roots = tree.domains.root_lowers
        size = len(whole.lower)
        problem = whole.with_bounds(
            [roots[engine_variable(variable)] for variable in range(size)],
            [-roots[engine_variable(variable) ^ 1] for variable in range(size)],
        )
        is_diving = self.tries % DIVE_PERIOD == 0
        if not is_diving:
            self._fix(problem.lower, problem.upper, incumbent.solution if self.tries > 1 else None)
        builder = load(problem, incumbent.settings, False)
        domains = builder.domains
        limit = tree.limit_for(incumbent.objective)
        builder.require(domains.set_upper(builder.objective, limit, NO_REASON))
        builder.engine.pause_at = domains.work + SLICE
        builder.require(builder.feasible and builder.engine.propagate() != CONFLICT)
        self.spent += (
            loading_work(problem) + domains.work + 20 * len(tree.relaxation.program.columns)
        )
        if not builder.feasible:
            return None
        program = within_domains(tree.relaxation.program, domains, builder.objective)
        search = BestFirst(builder, incumbent.statistics, Solver(program, tree.relaxation.solver))
        search.guide.imitate(tree.guide, is_diving)
        if tree.cuts is not None and tree.cuts.has_paid:
            cuts = search.cuts = CutRounds(builder, search.relaxation)
            cuts.has_paid = cuts.is_root_finished = True
        return search

    def _fix(self, lower: list[int], upper: list[int], best: list[int] | None) -> None:
        """If there are Booleans, the other columns are mostly amounts that follow from them."""
        tree = self.tree
        solver = tree.relaxation.solver
        program = solver.program
        agreeing = indices(program.width())
        keys = filled(program.width(), 0)
        values = filled(program.width(), 0)
        count: i64 = 0
        widest: i64 = 1 << 62
        for column in range(program.width() if self.tries % 8 != 7 else i64(0)):
            if program.upper[column] - program.lower[column] == 1:
                widest = 1
        for column in range(program.width()):
            variable = program.variables[column]
            index = (variable >> 1) - 1
            value = solver.value(column)
            values[column] = math.floor(value + 0.5)
            if best is not None and index < len(best):
                values[column] = best[index]
            is_decision = variable >> 1 != tree.objective >> 1 and variable != tree.guide.count
            is_allowed = lower[index] <= values[column] <= upper[index]
            is_narrow = 0 < upper[index] - lower[index] <= widest
            if (
                is_decision
                and is_allowed
                and is_narrow
                and abs(value - float(values[column])) < WHOLE
            ):
                cost = abs(solver.simplex.reduced_costs[column]) * tree.builder.random.fraction()
                keys[column] = int(1e6 * math.log(cost + 1e-9)) if cost < 1e30 else NONE
                agreeing[count] = column
                count += 1
        sort_by_key(agreeing, count, keys)
        for place in range(int(min(self.freedom, 1.0) * float(count)), count):
            index = (program.variables[agreeing[place]] >> 1) - 1
            lower[index] = upper[index] = values[agreeing[place]]
