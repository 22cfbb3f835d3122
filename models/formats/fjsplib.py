"""Flexible job shops in Brandimarte's layout, as `.fjs` files hold them."""

from collections.abc import Sequence

import numpy as np

from unanim.models.base.checks import MAX_ITEMS, Integers
from unanim.models.formats.text import Line, Numbers, Text, counted


def parse(text: Text) -> Integers:
    """A row of job, step, machine and duration for each way to do an operation; all from 0."""
    header, *body = text.after_title()
    # The mean is not needed; with a decimal comma it is two words.
    if len(header.words) not in (3, 4):
        header.expect(2, "jobs, machines, and perhaps the mean number of choices")
    jobs = header.integer(header.words[0], "the number of jobs", 1, MAX_ITEMS)
    machines = header.integer(header.words[1], "the number of machines", 1, MAX_ITEMS)
    rows: list[tuple[int, int, int, int]] = []
    lines = counted(header, body, jobs, "jobs")
    for job, line in enumerate(lines):
        rows += [(job, *choice) for choice in _choices(line, machines)]
        if len(rows) > MAX_ITEMS:
            raise line.error(f"there are more than {MAX_ITEMS:,} choices of a machine")
    choices = np.array(rows, dtype=np.int64)
    count_from_zero(choices, machines, lines)
    return choices


def count_from_zero(choices: Integers, machines: int, lines: Sequence[Line]) -> None:
    """Machines count from 1 unless a row has machine 0. There is a line for each job."""
    used = choices[:, 2]
    if used.min() > 0:
        used -= 1
    elif used.max() == machines:
        line = lines[choices[used.argmax(), 0]]
        raise line.error(f"machine {machines} does not exist, as the {machines} count from 0")


def _choices(line: Line, machines: int) -> list[tuple[int, int, int]]:
    numbers = Numbers(line, [line])
    choices = []
    for step in range(numbers.one("the number of operations", 1, MAX_ITEMS)):
        seen = set()
        for _ in range(numbers.one("an operation's number of machines", 1, machines)):
            machine = numbers.one("a machine", 0, machines)
            if machine in seen:
                raise line.error(f"operation {step + 1} lists machine {machine} twice")
            seen.add(machine)
            choices.append((step, machine, numbers.one("a duration")))
    numbers.finish()
    return choices
