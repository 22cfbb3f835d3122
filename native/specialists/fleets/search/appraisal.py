"""Estimates what the rest of the problem makes of a plan."""

import math
from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import engine_variable
from unanim.native.local.evaluation.graph import Graph
from unanim.native.local.reading.restriction import may_break
from unanim.native.settings import Settings
from unanim.native.specialists.fleets.reading.dimensions import NOTHING, UNBOUND, Dimension
from unanim.native.specialists.fleets.reading.fleet import Fleet
from unanim.native.specialists.fleets.search.plan import Plan
from unanim.native.specialists.fleets.search.side import side_evaluator


@final
class Track:
    """A dimension's variables, in a form that is quick to read."""

    def __init__(self, dimension: Dimension, fleet: Fleet) -> None:
        self.variables = vec[i64](dimension.variables)
        self.sources = vec[i64](dimension.sources)
        self.weights = dimension.weights
        problem = fleet.circuit.problem
        floors = {problem.lower[item] for item in dimension.variables if item != NOTHING}
        is_shared = len({dimension.variables[node] for node in fleet.vehicles.customers}) < len(
            fleet.vehicles.customers
        )
        origins = [dimension.sources[start] for start in fleet.vehicles.starts]
        self.is_checked = (
            dimension.is_exact
            and (is_shared or (len(floors) > 1 and dimension not in fleet.vehicles.labels))
            and all(
                item == NOTHING or problem.lower[item] == problem.upper[item] for item in origins
            )
        )
        """Whether its equations can fail on routes that keep all upper bounds, as when two
        customers share a variable."""


@final
class Appraisal:
    """Sets each dimension to its least values, and evaluates the side constraints and the terms of
    the objective that follow from those. It only guides the search: the engine has the last word.
    """

    def __init__(self, fleet: Fleet, settings: Settings) -> None:
        problem = fleet.circuit.problem
        side = self.side = side_evaluator(fleet, settings)
        self.successors = vec[i64](fleet.circuit.successors)
        self.lower = vec[i64](problem.lower)
        self.upper = vec[i64](problem.upper)
        self.idle = vec[i64](
            [fleet.domains.lower(engine_variable(v)) for v in range(len(self.lower))]
        )
        """The value of a variable that no route reaches."""
        self.values = self.idle[:]
        self.tracks = vec[Track]()
        self.needed = vec[i64]()
        """The variables that the side constraints and costs follow from."""
        self.has_costs = False
        self.least_rest: i64 = 0
        self.checks: set[int] = set()
        """The rows of the evaluator that may be broken, and are trusted."""
        if side is not None:
            self._read(side.graph)
        needed = set(self.needed)
        for dimension in fleet.dimensions:
            track = Track(dimension, fleet)
            if track.is_checked or not needed.isdisjoint(dimension.variables):
                self.tracks = append(self.tracks, track)
        self.violation = 0.0
        self.rest = 0.0
        """How far the objective's terms that are no legs are above their least."""

    def _read(self, graph: Graph) -> None:
        for variable in range(graph.size):
            cost = graph.costs[variable]
            self.has_costs = self.has_costs or cost != 0
            self.least_rest += min(cost * graph.lower[variable], cost * graph.upper[variable])
            if graph.is_needed[variable] and graph.is_decision(variable):
                self.needed = append(self.needed, variable)
        self.checks = {row for row in range(len(graph.nodes)) if may_break(graph, row)}

    def has_checks(self) -> bool:
        return len(self.checks) > 0

    def drop_failed_checks(self) -> None:
        side = self.side
        failed = set() if side is None else set(side.broken.items[: side.broken.size])
        if self.checks.isdisjoint(failed):
            for track in self.tracks:
                track.is_checked = False
        self.checks -= failed

    def run(self, plan: Plan) -> None:
        side = self.side
        self.violation = 0.0
        if side is None and len(self.tracks) == 0:
            return
        for node in range(plan.size):
            self._assign(self.successors[node], plan.following[node])
        for number in range(len(self.tracks)):
            self._trace(self.tracks[number], plan)
            if self.tracks[number].is_checked:
                self._check(self.tracks[number], plan)
        plan.work += plan.size * (2 + 5 * len(self.tracks))
        if side is None:
            return
        before = side.work
        for variable in self.needed:
            if self.values[variable] != side.shown[variable]:
                side.assign(variable, self.values[variable])
        side.settle()
        side.keep()
        plan.work += side.work - before + 2 * len(self.needed)
        for place in range(side.broken.size):
            row = side.broken.items[place]
            if row in self.checks:
                self._note_violation(side.violation(row) - side.nodes[row].step)
        self.rest = float(side.objective - self.least_rest)

    def _note_violation(self, excess: i64) -> None:
        self.violation += 1.0 + 0.25 * math.log(float(excess))

    def _check(self, track: Track, plan: Plan) -> None:
        for vehicle in range(len(plan.starts)):
            node = plan.starts[vehicle]
            source = track.sources[node]
            value = i64(0) if source == NOTHING else self.idle[source]
            for _step in range(plan.counts[vehicle] + 1):
                weight = track.weights[node * plan.size + plan.following[node]]
                node = plan.following[node]
                found = self.values[track.variables[node]]
                if weight == UNBOUND:
                    break
                value += weight
                if found != value:
                    self._note_violation(abs(found - value))

    def _assign(self, variable: i64, value: i64) -> None:
        self.values[variable] = max(self.lower[variable], min(value, self.upper[variable]))

    def _trace(self, track: Track, plan: Plan) -> None:
        for node in range(plan.size):
            variable = track.variables[node]
            if plan.vehicle_of[node] == NONE and variable != NOTHING:
                self.values[variable] = self.idle[variable]
        for vehicle in range(len(plan.starts)):
            node = plan.starts[vehicle]
            source = track.sources[node]
            value = i64(0) if source == NOTHING else self.idle[source]
            for _step in range(plan.counts[vehicle] + 1):
                value += track.weights[node * plan.size + plan.following[node]]
                node = plan.following[node]
                variable = track.variables[node]
                if variable != NOTHING:
                    self._assign(variable, value)
                    value = self.values[variable]
