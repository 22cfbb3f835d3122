"""Starts, suspends and resumes an outside solver, so that it runs for its share of the time."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from time import monotonic

from unanim.backend import Log, Source
from unanim.backends.native.counters import Counts, add_worker
from unanim.backends.portfolio.job import Job
from unanim.backends.portfolio.racing.outsider import Outsider
from unanim.backends.portfolio.racing.standing import Standing, Update
from unanim.errors import TimeLimitError, UnsupportedError
from unanim.parallel.isolation.process import Lost

SHIFT_SECONDS = 0.2
"""On a core that it shares, it runs for at least so long at a time."""
LEAST_USEFUL_SECONDS = 0.7
"""With less time left, it would do little more than start."""


class Seat:
    """Without a source it stays empty."""

    def __init__(
        self,
        kind: type[Outsider],
        job: Job,
        source: Source | None,
        standing: Standing,
        counts: Counts,
        log: Log,
        note_loss: Callable[[str, Lost], None],
    ) -> None:
        self.name = kind.name
        self.seconds: float | None = None
        """How long the solver ran, once it has been dismissed."""
        self.credit = 0.0
        """The seconds that it has been granted."""
        self._kind = kind
        self._job = job
        self._source = source if source is not None and find_spec(kind.library) else None
        self._standing = standing
        self._counts = counts
        self._log = log
        self._note_loss = note_loss
        self._member: Outsider | None = None
        self._last_look = monotonic()

    @property
    def is_open(self) -> bool:
        return self._source is not None

    @property
    def cores_taken(self) -> int:
        return self._member.workers if self._member and self._member.is_running else 0

    def direct(self, share: float, cores: int = 1, must_wait: bool = False) -> None:
        """While it must wait, it earns no time either."""
        if self._source is None:
            return
        now, member = monotonic(), self._member
        self.credit += 0.0 if must_wait else share * (now - self._last_look)
        self._last_look = now
        left = self.credit - (member.seconds if member else 0.0)
        is_due = not must_wait and (share == 1 or left > (0 if self.cores_taken else SHIFT_SECONDS))
        try:
            if member is None and is_due and self._job.clock.remaining() > LEAST_USEFUL_SECONDS:
                self._log(f"{self._kind.title} joins, on {cores} of the cores")
                member = self._member = self._kind(self._job, self._source, cores)
            if member is not None and is_due:
                member.run(self._standing.best)
            elif member is not None:
                member.suspend()
        except TimeLimitError:
            self.dismiss()
        except (UnsupportedError, OSError) as error:
            self._note_loss(self.name, Lost(f"declined: {error}"))
            self.dismiss()

    def hear(self, wait: float) -> Iterator[Update]:
        standing = self._standing
        try:
            while self._member is not None and (update := self._member.hear(wait)) is not None:
                wait = 0.0
                is_better = update.solution is not None and update.solution.cost < standing.cost
                add_worker(self._counts, self.name, 0.0, is_better, update.bound > standing.bound)
                if self._member.is_finished:
                    self.dismiss()
                yield update
        except Lost as loss:
            self._note_loss(self.name, loss)
            self.dismiss()

    def dismiss(self) -> None:
        if self._member is not None:
            self._member.close()
            self.seconds = self._member.seconds
            add_worker(self._counts, self.name, self.seconds, 0, 0)
        self._member = self._source = None
