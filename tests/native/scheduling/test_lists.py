"""List scheduling alone, on factories that are small and tight."""

import pytest

from tests.facade.scheduling.factories import FEATURES, Factory
from tests.native.local.test_evaluator import lowered
from unanim.backends.native.translation import problem_of
from unanim.benchmarks.peers.dispatching import dispatched, jobs_of
from unanim.benchmarks.plans import shop
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.lists.specialist import ListScheduler
from unanim.native.workers.incumbent import Incumbent

MIXES = [("calendars",), ("crew",), ("stock",), ("calendars", "setters", "neighbours"), FEATURES]


@pytest.mark.parametrize("features", MIXES, ids="+".join)
def test_it_finds_schedules_and_mostly_the_best(features):
    cases = solved = optimal = 0
    for seed in range(16):
        factory = Factory(seed, features)
        if not (schedules := factory.schedules()):
            continue
        model, plan = factory.build()
        model.minimize(factory.objective(plan))
        problem, settings = problem_of(lowered(model)), Settings(None, seed)
        worker, incumbent = ListScheduler(problem, settings, 3, True), Incumbent(problem, settings)
        for _ in range(40):
            if not worker.is_retired:
                worker.step(incumbent, 10_000)
        cases += 1
        if incumbent.solution is not None:
            solved += 1
            values = dict(zip(model.variables, incumbent.solution, strict=False))
            cost = model.solve(assume=[each == value for each, value in values.items()]).objective
            optimal += cost == min(map(factory.cost, schedules))
    assert solved >= 0.8 * cases > 0 and optimal >= 0.6 * cases, (cases, solved, optimal)


def test_its_first_lists_match_a_dispatcher_that_leaves_no_machine_idle():
    plant = shop.make(rule="tardiness", jobs=30, machines=12)
    ends = [steps[-1].end for steps in dispatched(plant, jobs_of(plant.choices))]
    lateness = zip(ends, plant.due_dates.tolist(), strict=True)
    expected = sum(weight * max(end - due, 0) for end, (due, weight) in lateness)
    problem, settings = problem_of(lowered(plant.build().model)), Settings()
    search = ListScheduler(problem, settings, 360, True)._read().lists
    while search.is_dispatching():
        search.dispatch()
    assert search.best.violation == 0 and 0 < search.best.objective <= expected
