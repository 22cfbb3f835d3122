import pytest

import unanim as cp
from tests.backends import flat_problems
from tests.backends.flat_cases import Builder, check_solve, installed, run
from tests.backends.flat_oracle import brute_force
from unanim.backends.cpsat import CpSatBackend, solving
from unanim.benchmarks.programs import tuned
from unanim.errors import ModelError, UnsupportedError
from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL
from unanim.harness import oracle


@pytest.fixture
def cpsat():
    return installed(CpSatBackend)


def test_large_coefficients_avoid_the_faulty_presolve_step(cpsat):
    builder = Builder()
    guard, *items = builder.variables(0, 1, 6)
    builder.linear(dict.fromkeys([guard, *items[:2]], 1), AT_MOST, 1)
    weights = [1700000007, 1900000003, 800000007, 600000001, 1800000003]
    builder.linear(dict(zip(items, weights, strict=True)), AT_MOST, 4200000000, ~guard)
    builder.minimize(dict(enumerate([3, -1, -5, -1, -5, -2])))
    assert run(cpsat, builder.flat)[1].bound == -11


def test_objective_beyond_float_precision_is_exact(cpsat):
    builder = Builder()
    items = builder.variables(0, 1, 10)
    builder.linear({v: 3 + v * 7 % 11 for v in items}, AT_MOST, 30)
    builder.minimize({v: -(2**57) - v * 13 % 17 for v in items})
    check_solve(cpsat, builder.flat, brute_force(builder.flat))


def test_domains_that_overflow_together_are_refused(cpsat):
    builder = Builder()
    builder.variables(-(2**61), 2**61, 5)
    with pytest.raises(UnsupportedError, match="too large for CP-SAT"):
        run(cpsat, builder.flat)


@pytest.mark.parametrize(("relation", "solvable"), [(AT_MOST, True), (EQUAL, False)])
def test_bound_beyond_64_bits(cpsat, relation, solvable):
    builder = Builder()
    builder.linear({builder.variable(0, 5): 1}, relation, 2**70)
    assert bool(run(cpsat, builder.flat)[0]) == solvable


def test_colouring_is_finished_from_above_when_the_attempt_from_below_gives_up(cpsat, monkeypatch):
    monkeypatch.setattr("unanim.backends.cpsat.parameters.ATTEMPT_CONFLICTS", 1)
    builder = Builder()
    vertices, largest = builder.variables(0, 10, 11), builder.variable(0, 10)
    # Grötzsch's graph has no triangle but needs four colours.
    for v in range(5):
        following = (v + 1) % 5
        for a, b in [(v, following), (v, following + 5), (v + 5, following), (v + 5, 10)]:
            builder.linear({a: 1, b: -1}, NOT_EQUAL, 0)
    builder.row("maximum", variables=vertices, offsets=[0] * 11, result=largest)
    builder.minimize({largest: 1})
    found, finished = run(cpsat, builder.flat)
    assert (found[-1][largest], finished.exhausted) == (3, True)


def test_full_search_takes_over_when_the_dive_gives_up(cpsat, monkeypatch):
    monkeypatch.setattr("unanim.backends.cpsat.parameters.DIVE_CONFLICTS", 0)
    model = cp.Model()
    seats = model.bool_vars((6, 5))
    model.add(seats.sum(axis=0) <= 1, seats[1:].sum(axis=1) >= 1)
    assert model.solve(backend=cpsat).status == "feasible"
    model.add(seats[0].sum() >= 1)
    assert model.solve(backend=cpsat).status == "infeasible"


def test_options_reach_the_solver_and_do_not_leak(cpsat):
    flat = flat_problems.golomb(6)
    options = {"stop_after_first_solution": True, "search_branching": "PORTFOLIO_SEARCH"}
    found, finished = run(cpsat, flat, options=options)
    assert (len(found), finished.exhausted) == (1, False)
    assert run(cpsat, flat)[1].bound == 17


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"relative_gap_limit": 0.5}, "set by unanim"),
        ({"search_branching": "SIDEWAYS"}, "no value"),
        ({"linearization_level": "high"}, "no value"),
    ],
)
def test_bad_options_are_refused(cpsat, options, message):
    with pytest.raises(ModelError, match=message):
        run(cpsat, flat_problems.queens(4), options=options)


def test_sums_with_forbidden_values_keep_their_optimum(cpsat):
    model = cp.Model()
    a, b, c = model.bool_vars(3).flat
    x, y = model.int_var(3, 4), model.int_var(0, 1)
    model.add(2 * a - b + c + 1 != x, 2 * y + 1 != x)
    model.maximize(c + y - 4 * b)
    assert model.solve(backend=cpsat).objective == 2


def test_a_minimum_keeps_the_operand_that_it_shows_to_be_larger(cpsat):
    model = cp.Model()
    x, y = model.int_var(-1, 2), model.int_var(0, 6)
    model.add(cp.argmin([x, x, y]) <= 1, x != y)
    model.minimize(y - x)
    assert model.solve(backend=cpsat, workers=1).objective == 1


def test_a_disjunction_keeps_the_order_that_it_implies(cpsat):
    model = cp.Model()
    x, y, z = model.int_var(1, 6), model.int_var(0, 4), model.int_var(-1, 3)
    model.add((y <= x) | (cp.max([y, z, x]) == 1), x != y, abs(z - y) != x - 1)
    model.minimize(x - z - 2 * y)
    assert model.solve(backend=cpsat, workers=1).objective == -6


