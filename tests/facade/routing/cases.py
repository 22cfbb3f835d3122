"""Random routing problems, and their solutions by brute force."""

import itertools
import math
import random
from functools import cache

import numpy as np

import unanim as cp


@cache
def all_plans(customers, vehicles):
    """Every way to give the vehicles routes through some of the customers."""
    plans = [((),) * vehicles]
    for customer in customers:
        plans += [
            (*plan[:vehicle], (*route[:at], customer, *route[at:]), *plan[vehicle + 1 :])
            for plan in plans
            for vehicle, route in enumerate(plan)
            for at in range(len(route) + 1)
        ]
    return plans


class Case:
    """Features are drawn from the seed, unless they are given."""

    def __init__(self, seed, customers, **features):
        draw = self.draw = random.Random(seed)

        def feature(name, *choices):
            return features.get(name, draw.choice(choices))

        self.vehicles = feature("vehicles", 1, 2, 2, 3)
        depots = feature("depots", 1, 1, 2)
        self.size = customers + depots
        places = draw.sample(range(self.size), self.size)
        self.homes = [places[vehicle % depots] for vehicle in range(self.vehicles)]
        self.ends = feature(
            "ends", self.homes, self.homes, None, [places[depots - 1]] * self.vehicles
        )
        self.customers = tuple(sorted(set(places) - {*self.homes, *(self.ends or ())}))
        points = np.array([[draw.randint(0, 40), draw.randint(0, 40)] for _ in places])
        self.distances = np.rint(np.linalg.norm(points[:, None] - points, axis=2))
        roads = feature("roads", "plane", "plane", "skewed", "barred")
        for arc in itertools.permutations(places, 2):
            if roads == "skewed":
                self.distances[arc] += draw.choice([0, 3, 40])
            elif roads == "barred" and draw.random() < 0.2:
                self.distances[arc] = math.inf
        share = feature("optional", 0, 0, 0.5, 1)
        self.optional = [draw.random() < share for _ in places]
        self.prizes = np.array([draw.randint(0, 45) for _ in places])
        self.demands = self.windows = None
        if feature("loads", True, True, False):
            self.demands = [draw.randint(0, 9) * (p in self.customers) for p in range(self.size)]
            least = sum(self.demands) // self.vehicles + 1
            spread = draw.choice([0, 0, 6])
            self.capacities = [least + 3 + draw.randint(-spread // 2, spread) for _ in self.homes]
        if feature("times", True, False):
            horizon = 50 + 28 * customers // self.vehicles
            width = draw.choice([30, 60, horizon])
            opens = [draw.randint(0, horizon - 25) for _ in places]
            self.windows = [
                (first, first + draw.randint(width // 2, width) if draw.random() < 0.95 else first)
                if place in self.customers
                else (draw.randint(0, 5), horizon + 40)
                for place, first in enumerate(opens)
            ]
            self.service = [draw.randint(0, 4) for _ in places]
        self.goal = feature("goal", "distance", "distance", "vehicles", "prizes", "finish")
        self.rules = [self._rule() for _ in range(feature("rules", 0, 0, 1, 2))]

    def _rule(self):
        kinds = ["together", "apart", "assigned", "arc", "no arc", "budget", "odd"]
        kinds += ["before", "wait"] * bool(self.windows) + ["fill"] * bool(self.demands)
        return self.draw.choice(kinds), *self.draw.sample(self.customers, 2)

    def build(self):
        model = cp.Model()
        fleet = cp.Fleet(
            model,
            self.distances,
            self.vehicles,
            depot=self.homes,
            end=self.ends,
            returns=self.ends is not None,
            optional=self.optional,
        )
        loads = self.demands and fleet.carry(self.demands, self.capacities)
        times = self.windows and fleet.keep_times(*np.transpose(self.windows), service=self.service)
        vehicle = fleet.vehicle
        for kind, a, b in self.rules:
            model.add(
                {
                    "together": lambda a, b: vehicle[a] == vehicle[b],
                    "apart": lambda a, b: vehicle[a] != vehicle[b],
                    "assigned": lambda a, b: fleet.visited_by(0)[a],
                    "arc": fleet.goes,
                    "no arc": lambda a, b: ~fleet.goes(a, b) & ~fleet.goes(self.homes[0], a),
                    "budget": lambda a, b: fleet.distance <= 20 * self.size,
                    "odd": lambda a, b: (fleet.distance + a) % 3 == 0,
                    "fill": lambda a, b: loads.total[0] >= self.capacities[0] // 2,
                    "before": lambda a, b: fleet.visited[a] & (times.start[a] <= self._middle(a)),
                    "wait": lambda a, b: fleet.visited[a] & (times.start[a] >= self._middle(a)),
                }[kind](a, b)
            )
        lost = cp.sum(~fleet.visited * self.prizes)
        if self.goal == "prizes":
            model.minimize(lost)
        elif self.goal == "finish" and times:
            model.minimize(cp.max(times.finish) + lost)
        else:
            model.minimize(
                fleet.distance + lost + 25 * (self.goal == "vehicles") * fleet.used.sum()
            )
        return model, fleet

    def _middle(self, place):
        return sum(self.windows[place]) // 2

    def values(self):
        """The objective of each valid plan."""
        values = {plan: self.value(plan) for plan in all_plans(self.customers, self.vehicles)}
        return {plan: value for plan, value in values.items() if value is not None}

    def plan_of(self, routes):
        return tuple(tuple(place for place in route if place in self.customers) for route in routes)

    def value(self, plan):
        vehicle = {place: number for number, route in enumerate(plan) for place in route}
        skipped = [place for place in self.customers if place not in vehicle]
        if not all(self.optional[place] for place in skipped):
            return None
        walks = [
            [home, *route, *(self.ends[at : at + 1] if self.ends else [])] if route else []
            for at, (home, route) in enumerate(zip(self.homes, plan, strict=True))
        ]
        arcs = [arc for walk in walks for arc in itertools.pairwise(walk)]
        distance = sum(self.distances[arc] for arc in arcs)
        loads = [sum(self.demands[place] for place in route) for route in plan if self.demands]
        finishes = [self._finish(*each) for each in enumerate(walks) if self.windows]
        if distance == math.inf or None in finishes:
            return None
        if loads and any(map(int.__gt__, loads, self.capacities)):
            return None
        for kind, a, b in self.rules:
            if not {
                "together": vehicle.get(a) == vehicle.get(b),
                "apart": vehicle.get(a) != vehicle.get(b),
                "assigned": vehicle.get(a) == 0,
                "arc": (a, b) in arcs,
                "no arc": (a, b) not in arcs and (self.homes[0], a) not in arcs,
                "budget": distance <= 20 * self.size,
                "odd": (distance + a) % 3 == 0,
                "fill": loads and loads[0] >= self.capacities[0] // 2,
            }.get(kind, a in vehicle):
                return None
        lost = self.prizes[skipped].sum()
        if self.goal == "prizes":
            return lost
        if self.goal == "finish" and finishes:
            return max(finishes) + lost
        return distance + lost + 25 * (self.goal == "vehicles") * sum(map(bool, plan))

    def _finish(self, vehicle, walk):
        time = self.windows[self.homes[vehicle]][0]
        for tail, head in itertools.pairwise(walk):
            first, last = self.windows[head]
            kinds = [kind for kind, place, _ in self.rules if place == head]
            first = self._middle(head) if "wait" in kinds else first
            last = self._middle(head) if "before" in kinds else last
            time = max(time + self.service[tail] + self.distances[tail, head], first)
            if time > last:
                return None
        if self.ends:
            return max(time, self.windows[self.ends[vehicle]][0])
        return time + (self.service[walk[-1]] if walk else 0)


def assert_solved(case, **settings):
    model, fleet = case.build()
    values = case.values()
    result = model.solve(**settings)
    expected = ("optimal", min(values.values())) if values else ("infeasible", None)
    assert (result.status, result.objective) == expected
    assert not values or values[case.plan_of(fleet.routes(result))] == result.objective
    return result
