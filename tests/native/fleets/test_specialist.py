import itertools
import operator

import numpy as np
import pytest

import unanim as cp
from tests.facade.routing.cases import Case, assert_solved
from unanim.backends import native
from unanim.native.settings import SLICE, Settings
from unanim.native.solving.tree_workers import TreeWorker
from unanim.native.specialists.fleets.finder import find_routes
from unanim.native.specialists.fleets.reading.fleet import find_fleets
from unanim.native.specialists.fleets.reading.recognised import side_problem, view_of
from unanim.native.specialists.fleets.search.annealing import RouteSearch
from unanim.native.specialists.fleets.specialist import FleetSpecialist
from unanim.native.workers.incumbent import Incumbent

PLAIN = {"goal": "distance", "rules": 0}


def problem_of(model):
    """What the engine is given."""
    problems = []

    class Spy(native.NativeBackend):
        def run(self, flat, request):
            problems.append(native.problem_of(flat))
            yield cp.backend.Finished(exhausted=False)

    model.solve(Spy())
    return problems[0]


@pytest.mark.parametrize("learning", [None, False, True])
@pytest.mark.parametrize("seed", range(30))
def test_the_optimum_is_that_of_brute_force(seed, learning):
    assert_solved(Case(seed, 5), backend="native", options={"learning": learning})


def fleet_of(model):
    (fleet,) = find_fleets(problem_of(model), Settings())
    return fleet


def search_of(fleet):
    """As for a fleet that is written by hand."""
    return RouteSearch(view_of(fleet), side_problem(fleet), [], Settings())


def value_of(model, incumbent):
    if incumbent.solution is not None:
        checker, declared = model.checker(), incumbent.solution[: len(model.variables)]
        assert checker.accepts(declared)
        return checker.objective(declared)
    return None


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize("seed", range(100, 130))
def test_branch_and_cut_alone_loses_no_solution(seed, learning):
    """Local search usually has the optimum first, and would hide a bound that is too high."""
    case = Case(seed, 6, vehicles=1 + seed % 2, loads=True, goal="distance")
    model, _ = case.build()
    problem, settings = problem_of(model), Settings(learning)
    incumbent = Incumbent(problem, settings)
    specialists = [
        FleetSpecialist(f, search_of(f), settings) for f in find_fleets(problem, settings)
    ]
    worker = TreeWorker(learning, specialists, incumbent.statistics)
    while not incumbent.is_proven():
        worker.step(incumbent, SLICE)
    assert value_of(model, incumbent) == min(case.values().values(), default=None)


@pytest.mark.parametrize("seed", range(200, 224))
def test_local_search_alone_reaches_the_optimum(seed):
    case = Case(seed, 5, vehicles=2)
    best = min(case.values().values(), default=None)
    model, _ = case.build()
    for fleet in find_fleets(problem_of(model), Settings()):
        incumbent = Incumbent(fleet.circuit.problem, Settings())
        search = search_of(fleet)
        while search.runs < 6 and not search.is_retired and value_of(model, incumbent) != best:
            search.step(incumbent, SLICE)
        assert value_of(model, incumbent) == best


def test_reads_vehicles_loads_and_windows():
    model = cp.Model()
    fleet = cp.Fleet(model, np.arange(36).reshape(6, 6) % 7, 2, optional=np.arange(6) > 3)
    fleet.carry([0, 3, 0, 4, 5, 1], [7, 9])
    fleet.keep_times([0, 4, 9, 0, 0, 0], [50, 30, 9, 50, 50, 50])
    model.add(fleet.vehicle[1] == 1)
    found = fleet_of(model)
    vehicles, (load,), (clock,) = found.vehicles, found.loads, found.clocks
    assert (list(vehicles.starts), list(vehicles.ends)) == ([5, 6], [6, 5])
    assert [vehicles.is_optional(node) for node in vehicles.customers] == [0, 0, 0, 1, 1]
    assert list(vehicles.barred)[:4] == [1, 0, 0, 0]
    assert (list(load.sizes)[:5], list(load.capacities)) == ([3, 0, 4, 5, 1], [7, 9])
    assert (list(clock.opens)[:3], list(clock.closes)[:3]) == ([4, 9, 0], [30, 9, 50])


def by_implications(model, successors, times, costs):
    for tail, head in itertools.permutations(range(len(costs)), 2):
        if head:
            follows = times[head] >= times[tail] + costs[tail, head]
            model.add(cp.implies(successors[tail] == head, follows))


def by_indexing_unless_it_returns(model, successors, times, costs):
    for tail, head in enumerate(successors):
        model.add((head == 0) | (times[head] >= times[tail] + cp.element(costs[tail], head)))


