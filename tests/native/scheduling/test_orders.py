"""The searches on machines' orders, against every order of small shops."""

import random
from itertools import pairwise, permutations, product

import pytest

import unanim as cp
from tests.native.cores.cases import lowered
from unanim.native.settings import Settings
from unanim.native.solving.neighbourhoods.worker import NeighbourhoodWorker
from unanim.native.specialists.scheduling.annealing.specialist import ListScheduler
from unanim.native.specialists.scheduling.annealing.thermostat import Thermostat
from unanim.native.specialists.scheduling.finder import find_scheduler
from unanim.native.specialists.scheduling.reading.shop import Reading
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import EXPERT

RULES = ["plain", "blocking", "no-wait", "delay", "setups", "flexible", "flow", "downtime"]


class Shop:
    def __init__(self, seed, rule, aim, jobs=3, machines=3):
        draw = self.draw = random.Random(f"{seed} {rule}")
        self.rule, self.aim, self.machines = rule, aim, range(machines)
        self.steps = {}
        for job in range(jobs):
            route = self.machines if rule == "flow" else draw.sample(self.machines, machines)
            for step, machine in enumerate(route):
                self.steps[job, step] = {machine: draw.randint(1, 9)}
                if rule == "flexible" and job == step < 2:
                    self.steps[job, step][(machine + 1) % machines] = draw.randint(1, 9)
        self.dues = [(draw.randint(8, 16), draw.randint(1, 3)) for _ in range(jobs)]
        self.max_delay = {"no-wait": 0, "delay": 2}.get(rule)
        self.setup = 3 * (rule == "setups")
        self.closed = [(9, 12)] * (rule == "downtime")

    def build(self):
        model = cp.Model()
        plan = cp.Schedule(model, 400)
        for machine in self.machines:
            plan.resource(machine, setup=self.setup or None, unavailable=self.closed)
        for job, (due, weight) in enumerate(self.dues):
            plan.job(job, due=due, weight=weight)
            steps = [(key, modes) for key, modes in self.steps.items() if key[0] == job]
            tasks = [plan.task(key, modes=modes, job=job, kind=job % 2) for key, modes in steps]
            model.add(plan.chain(tasks, max_delay=self.max_delay))
            for first, second in pairwise(tasks) if self.rule == "blocking" else ():
                plan.block(first, second)
        model.minimize(plan.makespan if self.aim == "makespan" else plan.tardiness())
        return lowered(model)

    def cost(self, orders):
        """That of the earliest schedule with these orders, if there is one."""
        length = {key: self.steps[key][at] for at, order in enumerate(orders) for key in order}
        arcs = []
        for job, step in length:
            if (job, step + 1) in length:
                arcs.append(((job, step), length[job, step], (job, step + 1)))
                if self.max_delay is not None:
                    arcs.append(((job, step + 1), -length[job, step] - self.max_delay, (job, step)))
        for before, after in (pair for order in orders for pair in pairwise(order)):
            onward = before[0], before[1] + 1
            if self.rule == "blocking" and onward in length:
                arcs.append((onward, 0, after))
            arcs.append((before, length[before] + self.setup * ((before[0] - after[0]) % 2), after))
        starts = dict.fromkeys(length, 0)
        for _ in range(len(length) + 3):
            earlier = dict(starts)
            for before, lag, after in arcs:
                starts[after] = max(starts[after], starts[before] + lag)
            for (begin, end), key in product(self.closed, starts):
                starts[key] = end if begin - length[key] < starts[key] < end else starts[key]
            if starts == earlier:
                last = len(self.machines) - 1
                ends = [starts[job, last] + length[job, last] for job in range(len(self.dues))]
                late = [
                    w * max(end - due, 0) for end, (due, w) in zip(ends, self.dues, strict=True)
                ]
                return max(ends) if self.aim == "makespan" else sum(late)
        return None

    def optimum(self):
        costs = []
        for picks in product(*self.steps.values()):
            chosen = dict(zip(self.steps, picks, strict=True))
            groups = [[key for key in chosen if chosen[key] == at] for at in self.machines]
            costs += map(self.cost, product(*map(permutations, groups)))
        return min(cost for cost in costs if cost is not None)


def started(problem, seed):
    settings = Settings(None, seed)
    worker, incumbent = (
        ListScheduler(Reading(problem, settings), 9, True),
        Incumbent(problem, settings),
    )
    while worker.rounds is None or worker.rounds.orders is None:
        worker.step(incumbent, 5_000)
    return worker, incumbent


