from dataclasses import replace
from pathlib import Path

import pytest

import unanim as cp
from tests.benchmarks.test_report import ROWS
from unanim import models
from unanim.benchmarks.plan import Selection, make_plan
from unanim.benchmarks.prebuilt import Prebuilt
from unanim.benchmarks.report import perturbations
from unanim.benchmarks.report.summary import summarize
from unanim.benchmarks.runner import Benchmark
from unanim.benchmarks.sources.perturbed import KINDS, Perturbed
from unanim.benchmarks.suite import read_suite
from unanim.harness.verdict import RunStatus, Sense
from unanim.models import queens


@pytest.mark.parametrize("kind", KINDS)
def test_a_rule_on_fresh_variables_binds_them_and_nothing_else(kind):
    built = Perturbed(queens.make(5), kind).build()
    assert built.model.count(built.outputs["columns"]) == 10
    assert 10 < built.model.count() < 10 * 10 ** KINDS[kind].arity


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-3, 4), (0, 100), (-5000, 5000)])
def test_rules_on_own_variables_keep_the_known_solution_and_ban_others(low, high):
    model = cp.Model()
    model.int_vars(low, high, 8)
    for values in ([low] * 8, [high] * 8, [low, high, 0, 1] * 2):
        perturbed = Perturbed(Prebuilt(model), "own", tuple(enumerate(values))).build().model
        assert perturbed.check(values)
        for rule in perturbed.constraints:
            negated = perturbed.subset([])
            negated.add(~rule.expression)
            assert negated.solve()
    assert not model.constraints


def test_a_suite_runs_each_variant_and_checks_it_against_the_plain_optimum(tmp_path):
    (tmp_path / "suite.toml").write_text(
        'backends = "native"\nperturbations = ["fresh-table", "own"]\n'
        '[[family]]\nmodel = "golomb"\n'
        '[[family]]\nmodel = "queens"\nparameters = { n = 3 }\nperturbations = "own"'
    )
    plan = make_plan(read_suite(str(tmp_path / "suite.toml")), None, Selection())
    assert plan.skipped == [
        "Skipping queens n=3 +own: native found no solution of the plain instance"
    ]
    rows = list(Benchmark(plan, tmp_path / "out.csv").run())
    assert [(row.instance, row.objective, row.agrees) for row in rows[:3]] == [
        ("default", 11, None),
        ("default +fresh-table", 11, True),
        ("default +own", 11, True),
    ]


def test_an_unknown_perturbation_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("suite.toml").write_text('[[family]]\nmodel = "queens"\nperturbations = "table"')
    with pytest.raises(cp.ModelError, match="'table' is no perturbation"):
        read_suite("suite.toml")


def test_the_shipped_suite_has_every_problem():
    assert {family.model for family in read_suite("perturbed").families} == set(models.names())


def test_the_report_sets_each_variant_against_its_plain_run():
    def row(instance, status, seconds, objective):
        changes = {"objective": objective, "bound": None, "sense": Sense.MAXIMIZE}
        status = RunStatus(status)
        return replace(ROWS[0], instance=instance, status=status, total_s=seconds, **changes)

    families = summarize(
        [
            row("a", "optimal", 1, 7),
            row("a +fresh-table", "optimal", 1.51, 7),
            row("a +fresh-product", "optimal", 6.04, 7),
            row("a +own", "optimal", 2, 7),
            row("b", "feasible", 60, 110),
            row("b +fresh-table", "unknown", 60, None),
            row("b +own", "feasible", 60, 100),
        ]
    )
    complaints = [cells[-1] for cells in perturbations.variant_table(families).rows]
    assert complaints == ["", "slow", "", "no solution", "worse"]
    assert perturbations.mean_table(families).rows == [
        ["native", "fresh", "3.02x", "", "1/3", "1"],
        ["native", "own", "2.00x", "+10.0%", "1/2", "0"],
    ]
