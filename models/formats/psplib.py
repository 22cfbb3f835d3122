"""Projects in PSPLIB's formats: `.sm` with one mode for each job, and `.mm` with several."""

import re
from graphlib import CycleError, TopologicalSorter

import numpy as np

from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, Integers
from unanim.models.formats.projects import ProjectData, rows_of
from unanim.models.formats.text import Line, Text, counted, is_number, quoted

PRECEDENCES = "PRECEDENCE RELATIONS"
REQUESTS = "REQUESTS/DURATIONS"
CAPACITIES = "RESOURCEAVAILABILITIES"
PROJECT = "PROJECT INFORMATION"
# The horizon only bounds the optimum; the others tell how the file was generated.
_KNOWN_SETTINGS = (
    "jobs",
    "renewable",
    "nonrenewable",
    "horizon",
    "filewithbasedata",
    "initialvalue",
)
_ONLY_VALUES = {"projects": 1, "doublyconstrained": 0}
_NOT_A_NUMBER = re.compile(r"[^\d\s]")

Section = tuple[Line, list[Line]]
"""A title line, and the rows of numbers under it."""


def parse(text: Text) -> ProjectData:
    tasks = _setting(text, "jobs", "the number of jobs", 1, MAX_ITEMS)
    most = MAX_ENTRIES // tasks
    renewable = _setting(text, "renewable", "the number of resources", 0, most)
    worded = [line for line in text.lines if _NOT_A_NUMBER.search(line.text)]
    has_budgets = any(_letters(line.text).startswith("nonrenewable") for line in worded)
    resources = renewable + (has_budgets and _setting(text, "nonrenewable", "a count", 0, most))
    _refuse_other_problems(worded)
    sections = _sections(text)
    _refuse_release_dates(sections)
    precedences, mode_counts = _precedences(*sections[PRECEDENCES], tasks)
    modes = _modes(*sections[REQUESTS], mode_counts, resources)
    (line,) = counted(*sections[CAPACITIES], 1, "line of capacities")
    words = line.expect(resources, "capacities")
    limits = np.array([line.integer(word, "a capacity") for word in words], dtype=np.int64)
    return ProjectData(modes, limits[:renewable], limits[renewable:], precedences, rows_of([], 3))


def _modes(header: Line, lines: list[Line], counts: list[int], resources: int) -> Integers:
    """Only the line of a job's first mode has the job's number."""
    rows: list[list[int]] = []
    firsts: list[Line] = []
    task = left = 0
    for line in lines:
        if left == 0:
            words = line.expect(3 + resources, "job, mode, duration, a demand per resource")
            task = line.integer(words.pop(0), "a job", 1, len(counts))
            left = counts[task - 1]
            firsts.append(line)
        else:
            words = line.expect(2 + resources, f"the next mode of job {task}, duration, demands")
        mode, left = counts[task - 1] - left + 1, left - 1
        line.integer(words[0], f"this mode of job {task}", mode, mode)
        demands = [line.integer(word, "a demand") for word in words[2:]]
        rows.append([task - 1, line.integer(words[1], "a duration"), *demands])
    _check_tasks(header, firsts, len(counts))
    counted(header, lines, sum(counts), f"modes under line {header.number}")
    return rows_of(sorted(rows, key=lambda row: row[0]), 2 + resources)


def _refuse_other_problems(lines: list[Line]) -> None:
    for line in lines:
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


def _precedences(header: Line, lines: list[Line], tasks: int) -> tuple[Integers, list[int]]:
    """Also the number of modes of each job."""
    rows = [_successor_row(line, tasks) for line in lines]
    _check_tasks(header, lines, tasks)
    pairs = [(row[0], after) for row in sorted(rows) for after in row[2:]]
    try:
        if any(after <= task for task, after in pairs):
            TopologicalSorter({row[0]: row[2:] for row in rows}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        line = lines[[row[0] for row in rows].index(cycle[0])]
        raise line.error(f"the precedences form a cycle: {' -> '.join(map(str, cycle))}") from None
    return rows_of(pairs, 2) - 1, [row[1] for row in sorted(rows)]


def _successor_row(line: Line, tasks: int) -> list[int]:
    """The job, its number of modes, and its successors."""
    words = line.words
    if len(words) < 3:
        raise line.error(f"expected at least 3 values, found {len(words)}")
    count = line.integer(words[2], "the number of successors", 0, tasks)
    if len(words) != 3 + count:
        line.expect(3 + count, f"job, modes, count, {count} successors")
    row = [line.integer(words[0], "a job", 1, tasks), line.integer(words[1], "the modes", 1)]
    for word in words[3:]:
        row.append(line.integer(word, "a successor", 1, tasks))
    return row


def _check_tasks(header: Line, lines: list[Line], tasks: int) -> None:
    """Each job has one of the lines, which starts with its number."""
    seen = set()
    for line in lines:
        if (task := line.integer(line.words[0], "a job")) in seen:
            raise line.error(f"job {task} is listed twice")
        seen.add(task)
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
