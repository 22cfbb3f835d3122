from dataclasses import replace

import numpy as np
import pytest
from ortools.sat.python import cp_model

import unanim as cp
from tests.benchmarks.test_report import ROWS
from unanim.benchmarks import peers, plans
from unanim.benchmarks.peers.cpsat.plans import PlanModel, formulate
from unanim.benchmarks.plan import Selection, make_plan
from unanim.benchmarks.report.progress import progress_table
from unanim.benchmarks.report.summary import summarize
from unanim.benchmarks.suite import read_suite
from unanim.harness.results.improvements import Improvement
from unanim.harness.verdict import RunStatus, Sense

TINY = {
    "call-centre": {"agents": 2, "days": 2},
    "exams": {"exams": 6, "students": 8, "days": 3},
    "factory": {"orders": 3},
    "packing": {"processes": 11, "servers": 4},
    "school": {"forms": 2, "days": 1},
    "shop": {"jobs": 4, "machines": 3},
    "ward": {"nurses": 4, "weeks": 1, "demand": 75},
}
# Large enough for each rule to bind, though not to prove the optimum quickly.
SMALL = {
    "call-centre": {"agents": 4},
    "exams": {"exams": 20, "students": 40, "days": 5},
    "packing": {"processes": 24, "servers": 6},
    "school": {"forms": 3, "days": 3},
    "shop": {"jobs": 5, "machines": 4, "choices": 2},
    "ward": {"nurses": 8, "weeks": 3, "demand": 50},
}


WITH_CPSAT = sorted(set(plans.names()) - {"deliveries"})


def instance(name, parameters):
    (data,) = plans.find(name).instances(parameters)
    return data


def cells(built):
    return [cell for output in built.outputs.values() for cell in output.flat]


def on_the_peer(data, values=None, weights=None):
    """The cost of these values of the outputs, or a solution that leans towards these weights."""
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    outputs = formulate(model, data)
    solver.parameters.num_workers = 1
    if values is None:
        model.minimize(cp_model.LinearExpr.weighted_sum(outputs, weights))
        solver.parameters.max_deterministic_time = 0.3
        assert solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        return [solver.value(output) for output in outputs]
    for output, value in zip(outputs, values, strict=True):
        model.add(output == value)
    return solver.objective_value if solver.solve(model) == cp_model.OPTIMAL else None


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", WITH_CPSAT)
def test_a_plan_and_its_peer_have_the_same_optimum(name, seed):
    data = instance(name, {**TINY[name], "seed": seed})
    ours, theirs = data.build().model.solve(), peers.run("peer:cpsat", f"plan:{name}", data)
    assert (ours.status, ours.objective) == ("optimal", theirs.objective)
    assert theirs.status == "optimal"


@pytest.mark.parametrize("name", SMALL)
def test_a_plan_and_its_peer_accept_and_price_each_others_solutions(name):
    data = instance(name, SMALL[name])
    built = data.build()
    outputs = cells(built)
    weights = np.random.RandomState(0).randint(-9, 5, len(outputs)).tolist()
    rules = built.model.subset(built.model.constraints, objective=False)
    rules.minimize(cp.array(outputs) @ weights)
    with_ours = [result for result, _ in zip(rules.improving(), range(5), strict=False)][-1]
    for values in (on_the_peer(data, weights=weights), with_ours[cp.array(outputs)]):
        fixed = [cell == int(value) for cell, value in zip(outputs, values, strict=True)]
        cost = built.model.solve(assume=fixed).objective
        assert cost > 0
        assert on_the_peer(data, list(map(int, values))) == cost


def test_the_factorys_peer_gives_schedules_in_working_minutes():
    data = instance("factory", {"orders": 12})
    built, model, solver = data.build(), cp_model.CpModel(), cp_model.CpSolver()
    outputs = formulate(model, data)
    solver.parameters.fix_variables_to_their_hinted_value = True
    assert solver.solve(model) == cp_model.OPTIMAL
    values = list(map(solver.value, outputs))
    for at, step in enumerate(data.operations.drop_duplicates(["order", "step"]).step):
        opens, length = (6 * 60, 16 * 60) if step < 3 else (7 * 60, 10 * 60)
        day, minute = divmod(values[at], length)
        values[at] = (day + day // 5 * 2) * 24 * 60 + opens + minute
    fixed = [cell == value for cell, value in zip(cells(built), values, strict=True)]
    assert built.model.solve(assume=fixed).objective == solver.objective_value > 0


def test_deliveries_cost_what_pyvrp_finds():
    pytest.importorskip("pyvrp")
    data = instance("deliveries", {"stops": 30, "breaks": 0, "seed": 2})
    theirs = peers.run("peer:pyvrp", "plan:deliveries", data, time_limit=1).objective
    assert data.build().model.solve("native", time_limit=1).objective == pytest.approx(theirs, 0.05)
    with pytest.raises(cp.UnsupportedError, match="no model of plan:deliveries"):
        peers.run("peer:cpsat", "plan:deliveries", data)


def test_an_unfinished_peer_is_charged_only_its_true_cost():
    data = instance("exams", TINY["exams"])
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    plan = PlanModel(model, solver.parameters, data)
    wasteful = model.clone()
    terms = wasteful.proto.objective
    for place, coefficient in enumerate(list(terms.coeffs)):
        terms.coeffs[place] = -coefficient
    terms.scaling_factor = -1
    assert solver.solve(wasteful) == cp_model.OPTIMAL
    built = data.build()
    cost = built.model.solve(assume=[built.outputs["period"] == plan(solver)]).objective
    assert plan.true_cost(solver) == cost < solver.objective_value


def test_the_suite_has_every_plan_and_gives_the_peer_its_own_limits():
    jobs = make_plan(read_suite("plans"), None, Selection(instances=["*seed=1*"])).jobs
    assert {job.model for job in jobs} | {"plan:shop"} == {f"plan:{n}" for n in plans.names()}
    limits = {(job.solver.name, job.settings.workers, job.settings.time_limit) for job in jobs}
    assert limits == {("native", 1, 10), ("peer:cpsat", 8, 20)}
    jobs = make_plan(read_suite("plans"), None, Selection(["packing"], time_limit=3)).jobs
    assert {(job.settings.workers, job.settings.time_limit) for job in jobs} == {(1, 3), (8, 3)}


def test_an_unknown_plan_is_named():
    with pytest.raises(cp.ModelError, match="no plan is named 'zoo'; there are call-centre, "):
        plans.find("plan:zoo")


def test_runs_with_different_limits_are_shown_side_by_side():
    def row(backend, limit, *points):
        found = {"objective": points[-1][1], "improvements": tuple(map(Improvement._make, points))}
        run = replace(ROWS[0], status=RunStatus.FEASIBLE, sense=Sense.MINIMIZE, **found)
        return replace(run, backend=backend, time_limit=limit, total_s=limit)

    rows = [row("a", 3, (0.5, 90), (1.5, 50)), row("b", 6, (4.0, 70), (5.5, 60))]
    assert summarize(rows, against=["b"])[0].score("a").as_good == 1
    table = progress_table(rows)
    assert [cells[2:] for cells in table.rows] == [
        ["a", "3", "1", "0.50", "90", "50", "", "50", "best"],
        ["b", "6", "1", "4.00", "-", "-", "70", "60", "20.0%"],
    ]
