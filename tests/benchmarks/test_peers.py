import os
from dataclasses import replace

import numpy as np
import pytest

import unanim as cp
from tests.models import checkers
from tests.models.cases import OPTIMISATIONS, OVERLOADED
from unanim.benchmarks import peers
from unanim.benchmarks.peers import preparation
from unanim.models import colouring, golomb, jobshop, magic_square, queens, rcpsp, sudoku, tsp


@pytest.fixture(params=["peer:cpsat", "peer:gecode", "peer:chuffed"])
def peer(request):
    try:
        peers.load(request.param)
    except cp.BackendError as error:
        # Set-up does not install Chuffed, which Debian lacks.
        if os.environ.get("CI") and request.param != "peer:chuffed":
            raise
        pytest.skip(str(error))
    return request.param


def assert_optimal(peer, problem, instance, optimum):
    outcome = peers.run(peer, problem, instance)
    assert (outcome.status, outcome.objective, outcome.bound) == ("optimal", optimum, optimum)
    assert checkers.CHECK[problem](instance, outcome.solution) == optimum
    assert outcome.maximising == (instance.build().model.sense == "maximize")


@pytest.mark.parametrize(("problem", "instance"), OPTIMISATIONS)
def test_optimum_matches_brute_force(peer, problem, instance):
    assert_optimal(peer, problem, instance, checkers.OPTIMUM[problem](instance))


@pytest.mark.parametrize(
    ("problem", "instance", "greedy"),
    [
        ("jobshop", jobshop.make(5, 5), lambda shop: preparation.shop_windows(shop).horizon),
        ("rcpsp", rcpsp.make(12), lambda project: preparation.project_windows(project).horizon),
        (
            "colouring",
            colouring.make(vertices=20, density=50, seed=2),
            lambda graph: preparation.palette(graph, counting=False).size,
        ),
    ],
)
def test_search_improves_on_the_greedy_solution(peer, problem, instance, greedy):
    optimum = instance.build().model.solve(backend="native").objective
    assert optimum < greedy(instance)
    assert_optimal(peer, problem, instance, optimum)


@pytest.mark.parametrize(
    ("problem", "instance", "count"),
    [
        ("queens", queens.make(1), 1),
        ("queens", queens.make(3), 0),
        ("queens", queens.make(8), 92),
        ("sudoku", sudoku.make(box=2, blanks=100)[0], 288),
        ("sudoku", sudoku.make()[0], 1),
        ("colouring", colouring.make(colours=3), 18),
        ("colouring", colouring.make(colours=2), 0),
        ("colouring", colouring.make(colours=4), 768),
    ],
)
def test_counts(peer, problem, instance, count):
    assert peers.run(peer, problem, instance, count=True).count == count


@pytest.mark.parametrize(
    ("problem", "instance"),
    [
        ("queens", queens.make(30)),
        ("sudoku", sudoku.make()[0]),
        ("sudoku", sudoku.make(box=4)[0]),
        ("sudoku", sudoku.make(blanks=0)[0]),
        ("colouring", colouring.make(colours=3)),
        ("colouring", colouring.make(colours=9)),
    ],
)
def test_first_solution(peer, problem, instance):
    outcome = peers.run(peer, problem, instance, seed=7)
    assert (outcome.status, outcome.objective, outcome.count) == ("feasible", None, None)
    checkers.CHECK[problem](instance, outcome.solution)


@pytest.mark.parametrize(
    ("problem", "instance"),
    [
        ("queens", queens.make(3)),
        ("sudoku", sudoku.make("1..1" + "." * 12)[0]),
        ("sudoku", sudoku.Sudoku(np.ones((4, 4), dtype=int))),
        ("colouring", colouring.make(colours=2)),
        ("rcpsp", OVERLOADED),
    ],
)
def test_infeasible(peer, problem, instance):
    outcome = peers.run(peer, problem, instance)
    assert (outcome.status, outcome.solution) == ("infeasible", None)


@pytest.mark.parametrize("time_limit", [0, 0.3])
def test_a_stopped_run_claims_no_proof_or_count(peer, time_limit):
    assert (
        peers.run(peer, "queens", queens.make(25), count=True, time_limit=time_limit).count is None
    )
    outcome = peers.run(peer, "golomb", golomb.make(16), time_limit=time_limit)
    assert outcome.status in ("feasible", "unknown")


def test_refusals(peer):
    with pytest.raises(cp.UnsupportedError, match="no model of magic-square"):
        peers.run(peer, "magic-square", magic_square.make())
    with pytest.raises(cp.UnsupportedError, match="cannot count"):
        peers.run(peer, "golomb", golomb.make(), count=True)
    with pytest.raises(cp.ModelError, match="peer:gecode"):
        peers.load("peer:other")


@pytest.mark.parametrize("seed", range(20))
def test_greedy_solutions_are_solutions(seed):
    shop = jobshop.make(5, 4, seed=seed)
    shop = replace(shop, durations=shop.durations - 1)
    windows = preparation.shop_windows(shop)
    assert checkers.jobshop(shop, windows.greedy) == windows.horizon
    project = rcpsp.make(15, seed=seed)
    windows = preparation.project_windows(project)
    assert checkers.rcpsp(project, windows.greedy) == windows.horizon
    assert all(windows.heads <= windows.greedy) and all(windows.greedy <= windows.latest)
    tour = tsp.make(1 + seed, seed)
    checkers.tsp(tour, preparation.nearest_neighbours(tour))

    graph = colouring.make(vertices=20, density=5 * seed, seed=seed)
    palette = preparation.palette(graph, counting=False)
    assert checkers.colouring(graph, palette.greedy) == palette.size
    assert [palette.greedy[vertex] for vertex in palette.clique] == [*range(len(palette.clique))]
    covered = {(a, b) for clique in palette.cliques for a in clique for b in clique if a < b}
    assert covered == set(map(tuple, graph.edges.tolist()))
