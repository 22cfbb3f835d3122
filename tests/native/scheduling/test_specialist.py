import random

import pytest

import unanim as cp
from tests.native.scheduling.cases import MACHINE_STYLES, OBJECTIVES, SIDES, Case
from tests.support import require_backend
from unanim.models import jobshop

FAMILIES = [*MACHINE_STYLES, "open", "project", "flexible"]


def draw_model(family, side, objective):
    name = f"{family} {side} 0"
    if family == "open":
        case = Case(name, 6).open_shop(3)
    elif family == "project":
        case = Case(name, 8).project(2)
    elif family == "flexible":
        case = Case(name, 5).flexible()
    else:
        case = Case(name, 12).shop(3, family)
    return case.constrain(side).aim(objective)


@pytest.mark.parametrize("family", FAMILIES)
def test_agrees_with_cpsat_under_side_constraints(family):
    require_backend("cpsat")
    for side in SIDES:
        objective = random.Random(f"{family} {side} 0").choice(OBJECTIVES)
        model = draw_model(family, side, objective)
        expected = model.solve(backend="cpsat", workers=1)
        # Without learning, search is too slow once it pays to delay tasks.
        for learning in [None] if objective == "earliness" else [None, False]:
            result = model.solve(backend="native", options={"learning": learning})
            assert (result.status, result.objective) == (expected.status, expected.objective), side


@pytest.mark.parametrize("style", ["global", "shifted", "cumulative", "either", "boolean", "big_m"])
def test_a_shop_with_many_jobs_is_closed_without_search(style):
    case = Case(1, 36)
    case.durations = [1 + duration % 4 for duration in case.durations]
    case.ends = [start + time for start, time in zip(case.starts, case.durations, strict=True)]
    result = case.shop(3, style).aim("makespan").solve(backend="native")
    assert (result.status, result.stats["nodes"]) == ("optimal", 0)


def test_a_side_constraint_gets_a_repaired_schedule_first():
    built = jobshop.make(jobs=8, machines=4, seed=3).build()
    free = built.model.solve(backend="native").objective
    built.model.add(
        [start != value for start in built.outputs["starts"].ravel() for value in (1, 7)]
    )
    first = next(iter(built.model.improving(backend="native")))
    assert free <= first.objective <= 1.3 * free


@pytest.mark.parametrize("capacity", [1, 3])
def test_too_much_work_before_a_deadline_is_refuted_without_search(capacity):
    model = cp.Model()
    size = 600
    starts = model.int_vars(0, 2 * size // capacity - 3, size)
    model.add(cp.cumulative(starts, [2] * size, [1] * size, capacity))
    result = model.solve(backend="native")
    assert (result.status, result.stats["nodes"]) == ("infeasible", 0)


def test_tasks_that_clash_on_different_resources_form_a_machine():
    model = cp.Model()
    size = 14
    durations = [3 + task % 5 for task in range(size)]
    starts = model.int_vars(0, 200, size)
    for spared in range(3):
        demands = [0 if task % 3 == spared else 3 for task in range(size)]
        model.add(cp.cumulative([*starts, 0], [*durations, 1], [*demands, 1], 5))
    model.minimize(cp.max(starts + durations))
    result = model.solve(backend="native")
    assert (result.status, result.objective) == ("optimal", sum(durations))
    assert result.stats["failures"] < 10


def test_weighted_completion_on_one_machine_starts_at_its_optimum():
    chooser = random.Random(0)
    tasks = [(chooser.randint(1, 20), chooser.randint(1, 5)) for _ in range(20)]
    durations, weights = map(list, zip(*tasks, strict=True))
    model = cp.Model()
    starts = model.int_vars(0, sum(durations), len(tasks))
    model.add(cp.no_overlap(starts, durations))
    model.minimize((starts * weights).sum())
    time = optimum = 0
    for duration, weight in sorted(tasks, key=lambda task: task[0] / task[1]):
        optimum, time = optimum + weight * time, time + duration
    assert next(iter(model.improving(backend="native"))).objective == optimum
