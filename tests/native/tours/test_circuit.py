import random

import pytest

from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.solving.enumerator import Enumerator
from unanim.native.solving.optimiser import Optimiser


def graph_problem(kind, heads):
    problem = Problem([min(row) for row in heads], [max(row) for row in heads])
    problem.values = {node: sorted(row) for node, row in enumerate(heads)}
    problem.add(kind, successors=list(range(len(heads))))
    return problem


def permutations_within(heads, chosen=()):
    if len(chosen) == len(heads):
        yield chosen
        return
    for head in heads[len(chosen)] - set(chosen):
        yield from permutations_within(heads, (*chosen, head))


def is_tour(successors, may_skip):
    visited = [node for node, head in enumerate(successors) if head != node or not may_skip]
    path = visited[:1]
    while path and successors[path[-1]] != path[0]:
        path.append(successors[path[-1]])
    return len(path) == len(visited)


def sparse_graph(seed, may_skip):
    """A few permutations laid over one another, so that there are many subtours to refuse."""
    draw = random.Random(seed)
    size = draw.randint(6, 11)
    layers = [draw.sample(range(size), size) for _ in range(3)]
    heads = [set(column) for column in zip(*layers, strict=True)]
    for node in range(size):
        if may_skip and draw.random() < seed % 5 / 4:
            heads[node].add(node)
    return heads


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize("kind", ["circuit", "subcircuit"])
def test_finds_every_tour_of_a_sparse_graph(kind, learning):
    may_skip = kind == "subcircuit"
    total = 0
    for seed in range(120):
        heads = sparse_graph(seed, may_skip)
        expected = [tour for tour in permutations_within(heads) if is_tour(tour, may_skip)]
        problem = graph_problem(kind, heads)
        enumerator = Enumerator(problem, Settings(learning), list(range(len(heads))))
        found = []
        while not enumerator.is_exhausted:
            found += map(tuple, enumerator.advance(True))
        assert sorted(found) == sorted(expected), seed
        total += len(found)
    assert total > 200


@pytest.mark.parametrize("learning", [False, True])
def test_sees_without_search_that_two_cliques_cannot_share_one_node(learning):
    left, right = set(range(7)), set(range(6, 13))
    heads = [left] * 6 + [left | right] + [right] * 6
    optimiser = Optimiser(graph_problem("circuit", heads), Settings(learning))
    assert optimiser.improve() is None
    assert optimiser.statistics.nodes < 20


@pytest.mark.parametrize("learning", [False, True])
def test_finds_a_knights_tour(learning):
    squares = [(row, column) for row in range(8) for column in range(8)]
    heads = [
        {place for place, (r, c) in enumerate(squares) if abs((r - row) * (c - column)) == 2}
        for row, column in squares
    ]
    tour = Optimiser(graph_problem("circuit", heads), Settings(learning)).improve()
    assert is_tour(tour, False)
    assert all(head in heads[node] for node, head in enumerate(tour))
