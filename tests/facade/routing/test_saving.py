import datetime
import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from tests.facade.routing.cases import Case
from tests.facade.routing.features import FEATURES, RichCase, mixed_case
from unanim.routing import circuit

STORED = Path(__file__).with_name("version-2-fleet.json")


def described(model):
    guides = [
        (guide.data, [at for span in guide.sources for at in range(*span)])
        for guide in model._problem.guides.values()
    ]
    return guides, [(each.name, Path(each.file).name, each.line) for each in model.constraints]


def reloaded(model, path):
    """It has the same text, sources and guides, and saves the same file again."""
    model.save(path)
    text, again = path.read_text(), cp.load(path)
    again.save(path)
    assert path.read_text() == text
    assert str(again) == str(model)
    np.testing.assert_equal(described(again), described(model))
    return again


@pytest.mark.parametrize("seed", range(10))
def test_a_saved_fleet_is_the_same_fleet(tmp_path, monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr(circuit, "MAX_BOUND_NODES", 0)
    for case in (Case(seed, 3), mixed_case(seed, 3), RichCase(seed, 3, FEATURES[seed::10])):
        reloaded(case.build()[0], tmp_path / "fleet.json")


def errands():
    """Labels of several types, decimals, dates and a barred road."""
    names = ["yard", ("shop", 1), datetime.date(2027, 1, 4), 7]
    spots = np.array([0, 1.1, 2.3, 3.7])
    km = pd.DataFrame(abs(spots[:, None] - spots), *[pd.Index(names, tupleize_cols=False)] * 2)
    minutes = (km * 10).round()
    km.iloc[0, 3] = math.inf
    model = cp.Model()
    start = pd.Timestamp("2027-01-04 08:00", tz="Europe/London")
    fleet = cp.Fleet(model, km, ["a", "b"], depot="yard", precision=0.1, start=start, step="1min")
    fleet.carry(dict(zip(names, [0, 0.7, 0.1 + 0.2, 1e9 / 3], strict=True)), 1e9, precision=0.01)
    model.add(fleet.vehicle[7] == 1, name="mine")
    fleet.keep_times("8:00", "12:00", travel=minutes, service="5min", due={7: "8:30"})
    model.minimize(fleet.cost(fixed=1, distance=[1, 2]))
    return model, fleet


def test_a_loaded_fleet_gives_its_table_and_takes_more_rules(tmp_path):
    model, fleet = errands()
    again = reloaded(model, tmp_path / "fleet.json")
    tables = []
    for each in (fleet, *again.structures):
        each.freeze({"b": [("shop", 1), 7]})
        each.carry(1, 3, "parcels")
        times = each.measures["time"]
        each.model.minimize(each.distance + times.start.sum() + times.finish.sum(), priority=-1)
        tables.append(each.to_frame(each.model.solve("native")))
    pd.testing.assert_frame_equal(*tables)
    assert tables[1].place.tolist() == ["yard", ("shop", 1), 7, datetime.date(2027, 1, 4), "yard"]


def test_two_fleets_and_a_schedule_are_kept_apart(tmp_path):
    model = cp.Model()
    plan = cp.Schedule(model, 9)
    vans, bikes = (cp.Fleet(model, [[0, n], [n, 0]], name=str(n)) for n in (2, 3))
    plan.task("load", 4)
    vans.carry([0, 1], 1)
    model.minimize(plan.makespan + vans.distance + bikes.distance)
    again = reloaded(model, tmp_path / "fleet.json")
    assert [type(each) for each in again.structures] == [cp.Fleet, cp.Fleet, cp.Schedule]
    assert again.solve().objective == 14


def test_a_stored_fleet_still_opens():
    """If this fails, a fleet makes other variables than it did, and the reader must migrate."""
    model = cp.load(STORED)
    (fleet,) = model.structures
    assert fleet.routes(model.solve("native")) == [["yard", "a", "b", "yard", "c", "yard"], []]


@pytest.mark.parametrize(
    ("key", "value"), [("declarations", 2), ("call", "plot"), ("fleet", 4), ("data", {})]
)
def test_a_damaged_call_is_named(tmp_path, key, value):
    document = json.loads(STORED.read_text())
    document["constraints"][1][key] = value
    (tmp_path / "fleet.json").write_text(json.dumps(document))
    with pytest.raises(cp.ModelError, match=r"damaged at constraints\[1\]"):
        cp.load(tmp_path / "fleet.json")
