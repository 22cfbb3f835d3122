"""Completes the lowering of a model with real variables."""

from __future__ import annotations

from typing import Any

from unanim.expressions.base import Expr
from unanim.lowering.lower import Lowering
from unanim.modelling.problem import Checker


def set_goal(lowering: Lowering, objective: Expr | None, sign: int, checker: Checker) -> None:
    """The cost is the objective times the sign, which is 0 if any solution will do."""

    def appraise(values: list[Any]) -> float | None:
        return sign * float(checker.objective(values) or 0) if checker.accepts(values) else None

    if objective is not None:
        lowering.minimise_with_reals(objective, sign)
    lowering.flat.reals.appraise = appraise
