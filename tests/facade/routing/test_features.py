import pickle

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from tests.facade.routing.features import FEATURES, RichCase, assert_optimal, mixed_case
from unanim.routing import circuit

SPOTS = [0, 10, 20, 30]
NAMES = ["yard", "a", "b", "c"]
LINE = np.abs(np.subtract.outer(SPOTS, SPOTS))
TABLE = pd.DataFrame(LINE, NAMES, NAMES)
ONE_VEHICLE = {"wages": RichCase(1, 2, ["wages"], 0), "breaks": RichCase(177, 3, ["breaks"], 0)}
"""For python-constraint, which tries all times in turn where durations matter."""


@pytest.fixture
def compact(monkeypatch):
    """The form that large fleets take."""
    monkeypatch.setattr(circuit, "MAX_BOUND_NODES", 0)


@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_has_the_optimum_of_brute_force(each_backend, feature):
    case = RichCase(FEATURES.index(feature), 3, [feature])
    if each_backend == "constraint":
        case = ONE_VEHICLE.get(feature, case)
    assert_optimal(case, backend=each_backend)


@pytest.mark.parametrize("seed", range(40))
def test_mixed_features_have_the_optimum_of_brute_force(seed):
    result, fleet = assert_optimal(mixed_case(seed, 4))
    if result:
        assert fleet.to_frame(result).place.tolist() == sum(fleet.routes(result), [])  # noqa: RUF017


@pytest.mark.parametrize("backend", ["native", "cpsat"])
@pytest.mark.parametrize("seed", range(40, 52))
def test_the_compact_form_has_the_same_optimum(compact, seed, backend):
    assert_optimal(mixed_case(seed, 3), backend=backend)


def test_a_large_fleet_is_saved_and_printed(compact, tmp_path):
    model, _ = RichCase(1, 3, ["costs", "reloads"]).build()
    model.save(tmp_path / "fleet.json")
    names = {"cp": cp}
    exec(model.to_python(), names)
    copies = [cp.load(tmp_path / "fleet.json"), names["model"], pickle.loads(pickle.dumps(model))]
    assert [each.solve().objective for each in copies] == [model.solve().objective] * 3


def test_a_load_goes_up_at_a_pickup_and_down_at_a_drop(each_backend):
    spots = [0, 10, 10, 20, 20]
    model = cp.Model()
    fleet = cp.Fleet(model, np.abs(np.subtract.outer(spots, spots)))
    fleet.carry([0, 3, 3, -3, -3], capacity=4)
    model.minimize(fleet.distance)
    assert model.solve(each_backend).objective == 60


def test_only_the_van_is_quick_enough(each_backend):
    roads = np.array([[0, 10], [10, 0]])
    model = cp.Model()
    fleet = cp.Fleet(model, roads, ["bike", "van"])
    fleet.keep_times(0, [100, 15], travel={"bike": 3 * roads, "van": roads})
    assert fleet.routes(model.solve(each_backend)) == [[], [0, 1, 0]]


def test_a_table_of_types_with_clock_times_and_decimals():
    types = pd.DataFrame({"count": [2, 0], "kg": [1.55, 9], "rate": [0.35, 1]}, ["van", "lorry"])
    model = cp.Model()
    settings = {"precision": 0.1, "start": "2027-03-01", "step": "1min", "reloads": 1}
    fleet = cp.Fleet(model, TABLE * 0.101, types, depot="yard", **settings)
    fleet.carry(0, types.kg, deliveries={"a": 1.41, "b": 0.7, "c": 0.1 + 0.7}, precision=0.1)
    times = fleet.keep_times(
        "08:00",
        "17:00",
        travel=TABLE * pd.Timedelta("1min"),
        service="5min",
        reload_time="15min",
        break_time="30min",
        break_window=("08:30", "08:40"),
        max_without_break="1h",
    )
    fleet.freeze({"van 2": ["yard", "a", "yard", "b"]})
    model.minimize(fleet.cost(fixed=10.5, distance=types.rate))
    model.minimize(times.finish.sum(), priority=-1)
    result = model.solve()
    assert fleet.vehicles == ["van 1", "van 2"]
    assert (result[fleet.distance], result.objective) == (8, 13.3)
    sheet = fleet.to_frame(result).loc["van 2"]
    assert sheet.place.tolist() == ["yard", "a", "yard", "b", "c", "yard"]
    assert sheet.distance.tolist() == [0, 1, 2, 4, 5, 8]
    assert sheet.load.tolist() == [1.5, 0, 1.5, 0.8, 0, 0]
    clock = sheet[["time", "time of break"]].apply(lambda column: column.dt.strftime("%H:%M"))
    assert clock.time.tolist() == ["08:00", "08:10", "09:10", "09:45", "10:00", "10:35"]
    assert clock["time of break"].dropna().to_dict() == {1: "08:30"}
    legs = [("a", "b"), ("a", "yard"), ("yard", "b"), ("b", "c"), ("yard", "c")]
    assert result[[fleet.goes(*leg) for leg in legs]] == [False, True, True, True, False]
    assert result[fleet.visited_by("van")].tolist() == [False, True, True, True]
    assert not result[fleet.visited_by("lorry")].any()


