"""A model means the same after every way out and back."""

import datetime
import json
import pickle
from fractions import Fraction
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

import unanim as cp
from tests.facade.minizinc.support import from_flatzinc, gecode_solutions, write
from unanim.harness.fuzzing.cases import make_case
from unanim.harness.oracle import brute_force
from unanim.harness.runs import RunSettings

LONDON = ZoneInfo("Europe/London")


def through_json(model, folder):
    model.save(folder / "model.json")
    return cp.load(folder / "model.json")


def through_python(model, folder):
    names = {"cp": cp}
    exec(model.to_python(), names)
    return names["model"]


def through_minizinc(model, folder):
    return cp.read_minizinc(write(folder, model.to_minizinc()))


def through_pickle(model, folder):
    return pickle.loads(pickle.dumps(model))


WHOLE = [through_json, through_python, through_pickle]


def steering(model):
    problem = model._problem
    phases = [
        [(each.variables, each.variable_order, each.value_order) for each in search]
        for search in (problem.advice, problem.suggestions)
    ]
    return phases, problem.restarts, problem.hint, problem.distinct_on, problem.guess


def embellished(number):
    """A model of the fuzzer's, with goals in decimals and all that steers a search."""
    model, random = make_case(7, number, RunSettings()).model, Random(number)
    variables = model.variables
    narrow = [variable for variable in variables if max(-variable.lower, variable.upper) < 100]

    def some():
        return random.sample(narrow, random.randint(1, len(narrow)))

    def priced():
        weights = [1.99, -0.25, 3, Fraction(1, 3)]
        return cp.sum([random.choice(weights) * each for each in some()]) + random.choice([0, 0.5])

    steps = [
        lambda: random.choice([model.minimize, model.maximize])(priced()),
        lambda: random.choice([model.minimize, model.maximize])(priced(), priority=1),
        lambda: model.prefer(priced() <= 0.7, 1.5, per=random.choice(["unit", "violation"])),
        lambda: model.add(priced() >= -4.5),
        lambda: model.branch(some(), "first_fail", "max", free=random.random() < 0.5),
        lambda: model.restart(*random.choice([("luby", 50), ("geometric", 9, 1.5), ("none",)])),
        lambda: model.hint({each: random.choice(each.domain) for each in some()}),
        lambda: model.project(some()),
    ]
    for step in steps:
        if narrow and random.random() < 0.35:
            step()
    return model


def scores(model):
    """The value of each objective in each solution, without any solver."""
    problem = model._problem
    return {
        values: cp.Result(
            cp.Status.FEASIBLE,
            problem.table,
            list(values),
            {},
            model.checker().objective(list(values)),
            None,
            problem.goals,
        ).objectives
        for values in brute_force(model)
    }


@pytest.mark.parametrize("first", range(0, 120, 40))
def test_the_fuzzers_models_come_back_whole(first, tmp_path):
    for number in range(first, first + 40):
        model = embellished(number)
        expected = scores(model), model.sense, steering(model)
        for way in [*WHOLE, lambda model, _: model.copy().subset(model.constraints)]:
            other = way(model, tmp_path)
            assert (scores(other), other.sense, steering(other)) == expected, (number, way)


@pytest.mark.parametrize("first", range(0, 40, 20))
def test_the_fuzzers_models_keep_their_optimum_or_count_in_minizinc(first, tmp_path):
    # Every fourth case of the arithmetic style has numbers beyond MiniZinc's range.
    for number in (n for n in range(first, first + 20) if n % 20 != 16):
        model = embellished(number)
        other, expected = through_minizinc(model, tmp_path), scores(model)
        if model.sense is None or not expected:
            on = model._problem.distinct_on or range(len(model.variables))
            assert other.count() == len({tuple(each[id] for id in on) for each in expected}), number
        else:
            signs = [level.sign for level in model._problem.levels()]
            best = min(
                expected.values(), key=lambda v: [s * x for s, x in zip(signs, v, strict=True)]
            )
            result = other.solve("native")
            assert (result.status, result.objectives) == ("optimal", best), number


def priced_model():
    model = cp.Model()
    x = model.int_vars(0, 3, 2, name="x")
    model.add(x.sum() >= 3)
    model.minimize(x @ [1.99, 3.49])
    return model, x


def test_minizinc_gives_the_true_objective(tmp_path):
    model, x = priced_model()
    result = through_minizinc(model, tmp_path).solve("native")
    assert (result.status, result.objective, result.bound) == ("optimal", 5.97, 5.97)
    assert gecode_solutions(tmp_path / "model.mzn")[-1] == {"x": [3, 0], "unanim_objective": 5.97}
    model.maximize(x[1] - 0.5, priority=1)
    assert through_minizinc(model, tmp_path).solve("native").objectives == (2.5, 10.47)
    assert gecode_solutions(tmp_path / "model.mzn")[-1]["unanim_objective"] == [2.5, 10.47]


def test_an_edited_objective_counts_for_more_than_the_annotation(tmp_path):
    text = priced_model()[0].to_minizinc()
    for goal, best in (("maximize aux_level_0", 16.44), ("maximize x[0]", 3)):
        edited = write(tmp_path, text.replace("minimize aux_level_0", goal))
        assert cp.read_minizinc(edited).solve("native").objective == best


def test_a_maximum_without_notation_is_not_overstated(tmp_path):
    model = cp.Model()
    x = model.int_vars(0, 2, 2, name="x")
    model.add(x.sum() <= 1)
    model.maximize(cp.max(0, 2 ** x[0] - 1) + abs(x[1] - x[0]))
    assert through_minizinc(model, tmp_path).solve("native").objective == 2


