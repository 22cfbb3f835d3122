"""Material that deliveries bring, and that tasks take and make."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any

from unanim.catalogue.resources.reservoir import reservoir
from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.numbers import is_endless
from unanim.scheduling.calendars import columns_of
from unanim.scheduling.checks import entries, natural, whole
from unanim.support.timeline import Timeline

Event = tuple[int | Expr, int | Expr, bool | BoolExpr]
"""A time, a change of the level, and whether it happens."""


class Stock:
    """Made by `Schedule.stock`. Its level stays between 0 and its capacity."""

    def __init__(
        self, name: Hashable, timeline: Timeline, initial: object, deliveries: Any, capacity: object
    ) -> None:
        owner = f"stock {name!r}"
        self.name = name
        self.initial = natural(initial, f"the initial level of {owner}")
        self.capacity = (
            None if is_endless(capacity) else natural(capacity, f"the capacity of {owner}")
        )
        if self.capacity is not None and self.initial > self.capacity:
            raise ModelError(f"{owner} starts at {self.initial}, above its capacity of {capacity}")
        what = f"a delivery of {owner}"
        if hasattr(deliveries, "columns"):
            deliveries = columns_of(deliveries, ("time", "amount"), what)
        elif (items := entries(deliveries)) is not None:
            deliveries = list(items)
        self.deliveries: list[tuple[int, int]] = []
        for delivery in deliveries if is_many(deliveries) else [deliveries]:
            parts = list(delivery) if is_many(delivery) else []
            if len(parts) != 2:
                raise ModelError(f"{what} is (time, amount), in a list; not {delivery!r:.80}")
            time = whole(timeline.moment(parts[0], f"the time of {what}"), f"the time of {what}")
            self.deliveries.append((time, whole(parts[1], f"the amount of {what}")))

    def constraint(self, events: list[Event]) -> BoolExpr:
        """There must be an event or a delivery."""
        delivered = [(time, amount, True) for time, amount in self.deliveries]
        times, changes, flags = zip(*delivered, *events, strict=True)
        room = math.inf if self.capacity is None else self.capacity - self.initial
        present = None if all(flag is True for flag in flags) else flags
        return reservoir(times, changes, -self.initial, room, present=present)

    def __repr__(self) -> str:
        return f"<Stock {self.name!r}>"
