"""The families on which the portfolio was tuned."""

import numpy as np

from unanim.benchmarks.programs.program import Program, Seed, Size, generator
from unanim.models.base.checks import Integers

SETUP_HOURS = 20
OVERTIME_COST = 50
NEIGHBOURS = 7
LINK_CAPACITY = 40


def _distances(origins: Integers, targets: Integers) -> Integers:
    distances: Integers = np.linalg.norm(origins[:, None] - targets, axis=-1).astype(np.int64)
    return distances


def _places(random: np.random.Generator, count: int) -> Integers:
    return random.integers(0, 1000, (count, 2))


def facilities(sites: Size = 30, clients: Size = 120, seed: Seed = 1) -> Program:
    """Open sites of limited capacity, and ship whole units from them to clients."""
    random, program = generator(seed, sites=sites, clients=clients), Program()
    demand = random.integers(5, 36, clients)
    capacity = random.integers(10, 160, sites)
    capacity = capacity * 3 * demand.sum() // capacity.sum()
    rent = random.integers(0, 900, sites) + (1050 * np.sqrt(capacity)).astype(np.int64)
    origins = _places(random, max(sites, clients))[:sites]
    is_open = program.columns(rent)
    shipped = program.columns(_distances(origins, _places(random, clients)) // 10, demand)
    program.require((1, shipped.T), low=demand, high=demand)
    program.require((1, shipped), (-capacity[:, None], is_open[:, None]), high=0)
    return program


def medians(towns: Size = 150, depots: Size = 12, seed: Seed = 1) -> Program:
    """Choose some towns as depots, so that all towns are near to one: the p-median problem."""
    random, program = generator(seed, towns=towns, depots=depots), Program()
    places = _places(random, towns)
    is_depot = program.columns(np.zeros(towns, np.int64))
    serves = program.columns(_distances(places, places))
    program.require((1, is_depot), high=depots)
    program.require((1, serves.T), low=1, high=1)
    program.require((1, serves.T[..., None]), (-1, is_depot[:, None]), high=0)
    return program


def lots(items: Size = 15, weeks: Size = 20, seed: Seed = 1) -> Program:
    """Size the lots of several items on one line, with set-up times, stock and overtime."""
    random, program = generator(seed, items=items, weeks=weeks), Program()
    demand = random.integers(0, 180, (items, weeks)) * (random.random((items, weeks)) < 0.8)
    to_come = demand[:, ::-1].cumsum(axis=1)[:, ::-1]
    hours = int(1.5 * demand.sum(axis=0).mean()) + 10 * items
    made = program.columns(np.zeros_like(demand), to_come)
    stock = program.columns(np.tile(random.integers(1, 6, (items, 1)), weeks), to_come)
    is_set_up = program.columns(np.tile(random.integers(200, 1000, (items, 1)), weeks))
    overtime = program.columns([OVERTIME_COST] * weeks, hours)
    program.require((1, made.T), (SETUP_HOURS, is_set_up.T), (-1, overtime[:, None]), high=hours)
    first, later = demand[:, 0], demand[:, 1:]
    program.require((1, made[:, :1]), (-1, stock[:, :1]), low=first, high=first)
    arriving = np.stack([stock[:, :-1], made[:, 1:]], axis=-1)
    program.require((1, arriving), (-1, stock[:, 1:, None]), low=later, high=later)
    largest_lot = np.minimum(to_come, 2 * hours)[..., None]
    program.require((1, made[..., None]), (-largest_lot, is_set_up[..., None]), high=0)
    return program


def network(nodes: Size = 40, goods: Size = 8, seed: Seed = 1) -> Program:
    """Build links of limited capacity, and route several goods over them in whole units."""
    random, program = generator(seed, nodes=nodes, goods=goods), Program()
    places = _places(random, nodes)
    distances = _distances(places, places)
    nearest = distances.argsort(axis=1, kind="stable")[:, 1 : NEIGHBOURS + 1]
    is_link = np.zeros((nodes, nodes), bool)
    is_link[np.arange(nodes)[:, None], nearest] = True
    np.fill_diagonal(is_link, False)
    tails, heads = np.nonzero(is_link | is_link.T)
    lengths, amounts = distances[tails, heads], random.integers(5, 26, goods)
    is_built = program.columns(8 * lengths)
    flow = program.columns(np.tile(lengths[:, None] // 5 + 1, goods), amounts)
    supply = np.zeros((nodes, goods), np.int64)
    for good, amount in enumerate(amounts):
        supply[random.choice(nodes, 2, replace=False), good] = amount, -amount
    for node, net in enumerate(supply):
        program.require((1, flow[tails == node].T), (-1, flow[heads == node].T), low=net, high=net)
    program.require((1, flow), (-LINK_CAPACITY, is_built[:, None]), high=0)
    return program
