"""Lets a changed model start from its last solution."""

from __future__ import annotations

from typing import NamedTuple

from unanim.expressions.base import Expr
from unanim.modelling.problem import Problem
from unanim.result import Result
from unanim.solving.settings import Settings
from unanim.solving.textbook_options import is_textbook


class WarmStart(NamedTuple):
    """The hint moves on only when the model has changed, so solving again gives the same result.

    It is replaced whole after a solve, so threads and interrupts never see it half updated.
    """

    last: Result | None = None
    start: Result | None = None
    """The hint that led to `last`, when the model had these sizes and this objective."""
    sizes: tuple[int, int] = (0, 0)
    objective: Expr | None = None

    def hinted(self, draft: Problem, settings: Settings) -> Settings:
        start = self._start_for(draft) if settings.get("assume") is None else self.last
        # Advice and textbook search say which solution should come first.
        if is_textbook(settings.get("options")):
            return settings
        if start is None or settings.get("hint") is not None or draft.hint or draft.advice:
            return settings
        return {**settings, "hint": start}

    def after(self, draft: Problem, settings: Settings, result: Result) -> WarmStart:
        if not result or result.stats["interrupted"] or settings.get("assume") is not None:
            return self
        return WarmStart(result, self._start_for(draft), _sizes(draft), draft.objective)

    def _start_for(self, draft: Problem) -> Result | None:
        is_same = _sizes(draft) == self.sizes and draft.objective is self.objective
        return self.start if is_same else self.last

    def __reduce__(self) -> tuple[type[WarmStart], tuple[()]]:
        """It is no part of what a model says."""
        return WarmStart, ()


def _sizes(draft: Problem) -> tuple[int, int]:
    return len(draft.table.lower), len(draft.constraints)
