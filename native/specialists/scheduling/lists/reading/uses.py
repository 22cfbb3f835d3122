"""Gives each option its calendar, and its uses of machines, shared resources and stock."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.rows.resources import (
    Calendar,
    Changeovers,
    Cumulative,
    Reservoir,
    SetupTimes,
    TaskRow,
)
from unanim.native.specialists.scheduling.lists.activities import (
    BEGIN,
    END,
    POINTS,
    START,
    Option,
    Resource,
    Sequence,
    Use,
)
from unanim.native.specialists.scheduling.lists.reading.circuits import SetupCircuit
from unanim.native.specialists.scheduling.lists.reading.times import Side, Times
from unanim.native.specialists.scheduling.resources import capacity_of
from unanim.native.support.changeovers import KindTable
from unanim.native.support.periods import FAR, Periods


@final
class UseReader:
    def __init__(self, times: Times) -> None:
        self.times = times
        self.tasks = times.tasks
        self.problem = times.problem
        self.plant = times.tasks.plant

    def read(self) -> None:
        index = self.problem.index
        for calendar in index.rows_of(Calendar):
            self._read_calendar(calendar)
        for row in index.rows_of(TaskRow):
            self._read_resource(row)
        for sequence in index.rows_of(Changeovers):
            self._read_sequence(sequence)
        for circuit in self.plant.circuits:
            self._read_circuit(circuit)
        for stock in index.rows_of(Reservoir):
            self._read_stock(stock, 1, stock.most)
            self._read_stock(stock, -1, -stock.least)

    def _options(self, activity: int, literal: int) -> list[Option]:
        holds = self.tasks.holds(activity, literal)
        return [each for each in self.plant.activities[activity].options if holds[each.place]]

    def _read_calendar(self, row: Calendar) -> None:
        """It opens again for good after its last period, so that every activity finds a time."""
        last = row.closes[-1] if row.closes else -(FAR >> 2)
        periods = Periods([*row.opens, last + 1], [*row.closes, FAR >> 1])
        for task in range(len(row.starts)):
            self.tasks.settings.pace(8)
            start = row.ends[task] if row.waits else row.starts[task]
            if self.tasks.is_constant(start):
                continue
            activity = self.tasks.activity_of(start)
            for option in self._options(activity, row.present[task]):
                work = self.tasks.cases[activity][option.place].lower(row.works[task])
                if row.waits:
                    option.setup_periods = periods
                    option.setup = work
                elif work > 0:
                    option.periods = periods
                    option.pauses = row.pauses
                    option.duration = work
                    option.latest[END] = min(option.latest[END], last)

    def _add_resource(self, capacity: int) -> Resource:
        resource = Resource(capacity)
        self.plant.resources = append(self.plant.resources, resource)
        return resource

    def _add_use(self, option: Option, side: Side, amount: int) -> Use:
        plant = self.plant
        use = Use(len(plant.uses), side.activity, len(plant.resources) - 1, amount)
        use.first_point = side.slot(1) % POINTS
        use.first_offset = side.offsets[option.place]
        plant.uses = append(plant.uses, use)
        option.uses = append(option.uses, use)
        return use

    def _read_resource(self, row: TaskRow) -> None:
        problem = self.problem
        resource = self._add_resource(capacity_of(problem, row))
        kinds = [NONE] * len(row.starts)
        if isinstance(row, SetupTimes):
            resource.setups = KindTable(row.table)
            kinds = row.kinds
        first_use = len(self.plant.uses)
        for task in range(len(row.starts)):
            self.tasks.settings.pace(32)
            if not self.tasks.is_constant(row.starts[task]):
                self._read_task(row, task, kinds[task])
                continue
            start = problem.lower[row.starts[task]]
            end = start + problem.lower[row.durations[task]]
            demand = problem.lower[row.demands[task]] if isinstance(row, Cumulative) else 1
            if problem.is_true(row.present[task]) and start < end and demand > 0:
                resource.fixed.append((start, end, demand, kinds[task]))
        uses = self.plant.uses[first_use:]
        amounts = [int(use.amount) for use in uses] + [each[2] for each in resource.fixed]
        capacity = int(resource.capacity)
        resource.is_machine = all(amount <= capacity < 2 * amount for amount in amounts)
        for use in uses:
            use.is_machine = resource.is_machine
            if use.release_slot != NONE and use.is_machine:
                waited_for = self.plant.activities[use.release_slot // POINTS]
                waited_for.releases = append(waited_for.releases, use)

    def _read_task(self, row: TaskRow, task: int, kind: int) -> None:
        start, duration = row.starts[task], row.durations[task]
        first = self.times.time_of([start])
        if first is None:
            return
        side = first[0]
        last = self.times.time_of([start, duration]) or []
        is_plain = len(last) == 1 and last[0].slot(1) != NONE
        for option in self._options(side.activity, row.present[task]):
            case = self.tasks.cases[side.activity][option.place]
            demand = case.lower(row.demands[task]) if isinstance(row, Cumulative) else 1
            if demand == 0 or case.upper(duration) == 0:
                continue
            use = self._add_use(option, side, demand)
            use.kind = kind
            if is_plain and last[0].activity == side.activity:
                use.last_point = last[0].slot(1) % POINTS
                use.last_offset = last[0].offsets[option.place]
                length = int(use.last_offset) if use.last_point == START else 0
            else:
                use.last_point = END
                length = case.lower(duration)
                if is_plain:
                    use.release_slot = last[0].slot(1)
                    use.release_offset = last[0].offsets[0]
            if option.periods is None:
                option.duration = max(option.duration, length)

    def _read_sequence(self, row: Changeovers) -> None:
        problem = self.problem
        plant = self.plant
        sequence = Sequence(KindTable(row.table), row.first, row.backward)
        machine: Resource | None = None
        first_kind = NONE
        for task in range(len(row.starts)):
            start = row.starts[task]
            activity = NONE if self.tasks.is_constant(start) else self.tasks.activity_of(start)
            holds = [problem.is_true(row.present[task])]
            if activity != NONE:
                holds = self.tasks.holds(activity, row.present[task])
            elif holds[0]:
                first_kind = row.kinds[task]
            sequence.activities = append(sequence.activities, activity)
            sequence.times = append(sequence.times, problem.lower[start])
            sequence.options = append(sequence.options, vec[i64]([int(each) for each in holds]))
            sequence.kinds = append(sequence.kinds, row.kinds[task])
            sequence.results = append(sequence.results, row.results[task])
        is_of_setups = not row.backward and any(each in plant.setups for each in row.results)
        for task in range(len(row.starts) if is_of_setups else 0):
            if sequence.activities[task] != NONE:
                for option in self._options(sequence.activities[task], row.present[task]):
                    machine = self._set_up(option, row.kinds[task]) or machine
        if machine is None and is_of_setups:
            machine = self._lone_machine(row, sequence)
        if machine is None:
            plant.sequences.append(sequence)
            return
        machine.setups = sequence.table
        machine.has_working_setups = True
        machine.first_kind = first_kind
        machine.first_setup = row.first

    def _lone_machine(self, row: Changeovers, sequence: Sequence) -> Resource | None:
        """A machine with one task has no row against overlaps, but its set-up still counts."""
        tasks = [task for task in range(len(row.starts)) if sequence.activities[task] != NONE]
        if len(tasks) != 1:
            return None
        machine = self._add_resource(1)
        machine.is_machine = True
        plant = self.plant
        activity = sequence.activities[tasks[0]]
        for option in self._options(activity, row.present[tasks[0]]):
            use = Use(len(plant.uses), activity, len(plant.resources) - 1, 1)
            use.is_machine = True
            use.first_point = BEGIN
            use.last_point = END
            plant.uses = append(plant.uses, use)
            option.uses = append(option.uses, use)
            self._set_up(option, row.kinds[tasks[0]])
        return machine

    def _read_circuit(self, circuit: SetupCircuit) -> None:
        """Its machine is the one that its members hold from their starts."""
        always = Periods([-(FAR >> 2)], [FAR >> 1])
        table = KindTable(circuit.table())
        for member in circuit.members:
            for option in self._options(self.tasks.activity_of(member.start), member.present):
                held = [use for use in option.uses if use.is_machine and use.first_point == START]
                if held:
                    held[0].first_point = BEGIN
                    option.setup_periods = always
                    machine = self._set_up(option, member.node)
                    if machine is not None:
                        machine.setups = table
                        machine.has_working_setups = True
                        machine.first_kind = circuit.depot

    def _set_up(self, option: Option, kind: int) -> Resource | None:
        """The machine that an option holds from the start of its set-up to its end."""
        for place in range(len(option.uses)):
            use = option.uses[place]
            outlasts = use.last_point == END or use.last_offset > 0
            if use.is_machine and use.first_point == BEGIN and outlasts:
                use.kind = kind
                option.uses[place] = option.uses[0]
                option.uses[0] = use
                return self.plant.resources[use.resource]
        return None

    def _read_stock(self, row: Reservoir, sign: int, room: int) -> None:
        problem = self.problem
        if sum([max(sign * change, 0) for change in row.changes]) <= room:
            return
        resource = self._add_resource(room)
        resource.is_stock = True
        for event in range(len(row.times)):
            time, amount = row.times[event], sign * row.changes[event]
            sides = None if self.tasks.is_constant(time) else self.times.time_of([time])
            if sides is not None and len(sides) == 1 and sides[0].slot(1) != NONE:
                for option in self._options(sides[0].activity, row.present[event]):
                    self._add_use(option, sides[0], amount).last_point = NONE
            elif problem.is_fixed(time) and problem.is_true(row.present[event]):
                resource.fixed.append((problem.lower[time], FAR, amount, NONE))
