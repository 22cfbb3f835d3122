"""The rules that end an optimisation before its proof: a small gap, or a long wait."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from numbers import Real
from time import monotonic
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.numbers import exact, number
from unanim.reals.values import relative_gap
from unanim.support.clock import Deadline

STOP_SETTINGS = ("gap", "absolute_gap", "patience")
POLL_SECONDS = 0.005
# Back ends expect a deadline to be finite, so 30 years stand for none.
_FAR_SECONDS = 1e9


def _limit(value: object, name: str, meaning: str) -> Any:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
        raise ModelError(f"{name} must be {meaning} from 0 up, not {value!r:.80}")
    return math.inf if value == math.inf else exact(number(value))


class StopRules:
    """Of one run. No rule applies before there is a solution."""

    def __init__(self, gap: object, absolute_gap: object, patience: object) -> None:
        self._gap = _limit(gap, "gap", "a share of the objective, such as 0.01 for 1%,")
        self._absolute_gap = _limit(absolute_gap, "absolute_gap", "a number")
        self._patience = _limit(patience, "patience", "a number of seconds")
        self.needs_bound = gap is not None or absolute_gap is not None
        self.are_set = self.needs_bound or patience is not None
        self._precision: float | None = None
        self.reason: str | None = None
        """The setting that ended the run, once one has."""
        self._cost: Any = None
        self._improved_at = self._next_poll = 0.0
        self._least_cost: Callable[[], Any] = lambda: None
        self._process = 0

    def refuse(self, question: str) -> None:
        if self.are_set:
            raise ModelError(f"gap, absolute_gap and patience are for `solve`, not for {question}")

    def settle_for(self, precision: float) -> None:
        """A gap so small counts as a proof."""
        self._precision, self.needs_bound, self.are_set = precision, True, True

    def start(self, deadline: float | None, least_cost: Callable[[], Any]) -> float | None:
        """The deadline for the back end. `least_cost` gives the latest bound, if there is one."""
        if not self.are_set:
            return deadline
        self._least_cost, self._improved_at, self._process = least_cost, monotonic(), os.getpid()
        return Deadline(monotonic() + _FAR_SECONDS if deadline is None else deadline, self._poll)

    def note(self, cost: Any) -> None:
        """The objective of a solution, negated if it is maximised."""
        if self._cost is None or cost < self._cost:
            self._cost, self._improved_at = cost, monotonic()

    def excuse(self, seconds: float) -> None:
        """The search stood still for so long, while the caller had a solution."""
        self._improved_at += seconds

    def are_met(self) -> bool:
        if self.reason is None and self._cost is not None:
            self.reason = self._first_met()
        return self.reason is not None

    def _first_met(self) -> str | None:
        if self.needs_bound and (bound := self._least_cost()) is not None:
            cost = exact(self._cost)
            bound = min(exact(bound), cost)
            if self._precision is not None and relative_gap(cost, bound) <= self._precision:
                return "precision"
            if self._gap is not None and relative_gap(cost, bound) <= self._gap:
                return "gap"
            if self._absolute_gap is not None and cost - bound <= self._absolute_gap:
                return "absolute_gap"
        if self._patience is not None and monotonic() - self._improved_at >= self._patience:
            return "patience"
        return None

    def _poll(self) -> bool:
        # A forked worker hears of no later solution, so it must not judge.
        if self.reason is None and (now := monotonic()) >= self._next_poll:
            self._next_poll = now + POLL_SECONDS
            return os.getpid() == self._process and self.are_met()
        return self.reason is not None
