"""Presolve against brute force."""

import os
from collections import Counter

import pytest

from tests.native.presolve import cases
from tests.native.presolve.cases import brute_force, case
from unanim.native.presolve.cliques import with_cliques
from unanim.native.presolve.one_hot import encode_one_hot
from unanim.native.presolve.presolver import presolve
from unanim.native.presolve.reduction import InfeasibleError, Reduction
from unanim.native.presolve.symmetry.breaking import Breaking
from unanim.native.settings import Settings
from unanim.native.solving.optimiser import Optimiser

SEEDS = range(int(os.environ.get("UNANIM_PRESOLVE_SEEDS", "40")))
RULES = {
    cases.any_row: ["dual fixings"],
    cases.sums: ["rows tightened", "rows as clauses", "duplicates", "slack variables"],
    cases.conditions: ["clauses by value", "unused Booleans", "variables substituted"],
    cases.disjunctions: ["big-M rows"],
    cases.sets: ["dominated Booleans"],
    cases.cliques: ["cliques"],
    cases.functions: ["functions simplified", "duplicates"],
    cases.totals: ["totals of permutations"],
    cases.indices: ["equal indices"],
    cases.tangles: ["tables"],
    cases.names: ["symmetries"],
    cases.matrix: ["symmetries"],
    cases.comparisons: [],
}


def best(problem, solutions):
    return min((problem.objective_of(list(solution)) for solution in solutions), default=None)


def check(problem, expected, keeps_solutions):
    """The rules that were used."""
    try:
        reduction = presolve(problem, Settings(), keeps_solutions)
    except InfeasibleError:
        assert not expected
        return {}
    found = brute_force(reduction.problem)
    assert brute_force(with_cliques(reduction)) == found
    if keeps_solutions:
        assert found == expected
        return reduction.counts
    allowed = set(expected)
    for solution in map(list, found):
        restored = reduction.restore(solution)
        assert tuple(restored) in allowed
        assert problem.objective_of(restored) == reduction.problem.objective_of(solution)
    assert best(reduction.problem, found) == best(problem, expected)
    check_symmetries(reduction, found)
    return reduction.counts


def check_symmetries(reduction, solutions):
    """Each solution has an image of the same cost that the further rows allow."""
    breaking = Breaking(reduction)
    if breaking.symmetries:
        leaders = set(brute_force(breaking.problem))
        for solution in map(list, solutions):
            leader = breaking.leader_of(solution)
            assert tuple(leader) in leaders
            assert breaking.problem.objective_of(leader) == breaking.problem.objective_of(solution)


@pytest.mark.parametrize("shape", cases.SHAPES)
def test_solutions_map_back_and_a_best_one_is_kept(shape):
    used = Counter()
    for seed in SEEDS:
        problem = case(shape, seed)
        expected = brute_force(problem)
        for keeps_solutions in True, False:
            used.update(check(problem, expected, keeps_solutions))
        assert brute_force(problem) == expected
    assert set(RULES[shape]) <= used.keys()


@pytest.mark.parametrize("shape", cases.SHAPES)
def test_the_engine_finds_the_optimum_after_presolve(shape):
    for seed in SEEDS[::2]:
        problem = case(shape, seed)
        expected = brute_force(problem)
        hint = {0: problem.lower[0], len(problem.lower) - 1: 1} if seed % 3 == 0 else {}
        settings = Settings(seed=seed, hint=hint)
        settings.is_eager = True
        found = list(iter(Optimiser(problem, settings).improve, None))
        assert set(map(tuple, found)) <= set(expected)
        assert best(problem, found) == best(problem, expected)


def test_one_hot_booleans_keep_every_solution_once():
    encoded = 0
    for seed in SEEDS:
        problem = case(cases.comparisons, seed)
        expected = brute_force(problem)
        reduction = Reduction(problem, Settings(), False)
        try:
            encode_one_hot(reduction)
        except InfeasibleError:
            assert not expected
            continue
        found = brute_force(reduction.problem)
        assert sorted(tuple(reduction.restore(list(each))) for each in found) == sorted(expected)
        for solution in expected:
            values = reduction.reduce_values(dict(enumerate(solution)))
            least = reduction.problem.lower
            assert tuple(values.get(each, value) for each, value in enumerate(least)) in found
        encoded += "one-hot variables" in reduction.counts
    assert 3 * encoded > len(SEEDS)
