"""How far calendars, set-ups and stock are from holding. The last two sort their tasks anew."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.functions import Function
from unanim.native.rows.resources import Calendar, Changeovers, Reservoir, SetupTimes
from unanim.native.support.buffers import filled, integers
from unanim.native.support.changeovers import KindTable
from unanim.native.support.periods import FAR, Periods
from unanim.native.support.sorting import indices, sort_by_key


@final
class OffCalendar(Function):
    """For one task, the steps by which its start and its end are out."""

    def __init__(self, row: Calendar, task: int, periods: Periods) -> None:
        present = row.present[task]
        super().__init__(
            [row.starts[task], row.ends[task], row.works[task], max(present, ~present)]
        )
        self.wanted = i64(present >= 0)
        self.periods = periods
        self.pauses = row.pauses
        self.waits = row.waits

    def value(self, values: vec[i64]) -> i64:
        start = values[self.inputs[0]]
        end = values[self.inputs[1]]
        work = values[self.inputs[2]]
        if values[self.inputs[3]] != self.wanted:
            return 0
        if work == 0:
            return abs(end - start)
        periods = self.periods
        first = periods.units_before(start)
        last = periods.units_before(end)
        miss = abs(last - first - work) + i64(periods.units_before(start + 1) == first)
        miss += i64(not self.waits and periods.units_before(end - 1) == last)
        return miss if self.pauses else miss + abs(end - start - work)


class InOrder(Function):
    """Its inputs are times, presences, and perhaps one more for each task."""

    def __init__(self, times: list[int], present: list[int], more: list[int]) -> None:
        super().__init__(times + [max(literal, ~literal) for literal in present] + more)
        self.count: i64 = len(times)
        self.present = integers(present)
        self.order = indices(self.count)
        self.keys = filled(self.count, 0)

    def takes_part(self, task: i64, values: vec[i64]) -> bool:
        return values[self.inputs[self.count + task]] == i64(self.present[task] >= 0)

    def sort(self, values: vec[i64], sign: i64) -> i64:
        """How many take part; they come first in the order."""
        found: i64 = 0
        for task in range(self.count):
            takes_part = self.takes_part(task, values)
            self.keys[task] = sign * values[self.inputs[task]] if takes_part else i64(FAR)
            found += i64(takes_part)
        self.work = 6 * self.count + sort_by_key(self.order, self.count, self.keys)
        return found


@final
class ShortSetups(InOrder):
    def __init__(self, row: SetupTimes) -> None:
        super().__init__(row.starts, row.present, row.durations)
        self.kinds = integers(row.kinds)
        self.table = KindTable(row.table)

    def takes_part(self, task: i64, values: vec[i64]) -> bool:
        has_work = self.kinds[task] != NONE and values[self.inputs[2 * self.count + task]] > 0
        return has_work and super().takes_part(task, values)

    def value(self, values: vec[i64]) -> i64:
        total: i64 = 0
        for place in range(1, self.sort(values, 1)):
            before = self.order[place - 1]
            after = self.order[place]
            end = self.keys[before] + values[self.inputs[2 * self.count + before]]
            setup = self.table.between(self.kinds[before], self.kinds[after])
            if self.keys[before] == self.keys[after]:
                return 1  # They have no order, and their overlap is measured apart.
            total += max(end + setup - self.keys[after], 0)
        return total


@final
class WrongChangeovers(InOrder):
    def __init__(self, row: Changeovers) -> None:
        super().__init__(row.starts, row.present, row.results)
        self.kinds = integers(row.kinds)
        self.table = KindTable(row.table)
        self.first: i64 = row.first
        self.sign: i64 = -1 if row.backward else 1

    def value(self, values: vec[i64]) -> i64:
        """While starts are equal there is no order, and only that counts."""
        total: i64 = 0
        ties: i64 = 0
        for place in range(self.sort(values, self.sign)):
            task = self.order[place]
            wanted = self.first
            if place > 0:
                before = self.order[place - 1]
                wanted = self.table.between(self.kinds[before], self.kinds[task])
                ties += i64(self.keys[before] == self.keys[task])
            total += i64(values[self.inputs[2 * self.count + task]] != wanted)
        return ties or total


@final
class LevelExcess(InOrder):
    def __init__(self, row: Reservoir) -> None:
        super().__init__(row.times, row.present, [])
        self.changes = integers(row.changes)
        self.least: i64 = row.least
        self.most: i64 = row.most

    def value(self, values: vec[i64]) -> i64:
        total: i64 = 0
        level: i64 = 0
        count = self.sort(values, 1)
        for place in range(count):
            event = self.order[place]
            level += self.changes[event]
            if place + 1 == count or self.keys[self.order[place + 1]] > self.keys[event]:
                total += max(max(level - self.most, self.least - level), 0)
        return total
