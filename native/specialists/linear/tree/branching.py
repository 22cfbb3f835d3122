"""Branching on the solution of the linear relaxation."""

import math
from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.relaxation import WHOLE, Relaxation
from unanim.native.search.branching import Brancher
from unanim.native.support.buffers import floats

LEAST_RISE: Final = 1e-6
RELIABLE: Final = 2.0
"""The trials of each side after which pseudo-costs are trusted."""


@final
class RelaxationBrancher(Brancher):
    """Splits the fractional variable that promises the best bounds on both sides.

    The promise comes from pseudo-costs (Bénichou et al. 1971), and the nearer side comes first.
    With no fraction left, it fixes the columns to their whole values. While the relaxation is not
    solved, it proposes nothing.
    """

    def __init__(self, relaxation: Relaxation, count: i64) -> None:
        domains = relaxation.domains
        super().__init__(domains)
        self.relaxation = relaxation
        self.count = count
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

    def record(self, variable: i64, distance: float, rise: float) -> None:
        """Note that pushing a signed variable up by `distance` raised the bound by `rise`."""
        rate = max(rise, 0.0) / distance
        self.rises[variable] += rate
        self.trials[variable] += 1.0
        self.all_rises += rate
        self.all_trials += 1.0

    def _rate(self, variable: i64) -> float:
        trials = self.trials[variable]
        return self.rises[variable] / trials if trials > 0.0 else self.all_rises / self.all_trials

    def choose(self) -> bool:
        self.distance = 0.0
        return self.relaxation.is_solved() and (self._split() or self._complete())

    def _split(self) -> bool:
        relaxation = self.relaxation
        simplex = relaxation.simplex
        domains = self.domains
        chosen: i64 = NONE
        chosen_value = 0.0
        best = -1.0
        domains.work += 2 * len(simplex.basis)
        for column in simplex.basis:
            if column >= simplex.width:
                continue
            variable = relaxation.program.variables[column]
            value = simplex.value(column)
            if not float(domains.lower(variable)) < value < float(domains.upper(variable)):
                continue
            fraction = value - float(math.floor(value))
            if min(fraction, 1.0 - fraction) < WHOLE or variable >> 1 == relaxation.objective >> 1:
                continue
            if min(self.trials[variable], self.trials[variable ^ 1]) < RELIABLE:
                self._try_both_sides(column, fraction)
            up = (1.0 - fraction) * self._rate(variable)
            down = fraction * self._rate(variable ^ 1)
            score = max(up, LEAST_RISE) * max(down, LEAST_RISE)
            if variable == self.count:
                score = math.inf
            if score > best:
                best = score
                chosen = variable if fraction >= 0.5 else variable ^ 1
                chosen_value = value if fraction >= 0.5 else -value
        if chosen == NONE:
            return False
        whole = i64(math.floor(chosen_value)) + 1
        self.distance = float(whole) - chosen_value
        return self.propose_at_least(chosen, whole)

    def _try_both_sides(self, column: i64, fraction: float) -> None:
        """Start a variable's pseudo-costs from what one pivot would gain (Driebeek 1966)."""
        relaxation = self.relaxation
        simplex = relaxation.simplex
        variable = relaxation.program.variables[column]
        most = min(relaxation.cutoff() + 1.0 - simplex.objective(), simplex.cost_unit)
        simplex.select_row(column)
        up = simplex.penalty(column, 1.0 - fraction)
        self.record(variable, 1.0 - fraction, min(up, most))
        self.record(variable ^ 1, fraction, min(simplex.penalty(column, -fraction), most))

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
        value = relaxation.simplex.value(relaxation.columns[variable >> 1])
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
