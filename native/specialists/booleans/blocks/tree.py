"""Branch and price: best first, with a dive from each node that is taken up."""

from heapq import heappop, heappush
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.booleans.blocks.diagrams.diagram import Diagram
from unanim.native.specialists.booleans.blocks.master import INFINITE
from unanim.native.specialists.booleans.blocks.relaxation import Relaxation
from unanim.native.specialists.booleans.blocks.responses import respond
from unanim.native.specialists.booleans.program import UNLIMITED, BooleanProgram
from unanim.native.support.buffers import filled
from unanim.native.support.randomness import Random

WHOLE: Final = 1e-4
MAX_ROUNDS: Final = 1000
"""Of column generation at one node, which rounding errors could otherwise keep going."""
PREFERRED_SHARE: Final = 0.6
"""Branching takes the column whose value is nearest to this, and first makes it true."""
MASTER_WORK: Final = 1 << 21
SWEEPS: Final = 2
NARROWING_PERIOD: Final = 8


@final
class Node:
    def __init__(self, parent: "Node | None", column: i64, value: i64, bound: i64) -> None:
        self.parent = parent
        self.column = column
        self.value = value
        self.bound = bound


@final
class Tree:
    """Looks for solutions below `cutoff`, which each one that it finds lowers."""

    def __init__(
        self,
        program: BooleanProgram,
        links: vec[i64],
        diagrams: list[Diagram],
        random: Random,
        cutoff: i64,
    ) -> None:
        self.program = program
        self.random = random
        self.relaxation = Relaxation(program, links, diagrams, random)
        self.root_diagrams = diagrams
        self.root_prices = self.relaxation.best_prices
        self.cutoff = cutoff
        self.narrowed_for: i64 = UNLIMITED
        self.solution = vec[i64]()
        self.node: Node | None = Node(None, NONE, 0, -UNLIMITED)
        self.waiting: list[tuple[int, int, Node]] = []
        self.nodes: i64 = 0
        self.dives: i64 = 0
        self.depth: i64 = 0
        self.rounds: i64 = 0
        self.own_work: i64 = 0

    def work(self) -> i64:
        return self.own_work + self.relaxation.master.work + self.relaxation.pricing.work

    def bound(self) -> i64:
        """No solution below the cutoff is below this. It is the cutoff once the tree is done."""
        bound = self.cutoff
        if self.node is not None:
            bound = min(bound, self.relaxation.bound)
        return min(bound, i64(self.waiting[0][0])) if self.waiting else bound

    def is_done(self) -> bool:
        return self.bound() >= self.cutoff

    def improve(self, values: vec[i64]) -> None:
        """From these values, give each block its best response, which also joins the master."""
        totals = self.program.totals(values)
        count = len(self.root_diagrams)
        first = self.random.below(count)
        for turn in range(SWEEPS * count):
            if not respond(self.relaxation, (first + turn) % count, values, totals):
                return
        self._consider(values)

    def _consider(self, values: vec[i64]) -> None:
        self.own_work += len(self.program.columns)
        objective = self.program.objective(values)
        if objective < self.cutoff:
            self.cutoff = objective
            self.solution = values

    def advance(self) -> None:
        """One round of column generation, and a branching if that was the node's last."""
        node = self.node
        relaxation = self.relaxation
        if node is None or relaxation.bound >= self.cutoff:
            self._take_up_best()
            return
        self.rounds += 1
        if not relaxation.master.solve(MASTER_WORK) and self.rounds < MAX_ROUNDS:
            return
        # Below the next whole number, more columns cannot change the bound.
        is_settled = relaxation.objective() < float(relaxation.bound) + 1e-3
        if is_settled or self.rounds >= MAX_ROUNDS or not relaxation.generate():
            self._branch(node)

    def _take_up_best(self) -> None:
        self.node = None
        if not self.waiting or self.waiting[0][0] >= self.cutoff:
            self.waiting = []
            return
        relaxation = self.relaxation
        fixed = relaxation.pricing.fixed
        for column in range(len(fixed)):
            fixed[column] = NONE
        relaxation.diagrams = self.root_diagrams
        if self.cutoff < self.narrowed_for:
            self.narrowed_for = self.cutoff
            relaxation.narrow(self.root_prices, self.cutoff)
            self.root_diagrams = relaxation.diagrams
        node = heappop(self.waiting)[2]
        ancestor: Node | None = node
        while ancestor is not None and ancestor.column != NONE:
            fixed[ancestor.column] = ancestor.value
            ancestor = ancestor.parent
        self.dives += 1
        self.depth = 0
        self._begin(node)

    def _begin(self, node: Node) -> None:
        self.node = node
        self.rounds = 0
        self.relaxation.bar_columns()
        self.relaxation.restart(node.bound)

    def _branch(self, node: Node) -> None:
        relaxation = self.relaxation
        self.nodes += 1
        if node.parent is None:
            self.root_prices = relaxation.best_prices
        self._round(node.parent is None)
        if relaxation.bound >= self.cutoff:
            return
        shares = relaxation.shares()
        column = self._branching_column(shares)
        if column == NONE:
            self._consider(relaxation.pricing.fixed[:])
            self.node = None
            return
        value = i64(1) if shares[column] > WHOLE else i64(0)
        other = Node(node, column, 1 - value, relaxation.bound)
        heappush(self.waiting, (int(other.bound), -int(self.nodes), other))
        relaxation.pricing.fixed[column] = value
        if self.depth % NARROWING_PERIOD == 0 and relaxation.best_bound > -INFINITE:
            relaxation.narrow(relaxation.best_prices, self.cutoff)
        self.depth += 1
        self._begin(Node(node, column, value, relaxation.bound))

    def _round(self, polishes: bool) -> None:
        values = filled(self.program.width(), 0)
        for leader in self.relaxation.leaders():
            if leader is not None:
                for column in leader.trues:
                    values[column] = 1
        if polishes:
            self.improve(values)
        else:
            self._consider(values)

    def _branching_column(self, shares: vec[float]) -> i64:
        """A fractional one if there is any; `NONE` if all are fixed."""
        fixed = self.relaxation.pricing.fixed
        chosen: i64 = NONE
        best = -1.0
        for column in range(len(shares)):
            if fixed[column] == NONE:
                share = shares[column]
                score = 0.5 * share
                if WHOLE < share < 1.0 - WHOLE:
                    score = 2.0 - abs(share - PREFERRED_SHARE) + 0.01 * self.random.fraction()
                if score > best:
                    best = score
                    chosen = column
        return chosen
