"""Searches side by side that share solutions and bounds, until the first proof."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from unanim.backend import Events, Finished, Found, Request
from unanim.backends.native.counters import Counts, stats_of
from unanim.backends.native.runs import nearest_attempt
from unanim.backends.portfolio.job import Job
from unanim.backends.portfolio.pacing import (
    OPENING_SECONDS,
    RACE_OPENING_SECONDS,
    SHORTEST_OPENING_SECONDS,
)
from unanim.backends.portfolio.racing.member import Member
from unanim.backends.portfolio.racing.standing import Standing, Update
from unanim.native.workers.portfolio import STALL_SECONDS
from unanim.support.clock import OutOfTimeError


def race(job: Job, request: Request, invites_outsiders: bool) -> Events:
    standing, own, counts = Standing(), Member(job, log=request.log), Counts()
    notes: dict[str, object] = {}
    declared = job.flat.declared

    def summary() -> dict[str, object]:
        counts.update(own.new_counts())
        if standing.best is not None:
            notes["found_by"] = standing.found_by
        is_proven = standing.best is None or job.flat.objective is not None
        if standing.is_settled() and is_proven:
            notes["proved_by"] = standing.bounded_by
        return stats_of(counts) | notes

    request.progress.bound = lambda: _finite(standing.bound)
    request.progress.stats = summary
    with suppress(OutOfTimeError), ExitStack() as stack:
        updates = _opening(own, standing, job, request, invites_outsiders)
        for has_coordinator in (False, True):
            for update in updates:
                if standing.enter(update) and standing.best is not None:
                    by = ", ".join(filter(None, [update.member, update.worker]))
                    yield Found([standing.best.values[:declared]], _finite(standing.bound), by)
            if has_coordinator or standing.is_settled():
                break
            # Most runs end before this, and are spared the imports.
            from unanim.backends.portfolio.racing.coordinator import Coordinator

            coordinator = Coordinator(job, request, own, standing, invites_outsiders)
            stack.callback(coordinator.close)
            counts, notes, updates = coordinator.counts, coordinator.notes, coordinator.updates()
    nearest = nearest_attempt(own.optimiser) if standing.best is None else None
    yield Finished(standing.is_settled(), _finite(standing.bound), stats=summary(), nearest=nearest)


def _opening(
    own: Member, standing: Standing, job: Job, request: Request, invites_outsiders: bool
) -> Iterator[Update]:
    """The plain engine, alone in the calling process."""
    seconds = RACE_OPENING_SECONDS if request.workers > 1 else STALL_SECONDS
    if request.executor is not None:
        seconds = SHORTEST_OPENING_SECONDS
    clock = job.clock
    end = 0.0 if job.is_eager else clock.elapsed() + seconds
    look_at = clock.elapsed() + OPENING_SECONDS if invites_outsiders else math.inf
    while not standing.is_settled() and (
        clock.elapsed() < end
        or (clock.remaining() < OPENING_SECONDS and not job.is_eager)
        # Advice decides which solution comes first.
        or (job.flat.advice and standing.best is None)
    ):
        yield own.search(None, -math.inf, 0.0)
        if look_at <= clock.elapsed() < end and not standing.is_settled():
            look_at = math.inf
            if _suits_highs(own, job):
                end = 0.0


def _suits_highs(own: Member, job: Job) -> bool:
    from unanim.backends.support.linearity import is_mostly_linear

    has_cost = job.flat.objective is not None
    return has_cost and not own.optimiser.has_expert() and is_mostly_linear(job.flat)


def _finite(bound: float) -> int | None:
    return bound if isinstance(bound, int) else None
