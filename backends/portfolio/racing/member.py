"""One native search of a portfolio. It takes turns, and keeps what it has learned between them."""

from __future__ import annotations

import math
import random
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from unanim.backend import Log
from unanim.backends.native.counters import Counts, counts_of, search_counts
from unanim.backends.native.runs import take_step
from unanim.backends.native.translation import problem_of
from unanim.backends.portfolio.job import Job, without_advice
from unanim.backends.portfolio.racing.standing import Solution, Update
from unanim.native.settings import PROVING, Settings
from unanim.native.solving.optimiser import Optimiser
from unanim.native.workers.portfolio import focus_of
from unanim.support.ctrl_c import call_compiled

if TYPE_CHECKING:
    from unanim.native.solving.parts import Part
    from unanim.native.solving.prover import Prover

ADOPTION_PAUSE = 10
"""A member searches so many times as long as it took to check a solution, before the next."""


class Turn(NamedTuple):
    """Search for about so long, knowing this. With `parts`, explore those, from the last."""

    seconds: float
    best: Solution | None
    bound: float
    parts: list[Part] | None = None


class Report(NamedTuple):
    update: Update
    parts: list[Part]
    """What is left of the turn's parts."""
    counts: Counts
    """The counts of this turn alone."""
    has_expert: bool = False
    pace: float = 0.0
    """The part of its open tree that depth-first search explored as its work last doubled."""


class Member:
    def __init__(
        self, job: Job, number: int = 0, has_caller: bool = True, log: Log | None = None
    ) -> None:
        """Without the calling process at work, the first of a pool takes its place."""
        number -= not has_caller
        self._job = job
        flat, settings = without_advice(job.flat) if number % 2 else job.flat, job.settings(log)
        settings.seed += 1000 * number
        settings.focus = focus_of(number)
        self._name = f"native {number + 1} ({settings.focus})" if number else "native"
        if number and (settings.focus == PROVING or flat.objective is None):
            # Learning search draws no random numbers, but starts from the hinted values.
            draw = random.Random(f"{job.seed} {number}").randint
            drawn = {v: draw(flat.lower[v], flat.upper[v]) for v in range(flat.declared)}
            settings.hint = drawn | settings.hint
        self.optimiser = Optimiser(problem_of(flat), settings)
        self._offered = math.inf
        self._next_adoption = 0.0
        self._reported = Counts()

    def __call__(self, turn: Turn) -> Report:
        end, optimiser = monotonic() + turn.seconds, self.optimiser
        if turn.parts is not None:
            return self._prove(list(turn.parts), turn.best, end)
        update = self.search(turn.best, turn.bound, end)
        return Report(update, [], self.new_counts(), optimiser.has_expert(), optimiser.proof_pace())

    def search(self, best: Solution | None, bound: float, end: float) -> Update:
        """Take at least one step."""
        optimiser = self.optimiser
        known = optimiser.objective()
        if best is not None and best.cost < self._offered and (known is None or best.cost < known):
            self._adopt(best)
        if bound > -math.inf:
            optimiser.raise_bound(int(bound))
        while not optimiser.is_proven():
            take_step(optimiser)
            if monotonic() >= end:
                break
        found, cost = None, optimiser.objective()
        # With several components, taking a solution in part can give one that beats it.
        if cost is not None and cost != known and (best is None or cost < best.cost):
            found = Solution(optimiser.solution() or [], cost)
        bound = math.inf if optimiser.is_infeasible() else optimiser.bound()
        return Update(self._name, found, bound, optimiser.found_by)

    def new_counts(self) -> Counts:
        earlier, self._reported = self._reported, Counts(counts_of(self.optimiser))
        if not earlier:
            return self._reported
        return Counts({key: total - earlier[key] for key, total in self._reported.items()})

    def _adopt(self, solution: Solution) -> None:
        started = monotonic()
        if started >= self._next_adoption:
            self._offered = solution.cost
            self.optimiser.adopt(solution.values, "another member")
            self._next_adoption = started + ADOPTION_PAUSE * (monotonic() - started)

    @cached_property
    def prover(self) -> Prover:
        """Every member's is alike, so that a part means the same to all."""
        # Most runs end before this, and are spared the import.
        from unanim.native.solving.prover import Prover

        job = self._job
        return Prover(problem_of(job.flat), Settings(False, job.seed, {}, job.clock.check))

    def _prove(self, parts: list[Part], best: Solution | None, end: float) -> Report:
        prover, counts, found = self.prover, Counts(), None
        while parts and found is None:
            prover.explore(parts[-1], best.cost if best else None)
            values = None
            while values is None and not prover.is_exhausted:
                values = call_compiled(prover.advance)
                if values is None and monotonic() >= end and prover.is_divisible():
                    parts[-1:] = [*reversed(prover.remainder()), parts[-1]]
            counts.update(search_counts(prover.statistics), subproblems=1)
            if values is None:
                parts.pop()
            else:
                found = Solution(values, prover.original.objective_of(values))
            if monotonic() >= end:
                break
        return Report(Update(self._name, found, worker="depth first"), parts, counts)
