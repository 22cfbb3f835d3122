from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import require_backend
from unanim.benchmarks.answers import Known, file_key, read_published
from unanim.benchmarks.plan import Selection, make_plan
from unanim.benchmarks.runner import Benchmark
from unanim.benchmarks.suite import read_suite
from unanim.errors import ModelError
from unanim.harness.results.files import read_results

# Each machine has 5 units of work, and the two jobs can swap machines at time 3.
SHOP = "2 2\n0 3 1 2\n1 3 0 2\n"
CLASSIC = ("colouring", "golomb", "jobshop", "knapsack", "queens", "rcpsp", "sudoku", "tsp")
SUITE = """
backends = ["native"]
time_limit = 30

[[family]]
model = "jobshop"
files = "jobshop/*"

[[family]]
name = "counting"
model = "queens"
count = true
parameters = { n = [5, 6] }
answers = { "n=5" = 10 }
"""


@pytest.fixture(autouse=True)
def _suite_in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("suite.toml").write_text(SUITE)
    Path("jobshop").mkdir()
    Path("jobshop/small").write_text(SHOP)
    publish(5, 5)


def publish(lower, upper):
    Path("answers.csv").write_text(f"family,file,lower,upper\njobshop,small,{lower},{upper}\n")


def plan(**selection):
    return make_plan(read_suite("suite.toml"), None, Selection(**selection))


def run(at_once=1, **selection):
    return list(Benchmark(plan(**selection), Path("out.csv")).run(at_once))


def test_ours_and_a_peer_agree_and_earlier_rows_learn_of_it():
    require_backend("cpsat")
    run(2, backends=["native", "peer:cpsat"], instances=["small", "n=6"])
    rows = read_results("out.csv").rows
    assert {(row.instance, row.backend, row.objective, row.count, row.agrees) for row in rows} == {
        ("small", "native", 5, None, True),
        ("small", "peer:cpsat", 5, None, True),
        ("n=6", "native", None, 4, True),
        ("n=6", "peer:cpsat", None, 4, True),
    }
    assert all(row.total_s >= row.build_s + row.solve_s > 0 for row in rows)


@pytest.mark.parametrize(
    ("lower", "upper", "agrees"), [(4, 4, False), (6, 7, False), ("", 6, None)]
)
def test_a_published_answer_is_checked(lower, upper, agrees):
    publish(lower, upper)
    (row,) = run(families=["jobshop"])
    assert row.agrees is agrees
    assert ("published" in row.note) == (agrees is False)


def test_rows_are_kept_as_they_end_and_a_torn_file_resumes():
    rows = Benchmark(plan(), Path("out.csv")).run()
    next(rows), next(rows)
    first, second = read_results("out.csv").rows
    rows.close()
    Path("out.csv").write_bytes(Path("out.csv").read_bytes()[:-20])

    assert [row.instance for row in run()] == ["n=5", "n=6"]
    resumed = read_results("out.csv").rows
    assert (resumed[0], read_results("out.csv").remarks) == (first, [])
    assert (resumed[1].count, resumed[1].agrees) == (second.count, True)
    assert run() == []
    assert len(Benchmark(plan(time_limit=5), Path("out.csv")).pending) == 3
    assert len(Benchmark(plan(), Path("out.csv"), overwrite=True).pending) == 3


def test_a_file_that_resuming_would_harm_is_left_alone():
    Path("out.csv").write_text("my,own\n1,2\n")
    with pytest.raises(ModelError, match="--overwrite"):
        run()
    assert Path("out.csv").read_text() == "my,own\n1,2\n"


def test_a_file_of_puzzles_and_a_users_function_are_one_row_each():
    Path("two.txt").write_text("1234341221434...\n1234341221......\n")
    own = "import unanim\ndef build(top):\n m = unanim.Model()\n m.int_var(0, top)\n return m"
    Path("own.py").write_text(own)
    Path("suite.toml").write_text(
        'backends = "native"\ncount = true\n[[family]]\nmodel = "sudoku"\nfiles = "*.txt"\n'
        '[[family]]\nmodel = "own.py"\nparameters = { top = 6 }'
    )
    assert [(row.instance, row.count) for row in run()] == [("two.txt", 2), ("top=6", 7)]


