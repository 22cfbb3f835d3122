import math
import pickle

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from tests.facade.routing.cases import Case, assert_solved

NAMES = ["yard", "a", "b", "c"]
LINE = np.abs(np.subtract.outer([0, 10, 20, -5], [0, 10, 20, -5]))
TABLE = pd.DataFrame(LINE, NAMES, NAMES)


@pytest.mark.parametrize("seed", range(10))
def test_the_optimum_is_that_of_brute_force(each_backend, seed):
    goal = {"goal": "vehicles"} if each_backend == "constraint" else {}
    times = {"times": False} if each_backend == "constraint" else {}
    assert_solved(Case(seed, 3, **goal, **times), backend=each_backend)


@pytest.mark.parametrize("seed", range(10, 16))
def test_each_valid_plan_is_one_solution(each_backend, seed):
    case = Case(seed, 3, times=False, vehicles=1 + seed % 2)
    model, fleet = case.build()
    plans = [case.plan_of(fleet.routes(found)) for found in model.solutions(backend=each_backend)]
    assert sorted(plans) == sorted(case.values())


@pytest.mark.parametrize("seed", range(16, 28))
def test_windows_leave_just_the_valid_plans(seed):
    case = Case(seed, 4, times=True)
    model, fleet = case.build()
    plans = [case.plan_of(fleet.routes(found)) for found in model.solutions(on=fleet.successors)]
    assert sorted(plans) == sorted(case.values())


@pytest.mark.parametrize(
    ("places", "vehicles", "optional", "count"),
    [(1, 1, False, 1), (1, 2, False, 1), (2, 1, False, 1), (2, 1, True, 2), (3, 1, True, 5)],
)
def test_the_smallest_fleets(each_backend, places, vehicles, optional, count):
    model = cp.Model()
    fleet = cp.Fleet(model, LINE[:places, :places], vehicles, optional=optional)
    fleet.carry(1, 5)
    assert model.count(backend=each_backend) == count
    fleet.keep_times(0, 99)
    assert model.count(on=fleet.successors, backend=each_backend) == count


def deliveries(order=slice(None), **settings):
    model = cp.Model()
    fleet = cp.Fleet(model, TABLE[order], ["van", "bike", "spare"], depot="yard", **settings)
    loads = fleet.carry({"c": 1, "b": 3, "a": 2}, {"bike": 1, "spare": 0, "van": 5})
    closes = pd.Series([100, 10, 100, 100], NAMES)[order]
    times = fleet.keep_times(0, closes, service=2)
    model.minimize(fleet.distance + times.start.sum() + times.finish.sum() + times.departure.sum())
    return model, fleet, loads


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_results_keep_their_labels_in_any_order(order):
    model, fleet, loads = pickle.loads(pickle.dumps(deliveries(order)))
    result = model.solve()
    assert fleet.routes(result) == [["yard", "a", "b", "yard"], ["yard", "c", "yard"], []]
    assert result[fleet.vehicle].to_dict() == {"yard": -1, "a": 0, "b": 0, "c": 1}
    assert result[fleet.used].to_dict() == {"van": True, "bike": True, "spare": False}
    assert result[loads.total].to_dict() == {"van": 5, "bike": 1, "spare": 0}
    assert result[[fleet.goes("b", "yard"), fleet.goes("yard", "b")]] == [True, False]
    assert fleet.to_frame(result).loc["van"].to_dict("list") == {
        "place": ["yard", "a", "b", "yard"],
        "distance": [0, 10, 20, 40],
        "load": [0, 2, 5, 5],
        "time": [0, 10, 22, 44],
    }


def test_an_open_route_ends_at_its_last_customer():
    model, fleet, _ = deliveries(returns=False)
    result = model.solve()
    assert fleet.routes(result) == [["yard", "a", "b"], ["yard", "c"], []]
    assert fleet.to_frame(result).loc["van", "time"].tolist() == [0, 10, 22]


def test_it_survives_saving_and_printing(tmp_path):
    model, fleet, _ = deliveries(optional=True)
    model.add(fleet.visited["b"])
    model.save(tmp_path / "fleet.json")
    names = {"cp": cp}
    exec(model.to_python(), names)
    copies = [cp.load(tmp_path / "fleet.json"), names["model"]]
    assert [each.solve().objective for each in copies] == [model.solve().objective] * 2


def test_rules_point_at_the_users_lines():
    model, _, _ = deliveries()
    assert {each.file for each in model.constraints} == {__file__}
    names = {each.name for each in model.constraints}
    assert names == {"routes", "load", "load capacity", "time", "time windows"}


def test_travel_times_may_differ_from_distances():
    model = cp.Model()
    fleet = cp.Fleet(model, LINE[:3, :3])
    travel = [[0, 1, 1], [1, 0, math.inf], [1, 7, 0]]
    model.minimize(fleet.keep_times(0, 50, travel=travel).finish[0])
    result = model.solve()
    assert (result.objective, fleet.routes(result)) == (9, [[0, 2, 1, 0]])


