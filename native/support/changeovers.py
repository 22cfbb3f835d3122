"""Tables by the kinds of two neighbouring tasks."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.support.buffers import filled, integers
from unanim.native.support.distances import take_shortcuts
from unanim.native.support.sorting import indices


@final
class KindTable:
    """It is square or, where only the earlier kind matters, has one column."""

    def __init__(self, rows: tuple[tuple[int, ...], ...]) -> None:
        self.width: i64 = len(rows[0]) if rows else 0
        self.stride = i64(self.width > 1)
        cells = vec[i64](capacity=len(rows) * self.width)
        for row in rows:
            for cell in row:
                cells = append(cells, cell)
        self.cells = cells

    def between(self, before: i64, after: i64) -> i64:
        return self.cells[before * self.width + after * self.stride]


def least_gaps(setups: KindTable, kinds: list[int], lengths: list[int]) -> tuple[vec[i64], bool]:
    """For each two tasks, the least time between them, with any others in between.

    Also whether that is always their own set-up time. A negative kind needs no set-ups.
    """
    shortest: dict[int, int] = {}
    for kind, length in zip(kinds, lengths, strict=True):
        if kind >= 0:
            shortest[kind] = min(shortest.get(kind, max(length, 1)), max(length, 1))
    used = list(shortest)
    count: i64 = len(used)
    # From start to start, so that a path counts the tasks on its way.
    stays = integers(list(shortest.values()))
    least = vec[i64]([shortest[old] + setups.between(old, new) for old in used for new in used])
    is_direct = not take_shortcuts(least, count, indices(count))
    numbers = {kind: number for number, kind in enumerate(used)}
    places = vec[i64]([numbers.get(kind, -1) for kind in kinds])
    size: i64 = len(kinds)
    gaps = filled(size * size, 0)
    for first in range(size):
        for second in range(size):
            if min(places[first], places[second]) >= 0:
                distance = least[places[first] * count + places[second]]
                gaps[first * size + second] = distance - stays[places[first]]
    return gaps, is_direct
