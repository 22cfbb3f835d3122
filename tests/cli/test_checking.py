import json
from pathlib import Path

import pytest

from tests.support import require_backend
from unanim.harness.results.files import read_results
from unanim.registry import _entry_points


@pytest.fixture
def planted(tmp_path, monkeypatch):
    """Installs a faulty back end as a third party would."""
    folder = tmp_path / "site" / "planted-1.0.dist-info"
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text("Name: planted\nVersion: 1.0\n")
    entry = "planted = tests.facade.harness.faulty:DropsSolution"
    (folder / "entry_points.txt").write_text(f"[unanim.backends]\n{entry}\n")
    monkeypatch.syspath_prepend(folder.parent)
    _entry_points.cache_clear()
    yield
    _entry_points.cache_clear()


def test_compare_writes_agreeing_rows_and_keeps_them(unanim):
    line = f"compare queens n=6 --count --backends native,{require_backend('cpsat')} --csv out.csv"
    finished = unanim(line)
    assert finished.exit_code == 0
    assert "Agree: native, cpsat." in finished.stdout
    rows = read_results("out.csv").rows
    assert [(row.model, row.instance, row.count, row.agrees) for row in rows] == [
        ("queens", "n=6", 4, True)
    ] * 2
    assert all(row.total_s > row.build_s + row.solve_s for row in rows)
    assert unanim(line).exit_code == 2
    assert read_results("out.csv").rows == rows


def test_one_answer_is_exit_code_3(unanim):
    finished = unanim("compare golomb marks=4 --backends native --json")
    found = json.loads(finished.stdout)
    assert finished.exit_code == 3
    assert (found["objective"], found["agree"], found["verdict"]) == (6, False, "inconclusive")


def test_a_disagreement_is_exit_code_1_with_a_reproducer(unanim, planted):
    finished = unanim("compare queens n=4 --count --backends planted,native --json")
    found = json.loads(finished.stdout)
    assert finished.exit_code == 1
    assert found["count"] == 2
    (fault,) = found["faults"]
    assert fault["suspects"] == ["planted"]
    assert "['planted', 'native']" in Path(fault["reproducer"]).read_text()


def test_fuzz_counts_its_cases(unanim):
    finished = unanim("fuzz --seed 3 --cases 4 --backends native --json")
    found = json.loads(finished.stdout)
    assert finished.exit_code == 0
    assert found["backends"]["native"]["checked"] == 4


def test_fuzz_stops_at_a_fault_and_writes_it_down(unanim, planted):
    finished = unanim("fuzz --backends planted --max-faults 1 --reproducers found")
    assert finished.exit_code == 1
    (reproducer,) = Path("found").iterdir()
    assert f"At fault: planted. {reproducer} shows it" in finished.stdout
