"""Finds all-differents whose members are defined as differences."""

from graphlib import CycleError, TopologicalSorter
from typing import Final, final

from unanim.native.problem import AT_MOST, EQUAL, Linear, Problem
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
    for linear in problem.index.plain():
        if linear.relation == EQUAL and len(linear.variables) <= 3:
            equations.setdefault(max(linear.variables), linear)
    if len(equations) < MIN_MEMBERS // 2:
        return []
    groups: list[GapGroup] = []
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
            for gap in defined:
                if _has_other_uses(problem, gap.variable):
                    gap.definition = None
            groups.append(GapGroup(row, gaps, _longest_chain(problem, gaps)))
    return groups


def _gap(problem: Problem, variable: int, equation: Linear | None) -> Gap:
    plain = Gap(variable, variable, ORIGIN, 0)
    if equation is None:
        return plain
    sign = equation.coefficient_of(variable)
    if abs(sign) != 1:
        return plain
    gap = Gap(variable, ORIGIN, ORIGIN, sign * equation.bound)
    for other, coefficient in equation.terms():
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
    variables = [each for each in (gap.variable, gap.head, gap.tail) if each != ORIGIN]
    return max(abs(gap.shift), abs(gap.offset), *map(problem.magnitude, variables)) <= MAX_MAGNITUDE


def _has_other_uses(problem: Problem, variable: int) -> bool:
    """Beside its equation and the all-different."""
    is_needed = variable in problem.objective or variable in problem.values
    is_advised = any(variable in advice.variables for advice in problem.advice)
    return is_needed or is_advised or problem.index.occurrences().count(variable) > 2


def _longest_chain(problem: Problem, gaps: list[Gap]) -> list[int]:
    ordered: set[tuple[int, int]] = set()
    for row in problem.index.differences(AT_MOST):
        ends = [row.variable_with(1), row.variable_with(-1)]
        first, second = [ORIGIN if problem.magnitude(end) == 0 else end for end in ends]
        if row.bound < 0:
            ordered.add((first, second))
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
