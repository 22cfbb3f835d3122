"""A population of schedules, whose children are justified or improved by tabu search."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.kernel.randomness import Random
from unanim.native.structure.scheduling.graph import NEVER
from unanim.native.structure.scheduling.heuristics.serial import KEY_SCALE, SerialScheduler
from unanim.native.structure.scheduling.heuristics.tabu import TabuSearch
from unanim.native.structure.scheduling.network import Network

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
FAR_KEY: Final = 1 << 58


@final
class Schedule:
    def __init__(self, starts: vec[i64], lateness: i64, cost: float) -> None:
        self.starts = starts
        self.lateness = lateness
        """The total time by which it misses deadlines."""
        self.cost = cost

    def beats(self, other: "Schedule") -> bool:
        if self.lateness != other.lateness:
            return self.lateness < other.lateness
        return self.cost < other.cost


@final
class Evolution:
    """A child takes the place of its father unless it is worse, which keeps the population varied.

    The population starts small, for quick results, and grows whenever it stalls.
    """

    def __init__(self, network: Network, scheduler: SerialScheduler, seed: int) -> None:
        self.network = network
        self.scheduler = scheduler
        self.random = Random(seed)
        self.is_about_makespan = network.is_about_makespan()
        self.tabu: TabuSearch | None = None
        if self.is_about_makespan and network.is_shop:
            self.tabu = TabuSearch(network, self.random)
        self.costly_nodes = vec[i64](list(network.weights))
        self.weights = vec[float]([float(weight) for weight in network.weights.values()])
        self.population: list[Schedule] = []
        self.capacity: i64 = (
            i64(FIRST_POPULATION) if self.tabu is None else i64(FIRST_TABU_POPULATION)
        )
        self.father: i64 = NONE
        self.children: i64 = 0
        self.stalled: i64 = 0
        self.best: Schedule | None = None
        self.own_work: i64 = 0

    def work(self) -> i64:
        tabu = self.tabu
        return self.own_work + self.scheduler.work + (i64(0) if tabu is None else tabu.work)

    def run(self, work: i64, bound: i64) -> None:
        """Stops early once the goal, if there is one, meets `bound` within all deadlines."""
        until = self.work() + work
        tabu = self.tabu
        while self.work() < until and not self.is_finished(bound):
            if tabu is None:
                self._admit(self._next_child())
            elif not tabu.is_running():
                child = self._next_child()
                self._note(child)
                patience = FIRST_PATIENCE + PATIENCE_PER_CHILD * self.children
                tabu.begin(child.starts, min(patience, MAX_PATIENCE))
            else:
                is_on_time = tabu.run(tabu.work + until - self.work())
                if is_on_time:
                    self._note(self._judged(tabu.best))
                elif not tabu.is_running():
                    self._admit(self._judged(tabu.best))

    def is_finished(self, bound: i64) -> bool:
        best = self.best
        if best is None or best.lateness > 0 or not self.is_about_makespan:
            return False
        return self.network.goal == NONE or best.starts[self.network.goal] <= bound

    def adopt(self, starts: vec[i64]) -> None:
        """Take in a schedule that was found elsewhere."""
        schedule = self._judged(starts)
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
        count = len(self.population)
        self.own_work += 8 * self.network.size
        if count < self.capacity:
            self.father = NONE
            if self.children == 0 and not self.is_about_makespan:
                self._prioritise_by_cost()
            else:
                self._prioritise()
        else:
            self.father = self.random.below(count)
            mother = self._other_than(self.father)
            rival = self._other_than(self.father)
            mother = rival if rival.beats(mother) else mother
            if self.tabu is None:
                self._cross(self.population[self.father].starts, mother.starts)
            else:
                self._blend(self.population[self.father].starts, mother.starts)
        self.children += 1
        scheduler.schedule()
        if self.is_about_makespan and (self.tabu is None or self.father == NONE):
            scheduler.justify()
        return self._judged(scheduler.starts)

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
            horizon = best.starts[network.goal] if best.lateness == 0 else i64(-NEVER)
        for node in range(network.size):
            latest = network.deadlines[node]
            if network.tails[node] > NEVER // 2:
                latest = min(latest, horizon - network.tails[node] - network.durations[node])
            keys[node] = KEY_SCALE * latest + self.random.below(noise + 1)

    def _prioritise_by_cost(self) -> None:
        """Order costly nodes by duration per weight (Smith 1956), after those that cost nothing."""
        greatest = float(max(self.network.weights.values()))
        for term in range(len(self.weights)):
            node = self.costly_nodes[term]
            if self.weights[term] > 0.0:
                ratio = float(self.network.durations[node]) * greatest / self.weights[term]
                self.scheduler.keys[node] = int(min(1024.0 * ratio, float(FAR_KEY)))

    def _cross(self, father: vec[i64], mother: vec[i64]) -> None:
        """Keep a stretch of the father's, and order the rest as the mother does (Debels and
        Vanhoucke 2007); then move a few tasks.
        """
        random = self.random
        keys = self.scheduler.keys
        size = len(keys)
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
        for _step in range(random.below(MAX_SHIFTS + 1)):
            self._shift(random.below(size), father)

    def _shift(self, node: i64, starts: vec[i64]) -> None:
        """Give a node the turn of another, one that starts near it if it can find one."""
        other = self.random.below(len(starts))
        for _step in range(3):
            nearer = self.random.below(len(starts))
            if abs(starts[nearer] - starts[node]) < abs(starts[other] - starts[node]):
                other = nearer
        self.scheduler.keys[node] = self.scheduler.keys[other] - 1

    def _blend(self, father: vec[i64], mother: vec[i64]) -> None:
        """A point on the path between two schedules, which keeps every order that they share."""
        keys = self.scheduler.keys
        part = KEY_SCALE // 4 + self.random.below(KEY_SCALE // 2)
        for node in range(len(keys)):
            noise = self.random.below(self.network.durations[node] * KEY_SCALE // 2 + 1)
            keys[node] = part * father[node] + (KEY_SCALE - part) * mother[node] + noise

    def _judged(self, starts: vec[i64]) -> Schedule:
        deadlines = self.network.deadlines
        lateness: i64 = 0
        for node in range(len(starts)):
            lateness += max(starts[node] - deadlines[node], 0)
        cost = 0.0
        for term in range(len(self.weights)):
            cost += self.weights[term] * float(starts[self.costly_nodes[term]])
        return Schedule(starts[:], lateness, cost)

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
            self.tabu.demand(schedule.starts[goal] - 1)
