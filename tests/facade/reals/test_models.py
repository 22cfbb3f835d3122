"""Real variables in the rest of the library: declaration, results, files and comparison."""

import copy
import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from tests.support import require_backend
from unanim.harness.verdict import Answer, RunStatus, Sense, find_faults


def blend():
    m = cp.Model()
    x = m.real_vars([0, None], [4.5, 3], name="x")
    y, n = m.real_var(-1, 8, "y"), m.int_var(0, 4, "n")
    m.add(x[1] >= -2, Fraction(1, 3) * x[0] + x[1] <= 2.25 - n / 2, name="mix")
    m.add(
        cp.implies(n >= 2, abs(y - x[0]) <= 0.5), cp.max(y, x[1]) <= cp.element([1.5, 2, 3, 6], n)
    )
    m.maximize(x.sum() + y)
    return m


BEST_BLEND = 4.5 - 0.75 + 5


def test_every_back_end_solves_it_or_says_why_not(each_backend):
    if each_backend == "constraint":
        with pytest.raises(cp.UnsupportedError, match="has no real variables"):
            blend().solve(backend=each_backend)
    else:
        r = blend().solve(backend=each_backend, time_limit=60)
        assert (r.status, r.objective) == ("optimal", pytest.approx(BEST_BLEND, abs=1e-6))


def test_minizinc_takes_products_and_proves_infeasibility():
    m = cp.Model()
    x, y = m.real_var(0, 2), m.real_var(0, 2)
    m.add(x * x == 2, x * y == 1)
    r = m.solve(backend=require_backend("minizinc"))
    assert r[y] == pytest.approx(math.sqrt(0.5), abs=1e-6)
    m.add(x + y <= 2)
    assert m.solve(backend="minizinc").status == "infeasible"
    with pytest.raises(cp.UnsupportedError, match="only in linear terms"):
        m.solve(backend=require_backend("cpsat"))


def test_copies_are_the_same_model(tmp_path):
    m = blend()
    m.save(tmp_path / "blend.json")
    names = {"cp": cp}
    exec(m.to_python(), names)
    copies = [cp.load(tmp_path / "blend.json"), pickle.loads(pickle.dumps(m)), copy.deepcopy(m)]
    for other in [*copies, names["model"]]:
        assert [each.bounds for each in other.declared["x"]] == [(0, 4.5), (-math.inf, 3)]
        assert other.solve().objective == pytest.approx(BEST_BLEND)
    assert "y: real -1.0..8.0" in str(m)
    assert "abs(y - x[0]) <= 0.5" in str(m)


def test_bounds_and_results_go_by_label():
    stock = pd.Series({"oats": 4.0, "milk": math.inf, "eggs": 2.5})
    m = cp.Model()
    eat = m.real_vars(0, stock, {"food": ["milk", "eggs", "oats"]}, name="eat")
    m.add(eat.sum() <= 7)
    m.maximize(eat @ pd.Series({"eggs": 3.5, "oats": 2, "milk": 0.5}))
    assert m.solve()[eat].to_dict() == pytest.approx({"milk": 0.5, "eggs": 2.5, "oats": 4})


def test_the_check_has_a_tolerance():
    m = cp.Model()
    x, n = m.real_var(0, 1), m.int_var(0, 3)
    m.add(3 * x == n)
    assert m.check({x: 0.3333333, n: 1})
    assert not m.check([0.33333, 1])
    assert not m.check([4 / 3, 3])
    with pytest.raises(cp.ModelError, match="not an integer"):
        m.check([0.5, 1.5])
    r = m.solve(assume={x: 2 / 3})
    assert (r[n], r[cp.sqrt(6 * x)]) == (2, pytest.approx(2))
    assert m.solve(hint=r)


def test_a_deep_expression_needs_no_recursion():
    m = cp.Model()
    xs = m.real_vars(0, np.linspace(1, 2, 1500))
    m.add(xs >= 0.25)
    m.minimize(sum(xs))
    assert m.solve().objective == pytest.approx(375)
    peak = xs[0]
    for x in xs[1:400]:
        peak = cp.max(peak, x)
    m.minimize(peak)
    assert m.solve().objective == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("m.real_var(2, 1)", "no number lies between"),
        ("m.real_var(math.inf)", "no number lies between"),
        ("m.real_var(math.nan)", "not a finite number"),
        ("m.real_var(0, x)", "bounds are constants"),
        ("m.real_var([0, 1])", "m.real_vars"),
        ("m.real_vars(0, 1)", "give a shape"),
        ("m.real_vars([0, 1], 2, 3)", "broadcast to the shape"),
        ("x // 2", "only an integer"),
        ("2**x", "constant exponent"),
        ("cp.all_different([x, 1])", "only an integer"),
        ("m.branch(x)", "`x` is real"),
        ("x + cp.Model().real_var()", "another model"),
        ("m.solve(options={'learning': True})", "only the highs back end takes options"),
    ],
)
def test_mistakes_are_named(code, message):
    m = cp.Model()
    with pytest.raises(cp.ModelError, match=message):
        eval(code, {"cp": cp, "math": math, "m": m, "x": m.real_var(0, 1, "x")})


def test_back_ends_are_compared():
    require_backend("cpsat")
    report = cp.compare(blend(), ["native", "cpsat", "constraint"], reproducers=None)
    assert report.agree
    assert [row.status for row in report.rows] == ["optimal", "optimal", "unsupported"]


def test_verdicts_have_a_tolerance_only_for_reals():
    def suspects(first, second, approximate=True):
        answers = {
            name: Answer(RunStatus(claim), Sense.MINIMIZE)
            if isinstance(claim, str)
            else Answer(RunStatus.OPTIMAL, Sense.MINIMIZE, claim, claim, approximate=approximate)
            for name, claim in (("a", first), ("b", second))
        }
        return [fault.solver for fault in find_faults(answers)]

    assert suspects(100.0001, 100.0) == suspects("unbounded", "unbounded") == []
    assert suspects(100.01, 100.0) == suspects(100.0001, 100.0, False) == ["a"]
    assert suspects(100.0, "unbounded") == suspects("infeasible", "unbounded") == ["a"]


def test_an_exported_model_reads_back_the_same(tmp_path):
    require_backend("minizinc")
    path = tmp_path / "blend.mzn"
    path.write_text(blend().to_minizinc())
    assert cp.read_minizinc(path).solve().objective == pytest.approx(BEST_BLEND)
