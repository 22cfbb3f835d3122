"""A population of schedules, whose children are justified or improved by tabu search."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.network.graph import NEVER
from unanim.native.specialists.scheduling.population.budgets import Economy
from unanim.native.specialists.scheduling.population.dispatch import dispatch
from unanim.native.specialists.scheduling.population.serial import KEY_SCALE, SerialScheduler
from unanim.native.specialists.scheduling.population.tabu import TabuSearch
from unanim.native.support.bits import bit
from unanim.native.support.randomness import Random

FIRST_POPULATION: Final = 16
FIRST_TABU_POPULATION: Final = 6
MAX_POPULATION_WORDS: Final = 1 << 20
STALLED_GENERATIONS: Final = 4

# Tabu moves without a gain that end a run.
FIRST_PATIENCE: Final = 300
PATIENCE_PER_CHILD: Final = 60
MAX_PATIENCE: Final = 12_000

NOISE_DURATIONS: Final = 8
MAX_SHIFTS: Final = 6
MAX_LIGHTENED: Final = 2
MAX_WINDOW_BITS: Final = 8
VIOLATION_WEIGHT: Final = 1 << 20
NEIGHBOUR_TRIES: Final = 3
FAR_KEY: Final = 1 << 58


@final
class Schedule:
    def __init__(self, starts: vec[i64], modes: vec[i64], lateness: i64, makespan: i64) -> None:
        self.starts = starts
        self.modes = modes
        self.lateness = lateness
        """The total time by which it misses deadlines, with a penalty for clashing modes."""
        self.makespan = makespan
        self.spans = vec[i64]()
        """With coupled modes, how long each node could last; 0 if it is critical."""

    def beats(self, other: "Schedule") -> bool:
        if self.lateness != other.lateness:
            return self.lateness < other.lateness
        return self.makespan < other.makespan


@final
class Evolution:
    """A child takes the place of its father unless it is worse, which keeps the population varied.

    The population starts small, for quick results, and grows whenever it stalls.
    """

    def __init__(self, scheduler: SerialScheduler, seed: int) -> None:
        self.network = scheduler.network
        modes = self.modes = scheduler.modes
        self.is_flexible = len(modes.choosers) > 0 or modes.has_setups
        self.suggestion: list[int] = []
        """Modes for the next child."""
        self.scheduler = scheduler
        self.random = Random(seed)
        self.tabu: TabuSearch | None = None
        """It is made once the first schedule has missed the bound."""
        self.uses_tabu = modes.is_shop
        self.economy = (
            Economy(modes, self.random) if modes.is_coupled and len(modes.choosers) > 0 else None
        )
        self.is_budgeted = len(modes.excesses) > 0 and len(modes.choosers) > 0
        self.population: list[Schedule] = []
        self.capacity = i64(FIRST_TABU_POPULATION) if self.uses_tabu else i64(FIRST_POPULATION)
        self.father: i64 = NONE
        self.children: i64 = 0
        self.stalled: i64 = 0
        self.best: Schedule | None = None
        self.own_work: i64 = 0

    def work(self) -> i64:
        tabu = self.tabu
        economy = self.economy
        work = self.own_work + (i64(0) if economy is None else economy.work)
        return work + self.scheduler.work + (i64(0) if tabu is None else tabu.work)

    def run(self, work: i64, bound: i64) -> None:
        """Stops early once the goal, if there is one, meets `bound` within all deadlines."""
        until = self.work() + work
        while self.work() < until and not self.is_finished(bound):
            tabu = self.tabu
            if not self.uses_tabu:
                self._admit(self._next_child())
            elif tabu is None or not tabu.is_running():
                child = self._next_child()
                self._note(child)
                if not self.is_finished(bound):
                    self._begin_tabu(child)
            else:
                is_on_time = tabu.run(tabu.work + until - self.work())
                if is_on_time:
                    self._note(self._judged(tabu.best))
                elif not tabu.is_running():
                    self.modes.restore(tabu.best_modes)
                    self._admit(self._judged(tabu.best))

    def _begin_tabu(self, child: Schedule) -> None:
        tabu = self.tabu
        if tabu is None:
            tabu = self.tabu = TabuSearch(self.modes, self.random)
            self._demand_better(self.best or child)
        tabu.begin(
            child.starts, min(FIRST_PATIENCE + PATIENCE_PER_CHILD * self.children, MAX_PATIENCE)
        )

    def is_finished(self, bound: i64) -> bool:
        best = self.best
        if best is None or best.lateness > 0:
            return False
        return self.network.goal == NONE or best.makespan <= bound

    def adopt(self, starts: vec[i64], chosen: vec[i64]) -> None:
        """Take in a schedule that was found elsewhere."""
        in_use = self.modes.snapshot()
        self.modes.restore(chosen)
        schedule = self._judged(starts)
        self.modes.restore(in_use)
        if self.population:
            self.population[self.random.below(len(self.population))] = schedule
        best = self.best
        if best is None or schedule.beats(best):
            self.best = schedule
            if self.tabu is not None:
                self.tabu.stop_at = 0
            self._demand_better(schedule)

    def _next_child(self) -> Schedule:
        scheduler = self.scheduler
        economy = self.economy
        count = len(self.population)
        self.own_work += 8 * self.network.size
        if count < self.capacity:
            self.father = NONE
            self._prioritise()
            if economy is not None and self.is_budgeted:
                economy.start_afresh()
            elif self.is_flexible:
                self._dispatch()
        else:
            self.father = self.random.below(count)
            mother = self._other_than(self.father)
            rival = self._other_than(self.father)
            mother = rival if rival.beats(mother) else mother
            father = self.population[self.father]
            if self.uses_tabu:
                self._blend(father, mother)
            else:
                self._cross(father, mother)
            if economy is not None and len(father.spans) > 0:
                economy.follow(father.spans)
                for _step in range(self.random.below(MAX_LIGHTENED + 1)):
                    economy.lighten()
        if self.suggestion:
            for mode in self.suggestion:
                self.modes.choose(mode)
            self.suggestion = []
        if economy is not None:
            economy.repair()
        self.children += 1
        scheduler.schedule()
        if not self.uses_tabu or self.father == NONE:
            scheduler.justify()
        child = self._judged(scheduler.starts)
        if self.is_budgeted:
            child.spans = scheduler.late_starts[:]
            for node in range(self.network.size):
                slack = child.spans[node] - child.starts[node]
                child.spans[node] = (self.network.durations[node] + slack) * i64(slack > 0)
        return child

    def _other_than(self, member: i64) -> Schedule:
        count = len(self.population)
        return self.population[(member + 1 + self.random.below(count - 1)) % count]

    def _prioritise(self) -> None:
        """Order by latest start; after the first time, with noise."""
        network = self.network
        keys = self.scheduler.keys
        horizon: i64 = 0
        noise: i64 = 0
        for node in range(network.size):
            horizon = max(horizon, network.releases[node] + network.durations[node])
            noise += network.durations[node]
        noise = noise * KEY_SCALE * NOISE_DURATIONS // network.size if self.children > 0 else i64(0)
        best = self.best
        if best is not None and network.goal != NONE:
            # While deadlines are missed, they go before the goal.
            horizon = best.makespan if best.lateness == 0 else i64(-NEVER)
        for node in range(network.size):
            latest = network.deadlines[node]
            if network.tails[node] > NEVER // 2:
                latest = min(latest, horizon - network.tails[node] - network.durations[node])
            keys[node] = KEY_SCALE * latest + self.random.below(noise + 1)

    def _dispatch(self) -> None:
        """Mutation first, as it alone leaves tasks out. Windows and thrift vary among children."""
        random = self.random
        modes = self.modes
        is_first = self.children == 0
        for _step in range(i64(0) if is_first else random.below(len(modes.choosers) // 2 + 1)):
            modes.mutate(random)
        window = bit(i64(MAX_WINDOW_BITS) if self.children == 1 else random.below(MAX_WINDOW_BITS))
        thrift = i64(1) if is_first else random.below(4)
        self.own_work += dispatch(modes, self.scheduler.keys, 1 if is_first else window, thrift)

    def _cross(self, parent: Schedule, other_parent: Schedule) -> None:
        """Keep a stretch of the father's, and order the rest as the mother does (Debels and
        Vanhoucke 2007); then move a few tasks.
        """
        random = self.random
        keys = self.scheduler.keys
        size = len(keys)
        father = parent.starts
        mother = other_parent.starts
        first = father[random.below(size)]
        last = father[random.below(size)]
        if last < first:
            first, last = last, first
        for node in range(size):
            if father[node] < first:
                keys[node] = KEY_SCALE * mother[node] - FAR_KEY
            elif father[node] > last:
                keys[node] = KEY_SCALE * mother[node] + FAR_KEY
            else:
                keys[node] = KEY_SCALE * father[node]
        for node in self.modes.choosers:
            self.modes.choose(
                (parent if first <= father[node] <= last else other_parent).modes[node]
            )
        if len(self.modes.choosers) > 0 and random.below(2) == 0:
            self.modes.mutate(random)
        for _step in range(random.below(MAX_SHIFTS + 1)):
            self._shift(random.below(size), father)

    def _shift(self, node: i64, starts: vec[i64]) -> None:
        """Give a node the turn of another, one that starts near it if it can find one."""
        other = self.random.below(len(starts))
        for _try in range(NEIGHBOUR_TRIES):
            nearer = self.random.below(len(starts))
            if abs(starts[nearer] - starts[node]) < abs(starts[other] - starts[node]):
                other = nearer
        self.scheduler.keys[node] = self.scheduler.keys[other] - 1

    def _blend(self, father: Schedule, mother: Schedule) -> None:
        """A point on the path between two schedules, which keeps every order that they share."""
        keys = self.scheduler.keys
        part = KEY_SCALE // 4 + self.random.below(KEY_SCALE // 2)
        for node in self.modes.choosers:
            self.modes.choose(
                (father if self.random.below(KEY_SCALE) < part else mother).modes[node]
            )
        for node in range(len(keys)):
            noise = self.random.below(self.network.durations[node] * KEY_SCALE // 2 + 1)
            keys[node] = (
                part * father.starts[node] + (KEY_SCALE - part) * mother.starts[node] + noise
            )

    def _judged(self, starts: vec[i64]) -> Schedule:
        """In the current modes."""
        modes = self.modes
        current = modes.current
        durations = self.network.durations
        # Backward, a release is minus the latest end.
        releases = self.network.backward.releases
        lateness = VIOLATION_WEIGHT * min(modes.violation, VIOLATION_WEIGHT)
        for node in range(len(starts)):
            deadline = min(-releases[node], modes.deadlines[current[node]])
            if not modes.absences[current[node]]:
                lateness += max(starts[node] + durations[node] - deadline, 0)
        goal = self.network.goal
        makespan = i64(0) if goal == NONE else starts[goal]
        return Schedule(starts[:], modes.snapshot(), lateness, makespan)

    def _admit(self, child: Schedule) -> None:
        self._note(child)
        self.stalled += 1
        if self.father == NONE:
            self.population.append(child)
        elif not self.population[self.father].beats(child):
            if child.beats(self.population[self.father]):
                self.stalled = 0
            self.population[self.father] = child
        if self.stalled > STALLED_GENERATIONS * self.capacity:
            self._renew()

    def _renew(self) -> None:
        """The members have become alike, so they make way for a greater number of new ones."""
        self.stalled = 0
        self.population = []
        grown = self.capacity + (self.capacity >> 1)
        self.capacity = max(self.capacity, min(grown, MAX_POPULATION_WORDS // self.network.size))

    def _note(self, schedule: Schedule) -> None:
        best = self.best
        if best is None or schedule.beats(best):
            self.best = schedule
        self._demand_better(schedule)

    def _demand_better(self, schedule: Schedule) -> None:
        goal = self.network.goal
        if self.tabu is not None and goal != NONE and schedule.lateness == 0:
            self.tabu.demand(schedule.makespan - 1)
