"""Counts or lists solutions on many engines, each of which explores parts that no other does."""

from collections.abc import Generator
from contextlib import suppress
from functools import partial
from time import monotonic

from unanim.backend import Events, Finished, Found, Goal, Request
from unanim.backends.native.counters import stats_of
from unanim.backends.native.runs import enumerate_all
from unanim.backends.native.translation import problem_of
from unanim.backends.portfolio.bundles import dealt, take_bundle
from unanim.backends.portfolio.explorer import Assignment, Explorer, Outcome, start_explorer
from unanim.backends.portfolio.job import Job
from unanim.backends.portfolio.pacing import (
    OPENING_SECONDS,
    POLL_SECONDS,
    QUEUED_TASKS,
    SHORTEST_OPENING_SECONDS,
    task_seconds,
)
from unanim.native.search.depth_first import DECISION, DepthFirst
from unanim.native.solving.enumerator import Enumerator
from unanim.native.solving.parts import Part
from unanim.parallel.opening import open_pool
from unanim.support.clock import OutOfTimeError

MOST_BOUNDS = 1 << 20
"""The parts of one division hold a bound for each variable and decision."""


def split(job: Job, request: Request) -> Events:
    def exhaust(
        component: int, enumerator: Enumerator, request: Request
    ) -> Generator[Found, None, Finished]:
        return Split(job, request, component, enumerator).run()

    return enumerate_all(problem_of(job.flat), job.settings(request.log), request, exhaust)


class Split:
    """The calling process searches too, unless it has a cluster to keep busy."""

    def __init__(self, job: Job, request: Request, component: int, enumerator: Enumerator) -> None:
        self._component = component
        self._job = job
        self._request = request
        self._keep = request.goal is Goal.ENUMERATE
        self._own = Explorer(enumerator, self._keep, True)
        self._total = Outcome()
        self._bundles: list[list[Part]] = []
        self._notes: dict[str, int | str] = {}

    def run(self) -> Generator[Found, None, Finished]:
        own, is_exhausted = self._own, False
        with suppress(OutOfTimeError):
            searched = 0.0
            while own.has_work() and not self._wants_help(searched):
                started = monotonic()
                solutions = own.advance()
                searched += monotonic() - started
                if solutions:
                    yield Found(solutions)
            if own.has_work():
                yield from self._share()
            while own.has_work():
                if solutions := own.advance():
                    yield Found(solutions)
            is_exhausted = True
        self._add(own.outcome())
        stats = stats_of(self._total.stats) | self._notes
        return Finished(is_exhausted, count=self._total.count, stats=stats)

    def _wants_help(self, searched: float) -> bool:
        enumerator = self._own.enumerator
        is_due = searched >= SHORTEST_OPENING_SECONDS or self._job.is_eager
        if not (is_due and enumerator.is_divisible()):
            return False
        search, pace = enumerator.search, 1.0
        if isinstance(search, DepthFirst):
            if search.decisions.size // DECISION * len(enumerator.distinct_on) > MOST_BOUNDS:
                return False
            pace = search.pace()
        # The pace is the part of what was left that the second half of the search explored.
        will_last = searched / 2 * (1 - pace) > 2 * OPENING_SECONDS * pace
        return (
            self._request.executor is not None
            or self._job.is_eager
            or searched >= OPENING_SECONDS
            or (will_last and not self._keep)
        )

    def _share(self) -> Generator[Found, None, None]:
        """If the other processes fail, this leaves all that remains to the caller's own engine."""
        from unanim.parallel.isolation.process import Lost, as_backend_error

        own, executor, bundles = self._own, self._request.executor, self._bundles
        start = partial(start_explorer, self._job, self._keep, self._component)
        with open_pool(start, executor, is_bare=True, may_fork=True) as pool:
            try:
                pool.employ(self._job.affordable(self._request.workers - 1))
                if executor is not None:
                    own.divide()
                    bundles.append(own.parts)
                    own.parts = []
                while own.has_work() or bundles or pool.busy:
                    self._job.clock.check()
                    if bundles and not own.has_work() and executor is None:
                        own.parts = take_bundle(bundles, 1 + QUEUED_TASKS * pool.size - pool.busy)
                    while (room := QUEUED_TASKS * pool.size - pool.busy) > 0 and self._supply():
                        parts = take_bundle(bundles, room)
                        is_scarce = pool.busy + len(bundles) + 1 < pool.size
                        pool.submit(Assignment(parts, task_seconds(pool, executor, is_scarce)))
                    if own.has_work() and (solutions := own.advance()):
                        yield Found(solutions)
                    wait = 0.0 if own.has_work() or not pool.busy else POLL_SECONDS
                    while (done := pool.collect(wait)) is not None:
                        wait, outcome = 0.0, done[1]
                        self._add(outcome)
                        self._note_task(outcome.stats["searching_us"])
                        if outcome.solutions:
                            yield Found(outcome.solutions)
            except Lost as loss:
                if executor is not None:
                    raise as_backend_error(loss) from loss
                self._notes["lost"] = f"a native worker {loss}"
                for parts in [*bundles, *(task.parts for task in pool.tasks)]:
                    own.parts += parts

    def _supply(self) -> bool:
        """Whether there is work to give out, if need be from the caller's own."""
        own = self._own
        if not self._bundles:
            if not own.parts and own.has_earned_division():
                own.divide()
            if own.parts:
                *kept, given = dealt(own.parts, 2)
                own.parts = kept[0] if kept else []
                self._bundles.append(given)
        return bool(self._bundles)

    def _note_task(self, microseconds: int) -> None:
        stats = self._total.stats
        stats.update(tasks=1, tasks_us=microseconds)
        stats["longest_task_us"] = max(stats["longest_task_us"], microseconds)

    def _add(self, outcome: Outcome) -> None:
        self._total.count += outcome.count
        self._total.stats.update(outcome.stats)
        self._bundles += [outcome.parts] if outcome.parts else []
