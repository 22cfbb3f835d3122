"""Runs python-constraint's backtracking search over a flat model.

Its own sum and product constraints give wrong answers (for negative values, zeros or repeated
variables), and it has no objective or time limit. So the whole model is one `Constraint` of ours,
which prunes after each assignment and tells the solver what is left to try.
"""

from collections.abc import Iterator
from functools import partial
from operator import mul

from constraint import Constraint, Domain, OptimizedBacktrackingSolver, Problem

from unanim.backend import Events, Finished, Found, Goal, Request
from unanim.backends.constraint import arithmetic, combinatorial
from unanim.backends.constraint.branching import Branching, Range
from unanim.backends.constraint.store import Rule, Store
from unanim.backends.support.colours import without_renamings
from unanim.backends.support.cycles import has_impossible_cycle
from unanim.flat import FlatModel
from unanim.support.clock import Clock, OutOfTimeError
from unanim.support.tables import clause_rows, linear_rows, objective_of, occupying_tasks

Step = tuple[int, int]
"""A variable of python-constraint: a flat variable, and how often it was narrowed by choice before.

Its values are ranges. A small domain takes one step, of single values; a huge one is halved.
"""


def _rules(flat: FlatModel) -> Iterator[Rule]:
    yield from (arithmetic.linear(*row) for row in linear_rows(flat))
    yield from map(arithmetic.clause, clause_rows(flat))
    for row in flat.rows:
        if row.kind == "cumulative":
            yield combinatorial.cumulative(occupying_tasks(flat, row), row.arguments["capacity"])
        else:
            module = arithmetic if hasattr(arithmetic, row.kind) else combinatorial
            yield getattr(module, row.kind)(**row.arguments)


class PruningConstraint(Constraint):  # type: ignore[misc]
    """All rows at once, the bound on the objective included."""

    def __init__(self, flat: FlatModel, request: Request, clock: Clock) -> None:
        self.store = Store(flat, clock)
        for rule in clock.paced(_rules(flat)):
            self.store.add(rule)
        self.branching = Branching(flat, request, self.store)
        self.agenda: list[Step] = []
        """The step that the solver takes next; empty at a solution."""
        self.best: int | None = None
        """The cost that further solutions must beat."""
        self._improvement: list[Rule] = []
        if objective := objective_of(flat, request):
            terms = list(zip(objective.coefficients, objective.variables, strict=True))
            self._improvement.append(Rule(objective.variables, partial(self._improve, terms)))
            self.store.add(*self._improvement)
        self.nodes = self.failures = 0
        self._planned = (0, 0)
        self._distinct_on = set(request.distinct_on)
        self._projection_depth = 0
        self._deepest_wanted: int | None = None

    def _improve(self, terms: arithmetic.Terms, store: Store) -> None:
        if self.best is not None:
            arithmetic.prune_at_most(store, terms, self.best - 1)

    def preProcess(self, *_: object) -> None:
        """The inherited method would test each value of a lone variable outside the search."""

    def __call__(
        self,
        variables: list[Step],
        domains: dict[Step, Domain],
        assignments: dict[Step, Range],
        forwardcheck: object = False,
    ) -> bool:
        depth, store = len(assignments), self.store
        if self._deepest_wanted is not None and depth > self._deepest_wanted:
            return False
        self._deepest_wanted = None
        self.nodes += 1
        store.clock.check()
        store.open_level(depth)
        (variable, _), (low, high) = next(reversed(assignments.items()))
        if variable in self._distinct_on:
            self._projection_depth = depth
        store.narrow(variable, low, high)
        store.wake(self._improvement)
        if not store.propagate():
            self.failures += 1
            return False
        self.plan(domains, assignments)
        return True

    def plan(self, domains: dict[Step, Domain], assignments: dict[Step, Range]) -> None:
        self.agenda.clear()
        depth = len(assignments)
        is_smooth = self._planned == (depth - 1, self.failures)
        self._planned = depth, self.failures
        if choice := self.branching.choose(is_smooth):
            variable, ranges = choice
            step = variable, 0
            while step in assignments:
                step = variable, step[1] + 1
            # The solver tries the last value first.
            domains[step][:] = reversed(ranges)
            self.agenda.append(step)

    def skip_other_completions(self) -> None:
        """Reject all else below the choice that completed the projection."""
        self._deepest_wanted = self._projection_depth


class AgendaSolver(OptimizedBacktrackingSolver):  # type: ignore[misc]
    """Takes its variable order from the constraint, which revises it after each assignment."""

    def __init__(self, constraint: PruningConstraint) -> None:
        super().__init__(forwardcheck=False)
        self.constraint = constraint

    def getSortedVariables(self, domains: dict[Step, Domain], _: object) -> list[Step]:
        self.constraint.plan(domains, {})
        return self.constraint.agenda


def _solutions(constraint: PruningConstraint) -> Iterator[object]:
    """Yields whenever the constraint's store holds a solution."""
    store = constraint.store
    if not store.propagate():
        return iter(())
    # Each step but a hinted one at least halves the domain.
    steps = [
        (variable, step)
        for variable in store.clock.paced(range(len(store.lower)))
        if not store.is_fixed(variable)
        for step in range(store.size(variable).bit_length() + 1)
    ]
    problem = Problem(AgendaSolver(constraint))
    # A problem without variables would have no solution.
    for step in store.clock.paced(steps or [(0, 0)]):
        problem.addVariable(step, [None])
    problem.addConstraint(constraint)
    solutions: Iterator[object] = problem.getSolutionIter()
    return solutions


def solve(flat: FlatModel, request: Request, clock: Clock) -> Events:
    flat = without_renamings(flat, request, clock)
    constraint = PruningConstraint(flat, request, clock)
    store, objective = constraint.store, objective_of(flat, request)
    solutions = iter(()) if has_impossible_cycle(flat, clock) else _solutions(constraint)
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
        stats={"nodes": constraint.nodes, "failures": constraint.failures},
    )
