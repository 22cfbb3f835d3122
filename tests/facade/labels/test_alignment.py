import operator

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from tests.facade.labels.conftest import DAYS, NURSES, SHAPE, SHIFTS, cells

OPERATORS = ["add", "sub", "mul", "floordiv", "mod", "le", "lt", "ge", "gt", "eq", "ne"]
LIMITS = pd.Series({"Cy": 90, "Ann": 70, "Bob": 110}, name="limit")
NEED = pd.DataFrame(
    np.arange(30, 38).reshape(2, 4), index=SHIFTS[::-1], columns=["Thu", "Mon", "Wed", "Tue"]
)


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize("form", ["series", "named", "dict", "floats", "frame", "long"])
def test_data_aligns_on_either_side(grid, name, form):
    apply = getattr(operator, name)
    if form in ("frame", "long"):
        ours, data = grid.x.sum("nurse"), NEED if form == "frame" else NEED.stack()
        theirs, plain = cells(grid.values.groupby(["day", "shift"]).sum()), cells(NEED)
    else:
        data = {
            "series": LIMITS,
            "named": LIMITS.rename_axis("person"),
            "dict": LIMITS.to_dict(),
            "floats": LIMITS.astype(float),
        }[form]
        ours = grid.x.sum(("day", "shift"))
        theirs, plain = cells(grid.values.groupby("nurse").sum()), cells(LIMITS)
    assert cells(grid[apply(ours, data)]) == {k: apply(theirs[k], plain[k]) for k in plain}
    assert cells(grid[apply(data, ours)]) == {k: apply(plain[k], theirs[k]) for k in plain}


@pytest.mark.parametrize("apply", [operator.and_, operator.or_, operator.xor])
def test_masks_align_in_logic(grid, apply):
    high, mask = grid.x.sum("nurse") > 34, NEED % 3 == 0
    known = cells(grid.values.groupby(["day", "shift"]).sum() > 34)
    expected = {key: apply(known[key], value) for key, value in cells(mask).items()}
    assert cells(grid[apply(high, mask)]) == cells(grid[apply(mask, high)]) == expected


def test_arrays_broadcast_by_name(grid):
    other = grid.x.sum("day").T.sel(nurse=NURSES[::-1])
    expected = grid.values - grid.values.groupby(["nurse", "shift"]).transform("sum")
    pd.testing.assert_series_equal(grid[grid.x - other], expected)
    outer = grid.x[:, "Mon", "late"] * cp.array(pd.Series({"a": 1, "b": 2}), "kind")
    assert grid[outer].loc["Bob", "b"] == 2 * grid.values["Bob", "Mon", "late"]


def test_a_scalar_keeps_the_labels_of_data(grid):
    one = grid.x["Ann", "Mon", "early"]
    scaled = LIMITS * one + grid.x[:, "Tue", "late"]
    assert grid[scaled]["Cy"] == 90 * grid[one] + grid.values["Cy", "Tue", "late"]


def test_functions_of_several_arrays_align(grid):
    first, second = grid.x[:, "Mon", "early"], grid.x[NURSES[::-1], "Tue", "late"]
    a, b = grid[first], grid[second]
    assert cells(grid[cp.max([first, second], axis=0)]) == cells(np.maximum(a, b))
    assert cells(grid[cp.if_then_else(first > 9, LIMITS, second)]) == cells(LIMITS.where(a > 9, b))
    assert grid[first @ LIMITS] == a @ LIMITS
    assert cells(grid[grid.x[:, :, "late"] @ NEED.loc["late"]]) == cells(
        grid[grid.x[:, :, "late"]] @ NEED.loc["late"]
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (LIMITS.drop("Bob"), "'nurse' differ: the Series 'limit' lacks 'Bob'"),
        (LIMITS.rename({"Bob": "bob"}), "lacks 'Bob' and has the extra 'bob'"),
        (pd.concat([LIMITS, pd.Series({"Di": 1})]), "has the extra 'Di'"),
        (pd.concat([LIMITS, LIMITS[["Cy"]]]), "duplicate label: 'Cy'"),
        (LIMITS.where(LIMITS != 70), r"no value \(nan\) at row=Ann"),
        (LIMITS.astype("Int64").where(LIMITS != 70), "no value .* at row=Ann"),
        (LIMITS.rename({"Cy": None}), "for a label"),
        (LIMITS.astype(str), "in the Series 'limit' at row=Cy: expected an integer"),
        (LIMITS.reset_index(drop=True), "only numbered from 0"),
        (LIMITS.rename(str.upper), "fit no axis"),
        (LIMITS.rename_axis("day"), "'day' differ"),
        (NEED.stack().iloc[1:], r"lacks \('late', 'Thu'\)"),
        ([1, 2], "by position"),
        (np.ones((3, 4, 2), int), "by position"),
    ],
)
def test_data_that_does_not_fit_is_named(grid, data, message):
    for attempt in (lambda: grid.x <= data, lambda: data * grid.x):
        with pytest.raises(cp.ModelError, match=message):
            attempt()


