"""Shops and projects, through `Schedule` and written by hand."""

from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

import unanim as cp
from unanim.harness.fuzzing.planted.plant import Plant, shape

KINDS = 3


@dataclass(frozen=True)
class Operation:
    durations: dict[int, int]
    """On each machine that can do it."""
    kind: int
    machine: int
    start: int

    @property
    def end(self) -> int:
        return self.start + self.durations[self.machine]


class Shop:
    """Jobs of operations, and a schedule for them from random dispatching."""

    def __init__(
        self, plant: Plant, is_flexible: bool, has_setups: bool, is_small: bool = False
    ) -> None:
        self.machines = range(plant.size(2, 3 if is_small else 5))
        is_parallel = is_flexible and plant.flip(0.4)
        length = 1 if is_parallel else len(self.machines)
        most = 11 if is_parallel else 4 if is_flexible or has_setups else 8
        count = plant.size(2, min(most, 5 if is_parallel else 3) if is_small else most)
        self.setups = [plant.numbers(KINDS, 0, 6 * has_setups) for _ in range(KINDS)]
        for kind in range(KINDS):
            self.setups[kind][kind] = 0
        self.jobs: list[list[Operation]] = [[] for _ in range(count)]
        routes = [plant.shuffled(self.machines) for _ in range(count)]
        longest = 2 + round(plant.pick(8, 30, 90) * plant.scale)
        history: list[list[Operation]] = [[] for _ in self.machines]
        for job in plant.shuffled([*range(count)] * length):
            machine, kind = routes[job].pop(), plant.number(0, KINDS - 1)
            others = plant.some(self.machines, 0, 3) if is_flexible else []
            durations = {each: plant.number(1, longest) for each in sorted({machine, *others})}
            ready = [earlier.end + self.setups[earlier.kind][kind] for earlier in history[machine]]
            start = max([0, *ready, *(earlier.end for earlier in self.jobs[job])])
            for operations in (history[machine], self.jobs[job]):
                operations.append(Operation(durations, kind, machine, start))
        self.operations = [operation for job in self.jobs for operation in job]
        self.horizon = max(each.end for each in self.operations) + plant.slack(longest)


@shape
def shop(plant: Plant) -> cp.Expr:
    """Job, flow and open shops, perhaps flexible, with set-ups, a crew or optional tasks."""
    has_setups, is_open = plant.flip(0.3), plant.flip(0.25)
    data = Shop(plant, plant.flip(0.4), has_setups)
    plan, prefix = cp.Schedule(plant.model, data.horizon), plant.name("shop")
    table = {a: dict(enumerate(row)) for a, row in enumerate(data.setups)} if has_setups else None
    machines = []
    for number in data.machines:
        busy = [(each.start, each.end) for each in data.operations if each.machine == number]
        gaps = [(end, start) for (_, end), (start, _) in pairwise(sorted(busy)) if end < start]
        breaks = gaps[: plant.flip(0.15)]
        machines.append(plan.resource(f"{prefix}m{number}", setup=table, unavailable=breaks))
    shared = []
    if plant.flip(0.15):
        peak = _peak([(each.start, each.end, 1) for each in data.operations])
        shared.append(plan.resource(f"{prefix}crew", peak))
    has_optional, has_dates = plant.flip(0.15), plant.flip(0.25)
    planted, ends, extras = [], [], []
    for number, job in enumerate(data.jobs):
        piece = [plan.resource(f"{prefix}j{number}")] if is_open else []
        tasks = []
        for step, operation in enumerate(job):
            task = plan.task(
                f"{prefix}j{number}s{step}",
                modes={machines[each]: time for each, time in operation.durations.items()},
                on=piece + shared,
                kind=operation.kind,
                optional=has_optional and plant.flip(0.3),
                release=plant.number(0, operation.start) if has_dates else None,
                deadline=operation.end + plant.slack(40) if has_dates and plant.flip() else None,
            )
            planted += [task.start == operation.start, task.uses(machines[operation.machine])]
            plant.decisions += [task.start, task.uses(plant.pick(*machines))]
            extras.append(plant.number(1, 9) * (~task.present if has_optional else task.duration))
            tasks.append(task)
        if not is_open:
            plant.add(plan.chain(tasks))
        ends.append(cp.max([task.end for task in tasks]) if is_open else tasks[-1].end)
    plant.complete(planted)
    cost = plan.makespan if plant.flip(0.6) else _time_cost(plant, ends)
    return cost + cp.sum(extras) if has_optional or plant.flip(0.15) else cost


