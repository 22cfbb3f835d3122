"""Flow shops and open shops, whose data is a duration for each job and machine."""

import numpy as np

from unanim.models.base.checks import Integers
from unanim.models.formats import jsplib
from unanim.models.formats.text import Column, Text, counted, table


def parse_flow_shop(text: Text) -> Integers:
    """Taillard's line for each machine, or the layout of a job shop whose jobs share a route."""
    header, *body = text.after_title()
    if len(header.words) != 5:
        header.expect(2, "jobs, machines")
    jobs, machines = jsplib.sizes(header)
    lines = [line for line in body if jsplib.block_title(line) != "times"]
    if lines and len(lines[0].words) == 2 * machines and len(lines) == jobs:
        routes, durations = jsplib.parse(text)
        for job in np.flatnonzero((routes != np.arange(machines)).any(axis=1))[:1]:
            raise lines[job].error("in a flow shop, every job passes the machines in their order")
        return durations
    counted(header, lines, machines, "lines, one per machine")
    return table(lines, "one per job", [Column("a duration")] * jobs).T.copy()


def parse_open_shop(text: Text) -> Integers:
    """A line for each job, or Taillard's blocks of times and machines."""
    header, *body = text.after_title()
    if len(header.words) == 6 or jsplib.has_bare_blocks(header, body):
        routes, durations = jsplib.parse(text)
        for job in np.flatnonzero((np.sort(routes) != np.arange(routes.shape[1])).any(axis=1))[:1]:
            raise body[job - len(routes)].error("a job must list each machine once")
        return np.take_along_axis(durations, routes.argsort(), axis=1)
    header.expect(2, "jobs, machines")
    jobs, machines = jsplib.sizes(header)
    lines = counted(header, body, jobs, "lines, one per job")
    return table(lines, "one per machine", [Column("a duration")] * machines)
