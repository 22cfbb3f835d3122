"""Lets a changed model start from its last solution."""

from __future__ import annotations

from unanim.expressions.base import Expr
from unanim.modelling.problem import Problem
from unanim.result import Result
from unanim.solving import Settings
from unanim.teaching.options import is_textbook


class WarmStart:
    """The hint moves on only when the model has changed, so solving again gives the same result."""

    def __init__(self) -> None:
        self._last: Result | None = None
        self._start: Result | None = None
        self._sizes = (0, 0)
        self._objective: Expr | None = None

    def hinted(self, problem: Problem, settings: Settings) -> Settings:
        sizes = (len(problem.table.lower), len(problem.constraints))
        if sizes != self._sizes or problem.objective is not self._objective:
            self._sizes, self._objective, self._start = sizes, problem.objective, self._last
        start = self._start if settings.get("assume") is None else self._last
        # Advice and textbook search say which solution should come first.
        if is_textbook(settings.get("options")):
            return settings
        if start is None or settings.get("hint") is not None or problem.hint or problem.advice:
            return settings
        return {**settings, "hint": start}

    def note(self, result: Result, settings: Settings) -> None:
        if result and settings.get("assume") is None:
            self._last = result

    def copy(self) -> WarmStart:
        other = WarmStart()
        vars(other).update(vars(self))
        return other

    def __reduce__(self) -> tuple[type[WarmStart], tuple[()]]:
        """It is no part of what a model says."""
        return WarmStart, ()
