import csv
from pathlib import Path

SUITE = """
[[family]]
model = "queens"
count = true
parameters = { n = 6 }
"""


def test_it_writes_the_viewer_and_the_tree(unanim):
    for _ in range(2):
        done = unanim("trace queens n=4 --inference forward --all --html q.html --svg q.svg")
        assert done.exit_code == 0 and done.stdout.startswith("2 solutions, 16 nodes, 4 failures")
    assert "<title>queens n=4</title>" in Path("q.html").read_text(encoding="utf-8")
    assert Path("q.svg").read_text(encoding="utf-8").count('class="step') == 17


def test_it_prints_the_tree_and_names_the_states(unanim):
    done = unanim("trace colouring colours=3 --variables degree")
    assert done.stdout.splitlines()[:2] == ["start", "  SA = 0"]
    assert " 0 failures" in done.stdout


def test_reasons_use_the_names_that_are_shown(unanim):
    lines = unanim("trace colouring colours=2").stdout.splitlines()
    assert lines[1] == "  WA = 0: fails NT != SA" and lines[-1] == "There is no solution."
    assert "E = 4: fails D != R" in unanim("trace cryptarithm").stdout
    unanim("trace cryptarithm --html a.html")
    assert "digits[" not in Path("a.html").read_text(encoding="utf-8")


def test_it_says_when_recording_stops(unanim):
    assert (
        "Recording stopped after 3 steps" in unanim("trace queens --limit 3 --html q.html").stdout
    )


def test_bad_input_costs_no_file(unanim):
    Path("mine.html").write_text("precious")
    assert "already exists" in unanim("trace queens --html mine.html").stderr
    done = unanim("trace queens --inference ac4 --html new.html")
    assert done.exit_code == 2 and "inference must be one of" in done.stderr
    assert Path("mine.html").read_text() == "precious" and not Path("new.html").exists()


def test_textbook_options_are_variants(unanim):
    Path("mine.py").write_text("def last(state):\n    return state.unassigned[-1]\n")
    variants = ["native+inference=forward+variables=mrv", "native+brancher=mine.py:last"]
    assert "4 solutions" in unanim(f"solve queens n=6 --count --backend {variants[1]}").stdout
    assert "columns[3] = 0" in unanim("trace queens n=4 --brancher mine.py:last").stdout
    Path("suite.toml").write_text(SUITE)
    assert unanim(f"bench suite.toml --backends {','.join(variants)} --csv b.csv").exit_code == 0
    rows = csv.DictReader(Path("b.csv").read_text().splitlines())
    assert [(row["backend"], row["count"]) for row in rows] == [(name, "4") for name in variants]
