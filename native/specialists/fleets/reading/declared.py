"""Reads a `routes` row, with the bounds of its variables and the objective's terms on them."""

from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.problem import AT_MOST, Linear, Problem
from unanim.native.rows.functions import Lookup
from unanim.native.rows.values import Elements, Lookups, Routes, Successors
from unanim.native.settings import Settings
from unanim.native.specialists.fleets.view import (
    NO_ROAD,
    Clock,
    FleetView,
    Matrix,
    Shift,
    VehicleType,
)

MAX_VALUE: Final = 1 << 44
"""Sums of such numbers along any route fit a machine word."""


@final
class FleetReader:
    """What it does not turn into costs and limits of routes stays in `terms`, or in the rows."""

    def __init__(self, problem: Problem, row: Routes, settings: Settings) -> None:
        self.problem = problem
        self.row = row
        self.settings = settings
        self.data = _renamed(row.data, dict(zip(row.data["ids"], row.variables, strict=True)))
        self.outside = set(row.outside)
        is_one_total = len(problem.objective) == 1 and self.outside.issuperset(problem.objective)
        is_one_total = is_one_total and problem.objective.keys().isdisjoint(row.variables)
        self.terms = dict(problem.costs if is_one_total and problem.costs else problem.objective)
        self.absorbed: set[object] = set()
        """Rows that have become parts of routes."""
        self.spans: dict[tuple[int, int], list[Linear]] = {}
        self.matrices: dict[int, Matrix] = {}
        self.fleet = FleetView(self.data, self._matrix(self.data["distances"]))

    def read(self) -> bool:
        """False if its numbers are too large."""
        problem = self.problem
        fleet = self.fleet
        tables = [self._matrix(each) for clock in self.data["clocks"] for each in clock["travel"]]
        if max([each.longest for each in [fleet.distances, *tables]]) * fleet.size >= NO_ROAD:
            return False
        largest = max(map(problem.magnitude, self.row.variables))
        if max([largest, *map(abs, self.terms.values())]) > MAX_VALUE:
            return False
        if len(fleet.legs) == 0:
            self._find_legs()
        for linear in problem.index.differences(AT_MOST):
            ends = (linear.variable_with(1), linear.variable_with(-1))
            self.spans.setdefault(ends, []).append(linear)
        self._read_customers()
        self._read_vehicles()
        self._read_budget()
        if fleet.is_narrowed:
            self._bar_roads()
        places = list(fleet.customers)
        for starts in [list(clock.starts) for clock in fleet.clocks]:
            fleet.relations.read(problem, dict(zip(places, starts, strict=True)), False)
        vehicles = list(fleet.vehicle_variables)
        fleet.relations.read(problem, dict(zip(places, vehicles, strict=False)), True)
        self.terms = {variable: cost for variable, cost in self.terms.items() if cost != 0}
        return True

    def side_problem(self) -> Problem:
        """The rows among the variables that the user's rules speak of, and the other costs."""
        problem = self.problem
        outside = self.outside | self.terms.keys()
        # Lowering defines a Boolean only once, and perhaps among the fleet's own rows.
        for test in problem.index.reifications():
            if test.boolean in outside:
                outside.update(test.row.variables)
        side = problem.with_bounds(list(problem.lower), list(problem.upper))
        linears = [row for row in problem.linears if outside.issuperset(row.scope())]
        side.linears = [row for row in linears if row not in self.absorbed]
        side.clauses = [
            clause
            for clause in problem.clauses
            if all(max(literal, ~literal) in outside for literal in clause)
        ]
        side.rows = [
            row
            for row in problem.rows
            if not isinstance(row, Routes | Successors | Elements | Lookups)
            and row not in self.absorbed
            and outside.issuperset(row.scope())
        ]
        side.objective = self.terms
        side.advice = []
        return side

    def _bar_roads(self) -> None:
        """Those between customers that the successors' domains exclude, unless reloads blur it."""
        fleet = self.fleet
        count = len(fleet.customers)
        nodes = range(count if len(fleet.reloads) == 0 else 0)
        narrowed = [
            node for node in nodes if self.problem.domain_size(fleet.successors[node]) < count
        ]
        cells = fleet.distances.outbound[:] if narrowed else vec[i64]()
        for node in narrowed:
            row = fleet.customers[node] * fleet.size
            heads = set(self.problem.domain(fleet.successors[node]))
            barred = [fleet.customers[head] for head in range(count) if head not in heads]
            for place in barred + (self.data["ends"] if max(heads) < count else []):
                cells[row + place] = NO_ROAD
            if len(heads) == 1 and max(heads) < count:
                fleet.relations.join(fleet.customers[node], fleet.customers[max(heads)])
        if narrowed:
            fleet.distances = Matrix(cells, fleet.size)

    def _read_budget(self) -> None:
        """A limit on the sum of all legs."""
        fleet = self.fleet
        legs = set(fleet.legs)
        for row in self.problem.index.plain():
            is_sum = len(row.variables) == len(fleet.legs) and legs == set(row.variables)
            if is_sum and row.relation == AT_MOST and set(row.coefficients) == {1}:
                fleet.budget = fleet.distances
                fleet.budget_limit = max(min(row.bound, NO_ROAD), -NO_ROAD)
                self.absorbed.add(row)
                return

    def _matrix(self, cells: Any) -> Matrix:
        if id(cells) not in self.matrices:
            self.matrices[id(cells)] = Matrix(vec[i64](cells), self.data["places"])
            self.settings.checkpoint()
        return self.matrices[id(cells)]

    def _find_legs(self) -> None:
        """Those of a small fleet are lookups by a successor."""
        fleet = self.fleet
        tails: list[int] = [*self.data["customers"], *self.data["homes"]]
        nodes = {int(fleet.successors[node]): node for node in range(len(tails))}
        fleet.legs = vec[i64]([NONE] * len(tails))
        for lookup in self.problem.index.rows_of(Lookup):
            node = nodes.get(lookup.index, NONE)
            if node != NONE and fleet.legs[node] == NONE and self._is_leg(lookup, tails[node]):
                fleet.legs[node] = lookup.result
                self.absorbed.add(lookup)

    def _is_leg(self, lookup: Lookup, tail: i64) -> bool:
        fleet = self.fleet
        if len(lookup.values) != len(fleet.successors):
            return False
        for node in range(len(fleet.customers)):
            distance = fleet.distances.outbound[tail * fleet.size + fleet.customers[node]]
            if distance != NO_ROAD and distance != lookup.values[node]:
                return False
        return True

    def _cost_of(self, variable: int, value: int) -> int:
        """Takes from the objective what it charges for a variable having a value."""
        test = self.problem.index.value_literals().get(variable, {}).get(value)
        if test is None:
            return 0
        cost = self.terms.pop(test.boolean, 0)
        return cost if test.literal >= 0 else -cost

    def _take(self, variable: int) -> int:
        """Takes a variable's cost from the objective, unless it is a reward."""
        return self.terms.pop(variable) if self.terms.get(variable, 0) > 0 else 0

    def _read_customers(self) -> None:
        problem = self.problem
        fleet = self.fleet
        for node in range(len(fleet.customers)):
            place = fleet.customers[node]
            successor = fleet.successors[node]
            may_skip: bool = self.data["is_optional"][node] and node in problem.domain(successor)
            if len(fleet.vehicle_variables) > 0:
                may_skip = may_skip and problem.lower[fleet.vehicle_variables[node]] < 0
            fleet.is_required[place] = not may_skip
            fleet.prizes[place] = float(self._cost_of(successor, node))
            fleet.has_options = fleet.has_options or may_skip
            for clock in fleet.clocks:
                clock.opens[place] = problem.lower[clock.starts[node]]
                clock.closes[place] = problem.upper[clock.starts[node]]
                clock.lateness_costs[place] = float(self._take(clock.lateness[place]))
        for place in fleet.customers:
            if fleet.mates[place] != NONE and fleet.is_required[place]:
                fleet.is_required[fleet.mates[place]] = True
        for clock, data in zip(list(fleet.clocks), self.data["clocks"], strict=True):
            for at, windows in data["windows"].items():
                clock.windows[at] = _joined(windows, clock.opens[at], clock.closes[at])

    def _read_vehicles(self) -> None:
        fleet = self.fleet
        data = self.data
        count = len(data["homes"])
        legs = [leg for leg in list(fleet.legs) if leg != NONE and not self.problem.is_fixed(leg)]
        rate = max(min([self.terms.get(leg, 0) for leg in legs], default=0), 0)
        for leg in legs if rate > 0 else []:
            self.terms[leg] -= rate
        barred = self._barred(count)
        types: dict[str, VehicleType] = {}
        for vehicle in range(count):
            self.settings.pace(8 + len(barred[vehicle]))
            start = fleet.successors[len(fleet.customers) + vehicle]
            frozen, is_closed = self._frozen(vehicle)
            costs = [-self._cost_of(start, fleet.end_nodes[vehicle]), rate]
            farthest: int = NO_ROAD - 1
            if len(fleet.lengths) > 0:
                costs[1] += self._take(fleet.lengths[vehicle])
                farthest = min(farthest, self.problem.upper[fleet.lengths[vehicle]])
            capacities = [load["capacities"][vehicle] for load in data["loads"]]
            shifts = [self._shift(number, vehicle) for number in range(len(fleet.clocks))]
            places = [data["homes"][vehicle], data["ends"][vehicle]]
            reloads = data["max_reloads"][vehicle]
            limits = [farthest, reloads, capacities, frozen, is_closed, barred[vehicle]]
            key = repr([places, costs, shifts, limits])
            if key not in types:
                kind = types[key] = fleet.add_type(places[0], places[1], costs[1], barred[vehicle])
                kind.fixed_cost = float(costs[0])
                kind.farthest = farthest
                kind.max_reloads = reloads
                kind.capacities = vec[i64](capacities)
                kind.frozen = vec[i64](frozen)
                kind.is_closed = is_closed
                for number, (profile, times, wages) in enumerate(shifts):
                    travel = self._matrix(data["clocks"][number]["travel"][profile])
                    shift = Shift(fleet.clocks[number], travel, times, wages)
                    kind.shifts = append(kind.shifts, shift)
            fleet.add_vehicle(types[key])

    def _barred(self, count: int) -> list[list[int]]:
        """For each vehicle, the places that the domains keep it from."""
        problem = self.problem
        fleet = self.fleet
        barred: list[list[int]] = [[] for _vehicle in range(count)]
        everyone = set(range(count))
        for node in range(len(fleet.customers)):
            successor = fleet.successors[node]
            excluded: set[int] = set()
            if problem.lower[successor] == node == problem.upper[successor]:
                excluded = everyone
            elif len(fleet.vehicle_variables) > 0:
                label = fleet.vehicle_variables[node]
                is_cut = problem.lower[label] > 0 or problem.upper[label] < count - 1
                if is_cut or label in problem.values:
                    excluded = everyone.difference(problem.domain(label))
            for vehicle in excluded:
                barred[vehicle].append(fleet.customers[node])
        return barred

    def _frozen(self, vehicle: int) -> tuple[list[int], bool]:
        """The stops that fixed successors put first, and whether they are the whole route."""
        problem = self.problem
        fleet = self.fleet
        count = len(fleet.customers)
        stops: list[int] = []
        node = count + vehicle
        seen: set[int] = set()
        while problem.is_fixed(fleet.successors[node]) and node not in seen:
            seen.add(node)
            if node < len(fleet.reloads) and problem.lower[fleet.reloads[node]] == 1:
                stops.append(self.data["homes"][vehicle])
            node = problem.lower[fleet.successors[node]]
            if node >= count:
                return stops, True
            stops.append(fleet.customers[node])
        return stops, False

    def _shift(self, number: int, vehicle: int) -> tuple[int, list[int], list[int]]:
        """The vehicle's travel table, its limits and its costs, as `Shift` takes them."""
        problem = self.problem
        clock: Clock = self.fleet.clocks[number]
        data = self.data["clocks"][number]
        departure: int = clock.departures[vehicle]
        finish: int = clock.finishes[vehicle]
        longest = problem.upper[clock.durations[vehicle]]
        for row in self.spans.get((finish, departure), []):
            self.absorbed.add(row)
            longest = min(longest, row.bound)
        at_finish = self._take(finish)
        between = min(at_finish, max(-self.terms.get(departure, 0), 0))
        if between > 0:
            self.terms[departure] += between
        costs = [self._take(clock.durations[vehicle]) + between, at_finish - between]
        is_spoken_of = departure in self.outside or clock.durations[vehicle] in self.outside
        is_spoken_of = is_spoken_of or clock.durations[vehicle] in self.terms
        if costs[0] > 0 or is_spoken_of or self.terms.get(departure, 0) < 0:
            clock.departs_late = True
        limits = [problem.lower[departure], problem.upper[departure]]
        limits += [problem.lower[finish], problem.upper[finish], longest]
        limits.append(data["closes"][self.data["homes"][vehicle]])
        return data["profiles"][vehicle], limits, costs


def _joined(windows: list[tuple[int, int]], opens: int, closes: int) -> vec[i64]:
    """Sorted windows, cut to a range, without overlaps."""
    times: list[int] = []
    for first, last in windows:
        if max(first, opens) > min(last, closes):
            continue
        if times and first <= times[-1] + 1:
            times[-1] = max(times[-1], min(last, closes))
        else:
            times += [max(first, opens), min(last, closes)]
    return vec[i64](times)


def _renamed(data: dict[str, Any], names: dict[int, int]) -> dict[str, Any]:
    """The data names the variables as they were before presolve."""
    renamed = dict(data)
    for key, value in data.items():
        if key.endswith("_ids"):
            renamed[key] = [names[variable] for variable in value]
        elif key in ("loads", "clocks"):
            renamed[key] = [_renamed(each, names) for each in value]
    return renamed
