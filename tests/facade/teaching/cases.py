"""Textbook problems, and plain algorithms to compare with."""

from collections import deque
from itertools import combinations, product
from random import Random

import unanim as cp
from unanim.harness.fuzzing.cases import make_case
from unanim.harness.runs import RunSettings
from unanim.models.colouring import BORDERS, STATES

COLOURS = ["red", "green", "blue"]
EASY_SUDOKU = "..3.2.6..9..3.5..1..18.64....81.29..7.......8..67.82....26.95..8..2.3..9..5.1.3.."


def queens(n):
    m = cp.Model()
    q = m.int_vars(0, n - 1, n, name="q")
    m.add(cp.all_different(q), name="columns")
    m.add(cp.all_different(q + range(n)), cp.all_different(q - range(n)), name="diagonals")
    return m, q


def australia():
    m = cp.Model()
    colour = {state: m.choice_var(COLOURS, state) for state in STATES}
    for first, second in map(str.split, BORDERS):
        m.add(colour[first] != colour[second], name="border")
    return m, colour


def fuzzed(seed, count):
    """The fuzzer's integer models that have few solutions, with those solutions."""
    cases = (make_case(seed, number, RunSettings()) for number in range(count))
    return [
        (case.model, case.solutions)
        for case in cases
        if len(case.solutions) <= 60 and not case.model._problem.table.reals
    ]


def binary_problem(seed, most_variables=6):
    """A model, its variables, their domains, and a test for each of its binary constraints."""
    random = Random(seed)
    m = cp.Model()
    scale = random.choice([1, 1, 1, 30, 10**6])
    domains = [
        sorted(scale * value for value in random.sample(range(-2, 6), random.randint(2, 5)))
        for _ in range(random.randint(3, most_variables))
    ]
    x = [m.int_var(values=values) for values in domains]
    arcs = []
    for _ in range(random.randint(len(x) - 1, 2 * len(x))):
        i, j = random.sample(range(len(x)), 2)
        k = scale * random.randint(0, 3)
        rows = {row for row in product(domains[i], domains[j]) if random.random() < 0.65}
        test = random.choice(
            [
                lambda a, b, k=k: a != b + k,
                lambda a, b, k=k: a <= b + k,
                lambda a, b, k=k: abs(a - b) > k,
                lambda a, b, k=k: (a + b) % 3 != k % 3,
                lambda a, b, k=k: a * b != k,
                lambda a, b, k=k: (a == k) | (a < b),
                *[None] * 4,
            ]
        )
        m.add(cp.table([x[i], x[j]], sorted(rows)) if test is None else test(x[i], x[j]))
        arcs.append((i, j, test or (lambda a, b, rows=rows: (a, b) in rows)))
    return m, x, domains, arcs


def both_ways(arcs):
    """One arc for each ordered pair of variables that have constraints between them."""
    tests = {}
    for i, j, test in arcs:
        tests.setdefault((i, j), []).append(test)
        tests.setdefault((j, i), []).append(lambda b, a, test=test: test(a, b))
    return [
        (i, j, lambda a, b, own=own: all(test(a, b) for test in own))
        for (i, j), own in tests.items()
    ]


def ac3(domains, arcs):
    """The arc-consistent domains, or None."""
    domains, arcs = list(domains), both_ways(arcs)
    queue = deque(arcs)
    while queue:
        i, j, test = queue.popleft()
        kept = [a for a in domains[i] if any(test(a, b) for b in domains[j])]
        if not kept:
            return None
        if len(kept) < len(domains[i]):
            domains[i] = kept
            queue.extend(arc for arc in arcs if arc[1] == i)
    return domains


def singleton_consistent(domains, arcs):
    while True:
        kept = [
            [a for a in own if ac3([*domains[:i], [a], *domains[i + 1 :]], arcs)]
            for i, own in enumerate(domains)
        ]
        if not all(kept):
            return None
        if kept == domains:
            return kept
        domains = kept


def path_consistent(domains, arcs):
    """PC-1 over sets of pairs; a variable's relation with itself is its domain."""
    places = range(len(domains))
    pairs = {
        (i, j): {(a, b) for a, b in product(domains[i], domains[j]) if i != j or a == b}
        for i, j in product(places, places)
    }
    for i, j, test in both_ways(arcs):
        pairs[i, j] = {pair for pair in pairs[i, j] if test(*pair)}
    before = None
    while before != pairs:
        before = dict(pairs)
        for i, j, k in product(places, repeat=3):
            pairs[i, j] = {
                (a, b)
                for a, b in pairs[i, j]
                if any((a, c) in pairs[i, k] and (c, b) in pairs[k, j] for c in domains[k])
            }
    kept = [sorted(a for a, _ in pairs[i, i]) for i in places]
    return kept if all(kept) else None


def count_nodes(domains, arcs, forward):
    """The assignments that plain backtracking or forward checking tries, for all solutions."""
    arcs = both_ways(arcs)

    def allows(i, a, j, b):
        return all(test(a, b) for first, second, test in arcs if (first, second) == (i, j))

    def search(values, domains):
        i, nodes = len(values), 0
        for a in domains[i] if i < len(domains) else ():
            nodes += 1
            left = [
                [b for b in own if not forward or j <= i or allows(i, a, j, b)]
                for j, own in enumerate(domains)
            ]
            if all(left) and all(allows(i, a, j, b) for j, b in enumerate(values)):
                nodes += search([*values, a], left)
        return nodes

    return search([], domains)


def are_safe(columns):
    return all(
        abs(a - b) not in (0, j - i) for (i, a), (j, b) in combinations(enumerate(columns), 2)
    )
