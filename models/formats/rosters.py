"""Reads the shift scheduling instances of Curtois and Qu into tables."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from unanim.models.base.checks import MAX_ENTRIES
from unanim.models.formats.text import Line, Text, quoted

SATURDAY = 5
"""Days count from 0, a Monday."""
MAX_DAYS = 10_000
MAX_NUMBER = 10**6
LIMITS = ("max_minutes", "min_minutes", "max_run", "min_run", "min_rest", "max_weekends")
SECTIONS = (
    "HORIZON", "SHIFTS", "STAFF", "DAYS_OFF", "SHIFT_ON_REQUESTS", "SHIFT_OFF_REQUESTS", "COVER",
)  # fmt: skip
_OPTIONAL = ("DAYS_OFF", "SHIFT_ON_REQUESTS", "SHIFT_OFF_REQUESTS")
_AROUND_SIGNS = re.compile(r"\s*([|=])\s*")


class Records(NamedTuple):
    """An instance in plain lists, a tuple for each row."""

    days: int
    shifts: list[tuple[str, int]]
    """Name and minutes."""
    bans: list[tuple[str, str]]
    """A shift, and one that may not follow it."""
    staff: list[tuple[Any, ...]]
    """Name and `LIMITS`."""
    quotas: list[tuple[str, str, int]]
    """Nurse, shift and the most of them."""
    days_off: list[tuple[str, int]]
    requests: list[tuple[str, int, str, bool, int]]
    """Nurse, day, shift, whether it is wanted, and weight."""
    cover: list[tuple[int, str, int, int, int]]
    """Day, shift, need, and the weights of too few and too many."""


def parse(text: Text) -> Records:
    sections = _sections(text)
    heading, *lines = sections["HORIZON"]
    if len(lines) != 1:
        raise heading.error(f"expected one line with the number of days, found {len(lines):,}")
    days = lines[0].integer(lines[0].expect(1, "the days")[0], "the number of days", 1, MAX_DAYS)
    shifts, staff = _named(sections["SHIFTS"], "shift"), _named(sections["STAFF"], "employee")
    if len(staff) * days * len(shifts) > MAX_ENTRIES:
        raise heading.error(f"employees x days x shifts pass the limit of {MAX_ENTRIES:,}")
    records = Records(days, [], [], [], [], [], [], [])
    reader = _Reader(records, shifts, staff)
    readers: dict[str, Callable[[Line], None]] = {
        "SHIFTS": reader.shift,
        "STAFF": reader.employee,
        "DAYS_OFF": reader.days_off,
        "SHIFT_ON_REQUESTS": lambda line: reader.request(line, wanted=True),
        "SHIFT_OFF_REQUESTS": lambda line: reader.request(line, wanted=False),
        "COVER": reader.cover,
    }
    for name, read in readers.items():
        for line in sections.get(name, [])[1:]:
            read(line)
    if len(records.cover) < days * len(shifts):
        day, shift = next(
            (day, shift)
            for day in range(days)
            for shift in shifts
            if (day, shift) not in reader.covered
        )
        raise sections["COVER"][-1].error(f"the cover lacks day {day}, shift {quoted(shift)}")
    return records


def _sections(text: Text) -> dict[str, list[Line]]:
    """Each section's heading and lines. Whatever precedes the first is a title."""
    sections: dict[str, list[Line]] = {}
    current: list[Line] = []
    for raw in text.lines:
        line = Line(raw.source, raw.number, _AROUND_SIGNS.sub(r"\1", raw.text))
        first = line.words[0].upper()
        if first.startswith("SECTION_"):
            name = first.removeprefix("SECTION_")
            if name not in SECTIONS or name in sections:
                cause = "a second" if name in sections else "the unknown"
                raise line.error(f"{cause} section {quoted(line.words[0])}")
            line.expect(1, "a section's name")
            current = sections[name] = []
        current.append(line)
    for name in SECTIONS:
        if name not in sections and name not in _OPTIONAL:
            raise text.ended(f"SECTION_{name}")
    return sections


def _named(section: Sequence[Line], what: str) -> Collection[str]:
    names: dict[str, None] = {}
    for line in section[1:]:
        if line.words[0] in names:
            raise line.error(f"a second {what} named {quoted(line.words[0])}")
        names[line.words[0]] = None
    if not names:
        raise section[0].error(f"there is no {what}")
    return names


def _known(line: Line, word: str, names: Collection[str], what: str) -> str:
    if word not in names:
        raise line.error(f"there is no {what} named {quoted(word)}")
    return word


def _pieces(words: Sequence[str]) -> list[str]:
    return [piece for word in words for piece in word.split("|") if piece]


class _Reader:
    def __init__(self, records: Records, shifts: Collection[str], staff: Collection[str]) -> None:
        self._records = records
        self._shifts = shifts
        self._staff = staff
        self.covered: set[tuple[int, str]] = set()

    def _day(self, line: Line, word: str) -> int:
        return line.integer(word, "a day", 0, self._records.days - 1)

    def shift(self, line: Line) -> None:
        name, minutes, *banned = (
            line.words if len(line.words) > 1 else line.expect(2, "shift, minutes")
        )
        self._records.shifts.append(
            (name, line.integer(minutes, "a shift's minutes", 0, MAX_NUMBER))
        )
        for later in dict.fromkeys(_pieces(banned)):
            self._records.bans.append((name, _known(line, later, self._shifts, "shift")))

    def employee(self, line: Line) -> None:
        quotas = [word for word in line.words[1:] if "=" in word]
        if (
            len(line.words) != 1 + len(quotas) + len(LIMITS)
            or line.words[1:][: len(quotas)] != quotas
        ):
            raise line.error(f"expected a name, limits such as E=14|L=5, and {', '.join(LIMITS)}")
        name, numbers = line.words[0], line.words[-len(LIMITS) :]
        limits = (
            line.integer(word, what, 0, MAX_NUMBER * MAX_DAYS)
            for word, what in zip(numbers, LIMITS, strict=True)
        )
        self._records.staff.append((name, *limits))
        most: dict[str, int] = {}
        for piece in _pieces(quotas):
            shift, _, count = piece.partition("=")
            if _known(line, shift, self._shifts, "shift") in most:
                raise line.error(f"a second limit for the shift {quoted(shift)}")
            most[shift] = line.integer(count, "the most shifts of one kind", 0, MAX_NUMBER)
        days = self._records.days
        self._records.quotas.extend((name, shift, most.get(shift, days)) for shift in self._shifts)

    def days_off(self, line: Line) -> None:
        name = _known(line, line.words[0], self._staff, "employee")
        self._records.days_off.extend((name, self._day(line, word)) for word in line.words[1:])

    def request(self, line: Line, wanted: bool) -> None:
        name, day, shift, weight = line.expect(4, "employee, day, shift, weight")
        self._records.requests.append(
            (
                _known(line, name, self._staff, "employee"),
                self._day(line, day),
                _known(line, shift, self._shifts, "shift"),
                wanted,
                line.integer(weight, "a weight", 0, MAX_NUMBER),
            )
        )

    def cover(self, line: Line) -> None:
        day, shift, *numbers = line.expect(5, "day, shift, need, weights for under and over")
        slot = self._day(line, day), _known(line, shift, self._shifts, "shift")
        if slot in self.covered:
            raise line.error(f"a second cover for day {slot[0]}, shift {quoted(shift)}")
        self.covered.add(slot)
        need, under, over = (line.integer(n, "a need or weight", 0, MAX_NUMBER) for n in numbers)
        self._records.cover.append((*slot, need, under, over))
