"""Linear systems, linear programs and mixed-integer programs."""

import itertools
import math
import random
import time
from fractions import Fraction

import numpy as np
import pytest

import unanim as cp
from tests.support import require_backend


@pytest.fixture(params=["native", "cpsat"])
def backend(request):
    return require_backend(request.param)


def test_a_system_is_solved_by_elimination_with_no_search():
    m = cp.Model()
    x, y = m.real_var(), m.real_var()
    m.add(x - y == -1, 3 * x + y == 9)
    r = m.solve(backend="native")
    assert (r[x], r[y]) == (2, 3)
    assert (r.stats["method"], r.stats["nodes"]) == ("elimination", 0)
    m.add(x + y == 6)
    assert m.solve(backend="native").status == "infeasible"


def test_elimination_is_exact_where_floats_fail():
    m = cp.Model()
    xs = m.real_vars(shape=14)
    hilbert = [[Fraction(1, row + column + 1) for column in range(14)] for row in range(14)]
    m.add(hilbert @ xs == [sum(row) for row in hilbert])
    assert m.solve(backend="native")[xs].tolist() == [1.0] * 14


def test_rounded_coefficients_are_no_contradiction(backend):
    m = cp.Model()
    x = m.real_var()
    m.add(x == 1 / 3, 3 * x == 1)
    assert m.solve(backend=backend)[x] == pytest.approx(1 / 3)


def test_a_large_system_matches_numpy(backend):
    rng = np.random.default_rng(0)
    rows, values = rng.normal(size=(60, 60)), rng.normal(size=60)
    m = cp.Model()
    xs = m.real_vars(shape=60)
    m.add(rows @ xs == values)
    assert m.solve(backend=backend)[xs] == pytest.approx(np.linalg.solve(rows, values), abs=1e-7)


def best_vertex(rows, cost, reach):
    """The least cost of `a * x + b * y <= c` in a square, exactly; None if that is empty."""
    rows = [*rows, (1, 0, reach), (-1, 0, reach), (0, 1, reach), (0, -1, reach)]
    costs = []
    for (a, b, c), (d, e, f) in itertools.combinations(rows, 2):
        if a * e != b * d:
            x, y = Fraction(c * e - b * f, a * e - b * d), Fraction(a * f - c * d, a * e - b * d)
            if all(p * x + q * y <= limit for p, q, limit in rows):
                costs.append(cost[0] * x + cost[1] * y)
    return min(costs, default=None)


@pytest.mark.parametrize("seed", range(60))
def test_programs_with_logic_match_their_vertices(seed, backend):
    """Each case of the integer and the disjunctions is a polygon, perhaps an endless one."""
    rng = random.Random(seed)
    m = cp.Model()
    x, y = m.real_var(), m.real_var()
    n = m.int_var(-1, seed % 3 - 1)
    row = lambda: [rng.randint(-4, 4) for _ in range(4)]  # noqa: E731
    clauses = [[row() for _ in range(rng.choice([1, 1, 2]))] for _ in range(rng.randint(3, 6))]
    m.add(cp.any(a * x + b * y + k * n <= c for a, b, k, c in clause) for clause in clauses)
    cost = row()
    m.minimize(cost[0] * x + cost[1] * y + cost[2] * n)

    def optimum(reach):
        costs = []
        for value, picked in itertools.product(n.domain, itertools.product(*clauses)):
            least = best_vertex([(a, b, c - k * value) for a, b, k, c in picked], cost, reach)
            costs += [] if least is None else [least + cost[2] * value]
        return min(costs, default=None)

    near, far = optimum(1000), optimum(2000)
    r = m.solve(backend=backend)
    if near is None or far < near:
        assert r.status == ("infeasible" if near is None else "unbounded")
        assert not r
    else:
        assert r.status == "optimal"
        assert r.objective == pytest.approx(float(near), abs=1e-6)


@pytest.mark.parametrize("seed", range(25))
def test_piecewise_functions_match_a_grid(seed, backend):
    """All corners lie on halves, so the optimum is on the grid."""
    rng = random.Random(seed)
    m = cp.Model()
    x, n = m.real_var(-3, 3), m.int_var(-1, 3)
    a, b = rng.randint(-4, 4) / 2, rng.randint(-4, 4) / 2
    pieces = [
        (abs(x - a), lambda x, n: abs(x - a)),
        (cp.max(x, b), lambda x, n: max(x, b)),
        (cp.min(x + n, -x, a), lambda x, n: min(x + n, -x, a)),
        (cp.if_then_else(n > 0, x, 1 - x), lambda x, n: x if n > 0 else 1 - x),
        (n * x, lambda x, n: n * x),
        (cp.element([x, a, -x, 2], n), lambda x, n: [x, a, -x, 2][n] if n >= 0 else math.nan),
    ]
    chosen = [(rng.choice([-2, -1, 1, 3]), *piece) for piece in rng.sample(pieces, 3)]
    m.maximize(cp.sum(weight * term for weight, term, _ in chosen))
    grid = itertools.product(np.arange(-3, 3.5, 0.5), n.domain)
    values = [sum(weight * value(*point) for weight, _, value in chosen) for point in grid]
    r = m.solve(backend=backend)
    assert (r.status, r.objective) == ("optimal", pytest.approx(np.nanmax(values), abs=1e-6))


