import random
from itertools import permutations

import numpy as np
import pytest

import unanim as cp
from tests.native.audit import audit
from tests.native.tours.cases import KINDS, flat_tour, matrix, shortest_by_subsets
from tests.support import require_backend
from unanim.native.settings import Settings
from unanim.native.specialists.tours.propagators import TourBound
from unanim.native.specialists.tours.specialist import find_tours
from unanim.native.workers.incumbent import Incumbent


def start(costs):
    model = cp.Model()
    successors = model.int_vars(0, len(costs) - 1, len(costs))
    model.add(cp.circuit(successors))
    legs = [cp.element(row, successor) for row, successor in zip(costs, successors, strict=True)]
    return model, successors, legs


def all_tours(size):
    orders = np.array([(0, *rest) for rest in permutations(range(1, size))])
    tours = np.empty_like(orders)
    np.put_along_axis(tours, orders, np.roll(orders, -1, axis=1), axis=1)
    return tours, np.argsort(orders, axis=1)


def add_side_constraints(model, successors, draw):
    """Adds a few, and returns what they mean for arrays of tours and of the cities' places."""
    size = len(successors)
    meanings = []
    for _ in range(draw.randint(1, 4)):
        a, b, c = draw.sample(range(1, size), 3)
        match draw.choice(["forbid", "force", "sum", "either", "before"]):
            case "forbid":
                heads = draw.sample(range(size), size // 2)
                model.add(successors[a] != head for head in heads)
                meanings.append(lambda t, p, a=a, heads=heads: ~np.isin(t[:, a], heads))
            case "force":
                model.add(successors[a] == b)
                meanings.append(lambda t, p, a=a, b=b: t[:, a] == b)
            case "sum":
                model.add(successors[a] + successors[b] <= c + 1)
                meanings.append(lambda t, p, a=a, b=b, c=c: t[:, a] + t[:, b] <= c + 1)
            case "either":
                model.add((successors[a] == b) | (successors[b] == c))
                meanings.append(lambda t, p, a=a, b=b, c=c: (t[:, a] == b) | (t[:, b] == c))
            case "before":
                places = model.int_vars(0, size, size)
                model.add(places[0] == size, places[successors[0]] == 1, places[a] < places[b])
                model.add(places[successors[city]] == places[city] + 1 for city in range(1, size))
                meanings.append(lambda t, p, a=a, b=b: p[:, a] < p[:, b])
    return lambda tours, places: np.all([meaning(tours, places) for meaning in meanings], axis=0)


@pytest.mark.parametrize("kind", KINDS)
def test_finds_the_shortest_tour(kind):
    for seed in range(4):
        costs = matrix(kind, 5 + 2 * seed + 1, seed)
        model, _, legs = start(costs)
        model.minimize(cp.sum(legs))
        result = model.solve(backend="native")
        assert (result.status, result.objective) == ("optimal", shortest_by_subsets(costs))


@pytest.mark.parametrize("learning", [None, False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_respects_side_constraints_and_other_terms(kind, learning):
    tours, places = all_tours(8)
    for seed in range(6):
        draw = random.Random(f"{kind} {seed}")
        costs = matrix(kind, 8, seed)
        model, successors, legs = start(costs)
        is_allowed = add_side_constraints(model, successors, draw)(tours, places)
        sign, extra = draw.choice([1, 1, 3, -1]), draw.choice([0, 0, 40, -25])
        model.minimize(sign * cp.sum(legs) + extra * abs(successors[1] - successors[2]))
        values = sign * costs[np.arange(8), tours].sum(axis=1)
        values = (values + extra * abs(tours[:, 1] - tours[:, 2]))[is_allowed]
        result = model.solve(backend="native", options={"learning": learning})
        expected = ("optimal", values.min()) if len(values) else ("infeasible", None)
        assert (result.status, result.objective) == expected, seed


@pytest.mark.parametrize("kind", ["plane", "clusters", "asymmetric", "skewed", "open"])
def test_agrees_with_cpsat_on_larger_tours(kind):
    require_backend("cpsat")
    for seed, size in enumerate([12, 17]):
        model, successors, legs = start(matrix(kind, size, seed))
        model.minimize(cp.sum(legs))
        model.add(successors[1] == 2, successors[3] + successors[4] >= size + 5)
        model.add((successors[5] == 6) | (successors[7] == 8))
        expected = model.solve(backend="cpsat", workers=1).objective
        for learning in (None, size > 14):
            result = model.solve(backend="native", options={"learning": learning})
            assert (result.status, result.objective) == ("optimal", expected)


def through_a_total(model, successors, costs, legs):
    total = model.int_var(0, 10**6)
    model.add(total == cp.sum(legs))
    model.minimize(total)


def through_a_bounded_total(model, successors, costs, legs):
    total = model.int_var(0, 10**6)
    model.add(total >= cp.sum(legs), cp.all_different(successors))
    model.minimize(total)


def through_a_variable_for_each_leg(model, successors, costs, legs):
    copies = model.int_vars(0, 2000, len(legs))
    model.add(copy == leg for copy, leg in zip(copies, legs, strict=True))
    model.minimize(copies.sum())


def by_indexing_the_matrix(model, successors, costs, legs):
    model.minimize(cp.array(costs)[np.arange(len(costs)), successors].sum())


def by_indexing_the_flat_matrix(model, successors, costs, legs):
    size = len(costs)
    flat = costs.ravel()
    model.minimize(sum(cp.element(flat, city * size + successors[city]) for city in range(size)))


def by_testing_each_arc(model, successors, costs, legs):
    model.minimize((costs * (successors[:, None] == np.arange(len(costs)))).sum())


@pytest.mark.parametrize(
    "add_objective",
    [
        through_a_total,
        through_a_bounded_total,
        through_a_variable_for_each_leg,
        by_indexing_the_matrix,
        by_indexing_the_flat_matrix,
        by_testing_each_arc,
    ],
)
def test_recognises_the_ways_to_write_a_length(add_objective):
    costs = matrix("clusters", 13, 0)
    model, successors, legs = start(costs)
    add_objective(model, successors, costs, legs)
    result = model.solve(backend="native")
    assert (result.status, result.objective) == ("optimal", shortest_by_subsets(costs))
    assert result.stats["nodes"] == 0


def test_reads_evenly_spaced_costs():
    costs = matrix("asymmetric", 12, 0)
    costs[3] = 5 * np.arange(12)
    costs[4] = 9
    model, _, legs = start(costs)
    model.minimize(cp.sum(legs))
    assert model.solve(backend="native").objective == shortest_by_subsets(costs)


@pytest.mark.parametrize(("spare", "status"), [(0, "feasible"), (-1, "infeasible")])
def test_decides_a_budget_without_search(spare, status):
    costs = matrix("clusters", 13, 1)
    model, _, legs = start(costs)
    model.add(cp.sum(legs) <= shortest_by_subsets(costs) + spare)
    result = model.solve(backend="native")
    assert (result.status, result.stats["nodes"]) == (status, 0)


def test_counts_all_tours_within_a_budget():
    costs = matrix("plane", 7, 0)
    lengths = costs[np.arange(7), all_tours(7)[0]].sum(axis=1)
    budget = int(np.sort(lengths)[40])
    model, _, legs = start(costs)
    model.add(cp.sum(legs) <= budget)
    assert model.count(backend="native") == (lengths <= budget).sum()


def test_a_graph_without_a_tour_is_infeasible():
    """Petersen's graph meets every subtour constraint."""
    model, successors, legs = start(matrix("plane", 10, 0))
    edges = [
        (a, b)
        for k in range(5)
        for a, b in [(k, (k + 1) % 5), (k, k + 5), (k + 5, (k + 2) % 5 + 5)]
    ]
    model.add(
        successors[a] != b
        for a, b in permutations(range(10), 2)
        if (a, b) not in edges and (b, a) not in edges
    )
    model.minimize(cp.sum(legs))
    assert model.solve(backend="native").status == "infeasible"


@pytest.mark.parametrize("kind", ["plane", "ties", "skewed", "open"])
def test_explanations_hold_for_every_short_tour(kind):
    size = 7
    tours = all_tours(size)[0]
    conflicts = 0
    for seed in range(3):
        costs = matrix(kind, size, seed)
        legs = costs[np.arange(size), tours]
        limit = int(np.sort(legs.sum(axis=1))[25]) + 1
        rows = np.hstack([tours, legs])[legs.sum(axis=1) < limit]

        def extend(builder, limit=limit):
            incumbent = Incumbent(builder.problem, builder.settings)
            incumbent.objective = limit
            (specialist,) = find_tours(builder.problem, Settings(learning=True))
            specialist.strengthen(builder, incumbent)
            (bound,) = [item for item in builder.engine.propagators if isinstance(item, TourBound)]
            bound.max_rest_ratio = 0.0

        solutions = [tuple(row) for row in rows.tolist()]
        conflicts += audit(flat_tour(costs), seed, extend, solutions, dives=24)
    assert conflicts > 10
