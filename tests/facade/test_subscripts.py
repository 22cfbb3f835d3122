import numpy as np
import pytest

import unanim as cp


@pytest.mark.parametrize("index", ["x", "x + 1", "0, x", "x, x", ":, x", "[x, x]", "q", "q, 0"])
def test_indexing_numpy_by_variables_says_what_to_write(index):
    m = cp.Model()
    names = {"cost": np.eye(3, dtype=int), "x": m.int_var(0, 1), "q": m.int_vars(0, 2, 2), "cp": cp}
    with pytest.raises(cp.ModelError, match=r"write `cp\.array\(values\)\[i\]`"):
        eval(f"cost[{index}]", names)
    assert isinstance(eval(f"cp.array(cost)[{index}]", names), cp.Expr | cp.Array)


def test_numpy_still_holds_expressions():
    m = cp.Model()
    x, q = m.int_var(0, 1), m.int_vars(0, 2, 2)
    cells = np.array([x, x, x])
    cells[1:] = q
    cells[0] = x
    assert [cell.id for cell in cells[[2, 0]]] == [2, 0]
    assert np.asarray(x).item() is x
