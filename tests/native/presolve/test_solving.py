"""When presolve runs, what it may remove, and that the fuzzer reaches it."""

import itertools
import logging
import re

import pytest

import unanim as cp
from tests.native.presolve.test_reductions import RULES
from unanim.harness.fuzzing.cases import make_case
from unanim.harness.runs import RunSettings

EAGER = {"backend": "native", "options": {"eager": True}}


def teams():
    """Its teams are interchangeable, and no rule wants `spare` to be true."""
    model = cp.Model()
    team, spare = model.int_vars(0, 2, 4), model.bool_var()
    model.add((a != b) | (b != c) for a, b, c in itertools.combinations(team, 3))
    model.add(cp.implies(spare, team[0] == team[1]))
    return model, team, spare


@pytest.fixture
def rules_used(caplog):
    def solve(model, **settings):
        caplog.clear()
        with caplog.at_level(logging.INFO, logger="unanim"):
            model.solve(log=True, **settings)
        gains = ",".join(re.findall("deeper presolve: (.*)", caplog.text))
        return {rule.strip() for rule in re.findall(r"[^\d,]+", gains)}

    return solve


def test_counts_keep_what_solving_removes(rules_used):
    model, _, _ = teams()
    assert {"symmetries", "dual fixings"} <= rules_used(model, **EAGER)
    splits = [t for t in itertools.product(range(3), repeat=4) if max(map(t.count, t)) <= 2]
    assert model.count(**EAGER) == sum(1 + (t[0] == t[1]) for t in splits)


@pytest.mark.parametrize("values", [[2, 2, 1, 0], [1, 1, 0, 0]])
def test_a_hint_is_kept_although_it_is_not_the_first_of_its_kind(values):
    model, team, spare = teams()
    model.hint({**dict(zip(team, values, strict=True)), spare: True})
    result = model.solve(**EAGER)
    assert list(result[team]) == values
    assert result[spare]


def test_binding_advice_still_decides_the_first_solution():
    model, team, _ = teams()
    model.branch(team, "input_order", "max")
    assert list(model.solve(**EAGER)[team]) == [2, 2, 1, 1]


def test_an_easy_model_is_not_presolved(rules_used):
    assert not rules_used(teams()[0], backend="native")


def test_the_fuzzer_reaches_every_rule(rules_used):
    missing = {rule for rules in RULES.values() for rule in rules}
    for number in range(4, 1500, 5):
        missing -= rules_used(make_case(1, number, RunSettings()).model, **EAGER)
        if not missing:
            break
    assert not missing
