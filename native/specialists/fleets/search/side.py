"""The user's own rules and costs, which the incremental evaluator keeps up with the routes."""

import math
from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.evaluator import STRIDE, Evaluator
from unanim.native.local.reading.reader import read_graph
from unanim.native.problem import EQUAL, UNGUARDED, Linear, Problem
from unanim.native.settings import Settings
from unanim.native.specialists.fleets.search.plan import Plan
from unanim.native.specialists.fleets.search.route import Route
from unanim.native.specialists.fleets.search.values import Values
from unanim.native.specialists.fleets.view import FleetView
from unanim.native.support.buffers import Members


@final
class SideRules:
    """It takes each time as the timetables give it, so it may find faults that waiting would mend.

    It only guides the search: the engine has the last word.
    """

    def __init__(self, side: Problem, plan: Plan, settings: Settings) -> None:
        fleet = plan.fleet
        self.plan = plan
        self.values = Values(fleet)
        self.is_active = _separate_repeats(fleet, side) or fleet.is_narrowed
        """Whether there is anything to check."""
        self.lower = vec[i64](side.lower)
        self.upper = vec[i64](side.upper)
        self.holes = {variable: set(values) for variable, values in side.values.items()}
        self.has_holes = vec[bool]([item in self.holes for item in range(len(side.lower))])
        self.evaluator: Evaluator | None = None
        self.is_needed = vec[bool]()
        self.has_costs = False
        self.counted = Members(0)
        self.violation = 0.0
        self.cost = 0.0
        self.kept = (0.0, 0.0)
        if side.index.constraint_count > 0 or side.objective:
            self._read(side, settings)

    def _read(self, side: Problem, settings: Settings) -> None:
        fleet = self.plan.fleet
        lists = fleet.variable_lists() + [track.variables for track in list(fleet.tracks)]
        given = sorted({item for each in lists for item in list(each)}.union(fleet.constants))
        given = [variable for variable in given if variable != NONE]
        graph = read_graph(side, settings, given)
        if graph is not None and any(graph.is_needed[variable] for variable in given):
            self.evaluator = Evaluator(graph, settings)
            self.is_needed = graph.is_needed
            self.is_active = True
            self.has_costs = any(cost != 0 for cost in graph.costs)
            self.counted = Members(len(graph.nodes))

    def begin(self) -> None:
        """Take in a plan without stops."""
        if self.is_active:
            self.values.pairs.clear()
            for variable, value in self.plan.fleet.constants.items():
                self.values.pairs.push_pair(variable, value)
            for place in self.plan.fleet.customers:
                self.values.add_skipped(place)
            self._apply()
            for route in self.plan.routes:
                self._note(route)
                self.plan.faults += route.faults
            self._settle()
            self.keep()

    def follow(self) -> i64:
        """Take in the move under way, and give its change of the plan's faults."""
        plan = self.plan
        faults: i64 = 0
        if not self.is_active:
            return 0
        self.values.pairs.clear()
        for number in range(plan.changed.size):
            earlier = plan.earlier[number]
            for position in range(1, earlier.last):
                place = earlier.stops[position]
                if plan.vehicle_of[place] == NONE and plan.fleet.node_of[place] != NONE:
                    self.values.add_skipped(place)
        self._apply()
        for number in range(plan.changed.size):
            route = plan.routes[plan.changed.items[number]]
            self._note(route)
            faults += route.faults - plan.earlier[number].faults
        self._settle()
        return faults

    def _note(self, route: Route) -> None:
        self.values.pairs.clear()
        self.values.add_route(route)
        route.faults = self._apply()

    def _apply(self) -> i64:
        """Hand the gathered values to the evaluator, and count those outside their domains."""
        pairs = self.values.pairs
        evaluator = self.evaluator
        faults: i64 = 0
        for at in range(0, pairs.size, 2):
            variable = pairs.items[at]
            value = max(self.lower[variable], min(pairs.items[at + 1], self.upper[variable]))
            is_hole = self.has_holes[variable] and value not in self.holes[variable]
            faults += i64(is_hole or value != pairs.items[at + 1])
            if evaluator is not None and self.is_needed[variable] and not is_hole:
                evaluator.assign(variable, value)
        self.plan.work += 2 * pairs.size
        return faults

    def _settle(self) -> None:
        evaluator = self.evaluator
        if evaluator is not None:
            evaluator.settle()
            self.plan.work += evaluator.work
            evaluator.work = 0
            self.cost = float(evaluator.objective)
            self.violation = self._violation(evaluator)

    def _violation(self, evaluator: Evaluator) -> float:
        """Each broken row counts 1, and a little more the further it is off."""
        if evaluator.broken_count == 0:
            return 0.0
        counted = self.counted
        for number in range(evaluator.broken.size):
            counted.set(evaluator.broken.items[number], True)
        for at in range(0, evaluator.log_size, STRIDE):
            counted.set(evaluator.log[at], True)
        violation = 0.0
        while counted.size > 0:
            row = counted.items[counted.size - 1]
            counted.set(row, False)
            violation += _measure(evaluator, row)
        return violation

    def keep(self) -> None:
        if self.evaluator is not None:
            self.evaluator.keep()
            self.kept = (self.cost, self.violation)

    def undo(self) -> None:
        if self.evaluator is not None:
            self.evaluator.undo()
            self.cost, self.violation = self.kept


def _measure(evaluator: Evaluator, row: i64) -> float:
    excess = evaluator.violation(row) - evaluator.nodes[row].step
    return 1.0 + 0.25 * math.log(float(excess)) if excess > 0 else 0.0


def _separate_repeats(fleet: FleetView, side: Problem) -> bool:
    """Where presolve has merged two of the fleet's variables, as for two stops on one vehicle,
    give the second a variable of its own again, and an equation. False if there are none.
    """
    first = len(side.lower)
    seen: set[int] = set()
    for variables in fleet.variable_lists():
        for at in range(len(variables)):
            variable: int = variables[at]
            is_open = variable != NONE and not side.is_fixed(variable)
            if is_open and variable in seen:
                variables[at] = len(side.lower)
                equation = Linear([variable, len(side.lower)], [1, -1], EQUAL, 0, UNGUARDED)
                side.linears.append(equation)
                side.lower.append(side.lower[variable])
                side.upper.append(side.upper[variable])
            seen.add(variable)
    return len(side.lower) > first
