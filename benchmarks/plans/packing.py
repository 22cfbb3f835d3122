"""Processes packed onto servers with even loads, replicas apart and few of them moved."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

import unanim as cp
from unanim.benchmarks.prebuilt import presented
from unanim.models.base.checks import Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance

RACK = 2
"""Servers in a rack."""
FILL = {"cpu": 0.85, "memory": 0.92, "disk": 0.8}
SPREAD_COSTS = (10, 2, 0)
"""For each unit of a resource between the fullest server and the emptiest."""


@dataclass(frozen=True, eq=False)
class Cluster(Instance):
    servers: int
    capacities: Integers
    """Of each server, by resource."""
    sizes: Integers
    """By resource and process."""
    replicas: list[list[int]]
    """The processes of each service."""
    current: Integers
    """Where each process runs now, which may break the rules."""
    move_costs: Integers

    def build(self) -> Built:
        m = cp.Model()
        server = m.int_vars(0, self.servers - 1, len(self.current), name="server")
        spreads = []
        for name, sizes, capacity in zip(FILL, self.sizes, self.capacities, strict=True):
            load = m.int_vars(0, capacity, self.servers, name=name)
            m.add(cp.bin_packing(server, sizes, load), name=name)
            spreads.append(load.max() - load.min())
        for processes in self.replicas:
            m.add(cp.all_different(server[processes] // RACK), name="replicas in different racks")
        m.prefer(server == self.current, self.move_costs, name="stay")
        m.minimize(cp.sum([cost * one for cost, one in zip(SPREAD_COSTS, spreads, strict=True)]))
        return presented(m, "server")


def make(
    processes: Annotated[int, "the number of processes"] = 600,
    servers: Annotated[int, "the number of servers"] = 50,
    seed: Annotated[int, "picks the sizes and the present placement"] = 1,
) -> Cluster:
    check_range("servers", servers, RACK, 5_000)
    check_range("processes", processes, servers, 100_000)
    random = seeded(seed)
    replicas: list[list[int]] = []
    sizes: list[Integers] = []
    while len(sizes) < processes:
        copies = min(random.choice([1, 1, 2, 3, 5]), servers // RACK, processes - len(sizes))
        replicas.append(list(range(len(sizes), len(sizes) + copies)))
        size = random.lognormal(3, 0.5) * random.lognormal(0, 0.35, len(FILL))
        sizes += [np.ceil(size).astype(np.int64)] * copies
    table = np.array(sizes).T
    even = table.sum(axis=1) / servers / np.array(list(FILL.values()))
    return Cluster(
        servers,
        np.maximum(np.ceil(even).astype(np.int64), table.max(axis=1)),
        table,
        [group for group in replicas if len(group) > 1],
        current=random.permutation(processes) % servers,
        move_costs=1 + table[1] // 10,
    )
