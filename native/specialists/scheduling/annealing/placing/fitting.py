"""Finds the earliest times at which one option of an activity fits."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.annealing.placing.machines import Machines
from unanim.native.specialists.scheduling.annealing.placing.profiles import Profiles
from unanim.native.specialists.scheduling.reading.activities import (
    BEGIN,
    END,
    POINTS,
    START,
    Option,
    Plant,
    Use,
)
from unanim.native.support.buffers import filled
from unanim.native.support.periods import FAR

MAX_TIME: Final = 1 << 50
"""An activity that finds no room by then is put there, far past its latest start."""


@final
class Fit:
    def __init__(self) -> None:
        self.times = filled(POINTS, 0)
        self.setup: i64 = 0
        self.blocker: i64 = NONE
        """The booking that kept it from starting sooner, if one did."""
        self.overload: i64 = 0


@final
class Fitter:
    def __init__(self, plant: Plant) -> None:
        self.resources = plant.resources
        self.machines = Machines(plant)
        self.profiles = Profiles(plant)
        self.places = filled(len(plant.uses), NONE)
        """For each use of a machine, the booking that it would come after."""
        self.ready = filled(POINTS, 0)
        """The earliest that each point may be, which the caller sets."""
        self.work: i64 = 0

    def fit(self, option: Option, reach: i64, limit: i64, fit: Fit) -> bool:
        """False if it would end after the limit. It may pass `reach` bookings of each machine."""
        times = fit.times
        periods = option.periods
        duration = option.duration
        start = max(self.ready[START], self.ready[BEGIN])
        if self.ready[END] > start + duration:
            start = max(start, self._start_for(option, END, self.ready[END], 0))
        for use in option.uses:
            if use.is_machine:
                time = start + use.first_offset
                self.places[use.number] = self.machines.look_back(use.resource, time, reach)
        fit.blocker = NONE
        while start + duration <= limit:
            self.work += 12
            end = start + duration
            if periods is not None:
                start = periods.first_fit(start, i64(1) if option.pauses else duration)
                end = periods.finish(start, duration) if option.pauses else start + duration
                self.work += 12
            times[START] = start
            times[END] = end
            later = self._next_try(option, fit)
            if later <= start or start > MAX_TIME:
                return True
            start = later
        return False

    def _start_for(self, option: Option, point: i64, time: i64, setup: i64) -> i64:
        """The earliest start with which a point is at the time or later."""
        periods = option.periods
        if point == END:
            if periods is not None and option.pauses:
                return periods.time_of(periods.units_before(time - 1) + 1 - option.duration)
            return time - option.duration
        periods = option.setup_periods
        if point == BEGIN and periods is not None and setup > 0:
            return periods.finish(time, setup)
        return time

    def _next_try(self, option: Option, fit: Fit) -> i64:
        """The start itself if everything has room, or else a later one before which none will."""
        times = fit.times
        start = times[START]
        fit.setup = option.setup
        fit.overload = 0
        self._begin(option, fit)
        for use in option.uses:
            later = (
                self._on_machine(option, use, fit)
                if use.is_machine
                else self._on_profile(option, use, fit)
            )
            if later > start:
                return later
        if times[BEGIN] < self.ready[BEGIN]:
            return self._start_for(option, BEGIN, self.ready[BEGIN], fit.setup)
        return start

    def _begin(self, option: Option, fit: Fit) -> None:
        periods = option.setup_periods
        begin = fit.times[START]
        if periods is not None and fit.setup > 0:
            begin = max(periods.time_of(periods.units_before(begin) - fit.setup), -MAX_TIME)
            self.work += 10
        fit.times[BEGIN] = begin

    def _delayed(self, option: Option, use: Use, fit: Fit, time: i64) -> i64:
        """The start with which the use would begin at the time."""
        start = self._start_for(option, use.first_point, time - use.first_offset, fit.setup)
        return max(start, fit.times[START] + 1)

    def _on_profile(self, option: Option, use: Use, fit: Fit) -> i64:
        times = fit.times
        first = times[use.first_point] + use.first_offset
        last = i64(FAR) if use.last_point == NONE else times[use.last_point] + use.last_offset
        if use.amount > 0 and first < last:
            self.work += 6
            time = self.profiles.first_room(use.resource, first, last, use.amount)
            if time == FAR:
                fit.overload += use.amount * i64(use.last_point != NONE)
            elif time > first:
                fit.blocker = NONE
                return self._delayed(option, use, fit, time)
        return times[START]

    def _on_machine(self, option: Option, use: Use, fit: Fit) -> i64:
        machines = self.machines
        times = fit.times
        start = times[START]
        machine = self.resources[use.resource]
        table = machine.setups if use.kind != NONE else None
        is_setting_up = table is not None and machine.has_working_setups
        first = times[START if is_setting_up else use.first_point] + use.first_offset
        last = times[use.last_point] + use.last_offset
        if first >= last:
            return start
        length = last - first
        if use.last_point == END:
            length = min(length, max(option.duration, 1))
        elif use.first_point == BEGIN and not is_setting_up:
            length = 1
        after = machines.gap_from(self.places[use.number], first, length)
        self.places[use.number] = after
        free = machines.ends[after]
        following = machines.later[after]
        has_room = last <= machines.begins[following]
        if table is not None:
            self.work += 6
            before = machines.with_kind(after, True)
            old = machine.first_kind if before == NONE else machines.kinds[before]
            setup = machine.first_setup if old == NONE else table.between(old, use.kind)
            fit.setup = setup
            if is_setting_up:
                self._begin(option, fit)
                first = times[BEGIN] + use.first_offset
            elif before != NONE:
                free = max(free, machines.ends[before] + setup)
            successor = machines.with_kind(following, False)
            if successor != NONE:
                needed = table.between(use.kind, machines.kinds[successor])
                if is_setting_up:
                    has_room = has_room and needed == machines.setups[successor]
                else:
                    has_room = has_room and last + needed <= machines.begins[successor]
        if not has_room and machines.later[following] != NONE:
            self.places[use.number] = fit.blocker = following
            if is_setting_up:
                fit.setup = 0  # The next place may need less.
            return self._delayed(option, use, fit, machines.ends[following])
        if first < free:
            fit.blocker = after
            return self._delayed(option, use, fit, free)
        return start
