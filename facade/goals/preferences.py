"""Soft rules: constraints that may be broken at a price."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from unanim.catalogue import logic
from unanim.errors import ModelError
from unanim.expressions.arguments import integers, is_many
from unanim.expressions.arrays import Array, array
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import as_boolean
from unanim.expressions.numbers import integer
from unanim.goals.limits import excess, is_defined, may_be_undefined

Charge = Literal["violation", "unit"]
_PRINTED = 3


class Preference(NamedTuple):
    """What one `prefer` said of some constraints, its members."""

    members: list[BoolExpr]
    weights: list[Any]
    per: Charge
    priority: int
    name: str | None
    file: str
    line: int
    shape: tuple[int, ...]
    """Of the array whose cells the members are, row after row."""

    def amount(self, member: BoolExpr) -> Expr:
        """What the member's weight is multiplied by."""
        if self.per == "violation":
            return ~member
        amount = excess(member)
        if amount is None:
            raise ModelError(
                f"`{member!r:.80}` is no numeric limit, so it has no units to charge for: "
                'write it with `<=`, `>=` or `==`, or leave out per="unit"'
            )
        # Else the objective would be undefined there, which would make the rule hard.
        if may_be_undefined(amount):
            return logic.if_then_else(is_defined(amount), amount, 1)
        return amount

    def penalty(self) -> Expr:
        priced = zip(self.members, self.weights, strict=True)
        return logic.sum([weight * self.amount(member) for member, weight in priced if weight])

    def arguments(self, text: Callable[[Expr], str]) -> str:
        """Those of a `prefer` that makes it again."""
        members, weights = ", ".join(map(text, self.members)), ", ".join(map(str, self.weights))
        weights = str(self.weights[0]) if len(set(self.weights)) == 1 else f"[{weights}]"
        given = [f"[{members}]" if self.shape else members, f"weight={weights}"]
        given += [f"name={self.name!r}"] * (self.name is not None)
        given += [f"per={self.per!r}"] * (self.per != "violation")
        return ", ".join(given + [f"priority={self.priority}"] * bool(self.priority))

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
        yield Preference(members, checked_weights(weights), per, integer(priority), *origin, shape)


def checked_weights(weights: list[Any]) -> list[Any]:
    numbers = list(map(integer, weights))
    if min(numbers, default=0) < 0:
        raise ModelError(
            f"a weight cannot be negative, as {min(numbers)} is: prefer the opposite instead"
        )
    return numbers


def _priced(
    constraints: Any, weight: object
) -> Iterator[tuple[list[BoolExpr], list[Any], tuple[int, ...]]]:
    if not is_many(constraints):
        if is_many(weight):
            raise ModelError("one constraint takes one weight")
        yield [as_boolean(constraints)], [weight], ()
        return
    if not hasattr(constraints, "__array__"):
        constraints = list(constraints)
        if not is_many(weight) and any(map(is_many, constraints)):
            for part in constraints:
                yield from _priced(part, weight)
            return
    cells = array(constraints)
    yield list(map(as_boolean, cells.flat)), _weights(weight, cells), cells.shape


def _weights(weight: object, cells: Array) -> list[Any]:
    if not is_many(weight):
        return [weight] * cells.size
    given = array(weight)
    try:
        spread = given.rearranged(lambda positions: np.broadcast_to(positions, cells.shape))
    except ModelError:
        raise ModelError(
            f"weights of shape {given.shape} do not fit constraints of shape {cells.shape}"
        ) from None
    return list(integers(spread))
