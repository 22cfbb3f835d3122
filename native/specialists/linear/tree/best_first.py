"""Best-first search with dives."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import CONFLICT, PAUSED
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.lp.cuts.rounds import CutRounds
from unanim.native.lp.relaxation import Relaxation
from unanim.native.lp.simplex.breakpoints import INFINITE
from unanim.native.lp.solver import Solver
from unanim.native.lp.warm_start import NEAR, WarmStart
from unanim.native.search.base import EXHAUSTED, NO_LIMIT, SOLUTION, UNFINISHED, Search
from unanim.native.search.branching import Brancher
from unanim.native.settings import Statistics
from unanim.native.specialists.linear.tree.branching import RelaxationBrancher
from unanim.native.specialists.linear.tree.frontier import Frontier, Split
from unanim.native.specialists.linear.tree.rounding import Rounding
from unanim.native.support.buffers import Stack
from unanim.native.workers.incumbent import Incumbent

ROUNDED: Final = 3
"""An outcome of `run`: the rounding heuristic holds a candidate."""
MAX_SPLITS: Final = 1 << 17
"""With so many splits open, search goes depth first, which needs little more memory."""
MAX_KEPT_ROWS: Final = 1 << 21
"""In the bases of all open splits, at some 32 bytes each."""
# How far into the gap a dive may go. Jumps cost pivots, and pay only by finding better solutions;
# where rounding works, the best solution is usually known early.
SHORT_REACH: Final = 0.25
LONG_REACH: Final = 0.9
FAILURES_PER_DIVE: Final = 16
"""After so many, the best node is next. Under a poor solution, a bad subtree is all in reach."""
GUESSED_GAP: Final = 0.1
REVISITED_GAP: Final = 0.8
"""The way to the root and back costs many pivots, and local search makes many small gains."""
ROOT: Final = NONE
MAX_REFUSALS: Final = 3
FEW_COLUMNS: Final = 100
"""So many are fixed to a whole solution one by one, sooner than a candidate is checked."""
OWN_CREDIT: Final = 1 << 60


@final
class BestFirst(Search):
    """Dives while the bound stays good, and then takes up the open node with the best bound.

    It reaches a node by going back to an ancestor that the engine still holds, and making the
    remaining decisions at once. When solutions have narrowed the gap it revisits the root, where
    the tighter limit fixes variables for good.
    """

    def __init__(self, builder: Builder, statistics: Statistics, solver: Solver) -> None:
        relaxation = Relaxation(builder, solver, OWN_CREDIT)
        guide = RelaxationBrancher(relaxation, builder.random)
        super().__init__(builder, statistics)
        self.relaxation = relaxation
        self.guide = guide
        branchers: list[Brancher] = [guide, *builder.branchers, *self.default_branchers()]
        self.branchers = vec[Brancher](branchers)
        self.rounding = Rounding(relaxation)
        self.cuts: CutRounds | None = None
        self.improvements = 0
        self.refusals = 0
        self.failures: i64 = 0
        self.failures_at_jump: i64 = 0
        self.entered_at: i64 = NONE
        """Until the node has taught the pseudo-costs, the run of the relaxation before it."""
        self.frontier = Frontier()
        self.siblings = Stack()
        """The other sides of the splits of this dive."""
        self.path = Stack()
        """For each level of the engine, the number of the split that ends it."""
        self.node: i64 = ROOT
        self.is_closed = False
        self.has_split_root = False

    def advance(self, incumbent: Incumbent, work: i64) -> None:
        """Search for about so much work, or until a solution or the last cut at the root."""
        size = len(incumbent.problem.lower)
        if self.improvements < incumbent.improvements:
            self.improvements = incumbent.improvements
            self.demand_better(incumbent.objective)
        outcome = self.run(work)
        if outcome == SOLUTION:
            incumbent.accept(self.solution(size))
        elif outcome == ROUNDED:
            is_taken = incumbent.offer(self.rounding.candidate(size))
            self.refusals = 0 if is_taken else self.refusals + 1

    def run(self, work: i64) -> i64:
        engine = self.engine
        engine.pause_at = self.domains.work + work
        while not self.is_exhausted:
            if self.domains.work > engine.pause_at:
                return UNFINISHED
            if self.is_closed:
                self._move_on()
                continue
            state = engine.propagate()
            if state == PAUSED:
                return UNFINISHED
            if self.node != ROOT and NONE != self.entered_at < self.relaxation.runs:
                self._learn_pseudo_cost()
            if state == CONFLICT:
                self.guide.batch.clear()
                self.failures += 1
                self.note_failure(NONE)
                self._close()
            elif self.guide.has_batch():
                self._branch()
            elif self.relaxation.is_paused:
                self.relaxation.is_paused = False
                self.relaxation.solve_again()
            elif self.refusals < MAX_REFUSALS and self.rounding.finds_candidate():
                return ROUNDED
            elif self._has_cut():
                self.relaxation.solve_again()
            elif self.node == ROOT and self.has_split_root:
                self.is_closed = True
            else:
                whole_run = self.guide.whole_run
                if not self._branch():
                    self._close()
                    return SOLUTION
                if self.guide.whole_run != whole_run and self._is_worth_offering():
                    self.rounding.take_nearest()
                    return ROUNDED
        return EXHAUSTED

    def _is_worth_offering(self) -> bool:
        few = self.builder.settings.delay(FEW_COLUMNS)
        is_large = self.domains.count_free(self.relaxation.program.variables) > few
        return is_large and self.refusals < MAX_REFUSALS

    def begin_cuts(self) -> None:
        self._return_to_root()
        self.guide.is_thorough = True
        self.cuts = CutRounds(self.builder, self.relaxation)
        self.relaxation.reduce(True)
        self.relaxation.solve_again()

    def _has_cut(self) -> bool:
        """Once cuts have tightened the root, the splits that were chosen without them go."""
        cuts = self.cuts
        if cuts is None or not self.relaxation.is_solved():
            return False
        was_finished = cuts.is_root_finished
        has_cut = cuts.add_cuts()
        if cuts.is_root_finished and not was_finished:
            self.engine.pause_at = self.domains.work
            if cuts.has_paid:
                self.frontier = Frontier()
                self.has_split_root = False
                self.guide.doubt()
        return has_cut

    def demand_better(self, objective: int) -> None:
        domains = self.domains
        self.limit = self.limit_for(objective)
        least = float(domains.root_lowers[self.objective])
        root_gap = -float(domains.root_lowers[self.objective ^ 1]) - least
        if self.node == ROOT or float(self.limit) - least <= REVISITED_GAP * root_gap:
            self._return_to_root()
        if not self.is_closed and not domains.set_upper(self.objective, self.limit, NO_REASON):
            self._close()

    def _return_to_root(self) -> None:
        self.guide.batch.clear()
        if self.node != ROOT and not self.is_closed:
            self.frontier.shelve(self.node)
        while self.siblings.size > 0:
            self.frontier.shelve(self.siblings.pop())
        if self.node != ROOT:
            self.relaxation.warm_start = self.frontier.splits[self.path.items[0]].warm_start
        self.engine.backtrack(0)
        self.node = ROOT
        self.is_closed = False

    def bound(self) -> int:
        domains = self.domains
        # The root's bounds are recorded only at a fixpoint, which a long solve puts off.
        least = (domains.root_lowers if domains.level > 0 else domains.lowers)[self.objective]
        if self.has_split_root:
            least = max(least, self._least_open())
        return int(least) * int(self.builder.objective_scale)

    def least_estimate(self) -> float:
        """The relaxation's least objective over the waiting nodes, which is finer than `bound`."""
        frontier = self.frontier
        least = frontier.best().estimate if frontier.heap.size > 0 else INFINITE
        if self.siblings.size > 0:
            least = min(least, frontier.split_of(self.siblings.items[0]).estimate)
        return least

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
        self.entered_at = NONE
        split = self.frontier.split_of(self.node)
        if split.distance > 0.0:
            side = self.node & 1
            distance = 1.0 - split.distance if side else split.distance
            rise = self.relaxation.solver.objective() - split.estimate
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
            estimate = self.relaxation.solver.objective()
            split = Split(self.node, domains.level, domains.lower(self.objective), estimate)
            split.variable = brancher.variable
            split.value = brancher.value
            split.is_equality = brancher.is_equality
            split.distance = self.guide.distance
            if split.distance > 0.0 and self._keeps_bases():
                split.warm_start = WarmStart(self.relaxation.solver)
            node = self.frontier.add(split)
            self.path.size = domains.level
            self.path.push(node >> 1)
            self.siblings.push(node + 1)
            self.has_split_root = True
            self._enter(node)
            return True
        return False

    def _keeps_bases(self) -> bool:
        height = len(self.relaxation.solver.rows)
        has_room = height * self.frontier.size() < MAX_KEPT_ROWS
        return has_room and height > NEAR and not self.guide.is_diving

    def _is_promising(self, split: Split) -> bool:
        """Whether a dive may go on from a split, rather than leave it for later."""
        if self.frontier.size() >= MAX_SPLITS or self.guide.is_diving:
            return True
        if self.failures - self.failures_at_jump >= FAILURES_PER_DIVE:
            return False
        best = min(split.estimate, self.least_estimate())
        gap = self.relaxation.cutoff() - best
        if self.limit == NO_LIMIT:
            gap = min(gap, GUESSED_GAP * abs(best))
        reach = LONG_REACH if self.rounding.is_greedy else SHORT_REACH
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
            self.failures_at_jump = self.failures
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
        self.entered_at = self.relaxation.runs
        self.relaxation.warm_start = frontier.split_of(node).warm_start
        self.statistics.nodes += 1
        domains.work += 40
        domains.open_level()
        holds = domains.set_lower(self.objective, frontier.split_of(node).least, NO_REASON)
        holds = holds and domains.set_upper(self.objective, self.limit, NO_REASON)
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
