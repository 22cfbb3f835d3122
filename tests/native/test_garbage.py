"""The engine runs without the collector, so a cycle among its objects would hold memory."""

import gc

import pytest

from unanim.benchmarks.sources.finding import load_instances


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("golomb", {"marks": 8}),
        ("plan:shop", {"rule": "tardiness", "jobs": 6, "machines": 4}),
        ("plan:deliveries", {"stops": 14}),
        ("plan:packing", {"processes": 30, "servers": 10}),
        ("program:lots", {"items": 3, "weeks": 6}),
    ],
)
def test_a_solve_leaves_no_cycle_of_engine_objects(name, parameters):
    (instance,) = load_instances(name, parameters, None)
    model = instance.build().model
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        model.solve(backend="native", time_limit=0.5, options={"eager": True})
        gc.collect()
        kinds = {type(each) for each in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert not [kind for kind in kinds if kind.__module__.startswith("unanim.native")]
