"""The families on which nothing is tuned. Run them to measure, never to choose a setting."""

import numpy as np

from unanim.benchmarks.programs.program import Program, Seed, Size, generator

BIN_CAPACITY = 150
CONFLICT_DENSITY = 0.2
RESERVE = 1.1


def cover(elements: Size = 400, sets: Size = 2000, seed: Seed = 1) -> Program:
    """Cover all elements by the cheapest sets. Each element is in a twentieth of the sets."""
    random, program = generator(seed, elements=elements, sets=sets), Program()
    is_chosen = program.columns(random.integers(1, 101, sets))
    covering = random.random((elements, sets)).argsort(axis=1)[:, : max(sets // 20, 2)]
    program.require((1, is_chosen[covering]), low=1)
    return program


def assignment(agents: Size = 10, jobs: Size = 100, seed: Seed = 1) -> Program:
    """Give each job to one agent, within the agents' hours: generalised assignment."""
    random, program = generator(seed, agents=agents, jobs=jobs), Program()
    hours = random.integers(5, 26, (agents, jobs))
    does = program.columns(random.integers(10, 51, (agents, jobs)))
    program.require((1, does.T), low=1, high=1)
    program.require((hours, does), high=4 * hours.sum(axis=1) // (5 * agents))
    return program


def commitment(units: Size = 20, hours: Size = 24, seed: Seed = 1) -> Program:
    """Start and stop power stations to meet a load, with reserve, ramps and least running times."""
    random, program = generator(seed, units=units, hours=hours), Program()
    most = random.integers(50, 400, units)
    least, ramp = most * random.integers(25, 50, units) // 100, most // 2
    daily = 0.55 + 0.25 * np.sin(np.arange(hours) * np.pi / 12) + random.uniform(0, 0.05, hours)
    load = (daily * most.sum()).astype(np.int64)
    by_hour = np.ones((hours, 1), np.int64)
    power = program.columns(by_hour * random.integers(15, 40, units), most)
    is_on = program.columns(by_hour * most * random.integers(2, 6, units))
    starts = program.columns(by_hour * most * random.integers(10, 30, units))
    program.require((1, power), low=load, high=load)
    program.require((most, is_on), low=np.ceil(RESERVE * load).astype(np.int64))
    power, is_on, starts = power[..., None], is_on[..., None], starts[..., None]
    program.require((1, power), (-most[:, None], is_on), high=0)
    program.require((1, power), (-least[:, None], is_on), low=0)
    program.require((1, power[1:]), (-1, power[:-1]), low=-ramp, high=ramp)
    program.require((1, starts[1:]), (-1, is_on[1:]), (1, is_on[:-1]), low=0)
    for unit, running in enumerate(random.integers(1, 7, units)):
        for hour in range(1, hours):
            recent = starts[max(hour - running + 1, 1) : hour + 1, unit, 0]
            program.require((1, recent), (-1, is_on[hour, unit]), high=0)
    return program


def conflicts(items: Size = 40, seed: Seed = 1) -> Program:
    """Pack items into the fewest bins, where some pairs may not share one."""
    random, program = generator(seed, items=items), Program()
    sizes = random.integers(20, 101, items)
    bins = min(items, 3 * int(sizes.sum()) // (2 * BIN_CAPACITY) + 3)
    is_used = program.columns(np.ones(bins, np.int64))
    holds = program.columns(np.zeros((bins, items), np.int64))
    program.require((1, holds.T), low=1, high=1)
    program.require((sizes, holds), (-BIN_CAPACITY, is_used[:, None]), high=0)
    pairs = np.argwhere(np.triu(random.random((items, items)) < CONFLICT_DENSITY, 1))
    if len(pairs):
        program.require((1, holds[:, pairs]), (-1, is_used[:, None, None]), high=0)
    return program
