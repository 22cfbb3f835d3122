import random
from itertools import combinations, permutations

import pytest
from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.problem import AT_MOST, Linear, Problem
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.bounds.preemption import least_finish
from unanim.native.specialists.scheduling.network.resources import Resource
from unanim.native.specialists.scheduling.network.temporal import TemporalNetwork
from unanim.native.specialists.scheduling.population.evolution import Evolution
from unanim.native.specialists.scheduling.population.modes import only_modes
from unanim.native.specialists.scheduling.population.sequences import Sequences
from unanim.native.specialists.scheduling.population.serial import Packing, SerialScheduler


class Plan:
    """Tasks under random lags, the last variable being the makespan."""

    def __init__(self, seed, size, capacities, arcs):
        self.random = chooser = random.Random(seed)
        self.durations = [chooser.randint(1, 9) for _ in range(size)]
        self.problem = Problem(
            [chooser.randint(0, 9) for _ in range(size)] + [0], [999] * (size + 1)
        )
        self.problem.objective = {size: 1}
        self.arcs = [
            (task, self.durations[task] + chooser.randint(0, 9), size) for task in range(size)
        ]
        for before, after in chooser.sample(list(combinations(range(size), 2)), arcs):
            self.arcs.append((before, chooser.randint(-2, 12), after))
        self.problem.linears = [Linear([a, b], [1, -1], AT_MOST, -gap) for a, gap, b in self.arcs]
        self.resources = [Resource(capacity) for capacity in capacities]
        for task, duration in enumerate(self.durations):
            for used in self.resources if max(capacities) > 1 else [chooser.choice(self.resources)]:
                used.add(task, duration, chooser.randint(1, used.capacity), duration)
        self.network = TemporalNetwork(self.problem, self.resources)

    def evolve(self, work):
        modes = only_modes(self.network)
        evolution = Evolution(SerialScheduler(modes, Packing(modes), Settings()), 0)
        evolution.run(work, 0)
        return evolution

    def check(self, node_starts):
        starts = [node_starts[node] for node in self.network.nodes]
        assert all(start >= lower for start, lower in zip(starts, self.problem.lower, strict=True))
        assert all(starts[before] + gap <= starts[after] for before, gap, after in self.arcs)
        for used in self.resources:
            tasks = list(zip(used.starts, used.durations, used.demands, strict=True))
            for time in starts:
                load = sum(
                    need for task, length, need in tasks if 0 <= time - starts[task] < length
                )
                assert load <= used.capacity
        return starts[-1]

    def one_machine_optimum(self):
        def makespan(order):
            time = finish = 0
            for task in order:
                start = max(time, self.problem.lower[task])
                time, finish = start + self.durations[task], max(finish, start + self.arcs[task][1])
            return finish

        return min(map(makespan, permutations(range(len(self.durations)))))


@pytest.mark.parametrize("capacities", [[1, 1, 1], [4, 9], [10**9, 3, 10**10, 7]])
def test_every_member_of_the_population_is_a_schedule(capacities):
    for seed in range(3):
        plan = Plan(seed, 14, capacities, 12)
        evolution = plan.evolve(250_000)
        makespans = [
            plan.check(member.starts) for member in [evolution.best, *evolution.population]
        ]
        assert len(makespans) > 1
        assert least_finish(plan.network, plan.network.tails) <= makespans[0] == min(makespans)


def test_one_machine_is_bounded_from_below_and_solved():
    gaps = []
    for seed in range(12):
        plan = Plan(seed, 6, [1], 0)
        optimum = plan.one_machine_optimum()
        gaps.append(optimum - least_finish(plan.network, plan.network.tails))
        assert plan.check(plan.evolve(20_000).best.starts) == optimum
    assert min(gaps) == 0
    assert sum(gaps) < len(gaps)


def test_moves_keep_times_right_and_refuse_cycles():
    plan = Plan(0, 16, [1, 1], 25)
    network = plan.network
    sequences, fresh = Sequences(only_modes(network)), Sequences(only_modes(network))
    sequences.arrange(network.releases)
    outcomes = set()
    for _ in range(300):
        side = plan.random.choice([sequences.heads, sequences.tails])
        tasks = [use.node for use in plan.random.choice(network.uses)]
        task, past = sorted(plan.random.sample(tasks, 2), key=side.ends.__getitem__)
        is_made = sequences.move(side, task, past)
        assert is_made == (side.previous[task] == past)
        outcomes.add(is_made)
        ends = sequences.heads.ends
        starts = vec[i64]([ends[node] - network.durations[node] for node in range(network.size)])
        plan.check(starts)
        fresh.arrange(starts)
        assert (fresh.heads.ends, fresh.tails.ends) == (ends, sequences.tails.ends)
    assert outcomes == {False, True}
