"""Replaces a function by linear rows or clauses where the domains allow, and drops repeats."""

from unanim.native.presolve.reduction import Reduction
from unanim.native.problem import EQUAL
from unanim.native.rows.base import Row
from unanim.native.rows.functions import Absolute, Element, Extremum, Function, Lookup, Product
from unanim.native.rows.linear import linear_of


def simplify_functions(reduction: Reduction) -> None:
    problem = reduction.problem
    rows, problem.rows = problem.rows, []
    known: dict[tuple[str, tuple[int, ...]], Function] = {}
    for row in rows:
        if not isinstance(row, Function):
            problem.rows.append(row)
            continue
        inputs = row.inputs()
        reduction.settings.pace(len(inputs))
        key = (row.kind, tuple(sorted(inputs) if isinstance(row, Product) else inputs))
        earlier = known.get(key)
        if earlier is not None and _are_alike(earlier, row):
            reduction.equate(row.result, earlier.result)
            reduction.note("duplicates")
            continue
        known[key] = row
        simpler = _simplified(reduction, row)
        if simpler is not row:
            reduction.note("functions simplified")
        if simpler is not None:
            problem.rows.append(simpler)


def _are_alike(first: Function, second: Function) -> bool:
    """For two functions of one kind, with the same inputs."""
    if isinstance(first, Product):
        return True
    return first.arguments() | {"result": second.result} == second.arguments()


def _simplified(reduction: Reduction, row: Function) -> Row | None:
    """The row that is left, beside what this has added."""
    problem = reduction.problem
    if isinstance(row, Product):
        return _product(reduction, row)
    if isinstance(row, Extremum):
        return _extremum(reduction, row)
    if isinstance(row, Absolute) and problem.lower[row.operand] * problem.upper[row.operand] >= 0:
        _add_multiple(
            reduction, row.result, -1 if problem.lower[row.operand] < 0 else 1, row.operand
        )
        return None
    if isinstance(row, Lookup) and problem.is_fixed(row.index):
        value = row.values[problem.lower[row.index]]
        reduction.narrow(row.result, value, value)
        return None
    if isinstance(row, Element):
        items = {row.variables[place] for place in problem.domain(row.index)}
        if len(items) == 1:
            reduction.equate(row.result, items.pop())
            return None
        if all(problem.is_fixed(item) for item in items):
            return Lookup(row.index, [problem.lower[item] for item in row.variables], row.result)
    return row


def _add_multiple(reduction: Reduction, result: int, factor: int, operand: int) -> None:
    reduction.problem.linears.append(linear_of([(result, 1), (operand, -factor)], EQUAL, 0))


def _product(reduction: Reduction, row: Product) -> Row | None:
    problem = reduction.problem
    for factor, operand in (row.left, row.right), (row.right, row.left):
        if problem.is_fixed(factor):
            _add_multiple(reduction, row.result, problem.lower[factor], operand)
            return None
    if not (problem.is_boolean(row.left) and problem.is_boolean(row.right)):
        return row
    reduction.narrow(row.result, 0, 1)
    _add_disjunction(reduction, ~row.result, [~row.left, ~row.right])
    return None


def _extremum(reduction: Reduction, row: Extremum) -> Row | None:
    """Without the operands that another always reaches."""
    problem = reduction.problem
    sign = row.sign()
    ranges = [
        problem.sum_range([variable], [sign]) + (sign * offset,)  # noqa: RUF005
        for variable, offset in zip(row.variables, row.offsets, strict=True)
    ]
    floors = [least + offset for least, _, offset in ranges]
    best = floors.index(max(floors))
    places = [
        place
        for place, (_, greatest, offset) in enumerate(ranges)
        if place == best or greatest + offset > floors[best]
    ]
    variables = [row.variables[place] for place in places]
    offsets = [row.offsets[place] for place in places]
    if len(places) == 1:
        reduction.equate(row.result, variables[0], offsets[0])
        return None
    if not any(offsets) and all(problem.is_boolean(variable) for variable in variables):
        reduction.narrow(row.result, 0, 1)
        flip = 0 if sign > 0 else -1
        _add_disjunction(reduction, row.result ^ flip, [variable ^ flip for variable in variables])
        return None
    return row if len(places) == len(ranges) else type(row)(variables, offsets, row.result)


def _add_disjunction(reduction: Reduction, result: int, literals: list[int]) -> None:
    reduction.add_clause([~result, *literals])
    for literal in literals:
        reduction.add_clause([result, ~literal])
