"""Symmetric and asymmetric tours in the TSPLIB format (Reinelt, 1991)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt
from typing import NamedTuple

import numpy as np

from unanim.models.base.checks import MAX_ENTRIES, MAX_VALUE, Integers
from unanim.models.base.metrics import METRICS, Reals, distances
from unanim.models.formats.text import Line, Numbers, Text, counted, is_number, quoted

MAX_CITIES = isqrt(MAX_ENTRIES)
MAX_COORDINATE = MAX_VALUE // 10
FILLER = 2**63 - 1
"""The largest number with which a file may fill the diagonal."""

_KEYWORD = re.compile(r'[\s"]*(\w*)[\s:,;"]*(.*)')
# Unlike a title: a section, or a key and a number.
_SETTING = re.compile(
    r'[\s"]*(\w+_SECTION\b|([A-Z]\w*[\s,;"]|[^:]+:)[\s,;"]*-?\d+(\.\d*)?[\s,;"]*$)', re.IGNORECASE
)


# A triangle read by columns is the opposite one read by rows.
_TRIANGLES = {
    "UPPER_ROW": (np.triu, 1),
    "LOWER_COL": (np.triu, 1),
    "UPPER_DIAG_ROW": (np.triu, 0),
    "LOWER_DIAG_COL": (np.triu, 0),
    "LOWER_ROW": (np.tril, -1),
    "UPPER_COL": (np.tril, -1),
    "LOWER_DIAG_ROW": (np.tril, 0),
    "UPPER_DIAG_COL": (np.tril, 0),
}
_SETTINGS = ("TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT")
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")
# Only these are known to leave the problem as it is.
_REMARKS = ("NAME", "COMMENT", "DISPLAY_DATA_TYPE", "NODE_COORD_TYPE", "BEST_KNOWN", "OPTIMUM")


@dataclass(frozen=True)
class _Entry:
    """A keyword's line, the value on it, and the rows of numbers under it."""

    line: Line
    value: str
    rows: list[Line]

    def integer(self, what: str, low: int = 0, high: int = MAX_VALUE) -> int:
        words = self.rows[0].words if self.rows else []
        if len(words) > 1 and is_number(words[1]):
            raise self.line.error(f"{what} must be one number, with no separator inside it")
        return self.line.integer(self.value, what, low, high)

    def choice(self, what: str, *choices: str) -> str:
        if self.value not in choices:
            raise self.line.error(
                f"{what} {quoted(self.value)} is not supported; use {', '.join(choices)}"
            )
        return self.value


class Entries(dict[str, _Entry]):
    """The keywords of a file of one of these types: those of a tour, and any `further` ones."""

    def __init__(self, text: Text, types: tuple[str, ...], further: tuple[str, ...] = ()) -> None:
        self._text, self._types = text, types
        rows = None
        has_begun = False
        lines = iter(text.lines)
        for line in lines:
            if rows is not None and is_number(line.words[0]):
                rows.append(line)
                continue
            key, rest = _KEYWORD.findall(line.text.upper())[0]
            if key == "EOF":
                break
            if key in self:
                raise line.error(f"{key} is given twice")
            if key in _SETTINGS or key in _SECTIONS or key in further:
                value = Line(line.source, line.number, rest)
                self[key] = _Entry(line, "".join(value.words[:1]), [value] if value.words else [])
                rows = self[key].rows if key.endswith("_SECTION") else None
            elif key not in _REMARKS:
                if not has_begun and not _SETTING.match(line.text):
                    continue
                self._check_type()
                if ":" in line.text or _SETTING.match(line.text):
                    raise line.error(f"{_name(line)} is not supported; remove it if it is a remark")
                raise line.error(f"expected numbers or a keyword, found {quoted(line.text)}")
            has_begun = True
        self._check_type()
        for line in lines:
            if _SETTING.match(line.text):
                raise line.error(f"{_name(line)} comes after EOF")

    def __missing__(self, key: str) -> _Entry:
        raise self._text.ended(key)

    def _check_type(self) -> None:
        if "TYPE" in self:
            self["TYPE"].choice("the type", *self._types)


def _name(line: Line) -> str:
    """The key on a line, for a message."""
    key = line.text.partition(":")[0] if ":" in line.text else line.words[0]
    return key.strip().upper()[:40] if key.isprintable() else quoted(key)


class Cities(NamedTuple):
    distances: Integers
    """From each city to each other, with a zero diagonal."""
    points: Reals | None
    """Where to draw them, if the file says."""
    fixed_edges: tuple[tuple[int, int], ...] = ()
    """Pairs of cities that the tour must join, counted from 0."""
    is_directed: bool = False


