"""Lets a plain Python function choose the decisions of a search."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from unanim.errors import ModelError
from unanim.evaluator import Evaluator
from unanim.expressions.arguments import is_many
from unanim.expressions.base import Expr
from unanim.expressions.choices import ChoiceVar
from unanim.expressions.nodes import Comparison
from unanim.expressions.relations import EQ, NE
from unanim.expressions.traversal import variable_ids
from unanim.modelling.declaration import declared
from unanim.modelling.problem import Problem
from unanim.support.user_code import defined_in_file, names_a_file
from unanim.teaching.domains import Domains, encoded, id_of, public_variable

_ANSWERS = "a variable, a pair (variable, value or values), a comparison such as x <= 5, or None"


class SearchState(Domains):
    """What a brancher sees: `state[x]` is what is left of a domain. Do not keep it."""

    def __init__(self, problem: Problem, values_of: Callable[[int], Sequence[int]]) -> None:
        super().__init__(problem.table, values_of)
        self._problem = problem
        self.unassigned: list[Any] = []
        """The variables to choose from, in the static order; never empty."""

    @cached_property
    def declared(self) -> dict[str, Any]:
        """The model's variables and arrays by name."""
        return declared(self._problem.table)


class Decision(NamedTuple):
    variable: int
    values: list[int]
    """These are tried first."""
    cut: int | None = None
    """Instead, the domain is split after this value."""
    upper_first: bool = False


class UserBrancher:
    """Calls the user's function, and checks its answer."""

    def __init__(
        self, function: object, problem: Problem, values_of: Callable[[int], Sequence[int]]
    ) -> None:
        if isinstance(function, str) and names_a_file(function):
            function = defined_in_file(function, "brancher")
        self._function = function
        if not callable(self._function):
            raise ModelError(f"a brancher is a function or FILE.py:NAME, not {function!r:.80}")
        self._table = problem.table
        self._values_of = values_of
        self._state = SearchState(problem, values_of)
        self._variables = [public_variable(self._table, id) for id in range(len(self._table.lower))]

    def decide(self, unassigned: list[int]) -> Decision | None:
        self._state.unassigned = [self._variables[id] for id in unassigned]
        try:
            answer = self._function(self._state)  # type: ignore[operator]
        except Exception as error:
            raise ModelError(f"the brancher failed: {type(error).__name__}: {error}") from error
        if answer is None:
            return None
        decision = self._understood(answer)
        if decision.variable not in unassigned:
            raise ModelError(
                f"the brancher chose {self._table.label(decision.variable)}, which is already "
                "assigned: choose from `state.unassigned`"
            )
        return decision

    def _understood(self, answer: Any) -> Decision:
        table = self._table
        if isinstance(answer, tuple) and len(answer) == 2:
            id, wanted = id_of(table, answer[0]), answer[1]
            is_one = not is_many(wanted) or wanted in list(table.named_values(id).values())
            return Decision(id, [encoded(table, id, v) for v in ([wanted] if is_one else wanted)])
        if isinstance(answer, ChoiceVar) or (isinstance(answer, Expr) and answer.id >= 0):
            return Decision(id_of(table, answer), [])
        if isinstance(answer, Comparison) and answer.size == 1 and answer.relation != NE:
            ids = variable_ids([answer])
            if len(ids) == 1:
                return self._from_comparison(answer, ids[0])
        raise ModelError(f"a brancher returns {_ANSWERS}, not `{answer!r:.80}`")

    def _from_comparison(self, comparison: Comparison, id: int) -> Decision:
        sides = [comparison.left, comparison.right]
        id_of(self._table, sides.pop(0 if comparison.left.id >= 0 else 1))
        if comparison.relation == EQ:
            return Decision(id, [sides[0].lower])
        evaluator, assignment = Evaluator([comparison]), [0] * (id + 1)

        def holds(value: int) -> bool:
            assignment[id] = value
            return bool(evaluator.values(assignment)[0])

        values = self._values_of(id)
        upper_first = holds(values[-1])
        place = bisect_left(values, True, key=lambda value: holds(value) == upper_first)
        if len(values) == 1:
            return Decision(id, [])
        if place == 0:
            raise ModelError(
                f"the brancher's `{comparison}` splits nothing off {values[0]}..{values[-1]}"
            )
        return Decision(id, [], values[place - 1], upper_first)
