"""The Dantzig-Wolfe relaxation, by column generation."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.booleans.blocks.diagrams.diagram import Diagram
from unanim.native.specialists.booleans.blocks.master import (
    INFINITE,
    Column,
    Master,
    unit_column,
)
from unanim.native.specialists.booleans.blocks.pricing import NO_PATH, Pricing
from unanim.native.specialists.booleans.program import UNLIMITED, BooleanProgram
from unanim.native.support.buffers import filled, floats
from unanim.native.support.randomness import Random

PERTURBATION: Final = 1e-6
JITTER: Final = 1e-5
"""Of the targets and of the costs, against stalling."""
ARTIFICIAL_COST: Final = 200.0
"""As a multiple of the largest cost of the program."""
SMOOTHING: Final = 0.6


@final
class Relaxation:
    """The master mixes whole solutions of the blocks. Its duals are smoothed toward the best
    prices so far (Wentges 1997), and only those prices' Lagrangian bound is trusted.
    """

    def __init__(
        self, program: BooleanProgram, links: vec[i64], diagrams: list[Diagram], random: Random
    ) -> None:
        self.program = program
        self.links = links
        self.random = random
        self.diagrams = diagrams
        self.pricing = Pricing(program, links, max([len(each.nodes) for each in diagrams]))
        self.link_of = filled(program.height(), NONE)
        self.sums = filled(len(links), 0)
        targets = vec[float]()
        for link in range(len(links)):
            self.link_of[links[link]] = link
            targets = append(targets, float(program.low[links[link]]))
        for _block in range(len(diagrams)):
            targets = append(targets, 1.0)
        for row in range(len(targets)):
            targets[row] += PERTURBATION * (random.fraction() - 0.5)
        self.master = Master(targets, ARTIFICIAL_COST * float(program.largest_cost()))
        for link in range(len(links)):
            self._add_slacks(link, links[link])
        self.best_prices = floats(len(links), 0.0)
        self.best_bound = -INFINITE
        """What those prices gave, since `restart`."""
        self.bound: i64 = -UNLIMITED

    def _add_slacks(self, link: i64, row: i64) -> None:
        program = self.program
        under = float(program.under_costs[row]) / float(program.under_steps[row])
        over = float(program.over_costs[row]) / float(program.over_steps[row])
        for sign, cost, room in (
            (1.0, under, program.low[row] - program.least[row]),
            (-1.0, 0.0, program.high[row] - program.low[row]),
            (-1.0, over, program.most[row] - program.high[row]),
        ):
            if room > 0:
                self.master.columns.append(unit_column(link, sign, cost, float(room)))

    def restart(self, bound: i64) -> None:
        """Begin on the present fixings, for which this bound is known."""
        self.bound = bound
        self.best_bound = -INFINITE

    def objective(self) -> float:
        """Of the master, which is at least the relaxation's."""
        return self.master.objective() + float(self.program.constant)

    def column_for(self, block: i64, path: vec[i64]) -> Column:
        program = self.program
        diagram = self.diagrams[block]
        sums = self.sums
        trues = vec[i64]()
        touched = vec[i64]()
        cost: i64 = 0
        for label in path:
            if label >= len(diagram.columns):
                cost += diagram.penalties[label - len(diagram.columns)]
                continue
            chosen = diagram.columns[label]
            trues = append(trues, chosen)
            cost += program.costs[chosen]
            for entry in range(program.column_starts[chosen], program.column_starts[chosen + 1]):
                link = self.link_of[program.column_rows[entry]]
                if link != NONE:
                    touched = append(touched, link)
                    sums[link] += program.column_coefficients[entry]
        rows = vec[i64]([len(self.links) + block])
        entries = floats(1, 1.0)
        for link in touched:
            if sums[link] != 0:
                rows = append(rows, link)
                entries = append(entries, float(sums[link]))
                sums[link] = 0
        column = Column(rows, entries, float(cost) + JITTER * self.random.fraction(), INFINITE)
        column.block = block
        column.trues = trues
        self.master.work += 200 + 20 * len(path)
        return column

    def generate(self) -> bool:
        """After the master is solved: raise the bound, and add columns. False if none gains."""
        # Finding a column again costs less than pricing it at every pivot.
        self.master.forget(3 * len(self.master.targets) // 2)
        duals = self.master.duals
        if self.best_bound > -INFINITE:
            prices = self.best_prices[:]
            for link in range(len(prices)):
                prices[link] += (1.0 - SMOOTHING) * (duals[link] - prices[link])
            if self._generate_at(prices):
                return True
        return self._generate_at(duals[: len(self.links)])

    def _generate_at(self, prices: vec[float]) -> bool:
        pricing = self.pricing
        total = pricing.set_prices(prices)
        has_gained = False
        for block in range(len(self.diagrams)):
            length = pricing.shortest(self.diagrams[block])
            if length == NO_PATH:
                self.bound = UNLIMITED
                return True
            total += length
            column = self.column_for(block, pricing.path)
            if self.master.reduced_cost(column) < -2.0 * JITTER:
                self.master.columns.append(column)
                has_gained = True
        self.bound = max(self.bound, -(-total // pricing.scale))
        if float(self.bound) > pricing.magnitude:
            self.bound = UNLIMITED
        if float(total) / float(pricing.scale) > self.best_bound:
            self.best_bound = float(total) / float(pricing.scale)
            self.best_prices = prices
        return has_gained

    def narrow(self, prices: vec[float], cutoff: i64) -> None:
        """Drop the arcs that these prices show to be in no solution below the cutoff."""
        pricing = self.pricing
        total = pricing.set_prices(prices)
        for diagram in self.diagrams:
            length = pricing.shortest(diagram)
            if length == NO_PATH:
                return
            total += length
        allowance = pricing.allowance(total, cutoff)
        self.diagrams = [pricing.narrowed(diagram, allowance) for diagram in self.diagrams]

    def bar_columns(self) -> None:
        """Bar just those that disagree with the fixings."""
        fixed = self.pricing.fixed
        needed = filled(len(self.diagrams), 0)
        for block in range(len(needed)):
            for chosen in self.diagrams[block].columns:
                if fixed[chosen] == 1:
                    needed[block] += 1
        for column in self.master.columns:
            if column.block != NONE:
                missing = needed[column.block]
                for chosen in column.trues:
                    if fixed[chosen] != NONE:
                        missing += i64(-1) if fixed[chosen] == 1 else len(fixed)
                column.upper = INFINITE if missing == 0 else 0.0
                self.master.work += 4 + len(column.trues)

    def shares(self) -> vec[float]:
        """The value of each of the program's columns in the master's solution."""
        shares = floats(self.program.width(), 0.0)
        for column in self.master.basis:
            for chosen in column.trues:
                shares[chosen] += self.master.values[column.place]
        return shares

    def leaders(self) -> list[Column | None]:
        """For each block, the solution that the master uses most."""
        values = self.master.values
        leaders: list[Column | None] = [None] * len(self.diagrams)
        for column in self.master.basis:
            if column.block != NONE:
                known = leaders[column.block]
                if known is None or values[column.place] > values[known.place]:
                    leaders[column.block] = column
        return leaders
