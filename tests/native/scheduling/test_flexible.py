import random
from itertools import compress, pairwise, permutations, product

import pytest
from librt.vecs import vec
from mypy_extensions import i64

import unanim as cp
from tests.facade.doubles import lowered
from tests.facade.scheduling.cases import Workshop
from tests.native.scheduling.flexible_cases import OBJECTIVES, SIDES, STYLES, FlexibleCase
from tests.support import require_backend
from unanim.backends.native import problem_of
from unanim.models import fjsp
from unanim.native.analysis.merging import Merging
from unanim.native.settings import SLICE, Settings, Statistics
from unanim.native.solving.tree_workers import TreeWorker
from unanim.native.specialists.scheduling.bounds.balance import Balance
from unanim.native.specialists.scheduling.bounds.changeovers import least_changeover
from unanim.native.specialists.scheduling.finder import find_scheduler
from unanim.native.specialists.scheduling.specialist import Balancer
from unanim.native.workers.incumbent import Incumbent


def flexible_model(seed):
    draw = random.Random(seed)
    if seed % 3 == 0:
        model, plan = Workshop(seed, size=draw.randint(3, 7), horizon=20, longest=5).build()
        tasks = list(plan.tasks.values())
        model.add(task.present for task in tasks[:3])
        model.minimize(plan.makespan + cp.sum(draw.choice([0, 3]) * ~t.present for t in tasks))
        return model
    sizes = {"steps": draw.choice([1, 2, 2]), "machines": draw.choice([1, 2, 3, 3])}
    case = FlexibleCase(seed, draw.choice(STYLES), has_setups=draw.random() < 0.4, **sizes)
    return case.constrain(draw.choice(SIDES)).aim(
        draw.choice([*OBJECTIVES, "makespan", "makespan"])
    )


def scheduler_of(model):
    problem, settings = Merging(problem_of(lowered(model))).reduced, Settings()
    specialists = find_scheduler(problem, settings)
    return (specialists[0] if specialists else None), Incumbent(problem, settings)


def tree_optimum(problem, specialists):
    """Without any local search, which could hide a bound or a row that cuts too much."""
    incumbent, worker = Incumbent(problem, Settings()), TreeWorker(True, specialists, Statistics())
    while not incumbent.is_proven():
        worker.step(incumbent, SLICE)
    return incumbent.objective if incumbent.solution else None


def check_reasoning(model):
    scheduler, incumbent = scheduler_of(model)
    optimum = tree_optimum(incumbent.problem, [])
    if scheduler is None or optimum is None:
        return
    scheduler.step(incumbent, 1)
    assert incumbent.bound <= optimum <= incumbent.objective
    assert tree_optimum(incumbent.problem, [scheduler]) == optimum
    if scheduler.loads is not None and list(incumbent.problem.objective.values()) == [1]:
        (goal,) = incumbent.problem.objective
        balance = Balance(scheduler.loads, 999, Settings())
        while not balance.is_finished:
            balance.advance(SLICE, 999)
        assert balance.incumbent.bound + scheduler.network.offsets[goal] <= optimum


@pytest.mark.parametrize("seed", range(60))
def test_bounds_and_added_rows_keep_the_optimum(seed):
    check_reasoning(flexible_model(seed))


def test_a_gap_is_no_sure_setup_if_its_alternative_allows_the_same_order():
    model = cp.Model()
    a, b, c = starts = model.int_vars(0, 60, 3)
    model.add(cp.no_overlap(starts, [2, 2, 2]))
    model.add((a + 12 <= b) | (b + model.int_var(-5, 3) <= a))
    model.add((c + 2 <= a) | (a + 12 <= c), (c + 4 <= b) | (b + 12 <= c))
    model.minimize(cp.max(starts + 2))
    assert model.solve(backend="native").objective == 6


@pytest.mark.parametrize("style", STYLES)
def test_agrees_with_cpsat_under_side_constraints(style):
    require_backend("cpsat")
    for side in SIDES:
        draw = random.Random(f"{style} {side}")
        case = FlexibleCase(f"{style} {side}", style, has_setups=draw.random() < 0.5)
        model = case.constrain(side).aim(draw.choice(OBJECTIVES))
        expected, result = model.solve("cpsat", workers=1), model.solve("native")
        assert (result.status, result.objective) == (expected.status, expected.objective), side


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("has_setups", [False, True])
@pytest.mark.parametrize("side", ["none", "crew", "same", "budget", "ready"])
def test_local_search_knows_every_constraint(style, has_setups, side):
    case = FlexibleCase(5, style, jobs=4, has_setups=has_setups).constrain(side)
    scheduler, incumbent = scheduler_of(case.aim("makespan"))
    assert [len(each.options) for each in scheduler.shop.activities].count(2) > 2
    for _ in range(3):
        scheduler.step(incumbent, 20_000)
    assert incumbent.solution is not None
    assert incumbent.refusals == 0


