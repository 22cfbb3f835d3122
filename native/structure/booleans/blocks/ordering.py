"""Orders a block's columns so that few rows are open at any point."""

from heapq import heappop, heappush
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.settings import Settings
from unanim.native.structure.booleans.blocks.splitting import Split
from unanim.native.structure.booleans.program import Program

LOCAL: Final = 48
"""A longer row is open nearly throughout, whatever the order."""


def in_narrow_orders(program: Program, split: Split, settings: Settings) -> Split:
    orders: list[vec[i64]] = []
    for block in range(len(split.blocks)):
        settings.checkpoint()
        orders.append(narrow_order(program, split.blocks[block], split.rows[block]))
    return Split(program, orders)


def narrow_order(program: Program, columns: vec[i64], rows: vec[i64]) -> vec[i64]:
    """The better of the given order, with stragglers brought forward, and a greedy one."""
    members: list[list[int]] = []
    holders: dict[int, list[int]] = {int(column): [] for column in columns}
    for row in rows:
        if program.length(row) <= LOCAL and 2 * program.length(row) <= len(columns):
            entries = range(program.starts[row], program.starts[row + 1])
            members.append([int(program.columns[entry]) for entry in entries])
            for member in members[-1]:
                holders[member].append(len(members) - 1)
    given = _without_stragglers(members, holders)
    greedy = _greedy(members, holders)
    order = vec[i64]()
    for chosen in greedy if _openness(greedy, members) < 0.9 * _openness(given, members) else given:
        order = append(order, chosen)
    return order


def _without_stragglers(members: list[list[int]], holders: dict[int, list[int]]) -> list[int]:
    """Auxiliaries are declared last. Each moves up to just after the columns that define it."""
    places = {column: float(place) for place, column in enumerate(holders)}
    for column, rows in holders.items():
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
        for row in holders[column]:
            before = 0.0 if left[row] == len(members[row]) else 1.0 / left[row]
            left[row] -= 1
            for other in members[row]:
                if other not in order:
                    pulls[other] += 1.0 / left[row] - before
                    heappush(queue, (-pulls[other], other))
    return list(order)


def _openness(order: list[int], members: list[list[int]]) -> int:
    places = {column: place for place, column in enumerate(order)}
    total = 0
    for row in members:
        spots = [places[column] for column in row]
        total += max(spots) - min(spots)
    return total
