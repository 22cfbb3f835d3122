"""CP-SAT's parameters: those that keep it right, those that suit the model, and the user's."""

from itertools import pairwise
from typing import Any

from ortools.sat.python import cp_model_helper as sat

from unanim.backend import Goal, Request
from unanim.backends.cpsat.options import REFUTING_OPTIONS, STOCK, is_stock
from unanim.backends.cpsat.ranges import NON_LINEAR
from unanim.backends.support.linearity import LONGEST_SHORT_SUM, is_mostly_linear
from unanim.errors import ModelError
from unanim.flat import AT_MOST, UNGUARDED, FlatModel
from unanim.support.tables import has_tasks, objective_of, order_literals

MOST_KNAPSACK_ROWS = 50
ATTEMPT_CONFLICTS = 50_000
ATTEMPT_WORK = 1.0
DIVE_CONFLICTS = 200
DIVE_WORK = 0.1
WIDEST_NARROW_DOMAIN = 1_000_000

SAFE_PARAMETERS = {
    # The gap is a float, which near 2^60 is zero for solutions that are not optimal.
    "absolute_gap_limit": 0.0,
    "relative_gap_limit": 0.0,
    # These steps sum coefficients in 32 bits and prove wrong optima.
    # Presolve makes large coefficients of its own, so small ones in the input are no protection.
    "presolve_inclusion_work_limit": 0,
    # Dominance reasoning cuts off optima where a sum has forbidden values, and presolve makes
    # such sums of its own. This also keeps the solution that a hint or advice leads to.
    "keep_all_feasible_solutions_in_presolve": True,
    # What probing learns of two variables lets presolve drop the very constraints that it came
    # from. The solution is then wrong, and CP-SAT's own check aborts the process.
    "cp_model_probing_level": 0,
}
# Without presolve, some divisions abort the process.
GUARDED_PARAMETERS = {*SAFE_PARAMETERS, "cp_model_presolve"}
RESERVED_PARAMETERS = {
    "catch_sigint_signal",
    "enumerate_all_solutions",
    "fix_variables_to_their_hinted_value",
    "max_time_in_seconds",
    "num_search_workers",
    "num_workers",
    "random_seed",
    "subsolver_params",
}


def parameters_for(flat: FlatModel, request: Request, is_direct: bool) -> Any:
    parameters: Any = sat.SatParameters()
    stock = is_stock(request)
    # CP-SAT's own handler would replace Python's for good.
    parameters.catch_sigint_signal = False
    if not stock:
        for name, setting in SAFE_PARAMETERS.items():
            setattr(parameters, name, setting)
    parameters.random_seed = request.seed % 2**31
    if request.goal is Goal.SOLVE:
        parameters.num_workers = request.workers
    else:
        # Several workers silently lose solutions.
        parameters.num_workers = 1
        parameters.enumerate_all_solutions = True
    if parameters.num_workers == 1 and not stock:
        _suit_structure(parameters, flat, request, is_direct)
    elif not stock and _is_program(flat, request):
        # A few workers have no place for this search by default.
        parameters.extra_subsolvers.append("max_lp")
    # CP-SAT has no dom/wdeg; its own conflict-driven search is the nearest thing.
    if any(advice.variable_order != "dom_w_deg" for advice in flat.advice):
        parameters.search_branching = parameters.FIXED_SEARCH
    for name, value in request.options.items():
        if name == STOCK:
            continue
        if name in RESERVED_PARAMETERS or (name in GUARDED_PARAMETERS and not stock):
            raise ModelError(f"the CP-SAT parameter {name!r} is set by unanim, not by an option")
        if not isinstance(getattr(sat.SatParameters, name, None), property):
            raise ModelError(f"the cpsat back end has no option {name!r}; see SatParameters")
        try:
            _set_parameter(parameters, name, value)
        except (AttributeError, TypeError):
            raise ModelError(f"{value!r} is no value of the CP-SAT parameter {name!r}") from None
    if request.goal is not Goal.SOLVE and has_tasks(flat) and not stock:
        # The relaxation of optional tasks is only right with a spare one, which adds solutions.
        parameters.linearization_level = 0
    return parameters


def _set_parameter(parameters: Any, name: str, value: object) -> None:
    current = getattr(parameters, name)
    if isinstance(value, list | tuple):
        current.extend(list(value))
    elif isinstance(value, str) and not isinstance(current, str):
        setattr(parameters, name, getattr(type(current), value))
    else:
        setattr(parameters, name, value)


def _is_narrow(flat: FlatModel) -> bool:
    return max(flat.upper, default=0) - min(flat.lower, default=0) <= WIDEST_NARROW_DOMAIN


