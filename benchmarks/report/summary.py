"""The figures of a report: solved, PAR-2, speed against rivals, memory and solution quality."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from unanim.errors import ModelError
from unanim.harness.results.rows import Question, Row
from unanim.harness.verdict import RunStatus

PEER_PREFIX = "peer:"
NOISE_SECONDS = 0.05
"""Runs quicker than this are left out of the worst ratio."""
CLOCK_SECONDS = 1e-6


def solved(row: Row) -> bool:
    """Whether it proved an undisputed answer within its limit."""
    return row.answer.conclusive and row.agrees is not False and row.total_s <= row.time_limit


class Limits(NamedTuple):
    """Times are compared only between runs that have the same."""

    seconds: float
    workers: int

    @staticmethod
    def of(row: Row) -> "Limits":
        return Limits(row.time_limit, row.workers)

    def __str__(self) -> str:
        seconds = f"{self.seconds:g} s" if self.seconds < math.inf else "no limit"
        return f"{seconds}, {self.workers} workers" if self.workers > 1 else seconds


@dataclass(frozen=True)
class Runs:
    """One back end's runs of one instance: one for each seed or repeat."""

    rows: list[Row]

    @property
    def backend(self) -> str:
        return self.rows[0].backend

    @property
    def limits(self) -> Limits:
        return Limits.of(self.rows[0])

    @cached_property
    def proof_times(self) -> list[float]:
        return [row.total_s for row in self.rows if solved(row)]

    @property
    def solved(self) -> float:
        """The share of the runs."""
        return len(self.proof_times) / len(self.rows)

    def seconds(self, penalty: int = 1) -> float:
        """The mean time, with `penalty` times the limit for each unsolved run."""
        unsolved = [penalty * self.limits.seconds] * (len(self.rows) - len(self.proof_times))
        return max(statistics.fmean(self.proof_times + unsolved), CLOCK_SECONDS)

    @property
    def competed(self) -> bool:
        """False if it refused or failed, so that its time says nothing of its speed."""
        return any(
            row.status is not RunStatus.UNSUPPORTED and row.agrees is not False for row in self.rows
        )

    @property
    def objective(self) -> float | None:
        """That of the median run, or of the worse of two. None if that found no sound solution."""
        found = [
            (row.sense.sign * row.objective, row.objective)
            for row in self.rows
            if row.sense is not None and row.objective is not None and row.agrees is not False
        ]
        middle = len(self.rows) // 2
        return sorted(found)[middle][1] if middle < len(found) else None

    @property
    def cost(self) -> float:
        """The objective, such that lower is better and no solution is worst."""
        if (objective := self.objective) is None:
            return math.inf
        return objective * next(row.sense.sign for row in self.rows if row.sense)


def fastest(rivals: Sequence[Runs], limits: Limits) -> Runs | None:
    return min((runs for runs in rivals if runs.limits == limits), key=Runs.seconds, default=None)


class Race(NamedTuple):
    """A back end's runs of an instance beside those of its fastest rival."""

    own: Runs
    rival: Runs

    @property
    def speedup(self) -> float:
        return self.rival.seconds() / self.own.seconds()


@dataclass(frozen=True)
class Score:
    """How one back end did in one family."""

    backend: str
    instances: int
    solved: float
    par2_s: float
    speedup: float | None
    """The geometric mean over its races; None if it proved nothing, and so has no times."""
    races: int
    faster: int
    """In how many of those."""
    worst: float | None
    worst_instance: str | None
    peak_mb: float | None
    unproven: int
    """The optimisation instances that nobody proves, and that a rival ran too."""
    as_good: int
    """On how many of those it has a solution, and no rival a better."""


