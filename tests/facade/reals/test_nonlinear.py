"""Non-linear constraints over real variables, on native."""

import math
import random

import numpy as np
import pytest

import unanim as cp


@pytest.mark.parametrize(
    ("low", "high", "equation", "root"),
    [
        (0, 2, lambda x: x * x == 2, math.sqrt(2)),
        (None, 0, lambda x: x**2 == 2, -math.sqrt(2)),
        (-5, 5, lambda x: x**3 - 2 * x == 5, 2.0945514815423265),
        (-9, 9, lambda x: cp.cos(x) == x, 0.7390851332151607),
        (0, 9, lambda x: x * cp.exp(x) == 1, 0.5671432904097838),
        (-3, 9, lambda x: cp.log(x) + cp.sqrt(x) == 1, 1),
        (-1, 9, lambda x: (1 / x == x - 1) & (x >= 0), (1 + math.sqrt(5)) / 2),
        (1, 9, lambda x: x**1.5 + x**-1 == 8.25, 4),
    ],
)
def test_roots_are_found_within_1e_9(low, high, equation, root):
    m = cp.Model()
    x = m.real_var(low, high)
    m.add(equation(x))
    assert m.solve(backend="native")[x] == pytest.approx(root, abs=1e-9)


@pytest.mark.parametrize(
    "constraint",
    [
        lambda x, y: (x**2 + y**2 <= 1) & (x + y >= 1.415),
        lambda x, y: x * x - 2 * x * y + y * y <= -0.1,
        lambda x, y: cp.sin(x) + cp.cos(x) >= 1.42,
        lambda x, y: (cp.sqrt(x) >= 0) & (x <= -0.1),
        lambda x, y: cp.exp(x) <= x + 0.99,
        lambda x, y: ~(cp.log(x) <= 2) & (x >= 0.1),
    ],
)
def test_infeasibility_is_proven(constraint):
    m = cp.Model()
    m.add(constraint(*m.real_vars(-2, 2, 2)))
    assert m.solve(time_limit=60).status == "infeasible"


def test_a_solution_that_only_touches_is_not_lost():
    m = cp.Model()
    x, y = m.real_vars(-2, 2, 2)
    m.add(x**2 + y**2 <= 0.25, 0.3 * x + 0.4 * y >= 0.25)
    r = m.solve(time_limit=60)
    assert (r[x], r[y]) == pytest.approx((0.3, 0.4), abs=1e-4)


def test_a_root_at_a_rounded_bound_is_found():
    m = cp.Model()
    x = m.real_var(2.5, 3)
    m.add(cp.sin(math.pi * x) == 0)
    assert m.solve()[x] == pytest.approx(3)


def test_an_undefined_comparison_is_false():
    m = cp.Model()
    x = m.real_var(-4, 4)
    m.add(~(cp.sqrt(x) <= 3))
    m.minimize(abs(x + 1))
    r = m.solve()
    assert (r.status, r[x]) == ("optimal", pytest.approx(-1))


