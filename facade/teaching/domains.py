"""Remaining domains in the user's terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.base import Expr
from unanim.expressions.choices import Choice, ChoiceVar, wrap
from unanim.expressions.numbers import integer
from unanim.expressions.variables import BoolVar, VariableTable, label
from unanim.support.text import escaped

MOST_LISTED = 16_384
_MOST_SHOWN = 12


class Domains:
    """`domains[x]` is the sorted list of a variable's values, or a `range` if it is very long.

    An array, list or dict of variables gives lists or a dict of those.
    """

    def __init__(self, table: VariableTable, values_of: Callable[[int], Sequence[int]]) -> None:
        self._table = table
        self._values_of = values_of

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, Mapping):
            return {key: self[inner] for key, inner in item.items()}
        if not isinstance(item, ChoiceVar) and is_many(item):
            return [self[inner] for inner in item]
        id = id_of(self._table, item)
        return decoded(self._table, id, self._values_of(id))

    def __iter__(self) -> Any:
        raise TypeError("domains are not iterable: index them with a variable")

    def __str__(self) -> str:
        table = self._table
        return "\n".join(
            escaped(f"{table.label(id)}: {listing(table, id, self._values_of(id))}")
            for id in range(len(table.lower))
        )


def id_of(table: VariableTable, item: object) -> int:
    """A variable of a copy of the model will do, as `compare` solves copies."""
    variable = item.code if isinstance(item, Choice) else item
    if not isinstance(variable, Expr) or variable.id < 0:
        raise ModelError(f"only a variable has a domain, and `{item!r:.80}` is none")
    id = variable.id
    if variable.owner is not table and (
        id >= len(table.lower) or label(variable.owner, id) != table.label(id)
    ):
        raise ModelError(f"`{item!r:.80}` belongs to another model")
    return id


def public_variable(table: VariableTable, id: int) -> Any:
    named = table.named_values(id)
    return wrap(table.variable(id), table, named) if named else table.variable(id)


def decoded(table: VariableTable, id: int, values: Sequence[int]) -> Sequence[Any]:
    if named := table.named_values(id):
        return [named[value] for value in values]
    if isinstance(table.variable(id), BoolVar):
        return list(map(bool, values))
    return values if isinstance(values, range) and values[MOST_LISTED:] else list(values)


def encoded(table: VariableTable, id: int, value: Any) -> int:
    named = table.named_values(id)
    if not named:
        return integer(value)
    for code, name in named.items():
        if name == value:
            return code
    raise ModelError(f"{table.label(id)} has no value {value!r:.80}")


def value_text(table: VariableTable, id: int, value: int) -> str:
    name = table.named_values(id).get(value, value)
    return str(getattr(name, "name", name))


def number_text(value: Any) -> str:
    """An objective with decimals is a fraction."""
    return str(int(value)) if value == int(value) else f"{float(value):.12g}"


def listing(table: VariableTable, id: int, values: Sequence[int]) -> str:
    if not values:
        return "nothing"
    if isinstance(values, range) and values[_MOST_SHOWN:] and not table.named_values(id):
        return f"{values[0]}..{values[-1]}"
    shown = ", ".join(value_text(table, id, value) for value in values[:_MOST_SHOWN])
    return f"{shown}, ... ({len(values):,} values)" if values[_MOST_SHOWN:] else shown
