import json

import pytest

from unanim.cli import batch
from unanim.parallel import batches


@pytest.mark.parametrize("flags", ["", "--count", "--json"])
def test_many_puzzles_print_the_same_on_any_number_of_workers(unanim, flags, monkeypatch):
    monkeypatch.setattr(batches, "PATIENCE_SECONDS", 0.0)
    monkeypatch.setattr(batch, "LEAST_GROUPS", 1)
    monkeypatch.setattr(batch, "LARGEST_GROUP", 5)
    printed = []
    for workers in ("1", "2"):
        finished = unanim(f"solve sudoku count=12 blanks=40 --workers {workers} {flags}")
        assert finished.exit_code == 0
        text = finished.stdout
        printed.append(json.loads(text)["values"] if "--json" in flags else text.splitlines()[:-1])
    assert printed[0] == printed[1]
    assert len(printed[0]) >= 12


@pytest.mark.parametrize("workers", [1, 2])
def test_a_list_stops_when_time_runs_out(unanim, workers, monkeypatch):
    monkeypatch.setattr(batch, "LEAST_GROUPS", 1)
    finished = unanim(f"solve sudoku count=12 --workers {workers} --time-limit 0")
    assert finished.exit_code == 3
    assert finished.stdout.count("#") == 1
    assert "0 of 12 solved" in finished.stdout
