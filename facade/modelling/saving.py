"""Writes a model as JSON; docs/saving.md describes the format."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import LabelledShape
from unanim.expressions.base import Expr
from unanim.expressions.calls import ConstraintCall, FunctionCall
from unanim.expressions.nodes import (
    SYMBOLS,
    Addition,
    BoolConstant,
    Comparison,
    Conditional,
    Constant,
    Junction,
    Negation,
    RealComparison,
    RealExpr,
    Scaled,
    Sum,
)
from unanim.expressions.traversal import bottom_up
from unanim.expressions.variables import LinearBlock, RealVar, VariableSum, VariableTable
from unanim.files import write_whole
from unanim.goals.saved import preference_entry
from unanim.labels.saved import AxisWriter
from unanim.modelling.problem import Problem
from unanim.reals import saved
from unanim.support.collector import without_collector

FORMAT = "unanim-model"
VERSION = 1
_HEADER = f'{{"format": "{FORMAT}"'

Numbers = dict[Expr, int]


@without_collector()
def save(problem: Problem, path: str | Path, overwrite: bool) -> None:
    table = problem.table
    roots: list[Expr] = [*problem.constraints]
    goals = problem.stated_goals()
    roots += [level.expression for level in goals.stated.values()]
    roots += [
        node for rule in goals.preferences for node in (*rule.members, *(rule.excesses or ()))
    ]
    numbers, expressions = _numbered(roots, len(table.lower))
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


def _numbered(roots: list[Expr], declared: int) -> tuple[Numbers, list[Any]]:
    """The number of each node, and the entries of those that are no variables."""
    numbers: Numbers = {}
    entries: list[Any] = []
    constants: dict[int, int] = {}
    for node in bottom_up(roots):
        kind, number = type(node), declared + len(entries)
        if kind is Constant and (earlier := constants.setdefault(node.lower, number)) != number:
            number = earlier
        elif kind in _ENTRIES:
            entries.append(_ENTRIES[kind](node, numbers))
        else:
            number = node.place if isinstance(node, RealVar) else node.id
        numbers[node] = number
    return numbers, entries


def _nested(item: Any, numbers: Numbers) -> Any:
    return numbers[item] if isinstance(item, Expr) else [_nested(each, numbers) for each in item]


def _comparison(node: Comparison | RealComparison, numbers: Numbers) -> tuple[Any, ...]:
    return "compare", numbers[node.left], SYMBOLS[node.relation], numbers[node.right]


def _call(node: FunctionCall | ConstraintCall, numbers: Numbers) -> tuple[Any, ...]:
    def written(given: object) -> object:
        return {"of": _nested(given, numbers)} if isinstance(given, (Expr, list)) else given

    call = node.application
    if not call.definition.is_built_in:
        raise ModelError(
            f"cannot save `{call.definition.name}`: a saved model holds no code, so no global "
            "of your own. Pickle the model instead, or state it with built-in constraints"
        )
    options = {name: written(value) for name, value in call.options.items()}
    return "call", call.definition.name, list(map(written, call.arguments)), options


_ENTRIES: dict[type, Callable[[Any, Numbers], object]] = {
    Constant: lambda node, _: ("constant", node.lower),
    BoolConstant: lambda node, _: ("constant", node.lower == 1),
    Scaled: lambda node, at: ("scale", at[node.operand], node.factor, node.offset),
    Addition: lambda node, at: ("add", at[node.left], at[node.right], node.factor),
    Sum: lambda node, at: ("sum", _nested(node.terms, at)),
    VariableSum: lambda node, _: ("terms", node.ids, node.coefficients, node.constant),
    RealExpr: lambda node, at: saved.entry(node, _nested(node.terms, at)),
    Comparison: _comparison,
    RealComparison: _comparison,
    LinearBlock: lambda b, _: ("rows", b.ids, b.coefficients, SYMBOLS[b.relation], b.bounds),
    Negation: lambda node, at: ("not", at[node.operand]),
    Junction: lambda node, at: ("all" if node.needs_all else "any", _nested(node.members, at)),
    Conditional: lambda node, at: ("if", *_nested(node.operands(), at)),
    FunctionCall: _call,
    ConstraintCall: _call,
}
