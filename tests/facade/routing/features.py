"""Random fleets with the richer features, and their optima by trying all routes and departures."""

import itertools
import math
import random
from functools import cache

import numpy as np

import unanim as cp
from tests.facade.routing.cases import all_plans

FEATURES = (
    "costs",
    "wages",
    "speeds",
    "shifts",
    "max_duration",
    "max_distance",
    "rising_and_falling",
    "deliveries",
    "pairs",
    "reloads",
    "breaks",
    "windows",
    "due",
    "release",
    "allowed",
    "frozen",
    "optional",
    "depots",
    "open",
    "barred",
)
HORIZON = 45
TYPES = ("van", "lorry")


class RichCase:
    """Places 0 and 1 are depots. There is one vehicle of each type, or two vans."""

    def __init__(self, seed, customers, features, vans=1):
        draw = random.Random(seed)
        self.has = set(features).__contains__
        self.types = ["van"] * vans + ["lorry"]
        first = 2 if self.has("depots") else 1
        self.size = first + customers
        self.customers = tuple(range(first, self.size))
        self.home = {"van": 0, "lorry": first - 1}

        def matrix():
            cells = [[draw.randint(1, 7) for _ in range(self.size)] for _ in range(self.size)]
            table = np.array(cells, dtype=float)
            for _ in range(2 * self.has("barred")):
                table[tuple(draw.sample(range(self.size), 2))] = math.inf
            return table

        def by_type(feature, low, high, otherwise):
            return {t: draw.randint(low, high) if self.has(feature) else otherwise for t in TYPES}

        def by_place(low, high):
            return [draw.randint(low, high) * (place >= first) for place in range(self.size)]

        self.distances = matrix()
        self.travel = {t: matrix() if self.has("speeds") else self.distances for t in TYPES}
        self.fixed, self.rate = by_type("costs", 0, 15, 0), by_type("costs", 1, 4, 1)
        self.wage = by_type("wages", 0, 3, 0)
        self.begin, self.end = by_type("shifts", 0, 12, 0), by_type("shifts", 25, 44, HORIZON)
        self.longest = by_type("max_duration", 12, 26, math.inf)
        self.farthest = by_type("max_distance", 9, 18, math.inf)
        self.reloads = {"van": 2, "lorry": draw.randint(0, 1)} if self.has("reloads") else {}
        self.reload_time = 2 * self.has("reloads")
        tight = 3 if self.has("reloads") else 5
        self.capacity = {t: draw.randint(tight, tight + 3) for t in TYPES}
        self.changes = by_place(0, 3)
        self.deliveries = by_place(0, 3 * self.has("deliveries"))
        one, other, third, *_ = 2 * draw.sample(self.customers, min(customers, 3))
        self.pairs = [(one, other)] * self.has("pairs")
        if self.has("pairs") or self.has("rising_and_falling"):
            self.changes[one], self.changes[other] = 3, -draw.randint(2, 3)
        self.service = by_place(0, 2)
        self.opens = by_place(0, 18)
        self.closes = [min(at + draw.randint(12, 35), HORIZON) for at in self.opens]
        self.closes[:first] = [HORIZON] * first
        self.windows = {
            place: [(at, at + 1), (at + 6, at + 7), (at + 12, at + 30)]
            for place in self.customers[: 3 * self.has("windows")]
            for at in [self.opens[place]]
        }
        self.due = {place: draw.randint(3, 15) for place in self.customers if self.has("due")}
        self.release = {p: draw.randint(0, 16) for p in self.customers if self.has("release")}
        self.allowed = {third: draw.choice(TYPES)} if self.has("allowed") else {}
        self.frozen = [one] * self.has("frozen")
        self.optional = [self.has("optional") and draw.random() < 0.7 for _ in range(self.size)]
        self.prizes = by_place(2, 20)
        self.value_of_route = cache(self._value_of_route)

    def build(self):
        model = cp.Model()
        fleet = cp.Fleet(
            model,
            self.distances,
            {t: self.types.count(t) for t in TYPES},
            depot=self.home,
            returns=not self.has("open"),
            optional=self.optional,
            reloads=self.reloads or 0,
            max_distance=self.farthest,
        )
        fleet.carry(self.changes, self.capacity, deliveries=self.deliveries)
        rest = {"break_time": 3, "break_window": (10, 22), "max_without_break": 11}
        times = fleet.keep_times(
            self.opens,
            self.closes,
            travel=self.travel,
            service=self.service,
            windows=self.windows,
            due=self.due,
            release=self.release,
            shift=(self.begin, self.end),
            max_duration=self.longest,
            reload_time=self.reload_time,
            **(rest if self.has("breaks") else {}),
        )
        fleet.pair(self.pairs)
        fleet.allow(self.allowed)
        fleet.freeze({fleet.vehicles[0]: self.frozen})
        cost = fleet.cost(fixed=self.fixed, distance=self.rate, time=self.wage)
        model.minimize(cost + 2 * times.lateness.sum() + cp.sum(~fleet.visited * self.prizes))
        return model, fleet

    def optimum(self):
        plans = all_plans(self.customers, len(self.types))
        return min(self.value(plan, self._best_with_reloads) for plan in plans)

    def value_of(self, routes):
        """Of what `fleet.routes` gave."""
        plan = [tuple(route[1 : None if self.has("open") else -1]) for route in routes]
        return self.value(plan, self.value_of_route)

    def value(self, plan, of_route):
        skipped = [p for p in self.customers if all(p not in route for route in plan)]
        is_frozen = list(plan[0][: len(self.frozen)]) == self.frozen
        if not is_frozen or not all(self.optional[place] for place in skipped):
            return math.inf
        costs = [of_route(t, route) for t, route in zip(self.types, plan, strict=True) if route]
        return sum(costs) + sum(self.prizes[place] for place in skipped)

    def _best_with_reloads(self, kind, route):
        choices = [[(place,), (place, self.home[kind])] for place in route[:-1]]
        walks = [sum(parts, ()) + route[-1:] for parts in itertools.product(*choices)]
        return min(self.value_of_route(kind, walk) for walk in walks)

    def _value_of_route(self, kind, stops):
        home = self.home[kind]
        trips = [
            list(trip) for at_home, trip in itertools.groupby(stops, home.__eq__) if not at_home
        ]
        walk = [home, *stops] + [home] * (not self.has("open"))
        distance = sum(self.distances[leg] for leg in itertools.pairwise(walk))
        if (
            stops.count(home) > self.reloads.get(kind, 0)
            or distance > self.farthest[kind]
            or any(self.allowed.get(place, kind) != kind for place in stops)
            or not all(self._is_sound(kind, trip) for trip in trips)
        ):
            return math.inf
        rests = [None] + [place for place in stops if place != home and self.has("breaks")]
        days = itertools.product(range(self.begin[kind], HORIZON + 1), rests)
        timing = min(self._cost_of_day(kind, trips, *day) for day in days)
        return self.fixed[kind] + self.rate[kind] * distance + timing

    def _is_sound(self, kind, trip):
        for pickup, delivery in self.pairs:
            if [place for place in trip if place in (pickup, delivery)] not in (
                [],
                [pickup, delivery],
            ):
                return False
        collected, undelivered = 0, sum(self.deliveries[place] for place in trip)
        peak = undelivered
        for place in trip:
            collected += self.changes[place]
            undelivered -= self.deliveries[place]
            peak = max(peak, collected + undelivered) if collected >= 0 else math.inf
        return peak <= self.capacity[kind]

    def _cost_of_day(self, kind, trips, departure, rest):
        """From a given departure it is never better to wait for longer than need be."""
        home, travel, time, lateness = self.home[kind], self.travel[kind], departure, 0
        here = home
        for trip in trips:
            release = max(self.release.get(place, 0) for place in trip)
            if here != home:
                time = max(time + travel[here, home], release)
            if time < release or time > HORIZON:
                return math.inf
            time, here = time + self.reload_time * (here != home), home
            for place in trip:
                time = max(time + travel[here, place], self.opens[place])
                spans = self.windows.get(place, [(0, HORIZON)])
                time = min((max(time, a) for a, b in spans if time <= b), default=math.inf)
                if time > self.closes[place]:
                    return math.inf
                lateness += max(time - self.due.get(place, math.inf), 0)
                time, here = time + self.service[place], place
                if place == rest:
                    time = max(time, 10) + 3 if time <= 22 else math.inf
        time += 0 if self.has("open") else travel[here, home]
        needs_rest = self.has("breaks") and rest is None and time - departure > 11
        if time > self.end[kind] or time - departure > self.longest[kind] or needs_rest:
            return math.inf
        return self.wage[kind] * (time - departure) + 2 * lateness


def mixed_case(seed, customers, **settings):
    draw = random.Random(seed)
    return RichCase(seed, customers, draw.sample(FEATURES, draw.randint(3, 8)), **settings)


def assert_optimal(case, **settings):
    model, fleet = case.build()
    result, optimum = model.solve(**settings), case.optimum()
    expected = ("optimal", optimum) if optimum < math.inf else ("infeasible", None)
    assert (result.status, result.objective) == expected
    assert not result or case.value_of(fleet.routes(result)) == optimum
    return result, fleet
