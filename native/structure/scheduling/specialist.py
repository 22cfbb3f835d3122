"""The specialist for tasks under precedences and resources."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder
from unanim.native.loading.load import allows_learning
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.solving.incumbent import SLICE, Incumbent
from unanim.native.solving.worker import Specialist
from unanim.native.structure.scheduling.bounds import least_finish
from unanim.native.structure.scheduling.clashes import Clashes
from unanim.native.structure.scheduling.heuristics.evolution import Evolution, Schedule
from unanim.native.structure.scheduling.heuristics.serial import Packing, SerialScheduler
from unanim.native.structure.scheduling.network import Network
from unanim.native.structure.scheduling.resources import (
    Order,
    Resource,
    find_disjunctions,
    gather_cliques,
    resource_of,
)
from unanim.native.structure.scheduling.strengthening import (
    defer_times,
    separate_clashing_tasks,
    strengthen_cliques,
    tighten_disjunctions,
)

MAX_NODES: Final = 1 << 18
"""With no more, and times that fit literals, no path is long enough to overflow."""

# Work, per squared node.
OPENING_STEP: Final = 30
PATIENCE: Final = 60

MAX_PATIENCE: Final = 1 << 25
LONG_RUN: Final = 1e9
ALONE: Final = 1e12
FRESH_SHARE: Final = 0.8
DOUBTED_SHARE: Final = 0.02
LEAST_SHARE: Final = 0.12
LONG_RUN_SHARE: Final = 0.5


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
    ) -> None:
        super().__init__(ALONE, True)
        self.problem = problem
        self.settings = settings
        self.disjunctions = disjunctions
        self.cliques = gather_cliques(len(problem.lower), disjunctions) if disjunctions else []
        self.resources = resources + self.cliques
        self.network = Network(problem, self.resources)
        starts: list[int] = []
        for resource in self.resources:
            starts += resource.starts + resource.open_starts
        self.starts = list(dict.fromkeys(starts))
        self.evolution: Evolution | None = None
        self.goal_bound: i64 = 0
        self.offered: Schedule | None = None
        self.improvements = 0
        self.last_gain: i64 = 0
        self.is_faithful = min(self.network.weights.values(), default=0) >= 0
        """Whether early starts pay, and no constraint outside the network has shown itself."""

    def step(self, incumbent: Incumbent, work: i64) -> None:
        network = self.network
        if self.spent == 0:
            self.spent = 100 * network.size + 1
            self._raise_bound(incumbent)
            packing = Packing(network)
            if packing.is_usable:
                scheduler = SerialScheduler(network, packing, self.settings)
                self.evolution = Evolution(network, scheduler, self.settings.seed)
        evolution = self.evolution
        if evolution is None:
            self._check_deadlines(incumbent)
            self.share = 0.0
            return
        if incumbent.solution is not None and incumbent.improvements > self.improvements:
            evolution.adopt(network.starts_in(incumbent.solution))
            self.offered = evolution.best
        if self.share == ALONE:
            work = min(OPENING_STEP * network.size * network.size, SLICE)
        work_before = evolution.work()
        evolution.run(max(work, 1), self.goal_bound)
        self.spent += evolution.work() - work_before
        best = evolution.best
        if best is not None and best is not self.offered:
            if self.offered is None and best.lateness > 0:
                self._check_deadlines(incumbent)
            self.offered = best
            if best.lateness > 0 or self._offer(incumbent, best):
                self.last_gain = self.spent
        self.improvements = incumbent.improvements
        self.share = 0.0 if evolution.is_finished(self.goal_bound) else self._next_share()

    def _next_share(self) -> float:
        """Large after a gain. It then fades, and returns as a quick proof grows unlikely."""
        patience = min(PATIENCE * self.network.size * self.network.size, MAX_PATIENCE)
        if self.share == ALONE and self.spent - self.last_gain < patience:
            return ALONE
        freshness = float(self.last_gain + patience) / float(self.spent + patience)
        floor = min(LEAST_SHARE + float(self.spent) / LONG_RUN, LONG_RUN_SHARE)
        return max(
            FRESH_SHARE * freshness * freshness, floor if self.is_faithful else DOUBTED_SHARE
        )

    def _raise_bound(self, incumbent: Incumbent) -> None:
        network = self.network
        problem = self.problem
        earliest = network.releases[:]
        if network.goal != NONE:
            self.goal_bound = min(
                max(int(earliest[network.goal]), least_finish(network, network.tails)),
                int(network.deadlines[network.goal]) + 1,
            )
            earliest[network.goal] = self.goal_bound
        bound = 0
        for variable, coefficient in problem.objective.items():
            node = network.nodes[variable]
            if coefficient < 0:
                bound += coefficient * problem.upper[variable]
            elif node < 0:
                bound += coefficient * problem.lower[variable]
            else:
                bound += coefficient * (int(earliest[node]) + network.offsets[variable])
        incumbent.raise_bound(bound)

    def _check_deadlines(self, incumbent: Incumbent) -> None:
        if least_finish(self.network, self.network.backward.releases) > 0:
            incumbent.prove()

    def _offer(self, incumbent: Incumbent, schedule: Schedule) -> bool:
        """If other constraints rule out its times, keep only the order in which tasks start."""
        network = self.network
        times = {
            start: int(schedule.starts[network.nodes[start]]) + network.offsets[start]
            for start in self.starts
        }
        if incumbent.offer(times):
            return True
        self.is_faithful = False
        return incumbent.offer({}, sorted(times, key=times.__getitem__))

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        tighten_disjunctions(builder, self.disjunctions)
        strengthen_cliques(builder, self.cliques, self.disjunctions)
        shared = [resource for resource in self.resources if not resource.is_machine()]
        if shared:
            separate_clashing_tasks(builder, Clashes(self.network, shared))
        defer_times(builder, self.network.nodes)


def find_scheduler(problem: Problem, settings: Settings) -> list[Specialist]:
    rows = problem.rows_of("no_overlap") + problem.rows_of("cumulative")
    disjunctions = find_disjunctions(problem)
    if not (rows or disjunctions) or len(problem.lower) > MAX_NODES or not allows_learning(problem):
        return []
    resources = [resource_of(problem, row) for row in rows]
    scheduler = Scheduler(problem, settings, resources, disjunctions)
    return [scheduler] if scheduler.starts else []
