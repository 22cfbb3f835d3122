"""Looking at a model: printing, introspection, copies, and globals of one's own."""

import copy
import inspect
import pickle
from itertools import product

import pytest

import unanim as cp

TEXTS = [
    "x + 2 * y <= q[1] + 50",
    "x - (y - 3) != -x",
    "3 * (x + y) - 2 * q[0] > 0",
    "x * y // (y % 3) == abs(x) ** 2",
    "(-x) ** 2 == (-2) ** y",
    "(x < 1) & ~p | (y >= 2)",
    "p == (x == y)",
    "cp.all_different([x, y + 1, 3])",
    "cp.if_then_else(p, cp.max([x, y]), 0) < cp.sum([x, p])",
    "cp.lex_less([x], [y], strict=False)",
    "cp.constant(1) < 2",
]


@pytest.fixture
def m():
    model = cp.Model()
    model.int_var(0, 3, "x")
    model.int_var(values=[0, 2], name="y")
    model.bool_var("p")
    model.int_vars(0, [1, 2], name="q")
    return model


@pytest.mark.parametrize("text", TEXTS)
def test_an_expression_prints_as_it_was_written(m, text):
    x, y, p, *q = m.variables
    assert str(eval(text, {"cp": cp, "x": x, "y": y, "p": p, "q": q})) == text


def test_a_model_prints_readably(m):
    x, y, _, *q = m.variables
    m.add(cp.array(q) + 1 <= x, name="room")
    m.maximize(x - y)
    assert str(m).splitlines() == [
        "variables",
        "  x: 0..3",
        "  y: [0, 2]",
        "  p: bool",
        "  q: 2 of 0..2",
        "constraints",
        "  room: cp.all([q[0] + 1 <= x, q[1] + 1 <= x])",
        "maximize",
        "  x - y",
    ]


def test_control_codes_in_names_are_escaped():
    m = cp.Model()
    m.add(m.bool_var("größe\x1b[2J"), name="two\nlines")
    assert str(m).splitlines()[-1] == r"  two\nlines: größe\x1b[2J"


def test_constraints_know_their_name_and_place(m):
    x, y, *_ = m.variables
    m.add(x < y, [x > 0], name="pair")
    line = inspect.currentframe().f_lineno - 1
    assert [c[1:4] for c in m.constraints] == [("pair", __file__, line)] * 2


def test_a_subset_keeps_only_the_given_constraints(m):
    x, y, *_ = m.variables
    m.add(x < y, x > y)
    m.maximize(x)
    first = m.subset(m.constraints[:1])
    assert (m.solve().status, first.solve()[x]) == ("infeasible", 1)
    assert m.subset([], objective=False).solve().objective is None


def test_checking_an_assignment(m):
    x, y, p, *q = m.variables
    m.add(x < y)
    assert m.check({x: 1, y: 2, p: True, cp.array(q): [1, 2]})
    assert not m.check([2, 2, 0, 0, 0])
    assert not m.check([0, 1, 0, 0, 0])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda item: pickle.loads(pickle.dumps(item))])
def test_a_clone_is_independent_and_keeps_its_variables(m, clone):
    x, y, *_ = m.variables
    m.add(x < y)
    m.branch([x], value_order="max")
    other, hint = clone((m, {x: 1}))
    [other_x] = hint
    assert other_x is other.variables[0]
    other.add(other_x > 0, other.bool_var())
    assert (m.count(), other.count(), other.advice[0].value_order) == (24, 12, "max")


@pytest.mark.parametrize(
    "name",
    ["cp", "model", "abs", "class", "__debug__", "a b", "x\nraise SystemExit", "'\"", "ﬁ", ""],
)
def test_names_stay_text_in_python(name):
    m = cp.Model()
    x, y = m.int_var(-1, 1, name), m.int_vars(0, 1, (1, 2), name)
    m.add(abs(x) == y.sum(), cp.all_different(y), name=name)
    names = {"cp": cp}
    exec(m.to_python(), names)
    assert str(names["model"]) == str(m)
    assert names["model"].count() == 4


class Peak(cp.GlobalConstraint):
    """The greatest value is reached only once. Its auxiliary must survive negation."""

    name = "peak"

    def __call__(self, values):
        return self.node(cp.array(values).flat)

    def check(self, values):
        return values.count(max(values)) == 1

    def decompose(self, context, values):
        top = context.int_var(min(x.lower for x in values), max(x.upper for x in values))
        context.define(top == cp.max(values))
        yield cp.count(values, top) == 1


def test_a_users_global_works_reified_and_with_undefined_arguments(each_backend):
    m = cp.Model()
    a, b, holds = m.int_var(0, 2), m.int_var(0, 2), m.bool_var()
    m.add(holds == Peak()([a, 2 // b]))
    expected = [(i, j, j != 0 and i != 2 // j) for i, j in product(range(3), repeat=2)]
    restored = pickle.loads(pickle.dumps(m))
    assert sorted(s.values for s in restored.solutions(backend=each_backend)) == expected
