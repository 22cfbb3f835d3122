"""Turns flat tables and a request into the engine's problem and settings."""

from itertools import pairwise

from unanim.backend import Request
from unanim.errors import ModelError
from unanim.flat import FlatModel, Guide
from unanim.native.problem import Advice, Problem
from unanim.native.rows.base import Row
from unanim.native.rows.kinds import make_row
from unanim.native.settings import Settings
from unanim.solving.textbook_options import TEXTBOOK_OPTIONS
from unanim.support.clock import Clock
from unanim.support.collector import without_collector

OPTIONS = ("learning", "eager")


@without_collector()
def problem_of(flat: FlatModel) -> Problem:
    problem = Problem(flat.lower, flat.upper)
    problem.declared = flat.declared
    problem.values = flat.values
    problem.arrays = flat.arrays
    rows = flat.linears
    problem.add_linear_table(
        rows.starts, rows.variables, rows.coefficients, rows.relations, rows.bounds, rows.guards
    )
    literals = flat.clauses.literals
    problem.clauses = [literals[start:end] for start, end in pairwise(flat.clauses.starts)]
    problem.rows = [make_row(row.kind, row.arguments) for row in flat.rows]
    problem.rows += [_guide_row(guide, flat, problem) for guide in flat.guides]
    if flat.objective is not None:
        terms = zip(flat.objective.variables, flat.objective.coefficients, strict=True)
        problem.objective = dict(terms)
    problem.advice = [
        Advice(advice.variables, advice.variable_order, advice.value_order)
        for advice in flat.advice or flat.suggestions
    ]
    problem.is_advice_binding = bool(flat.advice)
    problem.restarts = flat.restarts or problem.restarts
    return problem


def _guide_row(guide: Guide, flat: FlatModel, problem: Problem) -> Row:
    """Rows lose their sources here, so it gets the variables that other constraints speak of."""
    own = {source for first, end in guide.sources for source in range(first, end)}
    silent = set(range(flat.source_count)) - own
    outside: set[int] = set()
    for source, linear in zip(flat.linears.sources, problem.linears, strict=True):
        if source not in own:
            outside.update(linear.scope())
    for source, clause in zip(flat.clauses.sources, problem.clauses, strict=True):
        if source not in own:
            outside.update(max(literal, ~literal) for literal in clause)
    for flat_row, row in zip(flat.rows, problem.rows, strict=True):
        if flat_row.source not in own:
            outside.update(row.scope())
    silent -= {*flat.linears.sources, *flat.clauses.sources, *(row.source for row in flat.rows)}
    # A constraint that has left no row may have narrowed a domain.
    data = guide.data | {"ids": guide.variables, "is_narrowed": bool(silent)}
    arguments = {"variables": guide.variables, "outside": sorted(outside), "data": data}
    return make_row(guide.kind, arguments)


def settings_of(request: Request) -> Settings:
    for name, value in request.options.items():
        if name not in OPTIONS:
            known = ", ".join([*OPTIONS, *TEXTBOOK_OPTIONS])
            raise ModelError(f"native has no option {name!r}; it has {known}")
        if value is not None and not isinstance(value, bool):
            raise ModelError(f"native's option {name!r} is True, False or None, not {value!r}")
    learning = request.options.get("learning")
    check = Clock(request.deadline).check
    chosen = None if learning is None else bool(learning)
    settings = Settings(chosen, request.seed, dict(request.hint), check)
    settings.is_eager = bool(request.options.get("eager"))
    settings.logger = request.log
    return settings