def by_indexing_with_a_time_of_return(model, successors, times, costs):
    arrivals = cp.array([model.int_var(0, 9999), *times[1:]])
    for tail, head in enumerate(successors):
        model.add(arrivals[head] >= times[tail] + cp.element(costs[tail], head))


def by_indexing_from_one(model, successors, times, costs):
    arrivals = cp.array([0, model.int_var(0, 9999), *times[1:]])
    for tail, head in enumerate(successors):
        model.add(arrivals[head + 1] >= times[tail] + cp.element([0, *costs[tail]], head + 1))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "add_times",
    [
        by_implications,
        by_indexing_unless_it_returns,
        by_indexing_with_a_time_of_return,
        by_indexing_from_one,
    ],
)
def test_recognises_the_ways_to_write_a_tour_with_windows(add_times, seed):
    random = np.random.RandomState(seed)
    costs = random.randint(1, 30, (8, 8))
    visits = np.append(0, costs[range(7), range(1, 8)].cumsum())
    opens = np.maximum(visits - random.randint(0, 40, 8), 0)
    closes = np.append(0, visits[1:] + random.randint(0, 40, 7))
    model = cp.Model()
    successors = model.int_vars(0, 7, 8)
    model.add(cp.circuit(successors))
    add_times(model, successors, model.int_vars(opens, closes), costs)
    model.minimize(cp.array(costs)[range(8), successors].sum())
    fleet = fleet_of(model)
    assert (len(fleet.vehicles.starts), len(fleet.clocks)) == (1, 1)

    def is_timely(order):
        time = 0
        return all(
            (time := max(time + costs[tail, head], opens[head])) <= closes[head]
            for tail, head in itertools.pairwise((0, *order))
        )

    orders = filter(is_timely, itertools.permutations(range(1, 8)))
    shortest = min(costs[(0, *order), (*order, 0)].sum() for order in orders)
    assert model.solve("native").objective == shortest


def test_reads_a_fleet_with_nodes_for_starts_and_ends():
    """Loads include the customer's own demand, and nothing says which vehicle ends where."""
    case = Case(1, 5, vehicles=2, depots=1, loads=True, times=False, optional=0, **PLAIN)
    case.ends, case.capacities = case.homes, [max(case.capacities)] * 2
    places = [*case.customers, *case.homes, *case.homes]
    costs = np.minimum(case.distances, 999).astype(int)[np.ix_(places, places)]
    demands = np.array(case.demands)[places]
    model = cp.Model()
    successors = model.int_vars(0, 8, 9)
    loads = model.int_vars(0, case.capacities[0], 9)
    model.add(cp.circuit(successors), successors[7] == 6, successors[8] == 5, loads[5:7] == 0)
    for tail, head in enumerate(successors[:7]):
        model.add(loads[head] == loads[tail] + cp.element(demands, head))
    model.minimize(cp.array(costs)[range(9), successors].sum())
    fleet = fleet_of(model)
    assert (sorted(fleet.vehicles.starts), sorted(fleet.vehicles.ends)) == ([5, 6], [7, 8])
    assert (list(fleet.loads[0].capacities), fleet.clocks) == (case.capacities, [])
    assert model.solve("native").objective == min(case.values().values())


@pytest.mark.parametrize("times", [False, True])
@pytest.mark.parametrize("optional", [0, 0.5])
def test_agrees_with_cpsat_on_larger_fleets(optional, times):
    features = {"vehicles": 2, "depots": 1, "loads": True, "roads": "plane", **PLAIN}
    model, _ = Case(3, 9, optional=optional, times=times, **features).build()
    results = [model.solve(backend) for backend in ("native", "cpsat")]
    assert [result.status for result in results] == ["optimal"] * 2
    assert results[0].objective == results[1].objective


def test_huge_numbers_are_left_to_the_engine():
    model = cp.Model()
    fleet = cp.Fleet(model, np.arange(36).reshape(6, 6) % 7, 2)
    fleet.carry(2**55, 3 * 2**55)
    model.minimize(fleet.distance)
    result = model.solve("native")
    assert (result.status, sorted(map(len, fleet.routes(result)))) == ("optimal", [4, 5])


def plane(size, seed=0):
    points = np.random.RandomState(seed).rand(size, 2) * 100
    return np.rint(np.linalg.norm(points[:, None] - points, axis=2)).astype(int)


def test_pick_ups_and_deliveries_are_paired_from_the_first_plan_on():
    model = cp.Model()
    fleet = cp.Fleet(model, plane(21), 3)
    start, vehicle = fleet.keep_times(0, 2000).start, fleet.vehicle
    model.add(vehicle[1::2] == vehicle[2::2], start[1::2] <= start[2::2], vehicle[1] != vehicle[3])
    model.minimize(fleet.distance)
    found = fleet_of(model)
    incumbent, search = Incumbent(found.circuit.problem, Settings()), search_of(found)
    search.step(incumbent, 1)
    assert value_of(model, incumbent) is not None


