import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import unanim as cp
from tests.support import BACKENDS
from unanim.models import queens

COMMAND = [sys.executable, "-P", "-m", "unanim.cli"]
USERS_FILE = """
import unanim as cp
from neighbour import LIMIT

print("chatter")

def build(n=2, label="x", data=None):
    model = cp.Model()
    x = model.int_vars(0, int(data.read_text()) if data else LIMIT, n, name=label)
    model.add(cp.all_different(x))
    model.maximize(x @ range(1, n + 1))
    return model, x

def broken():
    return cp.Model().int_var(5, 1)

def forgetful():
    cp.Model()

fixed = build(1)[0]
"""


@pytest.fixture
def users_file(tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "plan.py").write_text(USERS_FILE)
    (tmp_path / "own" / "neighbour.py").write_text("LIMIT = 3")
    (tmp_path / "own" / "typo.py").write_text("\nx = (")
    (tmp_path / "limit.txt").write_text("7")
    monkeypatch.delitem(sys.modules, "neighbour", raising=False)


def answer(unanim, line, code=0):
    finished = unanim(f"solve {line} --json")
    assert finished.exit_code == code, finished.output
    return json.loads(finished.stdout)


def test_json_has_the_answer_on_every_back_end(unanim, each_backend):
    found = answer(unanim, f"golomb marks=4 --backend {each_backend}")
    assert set(found) == {"status", "objective", "bound", "count", "values", "seconds"}
    assert (found["status"], found["objective"], found["bound"]) == ("optimal", 6, 6)
    assert list(found["values"].values()) in ([[0, 1, 4, 6]], [[0, 2, 5, 6]])


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are evaluated at once")
def test_a_function_may_have_annotations_for_type_checkers_alone(unanim):
    Path("typed.py").write_text(
        "import unanim as cp\n"
        "def build(n: Size = 1) -> Plan:\n"
        "    model = cp.Model()\n"
        "    model.maximize(model.int_var(0, n))\n"
        "    return model\n"
    )
    assert answer(unanim, "typed.py n=3")["objective"] == 3


def test_all_and_count(unanim):
    listed = answer(unanim, "queens n=4 --all")
    assert sorted(each["columns"] for each in listed["values"]) == [[1, 3, 0, 2], [2, 0, 3, 1]]
    assert listed["count"] == answer(unanim, "queens n=4 --count")["count"] == 2
    text = unanim("solve queens n=4 --all --backend native+learning=true").stdout
    assert ". Q . .\n. . . Q\nQ . . .\n. . Q .\n" in text
    assert "2 solutions" in text


def test_textbook_options_give_the_statistics_of_the_search(unanim):
    line = "queens n=8 --backend native+inference=forward"
    stats = queens.make(8).build().model.solve("native", options={"inference": "forward"}).stats
    names = ("nodes", "failures", "backjumps", "restarts", "propagations")
    assert answer(unanim, line)["stats"] == {name: stats[name] for name in names}
    assert f"Search: nodes {stats['nodes']}, failures " in unanim(f"solve {line}").stdout


@pytest.mark.parametrize("question", ["--count", "--all"])
def test_the_statistics_cover_a_whole_enumeration(unanim, question):
    found = answer(unanim, f"queens n=4 {question} --backend native+inference=generate")
    assert (found["count"], found["stats"]["nodes"]) == (2, 4 + 4**2 + 4**3 + 4**4)


def test_any_back_end_gives_statistics_on_request(unanim):
    assert "branches" in answer(unanim, "queens --backend cpsat --stats")["stats"]
    assert "Search" not in unanim("solve queens").stdout


def test_long_arrays_are_printed_in_full(unanim):
    model = cp.Model()
    numbers = np.arange(10_000, 11_200)
    model.int_vars(numbers, numbers, name="row")
    model.int_vars(numbers.reshape(40, 30), numbers.reshape(40, 30), name="grid")
    labelled = model.int_vars(0, 20_000, {"place": 1_200}, name="labelled")
    model.add(labelled.unlabelled() == numbers)
    model.save("long.json")
    printed = re.findall(r"\b1\d{4}\b", unanim("solve long.json").stdout)
    assert list(map(int, printed)) == numbers.tolist() * 3


def test_the_clock_includes_a_model_built_as_its_file_loads(unanim):
    Path("slow.py").write_text("import time, unanim\ntime.sleep(0.2)\nmodel = unanim.Model()")
    assert answer(unanim, "slow.py")["seconds"] >= 0.2


def test_infeasible_is_an_answer(unanim):
    found = answer(unanim, "queens n=3")
    assert (found["status"], found["values"]) == ("infeasible", None)


@pytest.mark.parametrize("question", ["--count", "--all"])
def test_a_count_that_runs_out_of_time_is_no_count(unanim, question):
    assert answer(unanim, f"queens n=30 {question} --time-limit 0.05", code=3)["count"] is None


