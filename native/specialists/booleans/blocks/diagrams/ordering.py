"""Orders a block's columns so that few rows are open at any point."""

from heapq import heappop, heappush
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.settings import Settings
from unanim.native.specialists.booleans.blocks.splitting import Split
from unanim.native.specialists.booleans.program import BooleanProgram

LOCAL: Final = 48
"""A longer row is open nearly throughout, whatever the order."""
MAX_LOSSES: Final = 3
MAX_PAIRS: Final = 1 << 20
"""Of columns within a row, over a block's rows. The greedy order takes 0.1 s for so many."""


def in_narrow_orders(program: BooleanProgram, split: Split, settings: Settings) -> Split:
    """For each block, the better of the given order, with stragglers brought forward, and a
    greedy one. The greedy one is costly, and is given up once it has lost a few times.
    """
    orders: list[vec[i64]] = []
    losses = 0
    for block in range(len(split.blocks)):
        settings.checkpoint()
        members, holders = _local_rows(program, split.blocks[block], split.rows[block])
        order = _without_stragglers(members, holders)
        pairs = sum([len(row) * len(row) for row in members])
        if 0 < pairs <= MAX_PAIRS and losses < MAX_LOSSES:
            greedy = _greedy(members, holders)
            if _openness(greedy, members) < 0.9 * _openness(order, members):
                order = greedy
            else:
                losses += 1
        orders.append(vec[i64](order))
    return Split(program, orders)


def _local_rows(
    program: BooleanProgram, columns: vec[i64], rows: vec[i64]
) -> tuple[list[list[int]], dict[int, list[int]]]:
    """The columns of each short row, and the short rows of each column."""
    members: list[list[int]] = []
    holders: dict[int, list[int]] = {int(column): [] for column in columns}
    for row in rows:
        if program.length(row) <= LOCAL and 2 * program.length(row) <= len(columns):
            members.append(list(program.columns_in(row)))
            for member in members[-1]:
                holders[member].append(len(members) - 1)
    return members, holders


def _without_stragglers(members: list[list[int]], holders: dict[int, list[int]]) -> list[int]:
    """Auxiliaries are declared last. Each moves up to just after the columns that define it."""
    places = {column: float(place) for place, column in enumerate(holders)}
    for column, rows in holders.items():
        if 2 * len([row for row in rows if members[row][-1] == column]) <= len(rows):
            continue
        ends = [
            max(
                [places[other] for other in members[row] if other != column], default=places[column]
            )
            for row in rows
            if members[row][-1] == column
        ]
        earlier = [end for end in ends if end < places[column] - 1]
        if earlier and 2 * len(earlier) > len(rows):
            places[column] = sorted(earlier)[-1 if len(earlier) < 3 else -2] + 0.5
    return sorted(places, key=places.__getitem__)


def _greedy(members: list[list[int]], holders: dict[int, list[int]]) -> list[int]:
    """Next comes the column that is most wanted by the open rows that are nearly complete."""
    left = [len(row) for row in members]
    pulls = dict.fromkeys(holders, 0.0)
    queue = [(0.0, column) for column in sorted(holders)]
    order: dict[int, None] = {}
    while queue:
        column = heappop(queue)[1]
        if column in order:
            continue
        order[column] = None
        pulled: set[int] = set()
        for row in holders[column]:
            before = 0.0 if left[row] == len(members[row]) else 1.0 / left[row]
            left[row] -= 1
            for other in members[row]:
                if other not in order:
                    pulls[other] += 1.0 / left[row] - before
                    pulled.add(other)
        for other in pulled:
            heappush(queue, (-pulls[other], other))
    return list(order)


def _openness(order: list[int], members: list[list[int]]) -> int:
    places = {column: place for place, column in enumerate(order)}
    total = 0
    for row in members:
        spots = [places[column] for column in row]
        total += max(spots) - min(spots)
    return total
