"""The specialist for tasks under precedences and resources."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder
from unanim.native.problem import NOT_EQUAL, Problem
from unanim.native.rows.functions import Maximum
from unanim.native.rows.resources import Calendar, TaskRow
from unanim.native.settings import IMPROVING, SLICE, Settings
from unanim.native.specialists.scheduling.annealing.specialist import ListScheduler
from unanim.native.specialists.scheduling.bounds.balance import Balance
from unanim.native.specialists.scheduling.bounds.calendars import least_cost_alone
from unanim.native.specialists.scheduling.bounds.loads import Loads
from unanim.native.specialists.scheduling.bounds.preemption import least_finish
from unanim.native.specialists.scheduling.bounds.sums import least_rise, pools_of
from unanim.native.specialists.scheduling.network.graph import NEVER
from unanim.native.specialists.scheduling.network.resources import (
    Order,
    Resource,
    gather_cliques,
    resource_of,
)
from unanim.native.specialists.scheduling.network.temporal import TemporalNetwork
from unanim.native.specialists.scheduling.population.evolution import Evolution, Schedule
from unanim.native.specialists.scheduling.population.layout import Layout
from unanim.native.specialists.scheduling.population.modes import only_modes
from unanim.native.specialists.scheduling.population.serial import Packing, SerialScheduler
from unanim.native.specialists.scheduling.reading.shop import Reading, Shop
from unanim.native.specialists.scheduling.shapes import (
    has_open_task,
    has_rows_for_lists,
)
from unanim.native.specialists.scheduling.strengthening.additions import (
    add_loads,
    defer_times,
    merge_orders,
    separate_clashing_tasks,
    strengthen_cliques,
    tighten_disjunctions,
)
from unanim.native.specialists.scheduling.strengthening.clashes import Clashes
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import BOUNDING, EXPERT
from unanim.native.workers.worker import Specialist

# Work, per squared node.
OPENING_STEP: Final = 30
PATIENCE: Final = 60

MAX_PATIENCE: Final = 1 << 25
BALANCE_PATIENCE: Final = 1 << 27
BOUNDS_DELAY: Final = 30_000
"""The work, per variable, after which they are worked out all the same."""


@final
class Scheduler(Specialist):
    """Bounds the objective, and offers the schedules of a local search.

    It works alone at first, for the bound is often met, and a good schedule shrinks the engine.
    """

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        resources: list[Resource],
        disjunctions: list[tuple[Order, Order]],
        shop: Shop | None,
    ) -> None:
        super().__init__("scheduling", EXPERT, 0)
        self.is_opening = True
        self.learning = True
        self.wants_neighbourhoods = settings.focus == IMPROVING
        self.delays_neighbourhoods = shop is None
        self.searches = True
        """Otherwise it only bounds."""
        self.problem = problem
        self.settings = settings
        self.disjunctions = disjunctions
        self.cliques = gather_cliques(len(problem.lower), disjunctions) if disjunctions else []
        self.resources = resources + self.cliques
        self.shop = shop
        settings.pace(len(problem.lower))
        self.network = (
            shop.relaxation(self.resources) if shop else TemporalNetwork(problem, self.resources)
        )
        self.patience = min(PATIENCE * self.network.size * self.network.size, MAX_PATIENCE)
        self.loads: Loads | None = None
        starts: list[int] = []
        for resource in self.resources:
            starts += resource.starts + resource.open_starts
        self.starts = list(shop.tasks.by_start if shop else dict.fromkeys(starts))
        self.offer_due: i64 = 0
        self.layout: Layout | None = None
        self.evolution: Evolution | None = None
        self.goal_bound: i64 = 0
        self.offered: Schedule | None = None
        self.improvements = 0

    def covered_rows(self) -> list[object]:
        """The resources, and the rows that order their times."""
        index = self.problem.index
        nodes = self.network.nodes
        orders = [row for row in index.linears if any(nodes[each] >= 0 for each in row.variables)]
        ends = [row for row in index.rows_of(Maximum) if nodes[row.result] >= 0]
        return [
            *index.rows_of(TaskRow),
            *ends,
            *[row for row in orders if row.relation != NOT_EQUAL],
        ]

    def step(self, incumbent: Incumbent, work: i64) -> None:
        network = self.network
        shop = self.shop
        if self.spent == 0:
            self._begin(incumbent)
        evolution = self.evolution
        if evolution is None:
            self._check_deadlines(incumbent)
            self.is_retired = True
            return
        solution = incumbent.solution
        if solution is not None and incumbent.improvements > self.improvements:
            chosen = self.layout.modes_in(solution) if self.layout else evolution.modes.current
            evolution.adopt(evolution.network.starts_in(solution), chosen)
            self.offered = evolution.best
        if self.is_opening and not self.settings.is_eager:
            work = min(OPENING_STEP * network.size * network.size, SLICE)
        work_before = evolution.work()
        evolution.run(max(work, 1), self._target(evolution))
        self.spent += evolution.work() - work_before
        is_finished = evolution.is_finished(self._target(evolution))
        best = evolution.best
        if (
            best is not None
            and best is not self.offered
            and (is_finished or self.spent >= self.offer_due)
        ):
            if self.offered is None and best.lateness > 0:
                self._check_deadlines(incumbent)
            self.offered = best
            if best.lateness > 0 or self._offer(incumbent, evolution, best):
                self.note_progress()
            if shop is not None:
                # With set-ups, checking a schedule takes quadratic time.
                self.offer_due = self.spent + 2 * incumbent.completion.last_work
        self.improvements = incumbent.improvements
        self.is_opening = self.is_opening and self.idle() < self.patience
        self.is_retired = is_finished

    def _begin(self, incumbent: Incumbent) -> None:
        network = self.network
        shop = self.shop
        self.spent = 100 * network.size + 1
        if network.goal != NONE:
            self.goal_bound = self._within_reach(least_finish(network, network.tails))
            if shop is not None:
                self.loads = Loads(shop, network, self.goal_bound)
                self.goal_bound = self._within_reach(self.loads.bound)
        self._raise_bound(incumbent)
        if len(network.weights) > 1:
            rise = least_rise(network, pools_of(self.resources, shop))
            incumbent.raise_bound(self._objective_at(network.releases) + rise)
        if self.problem.objective and self.problem.index.rows_of(Calendar):
            incumbent.raise_bound(least_cost_alone(self.problem, self.settings))
        if not self.searches:
            return
        self.settings.pace(network.size)
        self.layout = Layout(shop) if shop else None
        modes = self.layout.modes if self.layout else only_modes(network)
        self.settings.pace(network.size)
        packing = Packing(modes)
        if packing.is_usable:
            scheduler = SerialScheduler(modes, packing, self.settings)
            self.evolution = Evolution(scheduler, self.settings.seed)

    def _within_reach(self, bound: int) -> i64:
        network = self.network
        bound = max(bound, int(network.releases[network.goal]))
        return min(bound, int(network.deadlines[network.goal]) + 1)

    def _goal_shift(self, evolution: Evolution) -> int | None:
        """What turns the local search's goal into that of the bounds; None if they differ."""
        network = self.network
        layout = evolution.network
        if layout is network:
            return 0
        for variable in self.problem.objective:
            if (
                network.nodes[variable] == network.goal != NONE
                and layout.nodes[variable] == layout.goal
            ):
                return layout.offsets[variable] - network.offsets[variable]
        return None

    def _target(self, evolution: Evolution) -> i64:
        shift = self._goal_shift(evolution)
        return i64(NEVER) if shift is None else self.goal_bound - i64(shift)

    def note_bound(self, incumbent: Incumbent, bound: int) -> None:
        """The goal of `network` starts no sooner."""
        if bound > self.goal_bound:
            self.goal_bound = self._within_reach(bound)
            self._raise_bound(incumbent)

    def _raise_bound(self, incumbent: Incumbent) -> None:
        network = self.network
        earliest = network.releases[:]
        if network.goal != NONE:
            earliest[network.goal] = self.goal_bound
        incumbent.raise_bound(self._objective_at(earliest))

    def _objective_at(self, earliest: vec[i64]) -> int:
        """The least that it can be if no node starts sooner."""
        network = self.network
        problem = self.problem
        bound = 0
        for variable, coefficient in problem.objective.items():
            node = network.nodes[variable]
            if coefficient < 0:
                bound += coefficient * problem.upper[variable]
            elif node < 0:
                bound += coefficient * problem.lower[variable]
            else:
                bound += coefficient * (int(earliest[node]) + network.offsets[variable])
        return bound

    def _check_deadlines(self, incumbent: Incumbent) -> None:
        if least_finish(self.network, self.network.backward.releases) > 0:
            incumbent.prove()

    def _offer(self, incumbent: Incumbent, evolution: Evolution, schedule: Schedule) -> bool:
        """If other constraints rule out its times, keep only its modes and the order of starts."""
        network = evolution.network
        times = {
            start: int(schedule.starts[network.nodes[start]]) + network.offsets[start]
            for start in self.starts
        }
        chosen = self.layout.values_of(schedule.modes) if self.layout else {}
        if incumbent.offer(times | chosen):
            return True
        order = sorted(times, key=times.__getitem__)
        return (bool(chosen) and incumbent.offer(chosen, order)) or incumbent.offer({}, order)

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        tighten_disjunctions(builder, self.disjunctions)
        strengthen_cliques(builder, self.cliques, self.disjunctions)
        shared = [resource for resource in self.resources if not resource.is_machine()]
        if shared:
            separate_clashing_tasks(builder, Clashes(self.network, shared))
        if self.shop is not None:
            merge_orders(builder, self.shop.tasks.conditionals.pairs)
        if self.loads is not None:
            add_loads(builder, self.loads)
        defer_times(builder, self.network.nodes)