def test_the_integer_part_keeps_its_globals(backend):
    m = cp.Model()
    queens, tour = m.int_vars(0, 5, 6), m.int_vars(0, 4, 5)
    m.add(cp.all_different(queens + step * np.arange(6)) for step in (-1, 0, 1))
    m.add(cp.circuit(tour), cp.table(tour[:2], [[2, 0], [3, 4]]), tour[2] % 2 == 0)
    solutions = [(s[queens], s[tour]) for s in m.solutions()]
    x = m.real_var()
    m.add(x >= 0.7 * queens[0] - 0.3 * tour[2], x >= 2 - queens[1] / 3 + tour[0])
    m.minimize(x)
    best = min(max(0.7 * q[0] - 0.3 * t[2], 2 - q[1] / 3 + t[0]) for q, t in solutions)
    r = m.solve(backend=backend)
    assert (r.status, r.objective) == ("optimal", pytest.approx(best))


def test_disjunctions_over_unbounded_times(backend):
    lengths, releases = [2.5, 1.25, 3.0, 0.5, 1.75], [0, 1, 0.5, 4, 2]
    m = cp.Model()
    start = m.real_vars(releases)
    end = start + lengths
    pairs = itertools.combinations(range(5), 2)
    m.add((end[i] <= start[j]) | (end[j] <= start[i]) for i, j in pairs)
    m.minimize(end.sum())

    def total(order):
        ends = itertools.accumulate(order, lambda t, j: max(t, releases[j]) + lengths[j], initial=0)
        return sum(ends)

    r = m.solve(backend=backend)
    best = min(map(total, itertools.permutations(range(5))))
    assert (r.status, r.objective) == ("optimal", pytest.approx(best))


def test_a_nearly_whole_switch_lets_nothing_through(backend):
    m = cp.Model()
    flow, is_open = m.real_var(0), m.bool_var()
    m.add(flow <= 1e8 * is_open, flow >= 5)
    m.minimize(100 * is_open + flow)
    r = m.solve(backend=backend)
    assert (r.status, r.objective) == ("optimal", pytest.approx(105))


def test_strict_comparisons_keep_a_margin(backend):
    m = cp.Model()
    x, y = m.real_vars(0, 1, 2)
    m.add(x != y, ~(x <= 0.5))
    m.minimize(x - y / 10 + abs(x - y))
    r = m.solve(backend=backend)
    assert 0.5 < r[x] < 0.50001
    assert r[x != y]
    m.add(x <= y, y <= x)
    assert m.solve(backend=backend).status == "infeasible"


def test_small_units_are_not_lost(backend):
    m = cp.Model()
    x = m.real_var(0, 1e9)
    m.add(1e-10 * x <= 3e-10)
    m.maximize(1e-9 * x)
    assert m.solve(backend=backend)[x] == pytest.approx(3)


def test_no_proof_is_claimed_for_wild_coefficients(backend):
    m = cp.Model()
    x, y = m.real_vars(0, 10, 2)
    m.add(1e11 * x + y <= 5)
    m.maximize(x + y)
    r = m.solve(backend=backend)
    assert (r.status, r.bound) == ("feasible", None)
    m.add(x + 1e-12 * y >= 0)
    with pytest.raises(cp.UnsupportedError, match="would lose the coefficient 1e-12"):
        m.solve(backend=backend)


def test_counting_needs_integers(backend):
    m = cp.Model()
    x, ns = m.real_var(0, 1, "x"), m.int_vars(0, 3, 3)
    m.add(ns[0] + x == ns[1] + 0.5)
    with pytest.raises(cp.ModelError, match="cannot be counted"):
        m.count(backend=backend)
    with pytest.raises(cp.ModelError, match="`x` is real"):
        m.count(on=x, backend=backend)
    assert m.count(on=ns, backend=backend) == 16
    listed = sorted(tuple(s[ns[:2]]) for s in m.solutions(on=ns[:2], backend=backend))
    assert listed == [(value, value) for value in range(4)]


def test_a_hard_program_stops_at_the_time_limit():
    weights = np.random.default_rng(0).integers(0, 100, (5, 40))
    m = cp.Model()
    take, miss = m.bool_vars(40), m.real_vars(0, None, 5)
    m.add(weights @ take + miss == weights.sum(1) // 2)
    m.minimize(miss.sum())
    started = time.monotonic()
    r = m.solve(time_limit=2.5)
    assert r.status == "feasible"
    assert r.bound < r.objective
    assert time.monotonic() - started < 30
