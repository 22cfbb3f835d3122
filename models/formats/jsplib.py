"""Job-shop files in the OR-Library's layout, or in Taillard's."""

import re
from copy import copy
from dataclasses import replace

import numpy as np

from unanim.models.base.checks import MAX_ITEMS, Integers
from unanim.models.formats.fjsplib import count_from_zero
from unanim.models.formats.text import Column, Line, Text, counted, table

_NAME = re.compile(r"\W*instance\W+\w\S*\W*$", re.IGNORECASE)
_SIZES = re.compile(r"\W*(nb|number)\W+of\W+jobs", re.IGNORECASE)
_END_OF_JOB = ["-1", "-1"]
"""It closes each line in the files of Da Col and Teppan whose jobs differ in length."""


def instances(text: Text) -> list[Text]:
    """In the OR-Library each of many follows `instance NAME`; in Taillard's, its list of sizes."""
    lines = text.lines
    firsts = [k for k, line in enumerate(lines) if _NAME.match(line.text)]
    firsts = firsts or [k for k, line in enumerate(lines) if _SIZES.match(line.text)]
    parts = []
    for first, after in zip(firsts, [*firsts[1:], len(lines)], strict=False):
        parts.append(copy(text))
        parts[-1].lines = [line for line in lines[first:after] if line.words[0][0] != "+"]
    return parts or [text]


def sizes(header: Line) -> tuple[int, int]:
    jobs = header.integer(header.words[0], "the number of jobs", 1, MAX_ITEMS)
    return jobs, header.integer(header.words[1], "the number of machines", 1, MAX_ITEMS // jobs)


def block_title(line: Line) -> str:
    """The last word of a line such as `processing times :`."""
    return "".join(re.findall(r"\w+", line.text.lower())[-1:])


def has_bare_blocks(header: Line, body: list[Line]) -> bool:
    """Taillard's blocks with no titles. The routes tell them from jobs that take two lines."""
    jobs, width = len(body) // 2, len(body[0].words) if body else 0
    if header.words != [str(jobs), str(width)] or len(body) % 2 or width < 2:
        return False
    orders = [sorted(map(str, range(first, first + width))) for first in (0, 1)]
    return all(sorted(line.words) in orders for line in body[jobs:])


def is_uneven(text: Text) -> bool:
    """A last job that alone is short is taken for a file that was cut off."""
    header, *body = text.after_title()
    if len(header.words) != 2 or not body or not all(line.is_numeric for line in body):
        return False
    if any(line.words[-2:] == _END_OF_JOB for line in body):
        return True
    if has_bare_blocks(header, body):
        return False
    width = 2 * header.integer(header.words[1], "the number of machines", 1, MAX_ITEMS)
    lengths = [len(line.words) for line in body]
    is_odd_one = lengths[-1:] > [width] or any(length != width for length in lengths[:-1])
    return is_odd_one and not any(length % 2 for length in lengths)


def parse_uneven(text: Text) -> Integers:
    """A row of job, step, machine and duration for each operation; all from 0."""
    header, *body = text.after_title()
    jobs, width = header.integers(header.words, "the number of jobs or machines", 1, MAX_ITEMS)
    lines = counted(header, body, jobs, "jobs")
    rows: list[list[int]] = []
    for job, line in enumerate(lines):
        if line.words[2:] and line.words[-2:] == _END_OF_JOB:
            line = replace(line, text=" ".join(line.words[:-2]))
        elif lines[0].words[-2:] == _END_OF_JOB:
            raise line.error("expected operations and then `-1 -1`, as in the first job")
        steps = (len(line.words) + 1) // 2
        columns = [Column("a machine", 0, width), Column("a duration")] * steps
        pairs = table([line], "pairs of machine and duration", columns).reshape(-1, 2).tolist()
        rows += [[job, step, *pair] for step, pair in enumerate(pairs)]
        if len(rows) > MAX_ITEMS:
            raise line.error(f"there are more than {MAX_ITEMS:,} operations")
    choices = np.array(rows, dtype=np.int64)
    count_from_zero(choices, width, lines)
    return choices


def parse(text: Text) -> tuple[Integers, Integers]:
    """The machine (from 0) and the duration of each operation, with one row per job."""
    header, *body = text.after_title()
    in_blocks = bool(body) and block_title(body[0]) == "times"
    header.expect(*((6, "sizes, seeds, bounds") if in_blocks else (2, "jobs, machines")))
    jobs, width = sizes(header)

    machine, duration = Column("a machine", 0, width), Column("a duration")
    if in_blocks or has_bare_blocks(header, body):
        rows = [line for line in body if block_title(line) not in ("times", "machines")]
        lines = counted(header, rows, 2 * jobs, "lines of times and machines")
        durations = table(lines[:jobs], "one per machine", [duration] * width)
        machines = table(lines[jobs:], "one per machine", [machine] * width)
    else:
        layout = f"{width:,} pairs of machine and duration"
        pairs = table(body[:jobs], layout, [machine, duration] * width)
        lines = counted(header, body, jobs, "jobs")
        machines, durations = pairs[:, 0::2].copy(), pairs[:, 1::2].copy()

    if machines.max() == width:
        if machines.min() == 0:
            line = lines[-jobs:][int(machines.max(axis=1).argmax())]
            raise line.error(f"machine {width} does not exist, as the {width} count from 0")
        machines -= 1
    return machines, durations
