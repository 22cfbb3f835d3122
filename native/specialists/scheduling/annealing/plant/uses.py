"""Gives each option its calendar, and its uses of machines, shared resources and stock."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.rows.resources import Calendar, Changeovers, Reservoir
from unanim.native.specialists.scheduling.annealing.plant.times import Side, Times
from unanim.native.specialists.scheduling.reading.activities import (
    BEGIN,
    END,
    POINTS,
    START,
    Option,
    Resource,
    Sequence,
    Use,
)
from unanim.native.specialists.scheduling.reading.circuits import SetupCircuit
from unanim.native.specialists.scheduling.reading.requests import Request
from unanim.native.specialists.scheduling.reading.setups import Machine
from unanim.native.support.changeovers import KindTable
from unanim.native.support.periods import FAR, Periods


@final
class UseReader:
    def __init__(self, times: Times) -> None:
        self.times = times
        self.tasks = times.tasks
        self.problem = times.problem
        self.plant = times.tasks.plant

    def read(self, machines: dict[int, Machine]) -> None:
        """The machines have the set-ups that disjunctions ask for."""
        index = self.problem.index
        for calendar in index.rows_of(Calendar):
            self._read_calendar(calendar)
        self._read_requests()
        for number, machine in machines.items():
            if len(machine.likely) > 0 and self.plant.resources[number].setups is None:
                self._read_setups(number, machine)
        for sequence in index.rows_of(Changeovers):
            self._read_sequence(sequence)
        for circuit in self.plant.circuits:
            self._read_circuit(circuit)
        for stock in index.rows_of(Reservoir):
            self._read_stock(stock, 1, stock.most)
            self._read_stock(stock, -1, -stock.least)

    def _read_calendar(self, row: Calendar) -> None:
        """It opens again for good after its last period, so that every activity finds a time."""
        last = row.closes[-1] if row.closes else -(FAR >> 2)
        periods = Periods([*row.opens, last + 1], [*row.closes, FAR >> 1])
        for task in range(len(row.starts)):
            self.tasks.settings.pace(8)
            start = row.ends[task] if row.waits else row.starts[task]
            if self.tasks.is_constant(start):
                continue
            for option in self.tasks.activity_of(start).options_under(row.present[task]):
                work = option.case.lower(row.works[task])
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

    def _add_use(self, option: Option, side: Side, resource: int, amount: int) -> Use:
        plant = self.plant
        use = Use(len(plant.uses), side.activity, resource, amount)
        use.first_point = side.slot(1) % POINTS
        use.first_offset = side.offsets[option.place]
        plant.uses = append(plant.uses, use)
        option.uses = append(option.uses, use)
        return use

    def _read_requests(self) -> None:
        requests = self.tasks.requests
        resources = [self._add_resource(capacity) for capacity in requests.capacities]
        amounts: list[list[int]] = [[] for _resource in resources]
        for request in requests.all:
            self.tasks.settings.pace(32)
            if not self.tasks.is_constant(request.start):
                self._read_request(request)
        for fixture in self.tasks.fixtures:
            start = self.problem.lower[fixture.start]
            for holding in fixture.options[0].holdings if fixture.number == NONE else []:
                fixed = (start, start + holding.duration, holding.demand, holding.kind)
                resources[holding.resource].fixed.append(fixed)
                amounts[holding.resource].append(holding.demand)
        for use in self.plant.uses:
            amounts[use.resource].append(use.amount)
        for number, capacity in enumerate(requests.capacities):
            resources[number].setups = requests.setups.get(number)
            resources[number].is_machine = all(it <= capacity < 2 * it for it in amounts[number])
        for use in self.plant.uses:
            use.is_machine = resources[use.resource].is_machine
            if use.release_slot != NONE and use.is_machine:
                waited_for = self.plant.activities[use.release_slot // POINTS]
                waited_for.releases = append(waited_for.releases, use)

    def _read_request(self, request: Request) -> None:
        start, duration = request.start, request.duration
        first = self.times.time_of([start])
        if first is None:
            return
        side = first[0]
        options = self.plant.activities[side.activity].options
        last = self.times.time_of([start] if duration == NONE else [start, duration]) or []
        if duration == NONE:
            last[0].offsets = [request.duration_in(option.case) for option in options]
        is_plain = len(last) == 1 and last[0].slot(1) != NONE
        for option in options:
            case = option.case
            longest = last[0].offsets[option.place] if duration == NONE else case.upper(duration)
            if not request.applies_in(case) or request.demand_in(case) == 0 or longest <= 0:
                continue
            use = self._add_use(option, side, request.resource, request.demand_in(case))
            use.kind = request.kind
            if is_plain and last[0].activity == side.activity:
                use.last_point = last[0].slot(1) % POINTS
                use.last_offset = last[0].offsets[option.place]
                length = int(use.last_offset) if use.last_point == START else 0
            else:
                use.last_point = END
                length = request.duration_in(case)
                if is_plain:
                    use.release_slot = last[0].slot(1)
                    use.release_offset = last[0].offsets[0]
            if option.periods is None:
                option.duration = max(option.duration, length)

    def _read_setups(self, number: int, machine: Machine) -> None:
        """Each option is a kind. Its set-ups count from the end of its span, not of its use."""
        size = len(machine.options)
        rows: list[tuple[int, ...]] = []
        for option in machine.options:
            spare = 0
            for use in option.uses:
                if use.resource == number:
                    use.kind = option.rank
                    spare = option.span - use.last_offset if use.last_point == START else 0
            setups = machine.likely[option.rank * size : (option.rank + 1) * size]
            rows.append(tuple([int(setup) + spare if setup > 0 else 0 for setup in setups]))
        self.plant.resources[number].setups = KindTable(tuple(rows))

    def _read_sequence(self, row: Changeovers) -> None:
        problem = self.problem
        plant = self.plant
        sequence = Sequence(KindTable(row.table), row.first, row.backward)
        machine: Resource | None = None
        first_kind = NONE
        for task in range(len(row.starts)):
            start = row.starts[task]
            activity = NONE if self.tasks.is_constant(start) else plant.slots[start] // POINTS
            holds = [problem.is_true(row.present[task])]
            if activity != NONE:
                options = plant.activities[activity].options
                holds = [option.case.is_true(row.present[task]) for option in options]
            elif holds[0]:
                first_kind = row.kinds[task]
            sequence.activities = append(sequence.activities, activity)
            sequence.times = append(sequence.times, problem.lower[start])
            sequence.options = append(sequence.options, vec[i64]([int(each) for each in holds]))
            sequence.kinds = append(sequence.kinds, row.kinds[task])
            sequence.results = append(sequence.results, row.results[task])
        is_of_setups = not row.backward and any(each in plant.setups for each in row.results)
        members = [
            (option, row.kinds[task])
            for task in range(len(row.starts) if is_of_setups else 0)
            if sequence.activities[task] != NONE
            for option in self.tasks.activity_of(row.starts[task]).options_under(row.present[task])
        ]
        if self._share_a_free_machine([option for option, _ in members]):
            for option, kind in members:
                machine = self._set_up(option, kind) or machine
        else:
            is_of_setups = False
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
        for option in plant.activities[activity].options_under(row.present[tasks[0]]):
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
            for option in self.tasks.activity_of(member.start).options_under(member.present):
                held = [use for use in option.uses if use.is_machine and use.first_point == START]
                if held:
                    held[0].first_point = BEGIN
                    option.setup_periods = always
                    machine = self._set_up(option, member.node)
                    if machine is not None:
                        machine.setups = table
                        machine.has_working_setups = True
                        machine.first_kind = circuit.depot

    def _share_a_free_machine(self, options: list[Option]) -> bool:
        """Tasks that share a time are one activity, which may then hold several with set-ups."""
        places = [(option, _place_of_setup(option)) for option in options]
        held = {int(option.uses[place].resource) for option, place in places if place != NONE}
        return len(held) <= 1 and all(self.plant.resources[each].setups is None for each in held)

    def _set_up(self, option: Option, kind: int) -> Resource | None:
        """The machine that an option holds from the start of its set-up to its end."""
        place = _place_of_setup(option)
        if place == NONE:
            return None
        use = option.uses[place]
        use.kind = kind
        option.uses[place] = option.uses[0]
        option.uses[0] = use
        return self.plant.resources[use.resource]

    def _read_stock(self, row: Reservoir, sign: int, room: int) -> None:
        problem = self.problem
        if sum([max(sign * change, 0) for change in row.changes]) <= room:
            return
        number = len(self.plant.resources)
        resource = self._add_resource(room)
        resource.is_stock = True
        for event in range(len(row.times)):
            time, amount = row.times[event], sign * row.changes[event]
            sides = None if self.tasks.is_constant(time) else self.times.time_of([time])
            if sides is not None and len(sides) == 1 and sides[0].slot(1) != NONE:
                activity = self.plant.activities[sides[0].activity]
                for option in activity.options_under(row.present[event]):
                    self._add_use(option, sides[0], number, amount).last_point = NONE
            elif problem.is_fixed(time) and problem.is_true(row.present[event]):
                resource.fixed.append((problem.lower[time], FAR, amount, NONE))


def _place_of_setup(option: Option) -> int:
    """That of the first use of a machine that begins with the set-up, or `NONE`."""
    for place in range(len(option.uses)):
        use = option.uses[place]
        outlasts = use.last_point == END or use.last_offset > 0
        if use.is_machine and use.first_point == BEGIN and outlasts:
            return place
    return NONE
