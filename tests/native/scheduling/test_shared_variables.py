"""One variable may be a task's start and the duration of another, or its own."""

from itertools import product

import pytest

import unanim as cp
from unanim.harness.oracle import brute_force

RESOURCES = {
    "no_overlap": cp.no_overlap,
    "cumulative": lambda starts, durations: cp.cumulative(starts, durations, [2, 2], 3),
    "no_overlap_2d": lambda starts, durations: cp.no_overlap_2d(starts, [0, 0], durations, [1, 1]),
}


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize("resource", RESOURCES)
def test_two_tasks_with_one_variable_in_any_places(resource, learning):
    for places, (lower, upper) in product(product([None, 1], repeat=4), [(0, 2), (1, 2), (1, 3)]):
        model = cp.Model()
        shared = model.int_var(lower, upper)
        arguments = [shared if place is None else place for place in places]
        model.add(RESOURCES[resource](arguments[:2], arguments[2:]))
        found = model.solutions(backend="native", options={"learning": learning})
        assert {result.values for result in found} == brute_force(model), model.to_python()
