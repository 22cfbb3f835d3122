"""Factory: each centre counts its own working minutes, so that no task pauses.

A machine with set-ups has a circuit. The hint takes whole orders by weighted due date. The starts
among the outputs are in working minutes too.
"""

from collections import defaultdict
from itertools import pairwise, permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from ortools.sat.python.cp_model import CpModel, LinearExpr

from unanim.benchmarks.peers.cpsat.shops import chosen_value
from unanim.benchmarks.plans.factory import CENTRES, HOURS, MONDAY, SETTERS, WITH_SETTER, Factory

LEANS = (0, 100, 250, 500)
"""The minutes by which each unit of weight brings an order forward, in each hint that is tried."""
LONG_DAY, SHORT_DAY = (60 * (closes - opens) for opens, closes in HOURS.values())
LATER_OPENING = 60 * (HOURS["day"][0] - HOURS["two shifts"][0])


class Step(NamedTuple):
    number: int
    centre: str
    family: int
    durations: dict[str, int]

    @property
    def hours(self) -> str:
        return CENTRES[self.centre][1]


class Order(NamedTuple):
    due: int
    weight: int
    material: str
    kg: int
    steps: list[Step]


class Placed(NamedTuple):
    end: int
    start: int
    machine: str
    setup: int


class Task(NamedTuple):
    step: Step
    start: Any
    end: Any
    flags: dict[str, Any]


class Data:
    def __init__(self, factory: Factory) -> None:
        self.horizons = {hours: _worked(factory.end, hours) for hours in HOURS}
        self.setups = {
            centre: table.to_numpy().tolist() for centre, table in factory.setups.items()
        }
        self.deliveries: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for material, time, amount in factory.deliveries.itertuples(index=False):
            self.deliveries[material].append((_worked(time, "two shifts"), amount))
        orders: dict[int, Order] = {}
        steps: dict[tuple[int, int], Step] = {}
        table: Any = factory.operations.merge(factory.orders, on="order")
        for row in table.itertuples():
            if row.order not in orders:
                due = _worked(row.due, "day")
                orders[row.order] = Order(due, row.weight, row.material, int(row.kg), [])
            if (key := (row.order, row.step)) not in steps:
                steps[key] = Step(len(steps), [*CENTRES][row.step], row.family, {})
                orders[row.order].steps.append(steps[key])
            steps[key].durations[row.machine] = row.duration
        self.orders = list(orders.values())


