"""MiniZinc files on the command line, and unanim as a solver for MiniZinc."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.facade.minizinc.support import QUEENS, write
from tests.support import require_backend
from unanim.cli.flatzinc import main

PAIRS = "var 1..3: x :: output_var; var 1..3: y; constraint int_le(x,y);\n"
DOWNWARDS = "solve :: int_search([x],input_order,indomain_max,complete)"


def shown(*values):
    return "".join(f"x = {value};\n----------\n" for value in values)


@pytest.fixture
def solver(tmp_path, capsys):
    def run(flags, text):
        main([*flags.split(), str(write(tmp_path, text, "model.fzn"))])
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("flags", "rest", "expected"),
    [
        ("", f"{DOWNWARDS} satisfy;", shown(3)),
        ("-n 1", f"{DOWNWARDS} satisfy;", shown(3)),
        ("-i -r -5 -p 1", f"{DOWNWARDS} satisfy;", shown(3)),
        ("-f --backend minizinc", f"{DOWNWARDS} satisfy;", shown(1)),
        ("-a", f"{DOWNWARDS} satisfy;", shown(3, 2, 1) + "==========\n"),
        ("-n 2", f"{DOWNWARDS} satisfy;", shown(3, 2)),
        ("-a -n 4", f"{DOWNWARDS} satisfy;", shown(3, 2, 1) + "==========\n"),
        ("", f"{DOWNWARDS} minimize x;", shown(1) + "==========\n"),
        ("-a --backend cpsat", f"{DOWNWARDS} minimize x;", shown(3, 2, 1) + "==========\n"),
        ("-i --backend cpsat", f"{DOWNWARDS} minimize x;", shown(3, 2, 1) + "==========\n"),
        ("", "constraint int_lt(y,x); solve minimize x;", "=====UNSATISFIABLE=====\n"),
        ("-a", "constraint int_lt(y,x); solve satisfy;", "=====UNSATISFIABLE=====\n"),
        ("", "var int: z; constraint int_lt(y,x); solve satisfy;", "=====UNKNOWN=====\n"),
        ("-a", f"var int: z; {DOWNWARDS} satisfy;", shown(3, 2, 1)),
        ("", "constraint unheard_of(x); solve satisfy;", "=====ERROR=====\n"),
    ],
)
def test_the_standard_flags(solver, flags, rest, expected):
    if flags.endswith("minizinc"):
        require_backend("minizinc")
    assert solver(flags, PAIRS + rest) == expected


def test_a_single_solution_in_place_of_all_is_announced(tmp_path, capsys):
    path = write(tmp_path, "var 0.0..1.0: x :: output_var; solve satisfy;", "model.fzn")
    assert main(["-a", str(path)]) == 0
    printed = capsys.readouterr()
    assert "one solution is printed" in printed.err and "=====" not in printed.out


def test_minizinc_prints_enums_by_name_with_us_as_its_solver(unanim, tmp_path, monkeypatch):
    text = r"""include "globals.mzn"; enum Shade = {Red, Blue, Green}; var Shade: c;
        Shade: p = Blue; constraint c > p; output ["\(c) \(p)"];"""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    solver = unanim("minizinc-config").stdout.strip()
    command = ["minizinc", "--solver", solver, write(tmp_path, text)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.stdout.startswith("Green Blue\n")


def test_statistics_follow_the_status(solver):
    lines = solver("-s", PAIRS + "solve maximize x;").splitlines()
    assert lines[2] == "==========" and lines[-1] == "%%%mzn-stat-end"
    figures = dict(line.removeprefix("%%%mzn-stat: ").split("=") for line in lines[3:-1])
    assert figures["objective"] == figures["objectiveBound"] == "3"
    assert {"nodes", "failures", "solveTime"} <= set(figures)


def test_the_time_limit_covers_reading(solver, monkeypatch):
    monkeypatch.setattr("unanim.cli.flatzinc.monotonic", iter(range(100)).__next__)
    assert solver("-t 500", PAIRS + "solve satisfy;") == "=====UNKNOWN=====\n"


def test_solutions_are_printed_as_found_until_a_signal(tmp_path):
    text = "".join(f"var 0..9: x{n} :: output_var;" for n in range(15)) + "solve satisfy;"
    command = [sys.executable, "-m", "unanim.cli.flatzinc", "-a", write(tmp_path, text, "a.fzn")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "x0 = 0;\n"
            process.send_signal(signal.SIGTERM)
            assert "=====" not in process.stdout.read()
            assert process.wait(30) == 0
        finally:
            process.kill()


def test_minizinc_finds_the_installed_solver(unanim, tmp_path, monkeypatch):
    model = write(tmp_path, QUEENS + "n = 6;")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    cached = Path(unanim("minizinc-config").stdout.strip())
    assert cached.is_relative_to(tmp_path / ".cache") and not (tmp_path / ".minizinc").exists()
    installed = Path(unanim("minizinc-config --install").stdout.strip())
    assert installed.is_relative_to(tmp_path / ".minizinc") and cached.is_file()
    command = ["minizinc", "--solver", "unanim", "-a", "--backend", "constraint", model]
    lines = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.splitlines()
    assert "q = [2, 4, 6, 1, 3, 5];" in lines
    assert (lines.count("----------"), lines[-1]) == (4, "==========")


def test_solve_prints_the_models_own_output(unanim, tmp_path):
    text = (
        'set of int: S; array[S] of int: w; var S: i; solve maximize w[i]; output ["take \\(i)"];'
    )
    write(tmp_path, text)
    write(tmp_path, "S = 4..6;", "data.dzn")
    assert unanim("solve model.mzn w=[2,9,1] --data data.dzn").stdout.startswith("take 5\n")
    answer = json.loads(unanim("solve model.mzn S=0..1 w=[2,1] --json").stdout)
    assert (answer["status"], answer["objective"], answer["values"]) == ("optimal", 2, {"i": 0})


def test_compare_judges_only_the_output_variables(unanim, tmp_path):
    hidden_first = "solve :: int_search([y],input_order,indomain_max,complete) satisfy;"
    write(tmp_path, PAIRS + hidden_first, "model.fzn")
    run = unanim("compare model.fzn --count --backends native,brute-force --json")
    assert (run.exit_code, json.loads(run.stdout)["count"]) == (0, 3)


def test_export_writes_a_file_and_replaces_none(unanim, tmp_path):
    assert unanim("export queens n=4 -o q.mzn").exit_code == 0
    assert (tmp_path / "q.mzn").read_text() == unanim("export queens n=4").stdout
    assert unanim("export queens n=5 -o q.mzn").exit_code == 2
    assert "0..3" in (tmp_path / "q.mzn").read_text()


@pytest.mark.parametrize("command", ["solve", "explain"])
def test_the_time_limit_of_a_command_covers_reading(unanim, command):
    Path("model.fzn").write_text(PAIRS + "solve satisfy;")
    finished = unanim(f"{command} model.fzn --time-limit 0 --json")
    assert (finished.exit_code, json.loads(finished.stdout)["status"]) == (3, "unknown")
    assert command == "explain" or "was being read" in finished.stderr
