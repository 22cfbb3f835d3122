"""What the adapters in floating point share, and those that stand in for native and cpsat."""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from unanim.backend import Backend, Events, Finished, Found, Goal, Request
from unanim.backends.reals.program import Program, is_listable, tables_of
from unanim.errors import ModelError, UnsupportedError
from unanim.expressions.nodes import TOLERANCE
from unanim.flat import UNGUARDED, FlatModel, Row
from unanim.native.reals.elimination import eliminate, substitute
from unanim.support.clock import Clock, until_deadline

if TYPE_CHECKING:
    from unanim.backends.reals.mixed import Hints
    from unanim.backends.reals.runner import Runner

Bounds = list[float]

# So large a value points to equations that only rounded coefficients keep from being parallel.
_SUSPECT = 10**12


class RealBackend(Backend):
    """Every global but `all_different` is decomposed."""

    takes_reals = True

    def accepts(self, row: Row, flat: FlatModel) -> bool:
        return row.kind == "all_different" and all(
            is_listable(flat, variable) for variable in row.arguments["variables"]
        )

    @abstractmethod
    def search(
        self, program: Program, lower: Bounds, upper: Bounds, clock: Clock, request: Request
    ) -> Events:
        """The events of `Goal.SOLVE` within these bounds."""

    def run(self, flat: FlatModel, request: Request) -> Events:
        clock = Clock(request.deadline)
        return until_deadline(self._events(flat, request, clock), request, clock)

    def _events(self, flat: FlatModel, request: Request, clock: Clock) -> Events:
        program = Program(flat, clock)
        if request.goal is Goal.SOLVE:
            yield from self.search(program, program.lower, program.upper, clock, request)
            return
        program.cost, request = {}, replace(request, hint={})
        boxes, count = [(program.lower, program.upper)], 0
        while boxes and clock.remaining() > 0:
            lower, upper = map(list, boxes[-1])
            if program.is_integer:
                # Most boxes are empty, and propagation shows that far sooner than a solver.
                if (box := program.narrowed(lower, upper)) is None:
                    boxes.pop()
                    continue
                lower, upper = box.lower, box.upper
            with closing(self.search(program, lower, upper, clock, request)) as events:
                event = next(events)
            if isinstance(event, Found):
                count += 1
                if request.goal is Goal.ENUMERATE:
                    yield event
                boxes[-1:] = _all_but(event.solutions[0], list(request.distinct_on), lower, upper)
            elif event.exhausted:
                boxes.pop()
            elif clock.remaining() > 0.1 * clock.elapsed():
                raise UnsupportedError("rounding hides whether there are further solutions")
            else:
                break
        yield Finished(not boxes, count=count if request.goal is Goal.COUNT else None)


class StandIn(RealBackend):
    """Solves models with real variables in the place of another back end."""

    def __init__(self, parent: Backend) -> None:
        super().__init__(parent.variant)
        self._parent = parent

    def version(self) -> str:
        return self._parent.version()

    def run(self, flat: FlatModel, request: Request) -> Events:
        if request.options:
            raise ModelError("with real variables, only the highs back end takes options")
        return super().run(flat, request)


def _all_but(solution: list[int], on: list[int], lower: Bounds, upper: Bounds) -> list[Any]:
    """Disjoint boxes that cover this one, except where the variables have the solution's values."""
    boxes = []
    for variable in on:
        value = float(solution[variable])
        for low, high in ((lower[variable], value - 1), (value + 1, upper[variable])):
            if low <= high:
                lower[variable], upper[variable] = low, high
                boxes.append((lower[:], upper[:]))
        lower[variable] = upper[variable] = value
    return boxes


def by_highs(
    program: Program,
    box: tuple[Bounds, Bounds],
    clock: Clock,
    request: Request,
    later_hints: Hints | None = None,
) -> Events:
    """Only a process that is there for this search alone has `later_hints`."""
    from unanim.backends.reals.highs import Highs
    from unanim.backends.reals.runner import Runner

    solver = Highs(request.options, request.seed, request.workers)
    hints: Hints = deque() if later_hints is None else later_hints
    hints.appendleft(request.hint)
    runner = Runner(solver, clock, True, is_isolated=later_hints is not None)
    return _by_library("HiGHS", runner, program, box, clock, hints)


def _by_library(
    name: str,
    runner: Runner,
    program: Program,
    box: tuple[Bounds, Bounds],
    clock: Clock,
    hints: Hints,
) -> Events:
    import numpy as np

    from unanim.backends.reals.integers import IntegerSearch
    from unanim.backends.reals.mixed import MixedSearch

    with runner:
        kind = IntegerSearch if program.is_integer else MixedSearch
        yield from kind(program, clock, runner, name, hints).events(*map(np.array, box))


class NativeReals(StandIn):
    """Eliminates exactly where it can; else HiGHS has linear programs, and intervals the rest."""

    def _events(self, flat: FlatModel, request: Request, clock: Clock) -> Events:
        events = _eliminated(flat) if request.goal is Goal.SOLVE else []
        yield from events or super()._events(flat, request, clock)

    def search(
        self, program: Program, lower: Bounds, upper: Bounds, clock: Clock, request: Request
    ) -> Events:
        if not program.functions:
            return by_highs(program, (lower, upper), clock, request)
        import numpy as np

        from unanim.backends.reals.splitting import Splitting

        return Splitting(program, clock).events(np.array(lower), np.array(upper))


class OrToolsReals(StandIn):
    """GLOP for linear programs, and SCIP for those with integers."""

    def search(
        self, program: Program, lower: Bounds, upper: Bounds, clock: Clock, request: Request
    ) -> Events:
        from unanim.backends.reals.or_tools import or_tools
        from unanim.backends.reals.runner import Runner

        if program.functions:
            raise UnsupportedError("OR-Tools takes real variables only in linear terms: use native")
        name = "SCIP" if any(program.whole) else "GLOP"
        runner = Runner(or_tools, clock, request.progress.is_shown)
        return _by_library(name, runner, program, (lower, upper), clock, deque())


def _eliminated(flat: FlatModel) -> list[Found | Finished]:
    """The answer to a small system of linear equations over reals alone; else nothing."""
    tables = tables_of(flat)
    others = tables.functions or tables.cost or flat.clauses.sources
    if others or len(tables.bounds) < len(flat.lower):
        return []
    if any(row.lower != row.upper or row.guard != UNGUARDED for row in tables.rows):
        return []
    equations = [
        ({v: Fraction(c) for v, c in row.terms.items()}, Fraction(row.lower)) for row in tables.rows
    ]
    bounds = [tables.bounds[variable] for variable in range(len(flat.lower))]
    equations += [
        ({v: Fraction(1)}, Fraction(low)) for v, (low, high) in enumerate(bounds) if low == high
    ]
    solved = eliminate(equations)
    if solved is None:
        return []
    pivots, clash = solved
    stats: dict[str, int | str] = {"method": "elimination", "nodes": 0}
    values = [Fraction(min(max(0, low), high)) for low, high in bounds]
    substitute(pivots, values)
    if clash > TOLERANCE:
        return [Finished(True, stats=stats)]
    within = all(low <= value <= high for value, (low, high) in zip(values, bounds, strict=True))
    if clash or not within or max(map(abs, values)) > _SUSPECT:
        return []
    solution: list[Any] = [float(value) for value in values[: flat.declared]]
    return (
        [Found([solution]), Finished(True, stats=stats)]
        if tables.appraise(solution) is not None
        else []
    )
