"""Flow shops, open shops and shops with more rules, against their peers and brute force."""

from itertools import permutations

import numpy as np
import pytest

from tests.models.formats.test_shops import LAGS, MULTI_MODE, read
from unanim.benchmarks import peers
from unanim.benchmarks.peers import dispatching
from unanim.benchmarks.plans import shop
from unanim.benchmarks.suite import read_suite
from unanim.models import flowshop, openshop, rcpsp

RULES = ["tardiness", "no-wait", "blocking", "setups", "operators", "downtime"]


def common_optimum(problem, instance):
    """Both prove the same, and the peer's solution has that cost in our model."""
    built, theirs = instance.build(), peers.run("peer:cpsat", problem, instance)
    ours = built.model.solve("native")
    assert (ours.status, ours.objective) == (theirs.status, theirs.objective)
    cells = [cell for output in built.outputs.values() for cell in output.flat]
    fixed = [cell == value for cell, value in zip(cells, theirs.solution, strict=True)]
    assert built.model.solve("native", assume=fixed).objective == ours.objective
    return ours.objective


def makespan(durations, operations):
    """Of (job, machine) pairs, each started as early as those before it allow."""
    jobs, machines = [0] * len(durations), [0] * len(durations[0])
    for job, machine in operations:
        jobs[job] = machines[machine] = max(jobs[job], machines[machine]) + durations[job][machine]
    return max(jobs)


@pytest.mark.parametrize("seed", range(3))
def test_a_flow_shop_takes_its_best_order(seed):
    instance = flowshop.make(5, 4, seed=seed)
    times = instance.durations
    spans = {
        order: makespan(times, [(job, k) for job in order for k in range(4)])
        for order in permutations(range(5))
    }
    assert common_optimum("flowshop", instance) == min(spans.values())
    order = dispatching.insertion_order(times)
    assert dispatching.flow_ends(times[order]).max() == spans[tuple(order)]


def test_overtaking_can_shorten_a_flow_shop():
    times = np.array([[1, 4, 4, 1], [4, 1, 1, 4]])
    assert common_optimum("flowshop", flowshop.FlowShop(times, has_one_order=True)) == 14
    assert common_optimum("flowshop", flowshop.FlowShop(times, has_one_order=False)) == 12


@pytest.mark.parametrize("seed", range(3))
def test_an_open_shop_takes_its_best_order(seed):
    instance = openshop.make(3, 2, seed=seed)
    orders = permutations(np.ndindex(3, 2))
    assert common_optimum("openshop", instance) == min(
        makespan(instance.durations, o) for o in orders
    )


@pytest.mark.parametrize("choices", [1, 2])
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_binds_and_means_the_same_to_the_peer(rule, choices):
    instance = shop.make(rule, jobs=4, machines=4 - choices, choices=choices, seed=2)
    plain = shop.Shop(instance.choices).build().model.solve("native").objective
    optimum = common_optimum("plan:shop", instance)
    if choices == 1:
        assert optimum != plain


@pytest.mark.parametrize(("text", "optimum"), [(MULTI_MODE, 5), (LAGS, 9)])
def test_the_peer_takes_modes_and_lags(tmp_path, text, optimum):
    assert common_optimum("rcpsp", read(rcpsp, text, tmp_path)) == optimum


def test_the_suite_has_every_rule():
    families = read_suite("shops").families
    assert {each.get("rule") for f in families for each in f.parameters} == {None, *RULES}
