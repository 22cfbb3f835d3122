"""Sets CP-SAT's parameters for a goal, and turns its answers into events."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from operator import mul
from typing import Any

from ortools.sat.python import cp_model_helper as sat

from unanim.backend import Events, Finished, Found, Goal, Request
from unanim.backends.cpsat.proto import Proto
from unanim.backends.cpsat.search import Search
from unanim.backends.cpsat.translation import LARGEST, translate
from unanim.backends.support.clock import Clock
from unanim.backends.support.projection import Projection, Region
from unanim.backends.support.tables import objective_of, require_range
from unanim.errors import BackendError, ModelError, UnsupportedError
from unanim.flat import AT_MOST, UNGUARDED, FlatModel, Objective

STATUS: Any = sat.CpSolverStatus

SAFE_PARAMETERS = {
    # CP-SAT's own handler would replace Python's for good.
    "catch_sigint_signal": False,
    # The gap is a float, which near 2^60 is zero for solutions that are not optimal.
    "absolute_gap_limit": 0.0,
    "relative_gap_limit": 0.0,
    # These steps sum coefficients in 32 bits and prove wrong optima (OR-Tools issue 5293).
    # Presolve makes large coefficients of its own, so small ones in the input are no protection.
    "presolve_inclusion_work_limit": 0,
    # Without presolve, some divisions abort the process.
    "cp_model_presolve": True,
}
RESERVED_PARAMETERS = {
    *SAFE_PARAMETERS,
    "enumerate_all_solutions",
    "fix_variables_to_their_hinted_value",
    "keep_all_feasible_solutions_in_presolve",
    "max_time_in_seconds",
    "num_search_workers",
    "num_workers",
    "random_seed",
    "subsolver_params",
}


def solve(flat: FlatModel, request: Request, clock: Clock) -> Events:
    parameters = _parameters(flat, request)
    objective = objective_of(flat, request)
    proto = translate(flat, objective, request.hint, clock)
    load_seconds = clock.elapsed()
    if request.goal is not Goal.SOLVE:
        events = _enumerate(proto, parameters, Projection(flat, request))
    elif objective is None:
        events = _satisfy(proto, parameters)
    else:
        events = _optimise(proto, parameters, objective)
    with closing(events):
        for event in events:
            yield event if isinstance(event, Found) else replace(event, load_seconds=load_seconds)


def _parameters(flat: FlatModel, request: Request) -> Any:
    parameters: Any = sat.SatParameters()
    for name, setting in SAFE_PARAMETERS.items():
        setattr(parameters, name, setting)
    parameters.random_seed = request.seed % 2**31
    if request.goal is Goal.SOLVE:
        parameters.num_workers = request.workers
    else:
        # Several workers silently lose solutions.
        parameters.num_workers = 1
        parameters.enumerate_all_solutions = True
    if flat.advice or request.hint:
        # Otherwise presolve may remove the very solution that they lead to.
        parameters.keep_all_feasible_solutions_in_presolve = True
    # CP-SAT has no dom/wdeg; its own conflict-driven search is the nearest thing.
    if any(advice.variable_order != "dom_w_deg" for advice in flat.advice):
        parameters.search_branching = parameters.FIXED_SEARCH
    for name, value in request.options.items():
        if name in RESERVED_PARAMETERS:
            raise ModelError(f"the CP-SAT parameter {name!r} is set by unanim, not by an option")
        if not isinstance(getattr(sat.SatParameters, name, None), property):
            raise ModelError(f"the cpsat back end has no option {name!r}; see SatParameters")
        try:
            _set_parameter(parameters, name, value)
        except (AttributeError, TypeError):
            raise ModelError(f"{value!r} is no value of the CP-SAT parameter {name!r}") from None
    return parameters


def _set_parameter(parameters: Any, name: str, value: object) -> None:
    current = getattr(parameters, name)
    if isinstance(value, list | tuple):
        current.extend(list(value))
    elif isinstance(value, str) and not isinstance(current, str):
        setattr(parameters, name, getattr(type(current), value))
    else:
        setattr(parameters, name, value)


def _search(proto: Proto, parameters: Any, reported: Sequence[int], optimising: bool) -> Events:
    proto.clock.check()
    parameters.max_time_in_seconds = max(proto.clock.remaining(), 0.0)
    with Search(proto.message, parameters, reported, optimising) as search:
        for batch in search.batches(proto.clock):
            yield Found(batch, search.bound)
    response = search.response
    if response is None:
        yield Finished(exhausted=False, bound=search.bound)
        return
    if response.status == STATUS.MODEL_INVALID:
        _refuse(proto, response.solution_info)
    # Before a first solution, the bound may be an unset zero.
    bound = None if search.bound is None else response.inner_objective_lower_bound
    yield Finished(
        exhausted=response.status in (STATUS.OPTIMAL, STATUS.INFEASIBLE),
        bound=bound,
        stats={"branches": response.num_branches, "conflicts": response.num_conflicts},
    )


def _refuse(proto: Proto, reason: str) -> None:
    flat = proto.flat
    require_range(flat.lower + flat.upper, LARGEST, "a variable or sub-expression", "CP-SAT")
    summary = " ".join(reason.split())[:200]
    if "overflow" in reason or "int64" in reason:
        raise UnsupportedError(f"the model's numbers are too large for CP-SAT: {summary}")
    raise BackendError(f"CP-SAT refused the model or its options: {summary}")


def _satisfy(proto: Proto, parameters: Any) -> Events:
    solved = False
    with closing(_search(proto, parameters, range(proto.flat.declared), False)) as events:
        for event in events:
            if isinstance(event, Finished):
                yield replace(event, exhausted=event.exhausted and not solved)
            elif not solved:
                solved = True
                yield Found(event.solutions[:1])


def _optimise(proto: Proto, parameters: Any, objective: Objective) -> Events:
    declared = proto.flat.declared
    best: int | None = None
    reported = [*range(declared), *objective.variables]
    with closing(_search(proto, parameters, reported, True)) as events:
        for event in events:
            if isinstance(event, Finished):
                yield replace(event, bound=best) if event.exhausted else event
                return
            # Undoing presolve can improve a solution, so they do not always come in order.
            for solution in event.solutions:
                cost = sum(map(mul, objective.coefficients, solution[declared:]))
                if best is None or cost < best:
                    best = cost
                    yield Found([solution[:declared]], event.bound)


def _enumerate(proto: Proto, parameters: Any, projection: Projection) -> Events:
    def solve_region(region: Region) -> Events:
        restricted = proto
        if region.limits or region.seen:
            restricted = proto.copy()
            restricted.add_linears(
                ([variable], [sign], AT_MOST, bound, UNGUARDED)
                for sign, variable, bound in region.limits
            )
            restricted.add_table(projection.on, region.seen, allow=False)
        return _search(restricted, parameters, projection.reported, False)

    return projection.enumerate(solve_region, patience=20 + len(proto.constraints))
