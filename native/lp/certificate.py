"""Exact consequences of inexact multipliers."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.simplex.dual import INFEASIBLE
from unanim.native.lp.solver import Solver
from unanim.native.support.buffers import Stack, filled

ROOM: Final = float(1 << 60)


@final
class Certificate:
    """`sum(coefficient * column) <= bound + scale * objective`, true of every solution.

    It is a sum of whole multiples of the rows and of the objective's definition, so it holds
    whatever the simplex method has done (Neumaier and Shcherbina 2004). The multiples are as large
    as they can be without overflow in any sum of its terms.
    """

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        program = self.program = solver.program
        self.objective_magnitude = program.objective_magnitude() + 1.0
        self.scale: i64 = 0
        self.multiples = Stack()
        """Pairs of a row and its multiple."""
        self.places = Stack()
        self.coefficients = filled(program.width(), 0)
        self.bound: i64 = 0

    def round_multipliers(self, outcome: i64, objective_reach: float) -> None:
        """Choose `scale` and `multiples` after a solve. A proof of infeasibility has scale 0.

        `objective_reach` is at least the absolute value of any objective that will be put in.
        """
        is_ray = outcome == INFEASIBLE
        solver = self.solver
        total = 0.0 if is_ray else self.objective_magnitude + objective_reach
        places = self.places
        places.clear()
        for place in range(len(solver.rows)):
            multiplier = self._multiplier(place, is_ray)
            if multiplier != 0.0:
                total += abs(multiplier) * solver.magnitudes[place]
                places.push(place)
        self.multiples.clear()
        self.scale = 0
        # Written so that a total which is not a number fails too.
        if not 1e-30 < total < ROOM:
            return
        factor = ROOM / total
        if not is_ray:
            self.scale = i64(int(factor))
            factor = float(self.scale)
        for number in range(places.size):
            multiple = i64(int(self._multiplier(places.items[number], is_ray) * factor))
            if multiple != 0:
                self.multiples.push_pair(solver.rows[places.items[number]], multiple)

    def _multiplier(self, place: i64, is_ray: bool) -> float:
        solver = self.solver
        simplex = solver.simplex
        multiplier = simplex.multiplier(place)
        if is_ray:
            multiplier = simplex.ray_sign * simplex.inverse_row.values[place]
        if multiplier == 0.0 or solver.rows[place] == NONE:
            return 0.0
        is_valid = multiplier > 0.0 or self.program.is_equation[solver.rows[place]]
        return multiplier * solver.scales[place] if is_valid else 0.0

    def add_up(self) -> i64:
        """Compute `coefficients` and `bound` from the multiples; return the work done."""
        program = self.program
        coefficients = self.coefficients
        costs = program.costs
        columns = program.columns
        entries = program.coefficients
        scale = self.scale
        for column in range(len(costs)):
            coefficients[column] = scale * costs[column]
        bound = -scale * program.constant
        work: i64 = len(costs) + len(self.solver.rows)
        for pair in range(0, self.multiples.size, 2):
            row = self.multiples.items[pair]
            multiple = self.multiples.items[pair + 1]
            bound += multiple * program.bounds[row]
            start = program.starts[row]
            end = program.starts[row + 1]
            for entry in range(start, end):
                coefficients[columns[entry]] += multiple * entries[entry]
            work += 8 + end - start
        self.bound = bound
        return work

    def excess(self, lower: vec[i64], upper: vec[i64]) -> i64:
        """The least that `scale * objective` can be, with the columns within these bounds."""
        coefficients = self.coefficients
        total = -self.bound
        for column in range(len(coefficients)):
            coefficient = coefficients[column]
            total += coefficient * (lower[column] if coefficient > 0 else upper[column])
        return total
