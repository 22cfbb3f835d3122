"""Models and results as a notebook shows them. Large ones are cut short."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import Any, Protocol

import numpy as np

from unanim.display import html
from unanim.display.progress import gap
from unanim.errors import ModelError
from unanim.expressions.arrays.axes import size_of
from unanim.expressions.variables import VariableTable
from unanim.modelling.declaration import declared
from unanim.modelling.members import members
from unanim.modelling.problem import Problem
from unanim.modelling.summary import describe_problem
from unanim.support.text import plural, printable

MOST_LINES = 30
MOST_ARRAYS = 12
MOST_ROWS = 20
MOST_COLUMNS = 32
COLOURS = {"optimal": html.GOOD, "feasible": "#1565c0", "infeasible": html.BAD}


class Outcome(Protocol):
    """A `Result`, which shows itself through this module."""

    _table: VariableTable

    @property
    def status(self) -> str: ...
    @property
    def objective(self) -> float | None: ...
    @property
    def objectives(self) -> tuple[Any, ...]: ...
    @property
    def bound(self) -> float | None: ...
    @property
    def stats(self) -> Mapping[str, Any]: ...
    @property
    def violations(self) -> Any: ...
    @property
    def nearest(self) -> object: ...
    def __getitem__(self, item: Any) -> Any: ...


def model_html(problem: Problem) -> str:
    counts: Counter[object] = Counter()
    firsts: dict[object, int] = {}
    for position, (name, file, number, place) in enumerate(problem.origins):
        rule = name or f"{os.path.basename(file)}:{number}"  # noqa: PTH119 (far quicker than Path)
        counts[rule] += size_of(place.axes) if place and place.is_block else 1
        firsts.setdefault(rule, position)
    sizes = plural(len(problem.table.lower), "variable"), plural(counts.total(), "constraint")
    parts = [html.headline("Model", html.NEUTRAL, *sizes)]
    sections: dict[str, list[str]] = {}
    for line in describe_problem(problem).splitlines():
        if line.startswith(" "):
            sections[next(reversed(sections))].append(line.strip())
        else:
            sections[line] = []
    for title, entries in sections.items():
        if title == "constraints" and entries:
            parts.append(html.section(title, _rules(problem, counts, firsts)))
        elif entries:
            parts.append(html.section(title, html.lines(entries), len(entries) <= MOST_LINES))
    return html.page(*parts)


def _rules(problem: Problem, counts: Counter[object], firsts: dict[object, int]) -> str:
    rows = []
    for rule, position in islice(firsts.items(), MOST_LINES):
        first = problem.constraint(position)
        shown = members(first)[0].expression if first.place else first.expression
        rows.append((rule, f"{counts[rule]:,}", shown))
    listed = html.table(("rule", "count", "first"), rows, numeric=["count"], code=["first"])
    return listed + _rest(len(counts) - len(rows))


def result_html(result: Outcome) -> str:
    facts = [] if result.objective is None else [f"objective {result.objective}"]
    if result and len(result.objectives) > 1:
        facts = [f"objectives {', '.join(map(str, result.objectives))}"]
    if result.bound is not None and result.status != "optimal":
        facts.append(f"bound {result.bound}")
        if result.objective is not None:
            facts.append(f"gap {gap(result.objective, result.bound)}")
    stats = result.stats
    if "backend" in stats:
        seconds = stats.get("translate_s", 0.0) + stats.get("solve_s", 0.0)
        facts.append(f"{stats['backend']}, {seconds:.2f} s")
    facts += ["interrupted"] * bool(stats.get("interrupted"))
    headline = html.headline(result.status, COLOURS.get(result.status, html.NEUTRAL), *facts)
    if (nearest := result.nearest) is not None:
        return html.page(headline, html.lines([repr(nearest)], longest=None))
    return html.page(headline, *(_solution(result) if result else []))


def _solution(result: Outcome) -> list[str]:
    scalars: list[tuple[str, object]] = []
    arrays: list[str] = []
    left_out = 0
    for name, variables in declared(result._table).items():
        is_array = bool(getattr(variables, "shape", ()))
        if len(arrays) == MOST_ARRAYS if is_array else len(scalars) == MOST_LINES:
            left_out += 1
            continue
        try:
            values = result[variables]
        except ModelError:
            # It was made after solving.
            continue
        if is_array:
            arrays.append(html.section(name, _grid(values)))
        else:
            scalars.append((name, values))
    parts = [html.table(("variable", "value"), scalars)] if scalars else []
    broken = result.violations
    if len(broken):
        arrays.append(html.section("violations", _frame_html(broken, index=False)))
    return [*parts, *arrays, _rest(left_out)]


def _grid(values: Any) -> str:
    """The last axis runs across, and the others down."""
    import pandas as pd

    if isinstance(values, np.ndarray):
        if values.size == 0:
            return html.lines(["empty"])
        rows = (
            pd.MultiIndex.from_product([*map(range, values.shape[:-1])])
            if values.ndim > 1
            else [""]
        )
        values = pd.DataFrame(values.reshape(-1, values.shape[-1]), rows)
    elif values.ndim == 1 and values.index.nlevels == 1:
        values = values.to_frame("").T
    elif values.ndim == 1:
        is_full = len(values) == np.prod(values.index.levshape)
        values = values.unstack(sort=False) if is_full else values.to_frame("")
    is_boolean = all(dtype.kind == "b" for dtype in values.dtypes)
    return _frame_html(values.astype(int) if is_boolean else values)


def _frame_html(frame: Any, index: bool = True) -> str:
    is_cut = len(frame) > MOST_ROWS or len(frame.columns) > MOST_COLUMNS
    limits = {"max_rows": MOST_ROWS, "max_cols": MOST_COLUMNS, "show_dimensions": is_cut}
    return printable(frame.to_html(escape=True, border=0, index=index, **limits))


def _rest(count: int) -> str:
    return html.lines([f"... and {count:,} more"]) if count else ""
