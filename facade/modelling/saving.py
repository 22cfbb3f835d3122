"""Writes a model as JSON; docs/saving.md describes the format."""

from __future__ import annotations

import json
import math
import os
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import LabelledShape
from unanim.expressions.base import Expr
from unanim.expressions.calls import Application, ConstraintCall, FunctionCall
from unanim.expressions.nodes import (
    SYMBOLS,
    Conditional,
    Junction,
    Negation,
    RealExpr,
    Sum,
)
from unanim.expressions.variables import LinearBlock, VariableSum, VariableTable
from unanim.files import write_whole
from unanim.goals.saved import preference_entry
from unanim.labels.saved import AxisWriter
from unanim.modelling.entries import Numbers, numbered
from unanim.modelling.problem import Problem
from unanim.reals import saved
from unanim.support.collector import without_collector

FORMAT = "unanim-model"
VERSION = 1
_HEADER = f'{{"format": "{FORMAT}"'


@without_collector()
def save(problem: Problem, path: str | Path, overwrite: bool) -> None:
    table = problem.table
    roots: list[Expr] = [*problem.constraints]
    goals = problem.stated_goals()
    roots += [level.expression for level in goals.stated.values()]
    roots += [
        node for rule in goals.preferences for node in (*rule.members, *(rule.excesses or ()))
    ]
    numbers, expressions = numbered(roots, len(table.lower), _rare_entry)
    number = numbers.__getitem__
    axes = AxisWriter()
    file_name = cache(lambda file: PurePath(file).name)
    sections: dict[str, list[Any]] = {
        "variables": [_declaration(table, place, axes) for place in range(len(table.starts))],
        "expressions": expressions,
        "constraints": [
            # The folders of the source file are the author's own business.
            (numbers[constraint], name, file_name(file), line)
            + (([axes.numbers(place.axes), *place[1:]],) if place else ())
            for constraint, (name, file, line, place) in zip(
                problem.constraints, problem.origins, strict=True
            )
        ],
        "objective": [
            [sense, number(expression), *[priority] * bool(priority)]
            for priority, (sense, expression) in goals.stated.items()
        ],
        "advice": [
            [each.variables, each.variable_order, each.value_order] for each in problem.advice
        ],
    }
    extras: dict[str, list[Any]] = {
        "preferences": [preference_entry(rule, number, axes) for rule in goals.preferences],
        "axes": axes.entries,
        "projection": [] if problem.distinct_on is None else [problem.distinct_on],
        "hint": list(problem.hint.items()),
        "guess": [] if problem.guess is None else [problem.guess],
    }
    sections |= {name: entries for name, entries in extras.items() if entries}
    text = f'{_HEADER}, "version": {VERSION}'
    for name, entries in sections.items():
        text += f',\n"{name}": {_one_to_a_line(entries)}'
    write_whole(path, text + "}\n", overwrite=overwrite or _is_saved_model(Path(path)))


def _one_to_a_line(entries: list[Any]) -> str:
    """One call of the encoder, with a mark before each entry, is much faster than a call each."""
    mark = os.urandom(8).hex()
    marked: list[Any] = [mark] * (2 * len(entries))
    marked[1::2] = entries
    text = json.dumps(marked, check_circular=False)
    return text.replace(f'["{mark}",', "[\n", 1).replace(f' "{mark}",', "\n")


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
        return {**entry, **saved.declaration(table, range(start, end))}
    if place in table.choices:
        values = [_plain(value) for value in table.choices[place].values()]
        return {**entry, "type": "choice", "values": values}
    if start < end and start in table.values:
        return {**entry, "type": "int", "values": table.values[start]}
    for side, bounds in (("lower", table.lower[start:end]), ("upper", table.upper[start:end])):
        entry[side] = bounds[0] if len(set(bounds)) == 1 else bounds
    return {**entry, "type": "int"}


def _plain(value: object) -> object:
    if type(value) is tuple:
        return [_plain(item) for item in value]
    if type(value) in (str, int, bool, type(None)) or (
        type(value) is float and math.isfinite(value)
    ):
        return value
    raise ModelError(
        f"cannot save the named value {value!r:.80}: a saved model holds no code, so only strings, "
        "numbers, Booleans, None and tuples of those"
    )


def _rare_entry(node: Expr, numbers: Numbers) -> object:
    operands = _nested(node.operands(), numbers)
    match node:
        case Junction():
            return ["all" if node.needs_all else "any", operands]
        case Negation():
            return ["not", *operands]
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
            return saved.entry(node, operands)
    return ["constant", node.lower == 1]


def _nested(item: Any, numbers: Numbers) -> Any:
    return numbers[item] if isinstance(item, Expr) else [_nested(each, numbers) for each in item]


def _call(call: Application, numbers: Numbers) -> tuple[Any, ...]:
    def written(given: object) -> object:
        return {"of": _nested(given, numbers)} if isinstance(given, (Expr, list)) else given

    if not call.definition.is_built_in:
        raise ModelError(
            f"cannot save `{call.definition.name}`: a saved model holds no code, so no global "
            "of your own. Pickle the model instead, or state it with built-in constraints"
        )
    options = {name: written(value) for name, value in call.options.items()}
    return "call", call.definition.name, list(map(written, call.arguments)), options
