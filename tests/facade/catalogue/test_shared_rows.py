import gc
import pickle
import weakref
from itertools import product

import numpy as np

import unanim as cp
from tests.facade.doubles import lowered
from unanim.catalogue.sequences.rows import shared_rows

ROWS = [[0, 1], [1, 3], [3, None], [1, 3], [2, 0]]


def test_equal_tables_are_lowered_once():
    m = cp.Model()
    for rows in ([[0, 1], [1, 2]], ((0, 1), (1, 2)), np.array([[0, 1], [1, 2]])):
        m.add(cp.table(m.int_vars(0, 3, 2), rows))
    for model in (m, pickle.loads(pickle.dumps(m))):
        first, *others = (row.arguments["rows"] for row in lowered(model).rows)
        assert first == [[0, 1], [1, 2]]
        assert [other is first for other in others] == [True, True]


def test_each_use_is_cut_to_its_own_bounds(each_backend):
    m = cp.Model()
    pairs = [m.int_vars(0, 1, 2), m.int_vars(1, 3, 2), m.int_vars(0, 3, 2)]
    m.add(cp.table(pair, ROWS) for pair in pairs)
    expected = [
        [(0, 1)],
        [(1, 3), (3, 1), (3, 2), (3, 3)],
        [(0, 1), (1, 3), (2, 0), (3, 0), (3, 1), (3, 2), (3, 3)],
    ]
    found = {solution.values for solution in m.solutions(backend=each_backend)}
    assert found == {(*a, *b, *c) for a, b, c in product(*expected)}


def test_a_list_that_changes_is_a_new_table():
    m, rows = cp.Model(), [[0], [1]]
    x, y = m.int_vars(0, 3, 2)
    m.add(cp.table([x], rows))
    rows[0][0] = 3
    m.add(cp.table([y], rows))
    assert {solution.values for solution in m.solutions()} == set(product([0, 1], [3, 1]))


def test_tables_with_one_hash_stay_apart():
    assert hash(((-1,),)) == hash(((-2,),))
    assert [shared_rows([(-1,)]), shared_rows([(-2,)])] == [((-1,),), ((-2,),)]


def test_rows_are_freed_with_their_last_model():
    handle = weakref.ref(shared_rows([(12345, 6)]).handle)
    gc.collect()
    assert handle() is None
