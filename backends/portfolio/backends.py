"""The back ends `native` and `auto`, which put engines, CP-SAT and HiGHS side by side."""

from typing import Any

from unanim.backend import Backend, Events, Goal, Request, Session
from unanim.backends.native import NativeBackend
from unanim.backends.native.runs import within_limits
from unanim.backends.native.translation import settings_of
from unanim.backends.portfolio.job import Job
from unanim.backends.portfolio.racing.race import race
from unanim.errors import BackendError
from unanim.flat import FlatModel
from unanim.parallel.resources import default_workers
from unanim.solving.textbook_options import is_textbook
from unanim.support.clock import Clock


class NativePortfolio(Backend):
    """One native engine for each worker. What cannot be shared, one engine does alone."""

    kinds = NativeBackend.kinds
    offers_cores = True
    takes_executor = True
    includes_outsiders = False

    def __init__(self, variant: str = "") -> None:
        super().__init__(variant)
        self._engine = NativeBackend(variant)

    def version(self) -> str:
        return self._engine.version()

    def narrow(self, *arguments: Any) -> None:
        self._engine.narrow(*arguments)

    def relax(self, *arguments: Any) -> Any:
        return self._engine.relax(*arguments)

    def session(self, flat: FlatModel, request: Request) -> Session:
        return self._engine.session(flat, request)

    def for_reals(self) -> Backend:
        return self._engine.for_reals()

    def run(self, flat: FlatModel, request: Request) -> Events:
        has_cores = request.workers > 1 or request.executor is not None
        with_outsiders = self.includes_outsiders and "learning" not in request.options
        if request.goal is Goal.SOLVE:
            is_shared = has_cores or with_outsiders
        else:
            # Advice decides the order of a listing.
            is_shared = has_cores and not (request.goal is Goal.ENUMERATE and flat.advice)
        if not is_shared or is_textbook(request.options) or _has_user_code(flat):
            return self._engine.run(flat, request)
        return _shared(flat, request, with_outsiders)


class AutoBackend(NativePortfolio):
    """Native search first; for a model that takes longer, every core, and outside solvers."""

    includes_outsiders = True

    def __init__(self, variant: str = "") -> None:
        super().__init__(variant)
        if variant:
            raise BackendError(f"the auto back end has no variant {variant!r}")

    def default_workers(self) -> int:
        return default_workers()


def _has_user_code(flat: FlatModel) -> bool:
    """A user's propagator may have effects that belong in the user's process."""
    return any(row.kind == "custom" for row in flat.rows)


def _shared(flat: FlatModel, request: Request, with_outsiders: bool) -> Events:
    settings, clock = settings_of(request), Clock(request.deadline)
    chosen = settings.learning, settings.is_eager, request.seed
    job = Job(flat, *chosen, request.hint, request.distinct_on, clock)
    with within_limits():
        if request.goal is Goal.SOLVE:
            yield from race(job, request, with_outsiders)
        else:
            from unanim.backends.portfolio.splitting import split

            yield from split(job, request)
