"""Solves a program with MiniZinc's floats. Every name is generated, so no user's text enters."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from math import inf, isfinite
from pathlib import Path
from typing import Any

from unanim.backend import Backend, Events, Finished, Found, Request
from unanim.backends.minizinc.gecode import GECODE
from unanim.backends.minizinc.process import Call
from unanim.backends.reals.adapters import Bounds, StandIn
from unanim.backends.reals.program import Program
from unanim.errors import UnsupportedError
from unanim.flat import UNGUARDED
from unanim.minizinc.writing.floats import MOST_FACTORS
from unanim.support.clock import Clock

_PRECISION = 1e-9
_STEP = 1e-7
_FARTHEST = 1e15


class MiniZincReals(StandIn):
    def __init__(self, parent: Backend, executable: Path, solver: Any) -> None:
        super().__init__(parent)
        self._executable, self._solver = executable, solver
        if "float" not in self._solver.tags:
            raise UnsupportedError(f"{self._solver.name} has no real variables")

    def search(
        self, program: Program, lower: Bounds, upper: Bounds, clock: Clock, request: Request
    ) -> Events:
        box = program.narrowed(lower, upper)
        if box is None:
            yield Finished(True, stats={"method": "intervals"})
            return
        lower = [
            max(given, end - 1e-6) if not whole else end
            for given, end, whole in zip(lower, box.lower, program.whole, strict=True)
        ]
        upper = [
            min(given, end + 1e-6) if not whole else end
            for given, end, whole in zip(upper, box.upper, program.whole, strict=True)
        ]
        if max(map(abs, [*lower, *upper])) > _FARTHEST:
            raise UnsupportedError("MiniZinc needs bounds on every real variable and term")
        best, is_sound = inf, True
        call = Call(self._executable, self._solver, clock)
        model = "\n".join(clock.paced(_model(program, lower, upper)))
        with closing(call.solutions(model, ".mzn", [*self._flags(program)])) as batches:
            for batch in batches:
                solution = program.solution(batch[-1])
                cost = program.appraise(solution)
                # What it proves is that nothing beats its last point, which may be no solution.
                is_sound = cost is not None
                if cost is not None and cost < best:
                    best = cost
                    yield Found([solution])
        yield Finished(is_sound and call.is_exhausted(), stats={"method": self._solver.name})

    def _flags(self, program: Program) -> Iterator[str]:
        if program.cost and "-a" in self._solver.stdFlags:
            yield "-a"
        if program.cost and self._solver.id == GECODE:
            yield from ("--fzn-flag", "-step", "--fzn-flag", str(_STEP))


def _model(program: Program, lower: Bounds, upper: Bounds) -> Iterator[str]:
    def total(variables: list[int], weights: list[float]) -> str:
        terms = (f"{weight!r} * v{v}" for v, weight in zip(variables, weights, strict=True))
        return f"sum([0.0, {', '.join(terms)}])"

    def guarded(guard: int, text: str) -> str:
        test = f"v{guard} = 1" if guard >= 0 else f"v{~guard} = 0"
        return f"constraint {text};" if guard == UNGUARDED else f"constraint {test} -> {text};"

    for variable, (low, high, whole) in enumerate(zip(lower, upper, program.whole, strict=True)):
        yield f"var {int(low) if whole else low}..{int(high) if whole else high}: v{variable};"
    for row in program.sums:
        text, low, high = total(row.variables, row.coefficients), row.low, row.high
        for symbol, limit in [("=", low)] if low == high else [(">=", low), ("<=", high)]:
            if isfinite(limit):
                yield guarded(row.guard, f"{text} {symbol} {limit!r}")
    for kind, result, operands, exponent, guard in program.functions:
        names = [f"v{operand}" for operand in operands]
        if kind == "power" and exponent in range(MOST_FACTORS):
            value = " * ".join(names * int(exponent))
        elif kind == "power":
            value = f"pow({names[0]}, {exponent!r})"
        else:
            value = " * ".join(names) if kind == "product" else f"{kind}({names[0]})"
        yield guarded(guard, f"v{result} = {value}")
    integers, reals = (
        ", ".join(f"v{v}" for v, whole in enumerate(program.whole) if whole == wanted)
        for wanted in (True, False)
    )
    searches = [f"int_search([{integers}], first_fail, indomain_split)"] * bool(integers)
    searches.append(f"float_search([{reals}], {_PRECISION!r}, anti_first_fail, indomain_split)")
    if program.cost:
        yield f"var float: cost = {total(list(program.cost), list(program.cost.values()))};"
        searches.insert(-1, f"float_search([cost], {_STEP!r}, input_order, indomain_split)")
    goal = "minimize cost" if program.cost else "satisfy"
    yield f"solve :: seq_search([{', '.join(searches)}]) {goal};"
    shown = ", ".join(f"v{variable}" for variable in range(program.declared))
    yield f'output ["solution = ", show([{shown}]), "\\n"];'
