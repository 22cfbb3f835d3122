import random

import pytest

import unanim as cp
from tests.backends.flat_cases import Builder
from tests.native.audit import audit, load
from unanim.backends.native import problem_of
from unanim.flat import AT_MOST
from unanim.native.loading.builder import engine_variable
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.finder import find_scheduler
from unanim.native.workers.incumbent import Incumbent


def resource(windows, durations, demands=None, capacity=1, optional=()):
    """Each of the numbers may be a pair of bounds. The starts are the first variables."""
    builder = Builder()

    def variable(bounds):
        return builder.variable(*bounds) if isinstance(bounds, tuple) else builder.constant(bounds)

    row = {
        "starts": [variable(window) for window in windows],
        "durations": [variable(duration) for duration in durations],
        "present": [variable((0, 1) if task in optional else 1) for task in range(len(windows))],
    }
    if demands is None:
        builder.row("no_overlap", **row)
    else:
        row |= {"demands": [variable(demand) for demand in demands], "capacity": variable(capacity)}
        builder.row("cumulative", **row)
    return builder


def bounds(flat, variable):
    domains = load(flat).domains
    return domains.lower(engine_variable(variable)), domains.upper(engine_variable(variable))


def strengthen(builder):
    for specialist in find_scheduler(builder.problem, Settings()):
        specialist.strengthen(builder, Incumbent(builder.problem, Settings()))


def tight_resource(kind, seed):
    draw = random.Random(f"{kind} {seed}").randint
    durations = [draw(1, 3) for _ in range(5)]
    span = sum(durations) + 1 if kind != "cumulative" else sum(durations) * 2 // 3 + 1
    earliest = [draw(0, max(span - duration - 4, 0)) for duration in durations]
    windows = [(first, first + draw(3, 5)) for first in earliest]
    optional = [draw(0, 9)]
    if seed % 3 == 0:
        durations[0] = (draw(0, 1), 2)
    if kind == "no_overlap":
        return resource(windows, durations, optional=optional).flat
    if kind == "cumulative":
        demands = [(1, 2) if seed % 3 == 1 else 2, *[draw(1, 3) for _ in range(4)]]
        return resource(windows, durations, demands, (2, 3) if seed % 3 == 2 else 3, optional).flat
    builder = Builder()
    starts = [builder.variable(*window) for window in windows[1:4]]
    for one, other in [(0, 1), (0, 2), (1, 2)]:
        first = builder.variable(0, 1)
        builder.linear({starts[one]: 1, starts[other]: -1}, AT_MOST, -draw(2, 3), first)
        builder.linear({starts[other]: 1, starts[one]: -1}, AT_MOST, -draw(2, 3), ~first)
    return builder.flat


@pytest.mark.parametrize("kind", ["no_overlap", "cumulative", "by hand"])
def test_explanations_hold_on_tight_resources(kind):
    conflicts = [audit(tight_resource(kind, seed), seed, strengthen) for seed in range(15)]
    assert sum(conflicts) > 0


def test_leaps_over_long_obstacles_are_explained():
    windows = [(0, 24), (0, 24), (1, 3), (12, 14)]
    flat = resource(windows, [1, 1, 10, 10], [2, 1, 1, 2], 2, optional=[1]).flat
    for seed in range(4):
        audit(flat, seed)
    flat = resource([(0, 10**9), (0, 10**9), 0, 10**8 + 5], [1, 6, 10**8, 10**9], [2] * 4, 3).flat
    flat.rows[0].arguments["demands"][0] = flat.rows[0].arguments["present"][0]
    assert not load(flat).feasible
    flat = resource([(0, 10**9), 0, 10**8 + 5], [1, 10**8, 10**9], [1, 3, 3], 3).flat
    assert bounds(flat, 0) == (10**8, 10**8 + 4)


def test_time_table_tightens_every_kind_of_variable():
    windows = [0, (1, 2), 5, (0, 2), 3]
    flat = resource(windows, [4, 2, 2, 2, (1, 9)], [3, (1, 4), 4, 3, 1], (0, 4), optional=[3]).flat
    row = flat.rows[0].arguments
    assert bounds(flat, row["capacity"]) == (4, 4)
    assert bounds(flat, row["demands"][1]) == (1, 1)
    assert bounds(flat, row["present"][3]) == (0, 0)
    assert bounds(flat, row["durations"][4]) == (1, 2)


def test_edge_finding_sees_what_no_pair_does():
    flat = resource([(0, 20), (1, 6), (1, 7)], [4, 4, 3]).flat
    assert bounds(flat, 0) == (8, 20)
    flat = resource([(0, 20), (14, 19), (14, 20)], [4, 4, 3]).flat
    assert bounds(flat, 0) == (0, 12)


def test_energy_check_refutes_a_crowded_window():
    assert not load(resource([(0, 7)] * 10, [2] * 10, [1] * 10, 2).flat).feasible
    assert load(resource([(0, 8)] * 10, [2] * 10, [1] * 10, 2).flat).feasible


def test_a_long_machine_needs_no_variable_or_trail_entry_for_each_pair():
    size = 700
    flat = resource([(0, 3 * size)] * size, [3] * size).flat
    builder = load(flat)
    domains = builder.domains
    assert len(domains.roles) < len(problem_of(flat).lower) + 10
    for task in range(size):
        start = engine_variable(task)
        domains.open_level()
        assert domains.lower(start) == 3 * task
        domains.set_upper(start, 3 * task, -1)
        builder.engine.propagate()
    assert len(domains.entry_levels) < 200 * size


@pytest.mark.parametrize("learning", [False, True])
def test_a_long_machine_keeps_its_solutions(learning):
    model = cp.Model()
    fixed = [3 * task for task in range(130) if task not in (5, 77)]
    free = model.int_vars(0, 388, 2)
    model.add(cp.no_overlap([*fixed, *free], [3] * len(fixed) + [2, 1]))
    found = model.solutions(backend="native", options={"learning": learning})
    gaps = [15, 16, 17, 231, 232, 233]
    expected = [[a, b] for a in gaps for b in gaps if a + 1 in gaps and b not in (a, a + 1)]
    assert sorted(solution[free].tolist() for solution in found) == expected


def test_demands_past_the_range_are_refused():
    model = cp.Model()
    starts = model.int_vars(0, 3, 3)
    with pytest.raises(cp.UnanimError, match=r"2\*\*62|2\^62"):
        model.add(cp.cumulative(starts, [1, 1, 1], [2**62] * 3, 2**62))
        model.solve(backend="native")
