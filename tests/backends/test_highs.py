"""What is particular to HiGHS: its ranges, its relaxed flows, hints and options."""

import itertools
import operator
import random
import subprocess
import sys
from collections import deque

import numpy as np
import pytest

import unanim as cp
from tests.backends import flat_problems
from unanim.backend import Request
from unanim.backends.reals import runner
from unanim.backends.reals.adapters import by_highs
from unanim.backends.reals.program import Program
from unanim.benchmarks.programs import tuned
from unanim.support.clock import Clock


@pytest.mark.parametrize("order", [("highs", "cpsat"), ("cpsat", "highs")])
def test_it_shares_a_process_with_or_tools(order):
    code = (
        "import unanim as cp\n"
        "m = cp.Model(); x = m.int_vars(0, 9, 2); m.add(x @ [3, 5] <= 22); m.maximize(x @ [4, 7])\n"
        f"print(*(m.solve(name).objective for name in {order}))"
    )
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ended.stdout, ended.stderr) == ("30 30\n", "")


@pytest.mark.parametrize("seed", range(40))
def test_flows_that_do_not_come_out_whole_are_solved_as_integers(seed):
    """Sums of pairs around odd cycles have their relaxed optima on halves."""
    draw = random.Random(seed)
    m = cp.Model()
    flow, is_open = m.int_vars(0, 3, 5), m.bool_vars(2)
    for first, second in draw.sample(list(itertools.combinations(range(5), 2)), 7):
        total = flow[first] + flow[second] - 2 * is_open[draw.randrange(2)]
        m.add(total == 3 if draw.random() < 0.25 else total <= draw.choice([1, 3]))
    m.maximize(flow @ [draw.randint(2, 4) for _ in range(5)] - is_open @ [5, 7])
    found, truth = m.solve("highs"), m.copy().solve("native")
    assert (found.status, found.objective) == (truth.status, truth.objective)


def test_beyond_its_range_it_gives_solutions_but_no_proof():
    m = cp.Model()
    x = m.int_vars(0, 9, 2)
    m.add(x @ [30_000_001, 50_000_000] <= 220_000_000)
    m.maximize(x @ [4, 7])
    r = m.solve("highs")
    assert (r.status, r.bound) == ("feasible", None)
    assert "coefficient" in r.stats["unproven"]
    m.add(m.int_var(0, 2**60) >= x[0])
    with pytest.raises(cp.UnsupportedError, match="only within"):
        m.solve("highs")


@pytest.mark.parametrize("as_two_rows", [False, True])
def test_large_terms_in_equations_avoid_the_faulty_presolve(as_two_rows):
    m = cp.Model()
    x = m.int_vars([0, -1, -1, 0], 1)
    m.add(x @ [16489, -15187, 0, -27630] <= 4046)
    for weights, value in [
        ([-30179, 1, 0, 0], -30180),
        ([8, -9, 0, 1], 18),
        ([1977, 0, 54462, 68158], 70135),
        ([1206, -68157, -9, -3], 69360),
    ]:
        total = x @ weights
        m.add([total <= value, total >= value] if as_two_rows else total == value)
    m.minimize(x.sum())
    r = m.solve("highs", options={"presolve": "on"})
    assert (r.status, r.objective) == ("optimal", 1)


@pytest.mark.parametrize(("most", "relation"), [(900_000, operator.le), (1_000, operator.eq)])
def test_modest_numbers_with_a_huge_product_give_no_proof(most, relation):
    m = cp.Model()
    x = m.int_vars(0, most, 2)
    m.add(relation(x @ [76_945, -76_948], -30))
    m.maximize(x @ [2, -1])
    r = m.solve("highs")
    assert (r.status, r.bound) == ("feasible", None)


def test_huge_costs_leave_a_bound_just_short_of_the_optimum():
    m = cp.Model()
    x = m.bool_vars(3)
    m.add(x.sum() == 2)
    m.minimize(x @ [10**13 + 2, 10**13 + 1, 10**13])
    r = m.solve("highs")
    assert r.status == "feasible"
    assert 2e13 * (1 - 1e-7) < r.bound <= 2 * 10**13 + 1 <= r.objective


def test_a_wide_product_is_refused():
    m = cp.Model()
    x, y = m.int_vars(0, 2**21, 2)
    m.add(x * y == 2**30 + 1)
    with pytest.raises(cp.UnsupportedError, match="not linear"):
        m.solve("highs")


@pytest.mark.parametrize("real", [False, True])
def test_a_partial_hint_is_completed_to_the_first_solution(real):
    m = cp.Model()
    take = m.bool_vars(6)
    spare = m.real_var(0, 30) if real else m.int_var(0, 30)
    m.add(take @ [3, 4, 5, 6, 7, 8] + spare == 20)
    m.minimize(spare)
    first, *_, last = m.improving("highs", hint={take: [1, 0, 0, 0, 0, 1]})
    assert (first.objective, last.objective) == (9, 0)
    assert m.solve("highs", hint={take: [1] * 6}).objective == 0


def test_a_running_search_takes_in_a_later_hint():
    flat, draw = flat_problems.endless_sums(), random.Random(1)
    hidden = dict(enumerate(draw.choices([0, 1], k=40)))
    table = flat.linears
    for row, (first, end) in enumerate(itertools.pairwise(table.starts)):
        terms = zip(table.variables[first:end], table.coefficients[first:end], strict=True)
        table.bounds[row] = sum(hidden.get(variable, 0) * weight for variable, weight in terms)
    clock, hints = Clock(None), deque()
    program = Program(flat, clock)
    events = by_highs(program, (program.lower, program.upper), clock, Request(), hints)
    next(events)
    hints.append(hidden)
    *_, finished = events
    assert (finished.exhausted, finished.bound) == (True, 0)


def test_a_long_run_streams_from_another_process_and_agrees(monkeypatch):
    model = tuned.lots(items=4, weeks=8).build().model
    optimum = model.copy().solve("cpsat").objective
    monkeypatch.setattr(runner, "_SMALL_MATRIX", 0)
    stream = model.improving("highs")
    objectives = [each.objective for each in stream]
    assert len(objectives) > 1 and objectives == sorted(set(objectives), reverse=True)
    assert (stream.result.status, objectives[-1]) == ("optimal", optimum)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mip_rel_gap": 0.1}, "use `gap=`"),
        ({"mip_feasibility_tolerance": 0.1}, "proofs depend on it"),
        ({"presolve": "sometimes"}, "no value of"),
        ({"mip_max_nodes": [3]}, "no value of"),
    ],
)
def test_bad_options_are_named(options, message):
    m = cp.Model()
    m.maximize(m.int_var(0, 3))
    with pytest.raises(cp.ModelError, match=message):
        m.solve("highs", options=options)


def test_a_limit_on_nodes_ends_the_search_without_a_proof():
    weights = np.random.default_rng(0).integers(1, 100, (5, 40))
    m = cp.Model()
    take = m.bool_vars(40)
    m.add(weights @ take <= weights.sum(1) // 2)
    m.maximize((weights @ take).sum())
    r = m.solve("highs", options={"mip_max_nodes": 1, "mip_heuristic_run_rens": False})
    assert r.status == "feasible" and r.objective < r.bound
