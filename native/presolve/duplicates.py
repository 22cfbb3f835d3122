"""Compares the rows that speak of the same sum, and drops repeated clauses."""

from typing import final

from unanim.native.presolve.reduction import InfeasibleError, Reduction
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, Linear


@final
class Condition:
    """What a row says of its sum, when that is written with a positive first coefficient."""

    def __init__(self, row: Linear, sign: int, least: int, greatest: int) -> None:
        self.row = row
        self.is_inside = row.relation != NOT_EQUAL
        """Whether the sum lies between `least` and `greatest`, or outside."""
        self.least = least if row.relation == AT_MOST and sign > 0 else sign * row.bound
        self.greatest = greatest if row.relation == AT_MOST and sign < 0 else sign * row.bound


def drop_duplicates(reduction: Reduction) -> None:
    problem = reduction.problem
    before = len(problem.linears) + len(problem.clauses)
    equivalent = _equivalent_guards(reduction)
    by_sum: dict[tuple[int, ...], list[Linear]] = {}
    for row in problem.linears:
        reduction.settings.pace(len(row.variables))
        by_sum.setdefault(_sum_of(row), []).append(row)
    kept: set[Linear] = set()
    added: list[Linear] = []
    for key, rows in by_sum.items():
        kept.update(rows if len(rows) == 1 else _needed(reduction, key, rows, added))
    problem.linears = [row for row in problem.linears if row in kept] + added
    clauses, problem.clauses = problem.clauses, []
    seen: set[tuple[int, ...]] = set()
    for clause in clauses:
        reduction.settings.pace(len(clause))
        literals = set(clause)
        ordered = tuple(sorted(literals))
        if ordered not in seen and literals.isdisjoint([~literal for literal in clause]):
            seen.add(ordered)
            reduction.add_clause(clause if len(clause) == len(literals) else list(ordered))
    reduction.note("duplicates", before - len(problem.linears) - len(problem.clauses))
    for first, second in equivalent:
        reduction.equate(first, second)


def _sign_of(row: Linear) -> int:
    return 1 if row.coefficient_of(min(row.variables)) > 0 else -1


def _sum_of(row: Linear) -> tuple[int, ...]:
    """Its variables in order and then their coefficients, the first of which is positive."""
    if len(row.variables) == 1:
        return (row.variables[0], abs(row.coefficients[0]))
    terms = sorted(row.terms(_sign_of(row)))
    return tuple([term[0] for term in terms] + [term[1] for term in terms])


def _equivalent_guards(reduction: Reduction) -> list[tuple[int, int]]:
    """Pairs of literals that are true exactly when the same row holds."""
    pairs: list[tuple[int, int]] = []
    known: dict[tuple[tuple[int, ...], int, int], int] = {}
    for test in [] if reduction.keeps_solutions else reduction.problem.index.reifications():
        row = test.row
        if row.relation == AT_MOST and _sign_of(row) < 0:
            row = test.opposite
        key = (_sum_of(row), row.relation, _sign_of(row) * row.bound)
        if known.setdefault(key, row.guard) != row.guard:
            pairs.append((known[key], row.guard))
    return pairs


def _needed(
    reduction: Reduction, key: tuple[int, ...], rows: list[Linear], added: list[Linear]
) -> list[Linear]:
    """The tightest unguarded rows of one sum, and the other rows that those leave open."""
    variables, coefficients = list(key[: len(key) // 2]), list(key[len(key) // 2 :])
    least, greatest = reduction.problem.sum_range(variables, coefficients)
    conditions = [Condition(row, _sign_of(row), least, greatest) for row in rows]
    floor: Linear | None = None
    ceiling: Linear | None = None
    for each in conditions:
        if each.row.is_plain() and each.least > least:
            least, floor = each.least, each.row
        if each.row.is_plain() and each.greatest < greatest:
            greatest, ceiling = each.greatest, each.row
    if least > greatest:
        raise InfeasibleError
    needed = [row for row in (floor, ceiling) if row is not None]
    if least == greatest and len(needed) == 2 and floor is not ceiling:
        needed = []
        added.append(Linear(variables, coefficients, EQUAL, least))
    seen: set[tuple[int, bool, int, int]] = set()
    for each in conditions:
        statement = (each.row.guard, each.is_inside, each.least, each.greatest)
        if each.row.is_plain() or statement in seen:
            continue
        seen.add(statement)
        is_within = each.least <= least and greatest <= each.greatest
        if not is_within and each.least <= greatest and least <= each.greatest:
            needed.append(each.row)
        elif is_within != each.is_inside:
            reduction.add_clause([~each.row.guard])
    return needed
