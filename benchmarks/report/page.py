"""A report as one self-contained HTML page. Needs the `plot` extra."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from unanim.benchmarks.report import plots, tables
from unanim.benchmarks.report.summary import FamilySummary
from unanim.files import read_bytes, write_whole
from unanim.harness.results.rows import Row

SIGNATURE = '<meta name="generator" content="unanim report">'


def write_page(
    path: Path, title: str, rows: Sequence[Row], families: Sequence[FamilySummary], overwrite: bool
) -> None:
    """An earlier report is replaced, since it can be made again; any other file only on request."""
    backends = list(dict.fromkeys(row.backend for row in rows))
    reference = families[0].reference
    contenders = [name for name in backends if name not in reference] or backends

    def has_own_plot(family: FamilySummary) -> bool:
        return len(families) > 1 and len(family.proven) > 2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["image"] = _data_url
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    page = environment.from_string(template).render(
        signature=SIGNATURE,
        title=title,
        runs=len(rows),
        versions=sorted({(row.backend, row.backend_version, row.unanim_version) for row in rows}),
        reference=", ".join(reference),
        faults=tables.fault_table(rows),
        scores=tables.score_table(families),
        legend=tables.legend(families),
        pairwise=tables.pairwise_table(families),
        unproven=tables.unproven_table(families),
        further=tables.further_tables(rows, families),
        cactus=plots.cactus(families, backends),
        scatters={name: plots.scatter(families, name) for name in contenders},
        families=[
            (
                family.title,
                tables.instance_table(family),
                plots.cactus([family], backends) if has_own_plot(family) else None,
            )
            for family in families
        ],
    )
    ours = path.is_file() and SIGNATURE.encode() in read_bytes(path)
    write_whole(path, page, overwrite=overwrite or ours)


def _data_url(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
