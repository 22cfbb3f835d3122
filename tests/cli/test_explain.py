import json
from pathlib import Path

MODEL = """
import unanim as cp

def model(stock=3):
    m = cp.Model()
    x = m.int_vars(0, 9, {"shop": ["north", "south"]}, name="x")
    m.add(x >= 2, name="demand")
    m.add(x.sum() <= stock, name="stock")
    return m
"""


def test_it_prints_the_conflict_and_the_repairs(unanim):
    Path("plan.py").write_text(MODEL)
    outcome = unanim("explain plan.py:model")
    assert outcome.exit_code == 0
    assert "demand (plan.py:7), all 2: shop=north; shop=south" in outcome.stdout
    assert "ease stock by 1" in outcome.stdout
    plain = json.loads(unanim("explain plan.py:model stock=1 --json --backend constraint").stdout)
    assert plain["minimal"] and plain["conflict"][-1]["rule"] == "stock"
    assert [repair["total"] for repair in plain["repairs"]] == [3, 3]


def test_exit_codes(unanim):
    feasible = unanim("explain queens n=4")
    assert feasible.exit_code == 0 and feasible.stdout.startswith("Feasible")
    assert unanim("explain queens n=3 --time-limit 0").exit_code == 3
    assert unanim("explain queens --time-limit -1").exit_code == 2
    assert unanim("explain queens --backend none").exit_code == 2