@dataclass(frozen=True)
class FamilySummary:
    name: str
    limits: Limits | None
    """None if they differ between back ends."""
    runs: dict[str, dict[str, Runs]]
    """By instance, then by back end."""
    reference: tuple[str, ...]
    """The rivals of the other back ends. Each of these has all the others as its rivals."""

    @property
    def title(self) -> str:
        return self.name if self.limits is None else f"{self.name} ({self.limits})"

    @cached_property
    def backends(self) -> list[str]:
        return list(dict.fromkeys(backend for runs in self.runs.values() for backend in runs))

    @property
    def contenders(self) -> list[str]:
        """Those that the benchmark is about."""
        return [name for name in self.backends if name not in self.reference] or self.backends

    def label(self, backend: str) -> str:
        """Its name, with its limits if the title lacks them."""
        limits = {runs[backend].limits for runs in self.runs.values() if backend in runs}
        return f"{backend} ({limits.pop()})" if not self.limits and len(limits) == 1 else backend

    @cached_property
    def proven(self) -> list[str]:
        return [name for name, runs in self.runs.items() if any(r.solved for r in runs.values())]

    @cached_property
    def unproven(self) -> list[str]:
        """The optimisation instances that nobody proves."""
        proven = set(self.proven)
        return [
            name
            for name, by_backend in self.runs.items()
            if name not in proven
            and any(
                row.sense is not None and row.question is Question.SOLVE
                for runs in by_backend.values()
                for row in runs.rows
            )
        ]

    def rivals(self, backend: str, instance: str) -> list[Runs]:
        """Those that competed with it there."""
        runs = self.runs[instance]
        names = runs if backend in self.reference else self.reference
        rivals = [runs[name] for name in names if name != backend and name in runs]
        return [rival for rival in rivals if rival.competed and backend in runs]

    def races(self, backend: str) -> dict[str, Race]:
        """By instance, for each that the back end or a rival with the same limits proves."""
        races = {}
        for name in self.proven:
            rivals = self.rivals(backend, name)
            if not rivals:
                continue
            own = self.runs[name][backend]
            if (rival := fastest(rivals, own.limits)) is None:
                continue
            # Without a time limit, a run that ends unsolved has no time to compare.
            if (own.solved or rival.solved) and max(own.seconds(), rival.seconds()) < math.inf:
                races[name] = Race(own, rival)
        return races

    def score(self, backend: str) -> Score:
        own = [runs[backend] for runs in self.runs.values() if backend in runs]
        solved = sum(runs.solved for runs in own)
        races = self.races(backend) if solved else {}
        ratios = {name: race.speedup for name, race in races.items()}
        measurable = [name for name, race in races.items() if race.own.seconds() >= NOISE_SECONDS]
        worst = min(measurable, key=ratios.__getitem__, default=None)
        costs = [
            (self.runs[name][backend].cost, min(runs.cost for runs in rivals))
            for name in self.unproven
            if (rivals := self.rivals(backend, name))
        ]
        return Score(
            backend=backend,
            instances=len(own),
            solved=solved,
            par2_s=statistics.fmean(runs.seconds(penalty=2) for runs in own),
            speedup=statistics.geometric_mean(ratios.values()) if ratios else None,
            races=len(races),
            faster=sum(ratio > 1 for ratio in ratios.values()),
            worst=None if worst is None else ratios[worst],
            worst_instance=worst,
            peak_mb=max(
                (row.peak_mb for runs in own for row in runs.rows if row.peak_mb), default=None
            ),
            unproven=len(costs),
            as_good=sum(ours < math.inf and ours <= theirs for ours, theirs in costs),
        )


def summarize(rows: Sequence[Row], against: Sequence[str] = ()) -> list[FamilySummary]:
    """A family's reference is `against`, or else the peers or, if it has none, its back ends."""
    backends = list(dict.fromkeys(row.backend for row in rows))
    for name in against:
        if name not in backends:
            raise ModelError(
                f"the results have no back end {name!r}; they have {', '.join(backends)}"
            )
    peers = [name for name in backends if name.startswith(PEER_PREFIX)]
    by_name: dict[str, dict[Limits, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        name = row.family or row.model + " (count)" * (row.question is Question.COUNT)
        by_name[name][Limits.of(row)].append(row)
    families = []
    for name, by_limits in by_name.items():
        for limits, group in _experiments(by_limits):
            runs: dict[str, dict[str, Runs]] = defaultdict(dict)
            for row in group:
                runs[row.instance].setdefault(row.backend, Runs([])).rows.append(row)
            has_peer = any(row.backend in peers for row in group)
            reference = against or (peers if has_peer else backends)
            families.append(FamilySummary(name, limits, dict(runs), tuple(reference)))
    return families


def _experiments(by_limits: dict[Limits, list[Row]]) -> list[tuple[Limits | None, list[Row]]]:
    """Other limits make another experiment, unless each back end has limits of its own."""
    rows = [row for group in by_limits.values() for row in group]
    settings = {(row.backend, Limits.of(row)) for row in rows}
    if len(by_limits) > 1 and len(settings) == len(dict(settings)):
        return [(None, rows)]
    return list(by_limits.items())


def overall(families: Sequence[FamilySummary]) -> FamilySummary | None:
    """All instances as one family, if there are several that have the same back ends as rivals."""
    if len(families) < 2 or len({family.reference for family in families}) > 1:
        return None
    runs = {
        f"{family.title} {instance}": by_backend
        for family in families
        for instance, by_backend in family.runs.items()
    }
    limits = {family.limits for family in families}
    shared = limits.pop() if len(limits) == 1 else None
    return FamilySummary("all families", shared, runs, families[0].reference)
