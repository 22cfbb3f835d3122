"""Tables and progress bars for a terminal. Users' text is never read as markup."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from unanim.harness.results.rows import Row
from unanim.support.text import printable

UNLIMITED_WIDTH = 10_000


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[str] = ()
    """The columns to align on the right."""

    def __str__(self) -> str:
        from rich import box, console, table, text

        grid = table.Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        for name in self.columns:
            header = text.Text(printable(name))
            grid.add_column(header, justify="right" if name in self.numeric else "left")
        for cells in self.rows:
            grid.add_row(*(text.Text(printable(cell)) for cell in cells))
        stream = io.StringIO()
        # A narrow terminal should wrap lines rather than cut figures short.
        plain = console.Console(
            file=stream, width=UNLIMITED_WIDTH, color_system=None, force_jupyter=False
        )
        plain.print(grid)
        return "\n".join(line.rstrip() for line in stream.getvalue().splitlines())


def figure(value: float | None, decimals: int | None = None) -> str:
    """Without `decimals`, all the digits that can be trusted."""
    if value is None:
        return ""
    if isinstance(value, int):
        return str(value)
    return f"{value:.15g}" if decimals is None else f"{value:.{decimals}f}"


def comparison_table(rows: Sequence[Row]) -> Table:
    """Columns with nothing in them are left out."""
    columns = {
        "back end": [row.backend for row in rows],
        "status": [row.status.value for row in rows],
        "objective": [figure(row.objective) for row in rows],
        "bound": [figure(row.bound) for row in rows],
        "count": [figure(row.count) for row in rows],
        "seconds": [figure(row.total_s, 3) for row in rows],
        "peak MB": [figure(row.peak_mb, 0) for row in rows],
        "agrees": [{True: "yes", False: "NO", None: "-"}[row.agrees] for row in rows],
    }
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    numeric = ("objective", "bound", "count", "seconds", "peak MB")
    return Table(list(filled), list(zip(*filled.values(), strict=True)), numeric)


@contextmanager
def progress_bar(
    total: int | None, shown: bool | None = None
) -> Iterator[Callable[[int, str], None]]:
    """Gives `update(completed, text)`. By default the bar shows only on a terminal."""
    if not (sys.stderr.isatty() if shown is None else shown):
        yield lambda completed, text: None
        return
    from rich import console, progress

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(bar_width=20),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console.Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda completed, text: bar.update(
            task, completed=completed, description=printable(text)
        )
