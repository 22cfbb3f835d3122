"""A report as one self-contained HTML page. Needs the `plot` extra."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from unanim.benchmarks.report import plots, sections
from unanim.benchmarks.report.outcomes import headline
from unanim.benchmarks.report.progress import histories, is_settled
from unanim.benchmarks.report.summary import FamilySummary
from unanim.benchmarks.report.tables import Best
from unanim.harness.results.rows import Row

MOST_HISTORIES = 48
"""Each of these plots takes some 50 ms to draw."""


def page(title: str, rows: Sequence[Row], families: Sequence[FamilySummary]) -> str:
    backends = list(dict.fromkeys(row.backend for row in rows))
    contenders = list(dict.fromkeys(name for family in families for name in family.contenders))
    if len(backends) == 2:
        # The second scatter plot would only mirror the first.
        del contenders[1:]
    timed = sorted(filter(_is_worth_drawing, histories(rows)), key=_drawing_order)

    def own_cactus(family: FamilySummary) -> plots.Plot | None:
        is_telling = len(families) > 1 and len(family.proven) > 2
        return plots.cactus([family], backends) if is_telling else None

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.tests["best"] = lambda cell: isinstance(cell, Best)
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        title=title,
        headline=headline(rows),
        faults=sections.faults(rows),
        sections=sections.sections(rows, families),
        cactus=plots.cactus(families, backends),
        scatters={name: plot for name in contenders if (plot := plots.scatter(families, name))},
        histories=[
            (group[0], is_settled(group), plots.objectives(group, backends))
            for group in timed[:MOST_HISTORIES]
        ],
        undrawn=len(timed[MOST_HISTORIES:]),
        lacks_histories=any(row.objective is not None and not row.improvements for row in rows),
        answers=zip(sections.answers(families), map(own_cactus, families), strict=True),
        answers_note=sections.INSTANCES,
        versions=sections.versions(rows),
    )


def _is_worth_drawing(group: Sequence[Row]) -> bool:
    """Not if the only solution that anyone found is proven optimal."""
    objectives = {point.objective for row in group for point in row.improvements}
    return len(objectives) > 1 or not any(row.answer.conclusive for row in group)


def _drawing_order(group: Sequence[Row]) -> tuple[bool, bool, float]:
    """The instances that nobody proves come first; of those that all prove, the slowest."""
    proofs = [row.total_s for row in group if row.answer.conclusive]
    return bool(proofs), is_settled(group), -max(proofs, default=0)
