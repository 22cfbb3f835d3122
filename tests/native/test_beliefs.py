from itertools import permutations
from random import Random

import pytest

import unanim as cp
from unanim.models import sudoku
from unanim.native.problem import AT_MOST, EQUAL, Linear, Problem
from unanim.native.settings import SLICE, Settings
from unanim.native.specialists.covers.worker import BeliefSearch
from unanim.native.workers.incumbent import Incumbent

SIDE = 4
CELLS = range(SIDE * SIDE)
LINES = [
    *(CELLS[row * SIDE : (row + 1) * SIDE] for row in range(SIDE)),
    *(CELLS[column::SIDE] for column in range(SIDE)),
]


def latin_squares(rows=()):
    if len(rows) == SIDE:
        yield sum(rows, ())
        return
    for row in permutations(range(SIDE)):
        if all(a != b for earlier in rows for a, b in zip(earlier, row, strict=True)):
            yield from latin_squares((*rows, row))


SQUARES = list(latin_squares())


def guided(problem, seed=0):
    """What the worker finds alone; None if it proves that there is nothing."""
    incumbent = Incumbent(problem, Settings(seed=seed))
    worker = BeliefSearch()
    while not incumbent.is_proven():
        assert not worker.is_retired, "it retired"
        worker.step(incumbent, SLICE)
    return incumbent.solution


def random_domains(random):
    return [sorted(random.sample(range(SIDE), random.choice([2, 3, 3]))) for _ in CELLS]


def squares_within(domains):
    return [square for square in SQUARES if all(square[cell] in domains[cell] for cell in CELLS)]


def test_integer_squares_with_shifts_and_a_side_constraint_agree_with_brute_force():
    outcomes = set()
    for seed in range(80):
        random = Random(seed)
        domains, shifts = random_domains(random), [random.randint(-3, 3) for _ in CELLS]
        problem = Problem([-shift for shift in shifts], [SIDE - 1 - shift for shift in shifts])
        problem.values = {cell: [v - shifts[cell] for v in domains[cell]] for cell in CELLS}
        for line in LINES:
            offsets = [shifts[cell] for cell in line]
            problem.add("all_different", variables=list(line), offsets=offsets, strength="value")
        problem.linears.append(Linear([0, 5], [1, 1], AT_MOST, 3 - shifts[0] - shifts[5]))
        expected = [square for square in squares_within(domains) if square[0] + square[5] <= 3]
        found = guided(problem, seed)
        if expected:
            assert tuple(found[cell] + shifts[cell] for cell in CELLS) in expected
        else:
            assert found is None
        outcomes.add(bool(expected))
    assert outcomes == {True, False}


def test_boolean_squares_agree_with_brute_force():
    outcomes = set()
    for seed in range(80):
        domains = random_domains(Random(seed))
        upper = [int(value in domain) for domain in domains for value in range(SIDE)]
        problem = Problem([0] * len(upper), upper)
        groups = [[SIDE * cell + value for value in range(SIDE)] for cell in CELLS]
        groups += [
            [SIDE * cell + value for cell in line] for line in LINES for value in range(SIDE)
        ]
        for number, group in enumerate(groups):
            relation = AT_MOST if number % 8 == 7 and number >= len(CELLS) else EQUAL
            problem.linears.append(Linear(group, [1] * SIDE, relation, 1))
        expected, found = squares_within(domains), guided(problem, seed)
        if expected:
            assert tuple(found[SIDE * cell :].index(1) for cell in CELLS) in expected
        else:
            assert found is None
        outcomes.add(bool(expected))
    assert outcomes == {True, False}


def test_it_retires_where_only_one_permutation_holds_the_variables():
    problem = Problem([0] * 8, [7] * 8)
    problem.add("all_different", variables=list(range(8)), offsets=[0] * 8, strength="auto")
    with pytest.raises(AssertionError, match="retired"):
        guided(problem)


@pytest.mark.parametrize("seed", range(3))
def test_a_large_half_empty_sudoku_needs_little_search(seed):
    [puzzle] = sudoku.make(box=6, blanks=55, seed=seed + 1)
    result = puzzle.build().model.solve(backend="native")
    assert result.status is cp.Status.FEASIBLE
    assert result.stats["failures"] < 3000
