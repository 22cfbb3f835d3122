import math

import numpy as np
import pytest

import unanim as cp
from tests.facade.routing.features import FEATURES, RichCase, mixed_case
from tests.native.fleets.test_specialist import problem_of, value_of
from unanim.native.settings import SLICE, Settings
from unanim.native.specialists.fleets.finder import find_routes
from unanim.native.specialists.fleets.search.annealing import RouteSearch
from unanim.native.workers.incumbent import Incumbent


def searched(model, runs):
    """The search alone, as the other workers would hide its faults."""
    problem, settings = problem_of(model), Settings()
    (search,) = [each for each in find_routes(problem, settings) if isinstance(each, RouteSearch)]
    incumbent = Incumbent(problem, settings)
    while search.runs < runs and not search.is_retired:
        search.step(incumbent, SLICE)
    return search, incumbent


CASES = [(RichCase(seed, 4, [feature]), 1) for seed, feature in enumerate(FEATURES)]
CASES += [(mixed_case(seed, 4, vans=1 + seed % 2), 1.2) for seed in range(100, 130)]


@pytest.mark.parametrize(("case", "slack"), CASES)
def test_it_finds_good_plans_and_offers_nothing_wrong(case, slack):
    model, _ = case.build()
    search, incumbent = searched(model, 4)
    optimum = case.optimum()
    assert optimum <= (value_of(model, incumbent) or math.inf) <= slack * optimum
    assert (incumbent.refusals, search.side.is_active) == (0, False)


def scattered(customers, vehicles):
    random = np.random.RandomState(customers)
    points = random.randint(0, 100, (customers + 1, 2))
    roads = np.rint(np.linalg.norm(points[:, None] - points, axis=2)).astype(int)
    model = cp.Model()
    fleet = cp.Fleet(model, roads, vehicles)
    fleet.carry(1, 12)
    times = fleet.keep_times(np.append(0, random.randint(0, 400, customers)), 900, due=900)
    model.minimize(fleet.cost(fixed=100, distance=1))
    return model, fleet, times


def test_equal_vehicles_are_one_type_and_a_written_shift_is_their_limit():
    model, _, times = scattered(20, 6)
    model.add(times.finish - times.departure <= 300)
    search, incumbent = searched(model, 2)
    (kind,) = search.fleet.types
    assert (kind.shifts[0].longest, search.side.is_active) == (300, False)
    assert value_of(model, incumbent) is not None


@pytest.mark.parametrize(
    "rule",
    [
        lambda fleet, times: [fleet.vehicle[a] != fleet.vehicle[a + 1] for a in range(1, 9)],
        lambda fleet, times: [fleet.vehicle[a] == fleet.vehicle[a + 1] for a in range(1, 9, 2)],
        lambda fleet, times: cp.max(times.duration) - cp.min(times.duration) <= 30,
        lambda fleet, times: [fleet.visited_by(v)[1:9].sum() <= 2 for v in range(4)],
        lambda fleet, times: [fleet.goes(3, 7), ~fleet.goes(0, 3)],
    ],
)
def test_users_own_rules_steer_it(rule):
    model, fleet, times = scattered(24, 4)
    model.add(rule(fleet, times))
    _, incumbent = searched(model, 3)
    assert value_of(model, incumbent) is not None