@final
class Balancer(Specialist):
    """Once the local search has stalled, the best balance of the loads may show that it is done."""

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__("load balancing", BOUNDING, BALANCE_PATIENCE)
        self.scheduler = scheduler
        self.balance: Balance | None = None

    def is_ready(self, incumbent: Incumbent) -> bool:
        return self.scheduler.spent > 0

    def step(self, incumbent: Incumbent, work: i64) -> None:
        scheduler = self.scheduler
        network = scheduler.network
        loads = scheduler.loads
        if loads is None or not loads.loads or not network.is_about_makespan():
            self.is_retired = True
            return
        balance = self.balance
        if balance is None:
            balance = self.balance = Balance(
                loads, network.deadlines[network.goal], scheduler.settings
            )
        solution = incumbent.solution
        known = balance.incumbent.solution
        balance.advance(work, network.starts_in(solution)[network.goal] if solution else -NEVER)
        self.spent = balance.effort.work
        layout = scheduler.layout
        if balance.incumbent.solution is not known and scheduler.evolution and layout:
            scheduler.evolution.suggestion = [layout.numbers[it] for it in balance.best_options()]
        scheduler.note_bound(incumbent, balance.incumbent.bound)
        self.is_retired = balance.is_finished


@final
class LateBounds(Specialist):
    """Reads a large shop for its bounds only once the search has had a fair start."""

    def __init__(self, lists: ListScheduler) -> None:
        super().__init__("scheduling", EXPERT, 0)
        self.is_opening = True
        self.lists = lists
        self.scheduler: Scheduler | None = None

    def is_ready(self, incumbent: Incumbent) -> bool:
        lists = self.lists
        return lists.is_retired or lists.spent > BOUNDS_DELAY * len(lists.problem.lower)

    def step(self, incumbent: Incumbent, work: i64) -> None:
        """If list scheduling cannot read the tasks, the search for a makespan stands in."""
        problem = self.lists.problem
        if self.scheduler is None:
            self.scheduler = scheduler_of(self.lists.reading, [], has_open_task(problem))
        scheduler = self.scheduler
        if scheduler is not None:
            scheduler.searches = self.lists.is_retired and not has_rows_for_lists(problem)
            scheduler.step(incumbent, work)
            self.spent = scheduler.spent
            self.is_opening = scheduler.is_opening
        self.is_retired = scheduler is None or scheduler.is_retired


def scheduler_of(
    reading: Reading, disjunctions: list[tuple[Order, Order]], may_choose: bool
) -> Scheduler | None:
    problem = reading.problem
    resources = [resource_of(problem, row) for row in problem.index.rows_of(TaskRow)]
    shop = reading.shop() if may_choose else None
    if not (resources or disjunctions or shop):
        return None
    scheduler = Scheduler(problem, reading.settings, resources, disjunctions, shop)
    return scheduler if scheduler.starts else None
