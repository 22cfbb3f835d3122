"""Lowers a model for `highs` alone, with each member of a rule as a source of its own."""

from __future__ import annotations

from typing import Any, NamedTuple

from unanim.errors import RangeError, UnsupportedError
from unanim.expressions.base import BoolExpr
from unanim.expressions.variables import VariableTable
from unanim.flat import FlatModel
from unanim.goals.levels import Level
from unanim.lowering.lower import Lowering
from unanim.modelling.rules import Member
from unanim.reals.rounding import whole_objective
from unanim.registry import load_backend


class LinearView(NamedTuple):
    """The objective is `factor * (flat cost + constant)`."""

    backend: Any
    flat: FlatModel
    factor: float
    constant: int


def linear_view(
    table: VariableTable, members: list[Member], rows: list[BoolExpr], level: Level | None
) -> LinearView:
    """`rows` has a constraint to stand for each member."""
    backend = load_backend("highs")
    lowering = Lowering(table, backend, False, lambda: None)
    try:
        lowering.post(rows)
    except (UnsupportedError, RangeError) as error:
        raise UnsupportedError(f"{error} ({members[lowering.builder.source].source})") from None
    factor, constant = 1.0, 0
    if level is not None and table.reals:
        factor = level.sign
        lowering.minimise_with_reals(level.expression, level.sign)
    elif level is not None:
        whole, scale, _ = whole_objective(level.expression)
        factor, constant = level.sign / scale, lowering.minimise(whole, level.sign)
    lowering.close()
    return LinearView(backend, lowering.flat, factor, constant)
