"""Reads a saved model. It builds through the same checks as a user's code, and runs no other."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from unanim.aggregates import Aggregate
from unanim.catalogue.definition import built_in_definitions
from unanim.errors import ModelError
from unanim.expressions.arrays import array
from unanim.expressions.arrays.axes import Axis, Frame, LabelledShape, Place, axes_of, size_of
from unanim.expressions.base import Expr
from unanim.expressions.nodes import (
    Comparison,
    Conditional,
    Junction,
    Negation,
    Sum,
    as_boolean,
    as_expression,
)
from unanim.expressions.relations import SYMBOLS
from unanim.expressions.variables import LinearBlock, variable_sums
from unanim.files import read_bytes, without_repeats
from unanim.formats import reals
from unanim.formats.axes import decoded, read_axis, read_frame
from unanim.formats.entries import Nodes
from unanim.formats.preferences import read_preference
from unanim.formats.saving import FORMAT, VERSION
from unanim.model import Model
from unanim.support.collector import without_collector

if TYPE_CHECKING:
    from unanim.formats.fleets import FleetReader

Item = TypeVar("Item")
_NAME_TYPES = (str, type(None))
# What a wrong shape or type of entry can raise on its way into a model.
_DAMAGE = (
    ModelError,
    TypeError,
    ValueError,
    LookupError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)


@without_collector()
def load(path: str | Path) -> Model:
    """The model that `Model.save` wrote; its variables are in `declared`."""
    content = read_bytes(path)
    try:
        document = json.loads(content, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{path} is no saved model, or is damaged: {error}") from None
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise ModelError(f'{path} is no saved model: it lacks "format": "{FORMAT}"')
    version = document.pop("version", None)
    if type(version) is not int or version < 1:
        raise ModelError(f"{path} is damaged: its version is {version!r:.40}")
    if version > VERSION:
        raise ModelError(
            f"{path} has version {version} of the format, and this unanim reads up to {VERSION}: "
            "upgrade unanim"
        )
    reader = _Reader()
    sections = reader.sections()
    optional = ("axes", "preferences", "projection", "hint", "guess", "suggestions", "restarts")
    document = {**{name: [] for name in (*optional, "schedules")}, **document}
    if document.keys() != sections.keys() or not all(type(s) is list for s in document.values()):
        raise ModelError(f"{path} is damaged: it must hold just the lists {', '.join(sections)}")
    for section, read in sections.items():
        for place, entry in enumerate(document[section]):
            try:
                read(entry)
            except _DAMAGE as error:
                raise ModelError(f"{path} is damaged at {section}[{place}]: {error}") from None
    if reader.lacks_schedules():
        raise ModelError(f"{path} is damaged: an expression belongs to a schedule that it lacks")
    return reader.model


def _typed(value: object, expected: type[Item]) -> Item:
    if type(value) is not expected:
        raise ModelError(f"expected {expected.__name__}, not {value!r:.40}")
    return value


def _integers(values: object) -> list[int]:
    items = _typed(values, list)
    return items if set(map(type, items)) <= {int} else [_typed(item, int) for item in items]


def _frozen(value: object) -> object:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


class _Reader:
    def __init__(self) -> None:
        self.model = Model()
        self._axes: list[Axis] = []
        self._problem = self.model._draft
        self._nodes = Nodes(self._problem.table, self._rare_expression)
        self._node = self._nodes.node
        self._definitions = built_in_definitions()
        self._schedules = count()
        self._tokens: dict[int, bytes] = defaultdict(lambda: os.urandom(8))
        self._aggregates: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
        """The keys in use, by the number of their schedule."""

    def sections(self) -> dict[str, Callable[[Any], None]]:
        return {
            "axes": lambda entry: self._axes.append(read_axis(entry)),
            "variables": self._declare,
            "expressions": self._nodes.read,
            "constraints": self._constraint,
            "objective": self._objective,
            "preferences": self._preference,
            "advice": self._advice,
            "suggestions": lambda entry: self._advice(entry, free=True),
            "restarts": lambda entry: self.model.restart(*_typed(entry, list)),
            "projection": lambda ids: self.model.project(list(map(self._node, ids))),
            "hint": self._hint,
            "guess": self._guess,
            "schedules": self._schedule,
        }

    @cached_property
    def _fleets(self) -> FleetReader:
        from unanim.formats.fleets import FleetReader

        return FleetReader(self.model)

    def _schedule(self, entry: Any) -> None:
        from unanim.formats.schedules import ScheduleReader

        number = next(self._schedules)
        reader = ScheduleReader(self.model, self._node, self._tokens[number])
        reader.read(_typed(entry, dict), self._aggregates.pop(number, ()))

    def lacks_schedules(self) -> bool:
        return bool(self._aggregates)

    def _declare(self, entry: object) -> None:
        model = self.model
        fields = dict(_typed(entry, dict))
        try:
            name, shape, kind = (fields.pop(key) for key in ("name", "shape", "type"))
        except KeyError as error:
            raise ModelError(f"it lacks {error}") from None
        shape = tuple(_integers(shape))
        if "axes" in fields:
            lengths, shape = shape, LabelledShape(self._frame(fields.pop("axes")))
            if shape != lengths:
                raise ModelError(f"its axes do not have the shape {lengths}")
        match kind, sorted(fields):
            case "bool", []:
                model.bool_vars(shape, name)
            case "choice", ["values"]:
                model.choice_vars(map(_frozen, _typed(fields["values"], list)), shape, name)
            case "real", ["lower", "upper"]:
                model.real_vars(*reals.bounds(fields, shape), shape, name)
            case "int", ["values"]:
                model.int_vars(shape=shape, name=name, values=_integers(fields["values"]))
            case "int", ["lower", "upper"]:
                lower, upper = (
                    bound if type(bound) is int else self._bounds(bound, shape)
                    for bound in (fields["lower"], fields["upper"])
                )
                model.int_vars(lower, upper, shape, name)
            case _:
                raise ModelError(f"{entry!r:.120} is no declaration")

    def _frame(self, numbers: object) -> Frame:
        return read_frame(self._axes, _integers(numbers))

    def _bounds(self, bounds: object, shape: tuple[int, ...]) -> Any:
        values = np.reshape(_integers(bounds), shape)
        return array(values, shape) if axes_of(shape) else values

    def _nested(self, item: object) -> Any:
        return list(map(self._nested, item)) if isinstance(item, list) else self._node(item)

    def _terms(self, ids: object, coefficients: object) -> tuple[list[int], list[int]]:
        variables, weights, table = _integers(ids), _integers(coefficients), self._problem.table
        if len(variables) != len(weights) or (
            variables and (min(variables) < 0 or max(variables) >= len(table.lower))
        ):
            raise ModelError("each term needs a coefficient and a declared variable")
        if table.reals and any(id in table.reals for id in variables):
            raise ModelError("these terms take only integer variables")
        return variables, weights

    def _rare_expression(self, entry: object) -> Expr:
        node = self._node
        match entry:
            case ["constant", int(value)]:
                return as_expression(value)
            case ["sum", list(terms)]:
                return Sum(list(map(node, terms)))
            case ["terms", ids, coefficients, constant]:
                ids, weights = self._terms(ids, coefficients)
                if not ids:
                    return Sum([as_expression(_typed(constant, int))])
                return variable_sums(
                    self._problem.table, [ids], [weights], [_typed(constant, int)]
                )[0]
            case ["rows", ids, coefficients, symbol, bounds] if symbol in SYMBOLS:
                return self._rows(*self._terms(ids, coefficients), symbol, _integers(bounds))
            case ["real", str(operation), list(terms), *numbers]:
                return reals.expression(operation, list(map(node, terms)), numbers)
            case ["not", operand]:
                return Negation(as_boolean(node(operand)))
            case [("all" | "any") as word, list(members)]:
                return Junction(word == "all", [as_boolean(node(member)) for member in members])
            case ["if", condition, then, otherwise]:
                return Conditional(as_boolean(node(condition)), node(then), node(otherwise))
            case ["latest", int(schedule), list(parts), int(most), value]:
                key = decoded(parts)
                self._aggregates[schedule].append(key)
                return Aggregate((self._tokens[schedule], *key), 0, most).node(node(value))
            case ["call", str(name), list(arguments), dict(options)]:
                return self._call(name, arguments, options)
        raise ModelError(f"{entry!r:.120} is no expression")

    def _rows(self, ids: list[int], weights: list[int], symbol: str, bounds: list[int]) -> Expr:
        relation = SYMBOLS.index(symbol)
        if not ids:
            zero = as_expression(0)
            return Junction(True, [Comparison(zero, relation, as_expression(b)) for b in bounds])
        if not bounds or len(ids) % len(bounds):
            raise ModelError("the terms do not divide evenly among the rows")
        return LinearBlock(self._problem.table, ids, weights, relation, bounds)

    def _call(self, name: str, arguments: list[object], options: dict[str, object]) -> Expr:
        if name not in self._definitions:
            raise ModelError(f"there is no constraint or function {name!r:.80}; upgrade unanim?")
        keywords = {key: self._argument(value) for key, value in options.items()}
        made = self._definitions[name](*map(self._argument, arguments), **keywords)
        if not isinstance(made, Expr):
            raise ModelError(f"this call of {name} is no single expression")
        return made

    def _argument(self, argument: object) -> object:
        return self._nested(argument["of"]) if isinstance(argument, dict) else _frozen(argument)

    def _constraint(self, entry: Any) -> None:
        match entry:
            case {"call": _}:
                self._fleets.read(entry)
                return
            case [number, name, file, line]:
                node, place = as_boolean(self._node(number)), None
            case [number, name, file, line, [axes, int(cell), bool(rows)]]:
                node, place = as_boolean(self._node(number)), Place(self._frame(axes), cell, rows)
                cells = len(node.bounds) if rows and isinstance(node, LinearBlock) else 1
                if not 0 <= cell <= size_of(place.axes) - cells:
                    raise ModelError(f"its axes have no cell {cell + cells - 1}")
            case _:
                raise ModelError(f"{entry!r:.120} is no constraint")
        if type(file) is not str or type(line) is not int or type(name) not in _NAME_TYPES:
            raise ModelError(f"{entry!r:.120} lacks a name, a file or a line")
        self._problem.constraints.append(node)
        self._problem.origins.append((name, file, line, place))

    def _objective(self, entry: object) -> None:
        match [*entry, 0] if isinstance(entry, list) and len(entry) == 2 else entry:
            case [("minimize" | "maximize") as sense, number, int(priority)] if (
                priority not in self._problem.stated_goals().stated
            ):
                getattr(self.model, sense)(self._node(number), priority=priority)
            case _:
                raise ModelError(f"{entry!r:.120} is not the one objective of its priority")

    def _preference(self, entry: object) -> None:
        problem = self._problem
        rule = read_preference(entry, self._node, self._frame)
        problem.pursue(problem.stated_goals().preferring(rule))

    def _hint(self, entry: Any) -> None:
        variable, value = entry
        problem = self._problem
        problem.hint |= problem.assignment({self._node(variable): _typed(value, int)}, "a hint")

    def _guess(self, entry: Any) -> None:
        note, spares_optimum = entry
        self.model.mark_guess(_typed(note, str), spares_optimum=_typed(spares_optimum, bool))

    def _advice(self, entry: Any, free: bool = False) -> None:
        ids, variable_order, value_order = entry
        self.model.branch(list(map(self._node, ids)), variable_order, value_order, free=free)
