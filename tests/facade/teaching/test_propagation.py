from itertools import combinations, product
from random import Random

import pytest

import unanim as cp
from tests.facade.teaching import cases
from unanim.models import sudoku

LEVELS = ["node", "arc", "global", "singleton"]


@pytest.mark.parametrize(
    ("level", "plain"),
    [
        ("arc", cases.ac3),
        ("singleton", cases.singleton_consistent),
        ("path", cases.path_consistent),
    ],
)
def test_it_matches_the_plain_algorithm(level, plain):
    outcomes = set()
    for seed in range(120):
        m, x, domains, arcs = cases.binary_problem(seed)
        left, expected = m.propagate(level), plain(domains, arcs)
        assert (left[x] if left else None) == expected, seed
        outcomes.add(None if expected is None else expected == domains)
    assert outcomes == {None, True, False}


def test_arc_consistency_is_exact_on_domains_of_several_words():
    m = cp.Model()
    x, y, z = m.int_vars(0, 99, 3)
    arcs = [(0, 1, lambda a, b: a * a == b + 3), (1, 2, lambda a, b: a + 2 * b == 99)]
    arcs += [(0, 2, lambda a, b: a != b - 47), (2, 0, lambda a, b: a > 3 * b)]
    m.add(test([x, y, z][i], [x, y, z][j]) for i, j, test in arcs)
    assert m.propagate()[[x, y, z]] == cases.ac3([list(range(100))] * 3, arcs)


def test_levels_grow_stronger_and_keep_every_solution():
    for m, solutions in cases.fuzzed(8, 100):
        before = [list(variable.domain) for variable in m.variables]
        for level in LEVELS:
            left = m.propagate(level)
            for id in range(len(before)):
                own = left._values_of(id)
                assert {each[id] for each in solutions} <= set(own) <= set(before[id]), (level, m)
                before[id] = own
            assert not left.solved or len(solutions) == 1


def test_arc_consistency_solves_the_easy_sudoku():
    built = sudoku.make(cases.EASY_SUDOKU)[0].build()
    left = built.model.propagate("arc")
    assert left.solved
    assert left[built.outputs["grid"]][0] == [[value] for value in (4, 8, 3, 9, 2, 1, 6, 5, 7)]
    assert not built.model.propagate("node").removals


def test_the_second_column_settles_four_queens():
    m, q = cases.queens(4)
    left = m.propagate(assume={q[0]: 1})
    assert left.solved and left[q] == [[1], [3], [0], [2]]
    assert m.solve(options={"inference": "arc"}, assume={q[0]: 1}).stats["nodes"] == 0
    assert not m.propagate(assume={q[0]: 0})


def test_each_level_sees_what_the_one_before_does_not():
    m = cp.Model()
    x = m.int_vars(0, 1, 3)
    m.add(cp.all_different(x))
    assert m.propagate("arc") and not m.propagate("global")

    m = cp.Model()
    x = m.int_vars(0, 1, 3)
    m.add(a != b for a, b in combinations(x, 2))
    assert m.propagate("global") and not m.propagate("singleton")

    m, q = cases.queens(4)
    assert m.propagate("singleton")[q] == [[1, 2], [0, 3], [0, 3], [1, 2]]


def test_path_consistency_sees_more_than_singletons():
    random = Random(96)
    m = cp.Model()
    x = m.int_vars(0, 3, 7)
    arcs = []
    for i, j in combinations(range(7), 2):
        rows = [row for row in product(range(4), repeat=2) if random.random() < 0.68]
        m.add(cp.table([x[i], x[j]], rows))
        arcs.append((i, j, lambda a, b, rows=rows: (a, b) in rows))
    path = m.propagate("path")
    assert m.propagate("singleton")[x] != path[x] == cases.path_consistent([range(4)] * 7, arcs)
    assert any("path consistency" in str(each.reason) for each in path.removals)


def test_it_says_which_constraint_removed_a_value():
    m = cp.Model()
    x, y, z = (m.int_var(0, 5, name) for name in "xyz")
    m.add(x != 2, name="unary")
    m.add(x < y, name="order")
    m.add(x + y + z <= 4, name="budget")
    left = m.propagate()
    assert left[{"x": x, "z": z}] == {"x": [0, 1, 3], "z": [0, 1, 2, 3]}
    names = [left.why(*pair).constraint.name for pair in [(x, 2), (y, 0), (z, 4)]]
    assert names == ["unary", "order", "budget"]
    assert str(left.why(y, 0)).startswith("x < y  (order, test_propagation.py:")
    assert left.why(x, 0) is None
    assert m.propagate("node")[x] == [0, 1, 3, 4, 5]
    with pytest.raises(cp.ModelError, match="never had the value 9"):
        left.why(x, 9)


def test_named_values_and_conflicts():
    m, colour = cases.australia()
    left = m.propagate(assume={colour["WA"]: "red"})
    assert left[colour["NT"]] == ["green", "blue"]
    assert "NT: green, blue" in str(left)
    assert left.why(colour["SA"], "red").constraint.name == "border"
    stuck = m.propagate(assume={colour["WA"]: "red", colour["Q"]: "green"})
    assert not stuck and stuck[colour["T"]] == [] and stuck.conflict.constraint.name == "border"


def test_wide_domains():
    m = cp.Model()
    x, y = m.int_var(0, 10**9), m.int_var(0, 10**9)
    m.add(x != 3, x <= 5, y >= x + 10)
    assert m.propagate()[[x, y]] == [[0, 1, 2, 4, 5], range(10, 10**9 + 1)]


def test_mistakes():
    m, q = cases.queens(40)
    with pytest.raises(cp.ModelError, match="level must be one of"):
        m.propagate("bounds")
    with pytest.raises(cp.UnsupportedError, match="at most 1,000 values"):
        m.propagate("path")
    with pytest.raises(cp.TimeLimitError):
        m.propagate("singleton", time_limit=0)
    m, q = cases.queens(4)
    with pytest.raises(cp.ModelError, match="only a variable"):
        m.propagate()[q[0] + 1]
    m.add(q.sum() == 6)
    with pytest.raises(cp.UnsupportedError, match="has 4 variables"):
        m.propagate("path")