def test_a_missing_solver_is_skipped_unless_it_was_asked_for():
    Path("suite.toml").write_text(SUITE.replace('"native"', '"native", "minizinc:absent"'))
    assert {job.solver.name for job in plan().jobs} == {"native"}
    assert plan().skipped[0].startswith("Skipping minizinc:absent")
    with pytest.raises(ModelError, match=r"absent|MiniZinc"):
        plan(backends=["minizinc:absent"])


def test_the_shipped_suites_make_plans():
    native = Selection(backends=["native"])
    quick = make_plan(read_suite("quick"), None, native)
    assert {job.model for job in quick.jobs} == set(CLASSIC)
    classic = make_plan(read_suite("classic"), Path(), native)
    assert {job.settings.time_limit for job in classic.jobs} == {60}
    assert [job.instance for job in classic.jobs if job.model == "jobshop"] == ["small"]
    assert any(line.startswith("Skipping tsp") for line in classic.skipped)
    with pytest.raises(ModelError, match="--instances"):
        make_plan(read_suite("classic"), None, native)


def test_a_suite_as_windows_saves_it_reads_the_same():
    clean = read_suite("suite.toml")
    text = SUITE.replace("time_limit", "Time-Limit").replace("\n", "\r\n")
    Path("suite.toml").write_bytes(text.encode("utf-8-sig"))
    assert read_suite("suite.toml") == clean


def test_a_family_overrides_the_suite_and_the_command_line_both():
    Path("suite.toml").write_text(SUITE + "time_limit = 2\nseeds = [4, 5]")
    settings = plan().jobs[0].settings
    expected = [replace(settings, count=True, time_limit=2, seed=seed) for seed in (4, 5)]
    assert [job.settings for job in plan(instances=["n=5"]).jobs] == expected
    assert {job.settings.time_limit for job in plan(time_limit=9).jobs} == {9}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("time_limit", "timelimit", "did you mean time_limit"),
        ("= 30", "= -1", "time_limit must be a number above 0"),
        ("= 30", "= ", "line 3"),
        ("= 30", "= 30\noverrides.native.seeds = 1", "'seeds' is not a setting"),
        ("= 30", "= 30\noverrides.native.workers = 0", "workers must be at least 1"),
        ("= 30", "= 30\noverrides.natve.workers = 2", "'natve', which is not among"),
        ("= true", '= "yes"', "family 2: count must be true or false"),
        ('model = "queens"', "", "family 2: it names no model"),
        ('"counting"', '"jobshop"', "a name of its own"),
        ('"native"', '"natve"', "no back end 'natve'"),
        ('"native"', '"peer:gurobi"', "no peer 'peer:gurobi'"),
        ("[5, 6]", "[]", "combinations"),
        ("[5, 6]", "[5, 0]", "family counting: n must be from 1"),
        ('"n=5"', '"n=7"', "belongs to no instance"),
        ("jobshop/*", "suite.*", "family jobshop: .*suite.toml"),
    ],
)
def test_a_mistake_in_a_suite_is_named_before_anything_runs(old, new, message):
    Path("suite.toml").write_text(SUITE.replace(old, new))
    with pytest.raises(ModelError, match=message):
        plan()


def test_a_selection_that_matches_nothing_is_a_mistake():
    with pytest.raises(ModelError, match="no family 'tsp'"):
        plan(families=["tsp"])
    with pytest.raises(ModelError, match=r"no instance's name matches la\*"):
        plan(instances=["small", "la*"])


def test_published_answers_as_a_spreadsheet_saves_them():
    Path("Answers.CSV").write_bytes(b"Optima\r\nFile;Family;Upper;Lower\r\nA;TSP;1200;\r\n;;;\r\n")
    assert read_published(Path()) == {file_key(Path("tsp/a")): Known(None, 1200)}
    Path("Answers.CSV").unlink()
    publish(7, 6)
    with pytest.raises(ModelError, match="line 2: lower, 7, is above upper"):
        read_published(Path())
