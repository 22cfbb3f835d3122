"""Reads `time + offsets[time // length]`, by which working time is turned into the clock's."""

from itertools import pairwise
from typing import final

from unanim.native.problem import Problem
from unanim.native.rows.base import Row
from unanim.native.rows.functions import Lookup, Quotient
from unanim.native.specialists.scheduling.annealing.plant.times import MAX_LAG
from unanim.native.support.periods import FAR, Periods


@final
class Clock:
    """The looked-up offset is `periods.time_of(time) - time`."""

    def __init__(self, time: int, periods: Periods, rows: list[Row]) -> None:
        self.time = time
        self.periods = periods
        self.rows = rows


def clocks_of(problem: Problem) -> dict[int, Clock]:
    """By the variable of the offset."""
    shifts = {row.result: row for row in problem.index.rows_of(Quotient)}
    known: dict[tuple[int, ...], Periods] = {}
    clocks: dict[int, Clock] = {}
    for row in problem.index.rows_of(Lookup) if shifts else []:
        shift = shifts.get(row.index)
        if shift is None or not problem.is_fixed(shift.divisor):
            continue
        length = problem.lower[shift.divisor]
        offsets = row.values
        rises = all(earlier <= later for earlier, later in pairwise(offsets))
        if rises and length > 0 and length * len(offsets) + offsets[-1] - 2 * offsets[0] < MAX_LAG:
            key = (length, *offsets)
            if key not in known and abs(offsets[0]) < MAX_LAG:
                opens = [place * length + offsets[place] for place in range(len(offsets))]
                known[key] = Periods(opens, [*[each + length for each in opens[:-1]], FAR >> 1])
            if key in known:
                clocks[row.result] = Clock(shift.dividend, known[key], [shift, row])
    return clocks
