"""Job-shop files in the OR-Library's layout, or in Taillard's."""

from unanim.models.base.checks import MAX_ITEMS, Integers
from unanim.models.formats.text import Column, Text, counted, table


def parse(text: Text) -> tuple[Integers, Integers]:
    """The machine (from 0) and the duration of each operation, with one row per job."""
    header, *body = text.after_title()
    in_blocks = bool(body) and body[0].words[0].lower() == "times"
    sizes = header.expect(*((6, "sizes, seeds, bounds") if in_blocks else (2, "jobs, machines")))
    jobs = header.integer(sizes[0], "the number of jobs", 1, MAX_ITEMS)
    width = header.integer(sizes[1], "the number of machines", 1, MAX_ITEMS // jobs)

    machine, duration = Column("a machine", 0, width), Column("a duration")
    if in_blocks:
        rows = [line for line in body if line.words[0].lower() not in ("times", "machines")]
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
