"""Tours and fleets, through `Fleet` and written by hand."""

import math
from itertools import pairwise
from typing import Any, cast

import unanim as cp
from unanim.harness.fuzzing.planted.plant import Plant, shape

Matrix = list[list[int]]


@shape
def tour(plant: Plant) -> cp.Expr:
    """A closed tour or an open path, perhaps with missing roads or a second budget."""
    count = plant.size(3, plant.pick(12, 24, 45))
    costs = _distances(plant, count)
    if plant.flip(0.15):
        for row in costs:
            row[0] = 0
    if plant.flip(0.1):
        factor, shift = plant.pick((10**9, 0), (1, -30))
        costs = [[factor * cost + shift for cost in row] for row in costs]
    planted = _successors(_nearest_first(costs, [*range(count)]), count)
    successors = plant.integers(0, count - 1, planted).flat
    plant.add(cp.circuit(successors))
    for city in range(count) if plant.flip(0.2) else ():
        barred = set(plant.some(range(count), 0, count)) - {planted[city]}
        plant.add(successors[city] != other for other in sorted(barred))
    if count < 12 and plant.flip(0.3):
        plant.cap(_length(plant, _distances(plant, count), successors), 20)
    return _length(plant, costs, successors)


@shape
def prize_tour(plant: Plant) -> cp.Expr:
    """Visits are optional: prizes are collected within a budget, or offset the length."""
    count = plant.size(3, 13)
    costs = _distances(plant, count)
    visited = [0, *plant.some(range(1, count), 1, count - 1)]
    successors = plant.integers(0, count - 1, _successors(_nearest_first(costs, visited), count))
    plant.add(cp.subcircuit(successors), successors[0] != 0)
    length = _length(plant, costs, successors.flat)
    lost = cp.sum(plant.number(1, 40) * (successors[city] == city) for city in range(count))
    if plant.flip():
        return length + lost
    plant.cap(length, 20)
    return lost


@shape
def fleet(plant: Plant) -> cp.Expr:
    """Capacities, windows, optional visits, several depots, and pairs that share a vehicle."""
    vehicles, customers = plant.number(1, plant.size(2, 4)), plant.size(2, 11)
    homes = [plant.number(0, 1) for _ in range(vehicles)] if plant.flip(0.2) else [0] * vehicles
    count = customers + max(homes) + 1
    costs = _distances(plant, count)
    places = [place for place in range(count) if place not in homes]
    optional = [place in places and plant.flip(0.4) for place in range(count)]
    optional = optional if plant.flip(0.25) else [False] * count
    owner = {at: plant.number(0, vehicles - 1) for at in places if not optional[at] or plant.flip()}
    routes = [
        _nearest_first(costs, [home, *(at for at in owner if owner[at] == vehicle)])
        for vehicle, home in enumerate(homes)
    ]
    returns, name = plant.flip(0.85), plant.name("fleet")
    fleet = cp.Fleet(
        plant.model, costs, vehicles, depot=homes, returns=returns, optional=optional, name=name
    )
    planted = [fleet.goes(a, b) for route in routes for a, b in pairwise(route)]
    planted += [fleet.vehicle[place] == owner.get(place, -1) for place in places]
    cost = fleet.distance + cp.sum(plant.number(5, 60) * ~fleet.visited[at] for at in places)
    for load in range(plant.pick(0, 1, 1, 1, 2)):
        demands = [plant.number(0, 9) * (place in places) for place in range(count)]
        limits = [sum(demands[place] for place in route) + plant.slack() for route in routes]
        loads = fleet.carry(demands, limits if plant.flip(0.3) else max(limits), f"load{load}")
        plant.decisions += loads.total.flat
        cost += cp.max(loads.total) if plant.flip(0.1) else 0
    if plant.flip(0.45):
        service = plant.number(0, 5)
        arrivals, closing = _arrivals(plant, costs, routes, service)
        opens, closes = _windows(plant, arrivals, closing, count)
        times = fleet.keep_times(opens, closes, service=service)
        planted += [times.start[place] == arrivals.get(place, 0) for place in places]
        planted += [*(times.departure == 0).flat, *(times.finish == closing).flat]
        for route in routes if plant.flip(0.3) else ():
            for a, b in pairwise(route[1:3]):
                plant.add(fleet.vehicle[a] == fleet.vehicle[b], times.start[a] <= times.start[b])
        plant.decisions += [times.start[place] for place in places]
        cost = plant.pick(cost, cost, cost, times.finish.sum(), cost + times.finish.max())
    plant.decisions += [fleet.vehicle[place] for place in places] + fleet.successors.flat
    plant.complete(planted)
    return cost + 20 * fleet.used.sum() if plant.flip(0.2) else cost


