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


SOFT = """
import unanim as cp

model = cp.Model()
x = model.int_vars(0, 3, {"shop": ["north", "south"]}, name="x")
model.add(x.sum() <= 3)
model.prefer(x >= 2, 1.5, "demand", per="unit", priority=1)
model.minimize(x.min())
"""


def test_solve_gives_violations_priorities_and_all_optima(unanim):
    Path("soft.py").write_text(SOFT)
    text = unanim("solve soft.py --violations").stdout
    assert "demand" in text and "Objectives by priority: 1.5, 1" in text
    plain = json.loads(unanim("solve soft.py --violations --json").stdout)
    assert plain["objectives"] == [1.5, 1]
    assert [(row["rule"], row["cost"]) for row in plain["violations"]] == [("demand", 1.5)]
    assert json.loads(unanim("solve soft.py --count --optimal --json").stdout)["count"] == 2
    assert unanim("solve soft.py --all --violations").exit_code == 2
