"""Writes a model as JSON; docs/contributing/saved-format.md has the format."""

from __future__ import annotations

import json
import math
from functools import cache, partial
from pathlib import Path, PurePath
from typing import Any

from unanim.aggregates import key_of
from unanim.catalogue.elements import Table
from unanim.errors import ModelError
from unanim.expressions.arrays.axes import LabelledShape
from unanim.expressions.base import Expr
from unanim.expressions.calls import Application, ConstraintCall, FunctionCall
from unanim.expressions.nodes import Conditional, RealExpr, Sum
from unanim.expressions.relations import SYMBOLS
from unanim.expressions.variables import LinearBlock, VariableSum, VariableTable
from unanim.files import write_whole
from unanim.flat import SearchAdvice
from unanim.formats import reals
from unanim.formats.axes import AxisWriter, is_literal, is_moment
from unanim.formats.entries import Numbers, numbered
from unanim.formats.preferences import preference_entry
from unanim.modelling.problem import Problem
from unanim.modelling.structures import Structure, completed
from unanim.support.collector import without_collector

FORMAT = "unanim-model"
VERSION = 2
"""The newest that this release reads. A file gets the oldest version that holds all of it."""
_HEADER = f'{{"format": "{FORMAT}"'


@without_collector()
def save(draft: Problem, structures: list[Structure], path: str | Path, overwrite: bool) -> None:
    """A schedule or fleet is saved as it was declared, and any other structure as what it adds."""
    saved = dict(each._saved() for each in structures if hasattr(each, "_saved"))
    problem = completed(draft, [each for each in structures if not hasattr(each, "_saved")])
    fleets = [each._calls for each in structures if hasattr(each, "_calls")]
    calls = {
        at: (k, call) for k, own in enumerate(fleets) for call in own for at in call.constraints
    }
    tokens = {token: number for number, token in enumerate(saved)}
    table = problem.table
    roots: list[Expr] = [node for at, node in enumerate(problem.constraints) if at not in calls]
    json.dumps([*saved.values()], default=lambda x: roots.append(x) if isinstance(x, Expr) else 0)
    goals = problem.stated_goals()
    roots += [level.expression for level in goals.stated.values()]
    roots += [
        node for rule in goals.preferences for node in (*rule.members, *(rule.excesses or ()))
    ]
    numbers, expressions = numbered(
        roots,
        len(table.lower),
        lambda node, numbers: json.dumps(
            _aggregate(node, numbers, tokens) or _rare_entry(node, numbers),
            default=partial(_declared, numbers),
        ),
    )
    number = numbers.__getitem__
    axes = AxisWriter()
    lines = {
        "variables": [
            json.dumps(_declaration(table, place, axes)) for place in range(len(table.starts))
        ],
        "expressions": expressions,
        "constraints": _constraints(problem, numbers, axes, calls),
    }
    sections: dict[str, list[Any]] = {
        "objective": [
            [sense, number(expression), *[priority] * bool(priority)]
            for priority, (sense, expression) in goals.stated.items()
        ],
        "advice": _phases(problem.advice),
    }
    extras: dict[str, list[Any]] = {
        "preferences": [preference_entry(rule, number, axes) for rule in goals.preferences],
        "axes": axes.entries,
        "projection": [] if problem.distinct_on is None else [problem.distinct_on],
        "hint": list(problem.hint.items()),
        "guess": [] if problem.guess is None else [problem.guess],
        "suggestions": _phases(problem.suggestions),
        "restarts": [] if problem.restarts is None else [problem.restarts],
    }
    if saved:
        write = partial(_declared, numbers)
        lines["schedules"] = [json.dumps(entry, default=write) for entry in saved.values()]
    is_newer = saved or calls or problem.suggestions or problem.restarts or axes.has_zones
    sections |= {name: entries for name, entries in extras.items() if entries}
    lines |= {name: list(map(json.dumps, entries)) for name, entries in sections.items()}
    text = f'{_HEADER}, "version": {2 if is_newer else 1}'
    for name, entries in lines.items():
        text += f',\n"{name}": [' + "\n " * bool(entries) + ",\n ".join(entries) + "]"
    write_whole(path, text + "}\n", overwrite=overwrite or _is_saved_model(Path(path)))


def _phases(search: list[SearchAdvice]) -> list[Any]:
    return [[each.variables, each.variable_order, each.value_order] for each in search]


