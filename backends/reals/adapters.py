"""What the adapters for real variables share, and those of native and OR-Tools."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import closing
from fractions import Fraction
from typing import Any

from unanim.backend import Backend, Events, Finished, Found, Goal, Request
from unanim.backends.reals.program import Program, is_listable, tables_of
from unanim.errors import ModelError, UnsupportedError
from unanim.expressions.nodes import TOLERANCE
from unanim.flat import UNGUARDED, FlatModel, Row
from unanim.native.reals.elimination import eliminate, substitute
from unanim.support.clock import Clock, until_deadline

Bounds = list[float]

# So large a value points to equations that only rounded coefficients keep from being parallel.
_SUSPECT = 10**12


class RealBackend(Backend):
    """Every global but `all_different` is decomposed."""

    takes_reals = True

    def __init__(self, parent: Backend) -> None:
        super().__init__(parent.variant)
        self._parent = parent

    def version(self) -> str:
        return self._parent.version()

    def accepts(self, row: Row, flat: FlatModel) -> bool:
        return row.kind == "all_different" and all(
            is_listable(flat, variable) for variable in row.arguments["variables"]
        )

    @abstractmethod
    def search(
        self, program: Program, lower: Bounds, upper: Bounds, clock: Clock, is_followed: bool
    ) -> Events:
        """The events of `Goal.SOLVE` within these bounds; if it `is_followed`, as they happen."""

    def run(self, flat: FlatModel, request: Request) -> Events:
        if request.options:
            raise ModelError("options and traces do not apply to real variables")
        clock = Clock(request.deadline)
        return until_deadline(self._events(flat, request, clock), request, clock)

    def _events(self, flat: FlatModel, request: Request, clock: Clock) -> Events:
        program = Program(flat, clock)
        if request.goal is Goal.SOLVE:
            yield from self.search(
                program, program.lower, program.upper, clock, request.progress.is_shown
            )
            return
        boxes, count = [(program.lower, program.upper)], 0
        while boxes:
            lower, upper = map(list, boxes.pop())
            with closing(self.search(program, lower, upper, clock, False)) as events:
                event = next(events)
            if isinstance(event, Found):
                count += 1
                yield event
                boxes += _all_but(event.solutions[0], list(request.distinct_on), lower, upper)
            elif not event.exhausted:
                if clock.remaining() > 0.1 * clock.elapsed():
                    raise UnsupportedError("rounding hides whether there are further solutions")
                yield Finished(False, count=count)
                return
        yield Finished(True, count=count)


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


def _by_library(
    name: str, program: Program, lower: Bounds, upper: Bounds, clock: Clock, is_followed: bool
) -> Events:
    import numpy as np

    from unanim.backends.reals import following, solvers
    from unanim.backends.reals.mixed import MixedSearch

    solver = solvers.highs if name == "HiGHS" else solvers.or_tools
    follower = following.highs if name == "HiGHS" else following.scip
    with solvers.Runner(solver, clock, follower if is_followed else None) as runner:
        search = MixedSearch(program, clock, runner, name)
        yield from search.events(np.array(lower), np.array(upper))


class NativeReals(RealBackend):
    """Eliminates exactly where it can; else HiGHS has linear programs, and intervals the rest."""

    def _events(self, flat: FlatModel, request: Request, clock: Clock) -> Events:
        events = _eliminated(flat) if request.goal is Goal.SOLVE else []
        yield from events or super()._events(flat, request, clock)

    def search(
        self, program: Program, lower: Bounds, upper: Bounds, clock: Clock, is_followed: bool
    ) -> Events:
        if not program.functions:
            return _by_library("HiGHS", program, lower, upper, clock, is_followed)
        import numpy as np

        from unanim.backends.reals.splitting import Splitting

        return Splitting(program, clock).events(np.array(lower), np.array(upper))


class OrToolsReals(RealBackend):
    """GLOP for linear programs, and SCIP for those with integers."""

    def search(
        self, program: Program, lower: Bounds, upper: Bounds, clock: Clock, is_followed: bool
    ) -> Events:
        if program.functions:
            raise UnsupportedError("OR-Tools takes real variables only in linear terms: use native")
        return _by_library(
            "SCIP" if any(program.whole) else "GLOP", program, lower, upper, clock, is_followed
        )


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
