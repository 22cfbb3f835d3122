import numpy as np
import pandas as pd
import pytest

import unanim as cp
from tests.facade.labels.conftest import DAYS, NURSES, SHAPE, cells

TEAMS = pd.Series({"Cy": "red", "Ann": "red", "Bob": "blue"}, name="team")


def test_results_are_pandas_objects_with_the_same_labels(grid):
    pd.testing.assert_series_equal(grid[grid.x], grid.values)
    table = grid[grid.x["Bob"]]
    assert (table.index.name, list(table.index), table.columns.name) == ("day", DAYS, "shift")
    assert grid[grid.x["Bob", :, "late"] > 100].dtype == bool


def test_selection_by_label(grid):
    x, known = grid.x, grid.values
    assert grid[x["Bob", "Tue", "late"]] == known["Bob", "Tue", "late"]
    assert x.sel(shift="late", day="Tue", nurse="Bob") is x["Bob", "Tue", "late"]
    assert x.iloc[1, 1, -1] is x[..., "late"]["Bob"]["Tue"]
    assert x[:, "Tue":"Wed"].labels["day"] == x.iloc[:, 1:3].labels["day"] == ("Tue", "Wed")
    picked = x.sel(nurse=["Cy", "Ann"], day=["Thu", "Mon"])
    assert cells(grid[picked]) == cells(known.loc[["Cy", "Ann"], ["Thu", "Mon"]])
    assert x[TEAMS == "red"].labels["nurse"] == ("Ann", "Cy")
    assert x.sel(nurse=TEAMS == "blue").labels["nurse"] == ("Bob",)
    assert cells(grid[x[known > 15]]) == cells(known[known > 15])
    assert x.transpose("shift", "nurse", "day")["late", "Bob", "Tue"] is x["Bob", "Tue", "late"]
    assert [row.labels for row in x] == [x["Ann"].labels] * 3


def test_integer_labels_are_never_positions():
    x = cp.Model().int_vars(0, 9, {"day": [3, 1, 2]}, name="x")
    assert (x[1].name, x.iloc[0].name, x.loc[1:2].labels) == ("x[1]", "x[3]", {"day": (1, 2)})
    with pytest.raises(KeyError, match=r"'day' has no label 0: it has 3, 1, 2; .*iloc"):
        x[0]
    with pytest.raises(cp.ModelError, match="labels or positions"):
        x[:2]


def test_dates_are_labels():
    model = cp.Model()
    days = pd.date_range("2025-03-03", periods=3)
    x = model.int_vars(0, pd.Series([1, 2, 3], days)[::-1], {"day": days}, name="x")
    model.maximize(x.sum())
    assert x["2025-03-04"] is x[days[1]] is x[days[1].date()]
    assert model.solve("native")[x].to_dict() == dict(zip(days, [1, 2, 3], strict=True))


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ({"day": ["Mon", "Mon"]}, "'day' has a duplicate label: 'Mon'"),
        ({"day": [1.0, float("nan")]}, "nan for a label"),
        ({"day": "Mon"}, "list of labels"),
        ({"day": [[1]]}, "hashable"),
        ({0: [1]}, "must be a string"),
        ({"a": range(10**12)}, "limit"),
        ({"a": range(10**4), "b": range(10**4)}, "limit"),
        (pd.Series(NURSES), "ambiguous"),
    ],
)
def test_bad_shapes(shape, message):
    with pytest.raises(cp.ModelError, match=message):
        cp.Model().bool_vars(shape)


@pytest.mark.parametrize("how", ["sum", "min", "max"])
def test_reductions_groups_and_windows_match_pandas(grid, how):
    x, known = grid.x, grid.values

    def same(ours, theirs):
        assert cells(grid[ours]) == cells(theirs)

    same(getattr(x, how)("day"), known.groupby(["nurse", "shift"]).agg(how))
    same(getattr(cp, how)(x, axis=["shift", "nurse"]), known.groupby("day").agg(how))
    teams = known.index.get_level_values("nurse").map(TEAMS)
    same(getattr(x.groupby(TEAMS), how)(), known.groupby([teams, "day", "shift"]).agg(how))
    initials = known.index.get_level_values("day").str[0]
    by_initial = x.groupby("day", lambda day: day[0], name="initial")
    same(getattr(by_initial, how)(), known.groupby(["nurse", initials, "shift"]).agg(how))
    late = grid[x[:, :, "late"].T]
    same(getattr(x[:, :, "late"].windows("day", 3), how)(), late.rolling(3).agg(how).shift(-2)[:2])
    around = pd.concat([late, late[:1]]).rolling(2).agg(how).shift(-1)[:4]
    same(getattr(x[:, :, "late"].windows("day", 2, cyclic=True), how)(), around)


def test_shifts_and_running_sums(grid):
    late = grid.x[:, :, "late"]
    known = grid[late]
    for steps in (1, -2, 9):
        expected = known.shift(steps, axis=1, fill_value=7)
        assert cells(grid[late.shift("day", steps, fill=7)]) == cells(expected)
    assert late.shift("day", cyclic=True)["Ann", "Mon"] is late["Ann", "Thu"]
    assert (late > 3).shift("day").is_boolean
    assert cells(grid[np.cumsum(late, axis="day")]) == cells(known.cumsum(axis=1))
    assert cells(grid[np.diff(late, axis="day")]) == cells(known.diff(axis=1).iloc[:, 1:])
    assert late.windows("day", 5).sum().shape == (3, 0)


