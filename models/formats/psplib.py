"""Single-mode projects in PSPLIB's `.sm` format."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

import numpy as np

from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, Integers
from unanim.models.formats.text import Line, Text, counted, is_number

PRECEDENCES = "PRECEDENCE RELATIONS"
REQUESTS = "REQUESTS/DURATIONS"
CAPACITIES = "RESOURCEAVAILABILITIES"
_LETTER = re.compile("[A-Za-z]")


def parse(text: Text) -> tuple[Integers, Integers, Integers, Integers]:
    """Durations, demands (a row per resource), capacities, and (before, after) pairs from 0."""
    tasks = _setting(text, "jobs", "the number of jobs", 1, MAX_ITEMS)
    resources = _setting(text, "renewable", "the number of resources", 0, MAX_ENTRIES // tasks)
    precedences = _precedences(text, tasks)

    requests = np.zeros((1 + resources, tasks), dtype=np.int64)
    for task, line in _task_lines(text, REQUESTS, tasks):
        words = line.expect(3 + resources, "job, mode, duration, a demand per renewable resource")
        requests[:, task] = [line.integer(word, "a duration or demand") for word in words[2:]]

    (line,) = counted(*_section(text, CAPACITIES), 1, "line of capacities")
    capacities = [line.integer(word, "a capacity") for word in line.expect(resources, "capacities")]
    return requests[0], requests[1:], np.array(capacities), precedences


def _precedences(text: Text, tasks: int) -> Integers:
    lines = dict(_task_lines(text, PRECEDENCES, tasks))
    successors = {}
    for task, line in lines.items():
        count = line.integer(line.words[2], "the number of successors", 0, tasks)
        words = line.expect(3 + count, f"job, modes, count, {count} successors")
        successors[task] = [line.integer(word, "a successor", 1, tasks) - 1 for word in words[3:]]
    pairs = [(task, after) for task in range(tasks) for after in successors[task]]
    try:
        if any(after <= task for task, after in pairs):
            TopologicalSorter(successors).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        path = " -> ".join(str(task + 1) for task in cycle)
        raise lines[cycle[0]].error(f"the precedences form a cycle: {path}") from None
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)


def _task_lines(text: Text, title: str, tasks: int) -> Iterator[tuple[int, Line]]:
    header, lines = _section(text, title)
    seen = set()
    for line in lines:
        if len(line.words) < 3:
            raise line.error(f"expected at least 3 values, found {len(line.words)}")
        if line.integer(line.words[1], "a mode") != 1:
            raise line.error("only single-mode projects are supported")
        task = line.integer(line.words[0], "a job", 1, tasks) - 1
        if task in seen:
            raise line.error(f"job {task + 1} is listed twice")
        seen.add(task)
        yield task, line
    counted(header, lines, tasks, f"jobs under {title}")


def _section(text: Text, title: str) -> tuple[Line, list[Line]]:
    """A section's title line, and its rows of numbers."""
    rest = iter(text.lines)
    titles = (line for line in rest if _LETTER.search(line.text))
    header = next((line for line in titles if _letters(line.text) == _letters(title)), None)
    if header is None:
        raise text.ended(f"a section {title}")
    rows = []
    for line in rest:
        if is_number(line.words[0]):
            rows.append(line)
        elif rows or line.words[0].startswith("*"):
            break
    return header, rows


def _setting(text: Text, key: str, what: str, low: int, high: int) -> int:
    for line in text.lines:
        name, _, value = line.text.partition(":")
        words = Line(line.source, line.number, value).words
        if words and _letters(name).startswith(key):
            return line.integer(words[0], what, low, high)
    raise text.ended(f"a line `{key} : NUMBER`")


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())
