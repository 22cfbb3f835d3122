"""A dual simplex method for small linear programs whose coefficients count occurrences."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.settings import Settings
from unanim.native.specialists.tours.bounds.inverse import TINY, Inverse
from unanim.native.support.buffers import Stack, filled

OPTIMAL: Final = 0
CUT_OFF: Final = 1
UNFINISHED: Final = 2

FEASIBLE: Final = 1e-6
DUAL_FEASIBLE: Final = 1e-8
MIN_PIVOT: Final = 1e-6
PIVOTS_PER_REFRESH: Final = 3000


@final
class Simplex:
    """Minimises `cost . x` for bounded `x`, where each row is `sum(members) + slack = target`.

    A member that is listed twice has the coefficient 2. In the first few rows, each variable may
    also have any weight. Leaving variables are chosen by steepest
    edge (Forrest and Goldfarb 1992), entering ones by the test of Harris (1973). Its results are
    approximate, and serve only to suggest multipliers and branches.
    """

    def __init__(self) -> None:
        self.inverse = Inverse()
        self.objective = 0.0
        self.work: i64 = 0
        self.pivots: i64 = 0
        self.ray_step = 0.0
        """If no solution exists, how far along `inverse.row` the duals pass the cut-off."""
        # These are indexed by variable; slacks are variables too.
        self.costs = vec[float]()
        self.lowers = vec[float]()
        self.uppers = vec[float]()
        self.values = vec[float]()
        self.reduced = vec[float]()
        self.positions = vec[i64]()
        self.rows_of = vec[vec[i64]]()
        self.weights_of = vec[vec[float]]()
        self.weighted_rows: i64 = 0
        self.rates = vec[float]()
        """The entries of the pivot row, which are 0 between pivots."""
        # These are indexed by row.
        self.members = vec[vec[i64]]()
        self.slacks = vec[i64]()
        self.targets = vec[float]()

        self.basis = vec[i64]()
        self.touched = Stack()
        self.eligible = Stack()
        self.free_rows = Stack()

    def dual(self, row: i64) -> float:
        dual = -self.reduced[self.slacks[row]]
        return dual if self.ray_step == 0.0 else dual + self.ray_step * self.inverse.row[row]

    def surplus(self, row: i64) -> float:
        return -self.values[self.slacks[row]]

    def add_column(
        self, cost: float, rows: vec[i64], weights: vec[float], lower: float, upper: float
    ) -> i64:
        variable = self._new_variable(cost, rows)
        self.weights_of[variable] = weights
        self.weighted_rows = max(self.weighted_rows, len(weights))
        for row in range(len(weights)):
            self.reduced[variable] += weights[row] * self.reduced[self.slacks[row]]
        for row in rows:
            self.members[row] = append(self.members[row], variable)
            self.reduced[variable] += self.reduced[self.slacks[row]]
        self.set_bounds(variable, lower, upper)
        return variable

    def add_row(self, members: vec[i64], target: float, max_surplus: float) -> i64:
        """Require that the sum is from `target` to `target + max_surplus`."""
        row = self.free_rows.pop() if self.free_rows.size > 0 else self._new_row()
        slack = self.slacks[row]
        self.members[row] = append(members, slack)
        self.targets[row] = target
        self.lowers[slack] = -max_surplus
        basic = self.touched
        for variable in members:
            self.rows_of[variable] = append(self.rows_of[variable], row)
            target -= self.values[variable]
            if self.positions[variable] != NONE:
                basic.push(self.positions[variable])
        self.values[slack] = target
        self.inverse.set_slack_row(self.positions[slack], row, basic)
        basic.clear()
        return row

    def remove_row(self, row: i64) -> None:
        """Empty a row that has a surplus, and keep it for later use."""
        slack = self.slacks[row]
        for variable in self.members[row]:
            if variable != slack:
                self.rows_of[variable] = without(self.rows_of[variable], row)
        self.work += 20 * len(self.members[row])
        self.members[row] = vec[i64]([slack])
        self.targets[row] = 0.0
        self.values[slack] = 0.0
        self.inverse.set_slack_row(self.positions[slack], row, self.touched)
        self.free_rows.push(row)

    def set_bounds(self, variable: i64, lower: float, upper: float) -> None:
        self.lowers[variable] = lower
        self.uppers[variable] = upper
        if self.positions[variable] != NONE:
            return
        reduced = self.reduced[variable]
        is_high = reduced < 0.0 if abs(reduced) > DUAL_FEASIBLE else self.values[variable] >= upper
        change = (upper if is_high else lower) - self.values[variable]
        if change != 0.0:
            self._load_column(variable)
            self._shift(variable, change)

    def solve(self, cutoff: float, max_pivots: i64) -> i64:
        """Pivot until the solution is `OPTIMAL`, or its objective is past the cut-off."""
        self.ray_step = 0.0
        for _step in range(max_pivots):
            if self.objective > cutoff:
                return CUT_OFF
            position = self._choose_leaving()
            if position == NONE:
                return OPTIMAL
            if not self._pivot(position, cutoff):
                return CUT_OFF
        return UNFINISHED

    def probe(self, variable: i64, value: float, cutoff: float, max_pivots: i64) -> float:
        """An estimate of the objective with a free basic variable fixed. Nothing changes."""
        objective = self.objective
        pivots = self.pivots
        values = self.values[:]
        reduced = self.reduced[:]
        positions = self.positions[:]
        basis = self.basis[:]
        lower = self.lowers[variable]
        upper = self.uppers[variable]
        self.inverse.freeze()
        self.set_bounds(variable, value, value)
        estimate = cutoff if self.solve(cutoff, max_pivots) == CUT_OFF else self.objective
        self.inverse.thaw()
        self.work += len(values)
        self.objective = objective
        self.pivots = pivots
        self.values = values
        self.reduced = reduced
        self.positions = positions
        self.basis = basis
        self.lowers[variable] = lower
        self.uppers[variable] = upper
        self.ray_step = 0.0
        return estimate

    def take_work(self) -> i64:
        work = self.work + self.inverse.work
        self.work = self.inverse.work = 0
        return work

    def refresh_if_due(self, settings: Settings) -> None:
        """Compute everything anew from the basis, so that rounding errors do not build up."""
        if self.pivots < PIVOTS_PER_REFRESH + 2 * len(self.basis):
            return
        self.pivots = 0
        self._invert_basis(settings)
        inverse = self.inverse
        self.reduced = self.costs[:]
        self.objective = 0.0
        residuals = self.targets[:]
        for variable in range(len(self.costs)):
            if self.positions[variable] != NONE:
                self.values[variable] = 0.0
            self.objective += self.costs[variable] * self.values[variable]
            for row in self.rows_of[variable]:
                residuals[row] -= self.values[variable]
            for row in range(len(self.weights_of[variable])):
                residuals[row] -= self.weights_of[variable][row] * self.values[variable]
        for row in range(len(self.basis)):
            self._load_column(self.slacks[row])
            dual = 0.0
            for place in range(inverse.column_size):
                position = inverse.column_places[place]
                dual += self.costs[self.basis[position]] * inverse.column[position]
                self.values[self.basis[position]] += residuals[row] * inverse.column[position]
            self.objective += dual * residuals[row]
            for variable in self.members[row]:
                self.reduced[variable] -= dual
            self._add_weights(self.reduced, row, -dual)
        for variable in range(len(self.costs)):
            if self.positions[variable] != NONE:
                self.reduced[variable] = 0.0
            self.set_bounds(variable, self.lowers[variable], self.uppers[variable])

    def _invert_basis(self, settings: Settings) -> None:
        """Pivot the basis into an identity matrix; a column that would make it singular leaves."""
        inverse = self.inverse
        inverse.reset()
        wanted = self.basis
        old_positions = self.positions
        self.basis = self.slacks[:]
        self.positions = filled(len(self.costs), NONE)
        for row in range(len(self.basis)):
            self.positions[self.slacks[row]] = row
        for variable in wanted:
            if self.positions[variable] != NONE:
                continue
            self._load_column(variable)
            best: i64 = NONE
            largest = MIN_PIVOT
            for place in range(inverse.column_size):
                position = inverse.column_places[place]
                size = abs(inverse.column[position])
                if size > largest and old_positions[self.basis[position]] == NONE:
                    best = position
                    largest = size
            if best != NONE:
                settings.checkpoint()
                inverse.load_row(best)
                self._exchange(best, variable)

    def _load_column(self, variable: i64) -> None:
        self.inverse.load_column(self.rows_of[variable], self.weights_of[variable])

    def _add_weights(self, totals: vec[float], row: i64, factor: float) -> None:
        if row < self.weighted_rows:
            weights_of = self.weights_of
            for variable in range(len(totals)):
                if row < len(weights_of[variable]):
                    totals[variable] += factor * weights_of[variable][row]
            self.work += 2 * len(totals)

    def _new_variable(self, cost: float, rows: vec[i64]) -> i64:
        self.costs = append(self.costs, cost)
        self.lowers = append(self.lowers, 0.0)
        self.uppers = append(self.uppers, 0.0)
        self.values = append(self.values, 0.0)
        self.reduced = append(self.reduced, cost)
        self.rates = append(self.rates, 0.0)
        self.positions = append(self.positions, NONE)
        self.rows_of = append(self.rows_of, rows)
        self.weights_of = append(self.weights_of, vec[float]())
        return len(self.costs) - 1

    def _new_row(self) -> i64:
        row = len(self.basis)
        slack = self._new_variable(0.0, vec[i64]([row]))
        self.positions[slack] = row
        self.basis = append(self.basis, slack)
        self.slacks = append(self.slacks, slack)
        self.targets = append(self.targets, 0.0)
        self.members = append(self.members, vec[i64]())
        self.inverse.grow()
        return row

    def _choose_leaving(self) -> i64:
        basis = self.basis
        values = self.values
        lowers = self.lowers
        uppers = self.uppers
        weights = self.inverse.weights
        best: i64 = NONE
        steepest = 0.0
        for position in range(len(basis)):
            variable = basis[position]
            excess = lowers[variable] - values[variable]
            if excess <= FEASIBLE:
                excess = values[variable] - uppers[variable]
            if excess > FEASIBLE and excess * excess > steepest * weights[position]:
                best = position
                steepest = excess * excess / (abs(weights[position]) + TINY)
        self.work += len(basis)
        return best

    def _pivot(self, position: i64, cutoff: float) -> bool:
        """Move a basic variable to the bound that it violates; False if nothing can."""
        leaving = self.basis[position]
        is_high = self.values[leaving] > self.uppers[leaving]
        bound = self.uppers[leaving] if is_high else self.lowers[leaving]
        excess = self.values[leaving] - bound
        self.inverse.load_row(position)
        self._load_rates()
        entering = self._choose_entering(1.0 if is_high else -1.0)
        if entering == NONE:
            self._step_duals(0.0)
            self.ray_step = 2.0 * (cutoff + 1.0 - self.objective) / excess
            return False
        rate = self.rates[entering]
        step = self.reduced[entering] / rate
        self._load_column(entering)
        self._shift(entering, excess / rate)
        self._step_duals(step)
        self.reduced[leaving] = -step
        self.reduced[entering] = 0.0
        self.values[leaving] = bound
        self._exchange(position, entering)
        self.pivots += 1
        return True

    def _load_rates(self) -> None:
        inverse = self.inverse
        rates = self.rates
        touched = self.touched
        for place in range(inverse.row_size):
            row = inverse.row_places[place]
            factor = inverse.row[row]
            members = self.members[row]
            self.work += 4 + len(members)
            for variable in members:
                rates[variable] += factor
            self._add_weights(rates, row, factor)
        positions = self.positions
        for variable in range(len(rates)):
            if abs(rates[variable]) > TINY and positions[variable] == NONE:
                touched.push(variable)
            else:
                rates[variable] = 0.0
        self.work += len(rates) + 3 * touched.size

    def _choose_entering(self, sign: float) -> i64:
        """Of the variables whose reduced cost reaches 0 about first, the one of largest rate."""
        rates = self.rates
        reduced = self.reduced
        values = self.values
        touched = self.touched.items
        eligible = self.eligible
        limit = 1e300
        for place in range(self.touched.size):
            variable = touched[place]
            rate = sign * rates[variable]
            if rate > MIN_PIVOT and values[variable] < self.uppers[variable] - 0.5:
                room = reduced[variable]
            elif rate < -MIN_PIVOT and values[variable] > self.lowers[variable] + 0.5:
                room = -reduced[variable]
            else:
                continue
            if room <= limit * abs(rate):
                eligible.push(variable)
                reach = ((room if room > 0.0 else 0.0) + DUAL_FEASIBLE) / abs(rate)
                limit = reach if reach < limit else limit
        best: i64 = NONE
        largest = 0.0
        while eligible.size > 0:
            variable = eligible.pop()
            rate = sign * rates[variable]
            if abs(rate) > largest and reduced[variable] / rate <= limit:
                best = variable
                largest = abs(rate)
        return best

    def _step_duals(self, step: float) -> None:
        rates = self.rates
        reduced = self.reduced
        touched = self.touched.items
        for place in range(self.touched.size):
            variable = touched[place]
            reduced[variable] -= step * rates[variable]
            rates[variable] = 0.0
        self.touched.clear()

    def _shift(self, variable: i64, change: float) -> None:
        """Move a non-basic variable, whose column is loaded, and the basic ones with it."""
        inverse = self.inverse
        values = self.values
        for place in range(inverse.column_size):
            position = inverse.column_places[place]
            values[self.basis[position]] -= change * inverse.column[position]
        values[variable] += change
        self.objective += change * self.reduced[variable]

    def _exchange(self, position: i64, entering: i64) -> None:
        self.positions[self.basis[position]] = NONE
        self.positions[entering] = position
        self.basis[position] = entering
        self.inverse.exchange(position)


def without(items: vec[i64], unwanted: i64) -> vec[i64]:
    kept = vec[i64](capacity=len(items))
    for item in items:
        if item != unwanted:
            kept = append(kept, item)
    return kept
