"""What a peer is asked, and what it answers."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from unanim.errors import UnsupportedError
from unanim.harness.results.improvements import Improvements
from unanim.models import Instance

Formulation = TypeVar("Formulation")


@dataclass(frozen=True)
class Job:
    peer: str
    problem: str
    instance: Instance
    count: bool
    time_limit: float | None
    seed: int
    workers: int = 1
    started: float = field(default_factory=time.perf_counter)

    def elapsed(self) -> float:
        return time.perf_counter() - self.started

    def remaining(self) -> float | None:
        return None if self.time_limit is None else max(0.0, self.time_limit - self.elapsed())

    def formulation(self, known: Mapping[type, Formulation]) -> Formulation:
        """The one for this type of instance."""
        if type(self.instance) not in known:
            raise UnsupportedError(f"{self.peer} has no model of {self.problem} in this form")
        return known[type(self.instance)]

    def refuse_rules(self, *fields: str) -> None:
        """Raise if the instance has any of these fields set, which the peer would ignore."""
        for rule in fields:
            stated = getattr(self.instance, rule, None)
            if stated is not None and not (isinstance(stated, tuple) and not stated):
                raise UnsupportedError(f"{self.peer} has no model of {self.problem} with {rule}")

    def refuse_workers(self) -> None:
        if self.workers > 1:
            raise UnsupportedError(f"{self.peer} runs on one worker only")

    def refuse_counting(self) -> None:
        """For a model with an objective, whose bounds and symmetry breaking drop solutions."""
        if self.count:
            raise UnsupportedError(f"the peers optimise {self.problem}, and cannot count it")


@dataclass(frozen=True)
class Outcome:
    status: str
    """`optimal`, `feasible`, `infeasible` or `unknown`, with the meanings of `unanim.Status`."""
    objective: float | None
    bound: float | None
    count: int | None
    """None unless counting was asked for and completed."""
    build_s: float
    solve_s: float
    solution: list[int] | None
    """The values of the ready-made model's output array, flattened; None when counting."""
    maximising: bool = False
    improvements: Improvements = ()
    """Empty if the peer tells only its last solution."""


class Peer(Protocol):
    version: str

    def run(self, job: Job) -> Outcome: ...


def status_of(*, found: bool, exhausted: bool, optimising: bool) -> str:
    if found:
        return "optimal" if exhausted and optimising else "feasible"
    return "infeasible" if exhausted else "unknown"
