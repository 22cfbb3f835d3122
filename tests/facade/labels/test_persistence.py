import datetime
import enum
import json
import math
import pickle

import pandas as pd
import pytest

import unanim as cp
from unanim.expressions.arrays.axes import member_name
from unanim.formats.plain import plain_values
from unanim.modelling.members import members

DAYS = pd.date_range("2025-03-03", periods=2)
ROWS = pd.DataFrame({"nurse": ["Bob", "Ann"], "note": [None, datetime.date(2025, 1, 1)]})


def roster():
    model = cp.Model()
    work = model.bool_vars({"nurse": ["Ann", "Bob"], "day": DAYS}, name="work")
    hours = model.int_vars(0, {"Bob": 2, "Ann": 1}, {"nurse": ["Ann", "Bob"]}, name="hours")
    model.choice_vars(["a", "b"], ROWS.set_index(["nurse", pd.Index([1, 2])]), name="kind")
    model.add(work.sum("nurse") >= 1, name="cover")
    model.add(hours == work.sum("day"), work.at(ROWS).any("day"), name="each")
    return model


def names(model):
    return [
        member_name(constraint.name, member.labels)
        for constraint in model.constraints
        for member in members(constraint)
    ]


def test_members_are_named_by_their_labels():
    model = roster()
    assert names(model) == [
        "cover[day=2025-03-03]",
        "cover[day=2025-03-04]",
        "each[nurse=Ann]",
        "each[nurse=Bob]",
        "each[nurse=Bob]",
        "each[nurse=Ann]",
    ]
    assert names(model.subset(model.constraints[3:])) == ["each[nurse=Ann]"]
    printed = str(model)
    assert "work: 2 nurse x 2 day of bool" in printed
    assert "cover[day=2025-03-04]: work['Ann', '2025-03-04'] + work['Bob', '2025" in printed
    assert "nurse=Bob: hours['Bob']" in repr(model.declared["hours"])


@pytest.mark.parametrize("way", ["pickle", "save"])
def test_labels_survive(way, tmp_path):
    model = roster()
    model.save(tmp_path / "m.json")
    twin = pickle.loads(pickle.dumps(model)) if way == "pickle" else cp.load(tmp_path / "m.json")
    assert (names(twin), str(twin)) == (names(model), str(model))
    for name, original in model.declared.items():
        assert twin.declared[name].labels == original.labels
    assert twin.declared["kind"].axes[0].columns == model.declared["kind"].axes[0].columns
    assert list(twin.solve("native")[twin.declared["work"]].columns) == list(DAYS)
    assert twin.count(backend="native") == model.count(backend="native") == 16


def test_an_array_pickles_with_its_labels():
    work = roster().declared["work"]
    assert repr(pickle.loads(pickle.dumps(work.sum("day")))) == repr(work.sum("day"))


def test_exports_keep_the_labels():
    model = roster()
    scope = {"cp": cp}
    exec(model.to_python(), scope)
    assert scope["hours"]["Bob"].upper == 2
    assert scope["model"].count(backend="native") == 16
    text = model.to_minizinc()
    assert "% nurse, from 0: Ann, Bob" in text
    assert "% [day=2025-03-04]" in text


def test_labels_stay_text():
    model = cp.Model()
    x = model.bool_vars({"a\nb": ["x\nconstraint false;", "y"]}, name="x")
    model.add(x >= 0)
    for text in (model.to_minizinc(), model.to_python(), str(model), repr(x)):
        assert "\nconstraint false" not in text


def test_labels_that_cannot_be_saved_are_refused(tmp_path):
    model = cp.Model()
    model.bool_vars({"colour": enum.Enum("Colour", "RED GREEN")})
    with pytest.raises(cp.ModelError, match="cannot save the label <Colour"):
        model.save(tmp_path / "m.json")


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved["axes"][0]["labels"].pop(),
        lambda saved: saved["axes"][0].update(labels=["Ann", "Ann"]),
        lambda saved: saved["axes"][1]["labels"][0].update(Timestamp="soon"),
        lambda saved: saved["variables"][0].update(axes=[0, 99]),
        lambda saved: saved["constraints"][0][4].__setitem__(1, 1),
    ],
)
def test_damaged_labels_are_refused(damage, tmp_path):
    path = tmp_path / "m.json"
    roster().save(path)
    saved = json.loads(path.read_text())
    damage(saved)
    path.write_text(json.dumps(saved))
    with pytest.raises(cp.ModelError, match="damaged"):
        cp.load(path)


def test_every_back_end_counts_alike(each_backend):
    assert roster().count(backend=each_backend) == 16


def test_json_values_are_keyed_by_label():
    model = roster()
    result, work = model.solve("native"), model.declared["work"]
    values = json.loads(json.dumps(plain_values(result, work)))
    assert values["Ann"] == {
        "2025-03-03": result[work["Ann", DAYS[0]]],
        "2025-03-04": result[work["Ann", DAYS[1]]],
    }
    assert plain_values(result, model.declared["kind"]).keys() == {"('Bob', 1)", "('Ann', 2)"}


def test_labelled_reals_with_some_open_bounds_are_written_as_python():
    m, names = cp.Model(), {"cp": cp}
    m.real_vars({"x": None, "y": 1.5}, {"x": 2, "y": None})
    exec(m.to_python(), names)
    assert [each.bounds for each in names["model"].variables] == [(-math.inf, 2), (1.5, math.inf)]
