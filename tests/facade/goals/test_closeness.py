"""Staying close to an earlier result."""

import pytest

import unanim as cp


def plan(tasks, people):
    model = cp.Model()
    who = model.choice_vars(people, {"task": tasks}, name="who")
    hour = model.int_vars(0, 9, {"task": tasks}, name="hour")
    return model, who, hour


def yesterday():
    model, who, hour = plan(["a", "b", "c"], ["Ann", "Bo", "Cy"])
    model.add(
        who["a"] == "Cy", who["b"] == "Bo", who["c"] == "Ann", hour == {"a": 7, "b": 3, "c": 5}
    )
    return model.solve("native")


def test_a_model_that_is_built_anew_is_matched_by_names_and_labels():
    model, who, hour = plan(["d", "c", "a", "b"], ["Di", "Cy", "Ann"])
    model.add(hour["c"] >= 8)
    model.prefer(yesterday(), name="as before")
    result = model.solve("native")
    assert (result[who["a"]], result[who["c"]], result[hour["b"]]) == ("Cy", "Ann", 3)
    assert result.violations[["rule", "task"]].values.tolist() == [["as before", "c"]]


def test_some_variables_by_distance_and_weight():
    model, _, hour = plan(["a", "b", "c"], ["Ann"])
    model.add(hour["a"] + hour["b"] <= 6)
    model.prefer(yesterday(), {"a": 1, "b": 2, "c": 0}, on=hour, per="unit")
    result = model.solve("native")
    assert (result.objective, result[hour["a"]], result[hour["b"]]) == (4, 3, 3)


def test_the_same_variables_need_no_names(each_backend):
    model = cp.Model()
    x = model.int_vars(0, 3, 4)
    model.add(cp.all_different(x))
    earlier = model.solve(each_backend)
    later = model.copy()
    later.add(x[0] != earlier[x[0]], later.bool_var())
    later.prefer(earlier)
    assert later.solve(each_backend).objective == 2
    assert later._problem.hint == dict(enumerate(earlier.values)) and not model._problem.hint


def test_a_result_that_shares_nothing_is_refused():
    model = cp.Model()
    x = model.int_vars(0, 9, 3)
    with pytest.raises(cp.ModelError, match="names and labels"):
        model.prefer(yesterday())
    with pytest.raises(cp.ModelError, match="earlier result"):
        model.prefer(x == 1, on=x)
    assert model.sense is None
