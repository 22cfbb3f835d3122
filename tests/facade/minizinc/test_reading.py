import gc
import pickle
import time
from itertools import product

import numpy as np
import psutil
import pytest

import unanim as cp
from tests.facade.minizinc.support import QUEENS, gecode_solutions, write
from unanim.minizinc.model import read_before


@pytest.fixture(scope="module")
def queens(tmp_path_factory):
    return write(tmp_path_factory.mktemp("queens"), QUEENS)


@pytest.fixture(scope="module")
def eight_queens(queens):
    return cp.read_minizinc(queens, n=8)


def test_eight_queens_have_92_solutions(eight_queens, each_backend):
    assert len(eight_queens.variables) == 8
    assert eight_queens.count(backend=each_backend) == 92


def test_thirty_queens(queens):
    model = cp.read_minizinc(queens, {"n": np.int64(30)})
    rows, columns = model.solve(backend="native")[model.outputs["q"]], np.arange(30)
    assert len(set(rows)) == len(set(rows + columns)) == len(set(rows - columns)) == 30


def test_input_order_gives_the_first_solution_of_gecode(tmp_path):
    path = write(tmp_path, QUEENS.replace("first_fail", "input_order") + "n = 12;")
    model = cp.read_minizinc(path)
    assert [model.output_values(model.solve(backend="native"))] == gecode_solutions(path)


def test_data_comes_from_files_and_values_and_stays_text(tmp_path):
    text = """
        enum Colour; int: a; array[0..1] of int: b; set of int: c; string: title; Colour: shade;
        var Colour: pick; var set of c: some; var 0..1: hidden;
        constraint pick = shade /\\ card(some) = 2 /\\ sum(i in some)(i) = a + b[0];
        output [title, " \\(pick) \\(some)"];"""
    title = 'é"; constraint false; % \\(a)'
    dzn = write(tmp_path, "Colour = {Red, Blue};", "-colours.dzn")
    numbers = write(tmp_path, '{"a": 3}', "numbers.JSON")
    values = {"b": np.array([2, 0]), "c": range(1, 4), "shade": "Blue"}
    model = cp.read_minizinc(write(tmp_path, text), dzn, numbers, values, title=title)
    result = model.solve()
    assert model.output(result) == f"{title} Blue 2..3\n"
    assert model.output_values(result) == {"pick": 2, "some": {"set": [[2, 3]]}}
    assert model.count() == 1
    assert pickle.loads(pickle.dumps(model)).count() == 1
    children = psutil.Process().children()
    printers = [child for child in children if "--ozn-file" in child.cmdline()]
    del model
    gc.collect()
    assert len(printers) >= 2 and sum(not child.is_running() for child in printers) >= 2


def test_solutions_are_distinct_on_the_output_variables(tmp_path):
    text = "var 1..3: x; var 1..3: y; constraint x <= y; output [show(x)];"
    model = cp.read_minizinc(write(tmp_path, text))
    model.save(tmp_path / "saved.json")
    names = {"cp": cp}
    exec(model.to_python(), names)
    assert model.count() == cp.load(tmp_path / "saved.json").count() == names["model"].count() == 3
    assert model.count(model.variables) == 6


def test_a_variable_that_the_compiler_fixes_or_merges_is_still_an_output(tmp_path):
    text = 'int: n = 2; var 1..3: x; var bool: b; constraint x = n /\\ b; output ["\\(n + x + b)"];'
    model = cp.read_minizinc(write(tmp_path, text))
    assert model.solve()[model.outputs] == model.output_values(model.solve()) == {"x": 2, "b": True}
    model = cp.read_minizinc(write(tmp_path, "var 1..4: x; var 3..5: y; constraint x = y;"))
    assert model.outputs["x"] is model.outputs["y"]


def test_a_model_finds_its_includes_whatever_the_case_of_its_suffix(tmp_path):
    write(tmp_path, "var 1..3: x;", "part.mzn")
    assert cp.read_minizinc(write(tmp_path, 'include "part.mzn";', "A.MZN")).count() == 3


