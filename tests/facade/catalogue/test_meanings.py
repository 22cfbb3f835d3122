"""Pins the checkers, which the rig trusts, by worked examples and by known counts."""

import re

import pytest

import unanim as cp
from unanim.harness.fuzzing import samples
from unanim.harness.oracle import brute_force

# A sum of digits, modulo 3; and a diagram for the words 00, 01 and 12.
NAMES = {name: getattr(cp, name) for name in cp.__all__}
NAMES["digits"] = [(s, v, (s + v) % 3) for s in range(3) for v in range(4)]
NAMES["priced"] = [
    ("off", 0, "off", 0),
    ("off", 1, "on", 5),
    ("on", 1, "on", 1),
    ("on", 0, "off", 0),
]
NAMES["diagram"] = [("r", 0, "a"), ("r", 1, "b"), ("a", 0, "t"), ("a", 1, "t"), ("b", 2, "t")]

TRUE = """
all_different([]); all_different([3, -1, 2]); all_different([0, 5, 0, 7, 7], ignoring=[0, 7])
all_equal([]); all_equal([4, 4, 4]); all_equal([0, 4, 0, 4], ignoring=0)
member(3, [1, 3]); member(2, range(3)); member(4, range(0, 9, 2)); member(3, [constant(2) + 1])
count([1, 2, 1], 1) == 2; among([1, 2, 3, 2], [2, 3, 3]) == 3; among([], [1]) == 0
count_distinct([1, 2, 1, 3]) == 3; count_distinct([0, 1, 1], ignoring=0) == 1
count_distinct([]) == 0; min([3, -2]) == -2; max(3, -2) == 3; element([5, 6], 1) == 6
cardinality([1, 1, 2, 9], [1, 2, 3], [2, 1, 0]); cardinality([1, 2], {2: 1, 1: 1}, closed=True)
at_most([True, False], 1); at_least([True, True], 1); exactly([True, False, True], 2)
xor([True, True, True]); argmin([3, 1, 1]) == 1; argmax([2, 5, 5, 1]) == 1
increasing([1, 1, 2]); increasing([1, 2], strict=True); decreasing([2, 2, 1]); decreasing([])
lex_less([1, 2], [1, 3]); lex_less([1], [1, 0]); lex_less([1], [1], strict=False)
lex_chain([[0, 9], [1, 0], [1, 1]]); lex_chain([[1], [1]], strict=False); lex_chain([])
value_precedence([4, 1, 2, 1, 3], [1, 2, 3]); value_precedence([1, 1], [1, 2])
sort([3, 1, 3], [1, 3, 3]); inverse([1, 2, 0], [2, 0, 1]); channel(1, [False, True, False])
elements([4, 7], [1, 0, 1], [7, 4, 7]); lookups([[1, 2], [3, 4]], [1], [1, 0], [0], [4])
table([1, 2], [[0, 0], [1, None]]); table([1], [[2]], forbidden=True); table([], [[]])
regular([1, 3, 2], digits, 0, [0]); regular([], digits, 1, [1]); regular([1, 1, 0], "1+ 0")
regular([1], [(0, 1, 1), (0, 1, 2)], 0, [2]); cost_regular([1, 1, 0, 1], priced, "off", ["on"], 11)
mdd([1, 2], diagram); mdd([0, 1], diagram[::-1], "r"); predicate(lambda a, b: a < b, [1, 2])
sliding_sum([1, 0, 1, 1], 2, 1, 2); sliding_sum([9], 2, 0, 0)
bin_packing([0, 2, 0], [3, 4, 5], [8, 0, 4]); bin_packing([1], [3], [0, 4], at_most=True)
knapsack([2, 0, 1], [3, 9, 1], [5, 9, 2], 7, 12)
no_overlap([0, 2], [2, 1]); no_overlap([0, 1], [3, 0]); no_overlap([0, 0], 1, present=[True, False])
cumulative([0, 1, 2], 2, [1, 2, 1], 3); cumulative([0, 0], 1, 2, 2, present=[False, True])
no_overlap_2d([0, 2], [0, 0], 2, 2); no_overlap_2d([0, 1], [0, 1], [3, 0], 3)
no_overlap_2d([0, 0], [0, 0], 1, 1, present=[True, False]); reservoir([1, 3, 5], [2, -1, -1], 0, 2)
setup_times([0, 3], 1, [[0, 2], [9, 0]]); setup_times([0, 1], 1, [[0, 2], [2, 0]], [1, 1])
setup_times([0, 1, 2], 1, [[0, 0, 9], [9, 0, 0], [9, 9, 0]])
setup_times([0, 1], [1, 0], [[5]], [0, 0])
changeovers([5, 1], [7, 0], [[0, 2], [7, 0]])
changeovers([5, 1], [9, 3], [3, 4], first=9, backward=True)
on_calendar([1], [6], [2], [(0, 2), (5, 9)]); on_calendar([3], [3], [0], [])
working_time(6, [(0, 2), (5, 9)]) == 3
on_calendar([1], [5], [1], [(0, 2), (5, 9)], waits=True)
working_time(4, [(1, 3), (0, 2)]) == 3
reservoir([1, 1], [5, -5], 0, 0); reservoir([1], [9], 0, 1, present=[False])
circuit([]); circuit([0]); circuit([2, 0, 1]); subcircuit([0, 1]); subcircuit([0, 3, 2, 1])
routes([0]); routes([0, 2, 0, 0]); routes([1, 1, 0], depot=1)
"""
FALSE = """
all_different([1, 2, 1]); all_different([0, 5, 5], ignoring=0); all_equal([4, 4, 5])
all_equal([4, 0, 5], ignoring=0); member(2, [1, 3]); member(3, range(3)); member(0, [])
cardinality([1, 1], [1], [1]); cardinality([1, 9], [1], [1], closed=True)
at_most([True, True], 1); at_least([True, False], 2); exactly([True], 0); xor([]); xor([True, True])
increasing([2, 1]); increasing([1, 1], strict=True); decreasing([1, 2])
decreasing([2, 2], strict=True); lex_less([1], [1]); lex_less([1, 0], [1], strict=False)
lex_chain([[0], [2], [1]]); lex_chain([[1], [1]]); value_precedence([2, 1, 3], [1, 2, 3])
value_precedence([1, 3], [1, 2, 3]); sort([3, 1, 3], [1, 1, 3]); sort([2, 1], [2, 1])
inverse([1, 2, 0], [1, 2, 0]); inverse([-1], [0]); channel(0, [True, True]); channel(2, [False] * 2)
elements([4, 7], [1], [4]); elements([4], [1], [4]); lookups([[1, 2]], [0], [1, 0], [0], [1])
table([1], []); table([1, 2], [[None, 2]], forbidden=True); predicate(lambda a, b: a < b, [2, 1])
regular([1, 3], digits, 0, [0]); regular([4], digits, 0, [1]); regular([0], "1+ 0")
cost_regular([1, 1], priced, "off", ["on"], 10); cost_regular([0], priced, "off", ["on"], 0)
mdd([1, 0], diagram); sliding_sum([1, 0, 0, 1], 2, 1, 2); sliding_sum([0, 1, 2], 2, 0, 2)
bin_packing([0], [3], [4]); bin_packing([0], [3], [2], at_most=True); bin_packing([-1], [0], [0])
knapsack([1], [3], [5], 3, 4); knapsack([1], [3], [5], 4, 5); knapsack([-1], [3], [5], -3, -5)
no_overlap([0, 1], 2); no_overlap([0], [-1]); cumulative([0, 1], 2, 2, 3); cumulative([], 1, 1, -1)
no_overlap_2d([0, 1], [0, 1], 2, 2); no_overlap_2d([0], [0], 1, -1)
setup_times([3, 0], 1, [[0, 2], [3, 0]]); setup_times([0, 1, 2], 1, [[2]], [0, None, 0])
setup_times([0, 0], 1, [[0]], [0, None])
changeovers([5, 1], [2, 0], [[0, 2], [7, 0]]); changeovers([1, 1], 0, [0, 0])
on_calendar([1], [6], [2], [(0, 2), (5, 9)], pauses=False); on_calendar([4], [6], [1], [(5, 9)])
on_calendar([1], [5], [1], [(0, 2), (5, 9)]); on_calendar([3], [4], [0], [])
reservoir([2, 1], [1, -1], 0, 1); reservoir([1, 2], [1, 1], 0, 1); reservoir([0], [1], 1, 1)
circuit([1, 0, 2]); circuit([1, 2, 1])
subcircuit([1, 0, 3, 2]); subcircuit([1, 1]); subcircuit([-1])
routes([1, 0]); routes([0, 2, 1]); routes([0, 3, 3, 0]); routes([0, 1]); routes([0, -1])
"""