def parse(text: Text) -> Cities:
    entries = Entries(text, ("TSP", "ATSP"), ("FIXED_EDGES_SECTION",))
    cities = cities_of(entries)
    if "FIXED_EDGES_SECTION" not in entries:
        return cities
    is_asymmetric = bool((cities.distances != cities.distances.T).any())
    return cities._replace(
        fixed_edges=_fixed_edges(entries, len(cities.distances)),
        is_directed=is_asymmetric or ("TYPE" in entries and entries["TYPE"].value == "ATSP"),
    )


def _fixed_edges(entries: Entries, cities: int) -> tuple[tuple[int, int], ...]:
    section, places = entries["FIXED_EDGES_SECTION"], entries.get("NODE_COORD_SECTION")
    first = _first_number(places.rows if places else [])
    numbers = Numbers(section.line, section.rows)
    edges = []
    while (one := numbers.one("-1, which ends the edges", -1, first + cities - 1)) != -1:
        other = numbers.one("a city", first, first + cities - 1)
        if one < first or one == other:
            raise numbers.line.error(f"there is no edge from city {one} to city {other}")
        edges.append((one - first, other - first))
    numbers.finish()
    return tuple(edges)


def _first_number(lines: Sequence[Line]) -> int:
    return 0 if any(line.words[0] == "0" for line in lines) else 1


def cities_of(entries: Entries) -> Cities:
    cities = entries["DIMENSION"].integer("DIMENSION", 1, MAX_CITIES)
    metric = entries["EDGE_WEIGHT_TYPE"].choice("the distance", "EXPLICIT", *METRICS)
    if metric == "EXPLICIT":
        shown = entries.get("DISPLAY_DATA_SECTION") or entries.get("NODE_COORD_SECTION")
        matrix = _matrix(entries, cities)
        return Cities(matrix, _coordinates(shown, cities, 2) if shown else None)
    if "EDGE_WEIGHT_SECTION" in entries:
        raise entries["EDGE_WEIGHT_SECTION"].line.error(
            f"EDGE_WEIGHT_SECTION needs EDGE_WEIGHT_TYPE: EXPLICIT, not {metric}"
        )
    axes = 3 if metric.endswith("3D") else 2
    points = _coordinates(entries["NODE_COORD_SECTION"], cities, axes)
    # Latitude comes first in the file, and second on a map.
    return Cities(distances(points, metric), points[:, ::-1] if metric == "GEO" else points[:, :2])


def by_city(section: _Entry, cities: int, values: int, what: str) -> dict[int, Line]:
    """A section's line for each city, in the order of their numbers, which start at 0 or 1."""
    found: dict[int, Line] = {}
    lines = counted(section.line, section.rows, cities, "cities")
    first = _first_number(lines)
    for line in lines:
        label = line.expect(1 + values, f"a city and {what}")[0]
        city = line.integer(label, "a city", first, first + cities - 1)
        if city in found:
            raise line.error(f"city {city} is listed twice")
        found[city] = line
    return dict(sorted(found.items()))


def _coordinates(section: _Entry, cities: int, axes: int) -> Reals:
    lines = by_city(section, cities, axes, f"{axes} coordinates").values()
    return np.array(
        [
            [line.real(word, "a coordinate", MAX_COORDINATE) for word in line.words[1:]]
            for line in lines
        ]
    )


def _matrix(entries: Entries, cities: int) -> Integers:
    layout = entries["EDGE_WEIGHT_FORMAT"].choice("the format", "FULL_MATRIX", *_TRIANGLES)
    listed = np.ones((cities, cities), dtype=bool)
    if layout in _TRIANGLES:
        triangle, offset = _TRIANGLES[layout]
        listed = triangle(listed, offset)

    section = entries["EDGE_WEIGHT_SECTION"]
    numbers = Numbers(section.line, section.rows)
    matrix = np.zeros((cities, cities), dtype=np.int64)
    matrix[listed] = numbers.take(int(listed.sum()), "a distance", -MAX_VALUE, FILLER)
    numbers.finish()
    np.fill_diagonal(matrix, 0)
    if matrix.max() > MAX_VALUE:
        raise section.line.error(f"a distance in this section is above {MAX_VALUE:,}")
    if layout in _TRIANGLES:
        return matrix + matrix.T
    if "TYPE" in entries and entries["TYPE"].value == "TSP" and (matrix != matrix.T).any():
        one, other = np.argwhere(matrix != matrix.T)[0] + 1
        raise entries["TYPE"].line.error(
            f"the distances between cities {one} and {other} differ by direction; write TYPE: ATSP"
        )
    return matrix
