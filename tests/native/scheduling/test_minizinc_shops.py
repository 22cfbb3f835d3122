"""Flexible shops as MiniZinc users write them must all be recognised."""

import pytest

import unanim as cp
from tests.support import require_backend

# Twelve jobs of two steps keep three machines busy for 144 / 3, a bound that no single row gives.
SHARED = """
include "globals.mzn";
set of int: T = 1..24;
set of int: M = 1..3;
array[T, M] of int: time = array2d(T, M, [
    if (t + m) mod 3 = 0 then 11 else 4 + t mod 4 + (t mod 8) div 4 endif | t in T, m in M]);
array[T] of var 0..300: start;
array[T] of var 1..11: length;
var 0..300: makespan;
constraint forall(t in T where t mod 2 = 1)(start[t] + length[t] <= start[t + 1]);
constraint forall(t in T where t mod 2 = 0)(start[t] + length[t] <= makespan);
solve minimize makespan;
"""
NUMBERS = "array[T] of var M: on; constraint forall(t in T)(length[t] = time[t, on[t]]);"
STYLES = {
    "flags": """array[T, M] of var bool: b;
        constraint forall(t in T)(sum(b[t, ..]) <= 1 /\\ exists(b[t, ..]));
        constraint forall(t in T, m in M)(b[t, m] -> length[t] = time[t, m]);
        constraint forall(m in M)(cumulative(start, time[.., m], [b[t, m] | t in T], 1));""",
    "alternative": """array[T, M] of var opt 0..300: own;
        constraint forall(t in T)(alternative(start[t], length[t], own[t, ..], time[t, ..]));
        constraint forall(m in M)(disjunctive(own[.., m], time[.., m]));""",
    "demands": NUMBERS
    + "constraint forall(m in M)(cumulative(start, length, [on[t] = m | t in T], 1));",
    "diffn": NUMBERS + "constraint diffn(start, on, length, [1 | t in T]);",
    "pairwise": NUMBERS
    + """constraint forall(a, b in T where a < b)(on[a] = on[b] ->
        start[a] + length[a] <= start[b] \\/ start[b] + length[b] <= start[a]);""",
}


@pytest.mark.parametrize("style", STYLES)
def test_the_first_schedule_is_good_and_comes_with_the_load_bound(style, tmp_path):
    require_backend("minizinc")
    (tmp_path / "shop.mzn").write_text(SHARED + STYLES[style])
    first = next(iter(cp.read_minizinc(tmp_path / "shop.mzn").improving(backend="native")))
    assert first.bound == 48
    assert first.objective <= 56
