"""Every built-in, plain, reified and half-reified, against its definition in the specification."""

import operator
from fractions import Fraction
from itertools import product

import pytest

import unanim as cp
from tests.facade.minizinc.support import from_flatzinc
from unanim.minizinc.flatzinc import loader
from unanim.minizinc.flatzinc.signatures import PREDICATES

DOMAINS = {"x": range(-3, 4), "y": range(-2, 3), "z": range(-3, 5), "i": range(-1, 5)}
DOMAINS |= {"n": range(-3, 1), "u": range(3), **dict.fromkeys("pqrb", (False, True))}
RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "le", "lt", "ge", "gt")}


def div(a, b):
    return int(Fraction(a, b)) if b else None


def mod(a, b):
    return a - b * div(a, b) if b else None


def power(a, b):
    return a**b if b >= 0 else div(1, a**-b)


def at(items, index):
    return items[index - 1] if 1 <= index <= len(items) else None


CASES = {
    "bool2int(p,x)": lambda p, x: x == p,
    "int_abs(x,y)": lambda x, y: abs(x) == y,
    "int_negate(x,y)": lambda x, y: -x == y,
    "int_plus(x,y,u)": lambda x, y, u: x + y == u,
    "int_minus(x,y,u)": lambda x, y, u: x - y == u,
    "int_times(x,y,u)": lambda x, y, u: x * y == u,
    "int_div(z,y,x)": lambda z, y, x: div(z, y) == x,
    "int_div(n,u,y)": lambda n, u, y: div(n, u) == y,
    "int_div(x,-2,y)": lambda x, y: div(x, -2) == y,
    "int_mod(z,x,y)": lambda z, x, y: mod(z, x) == y,
    "int_mod(u,n,y)": lambda u, n, y: mod(u, n) == y,
    "int_mod(n,2,y)": lambda n, y: mod(n, 2) == y,
    "int_pow(y,x,z)": lambda y, x, z: power(y, x) == z,
    "int_pow_fixed(y,2,z)": lambda y, z: y * y == z,
    "int_min(x,y,u)": lambda x, y, u: min(x, y) == u,
    "int_max(x,y,u)": lambda x, y, u: max(x, y) == u,
    "array_int_minimum(u,[x,y,1])": lambda u, x, y: min(x, y, 1) == u,
    "array_int_maximum(u,[x,y,1])": lambda u, x, y: max(x, y, 1) == u,
    "array_int_maximum(u,[])": lambda u: False,
    "array_int_element(i,[2,-1,2],x)": lambda i, x: at([2, -1, 2], i) == x,
    "array_int_element(i,[],x)": lambda i, x: False,
    "array_int_element(0,[1],x)": lambda x: False,
    "array_var_int_element(i,[u,1,n],y)": lambda i, u, n, y: at([u, 1, n], i) == y,
    "array_var_int_element(2,[1,u],y)": lambda u, y: u == y,
    "array_bool_element(i,[true,false],p)": lambda i, p: at([True, False], i) == p,
    "array_var_bool_element(i,[q,true,r],p)": lambda i, q, r, p: at([q, True, r], i) == p,
    "set_in(z,{-3,-1,0,4})": lambda z: z in (-3, -1, 0, 4),
    "set_in(z,-1..2)": lambda z: -1 <= z <= 2,
    "set_in(z,{})": lambda z: False,
    "bool_not(p,q)": lambda p, q: p != q,
    "bool_and(p,q)": lambda p, q: p and q,
    "bool_or(p,q)": lambda p, q: p or q,
    "bool_xor(p,q)": lambda p, q: p != q,
    "array_bool_and([p,q,true])": lambda p, q: p and q,
    "array_bool_or([p,q,false])": lambda p, q: p or q,
    "array_bool_xor([p,q,r])": lambda p, q, r: (p + q + r) % 2 == 1,
    "bool_clause([p],[q,r])": lambda p, q, r: p or not q or not r,
    "bool_clause([],[])": lambda: False,
    "int_lin_eq([1,-2],[x,y],1)": lambda x, y: x - 2 * y == 1,
}
for _name, _holds in RELATIONS.items():
    CASES[f"int_{_name}(x,y)"] = lambda x, y, holds=_holds: holds(x, y)
    CASES[f"bool_{_name}(p,q)"] = lambda p, q, holds=_holds: holds(p, q)
    CASES[f"int_lin_{_name}([2,-1,3],[u,y,1],4)"] = lambda u, y, holds=_holds: holds(2 * u - y, 1)
    CASES[f"bool_lin_{_name}([2,-1],[p,q],y)"] = lambda p, q, y, holds=_holds: holds(2 * p - q, y)


def solutions_of(call, names):
    lines = [
        f"var {'bool' if name in 'pqrb' else f'{DOMAINS[name][0]}..{DOMAINS[name][-1]}'}: {name}"
        " :: output_var;"
        for name in names
    ]
    model = from_flatzinc("\n".join([*lines, f"constraint {call};", "solve satisfy;"]))
    return sorted(result.values for result in model.solutions(backend="native"))


@pytest.mark.parametrize("call", CASES)
def test_a_builtin_has_the_solutions_of_its_definition(call):
    holds = CASES[call]
    names = [name for name in holds.__code__.co_varnames if name in DOMAINS]
    truths = {row: bool(holds(*row)) for row in product(*map(DOMAINS.get, names))}
    name, arguments = call[:-1].split("(")
    reified = sorted((*row, truth) for row, truth in truths.items())
    implied = sorted({*reified, *((*row, False) for row in truths)})
    assert solutions_of(call, names) == [row for row, truth in truths.items() if truth]
    assert solutions_of(f"{name}_reif({arguments},b)", [*names, "b"]) == reified
    assert solutions_of(f"{name}_imp({arguments},b)", [*names, "b"]) == implied
    if name.endswith(("_and", "_or", "_xor")):
        assert solutions_of(f"{name}({arguments},b)", [*names, "b"]) == reified


def test_every_builtin_has_a_case():
    assert loader.PREDICATES is PREDICATES
    names = {name for name in PREDICATES if not name.endswith(("_reif", "_imp"))}
    # Those on floats have their cases with the real variables.
    names = {name for name in names if "unanim" not in name and "float" not in name}
    assert names == {case.split("(")[0] for case in CASES}


def test_copies_of_a_variable_are_dropped_but_their_domains_hold():
    model = from_flatzinc("""
        var bool: p :: output_var; var 0..9: x :: output_var;
        var 1..1: i; var 5..12: y; var int: z; var {3,7}: holed;
        constraint bool2int(p,i);
        constraint int_lin_eq([2,-1],[x,y],-1);
        constraint int_lin_eq([1,1],[z,y],0);
        constraint int_lin_eq([1,-1],[x,holed],0);
        constraint int_lin_le([1,3],[z,i],-4);
        solve satisfy;""")
    assert [variable.name for variable in model.variables] == ["p", "x", "holed"]
    assert [result.values for result in model.solutions()] == [(1, 3, 3)]


def test_numbers_past_the_range_are_refused_with_their_line():
    with pytest.raises(cp.UnsupportedError, match=r"line 2: int_times: .*2\*\*62"):
        from_flatzinc("var 0..10000000000: x;\nconstraint int_times(x,x,x);\nsolve satisfy;")
