"""Large-neighbourhood search: branch and price on a stretch of some of the blocks."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.settings import Settings
from unanim.native.specialists.booleans.blocks.decomposition import Decomposition
from unanim.native.specialists.booleans.blocks.splitting import Split
from unanim.native.specialists.booleans.blocks.tree import Tree
from unanim.native.specialists.booleans.program import BooleanProgram
from unanim.native.support.randomness import Random
from unanim.native.support.sorting import indices
from unanim.native.workers.adaptive_size import AdaptiveSize

SHORTEST: Final = 24
"""The columns of a block that the first kind of neighbourhood frees; each next kind doubles it."""
KINDS: Final = 5
STATES_PER_BLOCK: Final = 60_000
EFFORT: Final = 1 << 24
MAX_EFFORT: Final = 1 << 28
EFFORT_GROWTH: Final = 1.02


@final
class Neighbourhoods:
    """Each kind adapts its number of blocks to the effort, which grows while nothing improves.
    Kinds are drawn by what they have lately gained for their work.
    """

    def __init__(self, program: BooleanProgram, split: Split, settings: Settings) -> None:
        self.program = program
        self.split = split
        self.settings = settings
        self.random = Random(settings.seed + 3)
        self.block_length = float(program.width()) / float(len(split.blocks))
        kinds = [
            kind for kind in range(KINDS) if kind == 0 or SHORTEST << kind < 2 * self.block_length
        ]
        most = float(len(split.blocks))
        self.sizes = [AdaptiveSize(max(2.0, 16.0 / 2**kind), 1.0, most) for kind in kinds]
        self.yields = [1.0] * len(kinds)
        self.effort = float(EFFORT)
        self.frozen: set[int] = set()
        """The columns that keep their values, because constraints outside the program hold them."""
        self.work: i64 = 0

    def improve(self, values: vec[i64]) -> i64:
        """Change the values of a solution; return how much that has lowered the objective."""
        kind = self._draw_kind()
        before = self.work
        free = vec[i64]()
        blocks: list[vec[i64]] = []
        for stretch in self._stretches(kind):
            blocks.append(vec[i64](range(len(free), len(free) + len(stretch))))
            for column in stretch:
                free = append(free, column)
        if not blocks:
            self.work += len(self.program.columns)
            return 0
        part = self.program.part(free, values, self.program.totals(values))
        self.work += len(self.program.columns) // 2 + 2000 * len(free)
        known = vec[i64]([values[column] for column in free])
        objective = part.objective(known)
        tree = self._searched(part, Split(part, blocks), known, objective)
        gain: i64 = 0
        if tree is not None and tree.cutoff < objective:
            gain = objective - tree.cutoff
            for place in range(len(free)):
                values[free[place]] = tree.solution[place]
        self._adapt(kind, gain, self.work - before, tree is not None and tree.is_done())
        return gain

    def _draw_kind(self) -> int:
        floor = 0.1 * max(self.yields)
        return self.random.weighted([each + floor for each in self.yields])

    def _stretches(self, kind: int) -> list[vec[i64]]:
        """The same part of each chosen block. Half of the time it is in two pieces, between which
        a block can trade what its totals limit.
        """
        random = self.random
        blocks = self.split.blocks
        pieces = 1 + random.below(2) if kind > 0 else i64(1)
        share = float(SHORTEST << kind) / self.block_length / float(pieces)
        starts = [
            max(0.0, min((1.0 + 0.5 * share) * random.fraction() - 0.75 * share, 1.0 - share))
            for _ in range(pieces)
        ]
        order = indices(len(blocks))
        stretches: list[vec[i64]] = []
        for number in range(min(round(self.sizes[kind].value), len(blocks))):
            other = number + random.below(len(blocks) - number)
            order[number], order[other] = order[other], order[number]
            block = blocks[order[number]]
            length = float(len(block))
            places: set[int] = set()
            for start in starts:
                first = int(start * length)
                places.update(range(first, min(first + 1 + int(share * length), len(block))))
            columns = [block[place] for place in sorted(places) if block[place] not in self.frozen]
            if columns:
                stretches.append(vec[i64](columns))
        return stretches

    def _searched(
        self, part: BooleanProgram, split: Split, known: vec[i64], objective: i64
    ) -> Tree | None:
        states = STATES_PER_BLOCK * len(split.blocks)
        decomposition = Decomposition(part, split, self.settings, states)
        while not decomposition.has_failed and not decomposition.is_complete():
            decomposition.compile_next()
        self.work += decomposition.compiler.work
        if decomposition.has_failed:
            return None
        tree = Tree(part, decomposition.links, decomposition.diagrams, self.random, objective)
        tree.improve(known[:])
        while not tree.is_done() and float(tree.work()) < self.effort:
            self.settings.checkpoint()
            tree.advance()
        self.work += tree.work()
        return tree

    def _adapt(self, kind: int, gain: i64, work: i64, was_exhausted: bool) -> None:
        self.sizes[kind].note(was_exhausted)
        rate = float(gain) * float(EFFORT) / float(work)
        self.yields[kind] += 0.15 * (rate + 1e-3 - self.yields[kind])
        effort = self.effort * (EFFORT_GROWTH if gain == 0 else 1.0 / EFFORT_GROWTH**4)
        self.effort = max(float(EFFORT), min(effort, float(MAX_EFFORT)))
