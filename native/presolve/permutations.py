"""Rows that an all-different implies for the sums and the indices around it."""

from collections import Counter
from typing import Final

from unanim.native.presolve.reduction import Reduction
from unanim.native.problem import EQUAL, Linear, Problem
from unanim.native.rows.functions import Absolute, Element, Lookup, Product
from unanim.native.rows.linear import linear_of
from unanim.native.rows.values import AllDifferent, Inverse, Successors

FEWEST_MEMBERS: Final = 4
MAX_MAGNITUDE: Final = 1 << 24
"""Of the terms and the coefficients of a total, which keeps its multiples far from overflow."""


def add_totals(reduction: Reduction) -> None:
    """A permutation takes each value once, so any one function of its members has a known sum."""
    problem = reduction.problem
    index = problem.index
    groups = [(row.variables, row.offsets) for row in index.rows_of(AllDifferent)]
    lists = [row.successors for row in index.rows_of(Successors)]
    lists += [side for row in index.rows_of(Inverse) for side in (row.forward, row.backward)]
    groups += [(variables, [0] * len(variables)) for variables in lists]
    functions = _unary_functions(problem) if groups else {}
    added: list[Linear] = []
    for variables, offsets in groups:
        reduction.settings.pace(len(variables))
        first, last = problem.value_range(variables, offsets)
        if last - first + 1 != len(variables) or len(set(variables)) < len(variables):
            continue
        pairs = list(zip(variables, offsets, strict=True))
        taken = {problem.lower[each] + offset for each, offset in pairs if problem.is_fixed(each)}
        values = [value for value in range(first, last + 1) if value not in taken]
        free = [(each, offset) for each, offset in pairs if not problem.is_fixed(each)]
        if len(free) < FEWEST_MEMBERS:
            continue
        members, shifts = [each for each, _ in free], [offset for _, offset in free]
        added += _with_total(reduction, members, sum(values) - sum(shifts))
        for function in functions.get(members[0], {}) if len(set(shifts)) == 1 else {}:
            if all(function in functions.get(member, {}) for member in members):
                images = [_image(function, value - shifts[0]) for value in values]
                results = [functions[member][function] for member in members]
                added += _with_total(reduction, results, sum(images))
    problem.linears += added
    reduction.note("totals of permutations", len(added))


def _unary_functions(problem: Problem) -> dict[int, dict[str | tuple[int, ...], int]]:
    """For each variable, the result of each function of it alone, by kind or by table."""
    found: dict[int, dict[str | tuple[int, ...], int]] = {}
    for row in problem.rows:
        if isinstance(row, Lookup):
            found.setdefault(row.index, {})[tuple(row.values)] = row.result
        elif isinstance(row, Absolute) or (isinstance(row, Product) and row.left == row.right):
            found.setdefault(row.inputs()[0], {})[row.kind] = row.result
    return found


def _image(function: str | tuple[int, ...], value: int) -> int:
    if isinstance(function, str):
        return abs(value) if function == Absolute.kind else value * value
    # No member can take a value outside the table, so then there is no solution to lose.
    return function[value] if 0 <= value < len(function) else 0


def _with_total(reduction: Reduction, terms: list[int], total: int) -> list[Linear]:
    """The total, if a sum holds most of its terms, and what is left of such sums without it."""
    problem = reduction.problem
    if max([problem.magnitude(term) for term in terms]) > MAX_MAGNITUDE:
        return []
    equation = linear_of([(term, 1) for term in terms], EQUAL, total)
    held = Counter(row for term in equation.variables for row in problem.index.linears_with(term))
    reduction.settings.pace(sum(held.values()))
    rows = [row for row, count in held.items() if 2 * count > len(terms) and row.is_plain()]
    implied = [equation] if rows else []
    members = set(terms)
    for row in rows:
        weights = Counter(weight for variable, weight in row.terms() if variable in members)
        for weight, count in weights.items():
            if 3 * count > len(terms) and abs(weight) * len(terms) <= MAX_MAGNITUDE:
                sums = row.terms() + equation.terms(-weight)
                rest = linear_of(sums, row.relation, row.bound - weight * total)
                if len(rest.variables) < len(row.variables):
                    implied.append(rest)
    return implied


def equate_indices(reduction: Reduction) -> None:
    """Two indices into a list of different items are equal if their results are."""
    problem = reduction.problem
    by_result: dict[tuple[tuple[int, ...], bool, int], list[Element]] = {}
    for row in problem.index.rows_of(Element):
        reduction.settings.pace(len(row.variables))
        is_fixed = problem.is_fixed(row.result)
        result = problem.lower[row.result] if is_fixed else row.result
        by_result.setdefault((tuple(row.variables), is_fixed, result), []).append(row)
    shared = [rows for rows in by_result.values() if len(rows) > 1]
    groups = [row for row in problem.index.rows_of(AllDifferent) if shared and row.is_unshifted()]
    scopes = [set(group.variables) for group in groups]
    repeated: set[Element] = set()
    for rows in shared:
        reduction.settings.pace(len(scopes))
        first, last = problem.value_range([row.index for row in rows], [0] * len(rows))
        items = set(rows[0].variables[first : last + 1])
        if len(items) > last - first and any(items <= scope for scope in scopes):
            for row in rows[1:]:
                reduction.equate(row.index, rows[0].index)
                repeated.add(row)
    if repeated:
        problem.rows = [row for row in problem.rows if row not in repeated]
        reduction.note("equal indices", len(repeated))