@shape
def mixed_fleet(plant: Plant) -> cp.Expr:
    """Vehicle types with their costs, and reloads, pairs, breaks, gaps, due times and own rules."""
    count, types = 1 + plant.size(3, 7), {"van": plant.number(1, 2), "lorry": 1}
    costs, places = _distances(plant, count), range(1, count)
    owners = {at: plant.number(0, types["van"]) for at in places}
    routes = [
        _nearest_first(costs, [0, *(at for at in places if owners[at] == vehicle)])
        for vehicle in range(types["van"] + 1)
    ]
    reloads, longest = plant.number(0, 1), max(routes, key=len)
    arrivals, closing = _arrivals(plant, costs, routes, 0)
    settings: dict[str, Any] = {"reloads": reloads, "name": plant.name("fleet")}
    settings["optional"] = [plant.flip(0.2) for _ in range(count)]
    settings["max_distance"] = plant.pick(closing, math.inf)
    fleet = cp.Fleet(plant.model, costs, types, **settings)
    changes, drops = [0] * count, [0, *plant.numbers(count - 1, 0, 6)]
    if len(longest) > 2 and plant.flip():
        changes[longest[1]], changes[longest[2]] = 3, -3
        fleet.pair([longest[1:3]] * plant.flip(0.8))
    heaviest = max(sum(drops[at] for at in route) for route in routes) + max(changes)
    fleet.carry(changes, {"van": heaviest, "lorry": heaviest + 4}, deliveries=drops)
    late = closing + plant.number(2, 9)
    rules: dict[str, Any] = {
        "windows": {at: [(0, 1), (time, time + 9)] for at, time in arrivals.items() if at % 2},
        "due": {at: plant.number(0, closing) for at in places},
        "release": {longest[1]: 0},
        "max_duration": closing,
    }
    rules = {name: rule for name, rule in rules.items() if plant.flip(0.4)}
    if plant.flip(0.4):
        rules |= {"break_time": 2, "max_without_break": closing}
    times = fleet.keep_times(0, late, reload_time=reloads, **rules)
    names, last = fleet.vehicles, longest[-1]
    fleet.allow({last: names[owners[last]]} if plant.flip(0.3) else {})
    fleet.freeze({names[owners[last]]: longest[:2]} if plant.flip(0.3) else {})
    for other in [at for at in places if owners[at] != owners[last]][: plant.flip(0.4)]:
        plant.add(fleet.vehicle[other] != fleet.vehicle[last])
    if plant.flip(0.3):
        plant.add(times.finish - times.departure <= closing)
    wage = plant.number(0, 1)
    cost = fleet.cost(fixed={"van": 9, "lorry": 20}, distance={"van": 1, "lorry": 2}, time=wage)
    cost += times.lateness.sum() + cp.sum(plant.number(5, 60) * ~fleet.visited[at] for at in places)
    planted = [fleet.goes(a, b) for route in routes for a, b in pairwise(route)]
    planted += [fleet.vehicle[at] == owners[at] for at in places]
    planted += [times.start[at] == arrivals[at] for at in places]
    planted += [*(times.departure == 0).flat, *(times.finish == closing).flat]
    plant.decisions += fleet.successors.flat
    plant.complete(planted)
    return cast("cp.Expr", cost + plant.pick(0, 0, times.duration.max()))


