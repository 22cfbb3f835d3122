import random

import numpy as np
import pytest
from librt.vecs import vec
from mypy_extensions import i64

from tests.native.tours.cases import KINDS, flat_tour, matrix, shortest_by_subsets
from unanim.backends.native import problem_of
from unanim.native.problem import AT_MOST, Linear
from unanim.native.settings import Settings
from unanim.native.specialists.tours.bounds.separation import Separator
from unanim.native.specialists.tours.bounds.support import ONE, Support
from unanim.native.specialists.tours.specialist import find_tours
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent


def support_of(size, weights):
    support = Support(size, vec[i64](range(size)), len(weights))
    for (tail, head), weight in weights:
        support.add(tail, head, round(weight * ONE))
    return support


def crossings(cut, weights):
    sets = [set(nodes) for nodes in cut.sets]
    return sum(w for (a, b), w in weights for nodes in sets if (a in nodes) != (b in nodes))


def test_finds_a_subtour_exactly_when_there_is_one():
    outcomes = set()
    for seed in range(150):
        draw = random.Random(seed)
        weights = []
        for _ in range(4):
            order = list(range(9))
            for _ in range(draw.randint(0, 2)):
                first, last = sorted(draw.sample(range(10), 2))
                order[first:last] = reversed(order[first:last])
            split = draw.choice([0, 0, 3, 4])
            for cycle in (order[:split], order[split:]):
                weights += [((node, cycle[place - 1]), 0.25) for place, node in enumerate(cycle)]
        lightest = min(
            sum(w for (a, b), w in weights if (mask >> a ^ mask >> b) & 1) for mask in range(1, 256)
        )
        cuts = Separator(9, Random(seed)).subtours(support_of(9, weights))
        assert bool(cuts) == (lightest < 2), seed
        assert all(0 < len(cut.sets[0]) < 9 and crossings(cut, weights) < 2 for cut in cuts)
        outcomes.add(bool(cuts))
    assert outcomes == {False, True}


def test_finds_the_comb_of_two_triangles_joined_by_paths():
    triangles = [((a + k, a + (k + 1) % 3), 0.5) for a in (0, 6) for k in range(3)]
    weights = triangles + [((node, node + 3), 1.0) for node in range(6)]
    cuts = Separator(9, Random(0)).combs(support_of(9, weights), 1)
    assert cuts
    assert all((cut.limit, crossings(cut, weights)) == (10, 9) for cut in cuts)


@pytest.mark.parametrize("kind", KINDS)
def test_the_bound_is_safe_and_close(kind):
    for seed in range(3):
        costs = matrix(kind, 12, seed)
        problem = problem_of(flat_tour(costs))
        incumbent = Incumbent(problem, Settings())
        (specialist,) = find_tours(problem, Settings())
        while specialist.is_relaxing:
            specialist.step(incumbent, 1)
        shortest = shortest_by_subsets(costs)
        bound = specialist.arcs.objective_bound(specialist.least_length)
        assert shortest - abs(shortest) // 20 <= bound <= shortest


@pytest.mark.parametrize("kind", ["plane", "asymmetric", "open"])
def test_local_search_keeps_a_tour_and_knows_its_length(kind):
    costs = matrix(kind, 13, 0)
    (specialist,) = find_tours(problem_of(flat_tour(costs)), Settings())
    search, graph = specialist.heuristic.search, specialist.graph
    for _ in range(100):
        before = search.length
        search.kick()
        search.descend()
        if search.length > before:
            search.undo_kick(before)
        assert sorted(search.ring.order) == list(range(graph.size))
        assert search.length == graph.length(search.ring.order)
    tours = [list(graph.successors(search.best, backward)) for backward in (False, True)]
    assert {costs[np.arange(13), tour].sum() for tour in tours if tour} == {
        shortest_by_subsets(costs)
    }


def test_the_opening_finds_a_tour_when_the_shortest_is_refused():
    costs = matrix("plane", 12, 0)
    shortest = shortest_by_subsets(costs)
    problem = problem_of(flat_tour(costs))
    problem.linears.append(Linear(list(range(12, 24)), [-1] * 12, AT_MOST, -shortest * 6 // 5))
    incumbent = Incumbent(problem, Settings())
    (specialist,) = find_tours(problem, Settings())
    while specialist.is_opening:
        specialist.step(incumbent, 10_000)
    assert incumbent.solution is not None
    assert incumbent.objective >= shortest * 1.2