def formulate(model: CpModel, factory: Factory) -> list[Any]:
    data = Data(factory)
    _, hint = min((_dispatched(data, lean) for lean in LEANS), key=lambda each: each[0])
    spans: dict[str, list[Any]] = defaultdict(list)
    tasks, costs = [], []
    for order in data.orders:
        own = [_task(model, step, data, hint[step.number], spans) for step in order.steps]
        for before, after in pairwise(own):
            start = after.start
            if before.step.hours != after.step.hours:
                day = model.new_int_var(0, data.horizons["day"] // SHORT_DAY, "")
                model.add(SHORT_DAY * day <= start)
                model.add_hint(day, hint[after.step.number].start // SHORT_DAY)
                start += (LONG_DAY - SHORT_DAY) * day + LATER_OPENING
            model.add(before.end <= start)
        late = model.new_int_var(0, data.horizons["day"], "")
        model.add_max_equality(late, [own[-1].end - order.due, 0])
        model.add_hint(late, max(hint[own[-1].step.number].end - order.due, 0))
        costs.append(order.weight * late)
        tasks += own
    for intervals in spans.values():
        model.add_no_overlap(intervals)
    _set_up(model, data, tasks, hint)
    _take_stock(model, data, tasks)
    model.minimize(LinearExpr.sum(costs))
    return [task.start for task in tasks] + [flag for task in tasks for flag in task.flags.values()]


def _worked(time: pd.Timestamp, hours: str) -> int:
    """The working minutes before a time on a weekday."""
    opens, closes = (60 * hour for hour in HOURS[hours])
    today = min(max(60 * time.hour + time.minute, opens), closes) - opens
    return int(np.busday_count(MONDAY.date(), time.date())) * (closes - opens) + today


def _task(model: CpModel, step: Step, data: Data, hint: Placed, spans: dict[str, Any]) -> Task:
    start, end = (model.new_int_var(0, data.horizons[step.hours], "") for _ in range(2))
    flags = {machine: model.new_bool_var("") for machine in step.durations}
    model.add_exactly_one(flags.values())
    length = chosen_value(model, [*flags.values()], [*step.durations.values()])
    model.add(end == start + length)
    model.add_hint(start, hint.start)
    model.add_hint(end, hint.end)
    if not isinstance(length, int):
        model.add_hint(length, hint.end - hint.start)
    for machine, flag in flags.items():
        model.add_hint(flag, machine == hint.machine)
        duration = step.durations[machine]
        spans[machine].append(model.new_optional_fixed_size_interval_var(start, duration, flag, ""))
    return Task(step, start, end, flags)


def _set_up(model: CpModel, data: Data, tasks: list[Task], hint: dict[int, Placed]) -> None:
    users: dict[str, list[Task]] = defaultdict(list)
    begins, lengths, attended = {}, {}, []
    for task in (task for task in tasks if task.step.centre in data.setups):
        number, times = task.step.number, data.setups[task.step.centre]
        begins[number] = model.new_int_var(0, data.horizons[task.step.hours], "")
        lengths[number] = model.new_int_var(0, max(map(max, times)), "")
        model.add_hint(begins[number], hint[number].start - hint[number].setup)
        model.add_hint(lengths[number], hint[number].setup)
        setup = model.new_interval_var(begins[number], lengths[number], task.start, "")
        attended += [setup] * (task.step.centre in WITH_SETTER)
        for machine in task.flags:
            users[machine].append(task)
    model.add_cumulative(attended, [1] * len(attended), SETTERS)
    for machine, here in users.items():
        times = data.setups[here[0].step.centre]
        order = sorted((p.start, k) for k, p in hint.items() if p.machine == machine)
        hinted = set(pairwise([-1, *(number for _, number in order), -1]))
        by_number = {task.step.number: task for task in here}
        nodes = {number: node for node, number in enumerate([-1, *by_number])}
        arcs = [(nodes[k], nodes[k], ~task.flags[machine]) for k, task in by_number.items()]
        for a, b in [(-1, -1), *permutations(nodes, 2)]:
            is_next = model.new_bool_var("")
            model.add_hint(is_next, (a, b) in hinted)
            arcs.append((nodes[a], nodes[b], is_next))
            if min(a, b) >= 0:
                model.add(by_number[a].end <= begins[b]).only_enforce_if(is_next)
                time = times[by_number[a].step.family][by_number[b].step.family]
                model.add(lengths[b] == time).only_enforce_if(is_next)
            elif b >= 0:
                model.add(lengths[b] == 0).only_enforce_if(is_next)
            elif a < 0:
                model.add_bool_and(~task.flags[machine] for task in here).only_enforce_if(is_next)
        model.add_circuit(arcs)


def _take_stock(model: CpModel, data: Data, tasks: list[Task]) -> None:
    """As a cumulative, of which a delivery holds its amount until it comes, and an order after."""
    end = data.horizons["two shifts"]
    for material, deliveries in data.deliveries.items():
        spans = [model.new_fixed_size_interval_var(0, time, "") for time, _ in deliveries]
        amounts = [amount for _, amount in deliveries]
        total = sum(amounts)
        for order in (order for order in data.orders if order.material == material):
            spans.append(
                model.new_fixed_size_interval_var(tasks[order.steps[0].number].start, end, "")
            )
            amounts.append(order.kg)
        model.add_cumulative(spans, amounts, total)


def _dispatched(data: Data, lean: int) -> tuple[int, dict[int, Placed]]:
    """Each step goes last on the machine that ends it first. Gives the cost too."""
    placed: dict[int, Placed] = {}
    last: dict[str, Step] = {}
    taken: dict[str, int] = defaultdict(int)
    busy, cost = np.zeros(4 * data.horizons["two shifts"], np.int64), 0

    def place(step: Step, machine: str, ready: int) -> Placed:
        before, setup = last.get(machine), 0
        if before and step.centre in data.setups:
            setup = data.setups[step.centre][before.family][step.family]
        start = max(ready, (placed[before.number].end if before else 0) + setup)
        while step.centre in WITH_SETTER and (busy[start - setup : start] >= SETTERS).any():
            start += 1 + int(np.flatnonzero(busy[start - setup : start] >= SETTERS)[-1])
        return Placed(start + step.durations[machine], start, machine, setup)

    for order in sorted(data.orders, key=lambda order: order.due - lean * order.weight):
        taken[order.material] += order.kg
        times, amounts = np.transpose(data.deliveries[order.material])
        ready, hours = (
            int(times[(amounts.cumsum() >= taken[order.material]).argmax()]),
            "two shifts",
        )
        for step in order.steps:
            if step.hours != hours:
                day, minute = divmod(ready, LONG_DAY)
                ready = day * SHORT_DAY + min(max(minute - LATER_OPENING, 0), SHORT_DAY)
            best = placed[step.number] = min(place(step, each, ready) for each in step.durations)
            busy[best.start - best.setup : best.start] += step.centre in WITH_SETTER
            last[best.machine], ready, hours = step, best.end, step.hours
        cost += order.weight * max(ready - order.due, 0)
    return cost, placed