@pytest.mark.parametrize("limit", ["budget", "time", "room"])
@pytest.mark.parametrize("seed", range(4))
def test_a_limit_on_optional_visits_bounds_the_prizes(limit, seed):
    distances, prizes = plane(7, seed), np.arange(7) * (seed + 3) % 11
    model = cp.Model()
    fleet = cp.Fleet(model, distances, 1 + seed % 2, optional=True)
    match limit:
        case "budget":
            model.add(fleet.distance <= 170)
        case "time":
            fleet.keep_times(0, 130)
        case "room":
            fleet.carry(np.append(0, distances[0, 1:]), 70)
    model.minimize(-(fleet.visited * prizes).sum())
    found = fleet_of(model)
    problem = found.circuit.problem
    incumbent, bounder = (
        Incumbent(problem, Settings()),
        FleetSpecialist(found, search_of(found), Settings()),
    )
    worker = TreeWorker(False, [bounder], incumbent.statistics)
    while not incumbent.is_proven():
        worker.step(incumbent, SLICE)
    assert len(bounder.relaxation.budgets) == 1
    assert value_of(model, incumbent) == model.solve("cpsat").objective


@pytest.mark.parametrize("objective", [False, True])
def test_too_few_vehicles_for_the_windows_need_no_search(objective):
    model = cp.Model()
    fleet = cp.Fleet(model, 5 + plane(16), 7)
    fleet.keep_times([0] + [200, 400] * 7 + [200], [999] + [200, 400] * 7 + [200])
    if objective:
        model.minimize(fleet.distance)
    result = model.solve("native")
    assert (result.status, result.stats["nodes"]) == ("infeasible", 0)


@pytest.mark.parametrize("opens", [0, 150])
@pytest.mark.parametrize("vehicles", [1, 2])
@pytest.mark.parametrize("optional", [False, True])
def test_the_sum_of_durations_is_a_cost_unless_vehicles_wait(optional, vehicles, opens):
    model = cp.Model()
    fleet = cp.Fleet(model, plane(5), vehicles, optional=optional)
    fleet.carry(1, 6 // vehicles)
    times = fleet.keep_times([0, 0, 0, opens, 0], 400, service=3)
    model.add(times.departure[0] == 7)
    lost = 150 * (~fleet.visited).sum()
    model.minimize(2 * times.finish.sum() - times.departure.sum() + times.finish[0] + lost)
    assert fleet_of(model).is_costed == (optional or not opens)
    assert model.solve("native").objective == model.solve("cpsat").objective


@pytest.mark.parametrize("relation", [operator.eq, operator.ge])
def test_a_variable_may_stand_for_the_sum_of_durations(relation):
    model = cp.Model()
    fleet = cp.Fleet(model, plane(6), 2)
    fleet.carry(1, 3)
    finish, total = fleet.keep_times(0, 999).finish, model.int_var(0, 5000)
    model.add(relation(total, finish.sum() + 4))
    model.minimize(total)
    assert fleet_of(model).is_costed
    by_times = model.solve("native").objective
    model.minimize(fleet.distance)
    assert by_times == model.solve("cpsat").objective + 4


def timed_circuit(model):
    successors, times = model.int_vars(0, 5, 6), model.int_vars(0, 99, 6)
    model.add(
        cp.circuit(successors), [times[successors[at]] >= times[at] + at for at in range(1, 6)]
    )
    return successors, times


@pytest.mark.parametrize("circuits", [1, 4])
def test_only_routes_that_are_much_of_the_model_go_first(circuits):
    model = cp.Model()
    model.minimize(cp.max([timed_circuit(model)[1].max() for _ in range(circuits)]))
    specialists = find_routes(problem_of(model), Settings())
    assert [each.is_opening for each in specialists] == [circuits == 1] * 2 * circuits


def test_a_fixed_successor_makes_no_depot():
    model = cp.Model()
    successors, _ = timed_circuit(model)
    model.add(successors[2] == 4)
    assert list(fleet_of(model).vehicles.customers) == [1, 2, 3, 4, 5]


def test_a_required_arc_is_kept_by_insertion():
    model = cp.Model()
    fleet = cp.Fleet(model, np.random.RandomState(0).randint(1, 99, (21, 21)), 3)
    fleet.carry(1, 8)
    model.add(fleet.goes(at, at + 1) for at in range(1, 20, 4))
    model.minimize(fleet.distance)
    problem = problem_of(model)
    incumbent, search = Incumbent(problem, Settings()), find_routes(problem, Settings())[0]
    while search.runs < 1:
        search.step(incumbent, SLICE)
    assert value_of(model, incumbent) is not None
