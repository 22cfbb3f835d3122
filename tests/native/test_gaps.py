import random
from itertools import combinations, product

import pytest

import unanim as cp


@pytest.mark.parametrize(("marks", "length"), [(4, 6), (5, 11), (6, 17), (7, 25), (8, 34)])
@pytest.mark.parametrize("declares_gaps", [False, True])
def test_golomb_rulers_have_the_published_lengths(marks, length, declares_gaps):
    model = cp.Model()
    at = model.int_vars(0, 80, marks)
    gaps = [at[j] - at[i] for i, j in combinations(range(marks), 2)]
    if declares_gaps:
        declared = model.int_vars(1, 80, len(gaps))
        model.add(declared == gaps)
        gaps = declared
    model.add(at[0] == 0, at[:-1] < at[1:], cp.all_different(gaps))
    model.minimize(at[-1])
    assert model.solve(backend="native").objective == length


@pytest.mark.parametrize(("order", "count"), [(5, 40), (6, 116), (7, 200)])
def test_costas_arrays_have_the_published_counts(order, count):
    model = cp.Model()
    column = model.int_vars(1, order, order)
    model.add(cp.all_different(column))
    model.add(cp.all_different(column[step:] - column[:-step]) for step in range(1, order))
    assert model.count(backend="native") == count


@pytest.mark.parametrize("seed", range(60))
def test_any_differences_match_brute_force(seed):
    choices = random.Random(seed)
    step = choices.choice([1, 1, 2, 23])
    domains = [
        [first + step * place for place in range(choices.choice([1, 5, 6, 7]))]
        for first in (choices.randint(-2, 2) + 2 * step * node for node in range(4))
    ]
    pairs = [pair[:: choices.choice([1, 1, 1, -1])] for pair in combinations(range(4), 2)]
    shifts = [choices.choice([0, 0, 0, 0, 1, -2]) for _ in pairs]
    is_ordered = choices.random() < 0.7
    limit = choices.randint(2, 9) * step

    def members(x):
        return [x[b] - x[a] + shift for (a, b), shift in zip(pairs, shifts, strict=True)] + [x[3]]

    model = cp.Model()
    nodes = [model.int_var(values=domain) for domain in domains]
    first_member = model.int_var(-limit, limit)
    model.add(first_member == members(nodes)[0])
    model.add(cp.all_different([first_member, *members(nodes)[1:]]))
    if is_ordered:
        model.add(nodes[place] < nodes[place + 1] for place in range(3))
    expected = {
        (*x, members(x)[0])
        for x in product(*domains)
        if len(set(members(x))) == 7
        and abs(members(x)[0]) <= limit
        and (not is_ordered or x[0] < x[1] < x[2] < x[3])
    }
    assert sorted(found.values for found in model.solutions(backend="native")) == sorted(expected)
    projected = [found[first_member] for found in model.solutions([first_member], backend="native")]
    assert sorted(projected) == sorted({solution[-1] for solution in expected})