def test_a_file_of_puzzles_gives_one_object(unanim):
    Path("two.txt").write_text("1234341221434...\n11..............\n")
    found = answer(unanim, "sudoku --data two.txt")
    assert next(iter(found["values"][0].values()))[3] == [4, 3, 2, 1]
    assert found["values"][1] is None
    assert "1 of 2 solved" in unanim("solve sudoku --data two.txt").stdout


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("own/plan.py", {"x": [2, 3]}),
        ("own/plan.py:fixed", {"x": [3]}),
        ("own/plan.py n=3 label=12 --data limit.txt", {"12": [5, 6, 7]}),
    ],
)
def test_a_users_file(unanim, users_file, line, values):
    assert answer(unanim, line)["values"] == values


def test_names_reach_the_terminal_as_text(unanim, users_file):
    output = unanim(["solve", "own/plan.py", "label=[red]\x1b[2J"]).stdout
    assert "[red]\\x1b[2J = [2 3]" in output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve qeens", "no ready-made problem is named 'qeens'"),
        ("solve queens 8", "expected key=value, not '8'"),
        ("solve queens n=8 n=9", "n is given twice"),
        ("solve queens n=eight", "whole number"),
        ("solve queens --all --count", "either --all or --count"),
        ("solve queens --time-limit nan", "--time-limit"),
        ("solve queens --workers 0", "--workers"),
        ("solve queens --backend gurobi", "no back end 'gurobi'"),
        ("solve queens --backend native+speed=11", "speed"),
        ("solve jobshop --data absent", "absent"),
        ("solve limit.txt", "an instance file with --data"),
        ("solve absent.py", "there is no file absent.py"),
        ("solve own/typo.py", "typo.py, line 2"),
        ("solve own/neighbour.py", "defines no Model"),
        ("solve own/plan.py:broken", "plan.py, line 15: the lower bound 5"),
        ("solve own/plan.py:forgetful", "must return a Model, not NoneType"),
        ("solve own/plan.py:other", "one of fixed, build, broken, forgetful"),
        ("solve own/plan.py m=1", "unexpected keyword argument 'm'"),
        ("solve own/plan.py n=x", "plan.py, line 9"),
        ("solve own/plan.py:fixed n=1", "holds a finished model"),
        ("compare queens --backends native,gurobi", "no back end 'gurobi'"),
        ("compare queens --backends native+speed=11,brute-force", "speed"),
        ("compare queens --time-limit 0", "time_limit"),
        ("compare queens --csv limit.txt", "already exists"),
        ("compare queens --csv absent/out.csv", "there is no folder absent"),
        ("fuzz --seconds -1", "--seconds"),
        ("fuzz --backends native+speed=11", "speed"),
        ("models chess", "no ready-made problem"),
    ],
)
def test_bad_input_gets_a_message_and_exit_code_2(unanim, users_file, line, message):
    finished = unanim(line)
    assert finished.exit_code == 2
    assert message in finished.stderr


def test_listings(unanim):
    assert set(json.loads(unanim("backends --json").stdout)) >= set(BACKENDS)
    assert "magic-square" in unanim("models").stdout
    assert "all-different, pairwise, board" in unanim("models queens").stdout
    assert json.loads(unanim("models --json").stdout)["queens"]["parameters"]["n"]["default"] == 8


def test_solving_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "solve", "queens", "n=8"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in finished.stderr.splitlines()}
    assert "numpy" in imported
    heavy = {"pandas", "matplotlib", "ortools", "highspy", "rich", "psutil", "pydantic"}
    assert not imported & heavy


def test_ctrl_c_ends_with_130_and_a_summary():
    command = [*COMMAND, "solve", "queens", "n=20", "--all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.stdout.read().splitlines()[-1].startswith("feasible (auto")
    assert process.returncode == 130


def test_a_saved_model_is_solved_and_a_damaged_one_is_bad_input(unanim):
    model = cp.Model()
    wall = model.choice_var(["red", "green"], "wall")
    model.add(wall != "red")
    model.save("wall.json")
    assert answer(unanim, "wall.json")["values"] == {"wall": "green"}
    Path("cut.json").write_bytes(Path("wall.json").read_bytes()[:-20])
    finished = unanim("solve cut.json")
    assert finished.exit_code == 2
    assert "damaged" in finished.output


def test_a_file_among_the_parameters_is_pointed_to_its_option(unanim, tmp_path):
    (tmp_path / "ft06").touch()
    finished = unanim("solve jobshop ft06")
    assert finished.exit_code == 2
    assert "write --data ft06" in finished.stderr


def test_the_list_of_commands_has_whole_sentences(unanim):
    assert "..." not in unanim("--help").stdout.partition("Commands:")[2]


def test_the_log_and_the_workers_parts(unanim):
    finished = unanim("solve jobshop --log --stats")
    assert "(native, scheduling)" in finished.stderr
    assert "  scheduling: " in finished.stdout
    workers = answer(unanim, "jobshop --stats")["stats"]["workers"]
    assert workers["scheduling"]["solutions"] >= 1


def test_a_rule_for_stopping_is_named_when_it_ends_the_search(unanim):
    line = "solve golomb marks=14 --backend native --patience 0.1 --time-limit 60"
    assert "Stopped by --patience." in unanim(line).stdout
    answer = json.loads(unanim(f"{line} --gap 0.99 --json".replace("0.1", "50")).stdout)
    assert (answer["status"], answer["stopped"]) == ("feasible", "gap")
    assert unanim("solve queens --count --gap 0.1").exit_code == 2
