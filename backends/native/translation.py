"""Turns flat tables and a request into the engine's problem and settings."""

from itertools import pairwise

from unanim.backend import Request
from unanim.errors import ModelError
from unanim.flat import FlatModel
from unanim.native.problem import Advice, Problem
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
