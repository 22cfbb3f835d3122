import numpy as np
import pytest

import unanim as cp
from unanim.models import queens


def assert_peaceful(columns):
    rows = np.arange(len(columns))
    for line in (columns, columns + rows, columns - rows):
        assert len(set(line.tolist())) == len(columns)


@pytest.mark.parametrize(("n", "form"), [(2000, "all-different"), (60, "pairwise")])
def test_many_queens_need_no_search(n, form):
    built = queens.make(n, form).build()
    result = built.model.solve(backend="native")
    assert_peaceful(result[built.outputs["columns"]])
    assert result.stats["nodes"] == 0


def test_it_honours_domains_and_sums():
    built = queens.make(120).build()
    columns = built.outputs["columns"]
    built.model.add(columns != np.arange(120), columns[:20] >= 40, columns[7] == 60)
    built.model.add(columns[30] + columns[31] + columns[32] == 100, columns[40] < columns[41])
    result = built.model.solve(backend="native")
    assert_peaceful(result[columns])
    assert result[columns][30:33].sum() == 100
    assert result.stats["nodes"] == 0


def test_it_honours_disjunctions():
    built = queens.make(24).build()
    columns = built.outputs["columns"]
    built.model.add((columns[0] == 3) | (columns[0] == 4), (columns[1] == 9) | (columns[2] == 9))
    found = built.model.solve(backend="native")[columns]
    assert_peaceful(found)
    assert found[0] in (3, 4)


def test_an_impossible_permutation_is_still_refuted():
    model = cp.Model()
    order = model.int_vars(0, 29, 30)
    model.add(cp.all_different(order), order[0] + order[1] == 0)
    assert model.solve(backend="native").status == "infeasible"


def test_products_tables_and_automata_leave_it_in_charge():
    built = queens.make(300).build()
    columns, model = built.outputs["columns"], built.model
    model.add(columns[0] * columns[1] >= 20_000)
    model.add(
        cp.table(columns[2:4], [(first, (7 * first + 3) % 300) for first in range(0, 300, 5)])
    )
    model.add(cp.regular(columns[10:14] % 2, [(0, 0, 1), (1, 1, 0)], 0, [0]))
    result = model.solve(backend="native")
    assert_peaceful(result[columns])
    assert result.stats["nodes"] == 0


def test_a_ring_with_as_many_edges_as_a_clique_is_no_permutation():
    model = cp.Model()
    colours = model.int_vars(0, 19, 190)
    model.add(colours != colours[np.roll(np.arange(190), 1)])
    assert "local search" not in model.solve(backend="native").stats["workers"]
