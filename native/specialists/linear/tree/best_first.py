"""Best-first search with dives."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import CONFLICT, PAUSED
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.lp.relaxation import Relaxation
from unanim.native.search.base import EXHAUSTED, NO_LIMIT, SOLUTION, UNFINISHED, Search
from unanim.native.search.branching import Brancher
from unanim.native.settings import Statistics
from unanim.native.specialists.linear.tree.branching import RelaxationBrancher
from unanim.native.specialists.linear.tree.frontier import Frontier, Split
from unanim.native.specialists.linear.tree.rounding import Rounding
from unanim.native.support.buffers import Stack

ROUNDED: Final = 3
"""An outcome of `run`: the rounding heuristic holds a candidate."""
MAX_SPLITS: Final = 1 << 17
"""With so many splits open, search goes depth first, which needs little more memory."""
# How far into the gap a dive may go. Jumps cost pivots, and pay only by finding better solutions;
# where rounding works, the best solution is usually known early.
SHORT_REACH: Final = 0.25
LONG_REACH: Final = 0.9
GUESSED_GAP: Final = 0.1
ROOT: Final = NONE


@final
class BestFirst(Search):
    """Dives while the bound stays good, and then takes up the open node with the best bound.

    It reaches a node by going back to an ancestor that the engine still holds, and making the
    remaining decisions at once. After each solution it revisits the root, where the tighter limit
    fixes variables for good.
    """

    def __init__(
        self, builder: Builder, statistics: Statistics, relaxation: Relaxation, count: i64
    ) -> None:
        guide = RelaxationBrancher(relaxation, count)
        super().__init__(builder, statistics)
        self.relaxation = relaxation
        self.guide = guide
        branchers: list[Brancher] = [guide, *builder.branchers, *self.default_branchers()]
        self.branchers = vec[Brancher](branchers)
        self.rounding: Rounding | None = None
        self.frontier = Frontier()
        self.siblings = Stack()
        """The other sides of the splits of this dive."""
        self.path = Stack()
        """For each level of the engine, the number of the split that ends it."""
        self.node: i64 = ROOT
        self.is_closed = False
        self.has_split_root = False

    def run(self, work: i64) -> i64:
        engine = self.engine
        engine.pause_at = self.domains.work + work
        while not self.is_exhausted:
            if self.is_closed:
                self._move_on()
                continue
            runs = self.relaxation.runs
            state = engine.propagate()
            if state == PAUSED:
                return UNFINISHED
            if self.node != ROOT and self.relaxation.runs > runs:
                self._learn_pseudo_cost()
            if state == CONFLICT:
                self.note_failure(NONE)
                self._close()
            elif self.rounding is not None and self.rounding.finds_candidate():
                return ROUNDED
            elif self.node == ROOT and self.has_split_root:
                self.is_closed = True
            elif not self._branch():
                self._close()
                return SOLUTION
            if self.domains.work > engine.pause_at:
                return UNFINISHED
        return EXHAUSTED

    def demand_better(self, objective: int) -> None:
        self.limit = self.limit_for(objective)
        if self.node != ROOT and not self.is_closed:
            self.frontier.shelve(self.node)
        while self.siblings.size > 0:
            self.frontier.shelve(self.siblings.pop())
        self.engine.backtrack(0)
        self.node = ROOT
        self.is_closed = False
        if not self.domains.set_upper(self.objective, self.limit, NO_REASON):
            self.is_exhausted = True

    def bound(self) -> int:
        domains = self.domains
        # The root's bounds are recorded only at a fixpoint, which a long solve puts off.
        least = (domains.root_lowers if domains.level > 0 else domains.lowers)[self.objective]
        if self.has_split_root:
            least = max(least, self._least_open())
        return int(least) * int(self.builder.objective_scale)

    def _least_open(self) -> i64:
        frontier = self.frontier
        least: i64 = NO_LIMIT
        if frontier.heap.size > 0:
            least = frontier.best().least
        if self.siblings.size > 0:
            least = min(least, frontier.split_of(self.siblings.items[0]).least)
        if self.node != ROOT and not self.is_closed:
            least = min(least, frontier.split_of(self.node).least)
        return least

    def _learn_pseudo_cost(self) -> None:
        split = self.frontier.split_of(self.node)
        if split.distance > 0.0:
            side = self.node & 1
            distance = 1.0 - split.distance if side else split.distance
            rise = self.relaxation.simplex.objective() - split.estimate
            self.guide.record(split.variable ^ side, distance, rise)

    def _close(self) -> None:
        self.is_closed = True
        if self.node == ROOT:
            self.is_exhausted = True
        self.frontier.close(self.node)

    def _branch(self) -> bool:
        """Split the node and enter its first side; False if everything is fixed."""
        domains = self.domains
        for brancher in self.branchers:
            if not brancher.choose():
                continue
            estimate = self.relaxation.simplex.objective()
            split = Split(self.node, domains.level, domains.lower(self.objective), estimate)
            split.variable = brancher.variable
            split.value = brancher.value
            split.is_equality = brancher.is_equality
            split.distance = self.guide.distance
            node = self.frontier.add(split)
            self.path.size = domains.level
            self.path.push(node >> 1)
            self.siblings.push(node + 1)
            self.has_split_root = True
            self._enter(node)
            return True
        return False

    def _is_promising(self, split: Split) -> bool:
        """Whether a dive may go on from a split, rather than leave it for later."""
        frontier = self.frontier
        if frontier.size() >= MAX_SPLITS:
            return True
        best = split.estimate
        if frontier.heap.size > 0:
            best = min(best, frontier.best().estimate)
        if self.siblings.size > 0:
            best = min(best, frontier.split_of(self.siblings.items[0]).estimate)
        gap = self.relaxation.cutoff() - best
        if self.limit == NO_LIMIT:
            gap = min(gap, GUESSED_GAP * abs(best))
        reach = SHORT_REACH if self.rounding is None else LONG_REACH
        return split.estimate - best <= reach * max(gap, 0.0)

    def _move_on(self) -> None:
        frontier = self.frontier
        while self.siblings.size > 0:
            node = self.siblings.pop()
            split = frontier.split_of(node)
            if split.least > self.limit:
                frontier.close(node)
            elif self._is_promising(split):
                self._enter(node)
                return
            else:
                frontier.shelve(node)
        if frontier.heap.size == 0 or frontier.best().least > self.limit:
            self.is_exhausted = True
        else:
            self._enter(frontier.take_best())

    def _enter(self, node: i64) -> None:
        domains = self.domains
        frontier = self.frontier
        top = node
        while not self._is_held(top):
            top = frontier.split_of(top).parent
        level = frontier.split_of(top).level
        self.engine.backtrack(level)
        self.path.size = level + 1
        self.node = node
        self.is_closed = False
        self.statistics.nodes += 1
        domains.work += 40
        domains.open_level()
        holds = domains.set_lower(self.objective, frontier.split_of(node).least, NO_REASON)
        while holds:
            holds = self._decide(node)
            if node == top:
                break
            node = frontier.split_of(node).parent
        if not holds:
            self._close()

    def _is_held(self, node: i64) -> bool:
        level = self.frontier.split_of(node).level
        held = min(self.path.size, self.domains.level + 1)
        return level < held and self.path.items[level] == node >> 1

    def _decide(self, node: i64) -> bool:
        domains = self.domains
        split = self.frontier.split_of(node)
        domains.work += 4
        if not split.is_equality:
            if node & 1:
                return domains.set_upper(split.variable, split.value - 1, NO_REASON)
            return domains.set_lower(split.variable, split.value, NO_REASON)
        if node & 1:
            return domains.remove(split.variable, split.value, NO_REASON)
        return domains.contains(split.variable, split.value) and domains.fix(
            split.variable, split.value, NO_REASON
        )
