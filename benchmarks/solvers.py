"""Our back ends and the hand-written peers, as solvers of ready-made instances."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from unanim import models
from unanim.benchmarks import peers
from unanim.benchmarks.prebuilt import Prebuilt
from unanim.benchmarks.report.summary import PEER_PREFIX
from unanim.benchmarks.sources.minizinc import MiniZincFile
from unanim.errors import ModelError, TimeLimitError, UnsupportedError
from unanim.harness.results.improvements import Improvement, delayed
from unanim.harness.runs import Attempt, RunSettings, Solver
from unanim.harness.solvers import BackendSolver
from unanim.harness.verdict import Answer, RunStatus, Sense
from unanim.models.base.instance import Instance


class BuildingSolver(BackendSolver):
    """Builds the model too, on the clock."""

    def attempt(self, case: Instance, settings: RunSettings) -> Attempt:
        started = time.monotonic()
        if isinstance(case, MiniZincFile):
            case = replace(case, deadline=started + settings.time_limit)
        try:
            model = case.build().model._folded()
        except TimeLimitError:
            return Attempt(Answer(RunStatus.UNKNOWN), build_s=time.monotonic() - started)
        build_s = time.monotonic() - started
        remaining = settings.since(started)
        attempt = (
            super().attempt(model, remaining) if remaining else Attempt(Answer(RunStatus.UNKNOWN))
        )
        return replace(
            attempt,
            build_s=None if isinstance(case, Prebuilt) else build_s,
            improvements=delayed(attempt.improvements, build_s),
        )


@dataclass
class PeerSolver(Solver):
    name: str
    problem: str

    def load(self) -> str:
        return peers.load(self.name)

    def warm_up(self, settings: RunSettings) -> None:
        (tiny,) = models.find("queens").instances({"n": 4})
        with suppress(UnsupportedError):
            replace(self, problem="queens").attempt(tiny, settings)

    def attempt(self, case: Instance, settings: RunSettings) -> Attempt:
        outcome = peers.run(
            self.name,
            self.problem,
            case,
            count=settings.count,
            time_limit=settings.time_limit if settings.time_limit < math.inf else None,
            seed=settings.seed,
            workers=settings.workers,
        )
        sense = Sense.MAXIMIZE if outcome.maximising else Sense.MINIMIZE
        answer = Answer(
            RunStatus(outcome.status),
            None if outcome.objective is None and outcome.bound is None else sense,
            outcome.objective,
            outcome.bound,
            outcome.count,
            settings.count,
        )
        improvements = outcome.improvements
        if outcome.objective is not None:
            improvements += (Improvement(outcome.build_s + outcome.solve_s, outcome.objective),)
        return Attempt(answer, outcome.build_s, None, outcome.solve_s, improvements=improvements)


def make_solver(name: str, problem: str) -> Solver:
    if not name.startswith(PEER_PREFIX):
        return BuildingSolver.parse(name)
    if name not in peers.NAMES:
        raise ModelError(f"there is no peer {name!r}; there are {', '.join(peers.NAMES)}")
    return PeerSolver(name, problem.lower())
