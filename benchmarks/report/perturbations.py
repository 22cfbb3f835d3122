"""The time and cost of each perturbed instance against those of its plain run."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unanim.benchmarks.report.summary import FamilySummary, Runs
from unanim.benchmarks.sources.perturbed import OWN, PERTURBATIONS
from unanim.harness.display import Table, figure

FRESH_FACTOR = 1.5
FRESH_SECONDS = 0.02
"""A rule on new variables may take the plain time by that factor, and then this long."""
OWN_FACTOR = 3.0
COST_FACTOR = 1.03
NO_SOLUTION = "no solution"
_VARIANT = re.compile(rf"(.*) \+({'|'.join(PERTURBATIONS)})( \(version \d+\))?")


@dataclass(frozen=True)
class Variant:
    family: str
    instance: str
    backend: str
    perturbation: str
    plain: Runs
    runs: Runs

    @property
    def time_ratio(self) -> float | None:
        """Only where the plain run has a proof."""
        return self.runs.seconds() / self.plain.seconds() if self.plain.solved else None

    @property
    def cost_ratio(self) -> float | None:
        """Only where the plain run has no proof. Above 1 is worse, also when maximising."""
        plain, own = self.plain.objective, self.runs.objective
        if self.plain.solved or plain is None or own is None or plain * own <= 0:
            return None
        sign = next(row.sense.sign for row in self.plain.rows if row.sense)
        return own / plain if sign * plain > 0 else plain / own

    @property
    def complaint(self) -> str:
        if _solutions(self.runs) < _solutions(self.plain):
            return NO_SOLUTION
        if self.plain.solved:
            allowed = FRESH_FACTOR * self.plain.seconds() + FRESH_SECONDS
            if self.perturbation == OWN:
                allowed = OWN_FACTOR * self.plain.seconds()
            if self.runs.solved < self.plain.solved:
                return "no proof"
            return "slow" if self.runs.seconds() > allowed else ""
        return "worse" if (self.cost_ratio or 1) > COST_FACTOR else ""


def _solutions(runs: Runs) -> float:
    return statistics.fmean(row.answer.has_solution for row in runs.rows)


def variants(families: Sequence[FamilySummary]) -> Iterator[Variant]:
    for family in families:
        for name, by_backend in family.runs.items():
            if match := _VARIANT.fullmatch(name):
                instance = match[1] if match[1] in family.runs else match[1] + (match[3] or "")
                plain = family.runs.get(instance, {})
                for backend, runs in by_backend.items():
                    if backend in plain and runs.competed:
                        yield Variant(
                            family.name, instance, backend, match[2], plain[backend], runs
                        )


def variant_table(families: Sequence[FamilySummary]) -> Table:
    figures = ["plain s", "seconds", "time", "plain objective", "objective", "cost"]
    rows = [
        [
            one.family,
            one.instance,
            one.backend,
            one.perturbation,
            figure(one.plain.seconds(), 3),
            figure(one.runs.seconds(), 3),
            _times(one.time_ratio),
            figure(one.plain.objective),
            figure(one.runs.objective),
            _change(one.cost_ratio),
            one.complaint,
        ]
        for one in variants(families)
    ]
    return Table(["family", "instance", "back end", "with", *figures, ""], rows, figures)


def mean_table(families: Sequence[FamilySummary]) -> Table:
    groups: dict[tuple[str, str], list[Variant]] = defaultdict(list)
    for one in variants(families):
        groups[one.backend, OWN if one.perturbation == OWN else "fresh"].append(one)
    figures = ["time", "cost", "within allowance", NO_SOLUTION]
    rows = [
        [
            *key,
            _times(_mean([one.time_ratio for one in group])),
            _change(_mean([one.cost_ratio for one in group])),
            f"{sum(not one.complaint for one in group)}/{len(group)}",
            str(sum(one.complaint == NO_SOLUTION for one in group)),
        ]
        for key, group in groups.items()
    ]
    return Table(["back end", "variables", *figures], rows, figures)


def _mean(ratios: list[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio is not None]
    return statistics.geometric_mean(known) if known else None


def _times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}x"


def _change(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio - 1:+.1%}"