def test_the_map_draws_each_route_through_its_points():
    model, fleet, _ = deliveries()
    points = pd.DataFrame({"x": [-5, 20, 10, 0], "y": [1, 2, 3, 4]}, NAMES[::-1])
    axes = fleet.plot(model.solve(), points=points).axes[0]
    assert [line.get_xdata().tolist() for line in axes.lines] == [[0, 10, 20, 0], [0, -5, 0], [0]]
    assert [text.get_text() for text in axes.get_legend().texts] == ["van", "bike", "depot"]


def changed(value):
    table = TABLE.astype(object)
    table.loc["a", "b"] = value
    return table


@pytest.mark.parametrize(
    ("distances", "settings", "message"),
    [
        (TABLE, {"depot": None}, "which place is the depot"),
        (TABLE, {"depot": "home"}, "there is no place 'home'"),
        (TABLE.drop(columns="b"), {}, "lacks the place 'b'"),
        (TABLE.rename({"a": "b"}), {}, "duplicate label: 'b'"),
        (changed(np.nan), {}, "from 'a' to 'b' must be a whole number"),
        (changed(1.5).astype(float), {}, "from 'a' to 'b' .* not 1.5"),
        (changed("far"), {}, "from 'a' to 'b' .* not 'far'"),
        (TABLE.stack(), {}, "unstack"),
        (LINE[:, :3], {"depot": 0}, "must be square"),
        ([[0, 1], [1]], {"depot": 0}, "differ in length"),
        ([], {}, "1 to 6,000 places"),
        (TABLE, {"vehicles": 0}, "1 to 5,000 vehicles"),
        (TABLE, {"vehicles": 10**15}, "1 to 5,000 vehicles"),
        (TABLE, {"vehicles": 2, "depot": ["yard"]}, "1 values for 2 vehicles"),
        (TABLE, {"end": "a", "returns": False}, "no `end`"),
        (TABLE, {"optional": [False, True, True, True]}, "only pair up by position"),
        (LINE, {"depot": 0, "optional": [0, 1, 2, 3]}, "True or False"),
    ],
)
def test_a_wrong_fleet_is_refused(distances, settings, message):
    model = cp.Model()
    with pytest.raises(cp.ModelError, match=message):
        cp.Fleet(model, distances, **{"depot": "yard", **settings})
    assert not model.variables


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda fleet: fleet.carry({"a": 1, "b": 1}, 9), "lacks the place 'c'"),
        (lambda fleet: fleet.carry(dict.fromkeys("abcd", 1), 9), "'d', which is no place"),
        (lambda fleet: fleet.carry(dict.fromkeys(NAMES, 1), 9), "depot 'yard' has a demand"),
        (lambda fleet: fleet.carry(1, -9), "cannot be negative"),
        (lambda fleet: fleet.carry(1, 2.5), "capacity of vehicle 0"),
        (lambda fleet: fleet.carry(1, 9, name="distance"), "another `name=`"),
        (lambda fleet: fleet.keep_times(5, 4), "opens at 5, after it closes at 4"),
        (lambda fleet: fleet.keep_times(0, 9, travel=LINE), "must be a DataFrame too"),
        (lambda fleet: fleet.keep_times(0, 9, travel=-TABLE), "'yard' to 'a' cannot be negative"),
        (lambda fleet: fleet.visited_by("van"), "there is no vehicle 'van'"),
    ],
)
def test_wrong_data_is_refused_and_changes_nothing(mistake, message):
    model = cp.Model()
    fleet = cp.Fleet(model, TABLE, depot="yard")
    before = str(model)
    with pytest.raises(cp.ModelError, match=message):
        mistake(fleet)
    assert str(model) == before


def test_too_little_room_is_found_at_once(each_backend):
    model = cp.Model()
    cp.Fleet(model, np.ones((21, 21), dtype=int), 3).carry(10, 66)
    assert model.solve(each_backend, time_limit=60).status == "infeasible"


def test_times_convert_for_the_users_own_rules():
    m = cp.Model()
    fleet = cp.Fleet(m, [[0, 3], [4, 0]], start="2027-01-04 06:00", step="5min")
    times = fleet.keep_times()
    m.add(times.start[1] >= fleet.steps("09:00"))
    m.minimize(times.finish[0])
    assert str(fleet.date(m.solve().objective)) == "2027-01-04 09:20:00"
    with pytest.raises(cp.ModelError, match="convert it with `steps`"):
        m.add(times.start[1] >= "09:00")


def test_fractional_distances_point_to_the_precision():
    with pytest.raises(cp.ModelError, match=r"not 4\.5: round it, or give distances a `precision"):
        cp.Fleet(cp.Model(), [[0, 4.5], [4, 0]])
