"""Finds blocks of columns that only a few rows link."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.booleans.program import BooleanProgram
from unanim.native.support.buffers import filled, integers
from unanim.native.support.union_find import UnionFind

MAX_FAMILIES: Final = 64
STRAY_ROWS: Final = 32
"""About as many rows as a few tables or automata become."""


@final
class Split:
    """Each row lies within one block, or is a link."""

    def __init__(self, program: BooleanProgram, blocks: list[vec[i64]]) -> None:
        self.blocks = blocks
        self.block_of = filled(program.width(), NONE)
        self.places = filled(program.width(), NONE)
        self.rows: list[vec[i64]] = [vec[i64]() for _ in blocks]
        self.links = vec[i64]()
        for block in range(len(blocks)):
            columns = blocks[block]
            for place in range(len(columns)):
                self.block_of[columns[place]] = block
                self.places[columns[place]] = place
        for row in range(program.height()):
            owner = self._owner(program, row)
            if owner == NONE:
                self.links = append(self.links, row)
            else:
                self.rows[owner] = append(self.rows[owner], row)

    def _owner(self, program: BooleanProgram, row: i64) -> i64:
        owner: i64 = NONE
        for entry in range(program.starts[row], program.starts[row + 1]):
            block = self.block_of[program.columns[entry]]
            if owner != NONE and block != owner:
                return NONE
            owner = block
        return owner


def find_split(program: BooleanProgram) -> Split | None:
    """Rows of one shape form a family. Families join columns in turn, each unless it would leave
    a block with most of them. Of a few orders of the families, the one with fewest links wins.
    """
    families: dict[tuple[bool, int, bool], list[int]] = {}
    for row in range(program.height()):
        shape = (program.is_soft(row), int(program.length(row)), _is_weighted(program, row))
        families.setdefault(shape, []).append(row)
    by_length = [families[shape] for shape in sorted(families)]
    if len(by_length) > MAX_FAMILIES:
        by_length = _coarser(families)
    hard = len([rows for rows in by_length if not program.is_soft(rows[0])])
    orders = (
        by_length,
        sorted(by_length, key=len, reverse=True),
        by_length[:hard][::-1] + by_length[hard:],
    )
    best: Split | None = None
    for order in orders:
        split = Split(program, _components(program, order))
        if _is_worthwhile(program, split) and (best is None or len(split.links) < len(best.links)):
            best = split
    # A stray row between two blocks would join them, and square the size of their diagram.
    apart = Split(program, _around_long_rows(program))
    if not _is_worthwhile(program, apart):
        return best
    if best is None:
        return apart
    is_finer = 3 * max(map(len, apart.blocks)) <= 2 * max(map(len, best.blocks))
    is_cheap = len(apart.links) <= 2 * len(best.links) + STRAY_ROWS
    return apart if len(apart.links) < len(best.links) or (is_finer and is_cheap) else best


def _around_long_rows(program: BooleanProgram) -> list[vec[i64]]:
    """The long hard rows make the blocks. Other rows add columns to one, but never join two."""
    hard = [row for row in range(program.height()) if not program.is_soft(row)]
    long: i64 = max([program.length(row) for row in hard], default=0) // 3 + 1
    joined = UnionFind(program.width())
    for row in hard:
        if program.length(row) >= long:
            joined.join(program.columns_in(row))
    for row in hard + [row for row in range(program.height()) if program.is_soft(row)]:
        roots = {joined.root(column) for column in program.columns_in(row)}
        if len([root for root in roots if joined.sizes[root] >= long]) <= 1:
            joined.join(program.columns_in(row))
    return [integers(block) for block in joined.sets()]


def _coarser(families: dict[tuple[bool, int, bool], list[int]]) -> list[list[int]]:
    joined: dict[tuple[bool, int], list[int]] = {}
    for shape, rows in families.items():
        joined.setdefault((shape[0], (shape[1] * shape[1]).bit_length()), []).extend(rows)
    return [joined[shape] for shape in sorted(joined)]


def _is_weighted(program: BooleanProgram, row: i64) -> bool:
    for entry in range(program.starts[row], program.starts[row + 1]):
        if abs(program.coefficients[entry]) > 1:
            return True
    return False


def _is_worthwhile(program: BooleanProgram, split: Split) -> bool:
    """A block of one plain count knows nothing that the linear relaxation does not."""
    held: i64 = 0
    for block in range(len(split.blocks)):
        rows = split.rows[block]
        if len(rows) > 1 or (len(rows) == 1 and _is_weighted(program, rows[0])):
            held += len(split.blocks[block])
    is_divided = max(map(len, split.blocks), default=0) <= _largest_block(program)
    return is_divided and 2 * held > program.width()


def _largest_block(program: BooleanProgram) -> i64:
    """One with more columns is nearly as hard as the whole program."""
    return 2 * program.width() // 3


def _components(program: BooleanProgram, families: list[list[int]]) -> list[vec[i64]]:
    joined = UnionFind(program.width())
    largest = _largest_block(program)
    for rows in families:
        trial = joined.copy()
        if all(trial.join(program.columns_in(row)) <= largest for row in rows):
            joined = trial
    return [integers(block) for block in joined.sets()]
