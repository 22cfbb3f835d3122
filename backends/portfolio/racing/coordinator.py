"""Gives the cores to a portfolio's members, once the opening has not been enough."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from time import monotonic

from unanim.backend import Request
from unanim.backends.native.counters import Counts
from unanim.backends.portfolio.bundles import take_bundle
from unanim.backends.portfolio.job import Job
from unanim.backends.portfolio.pacing import (
    POLL_SECONDS,
    QUEUED_TASKS,
    task_seconds,
)
from unanim.backends.portfolio.racing.cpsat_member import CpSatMember
from unanim.backends.portfolio.racing.gains import MOST_SHARE, Gains
from unanim.backends.portfolio.racing.highs_member import HighsMember
from unanim.backends.portfolio.racing.member import Member, Report, Turn
from unanim.backends.portfolio.racing.seat import SHIFT_SECONDS, Seat
from unanim.backends.portfolio.racing.standing import Standing, Update
from unanim.backends.support.linearity import is_mostly_linear
from unanim.errors import BackendError
from unanim.native.solving.parts import Part
from unanim.native.workers.portfolio import outside_cores, outside_share, shares_proof
from unanim.parallel.isolation.process import Lost
from unanim.parallel.opening import open_pool
from unanim.parallel.pool import Pool
from unanim.support.clock import OutOfTimeError

OWN_TURN_SECONDS = 0.02
SEARCH_EVERY = 8
"""While the members share a proof, one turn in so many still looks for better solutions."""


class Coordinator:
    """The calling process is a member too, unless it has a cluster to keep busy."""

    def __init__(
        self, job: Job, request: Request, own: Member, standing: Standing, invites_outsiders: bool
    ) -> None:
        self.counts = Counts()
        self.notes: dict[str, object] = {}
        self._job = job
        self._own = own
        self._log = request.log or (lambda _: None)
        self._standing = standing
        self._executor = request.executor
        self._helpers = job.affordable(request.workers - 1)
        """The cores beside the caller's."""
        self._pool: Pool[Turn, Report] | None = None
        self._has_lost_pool = False
        self._has_expert = own.optimiser.has_expert()
        source = request.source if invites_outsiders and job.affordable(1) else None
        context = standing, self.counts, self._log, self._note_loss
        self._cpsat = Seat(CpSatMember, job, source, *context)
        is_linear = source is not None and is_mostly_linear(job.flat)
        self._highs = Seat(HighsMember, job, source if is_linear else None, *context)
        self._has_trial = job.flat.objective is not None and not self._has_expert
        if self._has_trial and self._helpers:
            self._highs.credit = SHIFT_SECONDS
        self._gains = Gains(self._has_trial, job.clock.remaining())
        self._last_progress = standing.last_progress
        """That of the members other than HiGHS."""
        self._pace = own.optimiser.proof_pace()
        self._remote_paces: dict[str, float] = {}
        self._bundles: list[list[Part]] | None = None
        """The parts of a shared proof that nobody is working on."""
        self._proving = 0
        """The turns with parts that are under way."""
        self._turns = 0

    def updates(self) -> Iterator[Update]:
        """The caller enters each one in the standing before it asks for the next."""
        for update in self._updates():
            is_highs = update.member == self._highs.name
            self._gains.note(update, self._standing, is_highs)
            before = self._standing.last_progress
            yield update
            if not is_highs and self._standing.last_progress > before:
                self._last_progress = self._standing.last_progress

    def _updates(self) -> Iterator[Update]:
        standing = self._standing
        while not standing.is_settled():
            self._job.clock.check()
            self._direct_outsiders()
            taken = self._cpsat.cores_taken + self._highs.cores_taken
            is_remote = self._executor is not None and not self._has_lost_pool
            wait = 0.0
            self._feed_pool(max(self._helpers - taken, 0))
            if is_remote or taken > self._helpers:
                wait = POLL_SECONDS
            else:
                yield self._take(*self._own_turn())
            yield from self._hear_pool(wait if is_remote else 0.0)
            for seat in (self._highs, self._cpsat):
                yield from seat.hear(wait if seat.cores_taken and not is_remote else 0.0)
            if self._bundles == [] and not self._proving:
                yield Update("native, in subproblems", None, standing.cost)

    def close(self) -> None:
        with ExitStack() as stack:
            for seat in (self._highs, self._cpsat):
                stack.callback(self._dismiss, seat)
            if self._pool is not None:
                self._pool.close()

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
        return Turn(seconds, self._standing.best, self._standing.bound, parts)

    def _suits_splitting(self) -> bool:
        if self._job.is_eager and self._job.seed % 2 == 1:
            return True
        cores = self._helpers + 1
        if self._executor is not None and self._pool is not None:
            cores = max(self._pool.size, 1)
        return shares_proof(self._pace, cores)

    def _take(self, turn: Turn, report: Report) -> Update:
        self.counts.update(report.counts)
        self._has_expert |= report.has_expert
        self._return_parts(turn, report.parts)
        return report.update

    def _return_parts(self, turn: Turn, parts: list[Part] | None) -> None:
        if turn.parts is not None and self._bundles is not None:
            self._proving -= 1
            self._bundles += [parts] if parts else []

    def _feed_pool(self, processes: int) -> None:
        is_wanted = processes > 0 or self._executor is not None
        if self._has_lost_pool or (self._pool is None and not is_wanted):
            return
        if self._pool is None:
            start = partial(Member, self._job, has_caller=self._executor is None)
            self._pool = open_pool(start, self._executor, is_bare=True, may_fork=True)
        pool = self._pool
        try:
            pool.employ(processes)
        except Lost as loss:
            self._abandon_pool(pool, loss)
            return
        while (room := QUEUED_TASKS * pool.size - pool.busy) > 0:
            pool.submit(self._next_turn(task_seconds(pool, self._executor), room + 1))

    def _hear_pool(self, wait: float) -> Iterator[Update]:
        try:
            while self._pool is not None and (done := self._pool.collect(wait)) is not None:
                wait = 0.0
                turn, report = done
                if self._executor is not None and turn.parts is None:
                    self._remote_paces[report.update.member] = report.pace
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

    def _direct_outsiders(self) -> None:
        """HiGHS has its share first. CP-SAT's is of the cores that are then left."""
        cores, highs = self._helpers + 1, self._highs
        has_expert = self._has_expert or self._suits_splitting()
        holds_best = self._standing.found_by == self._cpsat.name
        stalled = monotonic() - self._last_progress
        if self._executor is not None:
            highs.direct(1.0)
            self._cpsat.direct(1.0, max(1, outside_cores(cores, self._has_expert)))
            return
        if highs.is_open:
            share = self._gains.share(cores, highs.cores_taken > 0)
            if not self._has_trial and self._standing.found_by != highs.name:
                share = min(share, outside_share(cores, has_expert, False, stalled))
            highs.direct(share)
            if cores == 1 and self._has_trial:
                # The others may have had only this part of those seconds.
                stalled *= 1 - MOST_SHARE
        left = cores - highs.cores_taken
        share = outside_share(max(left, 1), has_expert, holds_best, stalled)
        self._cpsat.direct(share, max(1, outside_cores(left, self._has_expert)), must_wait=not left)

    def _dismiss(self, seat: Seat) -> None:
        seat.dismiss()
        if seat.seconds is not None:
            self.notes[f"{seat.name}_s"] = seat.seconds

    def _note_loss(self, member: str, loss: Lost) -> None:
        earlier = f"{self.notes['lost']}; " if "lost" in self.notes else ""
        self.notes["lost"] = f"{earlier}{member} {loss}"
        self._log(f"{member} {loss}")
