"""Rows that the adapters add must change no answer."""

import random
from itertools import combinations, product

import pytest

import unanim as cp


@pytest.mark.parametrize("first_mark_up_to", [0, 2])
def test_gap_bounds_keep_every_ruler(each_backend, first_mark_up_to):
    def gaps(marks):
        return [later - earlier for earlier, later in combinations(marks, 2)]

    model = cp.Model()
    marks = model.int_vars(0, 9, 4)
    model.add(marks[0] <= first_mark_up_to, marks[:-1] < marks[1:])
    model.add(cp.all_different(gaps(marks.flat)))
    expected = [
        ruler
        for ruler in combinations(range(10), 4)
        if ruler[0] <= first_mark_up_to and len(set(gaps(ruler))) == 6
    ]
    assert sorted(found.values for found in model.solutions(backend=each_backend)) == expected


@pytest.mark.parametrize("seed", range(4))
def test_ordering_the_colours_keeps_the_optimum(each_backend, seed):
    choices = random.Random(seed)
    # Hubs around a five-cycle need more colours than any clique has vertices.
    edges = [(vertex, (vertex + 1) % 5) for vertex in range(5)]
    edges += [edge for edge in product(range(7), (5, 6)) if edge[0] < edge[1]]
    edges = [edge for edge in edges if choices.random() < 0.9]
    model = cp.Model()
    colour = model.int_vars(1, 7, 7)
    model.add(colour[a] != colour[b] for a, b in edges)
    model.minimize(cp.max(colour))
    fewest = min(
        max(colours)
        for colours in product(range(1, 6), repeat=7)
        if all(colours[a] != colours[b] for a, b in edges)
    )
    assert model.solve(backend=each_backend).objective == fewest


def test_a_graph_far_above_its_clique_is_still_coloured_best(each_backend):
    # The Grötzsch graph has no triangle and needs four colours.
    cycle = [(vertex, (vertex + 1) % 5) for vertex in range(5)]
    edges = cycle + [(a + 5, b) for edge in cycle for a, b in (edge, edge[::-1])]
    edges += [(twin, 10) for twin in range(5, 10)]
    model = cp.Model()
    colour = model.int_vars(1, 8, 11)
    model.add(colour[a] != colour[b] for a, b in edges)
    model.minimize(cp.max(colour))
    assert model.solve(backend=each_backend).objective == 4
