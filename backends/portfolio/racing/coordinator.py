"""Gives the cores to a portfolio's members, once the opening has not been enough."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from time import monotonic

from unanim.backend import Request
from unanim.backends.native.counters import Counts, add_worker
from unanim.backends.portfolio.bundles import take_bundle
from unanim.backends.portfolio.job import Job
from unanim.backends.portfolio.pacing import (
    POLL_SECONDS,
    QUEUED_TASKS,
    task_seconds,
)
from unanim.backends.portfolio.racing.cpsat_member import NAME, CpSatMember
from unanim.backends.portfolio.racing.member import Member, Report, Turn
from unanim.backends.portfolio.racing.standing import Standing, Update
from unanim.errors import BackendError, TimeLimitError, UnsupportedError
from unanim.native.solving.parts import Part
from unanim.native.workers.portfolio import outside_cores, outside_share, shares_proof
from unanim.parallel.isolation.process import Lost
from unanim.parallel.opening import open_pool
from unanim.parallel.pool import Pool
from unanim.support.clock import OutOfTimeError

SHIFT_SECONDS = 0.2
"""On a core that it shares, CP-SAT runs for about so long at a time."""
LEAST_USEFUL_SECONDS = 0.7
"""With less time left, CP-SAT would do little more than start."""
OWN_TURN_SECONDS = 0.02
SEARCH_EVERY = 8
"""While the members share a proof, one turn in so many still looks for better solutions."""


class Coordinator:
    """The calling process is a member too, unless it has a cluster to keep busy."""

    def __init__(
        self, job: Job, request: Request, own: Member, standing: Standing, invites_cpsat: bool
    ) -> None:
        self.counts = Counts()
        self.notes: dict[str, object] = {}
        self._job = job
        self._own = own
        self._log = request.log or (lambda _: None)
        self._standing = standing
        self._executor = request.executor
        self._source = request.source if invites_cpsat and find_spec("ortools") else None
        self._helpers = job.affordable(request.workers - 1)
        """The cores beside the caller's."""
        if not job.affordable(1):
            self._source = None
        self._pool: Pool[Turn, Report] | None = None
        self._has_lost_pool = False
        self._cpsat: CpSatMember | None = None
        self._cpsat_cores = 0
        self._cpsat_credit = 0.0
        """The seconds that CP-SAT has been granted."""
        self._last_look = monotonic()
        self._has_expert = own.optimiser.has_expert()
        self._pace = own.optimiser.proof_pace()
        self._remote_paces: dict[str, float] = {}
        self._bundles: list[list[Part]] | None = None
        """The parts of a shared proof that nobody is working on."""
        self._proving = 0
        """The turns with parts that are under way."""
        self._turns = 0

    def updates(self) -> Iterator[Update]:
        """The caller enters each one in the standing before it asks for the next."""
        standing = self._standing
        while not standing.is_settled():
            self._job.clock.check()
            self._direct_cpsat()
            taken = self._cpsat_cores if self._cpsat and self._cpsat.is_running else 0
            is_remote = self._executor is not None and not self._has_lost_pool
            wait = 0.0
            self._feed_pool(max(self._helpers - taken, 0))
            if is_remote or taken > self._helpers:
                wait = POLL_SECONDS
            else:
                yield self._take(*self._own_turn())
            yield from self._hear_pool(wait if is_remote else 0.0)
            yield from self._hear_cpsat(0.0 if is_remote else wait)
            if self._bundles == [] and not self._proving:
                yield Update("native, in subproblems", None, standing.cost)

    def close(self) -> None:
        try:
            if self._pool is not None:
                self._pool.close()
        finally:
            self._dismiss_cpsat()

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

    def _cpsat_share(self) -> float:
        if self._executor is not None:
            return 1.0
        standing, has_expert = self._standing, self._has_expert or self._suits_splitting()
        stalled = monotonic() - standing.last_progress
        return outside_share(self._helpers + 1, has_expert, standing.found_by == NAME, stalled)

    def _direct_cpsat(self) -> None:
        if self._source is None:
            return
        share, now, cpsat = self._cpsat_share(), monotonic(), self._cpsat
        self._cpsat_credit += share * (now - self._last_look)
        self._last_look = now
        credit = self._cpsat_credit - (cpsat.seconds if cpsat else 0.0)
        is_due = share == 1 or credit > (0 if cpsat and cpsat.is_running else SHIFT_SECONDS)
        try:
            if cpsat is None and is_due and self._job.clock.remaining() > LEAST_USEFUL_SECONDS:
                self._cpsat_cores = max(1, outside_cores(self._helpers + 1, self._has_expert))
                self._log(f"CP-SAT joins, on {self._cpsat_cores} of the cores")
                cpsat = self._cpsat = CpSatMember(self._job, self._source, self._cpsat_cores)
            if cpsat is not None and is_due:
                cpsat.run(self._standing.best)
            elif cpsat is not None:
                cpsat.suspend()
        except TimeLimitError:
            self._dismiss_cpsat()
        except (UnsupportedError, OSError) as error:
            self._note_loss(NAME, Lost(f"declined: {error}"))
            self._dismiss_cpsat()

    def _hear_cpsat(self, wait: float) -> Iterator[Update]:
        standing = self._standing
        try:
            while self._cpsat is not None and (update := self._cpsat.hear(wait)) is not None:
                wait = 0.0
                is_better = update.solution is not None and update.solution.cost < standing.cost
                add_worker(self.counts, NAME, 0.0, is_better, update.bound > standing.bound)
                if self._cpsat.is_finished:
                    self._dismiss_cpsat()
                yield update
        except Lost as loss:
            self._note_loss(NAME, loss)
            self._dismiss_cpsat()

    def _dismiss_cpsat(self) -> None:
        if self._cpsat is not None:
            self._cpsat.close()
            self.notes["cpsat_s"] = self._cpsat.seconds
            add_worker(self.counts, NAME, self._cpsat.seconds, 0, 0)
        self._cpsat = self._source = None

    def _note_loss(self, member: str, loss: Lost) -> None:
        earlier = f"{self.notes['lost']}; " if "lost" in self.notes else ""
        self.notes["lost"] = f"{earlier}{member} {loss}"
        self._log(f"{member} {loss}")