def _is_knapsack(flat: FlatModel) -> bool:
    table = flat.linears
    return (
        not (flat.rows or flat.clauses.sources)
        and 0 < len(table.bounds) <= MOST_KNAPSACK_ROWS
        and {*table.relations} == {AT_MOST}
        and {*table.guards} == {UNGUARDED}
        and min(table.coefficients) > 0
        and {*flat.lower, *flat.upper} <= {0, 1}
    )


def _gains_by_relaxation(flat: FlatModel) -> bool:
    """Of short sums or a lone one, a linear relaxation proves little more than propagation."""
    if len(flat.linears.bounds) == 1 and not (flat.rows or flat.clauses.sources):
        return False
    return any(end - first > LONGEST_SHORT_SUM for first, end in pairwise(flat.linears.starts))


def _is_program(flat: FlatModel, request: Request) -> bool:
    """Whether it is an integer program, whose bound rests on a relaxation of all its rows."""
    return (
        objective_of(flat, request) is not None
        and not (has_tasks(flat) or _is_knapsack(flat))
        and _gains_by_relaxation(flat)
        and is_mostly_linear(flat)
    )


def _suit_structure(parameters: Any, flat: FlatModel, request: Request, is_direct: bool) -> None:
    """Several workers try several settings; a single one has to choose."""
    objective = objective_of(flat, request)
    kinds = {row.kind for row in flat.rows}
    if _is_program(flat, request):
        # Presolve makes conditions of big-M rows, and only this level relaxes those again.
        parameters.linearization_level = 2
    elif objective is not None and len(objective.variables) > LONGEST_SHORT_SUM:
        if kinds & {"circuit", "subcircuit"}:
            # Only this level cuts off subtours in the linear relaxation.
            parameters.linearization_level = 2
        elif not kinds and {*flat.lower, *flat.upper} <= {0, 1} and not _is_knapsack(flat):
            # Only this level relaxes clauses, which presolve also makes of short sums.
            parameters.linearization_level = 2
    elif _is_narrow(flat) and not _gains_by_relaxation(flat):
        parameters.linearization_level = 0
        if kinds <= {"all_different", "cumulative", "maximum", "no_overlap"}:
            parameters.use_sat_inprocessing = False
    if not kinds & {"cumulative", "no_overlap", "no_overlap_2d"} and not order_literals(flat):
        # It serves schedules, and takes quadratic time on a chain of inequalities.
        parameters.transitive_precedences_work_limit = 0
    if is_direct or (objective is not None and _is_knapsack(flat)):
        _search_at_once(parameters)


def _search_at_once(parameters: Any) -> None:
    """For models that are tight as they stand."""
    parameters.cp_model_presolve = False
    # Loading an equation value by value can refute a feasible model that was not presolved.
    parameters.max_domain_size_when_encoding_eq_neq_constraints = 0
    parameters.symmetry_level = 0
    parameters.use_sat_inprocessing = False


def _attempt(parameters: Any, conflicts: int, work: float) -> Any:
    # `copy.copy` would return the same message.
    attempt: Any = sat.SatParameters()
    attempt.copy_from(parameters)
    _search_at_once(attempt)
    attempt.max_number_of_conflicts = min(attempt.max_number_of_conflicts, conflicts)
    attempt.max_deterministic_time = min(attempt.max_deterministic_time, work)
    attempt.num_workers = 1
    return attempt


def from_below(parameters: Any) -> Any:
    """Parameters for a short attempt that raises the bound until there is a solution.

    Many graphs need few colours beyond a clique's, and are easiest with just that many.
    """
    attempt = _attempt(parameters, ATTEMPT_CONFLICTS, ATTEMPT_WORK)
    attempt.optimize_with_core = True
    return attempt


def suits_dive(flat: FlatModel, request: Request) -> bool:
    """Whether to look for any solution before analysing the model, which often takes longer."""
    options = {name: value for name, value in request.options.items() if name != STOCK}
    return (
        flat.objective is None
        and options in ({}, REFUTING_OPTIONS)
        and _is_narrow(flat)
        and all(row.kind not in NON_LINEAR for row in flat.rows)
    )


def dive(parameters: Any) -> Any:
    attempt = _attempt(parameters, DIVE_CONFLICTS, DIVE_WORK)
    attempt.linearization_level = 0
    if attempt.search_branching != attempt.FIXED_SEARCH:
        # Each of its orders gets lost in some loose models, so they take turns.
        attempt.search_branching = attempt.PORTFOLIO_WITH_QUICK_RESTART_SEARCH
    return attempt