@pytest.mark.parametrize(
    "tie",
    [
        lambda x, i: cp.element([x, x, x, x], i) == x - 1,
        lambda x, i: cp.element([x, x, x, i], i) == 2 * x,
        lambda x, i: cp.element([x, x, -i, x], i) == 1 - 2 * x,
        lambda x, i: cp.element([x, x, -i - 1, 2 * i], i) == x - 2,
        lambda x, i: cp.element([3, x, 0, 1], i) == x - 1,
        lambda x, i: cp.element([x, x, 3 * x, x], i) * -2 == x - 1,
    ],
)
@pytest.mark.parametrize(("low", "high"), [(1, 5), (0, 3), (0, 2), (-3, 1), (-1, 1)])
def test_an_element_tied_to_its_own_entry_is_kept(cpsat, tie, low, high):
    model = cp.Model()
    x, i = model.int_var(low, high), model.int_var(0, 3)
    model.add(tie(x, i))
    solutions = oracle.brute_force(model)
    assert model.count(backend=cpsat) == len(solutions)
    model.minimize(2 * i - x)
    best = min((2 * index - value for value, index in solutions), default=None)
    assert model.solve(backend=cpsat, workers=1).objective == best


def test_forbidden_rows_that_presolve_makes_impossible_forbid_nothing_else(cpsat):
    model = cp.Model()
    x, y = model.int_var(-1, 2), model.int_var(-3, -1)
    model.add(cp.any([(x == a) & (y == b) for a, b in [(0, -3), (1, -2), (0, -1)]]))
    model.add(cp.table([x], [[2], [-1]], forbidden=True))
    model.minimize(y)
    assert model.solve(backend=cpsat, workers=1).objective == -3


def wide_product(model):
    return model.int_var(2, 6) * model.int_var(-(2**31), 1 - 2**31) <= -(2**33)


def wide_holes(model):
    return model.int_var(values=[1, 2**35, 2**36]) >= model.int_var(0, 3)


def wide_coefficient(model):
    return model.int_var(0, 2**36) != 22906492243 * model.int_var(-2, 3)


@pytest.mark.parametrize(
    ("constraint", "cause"),
    [(wide_product, "a product"), (wide_holes, "holes"), (wide_coefficient, "coefficient")],
)
def test_wide_variables_are_refused_where_it_would_lose_solutions(cpsat, constraint, cause):
    model = cp.Model()
    model.add(constraint(model))
    with pytest.raises(UnsupportedError, match=f"wrong answers if .*{cause}"):
        model.solve(backend=cpsat)
    assert model.solve()


def test_an_objective_whose_decomposition_overflows_is_unsupported_not_mistaken(cpsat):
    model = cp.Model()
    divisor = model.int_var(values=[-4, 2**24])
    model.minimize(2**53 // divisor)
    with pytest.raises(UnsupportedError, match=r"2\*\*62.*in the objective"):
        model.solve(backend=cpsat)
    assert model.solve().objective == -(2**51)


def test_wide_times_in_a_plain_schedule_are_solved(cpsat):
    model = cp.Model()
    starts = model.int_vars(10**12, 2 * 10**12, 3)
    model.add(cp.no_overlap(starts, [10**10, 2 * 10**10, 7]))
    model.minimize(cp.max(starts))
    assert model.solve(backend=cpsat).objective == 10**12 + 10**10 + 7


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("latest_start", [0, 2])
def test_a_task_that_ends_last_may_start_before_an_absent_one(cpsat, workers, latest_start):
    model = cp.Model()
    start, length = model.int_var(0, latest_start), model.int_var(1, 3)
    other, *extras = model.int_vars(0, 1, 4)
    model.add(start + length == 3, cp.no_overlap([start, 1], [length, other]))
    model.maximize(2 * length + other + cp.sum(extras))
    assert model.solve(backend=cpsat, workers=workers).objective == 9
    assert model.count(backend=cpsat) == len(oracle.brute_force(model))


def test_varying_demands_under_a_varying_capacity_keep_all_solutions(cpsat):
    model = cp.Model()
    starts = [model.int_var(0, 4), model.int_var(1, 3), model.int_var(1, 4)]
    tables = [(2, 1, 3), (2, 4), (1, 1, 4)]
    demands = [cp.element(table, model.int_var(0, len(table) - 1)) for table in tables]
    model.add(cp.cumulative(starts, [1, 2, 3], demands, model.int_var(2, 6)))
    assert model.count(backend=cpsat) == len(oracle.brute_force(model))


@pytest.mark.parametrize("crew", [5, 40])
def test_demands_that_share_a_crew_keep_all_solutions(cpsat, crew):
    model = cp.Model()
    first, second, size = model.int_var(1, 4), model.int_var(1, 4), model.int_var(2, crew)
    model.add(cp.cumulative([first, second, 0], [first, 1, 9], [2, size, crew - size], crew))
    assert model.count(backend=cpsat) == len(oracle.brute_force(model))


@pytest.mark.parametrize("is_alone", [False, True])
def test_the_dive_refutes_nothing(cpsat, monkeypatch, is_alone):
    if is_alone:
        monkeypatch.setattr(
            "unanim.backends.cpsat.solving._attempt_first",
            lambda proto, attempt, _, *rest: solving._search(proto, attempt, *rest),
        )
    model = cp.Model()
    x, y = model.int_var(-1, 3), model.int_var(0, 1)
    model.add(cp.subcircuit([0, x, x, 0]) >= 0, 2 * cp.element((0, 1), x) > y)
    assert model.solve(cpsat)[x] == 1


def test_lot_sizing_is_proven_within_little_work(cpsat):
    """Without a relaxation of its big-M rows, a gap of 9% is left after three times this work."""
    model = tuned.lots(items=5, weeks=12, seed=3).build().model
    r = model.solve(cpsat, workers=1, options={"max_deterministic_time": 0.5})
    assert (r.status, r.objective) == ("optimal", 19191)
