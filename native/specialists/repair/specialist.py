"""Repair as a worker."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.load import loading_work
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.specialists.repair.network import FREE, Network
from unanim.native.specialists.repair.reading import Reader, is_readable
from unanim.native.specialists.repair.search import Repair
from unanim.native.support.buffers import integers
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import LOCAL
from unanim.native.workers.worker import Specialist

READING_COST: Final = 4
"""In loads of the problem."""
HANDING_PAUSE: Final = 4
"""Handing in a solution costs a load, so the next waits for the work of so many."""
PATIENCE: Final = 1 << 22
PATIENCE_PER_TERM: Final = 200
PATIENCES: Final = (10, 1000, 100)


@final
class RepairSearch(Specialist):
    """A run that has long brought nothing gives way to a longer one with another patience."""

    def __init__(self) -> None:
        super().__init__("repair", LOCAL, PATIENCE)
        self.network: Network | None = None
        self.search: Repair | None = None
        self.runs: i64 = 0
        self.idle_in_run: i64 = 0
        self.fewest_broken: i64 = FREE
        self.best: list[int] = []
        self.objective = FREE
        self.next_offer: i64 = 0

    def step(self, incumbent: Incumbent, work: i64) -> None:
        problem = incumbent.problem
        network = self.network
        if network is not None:
            self._search(network, incumbent, work)
        elif is_readable(problem, incumbent.settings):
            self.network = Reader(problem, incumbent.settings).read()
            self.spent += READING_COST * loading_work(problem)
        else:
            self.is_retired = True

    def _search(self, network: Network, incumbent: Incumbent, work: i64) -> None:
        problem = incumbent.problem
        patience = PATIENCE + PATIENCE_PER_TERM * network.size
        search = self.search
        before = i64(0) if search is None else search.assignment.work
        if search is None or self.idle_in_run > patience * (1 + self.runs):
            search = self.search = self._start(network, incumbent)
            before = 0
        fewest_broken = search.fewest_broken
        objective = self.objective
        if problem.objective and incumbent.solution is not None:
            search.demand_below(min(incumbent.objective, self.objective))
        while search.run(before + work):
            self.best = list(search.assignment.values)
            self.objective = problem.objective_of(self.best)
            search.assignment.work += 2 * len(self.best)
            if not problem.objective:
                break
            search.demand_below(self.objective)
        used = search.assignment.work - before
        self.spent += used
        self.idle_in_run += used
        is_hopeful = incumbent.solution is None
        if self.objective < objective or (is_hopeful and search.fewest_broken < fewest_broken):
            self.idle_in_run = 0
        if self.objective < objective or (is_hopeful and search.fewest_broken < self.fewest_broken):
            self.fewest_broken = search.fewest_broken
            self.note_progress()
        self.patience = patience
        if self.objective < min(incumbent.objective, FREE) and self.spent >= self.next_offer:
            self.next_offer = self.spent + HANDING_PAUSE * loading_work(problem)
            if not incumbent.offer(dict(enumerate(self.best))):
                self.is_retired = True

    def _start(self, network: Network, incumbent: Incumbent) -> Repair:
        random = Random(incumbent.settings.seed + int(self.spent))
        values = integers(incumbent.solution or incumbent.problem.lower)
        patience = PATIENCES[self.runs % len(PATIENCES)]
        self.runs += 1
        self.idle_in_run = 0
        return Repair(network, values, random, patience)


def find_repair(problem: Problem, settings: Settings) -> list[Specialist]:
    return [RepairSearch()]
