"""Block search as a worker. Most models end before its first turn, so it imports its parts late."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.specialists.booleans.exchange import Exchange
from unanim.native.specialists.booleans.program import UNLIMITED, BooleanProgram
from unanim.native.specialists.booleans.reading.majority import is_mostly_linear
from unanim.native.support.buffers import filled
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import BLOCKS, LATE_BLOCKS, LOCAL
from unanim.native.workers.worker import Specialist

if TYPE_CHECKING:
    from unanim.native.specialists.booleans.blocks.decomposition import Decomposition
    from unanim.native.specialists.booleans.blocks.neighbourhoods import Neighbourhoods
    from unanim.native.specialists.booleans.blocks.splitting import Split
    from unanim.native.specialists.booleans.blocks.tree import Tree

MIN_ROWS: Final = 8
MAX_ENTRIES: Final = 3_000_000
MAX_STATES: Final = 1 << 24
NEIGHBOURHOOD_DELAY: Final = 1 << 29
"""The work of compiling, and of the tree, after which neighbourhoods get their turns."""
FIRST_DIVE: Final = 1 << 33
BLOCK_PATIENCE: Final = 1 << 30
NEIGHBOURHOOD_PATIENCE: Final = 1 << 26
"""Without the whole tree there is no proof to wait for, so a few neighbourhoods must show gains."""
SMALL_BLOCK: Final = 48
"""Blocks of fewer columns on average, too many for one tree, are rarely a model's structure."""
SMALL_BLOCK_PATIENCE: Final = 1 << 23
LOPSIDED: Final = 4
"""Real blocks, such as two nurses' rosters, differ less in size than this factor."""


def find_boolean_searches(problem: Problem, settings: Settings) -> list[Specialist]:
    if len(problem.linears) + len(problem.clauses) < MIN_ROWS or not is_mostly_linear(problem):
        return []
    entries = sum([len(row.variables) for row in problem.linears]) + sum(map(len, problem.clauses))
    if entries > MAX_ENTRIES:
        settings.log(f"block search does not run: there are over {MAX_ENTRIES:,} coefficients")
        return []
    search = BlockSearch()
    if not problem.objective:
        search.role = LATE_BLOCKS
    amounts = [variable for variable in range(len(problem.lower)) if problem.span(variable) > 1]
    is_program = not problem.rows and len(problem.index.plain()) == len(problem.linears)
    if is_program and 2 * len(amounts) > len(problem.lower):
        # A Boolean for each value of a flow makes a far larger program than branch and bound has.
        search.patience = SMALL_BLOCK_PATIENCE
        search.role = LATE_BLOCKS
    return [search]


def _is_lopsided(split: Split) -> bool:
    """Whether one block is most of the problem, and so about as hard."""
    sizes = sorted([len(block) for block in split.blocks])
    return sizes[-1] > max(sum(sizes[:-1]), LOPSIDED * sizes[-2])