def split(text):
    return [code.strip() for code in re.split("[;\n]", text) if code.strip()]


@pytest.mark.parametrize(
    ("code", "holds"), [(code, text is TRUE) for text in (TRUE, FALSE) for code in split(text)]
)
def test_an_example(code, holds):
    m = cp.Model()
    m.add(eval(code, NAMES))
    assert m.check([]) == holds
    assert m.count() == holds


def test_every_global_has_examples():
    registered = {*samples.CONSTRAINTS, *samples.FUNCTIONS}
    own = {name for name in registered if name in vars(samples)} | {"min", "max"}
    assert own <= {code.split("(")[0] for code in split(TRUE)}
    assert own & set(samples.CONSTRAINTS) <= {code.split("(")[0] for code in split(FALSE)}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("circuit(x)", 24),  # 4!
        ("subcircuit(x)", 85),  # 1 + sum of C(5, k) (k - 1)! for k from 2
        ("routes(x, depot=2)", 73),  # sets of lists on 4 elements
        ("inverse(x, x)", 26),  # involutions
        ("value_precedence(x, range(5))", 52),  # the Bell number
        ("increasing(x)", 126),  # C(9, 5)
        ("count_distinct(x) == 2", 300),  # C(5, 2) (2**5 - 2)
        ("all_different(x, ignoring=0)", 501),  # sum of C(5, k) 4! / (4 - k)!
        ("cardinality(x, range(5), x)", 1),  # the magic series 2 1 2 0 0
        ("regular(x, '(0 | 1 0)* 1?')", 13),  # Fibonacci: no two ones in a row
    ],
)
def test_a_known_count(code, expected):
    m = cp.Model()
    held = eval(code, {**NAMES, "x": m.int_vars(0, 4, 5)})
    m.add(held)
    assert len(brute_force(m)) == m.count() == expected


