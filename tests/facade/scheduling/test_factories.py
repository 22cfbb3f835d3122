from collections import Counter
from itertools import permutations, product

import pytest

import unanim as cp
from tests.facade.scheduling.factories import FEATURES, Factory, outcome_in

MIXES = [*[(feature,) for feature in FEATURES], ("calendars", "setters"), FEATURES]


def solvable(features, seed, **size):
    factories = (Factory(100 * seed + attempt, features, **size) for attempt in range(100))
    return next((each, found) for each in factories if (found := each.schedules()))


@pytest.mark.parametrize("features", MIXES, ids="+".join)
def test_solutions_are_exactly_the_simulated_schedules(each_backend, features):
    factory, schedules = solvable(features, 0, horizon=4)
    model, plan = factory.build()
    found = [outcome_in(plan, result) for result in model.solutions(backend=each_backend)]
    assert Counter(found) == Counter(schedules)


@pytest.mark.parametrize(("features", "seed"), list(product(MIXES, range(6))), ids=str)
def test_solutions_and_optima_match_the_simulation(features, seed):
    factory = Factory(seed, features)
    schedules = factory.schedules()
    model, plan = factory.build()
    found = [outcome_in(plan, result) for result in model.solutions(backend="native")]
    assert Counter(found) == Counter(schedules)
    model.minimize(factory.objective(plan))
    best = min(map(factory.cost, schedules), default=None)
    assert model.solve(backend="native", options={"eager": True}).objective == best


@pytest.mark.parametrize("seed", range(4))
def test_a_saved_model_keeps_its_schedule(tmp_path, seed):
    factory, schedules = solvable(FEATURES, seed)
    model, plan = factory.build()
    model.minimize(factory.objective(plan))
    model.save(tmp_path / "model.json")
    again = cp.load(tmp_path / "model.json")
    (loaded,) = again.structures
    assert Counter(outcome_in(loaded, each) for each in again.solutions()) == Counter(schedules)
    assert [each.name for each in again.constraints] == [each.name for each in model.constraints]
    for each in (plan, loaded):
        each.task("rush", 0, release=5, due=0, weight=7)
    assert again.solve().objective == model.solve().objective > min(map(factory.cost, schedules))


@pytest.mark.parametrize("optional", [False, True])
def test_one_order_on_several_machines(each_backend, optional):
    model = cp.Model()
    plan = cp.Schedule(model, 3)
    for machine in "abc":
        plan.resource(machine)
    tasks = {
        (job, machine): plan.task(
            (job, machine), 1, on=machine, job=job, optional=optional and (job, machine) == (0, "b")
        )
        for job, machine in product(range(2), "abc")
    }
    model.add(plan.same_order("abc"))
    orders = sum(first < second for first, second in permutations(range(3), 2))
    assert model.count(backend=each_backend) == 2 * orders**3 + optional * 2 * orders**2 * 3
    model.add(tasks[0, "a"].before(tasks[1, "a"]), tasks[1, "c"].before(tasks[0, "c"]))
    assert model.solve(backend=each_backend).status == "infeasible"
