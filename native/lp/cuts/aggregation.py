"""Chooses the sums of rows that cuts are made from."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.cuts.knapsack import Knapsack
from unanim.native.lp.cuts.pool import Candidates
from unanim.native.lp.cuts.sums import RowSum, is_fractional
from unanim.native.lp.solver import WHOLE
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.randomness import Random
from unanim.native.support.sorting import sort_by_key

MAX_AGGREGATED: Final = 6
MAX_PATH: Final = 20
MAX_TABLEAU_ROWS: Final = 100
TABLEAU_MAGNITUDE: Final = float(1 << 54)
"""Multipliers are scaled up to this before they are rounded, which leaves room for the cut."""


@final
class Aggregator:
    def __init__(self, candidates: Candidates, random: Random) -> None:
        point = self.point = candidates.point
        self.candidates = candidates
        self.random = random
        self.total = RowSum(point)
        self.outflows = RowSum(point)
        self.knapsack = Knapsack(point)
        self.used = Stack()
        """The rows in `total`."""

    def round_tableau(self, work: i64) -> None:
        """Gomory's mixed-integer cuts (1960), of the most fractional columns."""
        point = self.point
        point.solver.simplex.prepare()
        columns = vec[i64]()
        keys = filled(point.width, 0)
        for column in range(point.width):
            is_basic = point.solver.simplex.positions[column] != NONE
            if is_basic and is_fractional(point.values[column]):
                columns = append(columns, column)
                doubt = abs(point.values[column] % 1.0 - 0.5) + 0.2 * self.random.fraction()
                keys[column] = int(1e6 * doubt) + (i64(point.span(column) > 1) << 20)
        sort_by_key(columns, len(columns), keys)
        limit = point.work + work
        for column in columns[:MAX_TABLEAU_ROWS]:
            if point.work < limit and self._load_tableau_row(column) and self.knapsack.round():
                self.candidates.offer(self.knapsack.cut)

    def _load_tableau_row(self, column: i64) -> bool:
        solver = self.point.solver
        solver.simplex.select_row(column)
        self.point.work += solver.simplex.take_work()
        places = solver.simplex.inverse_row.indices[: solver.simplex.inverse_row.size]
        multipliers = solver.simplex.inverse_row.values
        magnitude = 0.0
        for place in places:
            magnitude += abs(multipliers[place]) * solver.scales[place] * solver.magnitudes[place]
        if not 1e-9 < magnitude < TABLEAU_MAGNITUDE:
            return False
        self.total.reset(0)
        for place in places:
            multiple = multipliers[place] * solver.scales[place] * TABLEAU_MAGNITUDE / magnitude
            if solver.rows[place] != NONE and abs(multiple) >= 1.0:
                self.total.add_row(solver.rows[place], int(multiple))
        return self.knapsack.load(self.total, 1, False)

    def round_rows(self, row: i64) -> None:
        """Roundings and covers of a row, with others added to cancel columns far from any bound."""
        knapsack = self.knapsack
        self._begin(row, 1)
        for _step in range(MAX_AGGREGATED):
            has_found = False
            for sign in range(1, -2, -2):
                if knapsack.load(self.total, sign, True):
                    has_rounding = knapsack.round() and self.candidates.offer(knapsack.cut)
                    has_cover = knapsack.cover() and self.candidates.offer(knapsack.cut)
                    has_found = has_found or has_rounding or has_cover
            if has_found or not self._extend(False):
                return

    def follow_path(self, row: i64, sign: i64) -> None:
        """The fixed-charge path inequality of Van Roy and Wolsey (1987), as in lot sizing.

        Each step adds a row, and the inflows that it brings. If the last inflow that is switched
        on came at some step, all inflows so far are within that step's demand and the outflows.
        """
        point = self.point
        total = self.total
        cut = self.knapsack.cut
        cut.reset(0)
        self.outflows.reset(0)
        inflows: dict[int, int] = {}
        self._begin(row, sign)
        for _step in range(MAX_PATH):
            for known, weight in inflows.items():
                if total.coefficients[known] < weight:
                    total.reset(-1)
            demand = self._demand()
            if demand >= 0:
                self._add_inflows(demand, inflows, cut)
            if not self._extend(True):
                break
        for place in range(self.outflows.terms.size):
            term = self.outflows.terms.items[place]
            cut.add(term, self.outflows.coefficients[term], point.origin(term, False))
        if inflows and self.outflows.is_exact():
            self.candidates.offer(cut)

    def _demand(self) -> i64:
        """The bound of the sum, with each term counted from its lower bound."""
        total = self.total
        demand = total.bound
        for place in range(total.terms.size):
            term = total.terms.items[place]
            demand -= total.coefficients[term] * self.point.origin(term, False)
        self.point.work += 40 + 8 * total.terms.size
        return demand if total.is_exact() else i64(-1)

    def _add_inflows(self, demand: i64, inflows: dict[int, int], cut: RowSum) -> None:
        point = self.point
        total = self.total
        count = len(inflows)
        for place in range(total.terms.size):
            term = total.terms.items[place]
            weight = total.coefficients[term]
            switch = point.switches[term] if term < point.width and weight > 0 else i64(NONE)
            if switch == NONE or term in inflows:
                continue
            if float(weight) * point.rise(term) > float(demand) * point.truth(switch) + WHOLE:
                inflows[term] = weight
                cut.add(term, weight, point.origin(term, False))
                is_negated = switch & 1 == 1
                origin = point.origin(switch >> 1, is_negated)
                cut.add(switch >> 1, demand if is_negated else -demand, origin)
        for place in range(total.terms.size if len(inflows) > count else i64(0)):
            term = total.terms.items[place]
            self.outflows.add(
                term, min(total.coefficients[term] - self.outflows.coefficients[term], 0), 0
            )

    def _begin(self, row: i64, sign: i64) -> None:
        self.total.reset(0)
        self.total.add_row(row, sign)
        self.used.clear()
        self.used.push(row)

    def _extend(self, is_path: bool) -> bool:
        """Cancel the column that would weaken a cut most, by a tight row of the model."""
        point = self.point
        total = self.total
        chosen: i64 = NONE
        chosen_row: i64 = NONE
        best = WHOLE
        for place in range(total.terms.size):
            column = total.terms.items[place]
            if column >= point.width or point.span(column) < 2:
                continue
            loss = abs(float(total.coefficients[column])) * point.distances[column]
            if is_path:
                is_inflow = point.switches[column] != NONE
                loss = 0.0 if is_inflow else float(total.coefficients[column]) * point.rise(column)
            row = self._row_for(column) if loss > best else i64(NONE)
            if row != NONE:
                best = loss
                chosen = column
                chosen_row = row
        point.work += 4 * total.terms.size
        if chosen != NONE:
            total.eliminate(chosen, chosen_row)
            self.used.push(chosen_row)
        return chosen != NONE and total.is_exact()

    def _row_for(self, column: i64) -> i64:
        point = self.point
        program = point.program
        holders = point.solver.simplex.columns
        chosen: i64 = NONE
        best = 0.0
        for entry in range(holders.starts[column], holders.ends[column]):
            row = point.solver.rows[holders.indices[entry]]
            is_free = row < program.first_cut() and row != point.bounding_rows[column]
            for place in range(self.used.size):
                is_free = is_free and self.used.items[place] != row
            if is_free and point.slack(row) < WHOLE:
                merit = (1.0 + self.random.fraction()) / float(program.length(row))
                if merit > best:
                    best = merit
                    chosen = row
        point.work += 8 * holders.length(column)
        return chosen
