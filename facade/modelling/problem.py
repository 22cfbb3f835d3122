"""What a model holds, as plain data, and the checking of assignments against it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from unanim.aggregates import Aggregates, updated
from unanim.errors import GuessError, ModelError
from unanim.evaluator import NONE_FOUND, Evaluator, first_outside_domain
from unanim.expressions.arguments import add_constraints, flat_items, is_many, numbers
from unanim.expressions.arrays import array, has_labels, values_for
from unanim.expressions.arrays.axes import Place, member_name
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.choices import Choice, Symbols
from unanim.expressions.foreign import translated
from unanim.expressions.nodes import require_owner
from unanim.expressions.numbers import integer
from unanim.expressions.traversal import record, replay
from unanim.expressions.variables import RealVar, VariableTable
from unanim.flat import Guide, SearchAdvice
from unanim.goals.levels import Goals, Level, Sense, folded
from unanim.reals.assignments import values_by_type
from unanim.reals.rounding import has_computed_costs
from unanim.support.sizes import check_size
from unanim.support.text import escaped

Origin = tuple[str | None, str, int, Place | None]
ASSUMED: Origin = (None, "assumed", 0, None)
DEFINITIONS = "task definitions"
"""The name of the constraints that tie a task's variables together; no explanation blames them."""
Restarts = Literal["none", "constant", "linear", "geometric", "luby"]


class Constraint(NamedTuple):
    """A constraint of a model, with the name and the place of the `add` that made it."""

    expression: BoolExpr
    name: str | None
    file: str
    line: int
    place: Place | None = None

    def __str__(self) -> str:
        labels = self.place.labels() if self.place and not self.place.is_block else {}
        named = f"{member_name(self.name, labels)}: " if self.name or labels else ""
        return escaped(f"{named}{self.expression}  ({self.file}:{self.line})")


class Guess(NamedTuple):
    """Says that some variables' bounds were made up, so that solutions may lie beyond them."""

    note: str
    spares_optimum: bool
    """Whether all of those are worse than any solution within the bounds."""


def checked_restarts(sequence: str, failures: object, growth: object) -> tuple[str, int, float]:
    if sequence not in get_args(Restarts):
        raise ModelError(f"unknown sequence {sequence!r:.80}: choose from {get_args(Restarts)}")
    if integer(failures) < 1:
        raise ModelError(f"failures must be at least 1, not {failures}")
    if not isinstance(growth, Real) or not 1 <= float(growth) < math.inf:
        raise ModelError(f"growth must be a number from 1 up, not {growth!r:.80}")
    if growth != 1 and sequence != "geometric":
        raise ModelError("only a geometric sequence has a growth")
    return sequence, 1 if sequence == "none" else integer(failures), float(growth)


