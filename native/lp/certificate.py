"""Exact consequences of inexact multipliers."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.lp.program import LinearProgram
from unanim.native.lp.simplex.dual import INFEASIBLE, Simplex
from unanim.native.support.buffers import Stack, filled, floats

ROOM: Final = float(1 << 60)


@final
class Certificate:
    """`sum(coefficient * column) <= bound + scale * objective`, true of every solution.

    It is a sum of whole multiples of the rows and of the objective's definition, so it holds
    whatever the simplex method has done (Neumaier and Shcherbina 2004). The multiples are as large
    as they can be without overflow in any sum of its terms.
    """

    def __init__(self, program: LinearProgram) -> None:
        self.program = program
        self.magnitudes = floats(program.height(), 0.0)
        for row in range(program.height()):
            self.magnitudes[row] = program.row_magnitude(row) + 1.0
        self.objective_magnitude = program.objective_magnitude() + 1.0
        self.scale: i64 = 0
        self.multiples = Stack()
        """Pairs of a row and its multiple."""
        self.coefficients = filled(program.width(), 0)
        self.bound: i64 = 0

    def round_multipliers(self, simplex: Simplex, outcome: i64, objective_reach: float) -> None:
        """Choose `scale` and `multiples` after a solve. A proof of infeasibility has scale 0.

        `objective_reach` is at least the absolute value of any objective that will be put in.
        """
        is_ray = outcome == INFEASIBLE
        rows = simplex.inverse_row.indices if is_ray else simplex.inverse.tight.items
        count = simplex.inverse_row.size if is_ray else simplex.inverse.tight.size
        total = 0.0 if is_ray else self.objective_magnitude + objective_reach
        for number in range(count):
            row = rows[number]
            total += abs(self._multiplier(simplex, row, is_ray)) * self.magnitudes[row]
        self.multiples.clear()
        self.scale = 0
        # Written so that a total which is not a number fails too.
        if not 1e-30 < total < ROOM:
            return
        factor = ROOM / total
        if not is_ray:
            self.scale = i64(int(factor))
            factor = float(self.scale)
        for number in range(count):
            multiple = i64(int(self._multiplier(simplex, rows[number], is_ray) * factor))
            if multiple != 0:
                self.multiples.push(rows[number])
                self.multiples.push(multiple)

    def _multiplier(self, simplex: Simplex, row: i64, is_ray: bool) -> float:
        multiplier = simplex.ray_multiplier(row) if is_ray else simplex.multiplier(row)
        return multiplier if multiplier > 0.0 or self.program.is_equation[row] else 0.0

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
        work: i64 = len(costs)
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
