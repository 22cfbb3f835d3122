import pickle

import numpy as np
import pytest

import unanim as cp
from tests.models import checkers
from tests.models.cases import NO_PAIRS, OPTIMISATIONS, OVERLOADED, arrays
from unanim import models
from unanim.models import (
    colouring,
    cryptarithm,
    golomb,
    jobshop,
    knapsack,
    magic_square,
    queens,
    rcpsp,
    sudoku,
    tsp,
)


def values(built, result):
    (output,) = built.outputs.values()
    return result[output].ravel().astype(int).tolist()


def shown(instance):
    built = instance.build()
    return built.display(built.model.solve(backend="native")).splitlines()


@pytest.mark.parametrize(("problem", "instance"), OPTIMISATIONS)
def test_optimum_matches_brute_force(each_backend, problem, instance):
    built = instance.build()
    result = built.model.solve(backend=each_backend)
    assert (result.status, result.objective) == ("optimal", checkers.OPTIMUM[problem](instance))
    assert checkers.CHECK[problem](instance, values(built, result)) == result.objective
    assert built.display(result).splitlines()[0].endswith(f" {result.objective}")


@pytest.mark.parametrize("name", models.names())
def test_every_problem_runs_with_no_parameters(each_backend, name):
    (instance,) = pickle.loads(pickle.dumps(models.find(name).instances()))
    built = instance.build()
    result = built.model.solve(backend=each_backend)
    assert result.status == ("feasible" if built.model.objective is None else "optimal")
    if name in checkers.CHECK:
        assert checkers.CHECK[name](instance, values(built, result)) == result.objective


@pytest.mark.parametrize("form", ["all-different", "pairwise", "board"])
@pytest.mark.parametrize(("n", "count"), [(1, 1), (2, 0), (3, 0), (5, 10), (6, 4), (8, 92)])
def test_queens_counts(each_backend, form, n, count):
    assert queens.make(n, form).build().model.count(backend=each_backend) == count


@pytest.mark.parametrize("form", ["all-different", "pairwise", "board"])
def test_queens_are_drawn_where_they_stand(form):
    instance = queens.make(6, form)
    checkers.queens(instance, [line.split().index("Q") for line in shown(instance)])


def test_australia_has_eighteen_three_colourings(each_backend):
    instance = colouring.make(colours=3)
    built = instance.build()
    found = [tuple(values(built, result)) for result in built.model.solutions(backend=each_backend)]
    assert sorted(found) == checkers.colourings(instance, 3)
    assert len(found) == 18


def test_three_by_three_magic_squares_are_the_eight_turns_of_one(each_backend):
    square = np.array([[2, 7, 6], [9, 5, 1], [4, 3, 8]])
    turns = [
        np.rot90(side, turn).ravel().tolist() for side in (square, square.T) for turn in range(4)
    ]
    built = magic_square.make(3).build()
    found = [values(built, result) for result in built.model.solutions(backend=each_backend)]
    assert sorted(found) == sorted(turns)


def solved_equations(text, backend):
    built = cryptarithm.make(text).build()
    return sorted(
        built.display(result).splitlines()[1] for result in built.model.solutions(backend=backend)
    )


def test_classic_cryptarithms(each_backend):
    assert solved_equations("SEND+MORE=MONEY", each_backend) == ["9567 + 1085 = 10652"]
    assert solved_equations("FUNxBBQ=SUMMER", each_backend) == [
        "715 * 446 = 318890",
        "746 * 335 = 249910",
    ]


@pytest.mark.parametrize(
    ("text", "equations"),
    [
        ("money - more == send", ["10652 - 1085 = 9567"]),
        ("forty+ten+ten=sixty", ["29786 + 850 + 850 = 31486"]),
        ("ABCD x 4 = DCBA", ["2178 * 4 = 8712"]),
        ("X X X = 2X", ["5 * 5 = 25"]),
        ("1 + A * A = 5 = A + B", ["1 + 2 * 2 = 5 = 2 + 3"]),
        ("A + 7 = 7", ["0 + 7 = 7"]),
        ("AB - 5 = 0", []),
    ],
)
def test_cryptarithm_operators(text, equations):
    assert solved_equations(text, "native") == equations


def test_sudoku():
    assert sudoku.make(box=2, blanks=100)[0].build().model.count(backend="native") == 288
    assert sudoku.make()[0].build().model.count(backend="native") == 1
    assert sudoku.make("11" + "." * 14)[0].build().model.count(backend="native") == 0


@pytest.mark.parametrize("box", [2, 3, 4])
def test_random_sudokus_are_solvable_and_their_pictures_read_back(box):
    first, second = sudoku.make(box=box, count=2, blanks=25, seed=box)
    assert (first.givens != second.givens).any()
    assert (first.givens == 0).sum() == box**4 // 4
    (solved,) = sudoku.make("\n".join(shown(first)))
    checkers.sudoku(first, solved.givens.ravel())


def test_a_task_that_needs_too_much_is_infeasible(each_backend):
    assert OVERLOADED.build().model.solve(backend=each_backend).status == cp.Status.INFEASIBLE


def test_pictures():
    assert shown(golomb.make(4)) == ["length 6", "marks: 0 1 4 6", "||--|-|"]
    assert shown(jobshop.JobShop(*arrays([[0, 1], [0, 1]], [[1, 3], [3, 1]]))) == [
        "makespan 5",
        "machine 0  0111.",
        "machine 1  .0001",
        "job 0 starts: 0 1",
        "job 1 starts: 1 4",
    ]
    assert shown(rcpsp.Project(*arrays([2, 1], [[1, 1]], [2], [[1, 0]]))) == [
        "makespan 3",
        "task  start  end",
        "   1      1    3  .##",
        "   2      0    1  #..",
    ]
    assert shown(knapsack.Knapsack(*arrays([5, 4, 3], [[4, 3, 2]], [5]))) == [
        "profit 7",
        "load: 5/5",
        "items: 2 3",
    ]
    one_way = tsp.Tour(np.array([[0, 9, 1], [1, 0, 9], [9, 1, 0]]))
    assert shown(one_way) == ["length 3", "tour: 1 > 3 > 2 > 1"]
    assert shown(colouring.Colouring(2, NO_PAIRS)) == ["colours 1", "colour 0: 1 2"]


def test_long_schedules_are_scaled_to_the_terminal():
    lines = shown(jobshop.JobShop(*arrays([[0, 1]], [[3000, 1]])))
    assert lines[1:3] == ["machine 0  " + "0" * 59 + ".", "machine 1  " + "." * 59 + "0"]
