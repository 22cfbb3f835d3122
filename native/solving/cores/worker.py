"""Core-guided search as a worker."""

from collections.abc import Iterator
from typing import Final, final

from mypy_extensions import i64

from unanim.native.analysis.costs import underestimate
from unanim.native.loading.load import loading_work
from unanim.native.solving.cores.oll import CoreGuided, fits_sums
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import CORES
from unanim.native.workers.worker import Worker

PATIENCE: Final = 1 << 20
CATCHING_UP: Final = 3
"""Cores whose bound trails the best make progress if they would draw level within this many
doublings of their work."""
CLOSING: Final = 16
"""They make none unless so many times their recent rise would close the gap."""
WORK_PER_VARIABLE: Final = 100
FEWEST_TERMS: Final = 3


@final
class CoreWorker(Worker):
    """Its bound often rises in rare leaps, so one counts if it leads or is catching up."""

    def __init__(self) -> None:
        super().__init__("cores", CORES, PATIENCE)
        self.search: CoreGuided | None = None
        self.steps: Iterator[None] | None = None
        self.review_due: i64 = 0
        self.reviewed_bound = 0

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
            self.is_retired = True
            self.search = self.steps = None
        self.spent += search.domains.work - start
        rise = incumbent.bound - self.reviewed_bound
        if incumbent.bound > bound and _is_closing(incumbent, rise):
            self.note_progress()
        if self.spent >= self.review_due:
            gain = search.bound - self.reviewed_bound
            is_catching_up = gain > 0 and incumbent.bound - search.bound <= CATCHING_UP * gain
            if is_catching_up and _is_closing(incumbent, gain):
                self.note_progress()
            self.reviewed_bound = search.bound
            self.review_due = 2 * self.spent

    def _load(self, incumbent: Incumbent) -> None:
        self.spent += loading_work(incumbent.problem)
        costs, constant = underestimate(incumbent.problem, incumbent.settings, True)
        if len(costs) < FEWEST_TERMS or not fits_sums(incumbent, costs):
            self.is_retired = True
            return
        search = self.search = CoreGuided(incumbent, costs, constant)
        self.steps = search.steps()
        self.reviewed_bound = search.bound
        self.spent += WORK_PER_VARIABLE * len(search.domains.roles)
        self.review_due = PATIENCE + 2 * self.spent
        self.note_progress()


def _is_closing(incumbent: Incumbent, rise: int) -> bool:
    return incumbent.solution is None or CLOSING * rise >= incumbent.gap()
