"""Runs python-constraint's search, and adds what it lacks: a deadline, an objective, projection."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import constraint as library

from unanim.backend import Events, Finished, Found, Goal, Request
from unanim.backends.constraint.checks import sum_bounds
from unanim.backends.constraint.translation import Translation
from unanim.flat import FlatModel
from unanim.support.clock import Clock, OutOfTimeError
from unanim.support.collector import without_collector
from unanim.support.tables import domain, is_fixed, objective_of

Assignment = Mapping[int, int]

_UNASSIGNED = library.Unassigned


class _RestartError(Exception):
    """The best cost so far has ruled out values, so the search begins again without them."""


class _Monitor(library.Constraint):  # type: ignore[misc]
    """A constraint on all variables, so the library calls it after every assignment.

    Being Python, it also lets signals through to the library's compiled loop.
    """

    def __init__(self, translation: Translation, cost: Mapping[int, int], clock: Clock) -> None:
        self._translation, self._clock = translation, clock
        self._terms = tuple(cost.items())
        self.scope, self._steps = translation.definitions.expand(cost)
        self._improvement = library.FunctionConstraint(self._may_improve, assigned=False)
        self.nodes = 0
        self._next_filtering: int | None = None
        self.best: int | None = None
        self.reported: Assignment | None = None
        """The values of the projected variables in the last solution."""

    def preProcess(self, *_: object) -> None:
        """The inherited method would drop this constraint from a model of one variable."""

    def least_cost(self) -> int:
        """Under the assignment that was last evaluated."""
        return sum_bounds(self._terms, self._translation.lower, self._translation.upper)[0]

    def note_solution(self) -> None:
        self.best = self.least_cost()
        if self._next_filtering is None:
            # So filtering takes no longer than the search.
            domains = self._translation.domains
            self._next_filtering = self.nodes + sum(len(domains[v]) for v in self.scope)

    def _filter_domains(self) -> bool:
        """Drop each value that costs too much by itself; True if there was one."""
        domains, has_dropped = self._translation.domains, False
        for variable in self.scope:
            kept = [
                value
                for value in domains[variable]
                if self._may_improve(*(value if v == variable else _UNASSIGNED for v in self.scope))
            ]
            has_dropped |= len(kept) < len(domains[variable])
            domains[variable] = kept
        return has_dropped

    def _may_improve(self, *values: object) -> bool:
        is_possible = self._translation.evaluate(self.scope, values, self._steps)
        return is_possible and (self.best is None or self.least_cost() < self.best)

    def __call__(
        self, _: object, domains: object, assignment: Assignment, forwardcheck: object = False
    ) -> bool:
        self._clock.check()
        self.nodes += 1
        if self.nodes == self._next_filtering:
            self._next_filtering = None
            if self._filter_domains():
                raise _RestartError
        if self.best is not None:
            return bool(self._improvement(self.scope, domains, assignment, forwardcheck))
        return self.reported is None or not self.reported.items() <= assignment.items()


class _ProjectingSolver(library.OptimizedBacktrackingSolver):  # type: ignore[misc]
    """Assigns some variables first, so that one completion of their values is enough."""

    def __init__(self, first: Sequence[int]) -> None:
        super().__init__()
        self._first = set(first)

    def getSortedVariables(self, *arguments: object) -> list[int]:
        return sorted(super().getSortedVariables(*arguments), key=lambda v: v not in self._first)


def _search(
    translation: Translation, solver: Any, monitor: _Monitor, cost: Assignment, hint: Assignment
) -> Iterator[Assignment]:
    if translation.is_refuted or not all(translation.domains.values()):
        return iter(())
    if not translation.domains:
        # The library would find no solution.
        return iter([{}])
    problem = library.Problem(solver)
    for variable, ascending in sorted(translation.domains.items()):
        # The library tries the last value first.
        values = ascending if cost.get(variable, 0) < 0 else ascending[::-1]
        if variable in hint:
            values.sort(key=lambda value: value == hint[variable])
        problem.addVariable(variable, values)
    problem.addConstraint(monitor)
    for constraint, scope in translation.constraints:
        problem.addConstraint(constraint, scope)
    assignments: Iterator[Assignment] = problem.getSolutionIter()
    return assignments


def _restarting(search: Callable[[], Iterator[Assignment]]) -> Iterator[Assignment]:
    while True:
        with suppress(_RestartError):
            yield from search()
            return


def _first_values(flat: FlatModel, hint: Assignment, translation: Translation) -> Assignment:
    """For the variables that no constraint limits."""
    return {
        v: hint[v] if v in hint and hint[v] in domain(flat, v) else flat.lower[v]
        for v in range(len(flat.lower))
        if not (is_fixed(flat, v) or v in translation.domains or v in translation.definitions)
    }


def solve(flat: FlatModel, request: Request, clock: Clock) -> Events:
    objective = objective_of(flat, request)
    cost = dict(zip(objective.variables, objective.coefficients, strict=True)) if objective else {}
    on = [] if request.goal is Goal.SOLVE else list(request.distinct_on)
    with without_collector():
        translation = Translation(flat, request, clock)
        definitions, monitor = translation.definitions, _Monitor(translation, cost, clock)
        projected = definitions.expand(on)[0]
        translation.list_domains(projected + monitor.scope)
        hides = request.goal is not Goal.SOLVE and len(projected) < len(translation.domains)
        solver = _ProjectingSolver(projected) if hides else library.BacktrackingSolver()
    assignments = _restarting(partial(_search, translation, solver, monitor, cost, request.hint))
    request.progress.stats = lambda: {"nodes": monitor.nodes}
    unsearched = _first_values(flat, request.hint, translation)
    may_repeat, seen = not set(on).issuperset(projected), set()
    load_seconds = clock.elapsed()
    count, exhausted = 0, False
    with suppress(OutOfTimeError):
        for assignment in assignments:
            if hides:
                monitor.reported = {variable: assignment[variable] for variable in projected}
            if may_repeat or request.goal is not Goal.COUNT:
                whole = {**unsearched, **assignment}
                translation.evaluate(list(whole), whole.values(), definitions.in_order)
            if may_repeat:
                if (key := tuple(translation.lower[variable] for variable in on)) in seen:
                    continue
                seen.add(key)
            count += 1
            if request.goal is not Goal.COUNT:
                yield Found([translation.lower[: flat.declared]])
            if objective is not None:
                monitor.note_solution()
            elif request.goal is Goal.SOLVE:
                break
        else:
            exhausted = True
    yield Finished(
        exhausted=exhausted,
        bound=monitor.best if exhausted else None,
        count=count if request.goal is Goal.COUNT else None,
        load_seconds=load_seconds,
        stats={"nodes": monitor.nodes},
    )