@final
class BlockSearch(Specialist):
    """Branch and price on the whole program if its diagrams fit, and in turns with that on
    neighbourhoods of the best solution.
    """

    def __init__(self) -> None:
        super().__init__("blocks", BLOCKS, BLOCK_PATIENCE)
        self.exchange = Exchange()
        self.decomposition: Decomposition | None = None
        self.neighbourhoods: Neighbourhoods | None = None
        self.tree: Tree | None = None
        self.credit: i64 = 0
        """Neighbourhoods run while it is positive. The tree's work and their success earn it."""

    def is_ready(self, incumbent: Incumbent) -> bool:
        """Neighbourhoods need a solution."""
        return not self._has_only_neighbourhoods() or incumbent.solution is not None

    def _has_only_neighbourhoods(self) -> bool:
        """The diagrams are too large, or the tree has solved what proved to be a relaxation."""
        has_failed = self.decomposition is not None and self.decomposition.has_failed
        return has_failed or (self.tree is not None and self.tree.is_done())

    def step(self, incumbent: Incumbent, work: i64) -> None:
        program = self.exchange.program(incumbent)
        before = self.spent
        progress = (self.exchange.objective, incumbent.bound)
        if program is None:
            self.is_retired = True
        elif self.decomposition is None:
            self._split(program, incumbent)
        else:
            self._work_on(self.decomposition, incumbent, work)
        is_ahead = self.exchange.objective < progress[0] and self.exchange.refusals == 0
        if is_ahead or incumbent.bound > progress[1]:
            self.note_progress()
        if self._has_tiny_blocks():
            self.role = LOCAL
            self.patience = SMALL_BLOCK_PATIENCE
        elif self._has_only_neighbourhoods():
            self.patience = NEIGHBOURHOOD_PATIENCE
        self.exchange.offer_best(incumbent, self.spent - before)

    def _has_tiny_blocks(self) -> bool:
        parts = self.decomposition
        if parts is None or not parts.has_failed:
            return False
        return parts.program.width() < SMALL_BLOCK * len(parts.split.blocks)

    def _split(self, program: BooleanProgram, incumbent: Incumbent) -> None:
        from unanim.native.specialists.booleans.blocks.decomposition import Decomposition
        from unanim.native.specialists.booleans.blocks.diagrams.ordering import in_narrow_orders
        from unanim.native.specialists.booleans.blocks.neighbourhoods import Neighbourhoods
        from unanim.native.specialists.booleans.blocks.splitting import find_split

        split = find_split(program)
        self.spent += 50 * len(program.columns)
        if split is None or (_is_lopsided(split) and not incumbent.settings.is_eager):
            self.is_retired = True
            return
        split = in_narrow_orders(program, split, incumbent.settings)
        self.spent += 300 * len(program.columns)
        self.decomposition = Decomposition(program, split, incumbent.settings, MAX_STATES)
        self.neighbourhoods = Neighbourhoods(program, split, incumbent.settings)
        self.neighbourhoods.frozen = self.exchange.exposed_columns

    def _work_on(self, decomposition: Decomposition, incumbent: Incumbent, work: i64) -> None:
        exchange = self.exchange
        neighbourhoods = self.neighbourhoods
        is_over = self._has_only_neighbourhoods()
        is_due = self.credit > 0 or is_over
        if neighbourhoods is not None and is_due and exchange.objective < UNLIMITED:
            before = neighbourhoods.work
            gain = neighbourhoods.improve(exchange.values)
            exchange.objective -= gain
            self.spent += neighbourhoods.work - before
            is_rewarded = gain > 0 and not self._awaits_first_dive()
            self.credit += (neighbourhoods.work - before) * (i64(4) if is_rewarded else i64(-1))
        elif is_over:
            self.is_retired = True
        elif decomposition.is_complete():
            self._branch_and_price(decomposition, incumbent, work)
        else:
            before = decomposition.compiler.work
            decomposition.compile_next()
            self.spent += decomposition.compiler.work - before
            if decomposition.compiler.work > incumbent.settings.delay(NEIGHBOURHOOD_DELAY):
                self.credit += (decomposition.compiler.work - before) >> 1

    def _awaits_first_dive(self) -> bool:
        """That dive usually ends below what many small gains would reach."""
        tree = self.tree
        return tree is None or (tree.dives == 0 and tree.work() < FIRST_DIVE)

    def _branch_and_price(self, parts: Decomposition, incumbent: Incumbent, work: i64) -> None:
        exchange = self.exchange
        tree = self.tree
        before = i64(0) if tree is None else tree.work()
        if tree is None:
            from unanim.native.specialists.booleans.blocks.tree import Tree

            random = Random(incumbent.settings.seed + 2)
            tree = self.tree = Tree(parts.program, parts.links, parts.diagrams, random, UNLIMITED)
            tree.improve(filled(parts.program.width(), 0))
            exchange.propose(tree.solution, tree.cutoff)
        tree.cutoff = min(tree.cutoff, exchange.objective)
        while not tree.is_done() and tree.work() < before + work:
            cutoff = tree.cutoff
            tree.advance()
            if tree.cutoff < cutoff:
                exchange.propose(tree.solution, tree.cutoff)
        self.spent += tree.work() - before
        if tree.dives > 0 or tree.work() > incumbent.settings.delay(NEIGHBOURHOOD_DELAY):
            self.credit += (tree.work() - before) >> 1
        incumbent.raise_bound(tree.bound())
        if tree.is_done():
            exchange.offer_delay = 0
