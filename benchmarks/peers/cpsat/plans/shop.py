"""Shop: an interval for each way to do an operation, hinted by a dispatch rule."""

from itertools import combinations, pairwise
from typing import Any, NamedTuple

from ortools.sat.python.cp_model import CpModel, Domain, LinearExpr

from unanim.benchmarks.peers.cpsat.shops import chosen_value, minimise_makespan
from unanim.benchmarks.peers.dispatching import Jobs, Placed, dispatched, jobs_of
from unanim.benchmarks.plans.shop import KINDS, Shop


class Operation(NamedTuple):
    job: int
    start: Any
    length: Any
    end: Any
    durations: dict[int, int]
    flags: dict[int, Any]
    """By machine; `True` where there is no choice."""


def formulate(model: CpModel, shop: Shop) -> list[Any]:
    modes = jobs_of(shop.choices)
    greedy = [] if shop.no_wait or shop.blocking else dispatched(shop, modes)
    horizon = shop.horizon
    if greedy and shop.due_dates is None:
        horizon = max(steps[-1].end for steps in greedy)
    jobs = [_job(model, job, steps, horizon) for job, steps in enumerate(modes)]
    operations = [operation for steps in jobs for operation in steps]
    for steps in jobs:
        for before, after in pairwise(steps):
            model.add(before.end == after.start if shop.no_wait else before.end <= after.start)
    _machines(model, shop, jobs, horizon)
    if shop.no_wait and len(operations) == len(shop.choices):
        _offsets(model, modes, [steps[0].start for steps in jobs])
    if shop.operators is not None:
        spans = [model.new_interval_var(op.start, op.length, op.end, "") for op in operations]
        model.add_cumulative(spans, [1] * len(spans), shop.operators)
    _hint(model, operations, [placed for steps in greedy for placed in steps])
    ends = [steps[-1].end for steps in jobs]
    if shop.due_dates is None:
        least = -(-sum(min(op.durations.values()) for op in operations) // _most_at_once(shop))
        minimise_makespan(model, ends, least, horizon)
    else:
        lateness = [model.new_int_var(0, horizon, "") for _ in jobs]
        for late, end, due in zip(lateness, ends, shop.due_dates[:, 0].tolist(), strict=True):
            model.add_max_equality(late, [end - due, 0])
        model.minimize(LinearExpr.weighted_sum(lateness, shop.due_dates[:, 1].tolist()))
    flags = [LinearExpr.sum([flag]) for op in operations for flag in op.flags.values()]
    return [op.start for op in operations] + flags


def _most_at_once(shop: Shop) -> int:
    return shop.operators or shop.machines


def _job(model: CpModel, job: int, steps: list[dict[int, int]], horizon: int) -> list[Operation]:
    operations, head, tail = [], 0, sum(min(durations.values()) for durations in steps)
    for durations in steps:
        flags: dict[int, Any] = dict.fromkeys(durations, True)
        if len(flags) > 1:
            flags = {machine: model.new_bool_var("") for machine in durations}
            model.add_exactly_one(flags.values())
        length = chosen_value(model, list(flags.values()), list(durations.values()))
        start = model.new_int_var(head, horizon - tail, "")
        head, tail = head + min(durations.values()), tail - min(durations.values())
        end = start + length
        if not isinstance(length, int):
            end = model.new_int_var(head, horizon - tail, "")
            model.add(end == start + length)
        operations.append(Operation(job, start, length, end, durations, flags))
    return operations


def _machines(model: CpModel, shop: Shop, jobs: list[list[Operation]], horizon: int) -> None:
    users: list[list[Operation]] = [[] for _ in range(shop.machines)]
    spans: list[list[Any]] = [[] for _ in users]
    for steps in jobs:
        for op, after in zip(steps, [*steps[1:], None], strict=True):
            for machine, flag in op.flags.items():
                length: Any = op.durations[machine]
                end = op.start + length
                if shop.blocking and after is not None:
                    length, end = model.new_int_var(length, horizon, ""), after.start
                users[machine].append(op)
                spans[machine].append(
                    model.new_optional_interval_var(op.start, length, end, flag, "")
                )
    for machine, here in enumerate(users):
        outages = [] if shop.downtime is None else shop.downtime[machine].tolist()
        closed = [model.new_fixed_size_interval_var(a, b - a, "") for a, b in outages]
        model.add_no_overlap(spans[machine] + closed)
        if shop.setups is not None:
            _setups(model, machine, here, shop.setups.tolist())


def _setups(model: CpModel, machine: int, here: list[Operation], times: list[list[int]]) -> None:
    """Under the triangle inequality a Boolean per pair is exact, and searches better than arcs."""
    for one, other in combinations(here, 2):
        is_first = model.new_bool_var("")
        for a, b, order in ((one, other, is_first), (other, one, ~is_first)):
            gap = a.durations[machine] + times[a.job % KINDS][b.job % KINDS]
            model.add(a.start + gap <= b.start).only_enforce_if(
                order, a.flags[machine], b.flags[machine]
            )


def _offsets(model: CpModel, modes: Jobs, starts: list[Any]) -> None:
    """Without waits or choices, two jobs clash exactly at some differences of their starts."""
    visits: list[list[tuple[int, int, int]]] = [[] for _ in modes]
    for steps, own in zip(modes, visits, strict=True):
        for ((machine, duration),) in map(dict.items, steps):
            head = own[-1][2] if own else 0
            own.append((machine, head, head + duration))
    for a, b in combinations(range(len(modes)), 2):
        clashes = [
            [head - other_end + 1, end - other_head - 1]
            for machine, head, end in visits[a]
            for other, other_head, other_end in visits[b]
            if machine == other
        ]
        allowed = Domain.from_intervals(clashes).complement()
        model.add_linear_expression_in_domain(starts[b] - starts[a], allowed)


def _hint(model: CpModel, operations: list[Operation], greedy: list[Placed]) -> None:
    for op, placed in zip(operations, greedy, strict=False):
        model.add_hint(op.start, placed.start)
        for machine, flag in op.flags.items() if len(op.flags) > 1 else ():
            model.add_hint(flag, machine == placed.machine)
