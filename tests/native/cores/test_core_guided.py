"""Core-guided search, against brute force."""

import itertools
import os

import pytest

import unanim as cp
from tests.native.cores.cases import lowered, weighted_case
from unanim.native.analysis.costs import underestimate
from unanim.native.settings import Settings
from unanim.native.solving.cores import worker
from unanim.native.solving.cores.oll import CoreGuided
from unanim.native.solving.optimiser import Optimiser
from unanim.native.workers.incumbent import Incumbent

CASES = int(os.environ.get("UNANIM_AUDIT_CASES", "150"))


def test_alone_it_reaches_the_optimum_and_its_bound_never_passes_it():
    sums = 0
    for seed in range(CASES):
        problem, constant, optimum = weighted_case(seed)
        incumbent = Incumbent(problem, Settings())
        search = CoreGuided(incumbent, *underestimate(problem, Settings(), True))
        for _ in search.steps():
            assert optimum is None or incumbent.bound + constant <= optimum, seed
        if optimum is None:
            assert incumbent.is_proven() and incumbent.solution is None, seed
            continue
        assert incumbent.bound + constant == optimum, seed
        # An objective that is only at least its sum may stay above it.
        assert incumbent.objective + constant == optimum or seed % 3 == 2, seed
        sums += any(term >= 2 * len(problem.lower) + 2 for term in search.terms)
    assert sums > CASES // 30


def clashing_groups(count):
    """In each group of four, at most one is false. Guards hide that from the linear relaxation."""
    model = cp.Model()
    x = model.int_vars(0, 5, (count, 4))
    for group in x:
        model.add((a >= 2) | (b >= 2) for a, b in itertools.combinations(group, 2))
    model.minimize(x.sum())
    return lowered(model)[0]


def test_the_worker_proves_a_sum_of_independent_parts():
    incumbent, cores = Incumbent(clashing_groups(40), Settings()), worker.CoreWorker()
    while not incumbent.is_proven():
        cores.step(incumbent, 1 << 16)
    assert incumbent.objective == 40 * 6


@pytest.mark.parametrize(
    ("best_bound", "own_bound", "is_progress"), [(0, 40, True), (200, 40, False), (0, 1, False)]
)
def test_the_worker_reports_progress_only_if_its_bound_can_lead_and_close_the_gap(
    best_bound, own_bound, is_progress
):
    incumbent, cores = Incumbent(clashing_groups(40), Settings()), worker.CoreWorker()
    incumbent.raise_bound(best_bound)
    cores.step(incumbent, 1 << 12)
    loaded = cores.spent
    while cores.search.bound < own_bound:
        cores.review_due = 1 << 60
        cores.step(incumbent, 1 << 12)
    cores.review_due = 0
    cores.step(incumbent, 1)
    assert incumbent.solution is not None
    assert (cores.progress_at > loaded) == is_progress


def test_beside_the_other_workers():
    for seed in range(CASES // 3):
        problem, constant, optimum = weighted_case(seed)
        settings = Settings(seed=seed)
        settings.is_eager = True
        optimiser = Optimiser(problem, settings)
        while optimiser.improve() is not None:
            assert optimiser.bound() + constant <= optimum
        found = optimiser.objective()
        assert (None if found is None else found + constant) == optimum
