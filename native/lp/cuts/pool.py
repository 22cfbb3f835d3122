"""Brings cuts into shape, and chooses those that the simplex method gets."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import greatest_common_divisor
from unanim.native.lp.cuts.sums import Point, RowSum
from unanim.native.lp.program import MAX_MAGNITUDE, clamped
from unanim.native.lp.simplex.sparse import Lines, SparseVector
from unanim.native.support.sorting import indices, sort_by_key

MAX_COEFFICIENT: Final = 1 << 18
"""Larger ones would leave the certificates too few digits for their multipliers."""
LEAST_EFFICACY: Final = 1e-3
MAX_COSINE: Final = 0.9
ALWAYS_SHORT: Final = 60
"""Past this length, a cut may have only a tenth of the columns."""


@final
class Cut:
    def __init__(self, columns: vec[i64], coefficients: vec[i64], bound: i64, row: i64) -> None:
        self.columns = columns
        self.coefficients = coefficients
        self.bound = bound
        self.row = row
        """In the program; `NONE` until it is chosen."""
        self.norm = 0.0
        self.efficacy = 0.0
        """Its distance from the point, in the scaled columns."""


@final
class Candidates:
    """The violated cuts of one round. The best that are not nearly parallel become active."""

    def __init__(self, point: Point) -> None:
        self.point = point
        self.cuts: list[Cut] = []

    def offer_pool(self) -> None:
        point = self.point
        program = point.program
        for row in range(program.first_cut(), program.height()):
            if point.slack(row) < -LEAST_EFFICACY and not point.solver.is_active(row):
                start = program.starts[row]
                end = program.starts[row + 1]
                coefficients = program.coefficients[start:end]
                self._keep(Cut(program.columns[start:end], coefficients, program.bounds[row], row))

    def offer(self, cut: RowSum) -> bool:
        """Take a valid inequality if the point violates it enough. This spoils the sum."""
        point = self.point
        for place in range(cut.terms.size):
            term = cut.terms.items[place]
            if term >= point.width and cut.coefficients[term] != 0:
                cut.add_row(term - point.width, -cut.coefficients[term])
        point.work += 60 + 20 * cut.terms.size
        if not cut.is_exact() or cut.violation() <= 0.0:
            return False
        divisor = self._tighten(cut)
        columns = vec[i64]()
        coefficients = vec[i64]()
        for place in range(cut.terms.size):
            column = cut.terms.items[place]
            if cut.coefficients[column] != 0 and divisor > 1:
                self._round(cut, column, divisor)
            if cut.coefficients[column] != 0:
                columns = append(columns, column)
                coefficients = append(coefficients, cut.coefficients[column] // divisor)
        if not cut.is_exact() or not 0 < len(columns) <= ALWAYS_SHORT + point.width // 10:
            return False
        return self._keep(Cut(columns, coefficients, cut.bound // divisor, NONE))

    def _tighten(self, cut: RowSum) -> i64:
        """Cut down coefficients as `LinearProgram.reduced` does, and give the divisor."""
        point = self.point
        excess = -cut.bound
        for place in range(cut.terms.size):
            column = cut.terms.items[place]
            excess += cut.coefficients[column] * point.origin(column, cut.coefficients[column] > 0)
        divisor: i64 = 0
        largest: i64 = 0
        for place in range(cut.terms.size):
            column = cut.terms.items[place]
            old = cut.coefficients[column]
            if old != 0:
                new = clamped(old, max(excess, 0)) if point.span(column) > 0 else i64(0)
                cut.add(column, new - old, point.origin(column, old > 0))
                largest = max(largest, abs(new))
                if divisor != 1:
                    divisor = greatest_common_divisor(abs(new), divisor)
        return max(divisor, (largest + MAX_COEFFICIENT - 1) // MAX_COEFFICIENT, 1)

    def _round(self, cut: RowSum, column: i64, divisor: i64) -> None:
        """Make a coefficient a multiple of the divisor, by adding a multiple of a bound."""
        point = self.point
        excess = cut.coefficients[column] % divisor
        # A coefficient that is only noise goes, even if the point is far from that bound.
        below = float(excess) * (point.rise(column) + 0.01)
        above = float(divisor - excess) * (point.room(column) + 0.01)
        if excess == 0 or below <= above:
            cut.add(column, -excess, point.origin(column, False))
        else:
            cut.add(column, divisor - excess, point.origin(column, True))

    def _keep(self, cut: Cut) -> bool:
        point = self.point
        violation = -float(cut.bound)
        magnitude = abs(violation)
        squares = 0.0
        for place in range(len(cut.columns)):
            column = cut.columns[place]
            coefficient = float(cut.coefficients[place])
            violation += coefficient * point.values[column]
            magnitude += abs(coefficient) * point.reaches[column]
            coefficient *= point.solver.units[column]
            squares += coefficient * coefficient
        cut.norm = math.sqrt(squares) + 1e-9
        cut.efficacy = violation / cut.norm
        if cut.efficacy < LEAST_EFFICACY or magnitude > MAX_MAGNITUDE:
            return False
        self.cuts.append(cut)
        return True

    def activate_best(self, entries: i64) -> bool:
        """Add cuts with about so many coefficients in all; False if there is none."""
        point = self.point
        keys = vec[i64]()
        for cut in self.cuts:
            merit = min(cut.efficacy, 1e3) / math.sqrt(math.sqrt(float(len(cut.columns) + 10)))
            keys = append(keys, -int(1e9 * merit))
        order = indices(len(keys))
        point.work += sort_by_key(order, len(keys), keys)
        chosen = Lines()
        chosen.reset(point.width)
        cosines = SparseVector(len(keys))
        for number in order:
            cut = self.cuts[number]
            if entries > 0 and self._is_novel(cut, chosen, cosines):
                entries -= len(cut.columns)
                for place in range(len(cut.columns)):
                    chosen.add(cut.columns[place], number, self._direction(cut, place))
                self._activate(cut)
        return len(keys) > 0

    def _direction(self, cut: Cut, place: i64) -> float:
        unit = self.point.solver.units[cut.columns[place]]
        return float(cut.coefficients[place]) * unit / cut.norm

    def _is_novel(self, cut: Cut, chosen: Lines, cosines: SparseVector) -> bool:
        cosines.clear()
        for place in range(len(cut.columns)):
            cosines.add_line(self._direction(cut, place), chosen, cut.columns[place])
            self.point.work += 6 + chosen.length(cut.columns[place])
        for number in range(cosines.size):
            if cosines.values[cosines.indices[number]] > MAX_COSINE:
                return False
        return True

    def _activate(self, cut: Cut) -> None:
        program = self.point.program
        if cut.row == NONE:
            cut.row = program.height()
            for place in range(len(cut.columns)):
                program.add_entry(cut.columns[place], cut.coefficients[place])
            program.end_row(cut.bound, False)
            program.cuts += 1
        self.point.solver.activate(cut.row)
