"""One native search of a portfolio. It takes turns, and keeps what it has learned between them."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from time import monotonic

from unanim.backends.native import problem_of, stats_of, take_step
from unanim.backends.portfolio.brief import Brief, without_advice
from unanim.backends.portfolio.racing.ledger import Claim, Solution
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import Settings
from unanim.native.solving.neighbourhoods.worker import NeighbourhoodWorker
from unanim.native.solving.optimiser import Optimiser
from unanim.native.solving.parts import Part
from unanim.native.solving.prover import Prover
from unanim.native.solving.tree_workers import MAX_SHARE, TreeWorker
from unanim.native.workers.worker import Specialist, Worker

LEANINGS = ("improving", "learning", "improving", "balanced")
"""Those of the members after the first, in turn. The first is the plain engine."""
SLIGHT = 0.05
ADOPTION_PAUSE = 10
"""Taking a solution loads the model, so a member searches so much longer before the next."""


@dataclass(frozen=True)
class Turn:
    """Search for about so long, knowing this. With `parts`, explore those, from the last."""

    seconds: float
    best: Solution | None
    bound: float
    parts: list[Part] | None = None


@dataclass
class Report:
    claim: Claim
    parts: list[Part] = field(default_factory=list)
    """What is left of the turn's parts."""
    stats: Counter[str] = field(default_factory=Counter)
    """The counts of this turn alone."""
    has_expert: bool = False
    pace: float = 0.0
    """The part of its open tree that depth-first search explored as its work last doubled."""


class Member:
    def __init__(self, brief: Brief, number: int = 0, has_caller: bool = True) -> None:
        """Without the calling process at work, the first of a pool takes its place."""
        number -= not has_caller
        self._brief = brief
        self._leaning = LEANINGS[(number - 1) % len(LEANINGS)] if number else "balanced"
        self._name = f"native {number + 1} ({self._leaning})" if number else "native"
        flat, hint = brief.flat, dict(brief.hint)
        if number % 2:
            flat = without_advice(flat)
        if number and (self._leaning == "learning" or flat.objective is None):
            # Learning search draws no random numbers, but starts from the hinted values.
            draw = random.Random(f"{brief.seed} {number}").randint
            hint = {v: draw(flat.lower[v], flat.upper[v]) for v in range(flat.declared)} | hint
        settings = Settings(brief.learning, brief.seed + 1000 * number, hint, brief.clock.check)
        self.optimiser = Optimiser(problem_of(flat), settings)
        if self._leaning != "balanced":
            self.optimiser.favour = self._favour
        self._offered = math.inf
        self._next_adoption = 0.0
        self._reported: dict[str, int] = {}

    def __call__(self, turn: Turn) -> Report:
        end = monotonic() + turn.seconds
        if turn.parts is not None:
            return self._prove(list(turn.parts), turn.best, end)
        claim = self.search(turn.best, turn.bound, end)
        return Report(claim, [], self.new_stats(), self.optimiser.has_expert, self.pace())

    def search(self, best: Solution | None, bound: float, end: float) -> Claim:
        """Take at least one step."""
        optimiser, incumbent = self.optimiser, self.optimiser.incumbent
        if best is not None and best.cost < min(incumbent.objective, self._offered):
            self._adopt(best)
        if bound > incumbent.bound:
            incumbent.raise_bound(int(bound))
        known = incumbent.improvements
        while not incumbent.is_proven():
            take_step(optimiser)
            if monotonic() >= end:
                break
        found = None
        if incumbent.improvements > known and incumbent.solution is not None:
            found = Solution(optimiser.merging.restore(incumbent.solution), incumbent.objective)
        is_infeasible = incumbent.is_proven() and incumbent.solution is None
        return Claim(self._name, found, math.inf if is_infeasible else incumbent.bound)

    def new_stats(self) -> Counter[str]:
        earlier, self._reported = self._reported, stats_of(self.optimiser.statistics)
        return Counter({key: total - earlier.get(key, 0) for key, total in self._reported.items()})

    def pace(self) -> float:
        """Zero if a specialist adds to the search, as that would be lost in subproblems."""
        pace = 0.0
        for worker in self.optimiser.workers:
            if isinstance(worker, Specialist) and worker.strengthens():
                return 0.0
            if isinstance(worker, TreeWorker) and isinstance(worker.search, DepthFirst):
                # A share above the usual most shows reasoning that learning would lack.
                pace = worker.search.pace() * (worker.share // MAX_SHARE)
        return pace

    def _adopt(self, solution: Solution) -> None:
        started = monotonic()
        if started >= self._next_adoption:
            self._offered = solution.cost
            self.optimiser.adopt(solution.values)
            self._next_adoption = started + ADOPTION_PAUSE * (monotonic() - started)

    def _favour(self, worker: Worker) -> float:
        is_learning = isinstance(worker, TreeWorker) and worker.learning
        if self._leaning == "learning":
            return 1.0 if is_learning else SLIGHT
        if self.optimiser.incumbent.solution is None:
            return 1.0
        return 1.0 if isinstance(worker, NeighbourhoodWorker | Specialist) else SLIGHT

    @cached_property
    def prover(self) -> Prover:
        """Every member's is alike, so that a part means the same to all."""
        brief = self._brief
        return Prover(problem_of(brief.flat), Settings(False, brief.seed, {}, brief.clock.check))

    def _prove(self, parts: list[Part], best: Solution | None, end: float) -> Report:
        prover, stats, found = self.prover, Counter[str](), None
        while parts and found is None:
            prover.explore(parts[-1], best.cost if best else None)
            values = None
            while values is None and not prover.is_exhausted:
                values = prover.advance()
                if values is None and monotonic() >= end and prover.is_divisible():
                    parts[-1:] = [*reversed(prover.remainder()), parts[-1]]
            stats.update(stats_of(prover.statistics), subproblems=1)
            if values is None:
                parts.pop()
            else:
                found = Solution(values, prover.original.objective_of(values))
            if monotonic() >= end:
                break
        return Report(Claim(self._name, found), parts, stats)