def _constraints(
    problem: Problem, numbers: Numbers, axes: AxisWriter, calls: dict[int, tuple[int, Any]]
) -> list[str]:
    """A call of a fleet stands in place of all the constraints that it added."""

    @cache
    def source(name: str | None, file: str, line: int) -> str:
        # The folders of the source file are the author's own business.
        return json.dumps([name, PurePath(file).name, line])[1:-1]

    lines = []
    for at, (name, file, line, place) in enumerate(problem.origins):
        if at not in calls:
            cell = f", {json.dumps([axes.numbers(place.axes), *place[1:]])}" if place else ""
            lines.append(f"[{numbers[problem.constraints[at]]}, {source(name, file, line)}{cell}]")
        elif at == calls[at][1].constraints.start:
            fleet, call = calls[at]
            entry = {"fleet": fleet, "file": PurePath(file).name, "line": line, **call.entry()}
            lines.append(json.dumps(entry, default=partial(_declared, numbers)))
    return lines


def _is_saved_model(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(len(_HEADER)) == _HEADER.encode()
    except OSError:
        return False


def _declaration(table: VariableTable, place: int, axes: AxisWriter) -> dict[str, Any]:
    start, (name, shape, boolean) = table.starts[place], table.declarations[place]
    entry: dict[str, Any] = {"name": name, "shape": shape}
    if isinstance(shape, LabelledShape):
        entry["axes"] = axes.numbers(shape.axes)
    end = start + math.prod(shape)
    if boolean:
        return {**entry, "type": "bool"}
    if start < end and start in table.reals:
        return {**entry, **reals.declaration(table, range(start, end))}
    if place in table.choices:
        values = [_plain(value) for value in table.choices[place].values()]
        return {**entry, "type": "choice", "values": values}
    if start < end and start in table.values:
        return {**entry, "type": "int", "values": table.values[start]}
    for side, bounds in (("lower", table.lower[start:end]), ("upper", table.upper[start:end])):
        entry[side] = bounds[0] if len(set(bounds)) == 1 else bounds
    return {**entry, "type": "int"}


def _plain(value: object) -> object:
    if is_literal(value):
        return value
    raise ModelError(
        f"cannot save the named value {value!r:.80}: a saved model holds no code, so only strings, "
        "numbers, Booleans, None and tuples of those"
    )


def _declared(numbers: Numbers, value: object) -> object:
    """A name that a file cannot hold, such as a member of an enumeration, becomes its text."""
    if isinstance(value, Expr):
        return {"of": numbers[value]}
    return AxisWriter().encoded(value) if is_moment(value) else str(value)


def _aggregate(node: Expr, numbers: Numbers, tokens: dict[bytes, int]) -> object:
    """None unless it is a schedule's total, which follows the tasks that are made later."""
    key = key_of(node)
    if not isinstance(key, tuple) or key[0] not in tokens:
        return None
    return ["latest", tokens[key[0]], key[1:], node.upper, numbers[node.operands()[0]]]


def _rare_entry(node: Expr, numbers: Numbers) -> object:
    operands = _nested(node.operands(), numbers)
    match node:
        case Sum():
            return ["sum", operands]
        case VariableSum():
            return ["terms", node.ids, node.coefficients, node.constant]
        case LinearBlock():
            return ["rows", node.ids, node.coefficients, SYMBOLS[node.relation], node.bounds]
        case FunctionCall() | ConstraintCall():
            return _call(node.application, numbers)
        case Conditional():
            return ["if", *operands]
        case RealExpr():
            return reals.entry(node, operands)
    return ["constant", node.lower == 1]


def _nested(item: Any, numbers: Numbers) -> Any:
    return numbers[item] if isinstance(item, Expr) else [_nested(each, numbers) for each in item]


def _call(call: Application, numbers: Numbers) -> tuple[Any, ...]:
    def written(given: object) -> object:
        if isinstance(given, Table):
            return given.tolist()
        return {"of": _nested(given, numbers)} if isinstance(given, (Expr, list)) else given

    if not call.definition.is_built_in:
        raise ModelError(
            f"cannot save `{call.definition.name}`: a saved model holds no code, so no global "
            "of your own. Pickle the model instead, or state it with built-in constraints"
        )
    options = {name: written(value) for name, value in call.options.items()}
    return "call", call.definition.name, list(map(written, call.arguments)), options
