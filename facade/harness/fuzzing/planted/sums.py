"""Knapsacks, integer programs, covers, clauses and counting arguments."""

from itertools import combinations, pairwise

import numpy as np

import unanim as cp
from unanim.harness.fuzzing.planted.plant import Plant, shape


@shape
def knapsack(plant: Plant) -> cp.Expr | None:
    """One long row that packs, covers or must be met, with profits that may follow the weights."""
    most, heaviest = plant.pick(1, 1, 1, 3, 20), plant.pick(12, 100, 1000, 10**7)
    kind = plant.pick("pack", "pack", "cover", "equation")
    count = plant.size(4, 60 if heaviest <= 100 and kind != "equation" else 18)
    weights = plant.numbers(count, -heaviest // 4 if plant.flip(0.15) else 1, heaviest)
    taken = plant.integers(0, most, plant.numbers(count, 0, most))
    noise, bonus = plant.pick(0, heaviest // 10, heaviest), plant.pick(0, heaviest // 10)
    worth: cp.Expr = taken @ [weight + bonus + plant.number(0, noise) for weight in weights]
    if kind == "equation":
        plant.pin(taken @ weights)
        return plant.pick(worth, None)
    (plant.cap if kind == "pack" else plant.floor)(taken @ weights, heaviest)
    return -worth if kind == "pack" else worth


@shape
def integer_program(plant: Plant) -> cp.Expr:
    """Dense or sparse rows, with the functions and conditions that a relaxation can take in."""
    count, most = plant.size(3, 26), plant.pick(1, 1, 4, 12)
    least = plant.pick(0, 0, 0, -most)
    amounts = plant.integers(least, most, plant.numbers(count, least, most)).flat
    terms = amounts[:]
    for _ in range(plant.pick(0, 0, 4)):
        a, b = plant.random.sample(amounts, 2)
        terms.append(plant.pick(cp.max(a, b), cp.min(a, b), abs(a - b), a * b, a == 1, a > b))
    width, is_mixed = plant.pick(3, 6, count), plant.flip(0.4)
    for _ in range(plant.size(2, 5 if width == count else 20)):
        members = plant.some(terms, width, width)
        row = cp.sum(plant.number(-9 if is_mixed else 1, 20) * term for term in members)
        if plant.flip(0.1):
            plant.pin(row) if width < count else plant.floor(row, 30)
        elif plant.flip(0.1):
            plant.add(cp.implies(plant.pick(*amounts) > 0, row <= plant.value(row)))
        else:
            plant.cap(row, 9)
    return cp.sum(plant.number(-30, 3) * term for term in terms)


@shape
def facilities(plant: Plant) -> cp.Expr:
    """Clients are assigned to sites, which have capacities and cost something to open."""
    sites, clients = plant.size(2, 6), plant.size(2, 12)
    homes = np.array(plant.numbers(clients, 0, sites - 1))
    serves = plant.booleans(homes[:, None] == np.arange(sites))
    is_open = plant.booleans([site in homes for site in range(sites)])
    plant.add(serves.sum(axis=1) == 1)
    demands = plant.numbers(clients, 1, 9)
    for site in range(sites):
        load = serves[:, site] @ demands
        plant.add(load <= (plant.value(load) + plant.number(0, 15)) * is_open[site])
        if plant.flip():
            plant.add(serves[:, site] <= is_open[site])
    transport = serves.ravel() @ plant.numbers(serves.size, 1, 20)
    return cp.sum([transport, is_open @ plant.numbers(sites, 5, 40)])


@shape
def flows(plant: Plant) -> cp.Expr:
    """Amounts pass along arcs that cost something to open, as in lot sizing or a network."""
    nodes, most = plant.size(3, 9), plant.pick(4, 30, 1000, 10**6)
    arcs = [(0, node) for node in range(1, nodes)] + list(pairwise(range(1, nodes)))
    arcs += [(node, plant.number(0, node - 1)) for node in range(1, plant.pick(1, nodes))]
    amounts = [plant.pick(0, plant.number(0, most)) for _ in arcs]
    sent = plant.integers(0, 2 * most, amounts)
    costs = [sent @ plant.numbers(len(arcs), 0, 5)]
    for node in range(1, nodes):
        balance = sent @ [(head == node) - (tail == node) for tail, head in arcs]
        plant.pin(balance) if plant.flip(0.9) else plant.floor(balance)
    for at, amount in enumerate(amounts):
        if arcs[at][0] == 0 or plant.flip(0.3):
            is_open = plant.boolean(amount > 0) if plant.flip(0.8) else ~plant.boolean(amount == 0)
            plant.add(sent[at] <= plant.number(max(amount, 1), 2 * most) * is_open)
            costs.append(plant.number(1, 4 * most) * is_open)
    return cp.sum(costs)


@shape
def assignments(plant: Plant) -> cp.Expr:
    """Each job's machine looks up its cost, and what it takes from a budget."""
    jobs, machines = plant.size(4, 9), plant.size(2, 9)
    is_matching = machines >= jobs
    homes = (
        plant.shuffled(range(machines))[:jobs]
        if is_matching
        else plant.numbers(jobs, 0, machines - 1)
    )
    chosen = plant.integers(0, machines - 1, homes)
    if is_matching:
        plant.add(cp.all_different(chosen))
    for machine in range(0 if is_matching else machines):
        plant.cap((chosen == machine) @ plant.numbers(jobs, 1, 9))
    budget, cost = (
        cp.sum(cp.element(plant.numbers(machines, 1, 30), each) for each in chosen)
        for _ in range(2)
    )
    plant.cap(budget, 20)
    return cost


@shape
def cover(plant: Plant) -> cp.Expr | None:
    """Sets that cover each element once, at least once or at most once."""
    elements = range(plant.size(3, 36))
    order, width = plant.shuffled(elements), plant.number(2, 4)
    chosen = [order[at : at + width] for at in elements[::width]]
    decoys = [plant.some(elements, 2, width + 1) for _ in range(plant.size(2, 70))]
    sets = plant.shuffled([(each, True) for each in chosen] + [(each, False) for each in decoys])
    taken = plant.booleans([is_chosen for _, is_chosen in sets])
    kind = plant.pick("exact", "exact", "sums", "clauses", "packing")
    for element in elements:
        holders = [taken[at] for at, (members, _) in enumerate(sets) if element in members]
        count = cp.sum(holders)
        rules = {"exact": count == 1, "sums": count >= 1, "packing": count <= 1}
        plant.add(cp.any(holders) if kind == "clauses" else rules[kind])
    cost: cp.Expr = taken @ plant.numbers(len(sets), 1, plant.pick(1, 20))
    return -cost if kind == "packing" else plant.pick(cost, None if kind == "exact" else cost)


@shape
def clauses(plant: Plant) -> cp.Expr | None:
    """Random clauses near the threshold, a few parities, and soft clauses that conflict."""
    is_soft = plant.flip(0.6)
    count = plant.size(4, 36 if is_soft else 130)
    truths = plant.numbers(count, 0, 1)
    atoms = plant.booleans(truths).flat
    for _ in range(round(count * plant.random.uniform(*(1, 3) if is_soft else (4.5, 5.5)))):
        signs = {at: plant.flip() for at in plant.random.sample(range(count), 3)}
        # If all of a clause's literals may be true, their signs give the solution away.
        if 0 < sum(truths[at] == sign for at, sign in signs.items()) < 3:
            plant.add(cp.any([atoms[at] if sign else ~atoms[at] for at, sign in signs.items()]))
    for _ in range(plant.pick(0, 0, 4)):
        parity = cp.xor(plant.some(atoms, 3, 6))
        plant.add(parity if plant.value(parity) else ~parity)
    heaviest = plant.pick(1, 9, 1000)
    for _ in range(2 * count * is_soft):
        wish = cp.any([plant.pick(atom, ~atom) for atom in plant.some(atoms, 1, 2)])
        plant.soft_rules.append((wish, plant.number(1, heaviest)))
    return None


@shape
def counting(plant: Plant) -> cp.Expr | None:
    """Supply that just meets demand, or falls one short, which only a sum of rows shows."""
    people, days = plant.size(2, 9), plant.size(2, 8)
    if plant.flip(0.6):
        works = plant.booleans(np.reshape(plant.numbers(people * days, 0, 1), (people, days)))
    else:
        shifts = plant.integers(
            0, 2, np.reshape(plant.numbers(people * days, 0, 2), (people, days))
        )
        works = shifts == 1
    supplies, demands = works.sum(axis=1).flat, works.sum(axis=0).flat
    for supply in supplies:
        plant.cap(supply, 0)
    wanted = [plant.value(demand) for demand in demands]
    kind = plant.pick("met", "short", "soft")
    wanted[plant.number(0, days - 1)] += {"met": 0, "short": 1, "soft": 2}[kind]
    if kind == "soft":
        shortfalls = [
            max(0, at - plant.value(each)) for at, each in zip(wanted, demands, strict=True)
        ]
        missing = plant.integers(0, people + 2, shortfalls)
        plant.add(cp.array(demands) + missing >= wanted)
        total: cp.Expr = missing @ plant.numbers(days, 1, plant.pick(1, 5))
        return total
    for demand, least in zip(demands, wanted, strict=True):
        plant.demand(demand >= least)
    return None


@shape
def conflicts(plant: Plant) -> cp.Expr:
    """The heaviest independent set or the greatest cut of a graph, whose relaxations are weak."""
    count = plant.size(4, plant.pick(16, 40))
    sides = [plant.flip(0.25) for _ in range(count)]
    chosen = plant.booleans(sides)
    edges = [pair for pair in combinations(range(count), 2) if plant.flip(4 / (count + 4))]
    if count <= 16 and edges:
        return -cp.sum(plant.number(1, 9) * (chosen[a] != chosen[b]) for a, b in edges)
    plant.add(chosen[a] + chosen[b] <= 1 for a, b in edges if not (sides[a] and sides[b]))
    weight: cp.Expr = chosen @ plant.numbers(count, 1, plant.pick(1, 20))
    return -weight