@pytest.mark.parametrize(
    "pattern",
    [
        "",
        "0*",
        "(0|1)* 2",
        ". [^0] .*",
        "[0-1]{2,} 2?",
        "(1 2?){1,3}",
        "(|0)(1*|2+)*",
        "0{3}|1{0}",
        "((0)*1)*",
    ],
)
def test_a_regular_expression_matches_as_pythons_does(pattern):
    for length in range(5):
        m = cp.Model()
        word = m.int_vars(0, 2, length)
        words = brute_force(m)
        m.add(cp.regular(word, pattern))
        python = re.compile(pattern.replace(" ", ""))
        assert brute_force(m) == {w for w in words if python.fullmatch("".join(map(str, w)))}


@pytest.mark.parametrize("holds", [True, False])
def test_a_long_window_slides(holds):
    m = cp.Model()
    x = m.int_vars([0] * 3 + [1] * 30 + [0] * 3, 1)
    held = cp.sliding_sum(x, 33, 32, 32)
    m.add(held if holds else ~held)
    assert {s.values for s in m.solutions()} == brute_force(m) != set()


def test_routes_are_a_circuit_when_optimising(each_backend):
    m = cp.Model()
    successors = m.int_vars(0, 4, 5)
    m.add(cp.routes(successors), cp.count(successors[1:], 0) == 2)
    m.minimize(cp.sum(abs(successors[k] - k - 1) for k in range(1, 5)))
    assert m.solve(each_backend).objective == 7


MISTAKES = {
    "all_different(x, strength='strong')": "strength",
    "all_different(x, ignoring=x[0])": "expected an integer",
    "member(x, [1])": "one value",
    "among(x, x)": "expected an integer",
    "cardinality(x, [1, 1], 1)": "distinct",
    "cardinality(x, [1])": "values and counts",
    "cardinality(x, [1, 2], [1])": "2 counts",
    "at_most(x, 1)": "Boolean",
    "argmin([])": "at least one",
    "sort(x, x[:2])": "expected 3",
    "lex_chain(x)": "a list or an array",
    "sliding_sum(x, 0, 0, 1)": "at least 1",
    "bin_packing(x, [1, -2, 1], x)": "negative",
    "bin_packing(x, x, x)": "expected an integer",
    "knapsack(x, [1, 2], 1, 0, 0)": "3 weights",
    "no_overlap_2d(x, x[:1], 1, 1)": "3 ys",
    "reservoir(x, 1, 0, 1, present=x)": "Boolean",
    "routes(x, depot=3)": "depot",
    "regular(x, digits)": "start state",
    "regular(x, digits, 7, [0])": "start state 7",
    "regular(x, digits, 0, ['end'])": "'end'",
    "regular(x, [(0, 1)], 0, [0])": "state, value, next state",
    "regular(x, '0*', 0)": "no start",
    "regular(x, '(0')": "no `)`",
    "regular(x, '0)')": "no `(`",
    "regular(x, '[0')": "no `]`",
    "regular(x, '* 0')": "`*` stands",
    "regular(x, '0{3,1}')": "no count",
    "regular(x, '[3-1]')": "reversed",
    "regular(x, 'day')": "`day` is no value",
    "regular(x, '(' * 500)": "nest",
    "regular(x, '(0{999}){999999}')": "limit",
    "regular(x, '[0 1]* 1 [0 1]{40}')": "limit",
    "regular(x * 10**9, '.*')": "at most",
    "cost_regular(x, [(0, 1, 0, 1), (0, 1, 0, 2)], 0, [0], 3)": "two transitions",
    "mdd(x, diagram)": "3 arcs",
    "predicate(x, len)": "a function first",
    "predicate(lambda a: 1 // a, x[:1])": "failed on (0,): ZeroDivisionError",
    "predicate(lambda a: x[0] == a, x[:1])": "no truth value",
    "predicate(max, x * 10**9)": "1,000,000",
}


@pytest.mark.parametrize(("code", "cause"), MISTAKES.items(), ids=list(MISTAKES))
def test_bad_arguments_raise_at_once(code, cause):
    with pytest.raises(cp.ModelError, match=re.escape(cause)):
        eval(code, {**NAMES, "x": cp.Model().int_vars(0, 2, 3)})
