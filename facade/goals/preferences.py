"""Soft rules: constraints that may be broken at a price."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, get_args

from unanim.catalogue import logic
from unanim.errors import ModelError
from unanim.evaluator import Evaluator
from unanim.expressions.arguments import is_many
from unanim.expressions.arrays import array, values_for
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import as_boolean
from unanim.expressions.numbers import integer, number
from unanim.goals.limits import charged_units
from unanim.support.sizes import check_size, deeper

Charge = Literal["violation", "unit"]
_PRINTED = 3


class Preference(NamedTuple):
    """What one `prefer` said of some constraints, its members."""

    members: list[BoolExpr]
    weights: list[Any]
    excesses: list[Expr] | None
    """If it is charged per unit, by how much each member is missed."""
    priority: int
    name: str | None
    file: str
    line: int
    shape: tuple[int, ...]
    """Of the array whose cells the members are, row after row; it holds any labels."""

    @property
    def per(self) -> Charge:
        return "violation" if self.excesses is None else "unit"

    def amount(self, cell: int) -> Expr:
        """What a member's weight is multiplied by."""
        return ~self.members[cell] if self.excesses is None else self.excesses[cell]

    def penalty(self) -> Expr:
        priced = enumerate(self.weights)
        return logic.sum([weight * self.amount(cell) for cell, weight in priced if weight])

    def __str__(self) -> str:
        members = ", ".join(f"{member!r:.200}" for member in self.members[:_PRINTED])
        more = f" and {len(self.members) - _PRINTED:,} more" * (len(self.members) > _PRINTED)
        weights = sorted({min(self.weights, default=0), max(self.weights, default=0)})
        price = f"{' to '.join(map(str, weights))} per {self.per}"
        price += f", priority {self.priority}" * bool(self.priority)
        return f"{self.name}: " * bool(self.name) + f"{members}{more} ({price})"


def preferences_of(
    constraints: object, weight: object, per: Charge, priority: int, origin: tuple[Any, str, int]
) -> Iterator[Preference]:
    if per not in get_args(Charge):
        raise ModelError(f'per must be "violation" or "unit", not {per!r:.80}')
    for members, weights, shape in _priced(constraints, weight):
        excesses = list(map(_units, members)) if per == "unit" else None
        yield Preference(members, weights, excesses, integer(priority), *origin, shape)


def _units(member: BoolExpr) -> Expr:
    amount = charged_units(member)
    if amount is None:
        raise ModelError(
            f"`{member!r:.80}` is no numeric limit, so it has no units to charge for: "
            'write it with `<=`, `>=` or `==`, or leave out per="unit"'
        )
    return amount


def checked_weight(weight: object) -> Any:
    if isinstance(weight, Expr):
        if weight.owner is not None:
            raise ModelError(
                f"a weight is a number, not `{weight!r:.80}`: put that product in the objective"
            )
        weight = Evaluator([weight]).values([])[0]
    value = number(weight)
    if value < 0:
        raise ModelError(f"a weight cannot be negative, as {value} is: prefer the opposite instead")
    return value


def _priced(
    constraints: Any, weight: object, depth: int = 0
) -> Iterator[tuple[list[BoolExpr], list[Any], tuple[int, ...]]]:
    has_many_weights = isinstance(weight, Mapping) or is_many(weight)
    if not is_many(constraints):
        if has_many_weights:
            raise ModelError("one constraint takes one weight")
        yield [as_boolean(constraints)], [checked_weight(weight)], ()
        return
    if not hasattr(constraints, "__array__"):
        check_size(constraints)
        constraints = list(constraints)
        if not has_many_weights and any(map(is_many, constraints)):
            for part in constraints:
                yield from _priced(part, weight, deeper(depth))
            return
    cells = array(constraints)
    if has_many_weights:
        values = values_for(cells, list(weight) if isinstance(weight, Iterator) else weight)
        # Narrow floats must stay what they are until they are read as decimals.
        listed = values.ravel() if values.dtype.kind == "f" else values.ravel().tolist()
        weights = list(map(checked_weight, listed))
    else:
        weights = [checked_weight(weight)] * cells.size
    yield list(map(as_boolean, cells.flat)), weights, cells.shape
