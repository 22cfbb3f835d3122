"""The outcome of a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import StrEnum
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NoReturn, overload

import numpy as np

from unanim.aggregates import Aggregates, updated
from unanim.errors import ModelError
from unanim.evaluator import Evaluator
from unanim.expressions.arguments import is_many
from unanim.expressions.arrays import Array, array
from unanim.expressions.arrays.frames import is_pandas, with_labels
from unanim.expressions.base import BoolExpr, Expr, Fractional
from unanim.expressions.choices import Choice, ChoiceArray, ChoiceVar, decoded
from unanim.expressions.foreign import translated
from unanim.expressions.nodes import RealExpr, any_real, as_number, common_owner
from unanim.expressions.variables import VariableTable
from unanim.goals.levels import Goals
from unanim.modelling.problem import Problem
from unanim.reals.values import relative_gap, shown

if TYPE_CHECKING:
    import pandas as pd

    from unanim.modelling.attempt import Attempt

Stats = Mapping[str, Any]


class Status(StrEnum):
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    """A solution that is not proven best, or any solution of a model without an objective."""
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"
    """Real variables let the objective improve without end, so no solution is given."""
    UNKNOWN = "unknown"

    # A status may also be spelled as it prints.
    optimal, feasible, infeasible, unknown = OPTIMAL, FEASIBLE, INFEASIBLE, UNKNOWN
    unbounded = UNBOUNDED


class Result:
    """An immutable outcome. It is true if it has a solution, whose values `result[x]` reads."""

    __slots__ = (
        "_aggregates",
        "_bound",
        "_duals",
        "_goals",
        "_nearest",
        "_objective",
        "_stats",
        "_status",
        "_table",
        "_values",
    )

    def __init__(
        self,
        status: Status,
        table: VariableTable,
        values: list[int] | None,
        stats: Stats,
        objective: Any = None,
        bound: Any = None,
        goals: Goals | None = None,
        aggregates: Aggregates | None = None,
        nearest: tuple[Problem, list[int]] | None = None,
        duals: Any = None,
    ) -> None:
        self._duals = duals
        self._nearest = nearest
        self._aggregates = aggregates or {}
        self._goals = goals
        self._status = status
        self._table = table
        self._values = values
        self._stats = stats
        self._objective = shown(objective)
        self._bound = shown(bound)

    @classmethod
    def _of(
        cls,
        problem: Problem,
        status: Status,
        values: list[int] | None,
        stats: Stats,
        objective: Any = None,
        bound: Any = None,
    ) -> Result:
        goals, aggregates = problem.goals, problem.aggregates
        return cls(status, problem.table, values, stats, objective, bound, goals, aggregates)

    @property
    def status(self) -> Status:
        return self._status

    @property
    def objective(self) -> float | None:
        """The objective's value in the solution; None if there is no objective or no solution."""
        return self._objective

    @property
    def objectives(self) -> tuple[Any, ...]:
        """The value of each objective, from the highest priority down."""
        self._solution()
        if self._goals is None:
            return () if self._objective is None else (self._objective,)
        values = [self[level.expression] for level in self._goals.levels()]
        return tuple(int(value) if isinstance(value, bool) else value for value in values)

    @property
    def violations(self) -> pd.DataFrame:
        """A row for each broken member of a soft rule, with its labels, amount and cost."""
        from unanim.goals.violations import violations

        return violations(self._goals.preferences if self._goals else [], self._solution())

    @property
    def duals(self) -> pd.DataFrame:
        """A row for each comparison of a linear program, with its labels, dual value and slack."""
        table: pd.DataFrame = self._prices().table()
        return table

    def dual(self, rule: str) -> Any:
        """What the objective gains for each unit added to the right side of the rule so named."""
        return self._prices().of_rule(rule)

    def reduced_cost(self, variables: object) -> Any:
        """What the objective gains for each unit by which a variable at a bound is forced up."""
        return self._prices().reduced_costs(variables)

    def _prices(self) -> Any:
        if self._duals is None:
            reason = f"the status is `{self._status}`"
            if self._status is Status.OPTIMAL:
                reason = "this has priorities" if self._table.reals else "this has only integers"
            raise ModelError(
                "dual values belong to the optimum that `solve` gives for one objective over "
                f"real variables, and {reason}"
            )
        return self._duals

    @property
    def bound(self) -> float | None:
        """A value that no solution's objective can beat, if one was proven."""
        return self._bound

    @property
    def gap(self) -> float | None:
        """The distance from the objective to the bound, as a share of the objective."""
        if self._objective is None or self._bound is None:
            return None
        return float(relative_gap(self._objective, self._bound))

    @property
    def nearest(self) -> Attempt | None:
        """If time ran out without a solution: the nearest attempt, and the rules it breaks."""
        if self._nearest is None:
            return None
        from unanim.modelling.attempt import Attempt

        problem, values = self._nearest
        return Attempt(problem, values, Result._of(problem, self._status, values, {}).__getitem__)

    @property
    def stats(self) -> Stats:
        """`backend`, `translate_s`, `solve_s`, `interrupted`, `stopped`, and the back end's own."""
        return MappingProxyType(self._stats)

    @property
    def values(self) -> tuple[int, ...]:
        """The value of each of the model's `variables`, in order."""
        return tuple(self._solution())

    def __bool__(self) -> bool:
        return self._values is not None

    def _solution(self) -> list[int]:
        if self._values is None:
            advice = "; `.nearest` says which rules were hardest to meet" * bool(self._nearest)
            raise ModelError(
                f"there is no solution to read: the status is `{self._status}`{advice}"
            )
        return self._values

    @overload
    def __getitem__(self, item: BoolExpr) -> bool: ...
    @overload
    def __getitem__(self, item: Fractional) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, item: Expr | int) -> int: ...
    @overload
    def __getitem__(self, item: ChoiceVar) -> Any: ...
    @overload
    def __getitem__(self, item: Array | ChoiceArray | np.ndarray[Any, Any]) -> Any: ...
    @overload
    def __getitem__(self, item: Mapping[Any, Any]) -> dict[Any, Any]: ...
    @overload
    def __getitem__(self, item: Sequence[Any]) -> list[Any]: ...
    @overload
    def __getitem__(self, item: object) -> Any: ...
    def __getitem__(self, item: Any) -> Any:
        """The value of an expression, or the values of an array, list or dict of them."""
        solution = self._solution()
        if self._table.translator is not None:
            item = translated(self._table, item, to_read=True)
        try:
            if isinstance(item, Expr):
                value = self._evaluate([item], solution)[0]
                if isinstance(item, RealExpr):
                    return float(value)
                return bool(value) if isinstance(item, BoolExpr) else value
            if isinstance(item, (Array, np.ndarray)) or is_pandas(item):
                cells = array(item)
                return with_labels(cells.axes, self._array(cells, solution))
        except IndexError:
            raise ModelError("this uses a variable that was made after solving") from None
        if isinstance(item, Choice):
            return decoded(item, self[item.code])
        if isinstance(item, Mapping):
            return {key: self[inner] for key, inner in item.items()}
        if is_many(item):
            return [self[inner] for inner in item]
        return self[as_number(item)]

    def _evaluate(self, items: list[Expr], solution: list[int]) -> list[Any]:
        items = updated(items, self._aggregates)
        for item in items:
            common_owner(self._table, item.owner)
        values = Evaluator(items).values(solution)
        if None in values:
            raise ModelError(f"`{items[values.index(None)]}` is undefined in this solution")
        return values

    def _array(self, cells: Array, solution: list[int]) -> np.ndarray[Any, Any]:
        ids = cells.ids
        if ids is None:
            items = cells.flat
            values = self._evaluate(items, solution)
            if any_real(items):
                return np.array(values, float).reshape(cells.shape)
        else:
            common_owner(self._table, cells.owner)
            values = [solution[id] for id in ids.ravel().tolist()]
        return np.array(values, bool if cells.is_boolean else np.int64).reshape(cells.shape)

    def __iter__(self) -> NoReturn:
        raise TypeError("a Result is not iterable: index it with a variable, or read `.values`")

    def __reduce__(self) -> tuple[Any, ...]:
        fields = (self._status, self._table, self._values, self._stats)
        figures = (self._objective, self._bound)
        return Result, (
            *fields,
            *figures,
            self._goals,
            self._aggregates,
            self._nearest,
            self._duals,
        )

    def _repr_html_(self) -> str:
        from unanim.display.notebook import result_html

        return result_html(self)

    def __repr__(self) -> str:
        figures = {"objective": self._objective, "bound": self._bound}
        text = "".join(f", {name}={value}" for name, value in figures.items() if value is not None)
        return f"<Result {self._status}{text}>"