def test_nothing_pairs_up_by_position_in_silence(grid):
    model = cp.Model()
    plain, line = model.int_vars(0, 9, 3), grid.x[:, "Mon", "late"]
    attempts = [
        lambda: plain * LIMITS,
        lambda: pd.Series([1, 2, 3]).sort_values(ascending=False) * plain,
        lambda: cp.cumulative(plain, LIMITS, 1, 1),
        lambda: cp.no_overlap(line, [1, 2, 3]),
        lambda: np.column_stack([line, line]),
        lambda: LIMITS @ line,
        lambda: line + np.roll(line, 1),
        lambda: model.int_vars(0, LIMITS, 3),
        lambda: model.int_vars(0, [1, 2, 3], {"nurse": NURSES}),
        lambda: model.solve("native", hint={plain: LIMITS}),
    ]
    for attempt in attempts:
        with pytest.raises(cp.ModelError, match="labels"):
            attempt()
    assert repr((plain * pd.Series([4, 5, 6]))[2]) == repr((plain * [4, 5, 6])[2])


def test_axes_with_the_same_labels_need_names():
    model = cp.Model()
    flow = model.int_vars(0, 9, {"from": ["a", "b"], "to": ["b", "a"]}, name="f")
    cost = pd.DataFrame([[1, 2], [3, 4]], ["a", "b"], ["a", "b"])
    with pytest.raises(cp.ModelError, match="fit the axes 'from', 'to' alike"):
        flow * cost
    assert repr((flow * cost.rename_axis("to"))["a", "b"]) == "3 * f['a', 'b']"
    assert repr(flow.diagonal().flat) == "[f['a', 'a'], f['b', 'b']]"
    assert repr(flow.rename({"from": "to", "to": "from"}).sel(to="a").flat[0]) == "f['a', 'b']"


def test_align_fills_and_drops_on_request(grid):
    wishes = pd.Series({("Bob", "Tue"): 5, ("Zed", "Mon"): 7}).rename_axis(["nurse", "day"])
    weights = grid.x.align(wishes, fill=0)
    assert weights.labels == {"nurse": tuple(NURSES), "day": tuple(DAYS)}
    assert grid[(weights * grid.x).sum()] == 5 * grid.values["Bob"]["Tue"].sum()
    with pytest.raises(cp.ModelError, match="lacks"):
        grid.x.align(wishes)


def test_bounds_and_hints_align():
    model = cp.Model()
    hours = model.int_vars(0, LIMITS, SHAPE)
    spare = model.int_vars(LIMITS - 1, LIMITS.sort_index())
    assert (hours["Bob", "Tue", "late"].upper, spare["Ann"].lower) == (110, 69)
    assert model.bool_vars(hours.shape).labels == hours.labels
    with pytest.raises(cp.ModelError, match=r"at nurse=Ann.*lower bound 80 is above the upper 70"):
        model.int_vars(80, LIMITS, SHAPE)
    small = cp.Model()
    x = small.int_vars(0, 200, {"nurse": NURSES})
    small.add(x["Ann"] == 70, x["Bob"] == 110)
    assert small.check({x: LIMITS})


def test_globals_read_their_arguments_by_label():
    model = cp.Model()
    start = model.int_vars(0, 300, {"nurse": NURSES})
    model.add(cp.no_overlap(start, LIMITS), cp.cumulative(start, LIMITS, 1, 1))
    assert model.check({start: {"Ann": 0, "Bob": 70, "Cy": 180}})
    assert not model.check({start: {"Ann": 0, "Bob": 70, "Cy": 179}})
    other = cp.Model()
    x = other.int_vars(0, 200, {"nurse": NURSES})
    other.add(cp.table(x, LIMITS.to_frame().T))
    other.add(cp.cardinality(x, [70, 5], pd.Series({5: 0, 70: 1})))
    assert cells(other.solve("native")[x]) == cells(LIMITS)


def test_variables_shaped_by_data_align_like_that_data(tmp_path):
    model = cp.Model()
    work = model.bool_vars({"nurse": NURSES}, "work")
    spare = model.int_vars(0, LIMITS.rename_axis("person"), name="spare")
    model.real_vars(0, LIMITS / 4, name="pay")
    assert repr((work + spare)["Bob"]) == "work['Bob'] + spare['Bob']"
    with pytest.raises(cp.ModelError, match="lacks 'Bob'"):
        work + model.bool_vars(LIMITS.drop("Bob").index)
    model.save(tmp_path / "m.json")
    loaded = cp.load(tmp_path / "m.json").declared
    assert (loaded["pay"] + loaded["spare"] + loaded["work"]).shape == (3,)
    assert str(cp.load(tmp_path / "m.json")) == str(model)
    with pytest.raises(cp.ModelError, match="by position"):
        cp.element(LIMITS, model.int_var(0, 2))
