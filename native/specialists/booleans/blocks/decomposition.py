"""A program's blocks with their diagrams, compiled one at a time."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.settings import Settings
from unanim.native.specialists.booleans.blocks.diagrams.compiling import Compiler
from unanim.native.specialists.booleans.blocks.diagrams.diagram import MAX_LABELS, Diagram
from unanim.native.specialists.booleans.blocks.splitting import Split
from unanim.native.specialists.booleans.program import BooleanProgram

MAX_MASTER_ROWS: Final = 800
WIDE_COUNT: Final = 4
"""A row that allows a wider range of sums multiplies the states of a diagram."""


@final
class Decomposition:
    """The split's blocks must be in a narrow order. If a diagram grows too large, the wide counts
    that are limited from one side only become links.
    """

    def __init__(
        self, program: BooleanProgram, split: Split, settings: Settings, max_states: i64
    ) -> None:
        self.program = program
        self.split = split
        self.compiler = Compiler(program, settings)
        self.states_per_block = max_states // len(split.blocks)
        self.links = split.links[:]
        self.diagrams: list[Diagram] = []
        self.sheds_counts = False
        longest = max([len(block) for block in split.blocks])
        self.has_failed = 2 * longest > MAX_LABELS or self._is_too_tall()

    def is_complete(self) -> bool:
        return len(self.diagrams) == len(self.split.blocks)

    def _is_too_tall(self) -> bool:
        return len(self.links) + len(self.split.blocks) > MAX_MASTER_ROWS

    def compile_next(self) -> None:
        order = self.split.blocks[len(self.diagrams)]
        every = self.split.rows[len(self.diagrams)]
        rows = vec[i64]()
        for row in every:
            if self.sheds_counts and self._is_wide_count(row, len(order)):
                self.links = append(self.links, row)
            else:
                rows = append(rows, row)
        diagram = self.compiler.compile(order, rows, self.states_per_block)
        if diagram is not None:
            self.diagrams.append(diagram)
        self.has_failed = (diagram is None and self.sheds_counts) or self._is_too_tall()
        self.sheds_counts = self.sheds_counts or diagram is None

    def _is_wide_count(self, row: i64, block_length: i64) -> bool:
        program = self.program
        if program.most[row] - program.least[row] < WIDE_COUNT:
            return False
        least, greatest = program.sum_range(program.starts[row], program.starts[row + 1])
        is_one_sided = program.low[row] <= least or program.high[row] >= greatest
        places = [self.split.places[column] for column in program.columns_in(row)]
        return is_one_sided and 2 * (max(places) - min(places)) > block_length
