"""Branching on the solution of the linear relaxation."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.relaxation import Relaxation
from unanim.native.lp.solver import WHOLE
from unanim.native.search.branching import Brancher
from unanim.native.support.buffers import Stack, filled, floats
from unanim.native.support.randomness import Random
from unanim.native.support.sorting import sort_by_key

LEAST_RISE: Final = 1e-6
RELIABLE: Final = 2.0
"""The trials of each side after which pseudo-costs are trusted."""
LOOKAHEAD: Final = 4
"""Trials end once so many candidates in a row were no better than the best."""
TRIAL_PIVOTS: Final = 20
FEWEST_SOLVES: Final = 4
"""Even a dive that is late rounds only this part of the fractions at once."""


@final
class RelaxationBrancher(Brancher):
    """Splits the fractional variable that promises the best bounds on both sides.

    The promise comes from pseudo-costs, which trial pivots make reliable (Achterberg, Koch and
    Martin 2005). Booleans go before other columns, and the nearer side comes first. With no
    fraction left, it fixes the columns to their whole values. While the relaxation is not solved,
    it proposes nothing.
    """

    def __init__(self, relaxation: Relaxation, random: Random) -> None:
        domains = relaxation.domains
        super().__init__(domains)
        self.relaxation = relaxation
        self.random = random
        self.is_diving = False
        """Whether it just rounds up the largest fractions."""
        self.dive_end: i64 = 0
        """The work by which the dive should have no fraction left."""
        self.solved_at = domains.work
        self.batch = Stack()
        """Pairs of a variable and its new lower bound, which a dive sets before it solves again."""
        self.count: i64 = NONE
        """The variable that counts items, which is split first; or `NONE`."""
        self.variables = relaxation.program.variables
        self.fixed_cell = domains.new_cell(0)
        """The variables before this place in `variables` need no decision."""
        self.distance = 0.0
        """How far the proposal is from a fractional value; 0 if it is not about one."""
        self.rises = floats(len(domains.lowers), 0.0)
        """For a signed variable, the sum over its `trials` of the bound's rise for each unit."""
        self.trials = floats(len(domains.lowers), 0.0)
        self.all_rises = LEAST_RISE
        self.all_trials = 1.0
        self.largest_cost = 1.0 + float(max([0, *map(abs, relaxation.program.costs)]))
        self.keys = filled(len(self.variables), 0)
        self.whole_run: i64 = NONE
        """The last run of the relaxation whose solution had no fraction."""
        self.is_thorough = False
        """Whether trials may take many pivots. A short search does better with one."""
        self.trial_work: i64 = 0

    def imitate(self, other: "RelaxationBrancher", is_diving: bool) -> None:
        """Take over what is known in another engine of the same variables."""
        self.is_diving = is_diving
        self.count = other.count
        self.random = other.random
        for variable in self.variables:
            for signed in range(variable & -2, (variable | 1) + 1):
                self.rises[signed] = other.rises[signed]
                self.trials[signed] = other.trials[signed]

    def doubt(self) -> None:
        """Keep the pseudo-costs only as guesses, since the relaxation has changed."""
        for variable in range(len(self.trials)):
            if self.trials[variable] > 0.0:
                self.rises[variable] *= 0.1 / self.trials[variable]
                self.trials[variable] = 0.1

    def record(self, variable: i64, distance: float, rise: float) -> None:
        """Note that pushing a signed variable up by `distance` raised the bound by `rise`."""
        rate = min(rise, 1e30) / distance if rise > 0.0 else 0.0
        self.rises[variable] += rate
        self.trials[variable] += 1.0
        self.all_rises += rate
        self.all_trials += 1.0

    def _rate(self, variable: i64) -> float:
        trials = self.trials[variable]
        return self.rises[variable] / trials if trials > 0.0 else self.all_rises / self.all_trials

    def choose(self) -> bool:
        self.distance = 0.0
        if self.has_batch():
            value = self.batch.pop()
            return self.propose_at_least(self.batch.pop(), value)
        return self.relaxation.is_solved() and (self._split() or self._complete())

    def has_batch(self) -> bool:
        """This drops the next roundings if propagation has decided them."""
        batch = self.batch
        while batch.size > 0:
            variable = batch.items[batch.size - 2]
            value = batch.items[batch.size - 1]
            if self.domains.lower(variable) < value <= self.domains.upper(variable):
                return True
            batch.size -= 2
        return False

    def _fill_batch(self, columns: vec[i64]) -> None:
        """Round as many at once as it takes to end in time, if each solve is like the last."""
        relaxation = self.relaxation
        work = self.domains.work
        solves = (self.dive_end - work) // (work - self.solved_at + 1)
        self.solved_at = work
        for place in range(len(columns) // max(solves, FEWEST_SOLVES) - 1, 0, -1):
            whole = i64(math.ceil(relaxation.solver.value(columns[place])))
            self.batch.push_pair(relaxation.program.variables[columns[place]], whole)
        relaxation.is_paused = self.batch.size > 0

    def _split(self) -> bool:
        relaxation = self.relaxation
        columns = self._fractional_columns() if relaxation.runs != self.whole_run else vec[i64]()
        if len(columns) == 0:
            self.whole_run = relaxation.runs
            return False
        column = self._best(columns)
        if self.is_diving:
            self._fill_batch(columns)
        variable = relaxation.program.variables[column]
        value = relaxation.solver.value(column)
        if not self.is_diving and value - float(math.floor(value)) < 0.5:
            variable ^= 1
            value = -value
        least = self.domains.lower(variable) + 1
        whole = min(max(i64(math.floor(value)) + 1, least), self.domains.upper(variable))
        self.distance = min(max(float(whole) - value, WHOLE), 1.0 - WHOLE)
        return self.propose_at_least(variable, whole)

    def _fractional_columns(self) -> vec[i64]:
        relaxation = self.relaxation
        solver = relaxation.solver
        domains = self.domains
        positions = solver.simplex.positions
        variables = relaxation.program.variables
        booleans = vec[i64]()
        others = vec[i64]()
        domains.work += len(variables)
        solver.simplex.prepare()
        for column in range(len(variables)):
            variable = variables[column]
            if positions[column] == NONE or variable >> 1 == relaxation.objective >> 1:
                continue
            value = solver.value(column)
            is_inside = float(domains.lower(variable)) < value < float(domains.upper(variable))
            domains.work += 6
            if not is_inside or not WHOLE < value - float(math.floor(value)) < 1.0 - WHOLE:
                continue
            if variable == self.count:
                return append(vec[i64](), column)
            if solver.units[column] == 1.0:
                booleans = append(booleans, column)
            else:
                others = append(others, column)
        return booleans if len(booleans) > 0 else others

    def _score(self, column: i64) -> float:
        variable = self.relaxation.program.variables[column]
        fraction = self.relaxation.solver.value(column) % 1.0
        if self.is_diving:
            return fraction * (1.0 + 0.2 * self.random.fraction())
        up = (1.0 - fraction) * self._rate(variable)
        return max(up, LEAST_RISE) * max(fraction * self._rate(variable ^ 1), LEAST_RISE)

    def _best(self, columns: vec[i64]) -> i64:
        domains = self.domains
        for column in columns:
            if not (self.is_thorough or self.is_diving or self._is_known(column)):
                self._try_both_sides(column)
            self.keys[column] = -int(1e6 * math.log(self._score(column)))
        domains.work += 20 * len(columns) + sort_by_key(columns, len(columns), self.keys)
        chosen = columns[0]
        best = 0.0
        misses: i64 = 0
        for column in columns:
            is_affordable = self.is_thorough and 2 * self.trial_work < domains.work
            if self.is_diving or len(columns) == 1 or misses == LOOKAHEAD or not is_affordable:
                break
            score = self._score(column) if self._is_known(column) else self._try_both_sides(column)
            misses = 0 if score > best else misses + 1
            if score > best:
                best = score
                chosen = column
        return chosen

    def _is_known(self, column: i64) -> bool:
        variable = self.relaxation.program.variables[column]
        return min(self.trials[variable], self.trials[variable ^ 1]) >= RELIABLE

    def _try_both_sides(self, column: i64) -> float:
        solver = self.relaxation.solver
        domains = self.domains
        variable = solver.program.variables[column]
        value = solver.value(column)
        below = i64(math.floor(value))
        fraction = min(max(value - float(below), WHOLE), 1.0 - WHOLE)
        objective = solver.objective()
        cutoff = min(
            self.relaxation.cutoff() + 1.0, objective + max(abs(objective), self.largest_cost)
        )
        if self.is_thorough:
            down = solver.probe(column, domains.lower(variable), below, cutoff, TRIAL_PIVOTS)
            up = solver.probe(column, below + 1, domains.upper(variable), cutoff, TRIAL_PIVOTS)
        else:
            unit = solver.units[column]
            down, up = solver.simplex.penalties(column, fraction / unit, (1.0 - fraction) / unit)
            down = min(objective + down, cutoff)
            up = min(objective + up, cutoff)
        self.record(variable ^ 1, fraction, down - objective)
        self.record(variable, 1.0 - fraction, up - objective)
        work = solver.simplex.take_work()
        self.trial_work += work
        domains.work += work
        return max(up - objective, LEAST_RISE) * max(down - objective, LEAST_RISE)

    def _complete(self) -> bool:
        domains = self.domains
        relaxation = self.relaxation
        variables = self.variables
        place = domains.cells[self.fixed_cell]
        while place < len(variables) and not self._is_open(variables[place]):
            place += 1
        domains.set_cell(self.fixed_cell, place)
        if place == len(variables):
            return False
        variable = variables[place]
        value = relaxation.solver.value(relaxation.columns[variable >> 1])
        lower = domains.lower(variable)
        if not value > float(lower) + 0.5:
            return self.propose_at_least(variable ^ 1, -lower)
        upper = domains.upper(variable)
        whole = i64(math.floor(min(value + 0.5, float(upper))))
        return self.propose_at_least(variable, max(min(whole, upper), lower + 1))

    def _is_open(self, variable: i64) -> bool:
        relaxation = self.relaxation
        return (
            not self.domains.is_fixed(variable)
            and relaxation.columns[variable >> 1] != NONE
            and variable >> 1 != relaxation.objective >> 1
        )
