import random
from itertools import combinations, product

import pytest

import unanim as cp
from unanim.native.problem import AT_MOST, NOT_EQUAL, Linear, Problem
from unanim.native.settings import Settings
from unanim.native.specialists.colouring.specialist import find_colouring


def random_edges(choices, size, density):
    return [edge for edge in combinations(range(size), 2) if choices.random() < density]


def mycielski_edges(colours):
    size, edges = 2, [(0, 1)]
    for _ in range(colours - 2):
        edges += [(a + size, b) for edge in edges for a, b in (edge, edge[::-1])] + [
            (twin + size, 2 * size) for twin in range(size)
        ]
        size = 2 * size + 1
    return size, edges


def colouring(size, edges, colours):
    model = cp.Model()
    colour = model.int_vars(1, colours, size)
    model.add(colour[a] != colour[b] for a, b in edges)
    return model, colour


SIDE_RULES = {
    "none": lambda c: True,
    "forbidden value": lambda c: c[0] != 1,
    "fixed high": lambda c: c[1] == 4,
    "order": lambda c: c[0] > c[3],
    "sum": lambda c: c[0] + c[1] + c[2] >= 9,
    "either": lambda c: (c[2] == 3) | (c[4] == c[5]),
}


@pytest.mark.parametrize("learning", [None, False, True])
@pytest.mark.parametrize("rule", SIDE_RULES.values(), ids=SIDE_RULES)
def test_fewest_colours_match_brute_force(rule, learning):
    choices = random.Random(1)
    for _ in range(6):
        edges = random_edges(choices, 7, choices.choice([0.5, 0.7]))
        proper = [
            colours
            for colours in product(range(1, 5), repeat=7)
            if all(colours[a] != colours[b] for a, b in edges) and rule(colours)
        ]
        model, colour = colouring(7, edges, 4)
        model.add(rule(colour))
        options = {"learning": learning}
        assert model.count(backend="native", options=options) == len(proper)
        assert bool(model.solve(backend="native", options=options)) == bool(proper)
        model.minimize(cp.max(colour))
        assert model.solve(backend="native", options=options).objective == min(
            map(max, proper), default=None
        )


@pytest.mark.parametrize("seed", range(8))
def test_a_ceiling_variable_gives_the_same_optimum_as_cpsat(seed):
    pytest.importorskip("ortools")
    model, colour = colouring(18, random_edges(random.Random(seed), 18, 0.45), 9)
    used = model.int_var(0, 20)
    model.add(colour + 2 <= used)
    model.minimize(3 * used)
    assert model.solve(backend="native").objective == model.solve(backend="cpsat").objective


@pytest.mark.parametrize("colours", [4, 5, 6, 7])
def test_a_shuffled_mycielski_graph_is_proven_without_large_cliques(colours):
    size, edges = mycielski_edges(colours)
    names = random.Random(colours).sample(range(size), size)
    model, colour = colouring(size, [(names[a], names[b]) for a, b in edges], 10)
    model.minimize(cp.max(colour))
    result = model.solve(backend="native", time_limit=60)
    assert (result.status, result.objective) == ("optimal", colours)


def test_pairwise_pigeonhole_is_refuted_without_search():
    model, _ = colouring(14, list(combinations(range(14), 2)), 13)
    assert model.count(backend="native", time_limit=30) == 0
    assert model.solve(backend="native").stats["nodes"] == 0


@pytest.mark.parametrize(("others", "is_coloured"), [(100, True), (1100, False)])
def test_a_few_edges_among_many_other_rows_are_no_colouring(others, is_coloured):
    problem = Problem([0] * (6 + others), [9] * (6 + others))
    problem.linears += [
        Linear([*edge], [1, -1], NOT_EQUAL, 0) for edge in combinations(range(5), 2)
    ]
    problem.linears += [Linear([0, 6 + other], [1, 1], AT_MOST, 12) for other in range(others)]
    assert bool(find_colouring(problem, Settings())) == is_coloured


@pytest.mark.parametrize("size", [9, 16, 23])
def test_the_greedy_order_is_by_saturation_then_degree(size):
    edges = random_edges(random.Random(size), size, 0.5)
    problem = Problem([0] * size, [size] * size)
    problem.linears = [Linear(list(edge), [1, -1], NOT_EQUAL, 0) for edge in edges]
    (found,) = find_colouring(problem, Settings())
    neighbours = [list(each) for each in found.shape.graph.neighbours]
    colours = {}

    def around(vertex):
        return {colours[other] for other in neighbours[vertex] if other in colours}

    for vertex in found.order:
        waiting = [each for each in range(len(neighbours)) if each not in colours]
        assert vertex == max(waiting, key=lambda each: (len(around(each)), len(neighbours[each])))
        colours[vertex] = min(set(range(size)) - around(vertex))
    assert list(found.tabu.colours) == [colours[vertex] for vertex in range(len(neighbours))]
