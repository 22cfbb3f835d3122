"""Estimates what the rest of the problem makes of a plan."""

import math
from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import engine_variable
from unanim.native.specialists.fleets.reading.dimensions import NOTHING, UNBOUND, Dimension
from unanim.native.specialists.fleets.reading.fleet import Fleet
from unanim.native.specialists.fleets.search.derivation import Derivation
from unanim.native.specialists.fleets.search.formulas import Formula, weighted_sum
from unanim.native.specialists.fleets.search.plan import Plan
from unanim.native.support.buffers import filled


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

    def __init__(self, fleet: Fleet) -> None:
        problem = fleet.circuit.problem
        derivation = Derivation(fleet)
        others = {item: w for item, w in fleet.circuit.others.items() if derivation.known[item]}
        self.successors = vec[i64](fleet.circuit.successors)
        self.lower = vec[i64](problem.lower)
        self.upper = vec[i64](problem.upper)
        self.idle = vec[i64](
            [fleet.domains.lower(engine_variable(v)) for v in range(len(self.lower))]
        )
        """The value of a variable that no route reaches."""
        self.values = self.idle[:]
        self.costly = vec[i64](list(others))
        self.costs = vec[i64](list(others.values()))
        self.least_rest: i64 = problem.sum_range(list(others), list(others.values()))[0]
        needed = set(others) | derivation.may_overflow
        formulas: list[Formula] = []
        for formula in reversed(derivation.formulas):
            if formula.output < 0 or formula.output in needed:
                formulas.append(formula)
                needed.update(formula.inputs)
        formulas.reverse()
        self.formulas = vec[Formula](formulas)
        tracks = [Track(dimension, fleet) for dimension in fleet.dimensions]
        self.tracks = vec[Track](
            [
                each
                for each in tracks
                if each.is_checked or not needed.isdisjoint(list(each.variables))
            ]
        )
        self.is_checked = filled(len(formulas), 0)
        for number in range(len(formulas)):
            output = formulas[number].output
            self.is_checked[number] = i64(output < 0 or output in derivation.may_overflow)
        self.failed = filled(len(formulas), 0)
        self.violation = 0.0
        self.rest = 0.0
        """How far the objective's terms that are no legs are above their least."""

    def has_checks(self) -> bool:
        return 1 in self.is_checked

    def drop_failed_checks(self) -> None:
        for number in range(0 if 1 in self.failed else len(self.tracks)):
            self.tracks[number].is_checked = False
        for number in range(len(self.formulas)):
            self.is_checked[number] &= 1 - self.failed[number]

    def run(self, plan: Plan) -> None:
        if len(self.formulas) + len(self.costly) + len(self.tracks) == 0:
            return
        values = self.values
        self.violation = 0.0
        for node in range(plan.size):
            self._assign(self.successors[node], plan.following[node])
        for number in range(len(self.tracks)):
            self._trace(self.tracks[number], plan)
            if self.tracks[number].is_checked:
                self._check(self.tracks[number], plan)
        plan.work += plan.size * (2 + 5 * len(self.tracks))
        for number in range(len(self.formulas)):
            formula = self.formulas[number]
            excess = formula.value(values)
            if formula.output >= 0:
                excess = self._assign(formula.output, excess)
            self.failed[number] = i64(excess > 0)
            if excess > 0 and self.is_checked[number]:
                self._note_violation(excess)
            plan.work += formula.cost
        self.rest = float(weighted_sum(self.costly, self.costs, values) - self.least_rest)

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

    def _assign(self, variable: i64, value: i64) -> i64:
        """Give it the nearest value within its bounds, and say how far off that is."""
        nearest = max(self.lower[variable], min(value, self.upper[variable]))
        self.values[variable] = nearest
        return abs(value - nearest)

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
