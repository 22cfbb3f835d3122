"""MiniZinc's floats, as input."""

import math

import pytest

import unanim as cp
from tests.facade.minizinc.support import from_flatzinc, write
from unanim.cli.flatzinc import main

UNARY = {
    "abs": abs,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    **{
        name: getattr(math, name) for name in ("log2", "log10", "sin", "cos", "tan", "asin", "acos")
    },
    **{name: getattr(math, name) for name in ("atan", "sinh", "cosh", "tanh", "asinh", "atanh")},
}
CALLS = {
    **{f"float_{name}(x, y)": function(0.6) for name, function in UNARY.items()},
    "float_acosh(1.5, y)": math.acosh(1.5),
    "float_plus(x, 1e-1, y)": 0.7,
    "float_times(x, x, y)": 0.36,
    "float_div(x, -2.0, y)": -0.3,
    "float_pow(x, 3.0, y)": 0.216,
    "float_pow(2.0, x, y)": 2**0.6,
    "float_min(x, 0.5, y)": 0.5,
    "array_float_maximum(y, [x, 0.5, -1.0])": 0.6,
    "array_var_float_element(2, [0.1, x], y)": 0.6,
    "float_lin_eq(weights, [x, y], 1.0)": -0.4,
    "int2float(-3, y)": -3,
}


@pytest.mark.parametrize(("call", "value"), CALLS.items())
def test_each_built_in_has_its_value(call, value):
    model = from_flatzinc(
        "array [1..2] of float: weights = [2.0, 0.5]; var float: x = 0.6; "
        f"var -9.0..9.0: y :: output_var; constraint {call}; solve satisfy;"
    )
    assert model.solve()[model.outputs["y"]] == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize(
    ("base", "exponent", "value"),
    [
        (0, 2, 0),
        (0, 0, 1),
        (-2, 3, -8),
        (-2, 2, 4),
        (2.25, 0.5, 1.5),
        (-2, 0.5, None),
        (0, -1, None),
    ],
)
def test_a_variable_exponent_takes_any_base(base, exponent, value):
    model = from_flatzinc(
        f"var -3.0..3.0: b = {base:.2f}; var -3.0..3.0: e = {exponent:.2f}; "
        "var -9.0..9.0: y :: output_var; constraint float_pow(b, e, y); solve satisfy;"
    )
    result = model.solve()
    assert (result[model.outputs["y"]] if result else None) == pytest.approx(value, abs=1e-6)


def test_a_loan_is_solved_and_printed(tmp_path):
    text = """
        var float: repayment; float: rate = 0.04;
        array [0..4] of var float: owed;
        constraint owed[0] = 1000.0 /\\ owed[4] = 0.0;
        constraint forall(q in 1..4)(owed[q] = owed[q - 1] * (1.0 + rate) - repayment);
        output [show_float(1, 2, repayment)];
    """
    model = cp.read_minizinc(write(tmp_path, text))
    result = model.solve()
    assert model.output(result).strip() == "275.49"
    assert model.output_values(result)["repayment"] == pytest.approx(40 / (1 - 1.04**-4))


@pytest.mark.parametrize(
    ("items", "flags", "printed"),
    [
        ("constraint float_eq(x, 0.5); solve satisfy;", ["-a"], "x = 0.5;\n----------\n"),
        (
            "constraint float_le(x, 2.5); solve maximize x;",
            [],
            "x = 2.5;\n----------\n==========\n",
        ),
        ("constraint float_le(x, 2.5); solve minimize x;", [], "=====UNBOUNDED=====\n"),
        ("constraint float_lt(x, x); solve satisfy;", [], "=====UNSATISFIABLE=====\n"),
    ],
)
def test_the_flatzinc_solver_says_what_is_proven(items, flags, printed, tmp_path, capsys):
    path = write(tmp_path, f"var float: x :: output_var; {items}", "model.fzn")
    assert main([*flags, str(path)]) == 0
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("constraint int_le(x, 1);", "argument 1 must be of type var int"),
        ("constraint int_lin_le([1], [x], 1);", "argument 2 must be of type array"),
        ("constraint float_le(x, 1e999);", "expected a finite float"),
        ("var 0.5..: y;", "expected a finite float"),
    ],
)
def test_a_float_is_no_integer(item, message):
    with pytest.raises(cp.ModelError, match=f"line 2: .*{message}"):
        from_flatzinc(f"var 0.0..1.0: x;\n{item}\nsolve satisfy;")
