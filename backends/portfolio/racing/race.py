"""Searches side by side that share solutions and bounds, until the first proof."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from unanim.backend import Events, Finished, Found, Request
from unanim.backends.portfolio.brief import Brief
from unanim.backends.portfolio.pacing import (
    OPENING_SECONDS,
    RACE_OPENING_SECONDS,
    SHORTEST_OPENING_SECONDS,
    STALL_SECONDS,
)
from unanim.backends.portfolio.racing.ledger import Claim, Ledger
from unanim.backends.portfolio.racing.member import Member
from unanim.support.clock import OutOfTimeError


def race(brief: Brief, request: Request, invites_cpsat: bool) -> Events:
    ledger, own, stats = Ledger(), Member(brief), Counter[str]()
    notes: dict[str, int | float | str] = {}
    declared = brief.flat.declared

    def summary() -> dict[str, int | float | str]:
        stats.update(own.new_stats())
        if ledger.best is not None:
            notes["found_by"] = ledger.found_by
        is_proven = ledger.best is None or brief.flat.objective is not None
        if ledger.is_settled() and is_proven:
            notes["proved_by"] = ledger.bounded_by
        return {**stats, **notes}

    request.progress.bound = lambda: _finite(ledger.bound)
    request.progress.stats = summary
    with suppress(OutOfTimeError), ExitStack() as stack:
        claims = _opening(own, ledger, brief, request)
        for has_team in (False, True):
            for claim in claims:
                if ledger.enter(claim) and ledger.best is not None:
                    yield Found([ledger.best.values[:declared]], _finite(ledger.bound))
            if has_team or ledger.is_settled():
                break
            # Most runs end before this, and are spared the imports.
            from unanim.backends.portfolio.racing.team import Team

            team = Team(brief, request, own, ledger, invites_cpsat)
            stack.callback(team.close)
            stats, notes, claims = team.stats, team.notes, team.claims()
    yield Finished(ledger.is_settled(), _finite(ledger.bound), stats=summary())


def _opening(own: Member, ledger: Ledger, brief: Brief, request: Request) -> Iterator[Claim]:
    """The plain engine, alone in the calling process."""
    seconds = RACE_OPENING_SECONDS if request.workers > 1 else STALL_SECONDS
    if request.executor is not None:
        seconds = SHORTEST_OPENING_SECONDS
    clock = brief.clock
    end = clock.elapsed() + seconds
    while not ledger.is_settled() and (
        clock.elapsed() < end
        or clock.remaining() < OPENING_SECONDS
        # Advice decides which solution comes first.
        or (brief.flat.advice and ledger.best is None)
    ):
        yield own.search(None, -math.inf, 0.0)


def _finite(bound: float) -> int | None:
    return bound if isinstance(bound, int) else None
