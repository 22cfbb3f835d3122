"""`cpsat+stock=true` is CP-SAT as it comes."""

import sys
from pathlib import Path

import pytest
from ortools.sat.python import cp_model_helper as sat
from typer.testing import CliRunner

import unanim as cp
from tests.backends.flat_cases import KINDS, accepted_cases, check_solve
from tests.backends.flat_oracle import brute_force
from unanim.backends.cpsat import CpSatBackend, solving
from unanim.cli.main import application
from unanim.harness.results.files import read_results

STOCK = {"stock": True}


@pytest.fixture
def calls(monkeypatch):
    """The model and the parameters of each call of the solver, as text."""
    made = []

    def search(model, parameters, reported, original=solving.Search):
        made.append((str(model), str(parameters)))
        return original(model, parameters, reported)

    monkeypatch.setattr(solving, "Search", search)
    return made


def permutation():
    m = cp.Model()
    m.add(cp.all_different(m.int_vars(0, 3, 4)))
    return m


def colouring():
    m = cp.Model()
    colours = m.int_vars(0, 4, 5)
    m.add(colours[v] != colours[v - 1] for v in range(5))
    m.minimize(colours.max())
    return m


@pytest.mark.parametrize("build", [permutation, colouring])
def test_there_is_one_call_with_default_parameters(calls, build):
    assert build().solve("cpsat", options=STOCK, workers=1, seed=3)
    expected = sat.SatParameters()
    expected.catch_sigint_signal, expected.num_workers, expected.random_seed = False, 1, 3
    expected.max_time_in_seconds = float("inf")
    assert [parameters for _, parameters in calls] == [str(expected)]


def test_constraints_keep_their_own_form(calls):
    m = cp.Model()
    x, demands = m.int_vars(0, 2, 3), m.int_vars(1, 2, 3)
    m.add(cp.element(demands, x[0]) == x[1], cp.cumulative(x, [1, 2, 1], demands, 3))
    m.add(cp.table(x, [[0, 1, 0], [1, 1, 2]], forbidden=True))
    assert m.count(backend="cpsat", options=STOCK) == m.count(backend="native")
    [(model, _)] = calls
    assert "element {" in model and "negated: true" in model and model.count("interval {") == 3


@pytest.mark.parametrize("kind", sorted(CpSatBackend.kinds & set(KINDS)))
def test_random_rows_agree_with_brute_force(kind):
    for _, flat in accepted_cases(backend := CpSatBackend(), kind, 5):
        check_solve(backend, flat, brute_force(flat), options=STOCK)


def test_guarded_parameters_may_be_set_only_with_it(calls):
    options = {"cp_model_probing_level": 1}
    assert permutation().solve("cpsat", options=STOCK | options)
    assert "cp_model_probing_level: 1" in calls[0][1]
    with pytest.raises(cp.ModelError, match="set by unanim"):
        permutation().solve("cpsat", options={"stock": False} | options)
    with pytest.raises(cp.ModelError, match="true or false"):
        permutation().solve("cpsat", options={"stock": "yes"})


ABORTING = """
import unanim as cp

def model(smallest):
    m = cp.Model()
    x, y = m.int_var(smallest, 2), m.int_var(0, 6)
    m.add(cp.argmin([x, x, y]) <= 1, x != y)
    m.minimize(y - x)
    return m
"""
SUITE = """
backends = ["cpsat+stock=true", "cpsat"]

[[family]]
model = "orders.py"
parameters = { smallest = [-1, 2] }
"""


def test_a_crash_costs_one_row_of_a_benchmark(tmp_path, monkeypatch):
    """On the first instance, OR-Tools 9.15 drops a constraint after probing, and then aborts."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    Path("orders.py").write_text(ABORTING)
    Path("suite.toml").write_text(SUITE)
    CliRunner().invoke(application(), "bench suite.toml --csv rows.csv", catch_exceptions=False)
    rows = read_results("rows.csv").rows
    assert [row.status for row in rows] == ["error", "optimal", "optimal", "optimal"]
    assert rows[0].backend == "cpsat+stock=true" and "crashed" in repr(rows[0])
