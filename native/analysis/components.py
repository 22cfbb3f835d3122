"""Splits a problem into the parts that share no variable, which can be solved one by one."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.problem import UNGUARDED, Advice, Linear, Problem
from unanim.native.support.union_find import UnionFind

SMALL: Final = 32
"""Search passes through so few variables sooner than a solver of their own is set up."""
MAX_COMPONENTS: Final = 1024
"""Past this many, the smallest share solvers, so that a first solution still comes soon."""


@final
class Component:
    """A problem of its own, and where its variables stand in the whole."""

    def __init__(self, problem: Problem, places: dict[int, int] | None = None) -> None:
        self.problem = problem
        self.places = places
        """Its number for each of its variables; None if it is the whole."""

    def restrict(self, values: dict[int, int]) -> dict[int, int]:
        """Those values of the whole that concern it, under its own numbers."""
        places = self.places
        if places is None:
            return values
        return {place: values[item] for item, place in places.items() if item in values}

    def select(self, variables: list[int]) -> list[int]:
        places = self.places
        return variables if places is None else [places[v] for v in variables if v in places]

    def write(self, values: list[int], whole: list[int]) -> None:
        places = self.places
        if places is None:
            whole[:] = values
        else:
            for variable, place in places.items():
                whole[variable] = values[place]


@final
class Links:
    """The sets into which constraints tie the variables that are not fixed."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        size = len(problem.lower)
        self.sets = UnionFind(size)
        self.is_constrained = [False] * size
        self.count: i64 = len([item for item in range(size) if not problem.is_fixed(item)])

    def find(self, variable: int) -> i64:
        """-1 for a fixed variable."""
        return i64(-1) if self.problem.is_fixed(variable) else self.sets.root(variable)

    def join(self, literals: list[int], first: i64 = -1) -> i64:
        """Unite the sets of these variables or literals, and the set `first`; gives their set."""
        for literal in literals:
            other = self.find(literal if literal >= 0 else ~literal)
            if first < 0:
                first = other
            elif other >= 0 and self.sets.attach(other, first):
                self.count -= 1
        if first >= 0:
            self.is_constrained[first] = True
        return first

    def join_linear(self, row: Linear) -> i64:
        first = self.join(row.variables)
        return first if row.guard == UNGUARDED else self.join([row.guard], first)


def components_of(problem: Problem, pools_small: bool) -> list[Component]:
    """With `pools_small`, those that are too small or too many to be worth it stay together."""
    sets = Links(problem)
    for row in problem.rows:
        if sets.count > 1:
            sets.join(row.scope())
    for linear in problem.linears:
        if sets.count > 1:
            sets.join_linear(linear)
    for clause in problem.clauses:
        if sets.count > 1:
            sets.join(clause)
    numbers = _numbered(problem, sets, pools_small) if sets.count > 1 else {}
    count = max(numbers.values(), default=0) + 1
    return [Component(problem)] if count == 1 else _separated(problem, sets, numbers, count)


def _numbered(problem: Problem, sets: Links, pools_small: bool) -> dict[int, int]:
    """The component of each set that has constraints, the largest first."""
    sizes: dict[int, int] = {}
    for variable in range(len(problem.lower)):
        name = int(sets.find(variable))
        if name >= 0 and sets.is_constrained[name]:
            sizes[name] = sizes.get(name, 0) + 1
    costed = {int(sets.find(variable)) for variable in problem.objective}
    numbers: dict[int, int] = {}
    pooled: list[int] = []
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if pools_small and sizes[name] < SMALL and name not in costed:
            pooled.append(name)
        else:
            numbers[name] = len(numbers) % MAX_COMPONENTS if pools_small else len(numbers)
    return numbers | dict.fromkeys(pooled, min(len(numbers), MAX_COMPONENTS))


def _separated(
    problem: Problem, sets: Links, numbers: dict[int, int], count: int
) -> list[Component]:
    """The first takes what is fixed or in no constraint. Others get copies of their constants."""
    parts = [Problem([], []) for _ in range(count)]
    members: list[set[int]] = [set() for _ in range(count)]
    for variable in range(len(problem.lower)):
        number = numbers.get(sets.find(variable), 0)
        members[number].add(variable)
        if variable in problem.objective:
            parts[number].objective[variable] = problem.objective[variable]
    for linear in problem.linears:
        number = numbers.get(sets.join_linear(linear), 0)
        parts[number].linears.append(linear)
        members[number].update(linear.variables)
        if linear.guard != UNGUARDED:
            members[number].add(max(linear.guard, ~linear.guard))
    for clause in problem.clauses:
        number = numbers.get(sets.join(clause), 0)
        parts[number].clauses.append(clause)
        members[number].update([max(literal, ~literal) for literal in clause])
    for row in problem.rows:
        scope = row.scope()
        number = numbers.get(sets.join(scope), 0)
        parts[number].rows.append(row)
        members[number].update(scope)
    return [_renumbered(problem, parts[part], sorted(members[part])) for part in range(count)]


def _renumbered(whole: Problem, part: Problem, variables: list[int]) -> Component:
    """`part` has the constraints and the objective, still in the numbers of the whole."""
    places = {variables[place]: place for place in range(len(variables))}
    component = Component(part, places)

    def literal(old: int) -> int:
        return old if old == UNGUARDED else places[old] if old >= 0 else ~places[~old]

    part.lower = [whole.lower[variable] for variable in variables]
    part.upper = [whole.upper[variable] for variable in variables]
    part.declared = len([variable for variable in variables if variable < whole.declared])
    part.values = {places[item]: whole.values[item] for item in variables if item in whole.values}
    part.linears = [
        Linear(
            component.select(row.variables),
            row.coefficients,
            row.relation,
            row.bound,
            literal(row.guard),
        )
        for row in part.linears
    ]
    part.clauses = [[literal(old) for old in clause] for clause in part.clauses]
    part.rows = [row.renamed(places.__getitem__, literal) for row in part.rows]
    part.objective = {places[variable]: cost for variable, cost in part.objective.items()}
    for advice in whole.advice:
        if advised := component.select(advice.variables):
            part.advice.append(Advice(advised, advice.variable_order, advice.value_order))
    # Mapping the arrays takes the time of the whole, so only large parts get them.
    if 8 * len(variables) >= len(whole.lower):
        for shape, cells in whole.arrays:
            part.arrays.append((shape, [places.get(cell, -1) for cell in cells]))
    part.is_advice_binding = whole.is_advice_binding
    part.restarts = whole.restarts
    return component
