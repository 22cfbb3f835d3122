"""Core-guided search as a worker."""

from collections.abc import Iterator
from typing import Final, final

from mypy_extensions import i64

from unanim.native.analysis.costs import underestimate
from unanim.native.loading.load import loading_work
from unanim.native.solving.cores.oll import CoreGuided, fits_sums
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.worker import Worker

CORE_DELAY: Final = 1e7
"""The work that a search of share 1 does before this worker's first turn."""
FIRST_SHARE: Final = 0.5
LEADING_SHARE: Final = 1.0
MAX_SHARE: Final = 4.0
MIN_SHARE: Final = 1 / 64
SHARE_PER_PROGRESS: Final = 30.0
"""The share for each part of the gap that was closed since the last review."""
CATCHING_UP: Final = 3
"""Behind the best bound, progress counts if so many times as much would draw level."""
FIRST_REVIEW: Final = 1 << 20
WORK_PER_VARIABLE: Final = 100
FEWEST_TERMS: Final = 3
TIGHT: Final = 0.03
LATE_START: Final = 1 << 28
"""The work that it lets pass while others have left only a `TIGHT` part of the gap."""


def _is_tight(incumbent: Incumbent) -> bool:
    least = incumbent.problem.objective_range()[0]
    gap = incumbent.objective - incumbent.bound
    return incumbent.solution is not None and gap <= TIGHT * (incumbent.objective - least)


@final
class CoreWorker(Worker):
    """Its share is reviewed whenever its work has doubled, and follows the rise of its bound.

    It retires if its share dwindles before it has ever had the best bound.
    """

    def __init__(self) -> None:
        super().__init__(FIRST_SHARE)
        self.search: CoreGuided | None = None
        self.steps: Iterator[None] | None = None
        self.review_due: i64 = FIRST_REVIEW
        self.reviewed_bound = 0
        self.has_led = False
        self.idled: i64 = 0

    def step(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search
        steps = self.steps
        if search is None or steps is None:
            if self.spent < LATE_START and _is_tight(incumbent):
                self.spent += LATE_START // 16
            else:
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
        self.has_led = self.has_led or incumbent.bound > bound
        if self.share > 0 and self.spent >= self.review_due:
            self._review(incumbent, search.bound)

    def _load(self, incumbent: Incumbent) -> None:
        self.idled = self.spent
        self.spent += loading_work(incumbent.problem)
        costs, constant = underestimate(incumbent.problem, incumbent.settings, True)
        if len(costs) < FEWEST_TERMS or not fits_sums(incumbent, costs):
            self.share = 0.0
            return
        search = self.search = CoreGuided(incumbent, costs, constant)
        self.steps = search.steps()
        self.reviewed_bound = search.bound
        self.spent += WORK_PER_VARIABLE * len(search.domains.roles)
        self.review_due += 2 * self.spent - self.idled

    def _review(self, incumbent: Incumbent, bound: int) -> None:
        gain = bound - self.reviewed_bound
        deficit = incumbent.bound - bound
        earned = 0.0
        if gain > 0 and deficit <= 0:
            progress = float(gain) / float(max(incumbent.objective - self.reviewed_bound, 1))
            earned = max(LEADING_SHARE, min(SHARE_PER_PROGRESS * progress, MAX_SHARE))
        elif gain > 0 and deficit <= CATCHING_UP * gain:
            earned = FIRST_SHARE
        self.share = max(earned, self.share / 2)
        self.reviewed_bound = bound
        self.review_due = 2 * self.spent - self.idled
        if self.share < MIN_SHARE and self.has_led:
            self.share = MIN_SHARE
        elif self.share < MIN_SHARE:
            self._retire()

    def _retire(self) -> None:
        self.share = 0.0
        self.search = None
        self.steps = None
