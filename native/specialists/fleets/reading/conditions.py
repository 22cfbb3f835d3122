"""Guards that stand for the choice of a successor."""

from typing import final

from unanim.native.problem import Problem
from unanim.native.specialists.tours.detection import Leg


@final
class Condition:
    """That a node's successor is one of `heads` or, if it is not `is_among`, none of them."""

    def __init__(self, tail: int, heads: list[int], is_among: bool) -> None:
        self.tail = tail
        self.heads = heads
        self.is_among = is_among
        self.clause = -1
        """The number of the clause by which it implies a guard, if it takes one."""


def find_conditions(problem: Problem, legs: dict[int, Leg]) -> dict[int, list[Condition]]:
    """For each literal, some conditions under which it is true."""
    tests = {
        variable: leg
        for variable, leg in legs.items()
        if len(leg.values) == 1 and leg.values[0] == 1
    }
    conditions: dict[int, list[Condition]] = {}
    for variable, leg in tests.items():
        conditions[variable] = [Condition(leg.city, [leg.first], True)]
        conditions[~variable] = [Condition(leg.city, [leg.first], False)]
    for number in range(len(problem.clauses) if tests else 0):
        clause = problem.clauses[number]
        guards = [literal for literal in clause if max(literal, ~literal) not in tests]
        if len(guards) != 1 or len(clause) == 1:
            continue
        literals = [literal for literal in clause if literal != guards[0]]
        tested = [tests[max(literal, ~literal)] for literal in literals]
        is_among = min(literals) < 0
        if len({leg.city for leg in tested}) == 1 and not (is_among and len(literals) > 1):
            condition = Condition(tested[0].city, [leg.first for leg in tested], is_among)
            condition.clause = number
            conditions.setdefault(guards[0], []).append(condition)
    return conditions
