"""The commands on models of CP-SAT and CPMpy, and on their files."""

import json
import lzma
import pickle
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from ortools.sat.python import cp_model

import unanim as cp
from unanim.benchmarks.sources.finding import load_instances

CPSAT = """
from ortools.sat.python import cp_model

def build(n=4):
    model = cp_model.CpModel()
    arcs = [(a, b, model.new_bool_var(f"{a}>{b}")) for a in range(n) for b in range(n) if a != b]
    model.add_circuit(arcs)
    model.maximize(sum(abs(a - b) * arc for a, b, arc in arcs))
    return model
"""
CPMPY = """
import cpmpy

def build(n=4):
    after = cpmpy.intvar(0, n - 1, shape=n)
    return cpmpy.Model(cpmpy.Circuit(after), maximize=sum(abs(after - list(range(n)))))
"""
PROGRAM = """
def main():
    print("solving")
    {}
    raise SystemExit("the script went on")

if __name__ == "__main__":
    main()
"""
XCSP3 = """<instance format="XCSP3" type="CSP">
  <variables><array id="x" size="[3]"> 0..2 </array></variables>
  <constraints><circuit> x[] </circuit></constraints>
</instance>
"""


def answer(run, *keys):
    assert run.exit_code == 0, run.output
    return [json.loads(run.stdout)[key] for key in keys]


@pytest.fixture(params=["ortools", "cpmpy"])
def library(request):
    pytest.importorskip(request.param)
    return request.param


def test_a_script_gives_a_function_a_model_or_what_it_solves(unanim, library):
    source, solve = {
        "ortools": (CPSAT, "cp_model.CpSolver().Solve(build(3))"),
        "cpmpy": (CPMPY, "build(3).solve()"),
    }[library]
    Path("function.py").write_text(source)
    Path("finished.py").write_text(source.replace("build", "_make") + "tour = _make(5)")
    Path("program.py").write_text(source + PROGRAM.format(solve))
    for arguments, optimum in [
        ("function.py", 8),
        ("finished.py", 12),
        ("program.py", 4),
        ("program.py:main", 4),
        ("program.py n=5", 12),
    ]:
        assert answer(unanim(f"solve {arguments} --json"), "objective") == [optimum]
    assert "_successor" not in unanim("solve function.py").stdout
    (instance,) = load_instances("program.py", {}, None)
    assert pickle.loads(pickle.dumps(instance)).build().model.count() == 2


def test_a_script_may_add_to_a_solver_of_cpmpy_and_assume(unanim):
    pytest.importorskip("cpmpy")
    steps = [
        "x, low = cpmpy.intvar(0, 9), cpmpy.boolvar()",
        "solver = cpmpy.SolverLookup.get('ortools', cpmpy.Model(low.implies(x <= 6)))",
        "solver += x != 6",
        "solver.maximize(x)",
        "solver.solution_hint([x], [1])",
        "solver.solve(assumptions=[low])",
    ]
    Path("program.py").write_text("import cpmpy" + PROGRAM.format("\n    ".join(steps)))
    assert answer(unanim("solve program.py --json"), "objective") == [5]


def test_a_script_of_ours_may_use_cpsat_for_its_data(unanim):
    ours = "solver = cp_model.CpSolver()\nsolver.solve(helper := build(3))\nimport unanim\n"
    ours += "m = unanim.Model()\nm.maximize(m.int_var(0, 1 + int(solver.objective_value)))"
    Path("ours.py").write_text(
        CPSAT.replace("def build", "def _build") + ours.replace("build", "_build")
    )
    assert answer(unanim("solve ours.py --json"), "objective") == [5]


@pytest.mark.parametrize(
    ("option", "key", "value"), [("", "objective", 8), ("--count", "count", 6)]
)
def test_compare_adds_the_original(unanim, library, option, key, value):
    Path("tour.py").write_text({"ortools": CPSAT, "cpmpy": CPMPY}[library])
    agree, rows = answer(
        unanim(f"compare tour.py --backends native --json {option}"), "agree", "rows"
    )
    assert agree and [(row["backend"], row[key]) for row in rows] == [
        ("native", value),
        (f"original:{library}", value),
    ]


def test_a_disagreement_with_the_original_is_reported(unanim, monkeypatch):
    Path("tour.py").write_text(CPSAT)
    monkeypatch.setattr(
        "unanim.converting.cpsat.graphs.circuit", lambda successors: successors[0] > 0
    )
    run = unanim("compare tour.py --backends native")
    assert run.exit_code == 1 and "original:ortools says that 8 is optimal" in run.stdout


@pytest.mark.parametrize("name", ["m.pb", "m.pb.txt", "m.txt"])
def test_saved_protos(unanim, name):
    model = cp_model.CpModel()
    model.minimize(model.new_int_var(3, 9, "größe"))
    model.export_to_file(name)
    assert answer(unanim(f"solve {name} --json"), "values") == [{"größe": 3}]
    if name != "m.pb":
        Path(name).write_text(Path(name).read_text(), encoding="utf-8-sig", newline="\r\n")
        assert answer(unanim(f"solve {name} --json"), "objective") == [3]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.pb", b"\x12\x09\x12", "cut off"),
        ("m.pb", b"", "no variables"),
        ("m.pb", b"\x12\x04\x12\x02\x00\x01\x1a\x03\xfa\x07\x00", "does not know"),
        ("m.pb.txt", b"variables { domain: 0 domain: 1 }\nconstraints { novel {} }", "line 2"),
        ("m.pb.txt", b"variables { domain: 0 }", "CP-SAT calls this model invalid"),
        ("m.pb.txt", b"\xff\xfe", "not UTF-8"),
        ("m.txt", b"3 3", "--data"),
    ],
)
def test_a_bad_proto_is_named(unanim, name, content, message):
    Path(name).write_bytes(content)
    run = unanim(f"solve {name}")
    assert run.exit_code == 2 and message in run.output


def test_xcsp3_files(unanim):
    if not all(map(find_spec, ["cpmpy", "pycsp3"])):
        pytest.skip("needs the xcsp3 extra")
    Path("a.xml.lzma").write_bytes(lzma.compress(XCSP3.encode(), lzma.FORMAT_ALONE))
    # Two tours of all three nodes, and three that leave one out.
    assert answer(unanim("solve a.xml.lzma --count --json"), "count") == [5]
    assert "pycsp3" not in sys.modules
    Path("cut.xml").write_text(XCSP3[:70])
    with pytest.raises(cp.ModelError, match=r"cannot read cut\.xml as XCSP3: .*line 2"):
        cp.read_xcsp3("cut.xml")
