"""Core-guided search as a worker."""

from collections.abc import Iterator
from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.load import loading_work
from unanim.native.presolve.costs import underestimate
from unanim.native.solving.cores.oll import CoreGuided, fits_sums
from unanim.native.solving.incumbent import Incumbent
from unanim.native.solving.worker import Worker

CORE_DELAY: Final = 2e7
"""The work that a search of share 1 does before this worker's first turn."""
FIRST_SHARE: Final = 0.25
MAX_SHARE: Final = 2.0
MIN_SHARE: Final = 1 / 64
SHARE_PER_PROGRESS: Final = 10.0
"""The share for each part of the gap that was closed since the last review."""
FIRST_REVIEW: Final = 1 << 20
FEWEST_TERMS: Final = 3


@final
class CoreWorker(Worker):
    """Its share is reviewed whenever its work has doubled, and follows how far it has raised the
    bound. It retires if it has never raised it by the time that its share is the least.
    """

    def __init__(self) -> None:
        super().__init__(FIRST_SHARE)
        self.search: CoreGuided | None = None
        self.steps: Iterator[None] | None = None
        self.review_due: i64 = FIRST_REVIEW
        self.gained = 0
        """How far it has raised the incumbent's bound since the last review."""
        self.has_helped = False

    def step(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search
        steps = self.steps
        if search is None or steps is None:
            self._load(incumbent)
            return
        start = search.domains.work
        bound = incumbent.bound
        improvements = incumbent.improvements
        for _ in steps:
            if search.domains.work >= start + work or incumbent.improvements > improvements:
                break
        else:
            self._retire()
        self.spent += search.domains.work - start
        self.gained += incumbent.bound - bound
        if self.share > 0 and self.spent >= self.review_due:
            self._review(incumbent)

    def _load(self, incumbent: Incumbent) -> None:
        self.spent += loading_work(incumbent.problem)
        costs, constant = underestimate(incumbent.problem, True)
        if len(costs) < FEWEST_TERMS or not fits_sums(incumbent, costs):
            self.share = 0.0
            return
        search = self.search = CoreGuided(incumbent, costs, constant)
        self.steps = search.steps()
        self.review_due += 2 * self.spent

    def _review(self, incumbent: Incumbent) -> None:
        gap = incumbent.objective - incumbent.bound + self.gained
        earned = SHARE_PER_PROGRESS * float(self.gained) / float(max(gap, 1))
        if self.gained > 0:
            self.has_helped = True
            earned = max(earned, FIRST_SHARE / 2)
        self.share = max(min(earned, MAX_SHARE), self.share / 2)
        self.gained = 0
        self.review_due = 2 * self.spent
        if self.share < MIN_SHARE and self.has_helped:
            self.share = MIN_SHARE
        elif self.share < MIN_SHARE:
            self._retire()

    def _retire(self) -> None:
        self.share = 0.0
        self.search = None
        self.steps = None
