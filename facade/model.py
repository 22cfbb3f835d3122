"""The model: variables, constraints and an objective."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, TypeVar, Unpack, cast, get_args

from unanim.backend import Backend
from unanim.errors import ModelError
from unanim.expressions.arguments import add_constraints
from unanim.expressions.arrays import Array, ArrayLike
from unanim.expressions.base import Expr, Operand
from unanim.expressions.choices import ChoiceArray, ChoiceVar
from unanim.expressions.foreign import translated
from unanim.expressions.numbers import integer
from unanim.expressions.variables import BoolVar, IntVar, RealVar, VariableTable
from unanim.flat import SearchAdvice
from unanim.goals.levels import Sense, level_of
from unanim.goals.preferences import Charge, preferences_of
from unanim.modelling.declaration import (
    checked_name,
    declare,
    declare_choices,
    declared,
    domain,
    scalar_bounds,
)
from unanim.modelling.problem import Checker, Constraint, Guess, Problem, Restarts, checked_restarts
from unanim.modelling.real_declaration import declare_real, declare_reals
from unanim.modelling.structures import Structure, Transaction, completed
from unanim.modelling.summary import describe_problem
from unanim.reals.assignments import values_by_type
from unanim.result import Result
from unanim.solving.closeness import earlier_values, unchanged
from unanim.solving.improvements import Improvements
from unanim.solving.run import Run
from unanim.solving.search import Runs, among_optima, pareto_front, searcher
from unanim.solving.settings import Settings
from unanim.solving.warm_start import WarmStart

if TYPE_CHECKING:
    from pathlib import Path

    from pandas import DataFrame, Index

    from unanim.explaining.explanation import Explanation
    from unanim.teaching.propagation import Level, Propagation
    from unanim.teaching.tracing import Trace

VariableOrder = Literal[
    "input_order", "first_fail", "anti_first_fail", "dom_w_deg", "smallest", "largest"
]
ValueOrder = Literal["min", "max", "median", "random", "split"]
Made = TypeVar("Made")
BackendChoice = str | Backend | None
Shape: TypeAlias = "int | Sequence[int] | Mapping[str, Any] | DataFrame | Index[Any]"


class Model:
    """A constraint model, which any back end can solve."""

    def __init__(self) -> None:
        self._draft = Problem(VariableTable())
        """What was declared. Building changes it, and nothing else does."""
        self._structures: list[Structure] = []
        self._owns_variables = True
        self._warm_start = WarmStart()

    @property
    def _problem(self) -> Problem:
        """The whole problem, with what its schedules add. It is only to be read."""
        return completed(self._draft, self._structures)

    def _table_to_extend(self) -> VariableTable:
        if not self._owns_variables:
            raise ModelError("a subset shares its model's variables: make new ones on that model")
        if self._draft.table.is_shared:
            self._draft.table = self._draft.table.extended()
        return self._draft.table

    def _declare(self, make: Callable[..., Made], *arguments: object) -> Made:
        """Make new variables or, on an error, none."""
        table = self._table_to_extend()
        declarations = len(table.starts)
        try:
            return make(table, *arguments)
        except BaseException:
            table.truncate(declarations)
            raise

    def int_var(
        self,
        lower: int | None = None,
        upper: int | None = None,
        name: str | None = None,
        *,
        values: Iterable[int] | None = None,
    ) -> IntVar:
        """An integer variable from `lower` to `upper` inclusive, or over the given values."""
        first, last, holes = domain(lower, upper, values)
        low, high = scalar_bounds(first, last)
        variable: IntVar = self._table_to_extend().declare_one(
            low, high, holes, checked_name(name), False
        )
        return variable

    def bool_var(self, name: str | None = None) -> BoolVar:
        """A Boolean variable."""
        variable: BoolVar = self._table_to_extend().declare_one(
            0, 1, None, checked_name(name), True
        )
        return variable

    def int_vars(
        self,
        lower: int | ArrayLike | None = None,
        upper: int | ArrayLike | None = None,
        shape: Shape | None = None,
        name: str | None = None,
        *,
        values: Iterable[int] | None = None,
    ) -> Array:
        """An array of integer variables. Bounds may be arrays, which then give the shape."""
        return self._declare(declare, lower, upper, values, shape, name)

    def bool_vars(self, shape: Shape, name: str | None = None) -> Array:
        """An array of Boolean variables."""
        return self._declare(declare, 0, 1, None, shape, name, True)

    def real_var(
        self, low: float | None = None, high: float | None = None, name: str | None = None
    ) -> RealVar:
        """A real variable from `low` to `high` inclusive; either bound may be left out."""
        return self._declare(declare_real, low, high, name)

    def real_vars(
        self,
        low: float | ArrayLike | None = None,
        high: float | ArrayLike | None = None,
        shape: Shape | None = None,
        name: str | None = None,
    ) -> Array:
        """An array of real variables. Bounds may be arrays, which then give the shape."""
        return self._declare(declare_reals, low, high, shape, name)

    def choice_var(self, values: Iterable[Hashable], name: str | None = None) -> ChoiceVar:
        """A variable over named values: strings, members of an enum, or anything hashable."""
        choice: ChoiceVar = self.choice_vars(values, (), name)[()]
        return choice

    def choice_vars(
        self, values: Iterable[Hashable], shape: Shape, name: str | None = None
    ) -> ChoiceArray:
        """An array of variables over named values."""
        return self._declare(declare_choices, values, shape, name)

    def add(self, *constraints: object, name: str | None = None) -> None:
        """Add constraints, Booleans, and arrays or iterables of them: all or, on an error, none."""
        problem = self._draft
        caller = sys._getframe(1)
        if name is not None:
            checked_name(name)
        origin = (name, caller.f_code.co_filename, caller.f_lineno, None)
        add_constraints(constraints, problem.table, origin, problem.constraints, problem.origins)

    def adopt(self, constraints: Iterable[Constraint]) -> None:
        """Add entries of `constraints`, keeping their names and places."""
        problem, entries = self._draft, list(constraints)
        with Transaction(problem):
            for each in entries:
                add_constraints(
                    each.expression, problem.table, each[1:], problem.constraints, problem.origins
                )

    def prefer(
        self,
        constraints: object,
        weight: object = 1,
        name: str | None = None,
        *,
        per: Charge = "violation",
        priority: int = 0,
        on: object = None,
    ) -> None:
        """Add soft rules: each costs its weight if it is broken, or for each unit of excess.

        The costs join the objective of that priority. Weights may be an array or a pandas object.
        For an earlier `Result`, the rules are that its variables, or those `on`, keep their values.
        """
        caller = sys._getframe(1)
        origin = (checked_name(name), caller.f_code.co_filename, caller.f_lineno)
        rules, hint = [constraints], self._draft.hint
        if isinstance(constraints, Result):
            values = earlier_values(self._draft.table, constraints)
            rules = [*unchanged(self._draft, values, on)]
            hint = {
                id: int(v) for id, v in values.items() if id not in self._draft.table.reals
            } | hint
        elif on is not None:
            raise ModelError("`on` is for an earlier result, as in `m.prefer(result, on=x)`")
        preferences = [
            each for rule in rules for each in preferences_of(rule, weight, per, priority, origin)
        ]
        goals = self._draft.stated_goals()
        for preference in preferences:
            goals = goals.preferring(preference)
        self._draft.pursue(goals)
        self._draft.hint = hint

    def minimize(self, objective: Operand, *, priority: int = 0) -> None:
        """Look for its least value, in place of any of that priority. Higher ones go first."""
        self._draft.optimise(level_of("minimize", objective), integer(priority))

    def maximize(self, objective: Operand, *, priority: int = 0) -> None:
        """Look for its greatest value, in place of any of that priority. Higher ones go first."""
        self._draft.optimise(level_of("maximize", objective), integer(priority))

    def branch(
        self,
        variables: object,
        variable_order: VariableOrder = "input_order",
        value_order: ValueOrder = "min",
        *,
        free: bool = False,
    ) -> None:
        """Advise the search, where the back end can take it; each call follows the earlier ones.

        With `free` it is only a suggestion, which a back end may mix with its own search.
        """
        for order, orders in ((variable_order, VariableOrder), (value_order, ValueOrder)):
            if order not in get_args(orders):
                raise ModelError(f"unknown order {order!r}: choose from {get_args(orders)}")
        ids = list(dict.fromkeys(self._draft.variable_ids(variables, "branch")))
        if ids:
            phases = self._draft.suggestions if free else self._draft.advice
            phases.append(SearchAdvice(ids, variable_order, value_order))

    def restart(self, sequence: Restarts, failures: int = 1, growth: float = 1.0) -> None:
        """Advise when to restart: `failures` scales the runs, and `growth` a geometric sequence."""
        self._draft.restarts = checked_restarts(sequence, failures, growth)

    def hint(self, values: Mapping[Any, Any] | Result) -> None:
        """Make these values of integer variables the default `hint` of every run."""
        self._draft.hint = self._draft.hinted(
            values.values if isinstance(values, Result) else values
        )

    def mark_guess(self, note: str | None, *, spares_optimum: bool = False) -> None:
        """Say that some bounds are guesses, so that no proof rests on them; None takes it back.

        `spares_optimum` promises that whatever lies beyond them is worse than any solution within.
        """
        if not isinstance(note, str | None):
            raise ModelError(f"the note on a guess must be a string or None, not {note!r:.80}")
        self._draft.guess = None if note is None else Guess(note, bool(spares_optimum))

    def project(self, variables: object) -> None:
        """Make these variables the default `on` of `solutions` and `count`."""
        self._draft.distinct_on = sorted(set(self._draft.variable_ids(variables, "project")))

    def solve(self, backend: BackendChoice = None, **settings: Unpack[Settings]) -> Result:
        """A solution, or the best one. A time limit or Ctrl-C gives the best so far."""
        start = self._warm_start
        result = searcher(self._problem, backend, start.hinted(self._draft, settings)).solve()
        self._warm_start = start.after(self._draft, settings, result)
        return result

    def solutions(
        self,
        on: object = None,
        limit: float | None = None,
        *,
        optimal: bool = False,
        backend: BackendChoice = None,
        **settings: Unpack[Settings],
    ) -> Generator[Result, None, None]:
        """Each solution, lazily; distinct on the variables `on`, by default on all of them.

        Raises `TimeLimitError` if time runs out before the last one or the `limit`.
        """
        return self._listing(optimal, backend, settings).solutions(on, limit)

    def count(
        self,
        on: object = None,
        *,
        optimal: bool = False,
        backend: BackendChoice = None,
        **settings: Unpack[Settings],
    ) -> int:
        """The exact number of `solutions`. Raises `TimeLimitError` if time runs out."""
        return self._listing(optimal, backend, settings).count(on)

    def _listing(self, optimal: bool, backend: BackendChoice, settings: Settings) -> Run:
        if optimal:
            return among_optima(self._problem, backend, settings)
        return Run(self._problem.copy(), backend, **settings)

    def pareto(
        self,
        minimize: object = (),
        maximize: object = (),
        *,
        backend: BackendChoice = None,
        **settings: Unpack[Settings],
    ) -> Generator[Result, None, None]:
        """One solution for each best trade-off among the model's objectives and these, lazily."""
        return pareto_front(Runs(self._problem, backend, settings), minimize, maximize)

    def improving(
        self, backend: BackendChoice = None, **settings: Unpack[Settings]
    ) -> Improvements:
        """Each better solution, as it is found."""
        hinted = self._warm_start.hinted(self._draft, settings)
        return searcher(self._problem.copy(), backend, hinted).improving()

    def explain(
        self, backend: BackendChoice = None, *, repairs: bool = True, **settings: Unpack[Settings]
    ) -> Explanation:
        """Why it is infeasible: a minimal conflict and, with `repairs`, the smallest repairs.

        A time limit or Ctrl-C gives the best so far.
        """
        from unanim.explaining.explain import explain

        return explain(Runs(self._problem, backend, settings), repairs)

    @property
    def variables(self) -> list[IntVar | BoolVar]:
        """Every variable, in the order of declaration, which is that of their `id`."""
        table = self._draft.table
        return cast("list[IntVar | BoolVar]", table.variables(list(range(len(table.lower)))))

    @property
    def declared(self) -> dict[str, Any]:
        """Each variable or array as it was made, under its name or, failing that, one of ours."""
        return declared(self._draft.table)

    @property
    def structures(self) -> list[Any]:
        """Its schedules and fleets, in the order in which they were made."""
        return self._structures[:]

    @property
    def constraints(self) -> list[Constraint]:
        """Every constraint, in order. An array of linear comparisons is one."""
        problem = self._problem
        return list(map(problem.constraint, range(len(problem.constraints))))

    @property
    def objective(self) -> Expr | None:
        return self._problem.objective

    @property
    def sense(self) -> Sense | None:
        return self._draft.sense

    @property
    def advice(self) -> list[SearchAdvice]:
        """What `branch` was told, with variables by id."""
        return self._draft.advice[:]

    def subset(self, constraints: Iterable[Constraint], *, objective: bool = True) -> Model:
        """A model that shares these variables, and has only the given constraints."""
        other = Model()
        other._owns_variables = False
        problem = other._draft = self._problem.copy()
        problem.constraints, problem.origins, problem.guides = [], [], {}
        problem.doubt_optimum()
        other.adopt(constraints)
        if not objective:
            problem.objective = problem.sense = problem.goals = None
        return other

    def copy(self) -> Self:
        """A variant with the same variables. What is added to either later stays its own."""
        other = self._twin(self._problem.copy())
        other._owns_variables = True
        self._draft.table.is_shared = True
        return other

    __copy__ = copy

    def _twin(self, problem: Problem) -> Self:
        """A model of a whole problem, which no schedule adds to."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _draft=problem, _structures=[])
        return other

    def _folded(self) -> Model:
        problem = self._problem.folded()
        return self if problem is self._draft else self._twin(problem)

    def translate(self, item: Any) -> Any:
        """Ours for the variables or expressions of the library that this was converted from."""
        return translated(self._draft.table, item)

    def checker(self) -> Checker:
        """Tests many assignments against the model as it is now, without any solver."""
        return Checker(self._problem.copy())

    def check(self, assignment: Mapping[Any, Any] | Sequence[int]) -> bool:
        """Whether values for all variables, by variable or in their order, are a solution."""
        table = self._draft.table
        if isinstance(assignment, Mapping):
            values = self._draft.assignment(assignment, "check")
        else:
            values = dict(enumerate(values_by_type(table, range(len(table.lower)), assignment)))
        if len(values) != len(table.lower):
            raise ModelError(f"check got {len(values)} values for {len(table.lower)} variables")
        return Checker(self._problem).decides([values[id] for id in range(len(values))])

    # Only the next five methods lead to a higher layer, and `.importlinter` lists their imports.

    def propagate(
        self, level: Level = "arc", *, assume: object = None, time_limit: float | None = None
    ) -> Propagation:
        """The domains that are left without any search, and why the other values are gone."""
        from unanim.teaching.propagation import propagate

        return propagate(self._problem.assuming(assume), level, time_limit)

    def trace(self, **settings: Any) -> Trace:
        """Record a textbook search step by step; see `unanim.teaching.tracing.trace`."""
        from unanim.teaching.tracing import trace

        return trace(self._problem, **settings)

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write it as JSON for `cp.load`. Only a saved model is replaced without `overwrite`."""
        from unanim.formats.saving import save

        save(self._draft, self._structures, path, overwrite)

    def to_python(self, name: str = "model") -> str:
        """Statements that build this model under that name, given `import unanim as cp`."""
        from unanim.formats.script import problem_to_python

        return problem_to_python(self._problem, name)

    def to_minizinc(self) -> str:
        """A standalone MiniZinc model with the same solutions, under the same names."""
        from unanim.minizinc.writing.export import export

        return export(self._problem)

    def __str__(self) -> str:
        return describe_problem(self._problem)

    def _repr_html_(self) -> str:
        from unanim.display.notebook import model_html

        return model_html(self._problem)

    def __repr__(self) -> str:
        problem = self._problem
        goal = f", {problem.sense}" if problem.sense else ""
        sizes = f"{len(problem.table.lower)} variables, {len(problem.constraints)} constraints"
        return f"<Model of {sizes}{goal}>"
