"""Rows that look alike, as those of one rule do, and the small programs that they suggest."""

from typing import Final

from unanim.native.specialists.counting.facts import Fact
from unanim.native.support.buffers import integers
from unanim.native.support.union_find import UnionFind

MOST_FAMILIES_PAIRED: Final = 8
LARGEST_PART: Final = 1400
"""With more rows than this, the whole program may take long enough for its parts to go first."""


def families_of(rows: list[Fact]) -> list[list[Fact]]:
    families: dict[tuple[bool, int, int, int], list[Fact]] = {}
    for row in rows:
        coefficients = [0, *row.terms.values()]
        key = (row.is_equation, len(row.terms), min(coefficients), max(coefficients))
        families.setdefault(key, []).append(row)
    return list(families.values())


def total_of(family: list[Fact]) -> Fact:
    total = Fact({}, 0, family[0].is_equation, [])
    for row in family:
        for column, coefficient in row.terms.items():
            total.terms[column] = total.terms.get(column, 0) + coefficient
        total.bound += row.bound
        total.causes += row.causes
    return total


def opposed_pairs(families: list[list[Fact]]) -> list[list[Fact]]:
    """The rows of each two large families that pull opposite ways, as demands and limits do."""
    largest = sorted(families, key=_size, reverse=True)[:MOST_FAMILIES_PAIRED]
    pairs: list[list[Fact]] = []
    for second in range(len(largest)):
        for first in range(second):
            if _direction(largest[first][0]) * _direction(largest[second][0]) <= 0:
                pairs.append(largest[first] + largest[second])
    return pairs


def _size(family: list[Fact]) -> int:
    return len(family) * len(family[0].terms)


def _direction(row: Fact) -> int:
    return 0 if row.is_equation else sum(row.terms.values())


def small_parts(rows: list[Fact]) -> list[list[Fact]]:
    """Of the sets of rows that share no column with the rest, those that are small."""
    holders: dict[int, list[int]] = {}
    for number, row in enumerate(rows):
        for column in row.terms:
            holders.setdefault(column, []).append(number)
    parts = UnionFind(len(rows))
    for numbers in holders.values():
        parts.join(integers(numbers))
    return [[rows[each] for each in part] for part in parts.sets() if 1 < len(part) <= LARGEST_PART]
