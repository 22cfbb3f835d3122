"""Job-shop files in the OR-Library's layout, or in Taillard's."""

from collections.abc import Sequence

import numpy as np

from unanim.models.base.checks import MAX_ITEMS, MAX_VALUE, Integers
from unanim.models.formats.text import Line, Text, counted


def parse(text: Text) -> tuple[Integers, Integers]:
    """The machine (from 0) and the duration of each operation, with one row per job."""
    header, *body = text.after_title()
    in_blocks = bool(body) and body[0].words[0].lower() == "times"
    sizes = header.expect(6, "sizes, seeds, bounds") if in_blocks else header.expect(2, "sizes")
    jobs = header.integer(sizes[0], "the number of jobs", 1, MAX_ITEMS)
    width = header.integer(sizes[1], "the number of machines", 1, MAX_ITEMS // jobs)

    if in_blocks:
        rows = [line for line in body if line.words[0].lower() not in ("times", "machines")]
        lines = counted(header, rows, 2 * jobs, "lines of times and machines")
        for line in lines:
            line.expect(width, "one per machine")
        time_lines, machine_lines = lines[:jobs], lines[jobs:]
        time_part = machine_part = slice(None)
    else:
        for line in body[:jobs]:
            line.expect(2 * width, f"{width:,} pairs of machine and duration")
        time_lines = machine_lines = counted(header, body, jobs, "jobs")
        machine_part, time_part = slice(0, None, 2), slice(1, None, 2)

    machines = _table(machine_lines, machine_part, "a machine", width)
    if machines.max() == width:
        if machines.min() == 0:
            line = machine_lines[int(machines.max(axis=1).argmax())]
            raise line.error(f"machine {width} does not exist, as the {width} count from 0")
        machines -= 1
    return machines, _table(time_lines, time_part, "a duration", MAX_VALUE)


def _table(lines: Sequence[Line], part: slice, what: str, high: int) -> Integers:
    return np.array(
        [[line.integer(word, what, 0, high) for word in line.words[part]] for line in lines]
    )
