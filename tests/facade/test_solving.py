"""How the facade treats a solver's answers, time limits and interruptions."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import unanim as cp
from tests.facade.doubles import Recorder, Scripted
from unanim.backend import Finished, Found


@pytest.fixture
def m():
    model = cp.Model()
    x, y = model.int_var(0, 9, "x"), model.int_var(values=[0, 2, 5], name="y")
    model.add(x > y, name="ahead")
    return model


def test_queens_on_every_back_end(each_backend):
    m = cp.Model()
    q = m.int_vars(0, 5, 6)
    m.add(cp.all_different(q), cp.all_different(q + range(6)), cp.all_different(q - range(6)))
    assert m.count(backend=each_backend) == 4
    assert sorted(s[q[0]] for s in m.solutions(backend=each_backend)) == [1, 2, 3, 4]
    assert m.count(on=[], backend=each_backend) == 1
    m.maximize(10 + q[0])
    stream = m.improving(each_backend)
    objectives = [result.objective for result in stream]
    assert objectives == sorted(set(objectives))
    assert (objectives[-1], stream.result.status, stream.result.bound) == (14, "optimal", 14)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([Finished(True)], ("infeasible", None, None)),
        ([Finished(False, bound=-9)], ("unknown", None, 109)),
        ([Found([[3, 0], [4, 0]]), Finished(False)], ("feasible", 104, None)),
        ([Found([[4, 0]], bound=-8), Finished(False)], ("feasible", 104, 108)),
        ([Found([[9, 0]]), Finished(True)], ("optimal", 109, 109)),
        ([Found([[9, 0]]), Finished(False, bound=-9)], ("optimal", 109, 109)),
    ],
)
def test_status_objective_and_bound_are_in_the_users_terms(m, events, expected):
    m.maximize(m.variables[0] + 100)
    result = m.solve(Scripted(*events))
    assert (result.status, result.objective, result.bound) == expected
    assert bool(result) == (expected[1] is not None)


def test_a_constant_objective_is_optimal_at_once(m):
    m.minimize(7)
    result = m.solve(Scripted(Found([[1, 0]]), Finished(False)))
    assert (result.status, result.objective, result.bound) == ("optimal", 7, 7)


@pytest.mark.parametrize(
    ("solution", "complaint"),
    [
        ([2, 2], "ahead: x > y .*test_solving.py"),
        ([9, 3], "y is outside"),
        ([10, 0], "x is outside"),
        ([1], "2 values"),
    ],
)
@pytest.mark.parametrize("way", ["solve", "solutions", "improving"])
def test_a_wrong_solution_never_reaches_the_user(m, way, solution, complaint):
    backend = Scripted(Found([solution]), Finished(True))
    with pytest.raises(cp.BackendError, match=complaint):
        next(getattr(m, way)(backend=backend))
    assert backend.closed


def test_a_back_end_must_finish(m):
    with pytest.raises(cp.BackendError, match="without saying"):
        m.solve(Scripted())


def test_ctrl_c_keeps_the_best_solution_or_propagates(m):
    m.maximize(m.variables[0])
    backend = Scripted(Found([[4, 0]]), KeyboardInterrupt())
    result = m.solve(backend)
    assert (result.status, result.objective, result.stats["interrupted"]) == ("feasible", 4, True)
    for way in (m.count, m.solutions, m.improving):
        with pytest.raises(KeyboardInterrupt):
            list(way(backend=backend))


def test_a_time_out_is_never_a_silent_part(m):
    backend = Scripted(Found([[4, 0], [5, 0]]), Finished(False, count=2))
    with pytest.raises(cp.TimeLimitError, match="at least 2"):
        m.count(backend=backend)
    stream = m.solutions(backend=backend)
    assert [next(stream).values, next(stream).values] == [(4, 0), (5, 0)]
    with pytest.raises(cp.TimeLimitError):
        next(stream)
    assert len(list(m.solutions(backend=backend, limit=2))) == 2


def test_the_time_limit_covers_lowering():
    m = cp.Model()
    m.add(~cp.all_different(m.int_vars(0, 900, 900)))
    recorder = Recorder()
    assert m.solve(recorder, time_limit=0).status == "unknown"
    assert list(m.improving(recorder, time_limit=0)) == []
    with pytest.raises(cp.TimeLimitError):
        m.count(backend=recorder, time_limit=0)
    assert not hasattr(recorder, "flat")


@pytest.mark.parametrize("way", ["solutions", "improving"])
def test_dropping_a_stream_stops_the_solver(m, way):
    backend = Scripted(Found([[4, 0]]), Found([[5, 0]]), Finished(True))
    stream = getattr(m, way)(backend=backend)
    next(stream)
    assert not backend.closed
    del stream
    assert backend.closed


def test_a_stream_ignores_later_changes(m):
    stream = m.solutions()
    m.add(m.bool_var() & False)
    assert len(list(stream)) == 9 + 7 + 4


def test_free_variables_are_multiplied_out(m):
    x, y = m.variables
    free = m.int_vars(1, 10**9, 3)
    assert m.count() == 20 * 10**27
    assert m.count(on=[y, free[0]]) == 3 * 10**9
    assert m.count(on=x) == 9


def test_enumeration_needs_only_a_defined_objective(m):
    x, y = m.variables
    m.minimize(x // y)
    assert m.count() == 7 + 4
    assert {s.objective for s in m.solutions()} == {1, 2, 3, 4}


def test_a_model_without_variables_has_one_solution(each_backend):
    m = cp.Model()
    assert m.count(backend=each_backend) == len(list(m.solutions(backend=each_backend))) == 1
    assert m.solve(each_backend).status == "feasible"
    m.add(np.False_)
    assert m.count(backend=each_backend) == 0
    assert m.solve(each_backend).status == "infeasible"


def test_reading_a_result(m):
    x, y = m.variables
    result = m.solve(Scripted(Found([[4, 0]]), Finished(False, stats={"nodes": 3})))
    assert result[x > y] is True
    assert result[{"pair": (x, y + 1), "three": 3}] == {"pair": [4, 1], "three": 3}
    names = {"backend", "translate_s", "solve_s", "interrupted", "stopped", "nodes"}
    assert names == set(result.stats)
    copied, variable = pickle.loads(pickle.dumps((result, x)))
    assert copied[variable] == 4
    with pytest.raises(cp.ModelError, match="undefined"):
        result[x // y]
    with pytest.raises(cp.ModelError, match="after solving"):
        result[m.bool_var()]
    with pytest.raises(cp.ModelError, match="no solution"):
        m.solve(Scripted(Finished(True)))[x]
    with pytest.raises(AttributeError):
        result.status = cp.Status.OPTIMAL
    with pytest.raises(TypeError):
        result.stats["nodes"] = 0


def test_back_ends_are_found_by_name(m, monkeypatch):
    assert {"native", "cpsat", "constraint", "minizinc"} <= set(cp.backend_names())
    assert "native" in cp.available_backends()
    assert m.solve().stats["backend"] == "auto"
    monkeypatch.setenv("UNANIM_BACKEND", "nonesuch")
    with pytest.raises(cp.BackendError, match=r"'nonesuch'.*cpsat"):
        m.solve()
    assert m.solve("auto").status == "feasible"


def test_a_puzzle_does_not_pay_for_importing_the_searches_of_plans():
    script = """
import sys
import unanim as cp
m = cp.Model()
m.add(cp.all_different(m.int_vars(1, 8, 8)))
m.solve()
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "unanim.native.specialists.registry" in modules
    searches = (".fleets.search.", ".scheduling.population.", ".annealing.", ".booleans.blocks.")
    specialists = [name for name in modules if ".specialists." in name]
    assert [name for name in specialists if any(part in name for part in searches)] == []


def test_solving_needs_no_outside_solver_pandas_or_matplotlib():
    script = """
import sys
sys.modules.update(dict.fromkeys(["ortools", "highspy", "constraint", "minizinc"]))
sys.modules.update(dict.fromkeys(["pandas", "matplotlib"]))
import unanim as cp
assert not any(name.startswith("unanim.native") for name in sys.modules)
m = cp.Model()
m.maximize(m.int_var(0, 7))
print(m.solve().objective, cp.available_backends())
try:
    m.solve("cpsat")
except cp.BackendError as error:
    print(error)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert output.stdout.startswith("7 ['native']"), output.stderr
    assert "pip install" in output.stdout
