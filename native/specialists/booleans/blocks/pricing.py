"""Shortest paths of the blocks under prices for the links, and the bound that they give."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.booleans.blocks.diagrams.diagram import DEAD, MAX_LABELS, Diagram
from unanim.native.specialists.booleans.program import UNLIMITED, BooleanProgram
from unanim.native.support.buffers import filled

ROOM: Final = float(1 << 46)
"""The most that all scaled costs add up to."""
FORCE: Final = 1 << 48
"""What a fixed column costs or gains, so that the shortest path respects it if any can."""
FINEST_SCALE: Final = float(1 << 20)
NO_PATH: Final = 1 << 61


@final
class Pricing:
    """The Lagrangian relaxation of the links. Prices are rounded to whole multiples of
    `1 / scale`, and all sums are exact, so the bound holds whatever the prices are.
    """

    def __init__(self, program: BooleanProgram, links: vec[i64], largest: i64) -> None:
        self.program = program
        self.links = links
        self.fixed = filled(program.width(), NONE)
        self.scale: i64 = 1
        self.costs = filled(program.width(), 0)
        """Scaled, and less the prices of the column's entries in links."""
        self.label_costs = filled(MAX_LABELS, 0)
        self.distances = filled(largest, 0)
        self.spare = filled(largest, 0)
        self.path = vec[i64]()
        self.forced: i64 = 0
        self.work: i64 = 0
        self.magnitude = abs(float(program.constant)) + 1.0
        for cost in program.costs:
            self.magnitude += abs(float(cost))
        for row in range(program.height()):
            self.magnitude += float(program.penalty(row, program.least[row]))
            self.magnitude += float(program.penalty(row, program.most[row]))
        self.reaches = vec[float]()
        for row in links:
            reach = abs(float(program.least[row])) + abs(float(program.most[row]))
            for entry in range(program.starts[row], program.starts[row + 1]):
                reach += abs(float(program.coefficients[entry]))
            self.reaches = append(self.reaches, reach)

    def set_prices(self, prices: vec[float]) -> i64:
        """Return the scaled part of the bound that is not the blocks'."""
        program = self.program
        priced = 0.0
        for link in range(len(self.links)):
            priced += abs(prices[link]) * self.reaches[link]
        # Written so that prices which are not numbers are dropped too.
        is_usable = priced + self.magnitude < ROOM
        scale = i64(
            int(min(ROOM / (self.magnitude + (priced if is_usable else 0.0)), FINEST_SCALE))
        )
        self.scale = scale
        costs = self.costs
        for column in range(len(costs)):
            costs[column] = scale * program.costs[column]
        total = scale * program.constant
        for link in range(len(self.links)):
            row = self.links[link]
            price = i64(int(prices[link] * float(scale))) if is_usable else i64(0)
            for entry in range(program.starts[row], program.starts[row + 1]):
                costs[program.columns[entry]] -= price * program.coefficients[entry]
            total += self._least_of_link(row, price)
            self.work += 20 + program.length(row)
        return total

    def _least_of_link(self, row: i64, price: i64) -> i64:
        """Of the priced sum plus its penalty, with steps smoothed out."""
        program = self.program
        least = program.least[row]
        most = program.most[row]
        under = _share(
            self.scale, program.under_costs[row], program.low[row] - least, program.under_steps[row]
        )
        over = _share(
            self.scale, program.over_costs[row], most - program.high[row], program.over_steps[row]
        )
        free = min(price * program.low[row], price * program.high[row])
        return min(free, min(price * least + under, price * most + over))

    def shortest(self, diagram: Diagram) -> i64:
        """The scaled cost of the cheapest solution that respects `fixed`, which becomes `path`."""
        columns = diagram.columns
        label_costs = self.label_costs
        self.forced = 0
        for label in range(len(columns)):
            value = self.fixed[columns[label]]
            label_costs[label] = self.costs[columns[label]]
            if value != NONE:
                label_costs[label] += i64(-FORCE) if value == 1 else i64(FORCE)
                self.forced += value * FORCE
        for penalty in range(len(diagram.penalties)):
            label_costs[len(columns) + penalty] = self.scale * diagram.penalties[penalty]
        self.work += 50 + 4 * len(columns) + 2 * len(diagram.nodes)
        if diagram.root == DEAD:
            return NO_PATH
        length = diagram.measure(label_costs, self.distances) + self.forced
        if length > FORCE >> 1:
            return NO_PATH
        self.path = diagram.shortest_path(self.distances)
        return length

    def narrowed(self, diagram: Diagram, allowance: i64) -> Diagram:
        """Only the arcs of solutions that respect `fixed` and cost at most this much extra."""
        length = self.shortest(diagram)
        if length == NO_PATH:
            return Diagram(diagram.columns, diagram.penalties)
        self.work += 4 * len(diagram.nodes)
        limit = length - self.forced + min(allowance, i64(FORCE >> 1))
        return diagram.within(self.label_costs, self.distances, limit, self.spare)

    def allowance(self, scaled_bound: i64, cutoff: i64) -> i64:
        """How much dearer than the bound a solution below the cutoff can be, scaled."""
        if cutoff >= UNLIMITED or float(cutoff) > self.magnitude:
            return FORCE
        return (cutoff - 1) * self.scale - scaled_bound


def _share(scale: i64, cost: i64, excess: i64, step: i64) -> i64:
    """At most `scale * cost * excess / step`, without overflow."""
    if excess == 0:
        return 0
    return i64(int(scale) * int(cost) * int(excess) // int(step))