@shape
def giant_tour(plant: Plant) -> cp.Expr:
    """One circuit through copies of the depot, along which a load or a clock is handed on."""
    depots = plant.number(1, plant.size(1, 3))
    count = depots + plant.size(2, 10)
    places = _distances(plant, count)
    nodes = [0] * depots + [*range(depots, count)]
    costs = [[places[a][b] for b in nodes] for a in nodes]
    owners = plant.numbers(count, 0, depots - 1)
    routes = [
        _nearest_first(costs, [depot, *(at for at in range(depots, count) if owners[at] == depot)])
        for depot in range(depots)
    ]
    order = [node for route in routes for node in route]
    successors = plant.integers(0, count - 1, _successors(order, count)).flat
    plant.add(cp.circuit(successors))
    is_clock = plant.flip()
    steps = costs if is_clock else [plant.numbers(count, 1, 9)] * count
    reached, most = _arrivals(plant, steps, routes, 0)
    low, high = (
        _windows(plant, reached, most, count) if is_clock else (0, max([0, *reached.values()]))
    )
    levels = plant.integers(low, high, [reached.get(node, 0) for node in range(count)]).flat
    plant.add(level == 0 for level in levels[:depots])
    by_arcs = plant.flip()
    on_arrival = [*[most] * depots, *levels[depots:]]
    for tail, successor in enumerate(successors):
        if by_arcs:
            plant.add(
                cp.implies(successor == head, levels[head] >= levels[tail] + steps[tail][head])
                for head in range(depots, count)
                if head != tail
            )
        else:
            leg = cp.element(steps[tail], successor)
            plant.add(cp.element(on_arrival, successor) >= levels[tail] + leg)
    return _length(plant, costs, successors)


def _distances(plant: Plant, count: int) -> Matrix:
    kind = plant.pick("plane", "plane", "clusters", "one way", "arbitrary")
    if kind == "arbitrary":
        costs = [plant.numbers(count, 1, 40) for _ in range(count)]
    else:
        spread = 8 if kind == "clusters" else 50
        centres = [plant.numbers(2, 0, 50 - spread) for _ in range(2 + count // 4)]
        points = [
            [middle + plant.number(0, spread) for middle in plant.pick(*centres)]
            for _ in range(count)
        ]
        costs = [[round(math.dist(a, b)) for b in points] for a in points]
    if kind == "one way":
        costs = [[cost + plant.number(0, 6) for cost in row] for row in costs]
    return [[cost * (a != b) for b, cost in enumerate(row)] for a, row in enumerate(costs)]


def _nearest_first(costs: Matrix, places: list[int]) -> list[int]:
    route, left = places[:1], places[1:]
    while left:
        route.append(min(left, key=costs[route[-1]].__getitem__))
        left.remove(route[-1])
    return route


def _successors(order: list[int], count: int) -> list[int]:
    following = dict(pairwise([*order, order[0]]))
    return [following.get(node, node) for node in range(count)]


def _length(plant: Plant, costs: Matrix, successors: list[cp.Expr]) -> cp.Expr:
    style = plant.pick("rows", "rows", "matrix", "arcs" if len(costs) < 12 else "rows")
    if style == "rows":
        return cp.sum(map(cp.element, costs, successors))
    if style == "matrix":
        matrix = cp.array(costs)
        return cp.sum(matrix[tail, head] for tail, head in enumerate(successors))
    return cp.sum(
        cost * (successor == head)
        for row, successor in zip(costs, successors, strict=True)
        for head, cost in enumerate(row)
    )


def _arrivals(
    plant: Plant, steps: Matrix, routes: list[list[int]], service: int
) -> tuple[dict[int, int], int]:
    """When each customer is reached, and a time by which every route can be at any depot."""
    arrivals: dict[int, int] = {}
    closing = 0
    for route in routes:
        time = 0
        for tail, head in pairwise(route):
            time += steps[tail][head] + plant.slack(4)
            arrivals[head] = time
            time += service
        closing = max(closing, time + max(steps[route[-1]]))
    return arrivals, closing


def _windows(
    plant: Plant, arrivals: dict[int, int], closing: int, count: int
) -> tuple[list[int], list[int]]:
    opens, closes, width = [0] * count, [closing] * count, plant.pick(10, 40, 100)
    has_waiting = plant.flip(0.8)
    for place, time in arrivals.items():
        opens[place] = max(time - plant.number(0, width), 0) * has_waiting
        closes[place] = min(time + plant.number(0, width), closing)
    return opens, closes
