"""Variables over named values."""

import pickle
from enum import Enum
from itertools import product

import pytest

import unanim as cp

SHIFTS = ["day", "night", "off"]


class Colour(Enum):
    RED = "r"
    GREEN = "g"


CONSTRAINTS = {
    "a == 'off'": lambda a, b, c: a == "off",
    "'off' != a": lambda a, b, c: a != "off",
    "a == c": lambda a, b, c: a == c,
    "c != 'day'": lambda a, b, c: True,
    "pair == ['night', 'day']": lambda a, b, c: (a, b) == ("night", "day"),
    "pair != c": lambda a, b, c: c not in (a, b),
    "(pair == 'off').sum() == 1": lambda a, b, c: [a, b].count("off") == 1,
    "cp.all_different([pair, c])": lambda *all: len(set(all)) == 3,
    "cp.all_different([a, c, 'off'])": lambda a, b, c: len({a, c, "off"}) == 3,
    "cp.all_different(pair, ignoring='off')": lambda a, b, c: a != b or a == "off",
    "cp.all_different(pair[None], axis=1)": lambda a, b, c: a != b,
    "cp.all_equal(x for x in (a, b, c))": lambda a, b, c: a == b == c,
    "cp.count(pair, c) == 1": lambda a, b, c: [a, b].count(c) == 1,
    "cp.count(pair.reshape(2, 1).T, 'day', axis=1) == 2": lambda a, b, c: a == b == "day",
    "cp.count_distinct([a, b, c]) == 2": lambda *all: len(set(all)) == 2,
    "cp.among(pair, {'day', 'night'}) == 0": lambda a, b, c: a == b == "off",
    "cp.member(c, [a, (1, 2)])": lambda a, b, c: c in (a, (1, 2)),
    "cp.cardinality(pair, {'day': 1, 'off': 0})": lambda a, b, c: {a, b} == {"day", "night"},
    "cp.value_precedence(pair, SHIFTS)": lambda a, b, c: a == "day" and b != "off",
    "cp.table([a, c], [['day', (1, 2)], [None, 'off']])": lambda a, b, c: (
        c == "off" or (a, c) == ("day", (1, 2))
    ),
    "cp.regular(pair, 'night [^day] | day .')": lambda a, b, c: (
        a == "day" or (a == "night" and b != "day")
    ),
    "cp.regular(pair, [(0, 'off', 0)], 0, [0])": lambda a, b, c: a == b == "off",
    "cp.predicate(lambda a, c: len(a) > len(c), [a, c])": lambda a, b, c: len(a) > len(c),
    "pair.map({'day': 8, 'night': 10, 'off': 0}).sum() == 18": lambda a, b, c: (
        {a, b} == {"day", "night"}
    ),
    "pair.map({'day': 7.5, 'night': 10, 'off': 0.1}).sum() == 7.6": lambda a, b, c: (
        {a, b} == {"day", "off"}
    ),
    "c.map(len) == 2": lambda a, b, c: c == (1, 2),
    "pair[cp.if_then_else(c == 'off', 1, 0)] == 'day'": lambda a, b, c: (
        (b if c == "off" else a) == "day"
    ),
}
OTHER = ["off", (1, 2), "night"]


def names():
    m = cp.Model()
    pair, c = m.choice_vars(SHIFTS, 2, "pair"), m.choice_var(OTHER, "c")
    return {"cp": cp, "SHIFTS": SHIFTS, "m": m, "pair": pair, "a": pair[0], "b": pair[1], "c": c}


@pytest.mark.parametrize("code", CONSTRAINTS)
def test_a_constraint_on_choices(code, tmp_path):
    scope = names()
    scope["m"].add(eval(code, scope))
    expected = {all for all in product(SHIFTS, SHIFTS, OTHER) if CONSTRAINTS[code](*all)}
    scope["m"].save(tmp_path / "m.json")
    for model in (scope["m"], cp.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(scope["m"]))):
        pair, c = model.declared.values()
        assert {(*s[pair], s[c]) for s in model.solutions()} == expected


@pytest.mark.parametrize(
    ("code", "advice"),
    {
        "a == 'dya'": "'day', 'night'",
        "a == 0": "no choice variable has the value 0",
        "a < b": ".map",
        "a + 1": ".map",
        "cp.sum(pair)": ".map",
        "m.minimize(a)": ".map",
        "m.int_var(0, 1) == a": ".map",
        "a == m.int_var(0, 1)": ".map",
        "cp.all_different([a, m.int_var(0, 1)])": ".map",
        "a.map({'day': 1})": "'night'",
        "a == cp.Model().choice_var(SHIFTS)": "another model",
        "not a": "truth value",
        "m.choice_var('abc')": "a list",
        "m.choice_var([])": "at least one",
        "m.choice_var([[1]])": "hashable",
        "m.choice_var([a, b])": "constants",
    }.items(),
)
def test_a_code_never_leaks(code, advice):
    with pytest.raises(cp.ModelError) as caught:
        eval(code, names())
    assert advice in str(caught.value)


def test_enums_hints_projection_and_printing(each_backend):
    m = cp.Model()
    m.choice_var([1, 0])
    wall, door = m.choice_var(Colour, "wall"), m.choice_var([None, True, Colour.RED], "door")
    m.add(wall != Colour.GREEN, cp.regular([wall], "RED"), cp.table([door], [[None], [True]]))
    m.branch([door])
    assert [s[door] for s in m.solutions(on=door, backend=each_backend)] in (
        [None, True],
        [True, None],
    )
    result = m.solve(each_backend, hint={door: True})
    assert result[{"wall": wall}] == {"wall": Colour.RED}
    assert "wall != <Colour.GREEN: 'g'>" in str(m)


def test_a_predicate_on_choices_can_be_compared():
    m = cp.Model()
    words = m.choice_vars(["ant", "tan", "net"], 2)
    m.add(cp.predicate(lambda first, second: first[-1] == second[0], words))
    assert m.count() == 3
    assert cp.compare(m, ["native", "constraint"], count=True, reproducers=None).agree
