"""Reads conditions that are spelled out at length: big-M rows, and clauses of disequalities."""

from typing import Final

from unanim.native.presolve.reduction import Reduction
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, Linear, Problem
from unanim.native.rows.values import ForbiddenTable

MAX_SPAN: Final = 32
MAX_NOGOODS: Final = 200_000


def guard_big_m_rows(reduction: Reduction) -> None:
    """A difference that one Boolean switches off becomes a guarded one, as in a disjunction.

    Longer rows stay, since a guard would not make them any faster.
    """
    problem = reduction.problem
    linears: list[Linear] = []
    for row in problem.linears:
        is_candidate = len(row.variables) == 3 and row.relation == AT_MOST and row.is_plain()
        guarded = _as_implication(problem, row) if is_candidate else row
        reduction.note("big-M rows", int(guarded is not row))
        linears.append(guarded)
    problem.linears = linears


def _as_implication(problem: Problem, row: Linear) -> Linear:
    switches = [variable for variable in row.variables if problem.is_boolean(variable)]
    if len(switches) != 1:
        return row
    switch = switches[0]
    weight = row.coefficient_of(switch)
    variables = [variable for variable in row.variables if variable != switch]
    coefficients = [row.coefficient_of(variable) for variable in variables]
    is_off = problem.sum_range(variables, coefficients)[1] + min(weight, 0) <= row.bound
    if not is_off or coefficients[0] != -coefficients[1]:
        return row
    guard = switch if weight > 0 else ~switch
    return Linear(variables, coefficients, AT_MOST, row.bound - max(weight, 0), guard)


def forbid_equal_values(reduction: Reduction) -> None:
    """A clause such as `x != y or y != z` becomes one nogood for each value.

    These remove a value of `z` once `x` and `y` have it, which the clause does not.
    """
    problem = reduction.problem
    tests = _disequalities(problem)
    if not tests:
        return
    exact = {
        test.opposite.guard for test in problem.index.reifications() if _is(test.opposite, tests)
    }
    completable = set() if reduction.keeps_solutions else _only_wanted(problem, tests)
    clauses: list[list[int]] = []
    completions: list[Linear] = []
    nogoods = 0
    for clause in problem.clauses:
        reduction.settings.pace(len(clause))
        guards = [literal for literal in clause if literal in tests]
        offsets = _offsets([tests[guard] for guard in guards]) if len(guards) > 1 else {}
        if not offsets or nogoods > MAX_NOGOODS:
            clauses.append(clause)
            continue
        table = _nogoods(problem, offsets, [literal for literal in clause if literal not in tests])
        nogoods += len(table.rows)
        if table.rows:
            problem.rows.append(table)
        reduction.note("clauses by value")
        for guard in guards:
            if guard in completable and guard not in exact:
                row = tests[guard]
                completions.append(
                    Linear(row.variables, row.coefficients, EQUAL, row.bound, ~guard)
                )
                exact.add(guard)
        if not exact.issuperset(guards):
            clauses.append(clause)
    problem.clauses = clauses
    problem.linears += completions


def _is(row: Linear, tests: dict[int, Linear]) -> bool:
    return tests.get(row.guard) is row


def _disequalities(problem: Problem) -> dict[int, Linear]:
    """For each literal that implies nothing but `x - y != c` on small domains, that row."""
    return {
        guard: rows[0]
        for guard, rows in problem.index.guarded().items()
        if len(rows) == 1
        and rows[0].relation == NOT_EQUAL
        and rows[0].is_difference()
        and max([problem.span(variable) for variable in rows[0].variables]) <= MAX_SPAN
    }


def _only_wanted(problem: Problem, tests: dict[int, Linear]) -> set[int]:
    """The guards that may as well be true whenever their rows hold."""
    occurrences = problem.index.occurrences()
    uses = dict.fromkeys(tests, 1)
    for clause in problem.clauses:
        for literal in clause:
            if literal in uses:
                uses[literal] += 1
    return {
        guard
        for guard, count in uses.items()
        if count == occurrences.count(max(guard, ~guard))
        and max(guard, ~guard) not in problem.objective
    }


def _offsets(rows: list[Linear]) -> dict[int, int]:
    """How far each variable is above the first if all rows fail; empty unless they settle that."""
    offsets = {rows[0].variables[0]: 0}
    while rows:
        waiting: list[Linear] = []
        for row in rows:
            above, below = row.variable_with(1), row.variable_with(-1)
            if below in offsets:
                if (
                    offsets.setdefault(above, offsets[below] + row.bound)
                    != offsets[below] + row.bound
                ):
                    return {}
            elif above in offsets:
                offsets[below] = offsets[above] - row.bound
            else:
                waiting.append(row)
        if len(waiting) == len(rows):
            return {}
        rows = waiting
    return offsets


def _nogoods(problem: Problem, offsets: dict[int, int], others: list[int]) -> ForbiddenTable:
    first = max([problem.lower[variable] - offset for variable, offset in offsets.items()])
    last = min([problem.upper[variable] - offset for variable, offset in offsets.items()])
    falsity = [int(literal < 0) for literal in others]
    rows: list[list[int | None]] = [
        [*[value + offset for offset in offsets.values()], *falsity]
        for value in range(first, last + 1)
    ]
    return ForbiddenTable([*offsets, *[max(literal, ~literal) for literal in others]], rows)
