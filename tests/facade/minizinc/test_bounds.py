"""Integers without bounds."""

from unittest import mock

import pytest

import unanim as cp
from tests.facade.minizinc.support import from_flatzinc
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
    for each in (model, cp.load(tmp_path / "model.json")):
        result = each.solve()
        assert result.status == "unknown" and "`x` has no bounds" in result.stats["guess"]
        for ask in (each.count, lambda each=each: list(each.solutions())):
            with pytest.raises(cp.UnsupportedError, match="may be more solutions"):
                ask()
    for text in (model.to_python(), model.to_minizinc()):
        assert "Solutions may be missing" in text.splitlines()[0]
    result = read("int_le(a,x)", goal="maximize x").solve()
    assert (result.status, result.bound) == ("feasible", None)


def test_a_guess_on_the_worse_side_of_the_objective_spares_the_proof():
    model = read("int_le(a,x)", "int_lin_eq([2,-1],[x,y],0)", goal="minimize y")
    result = model.solve()
    assert (result.status, result.objective) == ("optimal", -4)
    model.maximize(model.outputs["x"])
    assert model.solve().status == "feasible"
    assert read("int_le(a,x)", "int_le(x,y)", goal="minimize x").solve().status == "feasible"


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