class Problem:
    def __init__(self, table: VariableTable) -> None:
        self.table = table
        self.constraints: list[BoolExpr] = []
        self.origins: list[Origin] = []
        self.objective: Expr | None = None
        self.sense: Sense | None = None
        self.goals: Goals | None = None
        """With soft rules or priorities: all of them. `objective` is then their first level."""
        self.advice: list[SearchAdvice] = []
        self.suggestions: list[SearchAdvice] = []
        self.restarts: tuple[str, int, float] | None = None
        # What a run uses unless it is given its own `on` or `hint`.
        self.distinct_on: list[int] | None = None
        self.hint: dict[int, int] = {}
        self.guess: Guess | None = None
        self.aggregates: Aggregates = {}
        self.guides: Mapping[int, Guide] = {}

    def copy(self) -> Problem:
        """Unaffected by later changes, except that it shares the variables."""
        other = Problem(self.table)
        other.constraints, other.origins = self.constraints[:], self.origins[:]
        other.objective, other.sense, other.advice = self.objective, self.sense, self.advice[:]
        other.suggestions, other.restarts = self.suggestions[:], self.restarts
        other.distinct_on, other.hint, other.guess = self.distinct_on, self.hint, self.guess
        other.goals, other.aggregates = self.goals, self.aggregates
        other.guides = self.guides
        return other

    def levels(self) -> list[Level]:
        """The objectives with their penalties, the highest priority first."""
        if self.goals is not None:
            return self.goals.levels()
        return (
            [Level(self.sense, self.objective)] if self.sense and self.objective is not None else []
        )

    def is_approximate(self) -> bool:
        """Whether its optimum is proven only within a tolerance."""
        return bool(self.table.reals) or has_computed_costs(self.objective)

    def stated_goals(self) -> Goals:
        return self.goals or Goals(dict(enumerate(self.levels())))

    def optimise(self, level: Level, priority: int) -> None:
        if priority or self.goals is not None:
            self.pursue(self.stated_goals().stating(priority, level))
        else:
            require_owner(self.table, level.expression.owner)
            self._lead_with(level, None)

    def pursue(self, goals: Goals) -> None:
        levels = goals.levels()
        for level in levels:
            require_owner(self.table, level.expression.owner)
        self._lead_with(goals.leading() if levels else None, None if goals.is_plain() else goals)

    def _lead_with(self, level: Level | None, goals: Goals | None) -> None:
        self.doubt_optimum()
        sense, objective = level or (None, None)
        # Ctrl-C cannot come between these.
        self.sense, self.objective, self.goals = sense, objective, goals

    def update_aggregates(self) -> None:
        """Give each aggregate in the constraints and goals its present value."""
        self.constraints = updated(self.constraints, self.aggregates)
        if self.goals is not None:
            self.goals = self.goals.updated(self.aggregates)
            self.objective = self.goals.leading().expression
        elif self.objective is not None:
            (self.objective,) = updated([self.objective], self.aggregates)

    def doubt_optimum(self) -> None:
        """With another objective or fewer constraints, a guess may hide better solutions."""
        if self.guess is not None:
            self.guess = self.guess._replace(spares_optimum=False)

    def refuse_guess(self, doubt: str) -> None:
        """For an answer that would be a proof."""
        if self.guess is not None:
            raise GuessError(f"{doubt}, since {self.guess.note}")

    def folded(self) -> Problem:
        """With one objective that ranks solutions as all the levels do."""
        if self.goals is None or len(levels := self.goals.levels()) < 2:
            return self
        other = self.copy()
        other.pursue(Goals({0: folded(levels)}))
        return other

    def assuming(self, assumed: object) -> Problem:
        """With these constraints, or this dict of variables' values, too."""
        if assumed is None:
            return self
        if isinstance(assumed, Mapping):
            values = self.assignment(assumed, "assume").items()
            assumed = [self.table.variable(id) == value for id, value in values]
        other, assumed = self.copy(), translated(self.table, assumed)
        add_constraints(assumed, self.table, ASSUMED, other.constraints, other.origins)
        known = len(self.constraints)
        other.constraints[known:] = updated(other.constraints[known:], self.aggregates)
        return other

    def constraint(self, position: int) -> Constraint:
        return Constraint(self.constraints[position], *self.origins[position])

    def variable_ids(self, variables: object, role: str, reals: bool = False) -> list[int]:
        given = flat_items(variables if is_many(variables) else [variables])
        given = translated(self.table, given)
        items = numbers([item.code if isinstance(item, Choice) else item for item in given])
        for item in items:
            require_owner(self.table, item.owner)
            if isinstance(item, RealVar):
                if not reals:
                    raise ModelError(f"{role} takes integer variables, and `{item!r}` is real")
            elif item.id < 0:
                raise ModelError(
                    f"{role} takes variables, not `{item!r:.80}`: make a variable that equals it"
                )
        return [item.place if isinstance(item, RealVar) else item.id for item in items]

    def assignment(self, values: Mapping[Any, Any], role: str) -> dict[int, int]:
        """Values by variable id, from a mapping whose keys are variables or arrays of them."""
        if not isinstance(values, Mapping):
            raise ModelError(f"{role} takes a dict from variables to values, not {values!r:.80}")
        by_id: dict[int, int] = {}
        for given, named in values.items():
            check_size(named)
            symbols = Symbols(translated(self.table, given))
            key, value = symbols.cells, symbols.coded(named)
            ids = self.variable_ids(key, role, reals=True)
            if has_labels(key) or has_labels(value):
                value = values_for(array(key), value)
            if is_many(value) and np.shape(value) != array(key).shape:
                raise ModelError(
                    f"{role} has values of shape {np.shape(value)} for variables of shape "
                    f"{array(key).shape}"
                )
            cells = value if is_many(value) else [value] * len(ids)
            by_id.update(zip(ids, values_by_type(self.table, ids, cells), strict=True))
        return by_id

    def hinted(self, values: Mapping[Any, Any] | tuple[int, ...]) -> dict[int, int]:
        """The integer variables' values by id, from a mapping or from all values in order."""
        if isinstance(values, tuple):
            by_id = dict(enumerate(values[: len(self.table.lower)]))
        else:
            by_id = self.assignment(values, "hint")
        return {id: value for id, value in by_id.items() if id not in self.table.reals}

    def __getstate__(self) -> dict[str, Any]:
        """One tape for all expressions keeps what they share shared, however deep it is."""
        roots: list[Expr] = [*self.constraints]
        if self.objective is not None:
            roots.append(self.objective)
        return {**vars(self), "constraints": record(roots), "objective": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        roots = replay(*state["constraints"])
        self.objective = roots.pop() if self.sense else None
        self.constraints = roots


class Checker:
    """Tests assignments, which are lists of values in the order of the model's variables."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._declared = len(problem.table.lower)
        self._constraints = Evaluator(problem.constraints)  # type: ignore[arg-type]
        self._objective = None if problem.objective is None else Evaluator([problem.objective])

    def objective(self, assignment: list[int]) -> Any:
        """The objective's value, as a Fraction if it has decimals; None if absent or undefined."""
        return None if self._objective is None else self._objective.values(assignment)[0]

    def accepts(self, assignment: list[int]) -> bool:
        return self._fault([assignment]) is None

    def decides(self, assignment: list[int]) -> bool:
        """As `accepts`, but a value beyond a guessed bound is no reason to say no."""
        if first_outside_domain(self._problem.table, [assignment]) != NONE_FOUND:
            self._problem.refuse_guess("a value outside its variable's domain cannot be judged")
        return self.accepts(assignment)

    def complaint(self, batch: list[list[int]]) -> str | None:
        """Why some assignment of the batch is no solution; None if all are."""
        fault = self._fault(batch)
        if isinstance(fault, int):
            return f"it breaks {self._problem.constraint(fault)}"
        return fault

    def _fault(self, batch: list[list[int]]) -> int | str | None:
        """The position of a broken constraint, or some other reason."""
        if not set(map(len, batch)) <= {self._declared}:
            return f"it does not have {self._declared} values"
        outside = first_outside_domain(self._problem.table, batch)
        if outside != NONE_FOUND:
            return f"{self._problem.table.label(outside)} is outside its domain"
        broken = self._constraints.first_violation(batch)
        if broken != NONE_FOUND:
            return broken
        if self._objective is not None and None in map(self.objective, batch):
            return "the objective is undefined"
        return None
