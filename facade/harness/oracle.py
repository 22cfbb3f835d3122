"""Finds every solution of a small model with the evaluator alone."""

from collections import defaultdict

from unanim.errors import UnsupportedError
from unanim.evaluator import NONE_FOUND, Evaluator
from unanim.expressions.base import Expr
from unanim.expressions.traversal import variable_ids
from unanim.harness.verdict import Solution
from unanim.model import Model

MAX_VALUES = 20_000_000


def brute_force(model: Model, max_values: int = MAX_VALUES) -> set[Solution]:
    """Raises `UnsupportedError` rather than try assignments of more than `max_values` in all.

    Variables get their values in order, and each constraint is checked as soon as all of its own
    have theirs. Nothing is lowered or propagated.
    """
    if model._problem.table.reals:
        raise UnsupportedError("brute force cannot try every value of a real variable")
    model._problem.refuse_guess("brute force may miss solutions")
    due: dict[int, list[Expr]] = defaultdict(list)
    for constraint in model.constraints:
        due[max(variable_ids([constraint.expression]), default=-1)].append(constraint.expression)

    def sound(assignments: list[list[int]], last: int) -> list[list[int]]:
        evaluator = Evaluator(due[last])
        return [each for each in assignments if evaluator.first_violation([each]) == NONE_FOUND]

    assignments = sound([[]], -1)
    for variable in model.variables:
        if not assignments:
            break
        domain = variable.domain
        max_values -= len(assignments) * len(domain[: max_values + 1]) * (variable.id + 1)
        if max_values < 0:
            raise UnsupportedError("the model is too large for brute force")
        extended = [[*each, value] for each in assignments for value in domain]
        assignments = sound(extended, variable.id)
    if model.objective is not None:
        objective = Evaluator([model.objective])
        assignments = [each for each in assignments if objective.values(each)[0] is not None]
    return set(map(tuple, assignments))
