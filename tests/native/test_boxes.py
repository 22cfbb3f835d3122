from itertools import product

import pytest

import unanim as cp


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize("is_turned", [False, True])
def test_a_box_that_may_be_flat_needs_no_room(learning, is_turned):
    """Two boxes fill the frame, so the others have no thickness."""
    model = cp.Model()
    places, thicknesses = model.int_vars(1, 2, 4), model.int_vars(0, 1, 2)
    axes = [([0] * 4, [3] * 4), (places, [1, 1, *thicknesses])]
    (xs, widths), (ys, heights) = reversed(axes) if is_turned else axes
    model.add(cp.no_overlap_2d(xs, ys, widths, heights))
    solutions = model.solutions(backend="native", options={"learning": learning})
    expected = [[*at, 0, 0] for at in product([1, 2], repeat=4) if at[0] != at[1]]
    assert sorted(list(solution.values) for solution in solutions) == expected