@shape
def factory(plant: Plant) -> cp.Expr:
    """A shop on shifts, with pauses and due dates, and perhaps setters, stock or blocking."""
    has_setups, has_stock, has_waits = plant.flip(0.6), plant.flip(0.5), plant.flip(0.3)
    # With all these rules, only a small shop is solved within the limit, and so checked in full.
    data = Shop(plant, plant.flip(0.5), has_setups, is_small=True)
    shift, night = plant.number(3, 3 + data.horizon), plant.pick(0, 1, 7)

    def clock(time: int) -> int:
        return time + night * (time // shift)

    plan, prefix = cp.Schedule(plant.model, clock(data.horizon) + 1), plant.name("factory")
    hours = cp.Calendar([(0, shift)], every=shift + night)
    extras: dict[str, Any] = {"calendar": hours, "neighbours": plant.flip(0.1)}
    if has_setups:
        extras["setup"] = {a: dict(enumerate(row)) for a, row in enumerate(data.setups)}
        extras["setup_cost"] = plant.pick(None, 3)
        busy = _peak([(each.start - 6, each.start, 1) for each in data.operations])
        extras["setup_on"] = plant.pick(None, plan.resource(f"{prefix}setters", busy))
    machines = [plan.resource(f"{prefix}m{number}", **extras) for number in data.machines]
    arrivals = [(clock(plant.number(0, job[0].start)), 2) for job in data.jobs]
    steel = plan.stock(f"{prefix}steel", deliveries=arrivals)
    parts = plan.stock(f"{prefix}parts", capacity=len(data.jobs))
    planted = []
    for number, job in enumerate(data.jobs):
        tasks: list[cp.Task] = []
        for step, operation in enumerate(job):
            is_last = step == len(job) - 1
            task = plan.task(
                f"{prefix}j{number}s{step}",
                modes={machines[each]: time for each, time in operation.durations.items()},
                kind=operation.kind,
                job=number,
                pauses=operation.start // shift < (operation.end - 1) // shift or plant.flip(),
                takes={steel: 2 * (step == 0), parts: is_last and step > 0} if has_stock else {},
                makes={parts: step == 0} if has_stock else {},
            )
            start = clock(operation.start)
            planted += [task.start == start, task.uses(machines[operation.machine])]
            plant.decisions += [task.start, task.uses(plant.pick(*machines))]
            if has_waits and step > 0 and job[step - 1].end == operation.start:
                plan.block(tasks[-1], task)
                plant.add(tasks[-1].before(task, max_delay=night + plant.slack()))
            tasks.append(task)
        plant.add(plan.chain(tasks))
        plan.job(number, due=plant.number(0, clock(job[-1].end)), weight=plant.number(1, 4))
    plant.complete(planted)
    late = plan.tardiness(plant.pick(None, hours))
    return plan.setup_cost + plant.pick(plan.makespan, late, late, late + plan.earliness())


@shape
def disjunctive(plant: Plant) -> cp.Expr:
    """A job shop, in each of the ways that people write a machine."""
    has_setups = plant.flip(0.3)
    data = Shop(plant, False, has_setups)
    lengths = [each.durations[each.machine] for each in data.operations]
    starts = plant.integers(0, data.horizon, [each.start for each in data.operations])
    ends = _chained(plant, data, starts.flat, (starts + lengths).flat)
    style = plant.pick("global", "global", "or", "boolean", "big M")
    for machine in data.machines:
        users = [at for at, each in enumerate(data.operations) if each.machine == machine]
        kinds = {at: data.operations[at].kind for at in users}
        if style == "global":
            tasks = starts[users], [lengths[at] for at in users]
            setups = data.setups, [*kinds.values()]
            plant.add(cp.setup_times(*tasks, *setups) if has_setups else cp.no_overlap(*tasks))
            continue
        for pair in combinations(users, 2):
            ahead, behind = (
                starts[a] + lengths[a] + data.setups[kinds[a]][kinds[b]] - starts[b]
                for a, b in (pair, pair[::-1])
            )
            if style == "or":
                plant.add((ahead <= 0) | (behind <= 0))
                continue
            order, big = plant.boolean(plant.value(ahead) <= 0), max(ahead.upper, behind.upper)
            if style == "boolean":
                plant.add(cp.implies(order, ahead <= 0), cp.implies(~order, behind <= 0))
            else:
                plant.add(ahead <= big * (1 - order), behind <= big * order)
    return _time_cost(plant, ends)


@shape
def flexible(plant: Plant) -> cp.Expr:
    """A shop with a variable for each task's machine, in each of the ways that people write it."""
    style = plant.pick("optional", "copies", "demands", "boxes", "pairs")
    data = Shop(plant, True, style == "pairs" and plant.flip())
    operations = data.operations
    starts = plant.integers(0, data.horizon, [each.start for each in operations]).flat
    places = plant.integers(0, data.machines[-1], [each.machine for each in operations]).flat
    lengths = []
    for place, each in zip(places, operations, strict=True):
        plant.add(cp.member(place, [*each.durations]))
        lengths.append(cp.element([each.durations.get(at, 1) for at in data.machines], place))
    finishes = [start + length for start, length in zip(starts, lengths, strict=True)]
    if style == "boxes":
        plant.add(cp.no_overlap_2d(starts, places, lengths, [1] * len(starts)))
    for a, b in combinations(range(len(starts)), 2) if style == "pairs" else ():
        ahead, behind = (
            finishes[one] + data.setups[operations[one].kind][operations[other].kind]
            <= starts[other]
            for one, other in ((a, b), (b, a))
        )
        plant.add(cp.implies(places[a] == places[b], ahead | behind))
    for machine in data.machines if style in ("optional", "copies", "demands") else ():
        users = [at for at, each in enumerate(operations) if machine in each.durations]
        here = [places[at] == machine for at in users]
        own = [starts[at] for at in users]
        times = [operations[at].durations[machine] for at in users]
        if style == "copies" and users:
            copies = plant.integers(0, data.horizon, [operations[at].start for at in users])
            plant.add(cp.implies(cp.array(here), copies == cp.array(own)))
            own = copies.flat
        is_summed = style == "demands"
        plant.add(
            cp.cumulative(own, times, here, 1)
            if is_summed
            else cp.no_overlap(own, times, present=here)
        )
    if plant.flip(0.3):
        plant.cap(cp.sum(plant.number(1, 5) * (place == 0) for place in places))
    cost = _time_cost(plant, _chained(plant, data, starts, finishes))
    prices = [cp.element(plant.numbers(len(data.machines), 0, 6), place) for place in places]
    return cost + cp.sum(prices) if plant.flip(0.25) else cost


@shape
def project(plant: Plant) -> cp.Expr:
    """Tasks on shared resources, some with a variable duration or demand, or a maximum delay."""
    count, longest = plant.size(3, 20), plant.size(2, 10)
    times = plant.numbers(count, plant.pick(0, 1, 1, 1), longest)
    begins = plant.numbers(count, 0, sum(times) // plant.number(1, 3))
    starts = plant.integers(0, max(begins) + plant.slack(longest), begins).flat
    is_elastic = plant.flip(0.25)

    def elastic(amount: int) -> cp.Expr:
        if is_elastic and plant.flip(0.3):
            return plant.integer(max(amount - 2, 0), amount + 1, amount)
        return cp.constant(amount)

    lengths = [elastic(time) for time in times]
    ends = [start + length for start, length in zip(starts, lengths, strict=True)]
    density, has_limits = plant.pick(0.05, 0.2), plant.flip(0.2)
    for a, b in combinations(sorted(range(count), key=begins.__getitem__), 2):
        if begins[a] + times[a] <= begins[b] and plant.flip(density):
            plant.add(ends[a] <= starts[b])
            if has_limits and plant.flip(0.3):
                plant.cap(starts[b] - ends[a])
    present = plant.booleans([True] * count).flat if plant.flip(0.15) else None
    cost = _time_cost(plant, ends) + cp.sum(plant.number(1, 9) * ~each for each in present or [])
    for _ in range(plant.number(1, 3)):
        amounts = plant.numbers(count, 0, plant.pick(1, 4, 9))
        uses = zip(begins, times, amounts, strict=True)
        capacity = elastic(_peak([(at, at + time, amount) for at, time, amount in uses]))
        demands = [elastic(amount) for amount in amounts]
        plant.add(cp.cumulative(starts, lengths, demands, capacity, present=present))
        if is_elastic:
            plant.floor(cp.sum(demands) + cp.sum(lengths))
            cost += capacity
    return cost


def _peak(uses: list[tuple[int, int, int]]) -> int:
    """The greatest load of tasks, each with its start, end and demand."""
    return max(sum(load for start, end, load in uses if start <= at < end) for at, _, _ in uses)


def _chained(plant: Plant, data: Shop, starts: list[cp.Expr], ends: list[cp.Expr]) -> list[cp.Expr]:
    """Put each job's operations in order, and return the jobs' ends."""
    length = len(data.jobs[0])
    plant.add(ends[at - 1] <= starts[at] for at in range(len(starts)) if at % length)
    return ends[length - 1 :: length]


def _time_cost(plant: Plant, ends: list[cp.Expr]) -> cp.Expr:
    kind = plant.pick("latest", "latest", "bounded", "bounded", "total", "tardy", "late")
    if kind == "latest":
        return cp.max(ends)
    if kind == "bounded":
        makespan = plant.integer(0, max(end.upper for end in ends), max(map(plant.value, ends)))
        plant.add(end <= makespan for end in ends)
        return makespan
    # A proof for a sum over many jobs takes far longer than one for a makespan.
    ends = ends[:6]
    if kind != "total":
        excesses = [end - plant.number(0, plant.value(end)) for end in ends]
        ends = [cp.max(0, excess) if kind == "tardy" else excess > 0 for excess in excesses]
    return cp.sum(plant.number(1, 4) * end for end in ends)
