"""Gives the cores to a portfolio's members, once the opening has not been enough."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from time import monotonic

from unanim.backend import Request
from unanim.backends.portfolio.brief import Brief
from unanim.backends.portfolio.bundles import take_bundle
from unanim.backends.portfolio.pacing import (
    POLL_SECONDS,
    QUEUED_TASKS,
    STALL_SECONDS,
    task_seconds,
)
from unanim.backends.portfolio.racing.guest import NAME, Guest
from unanim.backends.portfolio.racing.ledger import Claim, Ledger
from unanim.backends.portfolio.racing.member import Member, Report, Turn
from unanim.errors import BackendError, TimeLimitError, UnsupportedError
from unanim.harness.isolation.process import Lost
from unanim.native.solving.parts import Part
from unanim.parallel.pool import Pool, open_pool
from unanim.support.clock import OutOfTimeError

EXPERT_STALL_SECONDS = 4.0
"""How long native search may stall on a model that it is made for."""
# CP-SAT's part of the time on a core that it has to share.
LARGE_SHARE = 0.75
EVEN_SHARE = 0.5
SMALL_SHARE = 0.1
SHIFT_SECONDS = 0.2
LEAST_USEFUL_SECONDS = 0.7
"""With less time left, CP-SAT would do little more than start."""
OWN_TURN_SECONDS = 0.02
USEFUL_PACE = 0.05
"""Divided by the cores, the pace of depth-first search from which they share its proof."""
LEAST_USEFUL_PACE = 0.002
SEARCH_EVERY = 8
"""While the members share a proof, one turn in so many still looks for better solutions."""


class Team:
    """The calling process is a member too, unless it has a cluster to keep busy."""

    def __init__(
        self, brief: Brief, request: Request, own: Member, ledger: Ledger, invites_cpsat: bool
    ) -> None:
        self.stats = Counter[str]()
        self.notes: dict[str, int | float | str] = {}
        self._brief = brief
        self._own = own
        self._ledger = ledger
        self._executor = request.executor
        self._source = request.source if invites_cpsat and find_spec("ortools") else None
        self._helpers = brief.affordable(request.workers - 1)
        """The cores beside the caller's."""
        if not brief.affordable(1):
            self._source = None
        self._pool: Pool[Turn, Report] | None = None
        self._has_lost_pool = False
        self._guest: Guest | None = None
        self._guest_cores = 0
        self._guest_credit = 0.0
        """The seconds that CP-SAT has been granted."""
        self._last_look = monotonic()
        self._has_expert = own.optimiser.has_expert
        self._pace = own.pace()
        self._remote_paces: dict[str, float] = {}
        self._bundles: list[list[Part]] | None = None
        """The parts of a shared proof that nobody is working on."""
        self._proving = 0
        """The turns with parts that are under way."""
        self._turns = 0

    def claims(self) -> Iterator[Claim]:
        """The caller enters each one in the ledger before it asks for the next."""
        ledger = self._ledger
        while not ledger.is_settled():
            self._brief.clock.check()
            self._direct_guest()
            taken = self._guest_cores if self._guest and self._guest.is_running else 0
            is_remote = self._executor is not None and not self._has_lost_pool
            wait = 0.0
            self._feed_pool(max(self._helpers - taken, 0))
            if is_remote or taken > self._helpers:
                wait = POLL_SECONDS
            else:
                yield self._take(*self._own_turn())
            yield from self._hear_pool(wait if is_remote else 0.0)
            yield from self._hear_guest(0.0 if is_remote else wait)
            if self._bundles == [] and not self._proving:
                yield Claim("native, in subproblems", None, ledger.cost)

    def close(self) -> None:
        try:
            if self._pool is not None:
                self._pool.close()
        finally:
            self._dismiss_guest()

    def _own_turn(self) -> tuple[Turn, Report]:
        # Alone with its search, it reports each solution as it comes.
        turn = self._next_turn(OWN_TURN_SECONDS if self._bundles is not None else 0.0, 1)
        report = self._own(turn)
        if turn.parts is None:
            self._pace = report.pace
        return turn, report

    def _next_turn(self, seconds: float, takers: int) -> Turn:
        parts = None
        self._turns += 1
        if self._suits_splitting() and (self._helpers or self._executor is not None):
            if self._bundles is None:
                self._bundles = [[self._own.prover.whole]]
            if self._bundles and self._turns % SEARCH_EVERY:
                parts = take_bundle(self._bundles, takers)
                self._proving += 1
        return Turn(seconds, self._ledger.best, self._ledger.bound, parts)

    def _suits_splitting(self) -> bool:
        cores = self._helpers + 1
        if self._executor is not None and self._pool is not None:
            cores = max(self._pool.size, 1)
        return self._pace >= max(USEFUL_PACE / cores, LEAST_USEFUL_PACE)

    def _take(self, turn: Turn, report: Report) -> Claim:
        self.stats.update(report.stats)
        self._has_expert |= report.has_expert
        self._return_parts(turn, report.parts)
        return report.claim

    def _return_parts(self, turn: Turn, parts: list[Part] | None) -> None:
        if turn.parts is not None and self._bundles is not None:
            self._proving -= 1
            self._bundles += [parts] if parts else []

    def _feed_pool(self, processes: int) -> None:
        is_wanted = processes > 0 or self._executor is not None
        if self._has_lost_pool or (self._pool is None and not is_wanted):
            return
        if self._pool is None:
            start = partial(Member, self._brief, has_caller=self._executor is None)
            self._pool = open_pool(start, self._executor, is_bare=True, may_fork=True)
        pool = self._pool
        try:
            pool.employ(processes)
        except Lost as loss:
            self._abandon_pool(pool, loss)
            return
        while (room := QUEUED_TASKS * pool.size - pool.busy) > 0:
            pool.submit(self._next_turn(task_seconds(pool, self._executor), room + 1))

    def _hear_pool(self, wait: float) -> Iterator[Claim]:
        try:
            while self._pool is not None and (done := self._pool.collect(wait)) is not None:
                wait = 0.0
                turn, report = done
                if self._executor is not None and turn.parts is None:
                    self._remote_paces[report.claim.member] = report.pace
                    self._pace = max(self._remote_paces.values())
                yield self._take(turn, report)
        except (OutOfTimeError, BackendError):
            raise
        except Exception as error:
            assert self._pool is not None
            loss = error if isinstance(error, Lost) else Lost(f"failed ({error!r})")
            self._abandon_pool(self._pool, loss)

    def _abandon_pool(self, pool: Pool[Turn, Report], loss: Lost) -> None:
        for turn in pool.tasks:
            self._return_parts(turn, turn.parts)
        pool.close()
        self._pool, self._has_lost_pool = None, True
        self._note_loss("a native member", loss)

    def _guest_share(self) -> float:
        is_expert = self._has_expert or self._suits_splitting()
        cores = self._helpers + 1
        if self._executor is not None or cores >= (4 if is_expert else 2):
            return 1.0
        stalled = monotonic() - self._ledger.last_progress
        if self._ledger.found_by == NAME:
            return EVEN_SHARE if is_expert and cores == 1 else LARGE_SHARE
        if stalled < (EXPERT_STALL_SECONDS if is_expert else STALL_SECONDS):
            return 0.0
        return SMALL_SHARE if is_expert and cores == 1 else EVEN_SHARE

    def _direct_guest(self) -> None:
        if self._source is None:
            return
        share, now, guest = self._guest_share(), monotonic(), self._guest
        self._guest_credit += share * (now - self._last_look)
        self._last_look = now
        credit = self._guest_credit - (guest.seconds if guest else 0.0)
        is_due = share == 1 or credit > (0 if guest and guest.is_running else SHIFT_SECONDS)
        try:
            if guest is None and is_due and self._brief.clock.remaining() > LEAST_USEFUL_SECONDS:
                cores = self._helpers + 1
                self._guest_cores = max(1, cores // (4 if self._has_expert else 2))
                guest = self._guest = Guest(self._brief, self._source, self._guest_cores)
            if guest is not None and is_due:
                guest.run(self._ledger.best)
            elif guest is not None:
                guest.suspend()
        except TimeLimitError:
            self._dismiss_guest()
        except (UnsupportedError, OSError) as error:
            self._note_loss(NAME, Lost(f"declined: {error}"))
            self._dismiss_guest()

    def _hear_guest(self, wait: float) -> Iterator[Claim]:
        try:
            while self._guest is not None and (claim := self._guest.hear(wait)) is not None:
                wait = 0.0
                if self._guest.is_finished:
                    self._dismiss_guest()
                yield claim
        except Lost as loss:
            self._note_loss(NAME, loss)
            self._dismiss_guest()

    def _dismiss_guest(self) -> None:
        if self._guest is not None:
            self._guest.close()
            self.notes["cpsat_s"] = self._guest.seconds
        self._guest = self._source = None

    def _note_loss(self, member: str, loss: Lost) -> None:
        earlier = f"{self.notes['lost']}; " if "lost" in self.notes else ""
        self.notes["lost"] = f"{earlier}{member} {loss}"
