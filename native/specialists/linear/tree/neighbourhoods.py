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
WIDE_GAP: Final = 0.2
"""With such a gap no proof is near, and neighbourhoods get as much work as the tree."""
LENGTH_DIVISOR: Final = 3
"""One search may take this part of the tree's work so far."""
MAX_LENGTH: Final = 1 << 27
LEAST_MISS: Final = 0.3
"""A search that finds nothing counts by the part of its length that it used, but at least this."""
AMOUNTS_PERIOD: Final = 8
"""One search in so many fixes integers as well as Booleans."""
FREEDOM_STEP: Final = 0.02
MAX_DIVE_FAILURES: Final = 20
DIVE_FAILURES_WITH_SOLUTION: Final = 4
"""Such a dive mostly fails by passing the best objective, and backing up seldom mends that."""
DIVE_GRACE: Final = 3
"""A dive that is cut short gives nothing, so it may take this many times its planned length."""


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
        self.misses = 0.0
        self.dive_misses: i64 = 0
        self.spent: i64 = 0
        self.spent_on_dives: i64 = 0
        # These describe the present search.
        self.is_diving = False
        self.began_at: i64 = 0
        self.length: i64 = 1
        self.objective_before = 0
        self.freedom = 0.0
        """The part of the agreeing columns that stay free; those of least reduced cost do.
        Below 0, that part of the other columns is fixed to the best solution as well."""

    def has_dived(self) -> bool:
        """Or has done without, since RENS, which goes first, found a solution."""
        return self.tries + self.successes > 1

    def is_due(self, incumbent: Incumbent) -> bool:
        if self.search is not None:
            return True
        hits = float(self.successes + 1)
        rate = hits / (hits + self.misses)
        need = min(float(incumbent.gap()) / (WIDE_GAP * float(abs(incumbent.objective) + 1)), 1.0)
        share = LEAST_SHARE + rate * rate + need * need
        is_affordable = float(self.spent) <= share * float(self.tree.domains.work)
        return is_affordable and self.tree.relaxation.is_solved()

    def advance(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search
        if search is None:
            self.search = self._begin(incumbent)
            if self.search is None:
                self._end(False, True)
            return
        before = search.domains.work
        search.advance(incumbent, work)
        self.spent += search.domains.work - before
        has_improved = incumbent.objective < self.objective_before
        length = self.length * (DIVE_GRACE if self.is_diving else i64(1))
        is_over = search.is_exhausted or self.spent >= self.began_at + length
        if self.is_diving:
            has_solution = incumbent.solution is not None
            most = DIVE_FAILURES_WITH_SOLUTION if has_solution else MAX_DIVE_FAILURES
            is_over = is_over or has_improved or search.failures > most
        if is_over:
            self._end(has_improved, search.is_exhausted)

    def _end(self, has_improved: bool, is_exhausted: bool) -> None:
        used = self.spent - self.began_at
        self.search = None
        self.tries += 1
        if self.is_diving:
            self.spent_on_dives += used
            self.dive_misses += i64(not has_improved)
        if has_improved:
            self.successes += 1
            return
        self.misses += min(max(float(used) / float(self.length), LEAST_MISS), 1.0)
        if not self.is_diving:
            self._adapt_freedom(is_exhausted)

    def _begin(self, incumbent: Incumbent) -> BestFirst | None:
        """A dive starts from the tree's node, and the others from its root."""
        tree = self.tree
        penalty = i64(0) if incumbent.solution is None else self.dive_misses
        self.is_diving = self.tries > 0 and (2 + penalty) * self.spent_on_dives <= self.spent
        self.objective_before = incumbent.objective
        self.began_at = self.spent
        self.length = min(tree.domains.work // LENGTH_DIVISOR + 1, MAX_LENGTH)
        whole = tree.builder.problem
        lowers = tree.domains.lowers if self.is_diving else tree.domains.root_lowers
        size = len(whole.lower)
        problem = whole.with_bounds(
            [lowers[engine_variable(variable)] for variable in range(size)],
            [-lowers[engine_variable(variable) ^ 1] for variable in range(size)],
        )
        if not self.is_diving:
            self._fix(problem.lower, problem.upper, incumbent.solution if self.tries > 0 else None)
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
        search.guide.imitate(tree.guide, self.is_diving)
        search.guide.dive_end = domains.work + self.length
        if tree.cuts is not None and tree.cuts.has_paid:
            cuts = search.cuts = CutRounds(builder, search.relaxation)
            cuts.has_paid = cuts.is_root_finished = True
        return search

    def _adapt_freedom(self, was_exhausted: bool) -> None:
        freedom = self.freedom
        if was_exhausted:
            self.freedom = min(freedom + FREEDOM_STEP + 0.3 * abs(freedom), 1.0)
        elif freedom > FREEDOM_STEP:
            self.freedom = 0.5 * freedom
        else:
            self.freedom -= 0.25 * (1.0 + freedom)

    def _fix(self, lower: list[int], upper: list[int], best: list[int] | None) -> None:
        """If there are Booleans, the other columns are mostly amounts that follow from them."""
        tree = self.tree
        random = tree.builder.random
        solver = tree.relaxation.solver
        program = solver.program
        agreeing = indices(program.width())
        keys = filled(program.width(), 0)
        values = filled(program.width(), 0)
        count: i64 = 0
        widest: i64 = 1 << 62
        for column in range(program.width() if (self.tries + 1) % AMOUNTS_PERIOD > 0 else i64(0)):
            if program.upper[column] - program.lower[column] == 1:
                widest = 1
        for column in range(program.width()):
            variable = program.variables[column]
            index = (variable >> 1) - 1
            if variable >> 1 == tree.objective >> 1 or variable == tree.guide.count:
                continue
            value = solver.value(column)
            is_known = best is not None and index < len(best)
            whole = values[column] = best[index] if best and is_known else math.floor(value + 0.5)
            if not (
                lower[index] <= whole <= upper[index] and 0 < upper[index] - lower[index] <= widest
            ):
                continue
            if abs(value - float(whole)) < WHOLE:
                cost = abs(solver.simplex.reduced_costs[column]) * random.fraction()
                keys[column] = int(1e6 * math.log(cost + 1e-9)) if cost < 1e30 else NONE
                agreeing[count] = column
                count += 1
            elif is_known and random.fraction() < -self.freedom:
                lower[index] = upper[index] = whole
        sort_by_key(agreeing, count, keys)
        for place in range(int(max(self.freedom, 0.0) * float(count)), count):
            index = (program.variables[agreeing[place]] >> 1) - 1
            lower[index] = upper[index] = values[agreeing[place]]
