"""Objectives in order, all optima and Pareto fronts, against plain Python."""

import math
import pickle

import pytest

import unanim as cp
from tests.facade.goals.cases import Case
from tests.support import require_backend
from unanim.backend import Finished
from unanim.backends.native import NativeBackend


def seeds(backend):
    return range(2 if backend == "minizinc" else 12)


def test_priorities_are_optimised_in_order(each_backend):
    for seed in seeds(each_backend):
        case = Case(seed, (0, 3, -1))
        result = case.model.solve(each_backend)
        assert result.status == "optimal"
        assert result.values in case.optima()
        assert result.objectives == case.objectives(result.values)
        assert result.objective == result.bound == result.objectives[0]


def test_improving_rises_through_the_priorities():
    for seed in range(12):
        case = Case(seed, (1, 0))
        found = case.model.improving(time_limit=60)
        ranks = [case.ranks(result.values) for result in found]
        assert ranks == sorted(set(ranks), reverse=True)
        assert found.result.status == "optimal"
        assert found.result.values in case.optima()


@pytest.mark.parametrize("priorities", [(0,), (1, 0)])
def test_all_optimal_solutions(each_backend, priorities):
    for seed in seeds(each_backend):
        case = Case(seed, priorities)
        listed = list(case.model.solutions(optimal=True, backend=each_backend))
        assert sorted(result.values for result in listed) == sorted(case.optima())
        assert {result.status for result in listed} == {"optimal"}
    assert case.model.count(optimal=True, backend=each_backend) == len(listed)


@pytest.mark.parametrize("priorities", [(1, 0), (2, 1, 0)])
def test_the_pareto_front(each_backend, priorities):
    for seed in range(1, 2) if each_backend == "minizinc" else range(8):
        case = Case(seed, priorities)
        points = list(case.model.pareto(backend=each_backend))
        assert [case.ranks(point.values) for point in points] == sorted(case.front())
        assert all(point.objectives == case.objectives(point.values) for point in points)


def test_a_front_over_given_objectives_leaves_the_model_alone():
    m = cp.Model()
    x, y = m.int_vars(0, 3, 2)
    m.add(y <= x)
    front = m.pareto(minimize=x, maximize=y, assume=(c for c in [x >= 1]))
    assert [point.objectives for point in front] == [(1, 1), (2, 2), (3, 3)]
    assert m.objective is None
    m.minimize(x)
    assert [point.objectives for point in m.pareto(x, y, assume=[y == 0])] == [(0, 0)]
    with pytest.raises(cp.ModelError, match="two objectives"):
        m.pareto()


def test_an_infeasible_model_has_no_optima_and_no_front():
    case = Case(1, (1, 0))
    case.model.add(case.x[0] > 9)
    assert case.model.solve(time_limit=9).status == "infeasible"
    assert case.model.count(optimal=True) == 0
    assert list(case.model.pareto()) == []


def test_a_later_objective_must_be_defined_too(each_backend):
    m = cp.Model()
    x = m.int_var(0, 3)
    m.minimize(x, priority=1)
    m.minimize(6 // x)
    assert m.solve(each_backend).objectives == (1, 6)
    assert m.count(backend=each_backend) == 3


class ProvesNothing(NativeBackend):
    def run(self, flat, request):
        for event in super().run(flat, request):
            yield Finished(False) if isinstance(event, Finished) else type(event)(event.solutions)


def test_without_a_proof_later_levels_are_still_improved_and_nothing_is_claimed():
    case = Case(4, (1, 0))
    result = case.model.solve(ProvesNothing(), time_limit=60)
    assert (result.status, result.bound) == ("feasible", None)
    assert result.values in case.optima()
    with pytest.raises(cp.TimeLimitError, match="before the optimum"):
        case.model.solutions(optimal=True, backend=ProvesNothing())
    with pytest.raises(cp.TimeLimitError, match="after 0 points"):
        next(case.model.pareto(backend=ProvesNothing()))
    assert case.model.solve(time_limit=0).status == "unknown"


def rebuilt_from_python(model):
    names = {"cp": cp}
    exec(model.to_python(), names)
    return names["model"]


def test_goals_survive_every_way_of_copying(tmp_path):
    for seed in range(6):
        case = Case(seed, (0, 2))
        case.model.save(tmp_path / "model.json")
        for again in (
            cp.load(tmp_path / "model.json"),
            pickle.loads(pickle.dumps(case.model)),
            rebuilt_from_python(case.model),
        ):
            assert {each.values for each in again.solutions(optimal=True)} == case.optima()
            result = pickle.loads(pickle.dumps(again.solve()))
            assert result.objectives == case.objectives(result.values)


def test_one_weighted_objective_keeps_the_order():
    for seed in range(12):
        case = Case(seed, (0, 1, 2))
        optima = case.model._folded().solutions(optimal=True)
        assert {each.values for each in optima} == case.optima()


def test_priorities_reach_minizinc_files_and_comparisons(tmp_path, each_backend):
    if each_backend == "minizinc":
        case = Case(5, (0, 1))
        (tmp_path / "model.mzn").write_text(case.model.to_minizinc())
        again = cp.read_minizinc(tmp_path / "model.mzn")
        assert tuple(again.solve()[again.outputs["x"]]) in case.optima()
    elif each_backend == "native":
        assert cp.compare(Case(5, (0, 1)).model, ["native", "brute-force"]).agree


def test_priorities_too_wide_to_weigh_are_solved_but_not_exported():
    m = cp.Model()
    x = m.int_vars(0, 10**9, 3)
    m.add(x.sum() >= 10**9 + 5)
    for priority in range(3):
        m.minimize(x[priority], priority=priority)
    assert m.solve().objectives == (0, 5, 10**9)
    with pytest.raises(cp.UnsupportedError, match="one priority at a time"):
        m.to_minizinc()


@pytest.mark.parametrize("backend", ["native", "minizinc"])
def test_real_variables_in_soft_rules_priorities_and_explanations(backend):
    require_backend(backend)
    m = cp.Model()
    x, y = m.real_var(0, 10), m.real_var(0, 10)
    m.add(x + y <= 4.5, name="budget")
    m.prefer(x >= 6, 2, per="unit", priority=1)
    m.maximize(y + 0.5 * x)
    result = m.solve(backend)
    assert result.objectives == pytest.approx((3, 2.25), abs=1e-4)
    assert result.violations.amount.tolist() == pytest.approx([1.5], abs=1e-4)
    why = m.explain(backend, assume=[x >= 4.75])
    assert [repair.total for repair in why.repairs] == pytest.approx([0.25] * 2, abs=1e-4)
    with pytest.raises(cp.UnsupportedError, match="endless"):
        m.pareto()


def test_a_later_objective_may_be_unbounded():
    m = cp.Model()
    m.maximize(m.bool_var(), priority=1)
    m.maximize(m.real_var(0, math.inf))
    assert m.solve().status == "unbounded"
    with pytest.raises(cp.ModelError, match="unbounded"):
        m.count([], optimal=True)
