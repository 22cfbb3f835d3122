import json

import pytest

from unanim.parallel import batches


@pytest.mark.parametrize("flags", ["", "--count", "--json"])
def test_many_puzzles_print_the_same_on_any_number_of_workers(unanim, flags, monkeypatch):
    monkeypatch.setattr(batches, "PATIENCE_SECONDS", 0.0)
    printed = []
    for workers in ("1", "2"):
        finished = unanim(f"solve sudoku count=12 blanks=40 --workers {workers} {flags}")
        assert finished.exit_code == 0
        text = finished.stdout
        printed.append(json.loads(text)["values"] if "--json" in flags else text.splitlines()[:-1])
    assert printed[0] == printed[1]
    assert len(printed[0]) >= 12
