"""The values that users give for variables, of which some may be real."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.arguments import flat_items, integers
from unanim.expressions.nodes import as_number, constant_value
from unanim.expressions.variables import VariableTable


def values_by_type(table: VariableTable, ids: Sequence[int], values: object) -> Sequence[Any]:
    """A number for each real variable, and an integer for each other."""
    if not table.reals:
        return integers(values)
    items = flat_items(values)
    reals = {place for place, id in enumerate(ids) if id in table.reals}
    return [
        _real(item) if place in reals else integers([item])[0] for place, item in enumerate(items)
    ]


def _real(item: Any) -> float:
    constant = constant_value(as_number(item))
    if constant is None:
        raise ModelError(f"expected a number, not `{item!r:.80}`")
    return float(constant)
