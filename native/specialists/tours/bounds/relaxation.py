"""The linear relaxation of shortest routes, and the exact bound that its multipliers give."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.simplex.dual import INFEASIBLE, OPTIMAL, UNSOLVED, Simplex
from unanim.native.lp.solver import WHOLE
from unanim.native.settings import Settings
from unanim.native.specialists.tours.bounds.cuts import Cut, EdgeBudget
from unanim.native.specialists.tours.bounds.support import ONE
from unanim.native.specialists.tours.graph import Shortlists
from unanim.native.support.buffers import Stack, filled, padded_lists
from unanim.native.support.randomness import Random

FREE: Final = 0
UNUSED: Final = 1
USED: Final = 2

NOISE: Final = 0.02
"""What random costs, which break ties between bases, may add to a whole tour."""
MAX_SCALE: Final = 1 << 24
MAX_SCALED_SUM: Final = 2.0**61
STEP_WORK: Final = 1 << 19
SPARE_ROWS: Final = 200
STEPS_PER_NODE: Final = 20
"""Far more than is needed, unless rounding errors make the simplex method cycle."""
SMALL_GAIN: Final = 0.03
MAX_IDLE_ROUNDS: Final = 2


class CutFinder:
    def find(self, relaxation: "Relaxation", longest: i64) -> list[Cut]:
        """Cuts that the relaxation's solution violates. It adds its work to the relaxation's."""
        raise NotImplementedError


@final
class Relaxation:
    """Chooses the cheapest edges that give each node its degree, where a loop counts twice. An edge
    of negative cost is always used, and free. Cuts and edges enter the program as they are needed.

    Floating point only proposes multipliers. They are rounded to multiples of `1 / scale`, and
    `bound` and `reduced` follow from them in integers, so that for every tour
    `scale * length >= bound + the |reduced| of each free edge that goes against its sign`.
    """

    def __init__(
        self,
        degrees: vec[i64],
        tails: vec[i64],
        heads: vec[i64],
        costs: vec[i64],
        budgets: list[EdgeBudget],
        finder: CutFinder,
        random: Random,
        settings: Settings,
    ) -> None:
        self.settings = settings
        self.degrees = degrees
        self.size: i64 = len(degrees)
        self.random = random
        self.simplex = Simplex()
        self.finder = finder
        self.budgets = budgets
        self.first_node_row: i64 = len(budgets)
        """The budgets have the first rows."""
        self.work: i64 = 0
        # These are indexed by edge. Edges with the same tail should be next to one another.
        self.tails = tails
        self.heads = heads
        self.costs = costs
        self.states = filled(len(tails), FREE)
        self.reduced = filled(len(tails), 0)
        self.columns = filled(len(tails), NONE)

        self.core = Stack()
        """The edges that have a column."""
        self.core_at = padded_lists(vec[vec[i64]](), self.size)
        self.cuts: dict[int, Cut] = {}
        """By their rows, which come last."""
        self.set_rows = vec[i64]()
        self.sets_at = padded_lists(vec[vec[i64]](), self.size)
        """For each node, the sets of cuts that hold it, as places in `set_rows`."""
        self.marks = filled(self.size, 0)

        self.ray_step = 0.0
        """If the program has no solution, how far along its ray the duals pass the cut-off."""
        self.scale: i64 = 1
        self.bound: i64 = 0
        self.dearest: i64 = 0
        self.steps_left: i64 = 0
        self.patience: i64 = 0
        self.last_objective = 0.0
        self.is_priced = False
        self.tries: i64 = 0
        for budget in budgets:
            limit = float(budget.limit) / budget.unit
            span = abs(limit) + float(2 * self.size)
            self.simplex.add_row(limit - span, limit)
        for degree in degrees:
            self.simplex.add_row(float(degree), float(degree))
        for edge in range(len(tails)):
            cost = costs[edge]
            self.dearest = max(self.dearest, cost)
            if cost < 0:
                self.set_state(edge, USED)

    def least_length(self) -> i64:
        return -(-self.bound // self.scale)

    def value(self, edge: i64) -> float:
        column = self.columns[edge]
        return 0.0 if column == NONE else self.simplex.values[column]

    def take_work(self) -> i64:
        work = self.work + self.simplex.take_work()
        self.work = 0
        return work

    def set_state(self, edge: i64, state: i64) -> None:
        self.states[edge] = state
        if self.columns[edge] != NONE:
            self.simplex.set_bounds(self.columns[edge], lower_of(state), upper_of(state))
        elif state == USED:
            self.admit(edge)

    def admit(self, edge: i64) -> None:
        """Give an edge a column, unless it has one."""
        if self.columns[edge] != NONE:
            return
        tail = self.tails[edge]
        head = self.heads[edge]
        rows: list[int] = [self.first_node_row + tail, self.first_node_row + head]
        for side in range(2):
            inside = self.sets_at[head if side else tail]
            outside = self.sets_at[tail if side else head]
            for number in inside:
                if number not in outside:
                    rows.append(self.set_rows[number])
        noise = NOISE * self.random.fraction() / float(self.size)
        column = self.columns[edge] = self.simplex.add_column(
            float(max(self.costs[edge], 0)) + noise
        )
        for row, budget in enumerate(self.budgets):
            self.simplex.add_entry(row, column, float(budget.weights[edge]) / budget.unit)
        for row in sorted(rows):
            self.simplex.add_entry(row, column, 1.0)
        self.set_state(edge, self.states[edge])
        self._list_in_core(edge)
        self.work += 100

    def _list_in_core(self, edge: i64) -> None:
        self.core.push(edge)
        self.core_at[self.tails[edge]] = append(self.core_at[self.tails[edge]], edge)
        self.core_at[self.heads[edge]] = append(self.core_at[self.heads[edge]], edge)

    def _add_cut(self, cut: Cut) -> None:
        marks = self.marks
        limit = float(cut.limit)
        least = -1.0 if cut.is_ceiling else limit
        row = self.simplex.add_row(
            least, limit if cut.is_ceiling else limit + float(2 * self.size * len(cut.sets))
        )
        for column in cut.columns:
            self.simplex.add_entry(row, column, 1.0)
        for nodes in cut.sets:
            for node in nodes:
                marks[node] = 1
            for node in nodes:
                for edge in self.core_at[node]:
                    if marks[self.tails[edge]] != marks[self.heads[edge]]:
                        self.simplex.add_entry(row, self.columns[edge], 1.0)
            for node in nodes:
                marks[node] = 0
            self.work += 20 * len(nodes)
        self.cuts[row] = cut
        self._index_sets(row, cut)

    def affordable_edges(self, longest: i64) -> vec[i64]:
        """The edges that a solution of at most this length may have."""
        gap = longest * self.scale - self.bound
        edges = vec[i64]()
        for edge in range(len(self.tails)):
            if self.reduced[edge] <= gap or self.costs[edge] < 0:
                edges = append(edges, edge)
        return edges

    def keep_only(self, edges: vec[i64]) -> None:
        """Forget all other edges, and number these anew."""
        for place in range(self.core.size):
            self.simplex.set_bounds(self.columns[self.core.items[place]], 0.0, 0.0)
        self.tails = picked(self.tails, edges)
        self.heads = picked(self.heads, edges)
        self.costs = picked(self.costs, edges)
        for budget in self.budgets:
            budget.weights = picked(budget.weights, edges)
        self.states = picked(self.states, edges)
        self.reduced = picked(self.reduced, edges)
        self.columns = picked(self.columns, edges)
        self.core.clear()
        self.core_at = padded_lists(vec[vec[i64]](), self.size)
        for edge in range(len(edges)):
            if self.columns[edge] != NONE:
                self._list_in_core(edge)
                self.set_state(edge, self.states[edge])

    def begin(self, patience: i64, tries: i64) -> None:
        """Start on new states; look for further cuts until `patience` rounds have gained little."""
        self.patience = patience
        self.tries = tries
        self.steps_left = STEPS_PER_NODE * self.size
        self.last_objective = -1.0

    def advance(self, longest: i64) -> bool:
        """Take one short step. True once `bound` is final, or rules out lengths up to `longest`."""
        simplex = self.simplex
        status = simplex.solve(cutoff_for(longest), STEP_WORK)
        self.ray_step = 0.0
        if status == INFEASIBLE:
            shortfall = cutoff_for(longest) + 1.0 - simplex.objective
            self.ray_step = 2.0 * simplex.ray_sign * shortfall / max(simplex.ray_slope, WHOLE)
        self.steps_left -= 1
        is_overdue = self.steps_left < 0
        if status == UNSOLVED and not is_overdue:
            return False
        if status == OPTIMAL and not is_overdue and self._add_violated_cuts(longest):
            return False
        self._compute_bound()
        if is_overdue or self.least_length() > longest:
            return True
        if self._admit_promising_edges():
            return False
        was_priced = self.is_priced
        self.is_priced = True
        return was_priced

    def take_stock(self) -> None:
        """Between steps, bring `bound` up to date, and admit the edges that hold it down."""
        self._compute_bound()
        self._admit_promising_edges()

    def _add_violated_cuts(self, longest: i64) -> bool:
        cuts = self.finder.find(self, longest)
        if not cuts:
            return False
        self._drop_idle_cuts()
        cuts = cuts[: self.size + SPARE_ROWS - len(self.cuts)]
        for cut in cuts:
            self._add_cut(cut)
            self.settings.pace(self.size)
        return len(cuts) > 0

    def is_still_gaining(self, longest: i64) -> bool:
        objective = self.simplex.objective
        gap = min(float(longest + 1) - objective, 0.01 * objective)
        if objective - self.last_objective < SMALL_GAIN * gap:
            self.patience -= 1
        self.last_objective = objective
        return self.patience > 0

    def _drop_idle_cuts(self) -> None:
        idle: list[int] = []
        for row, cut in self.cuts.items():
            cut.idle_rounds = i64(0) if self.simplex.is_tight(row) else cut.idle_rounds + 1
            if cut.idle_rounds > MAX_IDLE_ROUNDS:
                idle.append(row)
        if 8 * len(idle) <= len(self.cuts):
            return
        for row in idle:
            del self.cuts[row]
            self.simplex.remove_row(row)
        self.set_rows = vec[i64]()
        self.sets_at = padded_lists(vec[vec[i64]](), self.size)
        for row, cut in self.cuts.items():
            self._index_sets(row, cut)

    def _index_sets(self, row: i64, cut: Cut) -> None:
        for nodes in cut.sets:
            for node in nodes:
                self.sets_at[node] = append(self.sets_at[node], len(self.set_rows))
            self.set_rows = append(self.set_rows, row)
            self.work += 5 * len(nodes)

    def _dual(self, row: i64) -> float:
        dual = -self.simplex.multiplier(row)
        if self.ray_step != 0.0:
            dual -= self.ray_step * self.simplex.inverse_row.values[row]
        return dual

    def _scaled_multipliers(self) -> vec[i64]:
        """Choose a scale at which no sum of `_compute_bound` can overflow, and round to it."""
        rows = len(self.simplex.slacks)
        largest = float(self.dearest) + 1.0
        first = self.first_node_row
        for row in range(first):
            budget = self.budgets[row]
            reach = budget.unit + abs(float(budget.limit))
            largest += reach * abs(self._dual(row)) / budget.unit
        for node in range(self.size):
            largest += float(self.degrees[node] + 1) * (abs(self._dual(first + node)) + 1.0)
        for row, cut in self.cuts.items():
            largest += float(4 * len(cut.sets) + 2 + cut.limit) * (abs(self._dual(row)) + 1.0)
        room = MAX_SCALED_SUM / (largest * float(len(self.tails) + 1))
        multipliers = filled(rows, 0)
        self.scale = 1
        if room >= 1.0:
            self.scale = int(min(room, float(MAX_SCALE)))
            for row in range(first):
                price = self._dual(row) * float(self.scale) / self.budgets[row].unit
                multipliers[row] = min(int(price), 0)
            for row in range(first, first + self.size):
                multipliers[row] = round(self._dual(row) * float(self.scale))
            for row, cut in self.cuts.items():
                multiplier: i64 = round(self._dual(row) * float(self.scale))
                if (multiplier < 0) == cut.is_ceiling:
                    multipliers[row] = multiplier
        return multipliers

    def _compute_bound(self) -> None:
        multipliers = self._scaled_multipliers()
        set_rows = self.set_rows
        bound: i64 = 0
        for row in range(self.first_node_row):
            bound += self.budgets[row].limit * multipliers[row]
        column_charges = filled(len(self.simplex.costs), 0)
        has_other_rows = self.first_node_row > 0
        for row, cut in self.cuts.items():
            bound += cut.limit * multipliers[row]
            for column in cut.columns:
                column_charges[column] += multipliers[row]
                has_other_rows = True
        # An edge pays for every set at either end, and gets back those that hold both ends.
        charges = multipliers[self.first_node_row : self.first_node_row + self.size]
        paying = vec[vec[i64]](capacity=self.size)
        for node in range(self.size):
            bound += self.degrees[node] * charges[node]
            numbers = vec[i64](capacity=len(self.sets_at[node]))
            for number in self.sets_at[node]:
                if multipliers[set_rows[number]] > 0:
                    charges[node] += multipliers[set_rows[number]]
                    numbers = append(numbers, number)
            paying = append(paying, numbers)
        refunds = filled(len(set_rows), 0)
        tail: i64 = 0
        work = 30 * self.size
        for edge in range(len(self.tails)):
            if edge == 0 or self.tails[edge] != tail:
                for number in paying[tail]:
                    refunds[number] = 0
                tail = self.tails[edge]
                for number in paying[tail]:
                    refunds[number] = 2 * multipliers[set_rows[number]]
            head = self.heads[edge]
            cost = max(self.costs[edge], 0)
            reduced = cost * self.scale - charges[tail] - charges[head]
            if has_other_rows:
                reduced -= self._other_charges(edge, multipliers, column_charges)
            numbers = paying[head]
            for number in numbers:
                reduced += refunds[number]
            work += 4 + (len(numbers) >> 1)
            self.reduced[edge] = reduced
            if self.states[edge] == USED or (reduced < 0 and self.states[edge] == FREE):
                bound += reduced
        self.bound = bound
        self.work += work

    def _other_charges(self, edge: i64, multipliers: vec[i64], column_charges: vec[i64]) -> i64:
        """What an edge pays to budgets, and to the cuts that list its column."""
        column = self.columns[edge]
        charge = i64(0) if column == NONE else column_charges[column]
        for row in range(self.first_node_row):
            charge += self.budgets[row].weights[edge] * multipliers[row]
        return charge

    def _admit_promising_edges(self) -> bool:
        """Give columns to a few edges at each node that would lower the objective."""
        threshold = -(self.scale >> 10)
        shortlists = Shortlists(self.size, 2)
        for edge in range(len(self.tails)):
            reduced = self.reduced[edge]
            if reduced < threshold and self.states[edge] == FREE and self.columns[edge] == NONE:
                shortlists.offer(self.tails[edge], edge, reduced)
                shortlists.offer(self.heads[edge], edge, reduced)
        before = self.core.size
        for edge in shortlists.items:
            if edge != NONE:
                self.admit(edge)
        return self.core.size > before

    def ranked_edges(self, width: i64) -> Shortlists:
        """For each node, the neighbours that the solution uses most or finds cheapest."""
        shortlists = Shortlists(self.size, width)
        for edge in range(len(self.tails)):
            tail = self.tails[edge]
            head = self.heads[edge]
            if self.costs[edge] >= 0:
                value = self.value(edge)
                key = max(self.reduced[edge], 0)
                if value > WHOLE:
                    key = -round(value * ONE)
                shortlists.offer(tail, head, key)
                shortlists.offer(head, tail, key)
        self.work += 3 * len(self.tails)
        return shortlists


def picked(items: vec[i64], places: vec[i64]) -> vec[i64]:
    return vec[i64]([items[place] for place in places])


def cutoff_for(longest: i64) -> float:
    """An objective past this is, without its noise, still more than `longest`."""
    return float(longest) + 3.0 * NOISE


def lower_of(state: i64) -> float:
    return 1.0 if state == USED else 0.0


def upper_of(state: i64) -> float:
    return 0.0 if state == UNUSED else 1.0
