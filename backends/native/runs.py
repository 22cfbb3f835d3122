"""Drives the engine's searches, and turns what they find into events."""

import math
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress

from unanim.backend import Events, Finished, Found, Goal, Progress, Request
from unanim.backends.native.counters import Counts, counts_of, search_counts, stats_of
from unanim.backends.native.translation import problem_of, settings_of
from unanim.errors import UnsupportedError
from unanim.flat import FlatModel
from unanim.native.errors import LimitError
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.solving.enumerator import Enumerator, all_have_solutions, enumerators_for
from unanim.native.solving.optimiser import Optimiser
from unanim.support.clock import OutOfTimeError
from unanim.support.collector import without_collector
from unanim.support.ctrl_c import call_compiled

Exhaust = Callable[[int, Enumerator, Request], Generator[Found, None, Finished]]
"""Runs the enumerator of the component with that number to its end, or to the deadline."""

FIRST_STEPS = 2
"""These choose the workers and load an engine."""


class within_limits:
    """A context in which the engine's limits are told as the back end's."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: object, __: object) -> None:
        if isinstance(error, LimitError):
            raise UnsupportedError(f"native cannot solve this model: {error}") from None


def optimise(flat: FlatModel, request: Request) -> Iterable[Found | Finished]:
    """Most solves end in their first steps. Their engines are gone before the collector looks."""
    with without_collector():
        optimiser = Optimiser(problem_of(flat), settings_of(request))
        with suppress(OutOfTimeError):
            call_compiled(optimiser.begin, FIRST_STEPS)
            if not optimiser.is_proven():
                return _improvements(optimiser, request.progress)
        events = _ending(optimiser)
        del optimiser
    return events


def _improvements(optimiser: Optimiser, progress: Progress) -> Events:
    progress.bound = optimiser.bound
    progress.stats = lambda: stats_of(counts_of(optimiser))
    with suppress(OutOfTimeError):
        while (solution := _next_solution(optimiser)) is not None:
            yield _found(optimiser, solution)
    yield from _ending(optimiser)


def _next_solution(optimiser: Optimiser) -> list[int] | None:
    while not optimiser.has_news():
        take_step(optimiser)
    return call_compiled(optimiser.improve)


def _found(optimiser: Optimiser, solution: list[int]) -> Found:
    return Found([solution[: optimiser.problem.declared]], optimiser.bound(), optimiser.found_by)


def _ending(optimiser: Optimiser) -> list[Found | Finished]:
    """Time may have run out in the very step that found a solution."""
    bound = None if optimiser.is_infeasible() else optimiser.bound()
    stats = stats_of(counts_of(optimiser))
    end = Finished(optimiser.is_proven(), bound, stats=stats, nearest=nearest_attempt(optimiser))
    if optimiser.objective() == optimiser.given_objective:
        return [end]
    return [_found(optimiser, optimiser.solution() or []), end]


def nearest_attempt(optimiser: Optimiser) -> list[int] | None:
    attempt = optimiser.solution() if optimiser.objective() is None else None
    return None if attempt is None else attempt[: optimiser.problem.declared]


def take_step(optimiser: Optimiser) -> None:
    """The engine's objects form no cycles, but looking for some took a seventh of a large solve."""
    with without_collector():
        call_compiled(optimiser.step)


def _exhaust(_: int, enumerator: Enumerator, request: Request) -> Generator[Found, None, Finished]:
    with suppress(OutOfTimeError):
        while not enumerator.is_exhausted:
            if solutions := call_compiled(enumerator.advance, request.goal is Goal.ENUMERATE):
                yield Found(solutions)
    stats = stats_of(search_counts(enumerator.statistics))
    return Finished(enumerator.is_exhausted, count=enumerator.count, stats=stats)


def enumerate_all(
    problem: Problem, settings: Settings, request: Request, exhaust: Exhaust = _exhaust
) -> Events:
    is_counting = request.goal is Goal.COUNT
    enumerators = enumerators_for(problem, settings, list(request.distinct_on), is_counting)
    if len(enumerators) == 1:
        yield (yield from exhaust(0, enumerators[0], request))
        return
    settings.log(f"{len(enumerators):,} independent components, whose counts multiply")
    is_exhausted, totals, notes = False, Counts(), {}
    counts: dict[int, int] = {}
    with suppress(OutOfTimeError):
        is_exhausted = not call_compiled(all_have_solutions, enumerators)
        # The smallest go first, so that a count that is cut short is as large as can be.
        for number in reversed(range(0 if is_exhausted else len(enumerators))):
            finished = yield from exhaust(number, enumerators[number], request)
            counts[number] = finished.count or 0
            for name, figure in finished.stats.items():
                if isinstance(figure, int):
                    totals[name] += figure
                else:
                    notes[name] = figure
            if not finished.exhausted:
                break
            is_exhausted = number == 0
    count = math.prod(counts.get(number, each.count) for number, each in enumerate(enumerators))
    yield Finished(is_exhausted, count=count, stats=stats_of(totals) | notes)