def camel(m):
    x, y = m.real_var(-3, 3), m.real_var(-2, 2)
    return (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2


def rosenbrock(m):
    x, y = m.real_vars(-5, 5, 2)
    return 100 * (y - x**2) ** 2 + (1 - x) ** 2


def hock_schittkowski_71(m):
    x = m.real_vars(1, 5, 4)
    m.add(x[0] * x[1] * x[2] * x[3] >= 25, (x**2).sum() == 40)
    return x[0] * x[3] * x[:3].sum() + x[2]


def haverly_pooling(m):
    a, b, cx, cy, px, py = m.real_vars(0, 300, 6)
    sulphur = m.real_var(1, 3)
    m.add(
        a + b == px + py, 3 * a + b == sulphur * px + sulphur * py, px + cx <= 100, py + cy <= 200
    )
    m.add(sulphur * px + 2 * cx <= 2.5 * (px + cx), sulphur * py + 2 * cy <= 1.5 * (py + cy))
    return 6 * a + 16 * b + 10 * (cx + cy) - 9 * (px + cx) - 15 * (py + cy)


def can(m):
    radius, height = m.real_vars(0.1, 50, 2)
    m.add(math.pi * radius**2 * height >= 1000)
    return 2 * math.pi * radius * (radius + height)


def free_parabola(m):
    return (m.real_var() - 3) ** 2 + 1


@pytest.mark.parametrize(
    ("build", "optimum"),
    [
        (camel, -1.0316285),
        (rosenbrock, 0),
        (hock_schittkowski_71, 17.0140173),
        (haverly_pooling, -400),
        (can, 6 * math.pi * (500 / math.pi) ** (2 / 3)),
        (free_parabola, 1),
    ],
)
def test_published_optima_are_proven(build, optimum):
    m = cp.Model()
    m.minimize(build(m))
    r = m.solve(time_limit=100)
    assert (r.status, r.objective) == ("optimal", pytest.approx(optimum, rel=1e-6, abs=1e-6))


def test_least_squares_is_proven_at_once():
    rng = np.random.default_rng(0)
    rows, values = rng.normal(size=(30, 8)), rng.normal(size=30)
    m = cp.Model()
    xs = m.real_vars(-10, 10, 8)
    m.minimize(((rows @ xs - values) ** 2).sum())
    r = m.solve(time_limit=60)
    assert r.status == "optimal"
    assert r.stats["nodes"] < 5
    assert r[xs] == pytest.approx(np.linalg.lstsq(rows, values)[0], abs=1e-5)


def random_function(rng, depth):
    """A function of a library of functions, a real and an integer."""
    if not depth:
        a, b, c = (rng.randint(-3, 3) / 2 for _ in range(3))
        return lambda f, x, n: (a or 1) * x + b * n + c
    g, h = random_function(rng, depth - 1), random_function(rng, rng.randrange(depth))
    return rng.choice(
        [
            lambda f, x, n: g(f, x, n) * h(f, x, n),
            lambda f, x, n: g(f, x, n) ** 2 - h(f, x, n),
            lambda f, x, n: f.sin(g(f, x, n)) + h(f, x, n) / 4,
            lambda f, x, n: f.cos(g(f, x, n)) * n,
            lambda f, x, n: f.sqrt(g(f, x, n)) - h(f, x, n),
            lambda f, x, n: g(f, x, n) / (1 + h(f, x, n) ** 2),
            lambda f, x, n: f.log(1 + abs(g(f, x, n))),
            lambda f, x, n: f.exp(-abs(g(f, x, n))),
        ]
    )


@pytest.mark.parametrize("seed", range(25))
def test_no_point_of_a_grid_refutes_a_proof(seed):
    rng = random.Random(seed)
    cost, limit = random_function(rng, 2), random_function(rng, 1)
    m = cp.Model()
    x, n = m.real_var(-2, 2), m.int_var(-1, 2)
    m.add(~(limit(cp, x, n) >= 0.3) if seed % 2 else limit(cp, x, n) <= -0.3)
    m.minimize(cost(cp, x, n))
    xs, ns = np.meshgrid(np.linspace(-2, 2, 4001), n.domain)
    with np.errstate(all="ignore"):
        limits, costs = limit(np, xs, ns), cost(np, xs, ns)
    costs = costs[(~(limits >= 0.29999) if seed % 2 else limits <= -0.3) & np.isfinite(costs)]
    r = m.solve(time_limit=20)
    assert r.status == ("optimal" if costs.size else "infeasible")
    if r:
        assert costs.min() - 0.1 <= r.objective <= costs.min() + 1e-5


def test_an_endless_range_is_refused():
    m = cp.Model()
    x, y = m.real_var(0, name="x"), m.real_var(0, 1)
    m.maximize(x * y)
    with pytest.raises(cp.UnsupportedError, match="'x' is in a non-linear term"):
        m.solve()


def test_a_pole_is_no_optimum():
    m = cp.Model()
    m.maximize(1 / m.real_var(0, 1))
    assert m.solve(time_limit=20).status == "feasible"
