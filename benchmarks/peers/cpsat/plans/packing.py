"""Packing: a Boolean for each process and server, hinted with the present placement."""

from typing import Any

from ortools.sat.python.cp_model import CpModel, LinearExpr

from unanim.benchmarks.plans.packing import RACK, SPREAD_COSTS, Cluster


def formulate(model: CpModel, data: Cluster) -> list[LinearExpr]:
    servers = list(range(data.servers))
    runs = [[model.new_bool_var("") for _ in servers] for _ in data.current]
    costs: list[Any] = []
    for row, current, cost in zip(runs, data.current, data.move_costs.tolist(), strict=True):
        model.add_exactly_one(row)
        model.add_hint(row[current], True)
        costs.append(cost * (1 - row[current]))
    for processes in data.replicas:
        for first in servers[::RACK]:
            model.add_at_most_one(
                [chosen for process in processes for chosen in runs[process][first : first + RACK]]
            )
    resources = zip(data.sizes.tolist(), data.capacities.tolist(), SPREAD_COSTS, strict=True)
    for sizes, capacity, cost in resources:
        # The mean load lies between the least and the most.
        least = model.new_int_var(0, sum(sizes) // data.servers, "")
        most = model.new_int_var(min(-(-sum(sizes) // data.servers), capacity), capacity, "")
        for column in zip(*runs, strict=True):
            load = model.new_int_var(0, capacity, "")
            model.add(LinearExpr.weighted_sum(column, sizes) == load)
            model.add(least <= load)
            model.add(load <= most)
        costs.append(cost * (most - least))
    model.minimize(LinearExpr.sum(costs))
    return [LinearExpr.weighted_sum(row, servers) for row in runs]