def test_the_changeover_bound_is_exact_for_single_tasks_and_safe_for_families():
    for seed in range(20):
        draw = random.Random(seed)
        kinds = [draw.randrange(3) for _ in range(6)] if seed % 2 else range(6)
        by_kind = [[(a != b) * draw.randint(1, 20) for b in range(6)] for a in range(6)]
        table = vec[i64]([by_kind[a][b] for a in kinds for b in kinds])
        least = min(
            sum(table[6 * a + b] for a, b in pairwise(order)) for order in permutations(range(6))
        )
        bound = least_changeover(table, 6, vec[i64](list(range(6))))
        assert 0 < bound <= least if seed % 2 else bound == least


def test_families_on_one_machine_are_batched_and_proven():
    model = cp.Model()
    plan = cp.Schedule(model, 999)
    plan.resource("press", setup={(a, b): 3 + 2 * abs(a - b) for a, b in permutations(range(4), 2)})
    for task in range(24):
        plan.task(task, 1 + task % 5, on="press", kind=task * 7 % 4)
    model.minimize(plan.makespan)
    result = model.solve("native")
    assert (result.status, result.objective) == ("optimal", 70 + 3 * 5)
    # The proof is the bound on the set-ups; the tree only runs until a schedule meets it.
    workers = result.stats["workers"]
    assert workers["scheduling"]["bounds"] > 0 == workers["learning"]["bounds"]


def test_unrelated_machines_are_closed_by_their_best_balance():
    shop = fjsp.make(jobs=30, machines=3, steps=1, choices=9, longest=30)
    times = [[99] * 3 for _ in range(30)]
    for job, _, machine, duration in shop.choices.tolist():
        times[job][machine] = duration
    packing = cp.Model()
    chosen = packing.bool_vars((30, 3))
    packing.add(chosen.sum(1) == 1)
    packing.minimize(cp.max((chosen * times).sum(0)))
    expected = packing.solve(require_backend("cpsat"), workers=1).objective
    result = shop.build().model.solve("native")
    assert (result.status, result.objective) == ("optimal", expected)


def test_budgets_hold_where_two_modes_differ_only_in_what_they_spend():
    model = cp.Model()
    plan = cp.Schedule(model, 60)
    crew = plan.resource("crew", 4)
    modes = {"quick": cp.Mode(2, {crew: 2}), "a": cp.Mode(5, {crew: 1}), "b": cp.Mode(5, {crew: 1})}
    tasks = [plan.task(number, modes=modes) for number in range(8)]
    for name in "ab":
        model.add(cp.sum(task.modes[name] + 2 * task.modes["quick"] for task in tasks) <= 5)
    model.minimize(plan.makespan)
    problem = problem_of(lowered(model))
    incumbent = Incumbent(problem, Settings())
    scheduler = find_scheduler(problem, Settings())[0]
    scheduler.step(incumbent, 1)
    assert {len(each.options) for each in scheduler.shop.activities} == {3}
    assert incumbent.solution is not None and incumbent.refusals == 0


def test_a_path_is_bounded_by_what_its_budget_can_buy():
    draw = random.Random(0)
    savings = [(draw.randint(1, 9), draw.randint(1, 9)) for _ in range(8)]
    model = cp.Model()
    plan = cp.Schedule(model, 99)
    crew = plan.resource("crew", 4)
    tasks = [
        plan.task(number, modes={"slow": cp.Mode(10, crew), "quick": cp.Mode(10 - saved, crew)})
        for number, (saved, _) in enumerate(savings)
    ]
    spent = [price * task.modes["quick"] for task, (_, price) in zip(tasks, savings, strict=True)]
    model.add(plan.chain(tasks), cp.sum(spent) <= 15)
    model.minimize(plan.makespan)
    bought = (list(compress(savings, picks)) for picks in product([0, 1], repeat=8))
    most = max(sum(s for s, _ in each) for each in bought if sum(p for _, p in each) <= 15)
    scheduler, incumbent = scheduler_of(model)
    scheduler.searches = False
    scheduler.step(incumbent, 1)
    balancer = Balancer(scheduler)
    while not balancer.is_retired:
        balancer.step(incumbent, SLICE)
    assert incumbent.bound == 80 - most


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("has_setups", [False, True])
def test_annealing_knows_machines_however_they_are_written(style, has_setups):
    model = FlexibleCase(5, style, has_setups=has_setups).aim("tardiness")
    problem = Merging(problem_of(lowered(model))).reduced
    annealer, incumbent = find_scheduler(problem, Settings())[-1], Incumbent(problem, Settings())
    optimum = tree_optimum(problem, [])
    while incumbent.objective > optimum and annealer.spent < 2_000_000 and not annealer.is_retired:
        annealer.step(incumbent, 20_000)
    assert (annealer.name, incumbent.objective) == ("list scheduling", optimum)
    assert incumbent.refusals == 0