def test_each_route_has_its_distance_and_duration():
    model = cp.Model()
    fleet = cp.Fleet(model, TABLE, 3, depot="yard")
    times, lengths = fleet.keep_times(0, 200, service=1), fleet.route_distances()
    fleet.freeze([["b", "a", "yard"], ["c"], []])
    model.minimize(times.duration.sum())
    result = model.solve()
    assert (result[lengths].tolist(), result[times.duration].tolist()) == ([40, 60, 0], [42, 61, 0])


def test_the_shortest_longest_route_is_proven_without_trying_each_departure():
    points = np.random.RandomState(1).randint(0, 100, (7, 2))
    roads = np.rint(np.linalg.norm(points[:, None] - points, axis=2)).astype(int)
    model = cp.Model()
    times = cp.Fleet(model, roads, 3).keep_times(0, 1000)
    model.minimize(cp.max(times.finish - times.departure))
    result = model.solve("native", workers=1)
    assert (result.status, result.objective) == ("optimal", 146)
    assert result.stats["failures"] < 5000


@pytest.mark.parametrize("nodes", [0, 500])
@pytest.mark.parametrize(
    "total",
    [
        lambda fleet, times: fleet.distance,
        lambda fleet, times: fleet.route_distances() @ [1, 2, 3],
        lambda fleet, times: fleet.cost(fixed=5, distance=[1, 2, 3], time=1),
        lambda fleet, times: cp.sum(times.finish - times.departure),
    ],
)
def test_a_sum_of_distances_has_no_negative_bound(monkeypatch, nodes, total):
    monkeypatch.setattr(circuit, "MAX_BOUND_NODES", nodes)
    model = cp.Model()
    fleet = cp.Fleet(model, np.random.RandomState(0).randint(1, 50, (13, 13)), 3)
    model.minimize(total(fleet, fleet.keep_times(0, 1000)))
    assert next(model.improving("native", workers=1)).bound >= 0


def test_a_hint_of_stops_is_the_first_solution():
    model = cp.Model()
    fleet = cp.Fleet(model, TABLE, ["van", "bike"], depot="yard", reloads=1)
    routes = [["yard", "c", "yard", "a", "yard"], ["yard", "b", "yard"]]
    fleet.hint(routes)
    model.minimize(fleet.distance)
    assert fleet.routes(next(model.improving("native"))) == routes


@pytest.mark.parametrize(
    ("settings", "rule", "cause"),
    [
        ({}, lambda f: f.carry({"a": 1, "b": 1, "c": 12}, 9), "load of 12 exceeds every capacity"),
        ({}, lambda f: f.keep_times(0, dict.fromkeys(NAMES, 99) | {"c": 29}), "time['c'] <= 29"),
        ({}, lambda f: f.keep_times(0, 59), "can end its route in time"),
        ({}, lambda f: f.keep_times(0, 99, max_duration=59), "exceeds `max_duration`"),
        ({"max_distance": 59}, lambda f: None, "exceeds `max_distance`"),
        ({}, lambda f: f.allow({"c": []}), "no vehicle is allowed"),
    ],
)
def test_an_impossible_stop_is_explained_by_its_name_and_cause(settings, rule, cause):
    model = cp.Model()
    rule(cp.Fleet(model, TABLE, 2, depot="yard", **settings))
    (blamed,) = model.explain(repairs=False).conflict
    assert cause in str(blamed)
    assert blamed.labels == {"place": "c"}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda f: f.carry(1, {"van": 3}), "lacks the type 'lorry'"),
        (lambda f: f.carry(0.5, 3), "demand of place"),
        (lambda f: f.carry(1, 3, precision=0), "above 0"),
        (lambda f: f.carry(0, 3, deliveries=-1), "cannot be negative"),
        (lambda f: f.cost(time=1), "needs `keep_times` first"),
        (lambda f: f.cost(distance={"van": 1, "lorry": "dear"}), "vehicle 'lorry 1' must be a"),
        (lambda f: f.keep_times("08:00", "09:00"), "needs a step"),
        (lambda f: f.keep_times(0, 9, shift=(10, 20)), "outside its depot's window"),
        (lambda f: f.keep_times(0, 9, shift=5), "a pair of a start and an end"),
        (lambda f: f.keep_times(0, 9, reload_time=1), "`reloads=`"),
        (lambda f: f.keep_times(0, 9, max_without_break=4), "`break_time=`"),
        (lambda f: f.keep_times(0, 9, windows={"a": [(10, 12)]}), "'a' has no window"),
        (lambda f: f.keep_times(0, 9, due={"d": 1}), "which is no place"),
        (lambda f: f.pair([("a", "b"), ("b", "c")]), "'b' stands in pairs twice"),
        (lambda f: f.pair([("yard", "b")]), "'yard' is a depot"),
        (lambda f: f.allow({"a": "van", "b": "bike"}), "no vehicle 'bike'"),
        (lambda f: f.freeze({"van 1": ["a"], "van 2": ["a"]}), "'a' twice"),
        (lambda f: f.hint({"van 1": ["a", "yard", "b"]}), "'yard' is a depot"),
    ],
)
def test_a_wrong_rule_is_refused_and_changes_nothing(mistake, message):
    model = cp.Model()
    fleet = cp.Fleet(model, TABLE, {"van": 2, "lorry": 1}, depot="yard")
    before = str(model)
    with pytest.raises(cp.ModelError, match=message):
        mistake(fleet)
    assert str(model) == before
