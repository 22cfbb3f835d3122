"""Fills a problem from the items of a FlatZinc file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product
from operator import call
from typing import Any

# Importing these fills `PREDICATES`.
import unanim.minizinc.flatzinc.builtins
import unanim.minizinc.flatzinc.floats
import unanim.minizinc.flatzinc.globals  # noqa: F401
from unanim.errors import ModelError, RangeError, UnsupportedError
from unanim.expressions.base import BoolExpr
from unanim.expressions.nodes import BoolConstant, Scaled
from unanim.flat import SearchAdvice
from unanim.goals.levels import Level, Sense
from unanim.minizinc.flatzinc.bounds import complete_bounds
from unanim.minizinc.flatzinc.items import Call, Items, Output, Term
from unanim.minizinc.flatzinc.search import (
    Phase,
    phases,
    restart_sequence,
    stated_levels,
    suggested_phases,
    warm_starts,
)
from unanim.minizinc.flatzinc.signatures import PREDICATES, Type
from unanim.modelling.problem import Problem
from unanim.modelling.real_declaration import declare_real

_CALLS_BETWEEN_PAUSES = 1000
# A longer array may be a named one that many constraints share, so it is converted only once.
_SHORT = 16

View = tuple[Term, int, int]
"""A variable, a scale and a shift."""


def load(items: Items, problem: Problem, pause: Callable[[], None]) -> None:
    try:
        search = list(phases(items.annotations))
        suggested = list(suggested_phases(items.annotations))
        starts = list(warm_starts(items.annotations))
        levels = stated_levels(items.annotations, items.objective)
    except ModelError as error:
        raise items.error(items.solve_line, error) from None
    problem.guess = complete_bounds(items, pause)
    shown = [term for output in items.outputs for term in output.terms]
    searched = [term for phase in search + suggested for term in phase.terms]
    loader = _Loader(items, problem, pause)
    loader.find_views({*shown, *searched, *(term for term, _ in starts + levels), items.objective})
    loader.declare()
    loader.post()
    if not any(term.is_real and term.scale for term in shown):
        problem.distinct_on = sorted(_ids(shown))
    problem.hint = {term.id: value for term, value in starts if term.scale and not term.is_real}
    problem.advice, problem.suggestions = _advice(search), _advice(suggested)
    problem.restarts = restart_sequence(items.annotations)
    if levels:
        _state_levels(problem, levels, items.goal == "minimize")
    elif items.objective is not None:
        problem.objective = items.objective.expression
        problem.sense = "minimize" if items.goal == "minimize" else "maximize"


def _state_levels(problem: Problem, levels: list[tuple[Term, int]], minimises: bool) -> None:
    for priority, (term, divisor) in enumerate(reversed(levels)):
        value = term.expression if abs(divisor) == 1 else term.expression / abs(divisor)
        sense: Sense = "minimize" if minimises == (divisor > 0) else "maximize"
        problem.optimise(Level(sense, value), priority)


def _advice(search: list[Phase]) -> list[SearchAdvice]:
    return [SearchAdvice(ids, *orders) for terms, *orders in search if (ids := _ids(terms))]


def _ids(terms: list[Term]) -> list[int]:
    return list(dict.fromkeys(term.id for term in terms if term.scale and not term.is_real))


def _labels(outputs: list[Output]) -> Iterator[tuple[Term, str]]:
    for name, index_sets, terms in outputs:
        if index_sets and terms:
            for index, term in zip(product(*index_sets), terms, strict=True):
                yield term, f"{name}[{', '.join(map(str, index))}]"


class _Loader:
    def __init__(self, items: Items, problem: Problem, pause: Callable[[], None]) -> None:
        self._items = items
        self._problem = problem
        self._pause = pause
        self._calls: list[Call] = []
        self._views: dict[Term, View] = {}
        self._viewed: set[Term] = set()
        self._converted: dict[tuple[int, Type], Any] = {}

    def find_views(self, needed: set[Term | None]) -> None:
        """Drop the variables that only copy, scale or shift another, unless they are `needed`.

        The compiler makes one for each Boolean in a sum and each `x + 1` in a global constraint.
        """
        for each in self._items.constraints:
            name, arguments, _ = each
            if name == "bool2int":
                views = _integer_views(arguments)
            elif name == "int_lin_eq":
                views = _linear_views(arguments)
            else:
                self._calls.append(each)
                continue
            if not any(term not in needed and self._take(term, *view) for term, view in views):
                self._calls.append(each)

    def _take(self, term: Term, source: Term, scale: int, shift: int) -> bool:
        root, root_scale, root_shift = self._views.get(source, (source, 1, 0))
        if term is root or term.values or term in self._views or term in self._viewed:
            return False
        self._views[term] = root, scale * root_scale, scale * root_shift + shift
        self._viewed.add(root)
        return True

    def declare(self) -> None:
        labels = dict(_labels(self._items.outputs))
        term = None
        try:
            for count, term in enumerate(self._items.variables):
                if count % _CALLS_BETWEEN_PAUSES == 0:
                    self._pause()
                if term not in self._views:
                    self._declare_variable(term, labels.get(term, term.name))
            for term, view in self._views.items():
                self._declare_view(term, *view)
        except RangeError as error:
            assert term is not None
            raise self._items.error(term.line, error, UnsupportedError) from None

    def _declare_variable(self, term: Term, label: str) -> None:
        table = self._problem.table
        if term.lower > term.upper:
            term.upper = term.lower
            self._add(BoolConstant(False), term.line)
        if term.is_real:
            term.real = declare_real(table, term.lower, term.upper, label)
            term.id, term.scale, term.shift = term.real.place, 1, 0
            return
        id = table.declare([term.lower], [term.upper], label, (), term.is_boolean)
        if term.values:
            table.values[id] = term.values
        term.id, term.scale, term.shift = id, 1, 0
        variable = table.variable(id)
        if isinstance(variable, BoolExpr):
            term.boolean = variable
        else:
            term.integer = variable

    def _declare_view(self, term: Term, source: Term, scale: int, shift: int) -> None:
        value = source.expression
        if scale != 1 or shift:
            value = Scaled(value, scale, shift)
        if value.lower < term.lower:
            self._add(value >= term.lower, term.line)
        if value.upper > term.upper:
            self._add(value <= term.upper, term.line)
        term.id, term.scale, term.shift, term.integer = source.id, scale, shift, value
        term.lower, term.upper = value.lower, value.upper

    def _add(self, constraint: BoolExpr, line: int) -> None:
        self._problem.constraints.append(constraint)
        self._problem.origins.append((None, self._items.source, line, None))

    def post(self) -> None:
        for count, (name, arguments, line) in enumerate(self._calls):
            if count % _CALLS_BETWEEN_PAUSES == 0:
                self._pause()
            try:
                self._add(self._constraint(name, arguments), line)
            except (RangeError, UnsupportedError) as error:
                raise self._items.error(line, f"{name}: {error}", UnsupportedError) from None
            except ModelError as error:
                raise self._items.error(line, f"{name}: {error}") from None

    def _constraint(self, name: str, arguments: list[Any]) -> BoolExpr:
        forms = PREDICATES.get(name)
        if forms is None:
            raise UnsupportedError(
                "this constraint is not supported; if the file was compiled for another solver, "
                "give the MiniZinc model instead"
            )
        form = forms.get(len(arguments))
        if form is None:
            counts = " or ".join(map(str, sorted(forms)))
            raise ModelError(f"expected {counts} arguments, not {len(arguments)}")
        if not form.shares_arrays:
            try:
                values = list(map(call, form.converters, arguments))
            except (TypeError, AttributeError):
                pass  # the loop below says which argument is wrong
            else:
                return form.build(*values)
        converted = []
        try:
            for kind, argument in zip(form.types, arguments, strict=True):
                if type(argument) is list and len(argument) > _SHORT:
                    converted.append(self._shared(kind, argument))
                else:
                    converted.append(kind.convert(argument))
        except (TypeError, AttributeError):
            expected = form.types[len(converted)].name
            raise ModelError(f"argument {len(converted) + 1} must be of type {expected}") from None
        return form.build(*converted)

    def _shared(self, kind: Type, argument: list[Any]) -> Any:
        key = id(argument), kind
        if key not in self._converted:
            self._converted[key] = kind.convert(argument)
        return self._converted[key]


def _is_variable(item: object, boolean: bool = False) -> bool:
    return (
        type(item) is Term and item.name != "" and item.is_boolean == boolean and not item.is_real
    )


def _integer_views(arguments: list[Any]) -> list[tuple[Term, View]]:
    if len(arguments) == 2 and _is_variable(arguments[0], True) and _is_variable(arguments[1]):
        return [(arguments[1], (arguments[0], 1, 0))]
    return []


def _linear_views(arguments: list[Any]) -> list[tuple[Term, View]]:
    """Each way to solve `a * x + b * y = c` for a variable, the later one first."""
    match arguments:
        case [[Term(number=a), Term(number=b)], [x, y], Term(number=c)] if (
            a and b and _is_variable(x) and _is_variable(y)
        ):
            sides = [(x, a, y, b), (y, b, x, a)]
            return [
                (term, (other, -own * theirs, own * c))
                for term, own, other, theirs in (sides if x.line > y.line else sides[::-1])
                if abs(own) == 1
            ]
    return []
