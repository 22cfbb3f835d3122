import random
from operator import contains

import pytest
from librt.vecs import vec
from mypy_extensions import i64

import unanim as cp
from tests.backends.flat_cases import random_case
from tests.backends.flat_oracle import brute_force, domains, holds
from tests.facade.doubles import lowered
from tests.native.audit_cases import planted_case
from unanim.backends.native import problem_of
from unanim.native.settings import Settings
from unanim.native.specialists.repair.assignment import Assignment
from unanim.native.specialists.repair.functions import KINDS
from unanim.native.specialists.repair.reading import TALLIED, Reader, is_readable
from unanim.native.specialists.repair.search import Repair
from unanim.native.specialists.repair.specialist import RepairSearch
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent

READ = ["linear", "clause", *KINDS, *TALLIED]


def network_of(flat):
    problem = problem_of(flat)
    return Reader(problem, Settings()).read() if is_readable(problem, Settings()) else None


def is_solution(flat, values):
    return all(map(contains, domains(flat), values)) and holds(flat, values)


def check_walk(flat, network, seed):
    """After moves that are kept or undone, a fresh count agrees, and so does the oracle."""
    choices = random.Random(seed)
    assignment = Assignment(network, vec[i64](flat.lower))
    free = [v for v in range(len(flat.lower)) if network.may_follow(v)]
    for _ in range(20):
        before = list(assignment.values)
        for variable in choices.sample(free, min(2, len(free))):
            assignment.assign(variable, choices.randint(flat.lower[variable], flat.upper[variable]))
            assignment.settle()
        if choices.random() < 0.3:
            assignment.undo()
            assert list(assignment.values) == before
        else:
            assignment.keep()
        values = list(assignment.values)
        fresh = Assignment(network, vec[i64](values))
        assert (list(fresh.values), list(fresh.violations)) == (values, list(assignment.violations))
        assert (assignment.broken.size == 0) == is_solution(flat, values)


@pytest.mark.parametrize("kind", READ)
def test_rows_are_broken_exactly_where_the_constraints_are(kind):
    read = 0
    for seed in range(30):
        flat = random_case(kind, seed)
        if (network := network_of(flat)) is not None:
            read += 1
            check_walk(flat, network, seed)
            for solution in sorted(brute_force(flat))[:10]:
                assert Assignment(network, vec[i64](solution)).broken.size == 0
    assert read > 15


@pytest.mark.parametrize("kind", READ[2:])
def test_search_ends_only_at_solutions(kind):
    found = 0
    for seed in range(4):
        flat, _ = planted_case([kind], seed)
        flat.linears = type(flat.linears)()
        search = Repair(network_of(flat), vec[i64](flat.lower), Random(seed), 10)
        if search.run(300_000):
            found += 1
            assert is_solution(flat, list(search.assignment.values))
    assert found > 0


@pytest.mark.parametrize("seed", range(20))
def test_names_and_gates_follow_their_rows_even_in_cycles(seed):
    choices = random.Random(seed)
    m = cp.Model()
    x, b = m.int_vars(0, 3, 3), m.bool_vars(3)
    for _ in range(3):
        own, other = choices.sample(list(b), 2)
        first, second = choices.sample(list(x), 2)
        tests = [first == choices.randrange(4), first + own <= second, first != second, other]
        one, two = choices.sample(tests, 2)
        m.add(choices.choice([own == one, own == (one | two), own == (one & two), one | two]))
    m.add(x[0] == x[1] * b[0] + b[1])
    flat = lowered(m)
    check_walk(flat, network_of(flat), seed)


def repaired(model, steps):
    incumbent = Incumbent(problem_of(lowered(model)), Settings())
    worker = RepairSearch()
    for _ in range(steps):
        if not incumbent.is_proven():
            worker.step(incumbent, 1 << 16)
    return incumbent


def test_repair_alone_spaces_out_a_sequence():
    m = cp.Model()
    kinds = m.int_vars(0, 2, 18)
    m.add(cp.count(kinds, kind) == 6 for kind in range(3))
    m.add(cp.count(kinds[first : first + 3], 0) <= 1 for first in range(16))
    m.add(cp.count(kinds[first : first + 2], 1) <= 1 for first in range(17))
    assert m.check(repaired(m, 100).solution[:18])


def test_repair_alone_reaches_the_optimum_of_an_assignment():
    m = cp.Model()
    ranks = m.int_vars(0, 5, 6)
    m.add(cp.all_different(ranks))
    m.minimize(cp.sum(ranks * range(1, 7)))
    # By the rearrangement inequality, the reversed order is the best.
    assert repaired(m, 40).solution[:6] == [5, 4, 3, 2, 1, 0]


def test_repair_retires_from_rows_that_it_cannot_measure():
    m = cp.Model()
    m.add(cp.circuit(m.int_vars(0, 4, 5)))
    incumbent, worker = Incumbent(problem_of(lowered(m)), Settings()), RepairSearch()
    worker.step(incumbent, 1)
    worker.step(incumbent, 1)
    assert worker.is_retired