def test_minizinc_keeps_what_steers_the_search(tmp_path):
    model = cp.Model()
    x, flag = model.int_vars(0, 3, 3, name="x"), model.bool_var("flag")
    model.branch(x[:1], "smallest", "split")
    model.branch(x[1:], "first_fail", "max", free=True)
    model.restart("geometric", 20, 1.5)
    model.hint({x[2]: 1, flag: True})
    model.project(model.variables)
    assert steering(through_minizinc(model, tmp_path)) == steering(model)
    assert len(gecode_solutions(tmp_path / "model.mzn")) == 1


@pytest.mark.parametrize("way", WHOLE)
def test_a_free_search_stays_a_suggestion(way, tmp_path):
    model = from_flatzinc(
        "var 1..9: x :: output_var; solve :: int_search([x],input_order,indomain_max) satisfy;"
    )
    model.free_search()
    assert steering(way(model, tmp_path))[0] == [[], [([0], "input_order", "max")]]


@pytest.mark.parametrize("way", WHOLE)
def test_a_comparison_keeps_its_units(way, tmp_path):
    model = cp.Model()
    total = x = model.int_var(0, 9, "x")
    for _ in range(3000):
        total = total + 0.1 * x
    model.add(0.5 * x <= 1.2, total <= 700.5)
    other = way(model, tmp_path)
    assert other.count() == 3 and str(other.constraints[0].expression) == "0.5 * x <= 1.2"
    soft = other.subset([])
    soft.prefer(other.constraints[0].expression, per="unit")
    assert soft.solve(assume={other.variables[0]: 4}).objective == 0.8


@pytest.mark.parametrize("way", WHOLE)
def test_dates_keep_their_time_zones(way, tmp_path):
    repeated = [datetime.datetime(2025, 10, 26, 1, 30, tzinfo=LONDON, fold=1)]
    axes = {
        "day": pd.date_range("2025-03-29", periods=3, tz="Europe/London"),
        "moment": [*repeated, datetime.datetime(2025, 1, 1, tzinfo=datetime.UTC)],
        "clock": [(datetime.time(9, tzinfo=LONDON), datetime.date(2025, 1, 1))],
    }
    model = cp.Model()
    model.add(model.bool_vars(axes, name="x").sum("day") == 1)
    other = way(model, tmp_path)
    assert other.count() == 9
    for axis, twin in zip(model.declared["x"].axes, other.declared["x"].axes, strict=True):
        assert list(map(repr, axis.labels)) == list(map(repr, twin.labels))


def test_a_time_zone_without_a_name_is_refused(tmp_path):
    class Seasonal(datetime.tzinfo):
        def utcoffset(self, moment):
            return moment and datetime.timedelta(hours=moment.month > 3)

    model = cp.Model()
    model.bool_vars({"at": [datetime.datetime(2025, 1, 1, tzinfo=Seasonal())]})
    for way in (through_json, through_python):
        with pytest.raises(cp.ModelError, match="time zone"):
            way(model, tmp_path)


def test_python_keeps_named_values_and_the_labels_of_soft_rules(tmp_path):
    model = cp.Model()
    shift = model.choice_vars(["am", "pm"], {"nurse": ["Ann", "Bob"], "day": [5, 6]}, name="shift")
    model.add(shift == "pm")
    model.prefer(shift == "am", {"Ann": 1, "Bob": 2}, name="early")
    other = through_python(model, tmp_path)
    result = other.solve()
    assert result[other.declared["shift"]["Bob", 5]] == "pm"
    columns = ["nurse", "day", "cost"]
    assert result.violations[columns].equals(model.solve().violations[columns])


@pytest.mark.parametrize(
    ("change", "version"),
    [
        (lambda m: m.hint({m.variables[0]: 1}), 1),
        (lambda m: m.bool_vars({"at": [datetime.datetime(2025, 1, 1, tzinfo=datetime.UTC)]}), 1),
        (lambda m: m.bool_vars({"at": [datetime.datetime(2025, 1, 1, tzinfo=LONDON)]}), 2),
        (lambda m: m.branch(m.variables, free=True), 2),
        (lambda m: m.restart("luby", 10), 2),
    ],
)
def test_a_file_has_the_oldest_version_that_holds_it(change, version, tmp_path):
    model = priced_model()[0]
    change(model)
    model.save(tmp_path / "model.json")
    assert json.loads((tmp_path / "model.json").read_text())["version"] == version


def test_a_file_of_the_first_release_opens_whole():
    model = cp.load(Path(__file__).with_name("version-1-extras.json"))
    work = model.declared["work"]
    assert work.axes[1].labels[0] == pd.Timestamp("2025-06-01", tz="Europe/London")
    assert [each.name for each in model.constraints] == ["cover", "budget", "flow"]
    assert steering(model) == (
        [[([0, 1], "first_fail", "max")], []], None, {0: 1}, [0, 1, 2, 3], ("a note", False)
    )  # fmt: skip
    model.mark_guess(None)
    result = model.solve("native")
    assert (result.status, result.objectives) == ("optimal", (0.5, pytest.approx(2.5)))


@pytest.mark.parametrize(
    "arguments", [("fast",), ("luby", 0), ("luby", 5, 2), ("geometric", 5, 0.5)]
)
def test_a_wrong_restart_sequence_is_refused(arguments):
    with pytest.raises(cp.ModelError):
        cp.Model().restart(*arguments)