def test_groups_may_be_empty_and_can_be_walked(grid):
    groups = grid.x.groupby(TEAMS, labels=["red", "green", "blue"])
    assert grid[groups.sum().sum(("day", "shift"))]["green"] == 0
    assert [(team, part.labels["nurse"]) for team, part in groups] == [
        ("red", ("Ann", "Cy")),
        ("green", ()),
        ("blue", ("Bob",)),
    ]
    with pytest.raises(cp.ModelError, match="lacks the groups 'blue'"):
        grid.x.groupby(TEAMS, labels=["red"])
    with pytest.raises(cp.ModelError, match="no axis 'week': the array has 'nurse', 'day'"):
        grid.x.sum("week")


def test_rows_of_a_table_pick_cells(grid):
    rows = pd.DataFrame(
        {"day": ["Tue", "Mon", "Tue"], "nurse": ["Cy", "Ann", "Cy"], "w": [1, 2, 3]}
    )
    picked = grid.x.at(rows).sum("shift") * rows["w"].sort_values(ascending=False)
    assert list(grid[picked]) == [w * grid.values[n][d].sum() for d, n, w in rows.to_numpy()]
    with pytest.raises(cp.ModelError, match="'nurse' has no label 'Zed'"):
        grid.x.at(rows.replace("Ann", "Zed"))


OFFERS = pd.DataFrame(
    [("Ann", "north", 4), ("Ann", "south", 1), ("Bob", "south", 2), ("Cy", "north", 9),
     ("Cy", "east", 5), ("Bob", "east", 8)],
    columns=["worker", "site", "cost"],
)  # fmt: skip


@pytest.mark.parametrize("indexed", [False, True])
def test_variables_for_each_row(indexed):
    offers = OFFERS.set_index(["worker", "site"]) if indexed else OFFERS
    model = cp.Model()
    take, staffed = (
        model.bool_vars(offers, name="take"),
        model.bool_vars({"site": set(OFFERS.site)}),
    )
    model.add(take.groupby("worker").sum() == 1, take <= staffed, staffed.sum() <= 2)
    model.minimize((offers["cost"].sort_values() * take).sum())
    result = model.solve("native")
    assert (result.objective, list(offers[result[take]]["cost"])) == (8, [1, 2, 5])
    assert result[take.sel(worker="Cy", site=["east"]).sum()] == 1
    with pytest.raises(cp.ModelError, match="has the extra 'west'"):
        model.add(take.groupby("site").sum() >= dict.fromkeys([*OFFERS.site, "west"], 1))
    dense = OFFERS.pivot(index="worker", columns="site", values="cost").fillna(0)
    with pytest.raises(cp.ModelError, match="extra cell worker=Ann, site=east"):
        take * dense
    assert result[(take * take.align(dense)).sum()] == 8
    if indexed:
        assert result[take.sum("worker")].to_dict() == {"east": 1, "north": 0, "south": 2}
        assert result[take["Bob", "south"]] is True


def test_variables_index_by_label(grid):
    model = cp.Model()
    who = model.choice_var(NURSES[::-1])
    day = model.int_var(0, 40)
    price = cp.array(pd.Series({30: 5, 10: 3, 20: 4}))
    wage = cp.array({"Ann": 7, "Bob": 2, "Cy": 9})
    model.maximize(wage[who] + price[day])
    result = model.solve("native")
    assert (result[who], result[day], model.count(on=day, backend="native")) == ("Cy", 30, 3)


def test_choice_arrays():
    model = cp.Model()
    duty = model.choice_vars(["off", "early", "late"], {"nurse": NURSES, "day": DAYS}, name="duty")
    monday = pd.Series({"Cy": "late", "Ann": "off", "Bob": "early"})
    model.add(monday == duty.sel(day="Mon"), duty != duty.shift("day", cyclic=True))
    model.add(cp.all_different(duty, axis="nurse"), duty.iloc[0, 1] == "late")
    cost = cp.array(0, SHAPE | {"shift": ["off", "early", "late"]}) + {
        "off": 0,
        "early": 1,
        "late": 3,
    }
    model.minimize(duty["Ann"].map(pd.Series({"off": 0, "early": 1, "late": 3})).sum())
    result = model.solve("native")
    roster = result[duty]
    assert roster["Mon"].to_dict() == monday.to_dict()
    assert (result.objective, list(roster.loc["Ann"])) == (4, ["off", "late", "off", "early"])
    assert result[cost[:, :, duty].sum("day")]["Ann"] == 4
    assert (
        result[cp.count(duty, "off", axis="day")].to_dict()
        == (roster == "off").sum(axis=1).to_dict()
    )
    assert model.check({duty: roster.iloc[::-1]})


def test_axes_of_one_label_and_empty_tables():
    x = cp.Model().bool_vars({"nurse": ["Ann"], "day": 1, "shift": 2})
    assert x[pd.Series({"Ann": True})].labels == x.labels
    assert x.align({"Ann": 1}).labels == {"nurse": ("Ann",)}
    for rows in (pd.DataFrame({"day": [], "w": []}), pd.DataFrame({"day": [0, 0], "w": [3, 4]})):
        assert (x.at(rows) * rows["w"]).shape == (len(rows), 1, 2)
