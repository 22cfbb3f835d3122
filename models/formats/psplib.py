"""Single-mode projects in PSPLIB's `.sm` format."""

import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, Integers
from unanim.models.formats.text import Column, Line, Text, counted, is_number, quoted, table

PRECEDENCES = "PRECEDENCE RELATIONS"
REQUESTS = "REQUESTS/DURATIONS"
CAPACITIES = "RESOURCEAVAILABILITIES"
PROJECT = "PROJECT INFORMATION"
# The horizon only bounds the optimum; the others tell how the file was generated.
_KNOWN_SETTINGS = ("jobs", "renewable", "horizon", "filewithbasedata", "initialvalue")
_ONLY_VALUES = {"projects": 1, "nonrenewable": 0, "doublyconstrained": 0}

Section = tuple[Line, list[Line]]
"""A title line, and the rows of numbers under it."""


def parse(text: Text) -> tuple[Integers, Integers, Integers, Integers]:
    """Durations, demands (a row per resource), capacities, and (before, after) pairs from 0."""
    tasks = _setting(text, "jobs", "the number of jobs", 1, MAX_ITEMS)
    resources = _setting(text, "renewable", "the number of resources", 0, MAX_ENTRIES // tasks)
    _refuse_other_problems(text)
    sections = _sections(text)
    _refuse_release_dates(sections)
    precedences = _precedences(*sections[PRECEDENCES], tasks)

    header, lines = sections[REQUESTS]
    columns = [Column("a job", 1, tasks), Column("a mode"), Column("a duration")]
    columns += [Column("a demand")] * resources
    rows = table(lines, "job, mode, duration, a demand per renewable resource", columns)
    _check_tasks(header, lines, rows[:, :2].tolist(), tasks)
    requests = rows[rows[:, 0].argsort(), 2:].T.copy()

    (line,) = counted(*sections[CAPACITIES], 1, "line of capacities")
    capacities = [line.integer(word, "a capacity") for word in line.expect(resources, "capacities")]
    return requests[0], requests[1:], np.array(capacities), precedences


def _refuse_other_problems(text: Text) -> None:
    for line in text.lines:
        name, _, value = line.text.partition(":")
        key, words = _letters(name), Line(line.source, line.number, value).words
        if key in _ONLY_VALUES and words:
            if line.integer(words[0], "a count") != _ONLY_VALUES[key]:
                raise line.error(
                    f"only {_ONLY_VALUES[key]} is supported for {quoted(name.strip())}"
                )
        elif len(words) == 1 and is_number(words[0]) and not key.startswith(_KNOWN_SETTINGS):
            raise line.error(
                f"{quoted(name.strip())} is not supported; remove it if it is a remark"
            )


def _refuse_release_dates(sections: dict[str, Section]) -> None:
    for line in sections[PROJECT][1] if PROJECT in sections else []:
        release = line.expect(6, "project, jobs, release, due date, cost, critical path")[2]
        if line.integer(release, "the release date"):
            raise line.error("a release date, `rel.date`, is not supported")


def _precedences(header: Line, lines: list[Line], tasks: int) -> Integers:
    rows = [_successor_row(line, tasks) for line in lines]
    _check_tasks(header, lines, rows, tasks)
    pairs = [(row[0], after) for row in sorted(rows) for after in row[2:]]
    try:
        if any(after <= task for task, after in pairs):
            TopologicalSorter({row[0]: row[2:] for row in rows}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        line = lines[[row[0] for row in rows].index(cycle[0])]
        raise line.error(f"the precedences form a cycle: {' -> '.join(map(str, cycle))}") from None
    return np.array(pairs, dtype=np.int64).reshape(-1, 2) - 1


def _successor_row(line: Line, tasks: int) -> list[int]:
    """The job, its number of modes, and its successors."""
    words = line.words
    if len(words) < 3:
        raise line.error(f"expected at least 3 values, found {len(words)}")
    count = line.integer(words[2], "the number of successors", 0, tasks)
    if len(words) != 3 + count:
        line.expect(3 + count, f"job, modes, count, {count} successors")
    row = [line.integer(words[0], "a job", 1, tasks), line.integer(words[1], "a mode")]
    for word in words[3:]:
        row.append(line.integer(word, "a successor", 1, tasks))
    return row


def _check_tasks(header: Line, lines: list[Line], rows: Sequence[list[int]], tasks: int) -> None:
    """Each job has one line, whose row starts with the job and its mode."""
    seen = set()
    for line, row in zip(lines, rows, strict=True):
        if row[1] != 1:
            raise line.error("only single-mode projects are supported")
        if row[0] in seen:
            raise line.error(f"job {row[0]} is listed twice")
        seen.add(row[0])
    counted(header, lines, tasks, f"jobs under line {header.number}")


def _sections(text: Text) -> dict[str, Section]:
    titles = {_letters(title): title for title in (PROJECT, PRECEDENCES, REQUESTS, CAPACITIES)}
    sections: dict[str, Section] = {}
    rows: list[Line] | None = None
    heading: Line | None = None
    for line in text.lines:
        if is_number(line.words[0]):
            if rows is not None:
                rows.append(line)
            elif sections:
                raise (heading or line).error(
                    f"the section {quoted((heading or line).text.strip())} is not supported"
                )
        elif title := titles.get(_letters(line.text)):
            if title in sections:
                raise line.error(f"{title} is given twice; a file holds one project")
            rows = []
            sections[title], heading = (line, rows), None
        elif rows or line.words[0].startswith("*"):
            rows, heading = None, line if _letters(line.text) else None
        elif rows is None:
            heading = heading or line
    for title in (PRECEDENCES, REQUESTS, CAPACITIES):
        if title not in sections:
            raise text.ended(f"a section {title}")
    return sections


def _setting(text: Text, key: str, what: str, low: int, high: int) -> int:
    for line in text.lines:
        name, _, value = line.text.partition(":")
        words = Line(line.source, line.number, value).words
        if words and _letters(name).startswith(key):
            return line.integer(words[0], what, low, high)
    raise text.ended(f"a line `{key} : NUMBER`")


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())
