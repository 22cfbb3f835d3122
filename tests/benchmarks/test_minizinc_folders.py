from dataclasses import replace
from pathlib import Path

import pytest

from tests.benchmarks.test_report import proof, time_out
from tests.support import require_backend
from unanim.benchmarks.plan import Selection, make_plan
from unanim.benchmarks.report.pairwise import pairwise_score, points
from unanim.benchmarks.report.summary import summarize
from unanim.benchmarks.runner import Benchmark
from unanim.benchmarks.suite import read_suite
from unanim.errors import ModelError
from unanim.harness.verdict import RunStatus, Sense

LARGEST = "int: n; var 0..n: x; constraint x mod 3 = 1;\nsolve maximize x;"
FILES = {
    "a/helpers.mzn": "% solve nothing here\npredicate small(var int: x) = x < 3;",
    "a/model.mzn": LARGEST,
    "a/data/9.dzn": "n = 9;",
    "a/data/99.dzn": "n = 99;",
    "a/999.json": '{"n": 999}',
    "b/none.mzn": "var 0..3: x; var 0..3: y; constraint x * y = 5; solve satisfy;",
    "c/some.mzn": "var 0..3: x; var 0..3: y; constraint x * y = 6; solve satisfy;",
}


@pytest.fixture(autouse=True)
def _problems(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def instances(family):
    Path("suite.toml").write_text(f'backends = "native"\n[[family]]\n{family}')
    return [job.instance for job in make_plan(read_suite("suite.toml"), None, Selection()).jobs]


def test_problems_are_dealt_into_parts_and_sampled_by_size():
    everything = ["a/data/9.dzn", "a/data/99.dzn", "a/999.json", "b/none.mzn", "c/some.mzn"]
    assert instances('problems = "*"') == everything
    assert instances('problems = "*"\nsample = 1\npart = [1, 2]') == everything[1::3]
    assert instances('problems = "*"\nexclude = "a"\npart = [2, 2]') == ["c/some.mzn"]


@pytest.mark.parametrize(
    "family", ['problems = "*"\npart = [3, 2]', 'problems = "*"\nsample = 0', "sample = 1"]
)
def test_a_mistake_in_the_choice_of_problems_is_named(family):
    with pytest.raises(ModelError, match=r"family 1: .*(part|sample)"):
        instances(family)


def test_the_shipped_suite_runs_a_folder_beside_a_peer():
    require_backend("minizinc")
    plan = make_plan(read_suite("minizinc"), Path(), Selection(backends=["native", "peer:gecode"]))
    benchmark = Benchmark(plan, Path("results.csv"))
    list(benchmark.run())
    answers = [(row.family, row.status, row.objective, row.agrees) for row in benchmark.rows]
    assert answers == [
        *[("tuned", "optimal", 97, True)] * 2,
        *[("tuned", "feasible", None, True)] * 2,
        *[("untuned", "infeasible", None, True)] * 2,
    ]
    assert {row.sense for row in benchmark.rows[:2]} == {Sense.MAXIMIZE}


def test_flattening_that_outlasts_the_limit_is_no_answer_and_no_failure():
    require_backend("minizinc")
    Path("b/none.mzn").write_text(
        "var 0..1: x; constraint x <= sum(i, j in 1..30000 where i * j = 7)(1); solve satisfy;"
    )
    Path("suite.toml").write_text(
        'backends = "native"\ntime_limit = 0.3\n[[family]]\nproblems = "b"'
    )
    benchmark = Benchmark(make_plan(read_suite("suite.toml"), None, Selection()), Path("runs.csv"))
    list(benchmark.run())
    assert [row.status for row in benchmark.rows] == [RunStatus.UNKNOWN]


def test_points_follow_the_challenge():
    nothing = replace(time_out("a", "y"), status=RunStatus.UNKNOWN, objective=None)
    assert points(proof("a", "x", 1.2), proof("a", "y", 3.9)) == 0.75
    assert points(proof("a", "x", 0.9), proof("a", "y", 0.1)) == 0.5
    assert points(proof("a", "x", 50), time_out("a", "y")) == 1
    assert points(time_out("a", "x", 7), time_out("a", "y", 7)) == 0.5
    assert points(time_out("a", "x", 7), nothing) == 1
    assert points(nothing, nothing) == 0
    for sense, expected in ((Sense.MINIMIZE, 1), (Sense.MAXIMIZE, 0)):
        low, high = time_out("a", "x", 3, sense=sense), time_out("a", "y", 4, sense=sense)
        assert (points(low, high), points(high, low)) == (expected, 1 - expected)


def test_the_score_is_the_share_of_the_points_given_out():
    nothing = replace(time_out("c", "x"), status=RunStatus.UNKNOWN, objective=None)
    rows = [proof("a", "x", 1), proof("a", "y", 3), proof("b", "x", 9), time_out("b", "y")]
    (family,) = summarize([*rows, nothing, replace(nothing, backend="y")])
    assert pairwise_score(family, "x", "y") == 1.75 / 2
