"""The figures of a report: solved, PAR-2, speed against the peers, memory and solution quality."""

import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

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


@dataclass(frozen=True)
class Runs:
    """One back end's runs of one instance: one for each seed or repeat."""

    rows: list[Row]

    @cached_property
    def _judged(self) -> list[tuple[Row, bool]]:
        return [(row, solved(row)) for row in self.rows]

    @cached_property
    def solved(self) -> float:
        """The share of the runs."""
        return statistics.fmean(ok for _, ok in self._judged)

    def seconds(self, penalty: int = 1) -> float:
        """The mean time, with `penalty` times the limit for each unsolved run."""
        times = [row.total_s if ok else penalty * row.time_limit for row, ok in self._judged]
        return max(statistics.fmean(times), CLOCK_SECONDS)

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


@dataclass(frozen=True)
class Score:
    """How one back end did in one family."""

    backend: str
    instances: int
    solved: float
    par2_s: float
    speedup: float | None
    """The geometric mean of (the reference's time / its own), over instances that anyone proves."""
    worst: float | None
    worst_instance: str | None
    peak_mb: float | None
    unproven: int
    """The optimisation instances that nobody proves, and that the reference ran too."""
    as_good: int
    """On how many of those it has a solution, and no other back end of the reference a better."""


@dataclass(frozen=True)
class FamilySummary:
    name: str
    time_limit: float
    workers: int
    runs: dict[str, dict[str, Runs]]
    """By instance, then by back end."""
    reference: Collection[str]
    """On each instance, back ends are measured against the best of these."""

    @property
    def title(self) -> str:
        workers = f", {self.workers} workers" if self.workers > 1 else ""
        return f"{self.name} ({self.time_limit:g} s{workers})"

    @property
    def backends(self) -> list[str]:
        return list(dict.fromkeys(backend for runs in self.runs.values() for backend in runs))

    @cached_property
    def proven(self) -> list[str]:
        return [name for name, runs in self.runs.items() if any(r.solved for r in runs.values())]

    @cached_property
    def unproven(self) -> dict[str, int]:
        """The optimisation instances that nobody proves, each with the sign of its sense."""
        proven = set(self.proven)
        return {
            name: row.sense.sign
            for name, by_backend in self.runs.items()
            for runs in by_backend.values()
            for row in runs.rows
            if name not in proven and row.sense is not None and row.question is Question.SOLVE
        }

    def against_reference(self, backend: str) -> dict[str, tuple[float, float]]:
        """The reference's seconds and the back end's, on each instance that anyone proves."""
        pairs = {}
        for name in self.proven:
            runs = self.runs[name]
            times = [
                runs[peer].seconds()
                for peer in self.reference
                if peer in runs and runs[peer].competed
            ]
            # Without a time limit, a run that ends unsolved has no time to compare.
            if times and backend in runs and max(min(times), runs[backend].seconds()) < math.inf:
                pairs[name] = min(times), runs[backend].seconds()
        return pairs

    def score(self, backend: str) -> Score:
        own = [runs[backend] for runs in self.runs.values() if backend in runs]
        pairs = self.against_reference(backend)
        ratios = {name: theirs / ours for name, (theirs, ours) in pairs.items()}
        measurable = [name for name, (_, ours) in pairs.items() if ours >= NOISE_SECONDS]
        worst = min(measurable, key=ratios.__getitem__, default=None)
        unproven = {
            name: sign
            for name, sign in self.unproven.items()
            if backend in self.runs[name] and self.runs[name].keys() & set(self.reference)
        }
        return Score(
            backend=backend,
            instances=len(own),
            solved=sum(runs.solved for runs in own),
            par2_s=statistics.fmean(runs.seconds(penalty=2) for runs in own),
            speedup=statistics.geometric_mean(ratios.values()) if ratios else None,
            worst=None if worst is None else ratios[worst],
            worst_instance=worst,
            peak_mb=max(
                (row.peak_mb for runs in own for row in runs.rows if row.peak_mb), default=None
            ),
            unproven=len(unproven),
            as_good=sum(self._as_good(backend, name, sign) for name, sign in unproven.items()),
        )

    def _as_good(self, backend: str, instance: str, sign: int) -> bool:
        runs = self.runs[instance]
        own = runs[backend].objective
        theirs = [runs[peer].objective for peer in self.reference if peer in runs]
        return own is not None and all(
            other is None or sign * (own - other) <= 0 for other in theirs
        )


def summarize(rows: Sequence[Row], against: Sequence[str] = ()) -> list[FamilySummary]:
    """The reference is `against`, or else the peers or, if there are none, all back ends."""
    backends = list(dict.fromkeys(row.backend for row in rows))
    for name in against:
        if name not in backends:
            raise ModelError(
                f"the results have no back end {name!r}; they have {', '.join(backends)}"
            )
    reference = against or [name for name in backends if name.startswith(PEER_PREFIX)] or backends
    # Runs under different limits are different experiments.
    families: dict[tuple[str, float, int], dict[str, dict[str, Runs]]] = defaultdict(dict)
    for row in rows:
        name = row.family or row.model + " (count)" * (row.question is Question.COUNT)
        instances = families[name, row.time_limit, row.workers]
        instances.setdefault(row.instance, {}).setdefault(row.backend, Runs([])).rows.append(row)
    return [FamilySummary(*key, runs, reference) for key, runs in families.items()]
