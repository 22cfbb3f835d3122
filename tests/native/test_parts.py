"""Searches that are cut up as often as possible still find each solution once."""

import pickle
import random
from itertools import chain

import pytest

from tests.backends.flat_cases import accepted_cases
from tests.backends.flat_oracle import brute_force, cost
from tests.backends.flat_problems import golomb, queens
from unanim.backends.native import NativeBackend, problem_of
from unanim.backends.portfolio.bundles import dealt
from unanim.flat import Objective
from unanim.native.problem import Advice, Problem
from unanim.native.settings import Settings
from unanim.native.solving import parts
from unanim.native.solving.enumerator import FEW_SOLUTIONS, Enumerator
from unanim.native.solving.prover import Prover

KINDS = pytest.mark.parametrize(
    "kind", ["linear", "clause", "mixed", *sorted(NativeBackend.kinds - {"custom"})]
)


def in_pieces(problem, on, learning=False, longest=60):
    """The solutions' projections, and the number of parts that they came in."""
    choices = random.Random(0)
    enumerator = Enumerator(problem, Settings(learning), on)
    waiting, found, explored = [enumerator.part], [], 0
    while waiting:
        explored += 1
        enumerator.explore(pickle.loads(pickle.dumps(waiting.pop())))
        while not enumerator.is_exhausted:
            enumerator.slice = choices.randint(1, longest)
            found += [tuple(solution[v] for v in on) for solution in enumerator.advance(True)]
            if enumerator.is_divisible() and choices.random() < 0.5:
                waiting += chain(*dealt(enumerator.remainder(), choices.randint(1, 3)))
    return sorted(found), explored


@KINDS
def test_parts_hold_each_projection_once(kind):
    for seed, flat in accepted_cases(NativeBackend(), kind, 12):
        declared = range(flat.declared)
        for on in (list(declared), random.Random(seed).sample(declared, flat.declared // 2)):
            expected = {tuple(solution[v] for v in on) for solution in brute_force(flat)}
            assert in_pieces(problem_of(flat), on)[0] == sorted(expected), seed


def test_queens_are_counted_in_many_parts():
    found, explored = in_pieces(problem_of(queens(7)), list(range(7)), longest=200)
    assert len(set(found)) == len(found) == 40
    assert explored > 50


def test_a_learning_search_shares_out_what_it_has_found():
    problem = Problem([0] * 4, [4] * 3 + [FEW_SOLUTIONS // 50])
    found, explored = in_pieces(problem, [0, 1, 2, 3], learning=True, longest=5000)
    assert len(set(found)) == len(found) == 125 * (FEW_SOLUTIONS // 50 + 1)
    assert explored > 3


def test_holes_survive_in_a_variable_too_sparse_for_a_bitset():
    problem = Problem([0, 0], [3000, 2])
    problem.advice = [Advice([0], "input_order", "median")]
    values = [0, 5, 1500, 1502, 2000, 3000]
    enumerator = Enumerator(problem, Settings(False), [0, 1])
    waiting, found = [parts.Part([0, 0], [3000, 2], {0: values})], []
    while waiting:
        enumerator.explore(waiting.pop())
        while not enumerator.is_exhausted:
            enumerator.slice = 1
            found += map(tuple, enumerator.advance(True))
            if enumerator.is_divisible():
                waiting += enumerator.remainder()
    assert sorted(found) == [(first, second) for first in values for second in range(3)]


def proven_in_pieces(flat):
    """The optimum, and the number of parts."""
    prover = Prover(problem_of(flat), Settings())
    waiting, best, explored = [prover.whole], None, 0
    while waiting:
        explored += 1
        part = waiting.pop()
        prover.explore(part, best)
        while not prover.is_exhausted:
            if (solution := prover.advance(400)) is not None:
                assert best is None or cost(flat, solution) < best
                best = cost(flat, solution)
                prover.explore(part, best)
            elif prover.is_divisible():
                waiting += prover.remainder()
    return best, explored


@KINDS
def test_parts_keep_the_optimum(kind):
    for seed, flat in accepted_cases(NativeBackend(), kind, 12):
        weights = random.Random(seed).choices([-3, -1, 2], k=flat.declared)
        flat.objective = Objective(list(range(flat.declared)), weights)
        costs = [cost(flat, solution) for solution in brute_force(flat)]
        assert proven_in_pieces(flat)[0] == min(costs, default=None), seed


def test_a_ruler_is_proven_in_many_parts():
    optimum, explored = proven_in_pieces(golomb(6))
    assert optimum == 17
    assert explored > 10
