"""Branchers and propagators in plain Python."""

import pickle
from itertools import product

import pytest

import unanim as cp
from tests.facade.teaching.cases import are_safe, australia, queens
from unanim.solving.textbook_options import CHOICES

NATIVE = [{}, {"learning": True}, {"learning": False}]
NATIVE += [{"inference": name, "on_failure": "learn"} for name in CHOICES["inference"]]


@cp.propagator
def no_attack(x, y, *, distance):
    for one, other in ((x, y), (y, x)):
        if one.fixed:
            for shift in (-distance, 0, distance):
                other.remove(one.value + shift)


@cp.propagator
def total_is(xs, total):
    total.at_least(sum(x.min for x in xs))
    total.at_most(sum(x.max for x in xs))
    for x in xs:
        x.at_most(total.max - sum(y.min for y in xs) + x.min)


@cp.propagator
def differ(x, y):
    return not (x.fixed and y.fixed and x.value == y.value)


def own_queens(n):
    m = cp.Model()
    q = m.int_vars(0, n - 1, n, name="q")
    m.add(no_attack(q[i], q[j], distance=j - i) for j in range(n) for i in range(j))
    return m, q


def test_a_propagator_works_on_every_back_end(each_backend):
    m, _ = own_queens(5)
    found = sorted(s.values for s in m.solutions(backend=each_backend))
    assert found == list(filter(are_safe, product(range(5), repeat=5)))


@pytest.mark.parametrize("options", NATIVE, ids=str)
def test_a_propagator_works_in_every_search(options):
    m = cp.Model()
    x, y = m.int_vars(-1, 2, 2), m.int_var(values=[-5, 1, 3, 10**6])
    holds = m.bool_var()
    m.add(total_is([x[0], x[0], x[1] * x[1]], y), holds == differ(x[0], x[1] - 1))
    expected = [
        (a, b, c, int(a != b - 1))
        for a, b, c in product(range(-1, 3), range(-1, 3), y.domain)
        if 2 * a + b * b == c
    ]
    assert sorted(s.values for s in m.solutions(backend="native", options=options)) == expected


def test_learning_through_a_propagator_loses_nothing():
    assert own_queens(7)[0].count(options={"learning": True}) == 40


def test_a_propagator_prunes_wide_domains_without_a_table():
    m = cp.Model()
    x, total = m.int_vars(0, 10**9, 3), m.int_var(0, 10**9)
    m.add(total_is(x, total), x >= 10**8)
    m.minimize(total)
    assert m.solve(backend="native").objective == 3 * 10**8
    with pytest.raises(cp.UnsupportedError, match="total_is would need a table"):
        m.solve(backend="cpsat")


def test_a_propagator_sees_named_values():
    @cp.propagator
    def not_both_red(x, y):
        if x.fixed and x.value == "red":
            y.remove("red")

    m, colour = australia()
    m.add(not_both_red(colour["V"], colour["T"]))
    assert m.count() == m.count(backend="cpsat") == 16
    left = m.propagate(assume={colour["V"]: "red"})
    assert str(left.why(colour["T"], "red").expression) == "not_both_red(V, T)"


def test_a_model_with_a_propagator_is_pickled_and_compared_but_not_saved(tmp_path):
    m, _ = own_queens(5)
    assert pickle.loads(pickle.dumps(m)).count() == 10
    assert cp.compare(m, backends=["native", "brute-force"], count=True).agree
    with pytest.raises(cp.ModelError, match="cannot save `no_attack`"):
        m.save(tmp_path / "model.json")


def test_keyword_arguments_reach_it_unchanged_and_are_printed(each_backend):
    @cp.propagator
    def among(x, *, allowed):
        x.keep(allowed["values"])

    m = cp.Model()
    x = m.int_var(0, 5, "x")
    m.add(among(x, allowed={"values": [1, 2, 4]}), ~among(x, allowed={"values": [2]}))
    assert sorted(s[x] for s in m.solutions(backend=each_backend)) == [1, 4]
    assert "among(x, allowed={'values': [1, 2, 4]})" in m.to_python()


def test_an_error_in_a_propagator_is_reported():
    m = cp.Model()
    m.add(cp.propagator(lambda x: x.value)(m.int_var(0, 3)))
    with pytest.raises(cp.ModelError, match=r"<lambda> failed.*test `.fixed`"):
        m.solve()


def last_and_largest(state):
    x = state.unassigned[-1]
    return x, reversed(state[x])


BRANCHERS = [
    last_and_largest,
    lambda state: None,
    lambda state: state.unassigned[-1],
    lambda state: (state.unassigned[0], [2, 2, 99]),
    lambda state: state.unassigned[0] == 3,
    lambda state: state.unassigned[0] >= state[state.unassigned[0]][-1],
    lambda state: state[state.unassigned[-1]][0] >= state.unassigned[-1],
]


@pytest.mark.parametrize("brancher", BRANCHERS)
@pytest.mark.parametrize("on_failure", CHOICES["on_failure"])
def test_no_brancher_loses_a_solution(brancher, on_failure):
    m, q = queens(5)
    for inference in ("forward", "arc"):
        options = {"brancher": brancher, "on_failure": on_failure, "inference": inference}
        assert len({s.values for s in m.solutions(options=options)}) == 10
        assert m.count(options=options) == 10
        assert m.count(q[1], options=options) == 5


def test_a_brancher_decides_the_order():
    m, q = queens(6)
    assert m.solve(options={"brancher": last_and_largest})[q].tolist() == [1, 3, 5, 0, 2, 4]
    trace = m.trace(
        brancher=lambda state: state.declared["q"][2] > 3 if len(state[q[2]]) == 6 else None
    )
    assert str(trace.steps[1]) == "q[2] ≥ 4"
    m, colour = australia()
    r = m.solve(options={"brancher": lambda state: (state.unassigned[0], "blue")})
    assert r[colour["WA"]] == r[colour["T"]] == "blue"


@pytest.mark.parametrize(
    ("brancher", "message"),
    [
        (lambda state: state.declared["q"][0], r"q\[0\], which is already assigned"),
        (lambda state: 3, "a brancher returns a variable"),
        (lambda state: state.unassigned[0] <= 99, "splits nothing"),
        (lambda state: 1 / 0, "the brancher failed: ZeroDivisionError"),
        (lambda state: cp.Model().int_var(0, 3, "z"), "another model"),
    ],
)
def test_a_branchers_mistake_is_named(brancher, message):
    with pytest.raises(cp.ModelError, match=message):
        queens(5)[0].solve(options={"brancher": brancher})


def test_a_brancher_from_a_file_is_a_variant(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "def pick(state):\n"
        "    return next((x for x in state.declared['q'][::-1] if len(state[x]) > 1), None)\n"
    )
    report = cp.compare(
        queens(6)[0], backends=["native", f"native+brancher={file}:pick"], count=True
    )
    assert report.agree and [row.count for row in report.rows] == [4, 4]
