"""Quick schedules of shops, with which an expert would start a solver."""

import heapq
from typing import NamedTuple

import numpy as np

from unanim.benchmarks.plans.shop import KINDS, Shop
from unanim.models.base.checks import Integers

Jobs = list[list[dict[int, int]]]
"""By job and step, the duration on each machine that can do it."""


class Placed(NamedTuple):
    end: int
    start: int
    machine: int


def jobs_of(choices: Integers) -> Jobs:
    jobs: dict[int, dict[int, dict[int, int]]] = {}
    for job, step, machine, duration in choices.tolist():
        jobs.setdefault(job, {}).setdefault(step, {})[machine] = duration
    return [list(steps.values()) for steps in jobs.values()]


def dispatched(shop: Shop, jobs: Jobs) -> list[list[Placed]]:
    """Takes whichever job can start first; of those, by weighted modified due date or most work."""
    schedule: list[list[Placed]] = [[] for _ in jobs]
    work = [sum(min(modes.values()) for modes in steps) for steps in jobs]
    free, last = [0] * shop.machines, dict[int, int]()
    operators = [0] * (shop.operators or len(jobs))
    due_dates = [] if shop.due_dates is None else shop.due_dates.tolist()

    def place(job: int, machine: int, duration: int) -> Placed:
        start = free[machine]
        if shop.setups is not None and machine in last:
            start += int(shop.setups[last[machine] % KINDS, job % KINDS])
        start = max(start, operators[0], schedule[job][-1].end if schedule[job] else 0)
        for closes, opens in [] if shop.downtime is None else shop.downtime[machine].tolist():
            start = opens if start < opens and closes < start + duration else start
        return Placed(start + duration, start, machine)

    def offer(job: int) -> tuple[int, float, int, Placed]:
        best = min(place(job, *mode) for mode in jobs[job][len(schedule[job])].items())
        if not due_dates:
            return best.start, -work[job], job, best
        due, weight = due_dates[job]
        return best.start, max(work[job], due - best.start) / weight, job, best

    queue = sorted(map(offer, range(len(jobs))))
    while queue:
        *_, job, placed = entry = heapq.heappop(queue)
        if entry == offer(job):
            work[job] -= min(jobs[job][len(schedule[job])].values())
            schedule[job].append(placed)
            free[placed.machine], last[placed.machine] = placed.end, job
            heapq.heapreplace(operators, placed.end)
        if len(schedule[job]) < len(jobs[job]):
            heapq.heappush(queue, offer(job))
    return schedule


def flow_ends(durations: Integers) -> Integers:
    """The earliest ends, where the last two axes are the jobs in order and the machines."""
    ends, ready = np.empty_like(durations), 0
    for machine in range(durations.shape[-1]):
        times = durations[..., machine]
        total = times.cumsum(axis=-1)
        ready = ends[..., machine] = total + np.maximum.accumulate(ready - total + times, axis=-1)
    return ends


def insertion_order(durations: Integers) -> list[int]:
    """Nawaz, Enscore and Ham: the longest jobs first, each where it lengthens the flow least."""
    order: list[int] = []
    for job in np.argsort(-durations.sum(axis=1), kind="stable").tolist():
        trials = [[*order[:place], job, *order[place:]] for place in range(len(order) + 1)]
        order = trials[flow_ends(durations[trials])[:, -1, -1].argmin()]
    return order
