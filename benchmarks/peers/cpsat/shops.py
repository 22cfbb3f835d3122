"""CP-SAT models of flow shops, open shops and general projects, for its default workers."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from ortools.sat.python.cp_model import CpModel, Domain, IntVar, LinearExpr
from ortools.sat.python.cp_model_helper import SatParameters

from unanim.benchmarks.peers.cpsat.reading import Reader, values_of
from unanim.benchmarks.peers.dispatching import flow_ends, insertion_order
from unanim.models.base.checks import Integers
from unanim.models.flowshop import FlowShop
from unanim.models.openshop import OpenShop
from unanim.models.rcpsp import GeneralProject


def presolve_briefly(settings: SatParameters) -> None:
    """On a large model, a full presolve takes seconds that the search makes better use of."""
    settings.cp_model_probing_level = 0
    settings.symmetry_level = 0
    settings.max_presolve_iterations = 1


def flow_shop(model: CpModel, settings: SatParameters, shop: FlowShop) -> Reader:
    """Started from the order of Nawaz, Enscore and Ham; one order is a Boolean per pair of jobs."""
    order = insertion_order(shop.durations)
    rank = np.argsort(order).tolist()
    hinted = flow_ends(shop.durations[order])[rank] - shop.durations
    horizon, times = int((hinted + shop.durations).max()), shop.durations.tolist()
    starts = _starts(model, shop.durations, horizon)
    ends = starts + shop.durations.astype(object)
    for before, after in zip(ends[:, :-1].flat, starts[:, 1:].flat, strict=True):
        model.add(before <= after)
    _one_at_a_time(model, starts.T, shop.durations.T)
    for a, b in combinations(range(len(times)), 2) if shop.has_one_order else ():
        is_first = model.new_bool_var("")
        model.add_hint(is_first, rank[a] < rank[b])
        for machine in range(len(times[a])):
            model.add(ends[a, machine] <= starts[b, machine]).only_enforce_if(is_first)
            model.add(ends[b, machine] <= starts[a, machine]).only_enforce_if(~is_first)
    for start, value in zip(starts.flat, hinted.ravel().tolist(), strict=True):
        model.add_hint(start, value)
    model.add_hint(minimise_makespan(model, ends[:, -1].tolist(), 0, horizon), horizon)
    presolve_briefly(settings)
    return values_of(starts.ravel())


def open_shop(model: CpModel, settings: SatParameters, shop: OpenShop) -> Reader:
    """A schedule with no needless idling takes at most twice the longest job or machine."""
    least = int(max(shop.durations.sum(axis=0).max(), shop.durations.sum(axis=1).max()))
    starts = _starts(model, shop.durations, 2 * least)
    _one_at_a_time(model, starts, shop.durations)
    _one_at_a_time(model, starts.T, shop.durations.T)
    ends = (starts + shop.durations.astype(object)).ravel().tolist()
    makespan = minimise_makespan(model, ends, least, 2 * least)
    # Any schedule may be run backwards, so the longest operation can be in the first half.
    longest = int(shop.durations.argmax())
    model.add(starts.flat[longest] + ends[longest] <= makespan)
    return values_of(starts.ravel())


def general_project(model: CpModel, settings: SatParameters, project: GeneralProject) -> Reader:
    """One interval for each task, whose length and demands follow its mode."""
    data = project.data
    tasks = np.split(data.modes[:, 1:], np.flatnonzero(np.diff(data.modes[:, 0])) + 1)
    longest = np.array([modes[:, 0].max() for modes in tasks])
    np.maximum.at(longest, data.lags[:, 0], data.lags[:, 2])
    horizon, renewable = int(longest.sum()), len(data.capacities)
    starts, ends, intervals, demands, chosen = [], [], [], [], []
    for modes in tasks:
        flags: list[Any] = [model.new_bool_var("") for _ in modes] if len(modes) > 1 else [1]
        model.add_exactly_one(flags)
        # A mode of no length takes nothing.
        columns = [modes[:, 0], *(modes[:, 1 : 1 + renewable].T * (modes[:, 0] > 0))]
        length, *needs = (chosen_value(model, flags, column.tolist()) for column in columns)
        start = model.new_int_var(0, horizon, "")
        end = start + length if isinstance(length, int) else model.new_int_var(0, horizon, "")
        intervals.append(model.new_interval_var(start, length, end, ""))
        starts.append(start)
        ends.append(end)
        demands.append(needs)
        chosen += flags
    for before, after in data.precedences.tolist():
        model.add(ends[before] <= starts[after])
    for before, after, lag in data.lags.tolist():
        model.add(starts[before] + lag <= starts[after])
    for costs, budget in zip(data.modes[:, 2 + renewable :].T, data.budgets.tolist(), strict=True):
        model.add(LinearExpr.weighted_sum(chosen, costs.tolist()) <= budget)
    makespan = minimise_makespan(model, ends, 0, horizon)
    # With every resource full after the makespan, its energy bounds the makespan.
    rest = model.new_interval_var(makespan, model.new_int_var(1, horizon + 1, ""), horizon + 1, "")
    for column, capacity in zip(zip(*demands, strict=True), data.capacities.tolist(), strict=True):
        model.add_cumulative([*intervals, rest], [*column, capacity], capacity)
    return values_of([*starts, *chosen])


def chosen_value(model: CpModel, flags: Sequence[Any], values: Sequence[int]) -> Any:
    """The value whose flag is true."""
    if len(set(values)) == 1:
        return values[0]
    variable = model.new_int_var_from_domain(Domain.from_values(values), "")
    model.add(variable == LinearExpr.weighted_sum(flags, values))
    return variable


def minimise_makespan(model: CpModel, ends: Sequence[Any], least: int, most: int) -> IntVar:
    makespan = model.new_int_var(least, most, "")
    model.add_max_equality(makespan, ends)
    model.minimize(makespan)
    return makespan


def _starts(model: CpModel, durations: Integers, horizon: int) -> Any:
    starts = [model.new_int_var(0, horizon - time, "") for time in durations.ravel().tolist()]
    return np.array(starts).reshape(durations.shape)


def _one_at_a_time(model: CpModel, starts: Any, durations: Integers) -> None:
    """Within each row."""
    for row, times in zip(starts, durations.tolist(), strict=True):
        busy = [(start, time) for start, time in zip(row, times, strict=True) if time]
        model.add_no_overlap([model.new_fixed_size_interval_var(*each, "") for each in busy])