def test_all_different_keeps_its_strength(tmp_path):
    text = QUEENS.replace("alldifferent(q)", "alldifferent(q) :: domain")
    constraints = cp.read_minizinc(write(tmp_path, text), n=4).constraints
    strengths = [each.expression.application.options.get("strength") for each in constraints]
    assert strengths == ["domain", None, None]


def test_an_optional_variable_is_printed(tmp_path):
    model = cp.read_minizinc(write(tmp_path, "var opt 1..2: x;"))
    assert sorted(map(model.output, model.solutions())) == ["x = 1;\n", "x = 2;\n", "x = <>;\n"]


def test_a_warm_start_is_the_hint(tmp_path):
    text = "var 1..99: x; var 1..99: y; constraint x < y;"
    text += "solve :: warm_start([x, y], [7, 40]) satisfy;"
    assert cp.read_minizinc(write(tmp_path, text)).solve(backend="native").values == (7, 40)


@pytest.mark.parametrize(
    ("text", "values", "kind", "message"),
    [
        ("var 1..3: x\nconstraint x > 1;", {}, cp.ModelError, r"model\.mzn:2"),
        ("int: n; var 1..n: x;", {}, cp.ModelError, "`n'"),
        ("var 1..3: x;", {"typo": 1}, cp.ModelError, "typo"),
        ("var 1..3: x;", {"typo": [1]}, cp.ModelError, "no parameter 'typo'"),
        ("int: n;", {"n' = 1; 'm": 1}, cp.ModelError, "cannot be the name"),
    ],
)
def test_a_bad_model_is_refused_with_the_cause(text, values, kind, message, tmp_path):
    with pytest.raises(kind, match=message):
        cp.read_minizinc(write(tmp_path, text), values)


def test_bad_files_are_refused_before_minizinc_runs(tmp_path):
    flat, other = write(tmp_path, "solve satisfy;", "a.fzn"), write(tmp_path, "", "a.txt")
    for arguments, message in [
        ([tmp_path / "missing.mzn"], "there is no file"),
        ([other], r"must end in \.mzn or \.fzn"),
        ([write(tmp_path, ""), other], r"must end in \.dzn or \.json"),
        ([flat, {"n": 1}], "takes no data"),
        ([flat, {"n": 1}, {"n": 2}], "given twice"),
    ]:
        with pytest.raises(cp.ModelError, match=message):
            cp.read_minizinc(*arguments)


def test_a_deadline_stops_a_compiler_that_would_run_for_hours(tmp_path):
    path = tmp_path / "endless.mzn"
    path.write_text(
        "var 0..1: x; constraint x <= sum(i in 1..99999)(sum(j in 1..99999)((i + j) mod 2));"
    )
    with pytest.raises(cp.TimeLimitError, match=r"while .*endless\.mzn was being read"):
        read_before(time.monotonic() + 0.2, path, [], {})


@pytest.mark.parametrize(
    ("constraint", "holds"),
    [
        ("not (bool2int(x != y) >= z)", lambda x, y, z: int(x != y) < z),
        ("(bool2int(x < y) >= z) -> x = 2", lambda x, y, z: int(x < y) < z or x == 2),
        ("count([x, y], 1) <= z", lambda x, y, z: [x, y].count(1) <= z),
        ("count([x, y, 2], y) <= z", lambda x, y, z: [x, y, 2].count(y) <= z),
    ],
)
def test_counted_conditions_hold_in_both_directions(tmp_path, constraint, holds):
    declarations = 'include "count_fn.mzn"; var 0..2: x; var 0..2: y; var 0..2: z;'
    model = cp.read_minizinc(write(tmp_path, f"{declarations} constraint {constraint};"))
    assert model.count() == sum(holds(*values) for values in product(range(3), repeat=3))
