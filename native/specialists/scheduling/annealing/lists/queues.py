"""Non-delay dispatching: a machine that falls idle takes the most urgent activity in its queue.

Lists of whole jobs leave machines idle in a large shop, and single moves are slow to mend that.
Only machines and arcs count here, so the times serve only to order a list.
"""

import math
from heapq import heappop, heappush
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.annealing.lists.precedence import (
    Precedence,
    usual_lag,
    usual_option,
)
from unanim.native.specialists.scheduling.reading.activities import Activity, Option
from unanim.native.support.buffers import filled
from unanim.native.support.periods import FAR

MODIFIED_DUE_DATE: Final = 0
"""Kanet and Li (2004): the time until it is due, or its remaining work if more, by weight."""
LEAST_SLACK: Final = 1
APPARENT_COST: Final = 2
"""Vepsalainen and Morton (1987): short and heavy activities, discounted by their slack."""
QUEUE_RULES: Final = 3
MAX_COMPARED: Final = 512
"""Of the activities in one queue, which keeps the time linear."""

# Activities arrive before a machine chooses among them.
ARRIVES: Final = 0
CHOOSES: Final = 1


@final
class Queues:
    """`latest` has each activity's latest start, and `weights` each job's weight."""

    def __init__(self, precedence: Precedence, latest: vec[i64], weights: list[float]) -> None:
        activities = self.activities = precedence.plant.activities
        self.precedence = precedence
        self.latest = latest
        self.weights = weights
        self.durations = vec[i64]([usual_option(each).duration for each in activities])
        self.tails = self.durations[:]
        """The work of each activity and of the longest chain that waits for it."""
        for position in range(len(activities) - 1, -1, -1):
            number = precedence.base[position]
            for successor in precedence.successors[number]:
                tail = min(self.durations[number] + self.tails[successor], FAR)
                self.tails[number] = max(self.tails[number], tail)
        total = sum([float(each) for each in self.durations])
        self.look_ahead = 1.0 + 2.0 * total / float(len(activities))
        self.starts = precedence.heads[:]
        self.waits = [len(each) for each in precedence.predecessors]
        self.queues: list[list[int]] = [[] for _ in precedence.plant.resources]
        self.idle_at = filled(len(self.queues), -FAR)
        self.clear_at = self.idle_at[:]
        """When each machine will have done its queue."""
        self.events: list[tuple[int, int, int]] = []
        self.work: i64 = 0

    def dispatch(self, rule: int) -> list[float]:
        """The start of each activity. It may be called once."""
        for number in range(len(self.waits)):
            if self.waits[number] == 0:
                heappush(self.events, (int(self.starts[number]), ARRIVES, number))
        while self.events:
            now, event, number = heappop(self.events)
            self.work += 200
            if event == ARRIVES:
                self._enqueue(self.activities[number], now)
            else:
                self._choose(number, now, rule)
        return [float(start) for start in self.starts]

    def _enqueue(self, activity: Activity, now: i64) -> None:
        """It waits for the machine on which it could end first."""
        machine: i64 = NONE
        soonest: i64 = 0
        for option in activity.options:
            own = _machine_of(option)
            if own != NONE and not activity.is_pinned:
                end = max(self.clear_at[own], now) + option.duration
                if machine == NONE or end < soonest:
                    machine, soonest = own, end
                    self.durations[activity.number] = option.duration
        if machine == NONE:
            self._start(activity, now)
            return
        self.clear_at[machine] = min(soonest, FAR)
        self.queues[machine].append(int(activity.number))
        if len(self.queues[machine]) == 1:
            heappush(self.events, (int(max(self.idle_at[machine], now)), CHOOSES, int(machine)))

    def _choose(self, machine: int, now: i64, rule: int) -> None:
        queue = self.queues[machine]
        best = 0
        least = math.inf
        for place in range(min(len(queue), MAX_COMPARED)):
            key = self._key(queue[place], now, rule)
            if key < least:
                best, least = place, key
            self.work += 10
        number = queue.pop(best)
        self._start(self.activities[number], now)
        self.idle_at[machine] = min(now + self.durations[number], FAR)
        if queue:
            heappush(self.events, (int(self.idle_at[machine]), CHOOSES, machine))

    def _key(self, number: i64, now: i64, rule: int) -> float:
        slack = float(self.latest[number]) - float(now)
        weight = self.weights[self.precedence.job_of[number]]
        if rule == MODIFIED_DUE_DATE:
            return (float(self.tails[number]) + max(slack, 0.0)) / weight
        if rule == LEAST_SLACK:
            return slack
        length = float(max(self.durations[number], 1))
        return math.log(length / weight) + max(slack, 0.0) / self.look_ahead

    def _start(self, activity: Activity, now: i64) -> None:
        self.starts[activity.number] = now
        longer = self.durations[activity.number] - usual_option(activity).duration
        for arc in activity.outgoing:
            if self.waits[arc.target] > 0:
                start = min(now + longer + usual_lag(self.precedence.plant, arc), FAR)
                self.starts[arc.target] = max(self.starts[arc.target], start)
        for successor in self.precedence.successors[activity.number]:
            self.waits[successor] -= 1
            if self.waits[successor] == 0:
                heappush(self.events, (int(self.starts[successor]), ARRIVES, int(successor)))


def _machine_of(option: Option) -> i64:
    for use in option.uses:
        if use.is_machine and not option.is_absent:
            return use.resource
    return NONE
