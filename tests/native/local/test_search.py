import random
from itertools import product
from operator import contains

import pytest

import unanim as cp
from tests.backends.flat_oracle import MEANINGS, brute_force, cost, domains, holds
from tests.facade.doubles import lowered
from tests.native.audit_cases import planted_case
from unanim.backends.native.translation import problem_of
from unanim.native.local.specialist import LocalWorker
from unanim.native.settings import Settings
from unanim.native.workers.incumbent import Incumbent


def searched(flat, turns, goal=None, hint=None, seed=0):
    """The incumbent after some turns of local search alone, or once it has reached a cost."""
    problem = problem_of(flat)
    incumbent, worker = Incumbent(problem, Settings(seed=seed, hint=hint)), LocalWorker(problem, 0)
    for _ in range(turns):
        if worker.is_retired or incumbent.is_proven() or incumbent.objective == goal:
            break
        worker.step(incumbent, 1 << 16)
    values = incumbent.solution
    assert values is None or (all(map(contains, domains(flat), values)) and holds(flat, values))
    return incumbent


@pytest.mark.parametrize("kind", MEANINGS)
def test_it_finds_planted_solutions(kind):
    found = 0
    for seed in range(4):
        flat, _ = planted_case([kind], seed)
        flat.linears = type(flat.linears)()
        found += searched(flat, 20).solution is not None
    assert found > 0


def test_it_spaces_out_a_sequence():
    m = cp.Model()
    kinds = m.int_vars(0, 2, 18)
    m.add(cp.count(kinds, kind) == 6 for kind in range(3))
    m.add(cp.count(kinds[first : first + 3], 0) <= 1 for first in range(16))
    m.add(cp.count(kinds[first : first + 2], 1) <= 1 for first in range(17))
    assert m.check(searched(lowered(m), 100).solution[:18])


def test_it_reaches_the_optimum_of_an_assignment():
    m = cp.Model()
    ranks = m.int_vars(0, 11, 12)
    m.add(cp.all_different(ranks))
    m.minimize(cp.sum(ranks * range(1, 13)))
    # By the rearrangement inequality, the reversed order is the best.
    assert searched(lowered(m), 40).solution[:12] == list(range(11, -1, -1))


@pytest.mark.parametrize("constraint", [cp.circuit, cp.subcircuit])
def test_it_finds_the_shortest_tour_of_points_on_a_line(constraint):
    places = random.Random(1).sample(range(100), 14)
    m = cp.Model()
    successors = m.int_vars(0, 13, 14)
    m.add(constraint(successors))
    m.add(successors[places.index(end)] != places.index(end) for end in (min(places), max(places)))
    rows = [[abs(here - there) for there in places] for here in places]
    m.minimize(cp.sum(cp.element(row, to) for row, to in zip(rows, successors, strict=True)))
    best = 2 * (max(places) - min(places))
    assert searched(lowered(m), 300, best).objective == best


@pytest.mark.parametrize("seed", range(8))
def test_it_reaches_the_optimum_of_soft_rows_over_booleans(seed):
    choices = random.Random(seed)
    m = cp.Model()
    flags = m.bool_vars(10)
    rows = [[choices.randint(-2, 3) for _ in range(10)] for _ in range(6)]
    m.add((flags * row).sum() <= 3 for row in rows[:3])
    m.minimize(cp.sum(abs((flags * row).sum() - 4) for row in rows[3:]) - flags.sum())
    checker = m.checker()
    best = min(
        checker.objective(list(each)) for each in product((0, 1), repeat=10) if m.check(each)
    )
    assert checker.objective(searched(lowered(m), 60).solution[:10]) == best


def test_it_reaches_the_optimum_of_a_small_roster():
    m = cp.Model()
    work = m.bool_vars((2, 3, 2))
    m.add(work.sum(axis=2) <= 1, work.sum(axis=(0, 2)) >= 1, work[:, :-1, 1] + work[:, 1:, 0] <= 1)
    m.minimize(cp.sum(work * [[[3, -1], [-2, 4], [1, 2]], [[2, 5], [-3, 1], [4, -2]]]))
    flat = lowered(m)
    best = min(cost(flat, solution) for solution in brute_force(flat))
    assert searched(flat, 40, best).objective == best


def test_without_a_solution_it_keeps_the_attempt_that_breaks_least():
    m = cp.Model()
    colours = m.int_vars(0, 2, 4)
    m.add(colours[first] != colours[second] for first in range(4) for second in range(first))
    incumbent = searched(lowered(m), 6)
    assert incumbent.solution is None
    assert len(set(incumbent.nearest[:4])) == 3


def test_the_same_seed_gives_the_same_search():
    m = cp.Model()
    bins = m.int_vars(0, 4, 30)
    loads = cp.array([((bins == each) * range(100, 3100, 100)).sum() for each in range(5)])
    m.minimize(loads.max() - loads.min() + bins[0])
    runs = [searched(lowered(m), 12, seed=seed).solution for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("given", [40, 30])
def test_a_hint_is_mended_with_the_least_change(seed, given):
    m = cp.Model()
    work = m.bool_vars((40, 4))
    m.add(work.sum(axis=1) == 1, work.sum(axis=0) == 10, ~work[0, 0])
    hint = {work[one, shift]: one % 4 == shift for one in range(given) for shift in range(4)}
    shifts = m.solve("native", hint=hint, seed=seed)[work].argmax(axis=1)
    # The first must leave its shift. Unless some are free to go anywhere, another must take it.
    assert sum(shifts[one] != one % 4 for one in range(given)) == (2 if given == 40 else 1)


def test_a_hinted_schedule_is_mended_near_where_it_is():
    m = cp.Model()
    starts = m.int_vars(0, 2000, 60)
    m.add(cp.no_overlap(starts, [10] * 60), starts[7] >= 400)
    old = [20 * task for task in range(60)]
    new = m.solve("native", hint={starts: old})[starts]
    assert sum(new != old) == 1


def test_a_hint_that_cannot_be_mended_leaves_the_nearest_attempt():
    m = cp.Model()
    colours = m.int_vars(0, 2, 4)
    m.add(colours[first] != colours[second] for first in range(4) for second in range(first))
    hint = {0: 0, 1: 0, 2: 0, 3: 0}
    assert len(set(searched(lowered(m), 6, hint=hint).nearest[:4])) == 3


def test_reading_the_model_is_not_idle_work():
    m = cp.Model()
    x = m.bool_vars((30, 30))
    m.add(x.sum(0) == 3, x.sum(1) == 3)
    problem = problem_of(lowered(m))
    worker = LocalWorker(problem, 0)
    worker.step(Incumbent(problem, Settings()), 1)
    assert worker.spent > 0
    assert worker.idle() == 0
