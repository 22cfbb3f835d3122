"""Convenient views of the flat tables."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from unanim.backend import Goal, Request
from unanim.errors import UnsupportedError
from unanim.flat import AT_MOST, NO_SOURCE, UNGUARDED, FlatModel, Objective, Row

LinearRow = tuple[list[int], list[int], int, int, int]
"""Variables, coefficients, relation, bound and guard."""


class Task(NamedTuple):
    """One task of a `no_overlap` or `cumulative` row; the former have no demand."""

    start: int
    duration: int
    demand: int | None
    present: int


def linear_rows(flat: FlatModel) -> Iterator[LinearRow]:
    table = flat.linears
    variables, coefficients = table.variables, table.coefficients
    heads = zip(pairwise(table.starts), table.relations, table.bounds, table.guards, strict=True)
    for (first, end), relation, bound, guard in heads:
        yield variables[first:end], coefficients[first:end], relation, bound, guard


def clause_rows(flat: FlatModel) -> Iterator[list[int]]:
    literals = flat.clauses.literals
    return (literals[first:end] for first, end in pairwise(flat.clauses.starts))


def domain(flat: FlatModel, variable: int) -> Sequence[int]:
    return flat.values.get(variable) or range(flat.lower[variable], flat.upper[variable] + 1)


def is_fixed(flat: FlatModel, variable: int) -> bool:
    return flat.lower[variable] == flat.upper[variable]


def variable_of(literal: int) -> int:
    return literal if literal >= 0 else ~literal


def truth(flat: FlatModel, literal: int) -> bool | None:
    """The literal's value, or None if it is not fixed."""
    variable = variable_of(literal)
    return (flat.lower[variable] == 1) == (literal >= 0) if is_fixed(flat, variable) else None


def order_literals(flat: FlatModel) -> list[int]:
    """The guards of `x <= y + d` rows, which in a schedule decide what runs first."""
    table = flat.linears
    guards = [
        variable_of(guard)
        for row, guard in enumerate(table.guards)
        if guard != UNGUARDED
        and table.relations[row] == AT_MOST
        and table.starts[row + 1] - table.starts[row] == 2
    ]
    return list(dict.fromkeys(guards))


def repeats_variable(flat: FlatModel, variables: Sequence[int]) -> bool:
    """Whether a variable that is not a constant occurs twice."""
    free = [variable for variable in variables if not is_fixed(flat, variable)]
    return len(set(free)) < len(free)


def has_wildcards(row: Row) -> bool:
    return None in chain.from_iterable(row.arguments["rows"])


def has_tasks(flat: FlatModel) -> bool:
    return any("starts" in row.arguments for row in flat.rows)


def occupying_tasks(flat: FlatModel, row: Row) -> list[Task]:
    """The row's tasks, less those that surely occupy nothing."""
    starts, durations, present = (row.arguments[key] for key in ("starts", "durations", "present"))
    demands = row.arguments.get("demands", [None] * len(starts))
    return [
        task
        for task in map(Task, starts, durations, demands, present)
        if flat.upper[task.duration] > 0
        and (task.demand is None or flat.upper[task.demand] > 0)
        and truth(flat, task.present) is not False
    ]


def boxes_have_area(flat: FlatModel, row: Row) -> bool:
    return all(flat.lower[size] > 0 for size in row.arguments["widths"] + row.arguments["heights"])


def objective_of(flat: FlatModel, request: Request) -> Objective | None:
    """The objective, unless the run is an enumeration, which ignores it."""
    return flat.objective if request.goal is Goal.SOLVE else None


def require_range(numbers: Sequence[int], largest: int, what: str, solver: str) -> None:
    extreme = max(min(numbers, default=0), max(numbers, default=0), key=abs)
    if abs(extreme) > largest:
        raise UnsupportedError(
            f"{what} reaches {extreme:,}, but {solver} holds integers only within ±{largest:,}; "
            "tighten the bounds, scale the numbers down or use another back end"
        )


def add_at_most(flat: FlatModel, terms: list[tuple[int, int]], bound: int) -> None:
    table = flat.linears
    table.variables += [variable for variable, _ in terms]
    table.coefficients += [coefficient for _, coefficient in terms]
    table.starts.append(len(table.variables))
    table.relations.append(AT_MOST)
    table.bounds.append(bound)
    table.guards.append(UNGUARDED)
    table.sources.append(NO_SOURCE)
