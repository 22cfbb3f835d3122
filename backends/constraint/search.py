"""Runs python-constraint's backtracking search over a flat model.

Its own sum and product constraints give wrong answers (for negative values, zeros or repeated
variables), and it has no objective or time limit. So the whole model is one `Constraint` of ours,
which prunes after each assignment and tells the solver what is left to try.
"""

from collections.abc import Iterator
from operator import mul
from typing import Any

from constraint import Constraint, Domain, OptimizedBacktrackingSolver, Problem

from unanim.backend import Events, Finished, Found, Goal, Request
from unanim.backends.constraint import functions, permutations, resources, sums, tables
from unanim.backends.constraint.branching import Branching, Choice
from unanim.backends.constraint.store import Rule, Store
from unanim.backends.support.colours import without_renamings
from unanim.backends.support.cycles import has_impossible_cycle
from unanim.flat import FlatModel
from unanim.support.clock import Clock, OutOfTimeError
from unanim.support.collector import without_collector
from unanim.support.tables import clause_rows, linear_rows, objective_of, occupying_tasks


def _rules(flat: FlatModel, store: Store) -> Iterator[Rule]:
    """A row's rules come from the function with the name of its kind."""
    for linear in linear_rows(flat):
        yield from sums.linear(store, *linear)
    yield from map(sums.clause, clause_rows(flat))
    for row in flat.rows:
        if row.kind in ("no_overlap", "cumulative"):
            yield resources.cumulative(occupying_tasks(flat, row), row.arguments.get("capacity"))
        elif hasattr(permutations, row.kind):
            yield from getattr(permutations, row.kind)(**row.arguments)
        else:
            [module] = (each for each in (functions, tables, resources) if hasattr(each, row.kind))
            yield getattr(module, row.kind)(**row.arguments)


class PruningConstraint(Constraint):  # type: ignore[misc]
    """All rows at once, the bound on the objective included.

    The solver's variables are the steps 0, 1, 2 ... of the search, and their values are choices.
    """

    def __init__(self, flat: FlatModel, request: Request, clock: Clock) -> None:
        store = self.store = Store(flat, clock)
        for rule in _rules(flat, store):
            clock.check()
            store.add(rule)
        self.branching = Branching(flat, request, store)
        self.agenda: list[int] = []
        """The step that the solver takes next; empty at a solution."""
        self.checks: dict[int, Any] = {}
        """The solver's constraints for each step. Steps are added as search gets to them."""
        self.best: int | None = None
        self._cost: sums.RunningSum | None = None
        if objective := objective_of(flat, request):
            terms = list(zip(objective.coefficients, objective.variables, strict=True))
            most = sum(c * (flat.upper if c > 0 else flat.lower)[v] for c, v in terms)
            self._cost = sums.RunningSum(store, terms, most)
            store.add(self._cost.rule)
        self.nodes = 0
        self._planned = (0, 0)
        self._distinct_on = set(request.distinct_on)
        self._projection_depth = 0
        self._deepest_wanted: int | None = None

    def preProcess(self, *_: object) -> None:
        """The inherited method would test each value of a lone variable outside the search."""

    def __call__(
        self,
        variables: list[int],
        domains: dict[int, Domain],
        assignments: dict[int, Choice],
        forwardcheck: object = False,
    ) -> bool:
        depth, store = len(assignments), self.store
        if self._deepest_wanted is not None and depth > self._deepest_wanted:
            return False
        self._deepest_wanted = None
        self.nodes += 1
        store.clock.check()
        store.open_level(depth)
        variable, low, high = assignments[depth - 1]
        if variable in self._distinct_on:
            self._projection_depth = depth
        store.narrow(variable, low, high)
        if self._cost is not None and self.best is not None:
            self._cost.bound = self.best - 1
            store.schedule(self._cost.rule)
        if not store.propagate():
            return False
        self.plan(domains, depth)
        return True

    def plan(self, domains: dict[int, Domain], step: int) -> None:
        self.agenda.clear()
        is_smooth = self._planned == (step - 1, self.store.failures)
        self._planned = step, self.store.failures
        if choices := self.branching.choose(is_smooth):
            # The solver tries the last value first.
            domains[step] = Domain(choices[::-1])
            self.checks[step] = self.checks[0]
            self.agenda.append(step)

    def skip_other_completions(self) -> None:
        """Reject all else below the choice that completed the projection."""
        self._deepest_wanted = self._projection_depth


class AgendaSolver(OptimizedBacktrackingSolver):  # type: ignore[misc]
    """Takes its variable order from the constraint, which revises it after each assignment."""

    def __init__(self, constraint: PruningConstraint) -> None:
        super().__init__(forwardcheck=False)
        self.constraint = constraint

    def getSortedVariables(self, domains: dict[int, Domain], checks: dict[int, Any]) -> list[int]:
        self.constraint.checks = checks
        self.constraint.plan(domains, 0)
        return self.constraint.agenda


def _solutions(constraint: PruningConstraint) -> Iterator[object]:
    """Yields whenever the constraint's store holds a solution."""
    if not constraint.store.propagate():
        return iter(())
    problem = Problem(AgendaSolver(constraint))
    problem.addVariable(0, [None])
    problem.addConstraint(constraint)
    solutions: Iterator[object] = problem.getSolutionIter()
    return solutions


def solve(flat: FlatModel, request: Request, clock: Clock) -> Events:
    flat = without_renamings(flat, request, clock)
    with without_collector():
        constraint = PruningConstraint(flat, request, clock)
        solutions = iter(()) if has_impossible_cycle(flat, clock) else _solutions(constraint)
    store, objective = constraint.store, objective_of(flat, request)
    load_seconds = clock.elapsed()
    count, exhausted = 0, False
    try:
        for _ in solutions:
            count += 1
            if request.goal is not Goal.COUNT:
                yield Found([store.lower[: flat.declared]])
            if objective is not None:
                values = map(store.lower.__getitem__, objective.variables)
                constraint.best = sum(map(mul, objective.coefficients, values))
            elif request.goal is Goal.SOLVE:
                break
            else:
                constraint.skip_other_completions()
        else:
            exhausted = True
    except OutOfTimeError:
        pass
    yield Finished(
        exhausted=exhausted,
        bound=constraint.best if exhausted else None,
        count=count if request.goal is Goal.COUNT else None,
        load_seconds=load_seconds,
        stats={"nodes": constraint.nodes, "failures": store.failures},
    )
