"""Finds all-differents whose members are defined as differences."""

from graphlib import CycleError, TopologicalSorter
from typing import Final, final

from unanim.native.problem import AT_MOST, EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.values import AllDifferent

ORIGIN: Final = -1
"""Stands for a variable that is always 0."""
MIN_MEMBERS: Final = 6
MAX_MAGNITUDE: Final = 1 << 11


@final
class Gap:
    """`variable = head - tail + shift`; the member of the all-different is that plus `offset`."""

    def __init__(self, variable: int, head: int, tail: int, shift: int) -> None:
        self.variable = variable
        self.head = head
        self.tail = tail
        self.shift = shift
        self.offset = 0
        self.definition: Linear | None = None
        """The equation, if nothing but the all-different uses the variable."""


@final
class GapGroup:
    def __init__(self, row: AllDifferent, gaps: list[Gap], chain: list[int]) -> None:
        self.row = row
        self.gaps = gaps
        self.chain = chain
        """Increasing variables, each consecutive pair of which is a member."""


def find_gap_groups(problem: Problem) -> list[GapGroup]:
    equations: dict[int, Linear] = {}
    for linear in problem.linears:
        if linear.relation == EQUAL and linear.guard == UNGUARDED and len(linear.variables) <= 3:
            equations.setdefault(max(linear.variables), linear)
    if len(equations) < MIN_MEMBERS // 2:
        return []
    groups: list[GapGroup] = []
    uses: list[int] = []
    for row in problem.index.rows_of(AllDifferent):
        if row.strength != "auto":
            continue
        members: list[int] = row.variables
        gaps = [_gap(problem, member, equations.get(member)) for member in members]
        defined = [gap for gap in gaps if gap.definition is not None]
        if len(gaps) < MIN_MEMBERS or 2 * len(defined) < len(gaps):
            continue
        for gap, offset in zip(gaps, row.offsets, strict=True):
            gap.offset = offset
        if all(_is_small(problem, gap) for gap in gaps):
            uses = uses or _count_uses(problem)
            for gap in defined:
                if uses[gap.variable] > 2 or gap.variable in problem.values:
                    gap.definition = None
            groups.append(GapGroup(row, gaps, _longest_chain(problem, gaps)))
    return groups


def _gap(problem: Problem, variable: int, equation: Linear | None) -> Gap:
    plain = Gap(variable, variable, ORIGIN, 0)
    if equation is None:
        return plain
    sign = equation.coefficients[equation.variables.index(variable)]
    if abs(sign) != 1:
        return plain
    gap = Gap(variable, ORIGIN, ORIGIN, sign * equation.bound)
    for other, coefficient in zip(equation.variables, equation.coefficients, strict=True):
        if other == variable:
            continue
        if problem.lower[other] == problem.upper[other]:
            gap.shift -= sign * coefficient * problem.lower[other]
        elif coefficient == -sign and gap.head == ORIGIN:
            gap.head = other
        elif coefficient == sign and gap.tail == ORIGIN:
            gap.tail = other
        else:
            return plain
    if gap.head == gap.tail:
        return plain
    gap.definition = equation
    return gap


def _is_small(problem: Problem, gap: Gap) -> bool:
    numbers = [gap.shift, gap.offset]
    for variable in (gap.variable, gap.head, gap.tail):
        if variable != ORIGIN:
            numbers += (problem.lower[variable], problem.upper[variable])
    return max(-min(numbers), max(numbers)) <= MAX_MAGNITUDE


def _count_uses(problem: Problem) -> list[int]:
    uses = [0] * len(problem.lower)
    for scope in [*problem.index.occurrences().scopes, list(problem.objective)]:
        for variable in scope:
            uses[variable] += 1
    for advice in problem.advice:
        for variable in advice.variables:
            uses[variable] += 1
    return uses


def _longest_chain(problem: Problem, gaps: list[Gap]) -> list[int]:
    ordered: set[tuple[int, int]] = set()
    for row in problem.linears:
        is_order = row.relation == AT_MOST and row.guard == UNGUARDED and row.bound < 0
        if is_order and sorted(row.coefficients) == [-1, 1]:
            ends = [
                ORIGIN if problem.lower[item] == 0 == problem.upper[item] else item
                for item in row.variables
            ]
            ordered.add((ends[row.coefficients.index(1)], ends[row.coefficients.index(-1)]))
    before: dict[int, list[int]] = {}
    for gap in gaps:
        is_positive = problem.lower[gap.variable] > 0 or (gap.tail, gap.head) in ordered
        if is_positive and gap.shift == 0 and gap.offset == 0:
            before.setdefault(gap.head, []).append(gap.tail)
    chains: dict[int, list[int]] = {}
    try:
        for head in TopologicalSorter(before).static_order():
            earlier = [chains[tail] for tail in before.get(head, [])]
            chains[head] = [*max(earlier, key=len, default=[]), head]
    except CycleError:
        return []
    return max(chains.values(), key=len, default=[])