@pytest.mark.parametrize("aim", ["makespan", "tardiness"])
@pytest.mark.parametrize("rule", RULES)
def test_small_shops_are_solved_and_bounded(rule, aim):
    for seed in range(2):
        shop = Shop(seed, rule, aim)
        (problem, constant), optimum = shop.build(), shop.optimum()
        worker, incumbent = started(problem, seed)
        while incumbent.objective + constant > optimum and worker.spent < 3_000_000:
            worker.step(incumbent, 20_000)
        assert incumbent.objective + constant == optimum
        bounded = Incumbent(problem, Settings())
        find_scheduler(problem, Settings())[0].step(bounded, 1)
        assert bounded.bound + constant <= optimum


def checked_costs_of_moves(rule, seed):
    shop = Shop(seed, rule, "tardiness", jobs=5)
    problem, _ = shop.build()
    search = started(problem, 0)[0].rounds.orders
    graph, thermostat = search.graph, Thermostat(search.random, 0.5, 0.5)
    starts = sorted(activity.start for activity in graph.activities)
    keys = [list(shop.steps)[starts.index(activity.start)] for activity in graph.activities]
    differences, costs = set(), set()
    for move in range(60):
        shifts = move % 2 and shop.max_delay is None and rule != "blocking"
        is_kept = search.shift(thermostat) if shifts else search.rebuild(thermostat)
        search.keep() if is_kept else search.undo()
        found = [
            [keys[graph.at(at, place).node] for place in range(1, graph.lengths[at] - 1)]
            for at in range(len(graph.orders))
        ]
        orders = [
            next(each for each in found if all(at in shop.steps[key] for key in each))
            for at in shop.machines
        ]
        costs.add(shop.cost(orders))
        differences.add(search.heads.cost - shop.cost(orders))
    assert len(differences) == 1
    return costs


@pytest.mark.parametrize("rule", RULES)
def test_every_move_leaves_the_cost_that_its_orders_have(rule):
    # A search that starts at the optimum may never leave it, which would check little.
    assert any(len(checked_costs_of_moves(rule, seed)) > 1 for seed in range(10))


@pytest.mark.parametrize("machines", [1, 2])
def test_tardiness_is_bounded_by_the_work_that_machines_must_do(machines):
    """Equal jobs that are all due at once: the k-th on each machine ends at 4k."""
    model = cp.Model()
    plan = cp.Schedule(model, 200)
    modes = {plan.resource(machine).name: 4 for machine in range(machines)}
    for job in range(20):
        plan.task(job, modes=modes, due=4, weight=3)
    model.minimize(plan.tardiness())
    problem, constant = lowered(model)
    incumbent = Incumbent(problem, Settings())
    find_scheduler(problem, Settings())[0].step(incumbent, 1)
    optimum = 3 * machines * sum(4 * k for k in range(20 // machines))
    assert 0.85 * optimum <= incumbent.bound + constant <= optimum


@pytest.mark.parametrize("aim", ["makespan", "tardiness"])
@pytest.mark.parametrize("extra", ["none", "setups", "downtime"])
def test_rigid_jobs_never_clash_and_have_the_cost_that_is_claimed(extra, aim):
    shop = Shop(1, "no-wait", aim, jobs=6)
    shop.setup, shop.closed = 3 * (extra == "setups"), [(19, 22)] * (extra == "downtime")
    rounds = started(shop.build()[0], 0)[0].rounds
    rigid, lists = rounds.rigid, rounds.lists
    assert rounds.orders.load(lists.best.starts(), lists.best.chosen, False)
    rigid.load()
    thermostat, differences, costs = Thermostat(lists.random, 0.5, 0.5), set(), set()
    for _ in range(150):
        if rigid.move(thermostat, 1.0):
            lists.repeat(rigid.times(), rigid.chosen)
            outcome = lists.outcome()
            assert outcome.violation == 0
            assert list(outcome.starts()) == list(rigid.times())[: len(shop.steps)]
            differences.add(outcome.objective - rigid.cost)
            costs.add(rigid.cost)
    assert len(differences) == 1 < len(costs)


@pytest.mark.parametrize("rule", RULES)
def test_neighbourhoods_have_an_experts_share_unless_the_shop_is_plain(rule):
    problem, _ = Shop(1, rule, "makespan", jobs=5).build()
    worker = NeighbourhoodWorker(problem, Settings(), find_scheduler(problem, Settings()))
    assert (worker.role is EXPERT) == (rule not in ("plain", "flexible"))
