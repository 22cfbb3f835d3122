import inspect
import pickle
from random import Random

import pytest

import unanim as cp

cpmpy = pytest.importorskip("cpmpy")

from cpmpy.expressions import globalconstraints, globalfunctions  # noqa: E402
from cpmpy.solvers.utils import SolverLookup  # noqa: E402
from cpmpy.tools.explain import mus  # noqa: E402

from tests.facade.converting.random_cpmpy import KINDS, evaluated, random_model  # noqa: E402
from unanim.converting.cpmpy.solver import register  # noqa: E402


def assert_same_solutions(model):
    variables, theirs = evaluated(model)
    ours = [tuple(r[variables]) for r in cp.from_cpmpy(model).solutions(backend="native")]
    assert sorted(ours) == sorted(theirs), model
    return len(ours)


def test_the_random_models_have_every_global():
    bases = (globalconstraints.GlobalConstraint, globalfunctions.GlobalFunction)
    for module in (globalconstraints, globalfunctions):
        for name, each in inspect.getmembers(module, inspect.isclass):
            assert name in KINDS or each in bases or not issubclass(each, bases)


@pytest.mark.parametrize("kind", KINDS)
def test_random_models_have_the_same_solutions(kind):
    counts = [assert_same_solutions(random_model(Random(seed), kind)) for seed in range(12)]
    assert any(counts)


class IsEven(globalconstraints.GlobalConstraint):
    def __init__(self, value):
        super().__init__("is_even", (value,))

    def decompose(self):
        half, rest, free = cpmpy.intvar(0, 5), cpmpy.boolvar(), cpmpy.boolvar()
        return [~rest], [self.args[0] == 2 * half + rest, free | ~free]

    def value(self):
        return self.args[0].value() % 2 == 0


def test_a_users_own_global_is_decomposed_without_multiplying_the_solutions():
    x, y = cpmpy.intvar(0, 4, shape=2)
    assert assert_same_solutions(cpmpy.Model(IsEven(x), ~IsEven(x + y))) == 6
    with pytest.raises(cp.ModelError, match=r"`is_even` of .* may be undefined"):
        cp.from_cpmpy(cpmpy.Model(~IsEven(x // y)))


def test_results_are_read_with_the_originals_variables():
    x, flag = cpmpy.intvar(-7, 7, shape=(2, 2), name="x"), cpmpy.boolvar(name="flag")
    model = cpmpy.Model(cpmpy.AllDifferent(x), cpmpy.Increasing(x), flag == (x[0, 0] < 0))
    model.minimize(cpmpy.sum(x))
    result = pickle.loads(pickle.dumps(cp.from_cpmpy(model).solve()))
    assert (result.objective, result[x].tolist()) == (-22, [[-7, -6], [-5, -4]])
    assert result[[x[0, 0] // 2, x[0, 0] % 2]] == [-3, -1]
    assert result[flag] is True and result[x > -6].tolist() == [[False, False], [True, True]]
    assert x[0, 0].value() is None
    with pytest.raises(cp.ModelError, match="`spare` is in no constraint"):
        result[cpmpy.boolvar(name="spare")]


def test_what_cannot_be_converted_is_named():
    x = cpmpy.intvar(0, 3, shape=2, name="x")
    with pytest.raises(cp.ModelError, match=r"takes a cpmpy\.Model"):
        cp.from_cpmpy([x[0] > 1])
    direct = cpmpy.DirectConstraint("AddAllDifferent", (x,))
    with pytest.raises(cp.ModelError, match=r"constraints\[1\].*`AddAllDifferent`"):
        cp.from_cpmpy(cpmpy.Model(x[0] > 1, direct))
    with pytest.raises(cp.ModelError, match=r"different bounds are called `x\[0\]`"):
        cp.from_cpmpy(cpmpy.Model(x[0] > cpmpy.intvar(0, 9, name="x[0]")))


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(SolverLookup, "base_solvers", SolverLookup.base_solvers)
    register()


@pytest.mark.parametrize("name", ["unanim", "unanim:native"])
def test_cpmpy_can_solve_with_us(registered, name):
    x = cpmpy.intvar(0, 3, shape=3)
    model = cpmpy.Model(cpmpy.AllDifferent(x))
    seen = []
    assert model.solveAll(name, display=lambda: seen.append(tuple(x.value()))) == 24
    assert len(set(seen)) == 24 and model.status().exitstatus.name == "OPTIMAL"
    assert model.solveAll(name, solution_limit=5) == 5

    model.maximize(4 * x[0] + 2 * x[1] + x[2])
    assert model.solve(name, time_limit=10, seed=1)
    assert (model.objective_value(), x.value().tolist()) == (17, [3, 2, 1])
    model.add(cpmpy.sum(x) < 3)
    assert not model.solve(name) and x[0].value() is None
    assert model.status().exitstatus.name == "UNSATISFIABLE"


def test_the_solver_is_incremental_and_gives_cores(registered):
    x, flags = cpmpy.intvar(0, 9), cpmpy.boolvar(shape=3)
    solver = SolverLookup.get("unanim:native", cpmpy.Model(flags.implies([x > 5, x != 7, x < 3])))
    solver.solution_hint([x], [8])
    assert solver.solve(assumptions=flags[:2]) and x.value() == 8
    assert not solver.solve(assumptions=flags)
    assert [flag.name for flag in solver.get_core()] == [flags[0].name, flags[2].name]
    solver += x < 8
    solver.maximize(globalfunctions.FloatSum([0.5], [x]))
    assert solver.solve(display=lambda: None) and solver.objective_value() == 3.5
    assert len(mus([x > 5, x != 7, x < 3], solver="unanim:native")) == 2
