import re
from dataclasses import replace
from pathlib import Path

import pytest

from tests.benchmarks.test_report import ROWS
from unanim.harness.results.files import read_results, write_rows
from unanim.harness.verdict import RunStatus

HOSTILE = "<script>$_{x$</script>[red]"


def test_bench_runs_a_part_of_a_suite_and_then_has_nothing_left(unanim):
    line = "bench quick --family queens-first --backends native --time-limit 60"
    finished = unanim(line)
    assert finished.exit_code == 0
    assert "[1/1] queens-first n=150, native: feasible" in finished.stdout
    rows = read_results("quick.csv").rows
    assert "already has 1 of 1 run" in unanim(line).stderr
    assert read_results("quick.csv").rows == rows


def test_a_report_gives_its_tables_as_text_and_as_markdown(unanim):
    write_rows("out.csv", [replace(row, family=HOSTILE) for row in ROWS], overwrite=False)
    for _ in range(2):
        finished = unanim("report out.csv --markdown out.md --title Shops")
        assert finished.exit_code == 0
    assert re.search(
        re.escape(HOSTILE) + r" \(60 s\) +native +3/5 +\*48.608 +1.86x", finished.stdout
    )
    assert finished.stdout.splitlines()[-1].startswith("15 runs: 6 confirmed, 9 unconfirmed")
    tables = Path("out.md").read_text(encoding="utf-8")
    assert "\n# Shops\n" in tables and "\n## Losses\n" in tables and not Path("out.html").exists()
    assert unanim("report out.csv --markdown out.csv").exit_code == 2


def test_a_report_replaces_only_an_earlier_report(unanim):
    pytest.importorskip("matplotlib")
    write_rows("out.csv", ROWS[:1], overwrite=False)
    assert [unanim("report out.csv").exit_code for _ in range(2)] == [0, 0]
    assert unanim("report out.csv --html out.csv").exit_code == 2
    assert read_results("out.csv").rows == ROWS[:1]


def test_a_report_finds_contradictions_between_files(unanim):
    write_rows("ours.csv", [replace(ROWS[0], objective=0, bound=0)], overwrite=False)
    write_rows("peers.csv", ROWS[1:3], overwrite=False)
    finished = unanim("report ours.csv peers.csv")
    assert finished.exit_code == 1
    assert "native says that 0 is optimal, but peer:x found" in finished.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bench slow", "neither a file nor one of the suites classic, "),
        ("bench classic --instances absent", "no folder of instances"),
        ("bench quick --backends native --csv absent/out.csv", "no folder absent"),
        ("bench quick --time-limit 0", "time_limit"),
        ("report absent.csv", "cannot read absent.csv"),
        ("report empty.csv", "holds no results"),
    ],
)
def test_bad_input(unanim, line, message):
    write_rows("empty.csv", [], overwrite=False)
    finished = unanim(line)
    assert finished.exit_code == 2
    assert message in finished.stderr


def test_an_infinite_limit_is_no_limit(unanim):
    line = "bench quick --family queens-count --backends native --time-limit inf --memory-limit inf"
    assert "native: feasible 2680" in unanim(line).stdout
    assert "already has 1 of 1 run" in unanim(line).stderr
    (row,) = read_results("quick.csv").rows
    lost = replace(row, backend="cpsat", status=RunStatus.OUT_OF_MEMORY, count=None, agrees=None)
    write_rows("both.csv", [row, lost], overwrite=False)
    assert re.search(r"cpsat +0/1 +inf", unanim("report both.csv").stdout)
    compared = unanim("compare queens --backends native,constraint --time-limit inf")
    assert compared.exit_code == 0
