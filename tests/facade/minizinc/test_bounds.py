"""Integers without bounds."""

import math
import pickle
from unittest import mock

import pytest

import unanim as cp
from tests.facade.minizinc.support import from_flatzinc
from unanim.harness.oracle import brute_force
from unanim.minizinc.flatzinc import bounds


def read(*constraints, goal="satisfy"):
    lines = ["var -2..3: a :: output_var;", "var int: x :: output_var;"]
    lines += ["var int: y;"] * any("y" in each.split("(")[1] for each in constraints)
    lines += [f"constraint {each};" for each in constraints]
    return from_flatzinc("\n".join([*lines, f"solve {goal};"]))


@pytest.mark.parametrize(
    ("constraints", "values"),
    [
        (["int_lin_eq([2,-3],[x,a],1)"], {-1, 2, 5}),
        (["int_le(y,x)", "int_lt(a,y)", "int_lin_le([3],[x],2)"], {-1, 0}),
        (["int_times(x,x,a)"], {-1, 0, 1}),
        (["int_times(x,y,6)"], {-6, -3, -2, -1, 1, 2, 3, 6}),
        (["int_times(a,a,y)", "int_plus(y,a,x)"], {0, 2, 6, 12}),
        (["int_div(x,-2,1)"], {-3, -2}),
        (["int_div(-7,a,x)"], {3, 7, -7, -3, -2}),
        (["int_mod(-7,a,x)"], {0, -1}),
        (["int_pow(a,3,x)"], {-8, -1, 0, 1, 8, 27}),
        (["int_abs(x,a)"], set(range(-3, 4))),
        (["int_max(x,0,a)", "int_min(x,5,y)", "int_le(-1,y)"], set(range(-1, 4))),
        (["array_int_element(y,[9,-9],x)"], {9, -9}),
        (["unanim_table([x,y],[4,5,7,1])"], {4, 7}),
        (["unanim_circuit([x,y],5)"], {6}),
        (["int_le(5,x)", "int_le(x,a)"], set()),
    ],
)
def test_inferred_bounds_lose_no_solution(constraints, values):
    model = read(*constraints)
    x = model.outputs["x"]
    assert {result[x] for result in model.solutions([x])} == values


def test_a_guessed_bound_proves_nothing(tmp_path):
    # Its only solutions lie beyond the guess.
    model = read("int_lt_reif(1000000000000,x,true)")
    model.save(tmp_path / "model.json")
    names = {"cp": cp}
    exec(model.to_python(), names)
    twins = [cp.load(tmp_path / "model.json"), names["model"], pickle.loads(pickle.dumps(model))]
    for each in (model, model.copy(), model.subset(model.constraints), *twins):
        result = each.solve()
        assert result.status == "unknown" and "`x` has no bounds" in result.stats["guess"]
        for ask in (each.count, lambda each=each: list(each.solutions())):
            with pytest.raises(cp.UnsupportedError, match="may be more solutions"):
                ask()
    result = read("int_le(a,x)", goal="maximize x").solve()
    assert (result.status, result.bound) == ("feasible", None)


def test_a_guess_on_the_worse_side_of_the_objective_spares_the_proof():
    model = read("int_le(a,x)", "int_lin_eq([2,-1],[x,y],0)", goal="minimize y")
    result = model.solve()
    assert (result.status, result.objective) == ("optimal", -4)
    model.maximize(model.outputs["x"])
    assert model.solve().status == "feasible"
    assert read("int_le(a,x)", "int_le(x,y)", goal="minimize x").solve().status == "feasible"


def test_a_subset_loses_the_proof_that_rested_on_its_constraints():
    model = read("int_le(a,x)", "int_lin_eq([2,-1],[x,y],0)", goal="minimize y")
    assert model.subset(model.constraints[:1]).solve().status == "feasible"
    names = {"cp": cp}
    exec(model.to_python(), names)
    assert names["model"].solve().status == model.copy().solve().status == "optimal"


@pytest.mark.parametrize(
    "claim",
    [
        cp.Model.propagate,
        cp.Model.explain,
        cp.Model.to_minizinc,
        brute_force,
        lambda model: model.check([0, 10**12 + 1]),
        lambda model: list(model.pareto(minimize=model.variables)),
    ],
)
def test_what_would_claim_a_proof_refuses_a_guess(claim):
    with pytest.raises(cp.UnsupportedError, match="`x` has no bounds"):
        claim(read("int_lt_reif(1000000000000,x,true)"))


def test_a_guess_can_be_made_and_taken_back():
    model = cp.Model()
    model.maximize(model.int_var(0, 3))
    model.mark_guess("the horizon is an estimate")
    assert model.solve().status == "feasible"
    assert "prove nothing, since the horizon" in str(model.trace())
    model.mark_guess(None)
    assert model.solve().status == "optimal" and "maximize" in model.to_minizinc()


@pytest.mark.parametrize(
    ("constraints", "values"),
    [
        (["float_lin_le([0.1],[f],0.3)", "float_le(-1.5,f)"], range(-1, 4)),
        (["float_lin_eq([2.0,-1.0],[f,h],0.0)"], range(-1, 4)),
        (["float_plus(f,1.0,g)", "float_abs(g,h)"], range(-7, 6)),
        (["float_times(f,f,h)"], range(-2, 3)),
        (["float_times(f,-2.0,h)"], range(-3, 2)),
        (["float_div(f,0.5,h)"], range(-1, 4)),
        (["float_sqrt(f,g)", "float_lt(g,2.1)"], range(5)),
        (["float_max(f,0.0,h)", "float_min(f,9.0,g)", "float_le(4.0,g)"], range(4, 7)),
        (["array_float_element(a,[7.0,-8.0,0.5],f)"], [7, -8]),
    ],
)
def test_bounds_follow_from_float_constraints(constraints, values):
    lines = ["var -2..3: a;", "var int: x :: output_var;", "var float: f;", "var float: g;"]
    lines += ["var -2.5..6.0: h;", *(f"constraint {c};" for c in ["int2float(x,f)", *constraints])]
    model = from_flatzinc("\n".join([*lines, "solve satisfy;"]))
    x = model.outputs["x"]
    assert {result[x] for result in model.solutions([x])} == set(values)
    assert model.declared["f"].bounds == (-math.inf, math.inf)


def test_a_long_sum_is_not_revisited_for_each_guess():
    names = [f"x{number}" for number in range(200)]
    lines = [f"var int: {name};" for name in [*names, "total"]]
    lines.append(f"constraint int_lin_eq({[1] * 200 + [-1]}, [{','.join(names)},total], 0);")
    with mock.patch.object(bounds, "_tighten", wraps=bounds._tighten) as tighten:
        model = from_flatzinc("\n".join([*lines, "solve satisfy;"]))
    *parts, total = model.variables
    assert total.upper == sum(part.upper for part in parts) and 0 < tighten.call_count < 20


def test_a_guess_is_cut_down_until_products_fit():
    model = read("int_times(x,x,y)", "int_lin_eq([1,-1,0],[y,x,a],90)", "int_le(0,x)")
    assert model.solve()[model.outputs["x"]] == 10
