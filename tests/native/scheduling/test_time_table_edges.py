"""Time-table edge finding, against every schedule of small resources."""

import random
from itertools import product

from unanim.native.kernel.engine import CONFLICT
from unanim.native.loading.builder import Builder
from unanim.native.loading.load import add_constraints, finish
from unanim.native.problem import Problem
from unanim.native.search.base import SOLUTION, UNFINISHED
from unanim.native.search.conflict_driven import ConflictDriven
from unanim.native.settings import Settings, Statistics
from unanim.native.specialists.scheduling.resources import Resource
from unanim.native.specialists.scheduling.time_table_edges import TimeTableEdges


def drawn(seed):
    draw = random.Random(seed)
    resource, lower, upper = Resource(draw.randint(2, 4)), [], []
    for task in range(5):
        duration = draw.randint(1, 4)
        resource.add(task, duration, draw.randint(1, resource.capacity), duration)
        lower.append(draw.randint(-2, 2))
        upper.append(lower[-1] + draw.randint(0, 4))
    return resource, Problem(lower, upper)


def fits(resource, starts):
    tasks = list(zip(starts, resource.durations, resource.demands, strict=True))
    return all(
        sum(need for start, length, need in tasks if 0 <= time - start < length)
        <= resource.capacity
        for time in starts
    )


def loaded(resource, problem):
    """An engine that has nothing else, and runs it at every node."""
    builder = Builder(problem, Settings(), True)
    add_constraints(builder, may_drop=False)
    edges = TimeTableEdges(builder, resource)
    builder.engine.add(edges)
    for task in range(5):
        builder.engine.watch_bounds(builder.variable(task), edges, task)
    finish(builder)
    return builder


def test_it_prunes_and_loses_no_schedule_under_learning():
    pruned = 0
    for seed in range(100):
        resource, problem = drawn(seed)
        expected = {
            starts for starts in product(*map(problem.domain, range(5))) if fits(resource, starts)
        }
        builder, found = loaded(resource, problem), set()
        if builder.engine.propagate() != CONFLICT:
            lowers = [builder.domains.lower(builder.variable(task)) for task in range(5)]
            pruned += lowers != problem.lower
            search = ConflictDriven(builder, Statistics())
            while (outcome := search.run(1 << 20)) in (SOLUTION, UNFINISHED):
                if outcome == SOLUTION:
                    found.add(tuple(search.solution(5)))
                    search.exclude(list(range(5)), search.solution(5))
        assert found >= expected, seed
    assert pruned > 10
