"""Finds the tasks of cumulative resources that cannot overlap."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.specialists.scheduling.network.resources import Resource
from unanim.native.specialists.scheduling.network.temporal import TemporalNetwork
from unanim.native.support.buffers import filled

MAX_TASKS: Final = 256
MAX_CLIQUES: Final = 4

APART: Final = 1
"""Together they need too much of some resource."""
ORDERED: Final = 2


@final
class Clashes:
    """Here a task is a start variable, with its least duration on any of the resources."""

    def __init__(self, network: TemporalNetwork, resources: list[Resource]) -> None:
        durations: dict[int, int] = {}
        for resource in resources:
            for task in range(len(resource.starts)):
                start = resource.starts[task]
                duration = resource.durations[task]
                if start in durations or len(durations) < MAX_TASKS:
                    durations[start] = min(durations.get(start, duration), duration)
        self.tasks = Resource(1)
        for start in sorted(durations, key=durations.__getitem__, reverse=True):
            self.tasks.add(start, durations[start], 1, durations[start])
        self.size: i64 = len(durations)
        self.relations = filled(self.size * self.size, 0)
        numbers = {self.tasks.starts[task]: task for task in range(len(durations))}
        for resource in resources:
            self._note_demands(resource, numbers)
        self._note_precedences(network)

    def _note_demands(self, resource: Resource, numbers: dict[int, int]) -> None:
        known = [task for task in range(len(resource.starts)) if resource.starts[task] in numbers]
        tasks = vec[i64]([numbers[resource.starts[task]] for task in known])
        demands = vec[i64]([resource.demands[task] for task in known])
        capacity: i64 = resource.capacity
        for first in range(len(tasks)):
            for second in range(first):
                if demands[first] + demands[second] > capacity and tasks[first] != tasks[second]:
                    self._relate(tasks[first], tasks[second], APART)

    def _note_precedences(self, network: TemporalNetwork) -> None:
        starts = self.tasks.starts
        nodes = vec[i64]([network.nodes[start] for start in starts])
        offsets = vec[i64]([network.offsets[start] for start in starts])
        for first in range(self.size):
            distances = network.distances_from(nodes[first])
            end = offsets[first] + self.tasks.durations[first]
            for second in range(self.size):
                if distances[nodes[second]] + offsets[second] >= end:
                    self._relate(first, second, ORDERED)

    def _relate(self, first: i64, second: i64, relation: i64) -> None:
        self.relations[first * self.size + second] = relation
        self.relations[second * self.size + first] = relation

    def need_order(self, first: i64, second: i64) -> bool:
        return self.relations[first * self.size + second] == APART

    def heaviest_cliques(self) -> list[Resource]:
        """Grow a machine from each task that clashes, and keep the busiest."""
        loads: dict[tuple[int, ...], int] = {}
        for seed in range(self.size):
            clique = self._grow(seed)
            loads[tuple(sorted(clique))] = sum([self.tasks.durations[task] for task in clique])
        machines: list[Resource] = []
        for members in sorted(loads, key=loads.__getitem__, reverse=True)[:MAX_CLIQUES]:
            machine = Resource(1)
            for task in members:
                duration = self.tasks.durations[task]
                machine.add(self.tasks.starts[task], duration, 1, duration)
            machines.append(machine)
        return machines

    def _grow(self, seed: i64) -> vec[i64]:
        """Longest tasks first; but the second must clash, as a mere chain adds nothing."""
        clique = vec[i64]([seed])
        for task in range(self.size):
            if len(clique) == 1 and self.need_order(seed, task):
                clique = append(clique, task)
        if len(clique) > 1:
            for task in range(self.size):
                if self._excludes_all(task, clique):
                    clique = append(clique, task)
        return clique

    def _excludes_all(self, task: i64, others: vec[i64]) -> bool:
        for other in others:
            if self.relations[task * self.size + other] == 0:
                return False
        return True
