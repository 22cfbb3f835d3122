"""Decides whether a run of the native engine may be shared, and starts it."""

from unanim.backend import Events, Goal, Request
from unanim.backends.portfolio.brief import Brief
from unanim.backends.portfolio.racing.race import race
from unanim.flat import FlatModel
from unanim.native.settings import Settings
from unanim.support.clock import Clock


def shared_run(
    flat: FlatModel, request: Request, settings: Settings, invites_cpsat: bool
) -> Events | None:
    """The run's events, or None if it is for one engine alone."""
    # A user's propagator may have effects that belong in the user's process.
    if set(request.options) - {"learning"} or any(row.kind == "custom" for row in flat.rows):
        return None
    has_cores = request.workers > 1 or request.executor is not None
    invites_cpsat = invites_cpsat and not request.options
    clock = Clock(request.deadline)
    brief = Brief(flat, settings.learning, request.seed, request.hint, request.distinct_on, clock)
    if request.goal is Goal.SOLVE:
        return race(brief, request, invites_cpsat) if has_cores or invites_cpsat else None
    # Advice decides the order of a listing.
    if not has_cores or (request.goal is Goal.ENUMERATE and flat.advice):
        return None
    from unanim.backends.portfolio.splitting import Split

    return Split(brief, request).run()
