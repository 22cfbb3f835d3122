"""The user's own rules and costs, which the incremental evaluator keeps up with the routes."""

import math
from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.evaluator import STRIDE, Evaluator
from unanim.native.local.reading.reader import read_graph
from unanim.native.problem import EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.values import Elements, Lookups, Routes, Successors
from unanim.native.specialists.fleets.declared.plan import Plan
from unanim.native.specialists.fleets.declared.reading import FleetReader
from unanim.native.specialists.fleets.declared.route import Route
from unanim.native.specialists.fleets.declared.values import Values
from unanim.native.support.buffers import Members


@final
class SideRules:
    """It takes each time as the timetables give it, so it may find faults that waiting would mend.

    It only guides the search: the engine has the last word.
    """

    def __init__(self, reader: FleetReader, plan: Plan) -> None:
        problem = reader.problem
        self.plan = plan
        self.values = Values(plan.fleet)
        self.lower = vec[i64]()
        self.upper = vec[i64]()
        self.holes = {variable: set(values) for variable, values in problem.values.items()}
        self.has_holes = vec[bool]([item in self.holes for item in range(len(problem.lower))])
        self.evaluator: Evaluator | None = None
        self.is_needed = vec[bool]()
        self.is_active: bool = reader.data["is_narrowed"] or _has_repeats(reader.row)
        """Whether there is anything to check."""
        self.has_costs = False
        self.counted = Members(0)
        self.violation = 0.0
        self.cost = 0.0
        self.kept = (0.0, 0.0)
        self._read(reader)

    def _read(self, reader: FleetReader) -> None:
        side = _side_problem(reader)
        fleet = reader.fleet
        given = sorted({*reader.row.variables, *list(fleet.legs)} - {NONE})
        given += _separate_repeats(reader, side)
        if side.index.constraint_count > 0 or side.objective:
            graph = read_graph(side, reader.settings, given)
            if graph is not None and any(graph.is_needed[variable] for variable in given):
                self.evaluator = Evaluator(graph, reader.settings)
                self.is_needed = graph.is_needed
                self.is_active = True
                self.has_costs = any(cost != 0 for cost in graph.costs)
                self.counted = Members(len(graph.nodes))
        self.lower = vec[i64](side.lower)
        self.upper = vec[i64](side.upper)

    def begin(self) -> None:
        """Take in a plan without stops."""
        if self.is_active:
            self.values.pairs.clear()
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
            has_holes = variable < len(self.has_holes) and self.has_holes[variable]
            is_hole = has_holes and value not in self.holes[variable]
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


def _side_problem(reader: FleetReader) -> Problem:
    """The rows among the variables that the user's constraints speak of, and the other costs."""
    problem = reader.problem
    outside = reader.outside | reader.terms.keys()
    # Lowering defines a Boolean only once, and perhaps among the fleet's own rows.
    for test in problem.index.reifications():
        if test.boolean in outside:
            outside.update(test.row.variables)
    side = problem.with_bounds(list(problem.lower), list(problem.upper))
    linears = [row for row in problem.linears if outside.issuperset(row.scope())]
    side.linears = [row for row in linears if row not in reader.absorbed]
    side.clauses = [
        clause
        for clause in problem.clauses
        if all(max(literal, ~literal) in outside for literal in clause)
    ]
    side.rows = [
        row
        for row in problem.rows
        if not isinstance(row, Routes | Successors | Elements | Lookups)
        and row not in reader.absorbed
        and outside.issuperset(row.scope())
    ]
    side.objective = reader.terms
    side.advice = []
    return side


def _has_repeats(row: Routes) -> bool:
    return len(set(row.variables)) < len(row.variables)


def _separate_repeats(reader: FleetReader, side: Problem) -> list[int]:
    """Where presolve has merged two of the fleet's variables, as for two stops on one vehicle,
    give the second a variable of its own again, and an equation. Returns the new variables.
    """
    fleet = reader.fleet
    lists = [fleet.vehicle_variables, fleet.reloads, fleet.lengths]
    for load in fleet.loads:
        lists += [load.collected, load.undelivered, load.totals]
    for clock in fleet.clocks:
        lists += [clock.starts, clock.departures, clock.finishes, clock.durations, clock.rests]
    first = len(side.lower)
    seen: set[int] = set()
    for variables in lists:
        for at in range(len(variables)):
            variable: int = variables[at]
            if variable in seen and not side.is_fixed(variable):
                variables[at] = len(side.lower)
                equation = Linear([variable, len(side.lower)], [1, -1], EQUAL, 0, UNGUARDED)
                side.linears.append(equation)
                side.lower.append(side.lower[variable])
                side.upper.append(side.upper[variable])
            seen.add(variable)
    return list(range(first, len(side.lower)))
