import csv
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from unanim.benchmarks.plan import Selection, make_plan
from unanim.benchmarks.report.merging import merged
from unanim.benchmarks.runner import Benchmark
from unanim.benchmarks.suite import read_suite
from unanim.harness.results.files import read_results

OUT = Path("out.csv")
FORMAT_1 = Path(__file__).with_name("results_format_1.csv")
SCRIPT = """
import unanim as cp

def build():
    m = cp.Model()
    m.maximize(1 * m.int_var(0, 5))
    return m
"""
READING_SCRIPT = """
import unanim as cp
import resumed_early

def build(size):
    import resumed_late
    m = cp.Model()
    with open(f"size{size}.txt") as file:
        m.int_var(0, int(file.read()))
    return m
"""
BACKEND = "from unanim.backends.native import NativeBackend\nclass Mine(NativeBackend): pass\n"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(family, files=None):
    Path("suite.toml").write_text(f'backends = "native"\n[[family]]\n{family}\n')
    for name, content in (files or {}).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content)


def edit(name, old, new):
    assert old in Path(name).read_text()
    Path(name).write_text(Path(name).read_text().replace(old, new))


def benchmark(suite="suite.toml", **selection):
    return Benchmark(make_plan(read_suite(suite), None, Selection(**selection)), OUT)


def identity(suite="suite.toml"):
    (job,) = make_plan(read_suite(suite), None, Selection()).jobs
    return job.fingerprint, job.backend_fingerprint


def test_a_changed_model_is_run_again_and_nobody_is_blamed():
    write('model = "plan.py:build"', {"plan.py": SCRIPT})
    list(benchmark().run())
    edit("plan.py", "1 *", "20 *")
    resumed = benchmark(backends=["native", "constraint"])
    assert (len(resumed.pending), resumed.outdated) == (2, 1)
    list(resumed.run())
    assert [(row.objective, row.agrees) for row in resumed.rows] == [(100, True)] * 2
    rows = read_results(OUT).rows
    assert (rows[0].objective, rows[0].agrees) == (5, None)
    assert [row.instance for row in merged([rows])] == [
        f"default (version {number})" for number in (1, 2, 2)
    ]


@pytest.mark.parametrize(
    ("family", "files"),
    [
        (
            'model = "plan.py"\nparameters = { size = 2 }',
            {
                "plan.py": READING_SCRIPT,
                "resumed_early.py": "",
                "resumed_late.py": "",
                "size2.txt": "3",
            },
        ),
        ('model = "jobshop"\nfiles = "shop"', {"shop": "1 1\n0 3"}),
        (
            'model = "a.mzn"\nfiles = "*.dzn"',
            {
                "a.mzn": 'include "globals.mzn"; include "parts/b.mzn"; solve satisfy;',
                "parts/b.mzn": 'include "c.mzn";',
                "parts/c.mzn": 'include "b.mzn"; int: n;',
                "data.dzn": "n = 1;",
            },
        ),
        ('model = "queens"\nbackends = "mine.py:Mine"', {"mine.py": BACKEND}),
    ],
    ids=["script", "instance", "minizinc", "backend"],
)
def test_each_file_that_a_run_reads_counts_and_no_other(family, files, tmp_path, monkeypatch):
    write(family, files)
    seen = [identity()]
    for name, content in files.items():
        Path(name).write_text(content + "\n")
        seen.append(identity())
    assert len(set(seen)) == len(seen)
    Path("notes.py").write_text("unrelated = True")
    monkeypatch.chdir(shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + "-moved")))
    assert identity() == seen[-1]


def test_settings_that_no_column_shows_count():
    write('model = "a.mzn"\nparameters = { n = 1 }', {"a.mzn": "int: n; solve satisfy;"})
    first = identity()
    edit("suite.toml", "n = 1", 'n = "1"')
    second = identity()
    edit("suite.toml", "model", "free_search = true\nmodel")
    assert len({first, second, identity()}) == 3


def test_a_corrected_answer_clears_the_blame():
    write('model = "queens"\ncount = true\nanswers = { default = 91 }')
    assert [row.agrees for row in benchmark().run()] == [False]
    edit("suite.toml", "91", "92")
    assert list(benchmark().run()) == []
    assert [(row.agrees, row.note) for row in read_results(OUT).rows] == [(True, "")]
    edit("suite.toml", "true", "false")
    assert len(benchmark().pending) == 1


def test_all_that_the_user_added_is_kept():
    write('model = "queens"\nparameters = { n = [4, 5] }')
    list(benchmark(instances=["n=4"]).run())
    header, row = OUT.read_text().splitlines()
    theirs = row.replace("native", "by hand")
    total = f"sum,total,7{',' * (header.count(',') - 1)}4"
    OUT.write_text(f"May\nMy Remark,{header},\nfast,{row},=A3\n,checked\n,{theirs}\n{total}")
    assert [row.instance for row in benchmark().run()] == ["n=5"]
    with OUT.open(newline="") as stream:
        title, header, *body = csv.reader(stream)
    assert (title, header[-2:]) == (["May"], ["My Remark", ""])
    assert [[*cells[:4], *cells[-2:]] for cells in body] == [
        ["queens", "queens", "n=4", "native", "fast", "=A3"],
        ["checked", "", "", "", "", ""],
        ["queens", "queens", "n=4", "by hand", "", ""],
        ["total", "7", "", "", "sum", ""],
        ["queens", "queens", "n=5", "native", "", ""],
    ]


def test_a_file_of_format_1_resumes_and_only_rows_that_need_no_file_are_trusted():
    shutil.copy(FORMAT_1, OUT)
    old = read_results(OUT).rows
    assert [(row.model, row.objective) for row in old] == [("golomb", 11), ("plan.py:build", 5)]
    family = 'model = "golomb"\n[[family]]\nmodel = "plan.py:build"'
    write(family, {"plan.py": SCRIPT.replace("1 *", "20 *")})
    (new,) = benchmark().run()
    assert (new.objective, new.agrees) == (100, None)
    assert read_results(OUT).rows[:2] == old
    assert len({row.instance for row in merged([[old[1], new]])}) == 2
    assert merged([[old[1]], [new]]) == [replace(old[1], fingerprint=new.fingerprint), new]


@pytest.mark.parametrize("backend", ["native", "peer:cpsat"])
def test_a_run_records_its_improvements(backend):
    write('model = "golomb"\nparameters = { marks = 8 }')
    list(benchmark(backends=[backend]).run())
    (row,) = read_results(OUT).rows
    seconds, objectives = map(list, zip(*row.improvements, strict=True))
    assert objectives == sorted(set(objectives), reverse=True)
    assert objectives[0] > objectives[-1] == 34
    assert [row.build_s, *seconds, row.total_s] == sorted([row.build_s, *seconds, row.total_s])


def test_every_priority_of_a_model_is_optimised():
    second = "m.maximize(m.int_var(0, 3), priority=-1)\n    return m"
    write('model = "plan.py"', {"plan.py": SCRIPT.replace("return m", second)})
    (row,) = benchmark().run()
    assert abs(row.objective) == 5 * 4 + 3
