"""Sets CP-SAT's parameters for a goal, and turns its answers into events."""

from collections.abc import Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace
from typing import Any

from ortools.sat.python import cp_model_helper as sat

from unanim.backend import Events, Finished, Found, Goal, Progress, Request
from unanim.backends.cpsat import direct
from unanim.backends.cpsat.options import is_stock
from unanim.backends.cpsat.parameters import dive, from_below, parameters_for, suits_dive
from unanim.backends.cpsat.proto import Proto
from unanim.backends.cpsat.ranges import refuse_invalid, require_trusted
from unanim.backends.cpsat.search import Search
from unanim.backends.cpsat.translation import translate
from unanim.backends.support.colours import without_renamings
from unanim.backends.support.gaps import with_gap_bounds
from unanim.backends.support.improvement import improving
from unanim.backends.support.projection import Projection, Region
from unanim.flat import AT_MOST, UNGUARDED, FlatModel, SearchAdvice
from unanim.support.clock import Clock
from unanim.support.tables import has_tasks

STATUS: Any = sat.CpSolverStatus
MOST_ORDERED_VARIABLES = 150
WIDEST_ORDERED_DOMAIN = 30


def solve(flat: FlatModel, request: Request, clock: Clock) -> Events:
    events = (_stock if is_stock(request) else _safe)(flat, request, clock)
    if request.goal is Goal.SOLVE:
        objective = flat.objective
        events = improving(events, flat.declared, objective.coefficients if objective else None)
    load_seconds = clock.elapsed()
    with closing(events):
        for event in events:
            yield event if isinstance(event, Found) else replace(event, load_seconds=load_seconds)


def _reported(flat: FlatModel) -> list[int]:
    return [*range(flat.declared), *(flat.objective.variables if flat.objective else ())]


def _stock(flat: FlatModel, request: Request, clock: Clock) -> Events:
    parameters = parameters_for(flat, request, is_direct=False)
    proto = translate(flat, request, clock)
    if request.goal is not Goal.SOLVE:
        return _enumerate(proto, parameters, Projection(flat, request))
    return _search(proto, parameters, _reported(flat), request.progress)


def _safe(flat: FlatModel, request: Request, clock: Clock) -> Events:
    require_trusted(flat)
    narrowed = without_renamings(flat, request, clock)
    is_colouring = narrowed is not flat
    flat = _with_enumeration_order(with_gap_bounds(narrowed), request)
    is_direct, reported, progress = direct.suits(flat, request), _reported(flat), request.progress
    parameters = parameters_for(flat, request, is_direct)
    if is_direct:
        return _decoded(direct.DirectEncoding(flat, request, clock), parameters, reported, progress)
    proto = translate(flat, request, clock)
    if request.goal is not Goal.SOLVE:
        return _enumerate(proto, parameters, Projection(flat, request))
    if is_colouring and flat.objective:
        return _attempt_first(proto, from_below(parameters), parameters, reported, progress)
    if suits_dive(flat, request):
        return _attempt_first(proto, dive(parameters), parameters, reported, progress)
    return _search(proto, parameters, reported, progress)


def _with_enumeration_order(flat: FlatModel, request: Request) -> FlatModel:
    """A small space is listed several times faster in a fixed order than by restarting search."""
    on = list(request.distinct_on)
    if (
        request.goal is Goal.SOLVE
        or flat.advice
        or len(on) > MOST_ORDERED_VARIABLES
        or has_tasks(flat)
        or any(flat.upper[v] - flat.lower[v] > WIDEST_ORDERED_DOMAIN for v in on)
    ):
        return flat
    advised = copy(flat)
    advised.advice = [SearchAdvice(on, "first_fail", "median")]
    return advised


def _search(proto: Proto, parameters: Any, reported: Sequence[int], progress: Progress) -> Events:
    proto.clock.check()
    parameters.max_time_in_seconds = max(proto.clock.remaining(), 0.0)
    with Search(proto.message, parameters, reported) as search:
        search.report_to(progress)
        for batch in search.batches(proto.clock):
            yield Found(batch, search.bound if batch else search.proven_bound())
    response = search.response
    if response is None:
        yield Finished(exhausted=False, bound=search.bound)
        return
    if response.status == STATUS.MODEL_INVALID:
        refuse_invalid(proto.flat, response.solution_info)
    is_exhausted = response.status in (STATUS.OPTIMAL, STATUS.INFEASIBLE)
    yield Finished(is_exhausted, search.proven_bound(), stats=search.stats())


def _attempt_first(
    proto: Proto, attempt: Any, parameters: Any, reported: Sequence[int], progress: Progress
) -> Events:
    """Without presolve CP-SAT can refute a feasible model, so only the full search may refute."""
    has_solution = False
    with closing(_search(proto, attempt, reported, progress)) as events:
        for event in events:
            if isinstance(event, Found):
                has_solution = has_solution or bool(event.solutions)
                yield event
            elif event.exhausted and has_solution:
                yield event
                return
    yield from _search(proto, parameters, reported, progress)


def _decoded(
    encoding: direct.DirectEncoding, parameters: Any, reported: list[int], progress: Progress
) -> Events:
    with closing(
        _search(encoding.proto, parameters, range(len(encoding.meanings)), progress)
    ) as events:
        for event in events:
            if isinstance(event, Found):
                solutions = map(encoding.decode, event.solutions)
                yield Found([[values[v] for v in reported] for values in solutions], event.bound)
            else:
                yield event


def _enumerate(proto: Proto, parameters: Any, projection: Projection) -> Events:
    def solve_region(region: Region) -> Events:
        restricted = proto
        if region.limits or region.seen:
            restricted = proto.copy()
            restricted.add_linears(
                ([variable], [sign], AT_MOST, bound, UNGUARDED)
                for sign, variable, bound in region.limits
            )
            restricted.forbid(projection.on, region.seen)
        return _search(restricted, parameters, projection.reported, Progress())

    return projection.enumerate(solve_region, patience=20 + len(proto.constraints))
