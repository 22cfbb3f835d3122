"""Long rows cost little search, and those that would not fit in memory are refused."""

import numpy as np
import pytest

import unanim as cp


def test_loose_boxes_are_placed_with_few_failures():
    model = cp.Model()
    widths, heights = np.random.RandomState(0).randint(1, 6, (2, 40))
    model.add(cp.no_overlap_2d(*model.int_vars(0, 80, (2, 40)), widths, heights))
    result = model.solve(backend="native", workers=1)
    assert result
    assert result.stats["failures"] < 40


@pytest.mark.parametrize(
    "write", [lambda x: cp.inverse(x, x[::-1]), lambda x: cp.cardinality(x, range(len(x)), 1)]
)
def test_a_row_with_too_many_pairs_is_refused(write):
    model = cp.Model()
    model.add(write(model.int_vars(0, 32_999, 33_000)))
    with pytest.raises(cp.UnsupportedError, match="variables over 33,000 values"):
        model.solve(backend="native", workers=1)
