"""Sequences that each follow rules of their own, and are linked by what they must cover."""

from itertools import pairwise

import numpy as np

import unanim as cp
from unanim.harness.fuzzing.planted.plant import Plant, shape


@shape
def roster(plant: Plant) -> cp.Expr:
    """Nurses with limits on their runs, totals and successions; cover may be soft."""
    nurses, days, shifts = plant.size(2, 6), plant.size(2, 12), plant.size(1, 3)
    planted = np.reshape(plant.numbers(nurses * days, 0, shifts), (nurses, days))
    # The last shift is never followed by the first, unless they are the same.
    for day in range(1, days if shifts > 1 else 0):
        planted[(planted[:, day - 1] == shifts) & (planted[:, day] == 1), day] = 0
    if plant.flip(0.7):
        works = plant.booleans(planted[:, :, None] == np.arange(1, shifts + 1))
        plant.add(works.sum(axis=2) <= 1)
    else:
        duties = plant.integers(0, shifts, planted)
        works = duties.reshape(nurses, days, 1) == np.arange(1, shifts + 1)
    hours, window = plant.numbers(shifts, 6, 10), plant.number(3, 5)
    for own in works:
        busy = own.sum(axis=1)
        total = (own * hours).sum() if plant.flip() else busy.sum()
        plant.cap(total)
        plant.floor(total, 8)
        runs = [busy[day : day + window].sum() for day in range(days - window + 1)]
        longest = max(map(plant.value, runs), default=0)
        plant.add(run <= longest for run in runs)
        if shifts > 1:
            plant.add(own[:-1, -1] + own[1:, 0] <= 1)
        for day in plant.some(range(1, days - 1), 0, 2):
            lone_day = busy[day] - busy[day - 1] - busy[day + 1]
            plant.soft_rules.append((lone_day <= 0, plant.number(1, 9)))
    cost: cp.Expr = works.ravel() @ [plant.pick(0, 0, 1, 2, 3, -2) for _ in range(works.size)]
    kind = plant.pick("hard", "slacks", "distance", "soft")
    for staff in works.sum(axis=0).flat:
        wanted = plant.number(0, nurses // shifts + 1)
        excess = plant.value(staff) - wanted
        if kind == "hard":
            plant.pick(plant.pin, plant.floor)(staff)
        elif kind == "slacks":
            under, over = plant.integers(0, nurses + 1, [max(-excess, 0), max(excess, 0)])
            plant.add(staff + under - over == wanted)
            cost += 20 * under + over
        elif kind == "distance":
            cost += 5 * plant.pick(abs(staff - wanted), cp.max(0, wanted - staff))
        else:
            plant.soft_rules.append((staff >= wanted, 10))
    return cost


@shape
def automata(plant: Plant) -> cp.Expr | None:
    """Rows that are words of one automaton, in columns with given counts."""
    rows, length = plant.size(1, 5), plant.size(3, 10)
    states, letters = plant.size(2, 8), plant.number(2, 4)
    arcs = {
        (state, letter): plant.number(0, states - 1)
        for state in range(states)
        for letter in plant.some(range(letters), 1 + (letters > 2), letters)
    }
    words, accepting = [], set()
    for _ in range(rows):
        state, word = 0, []
        for _ in range(length):
            word.append(plant.pick(*(letter for tail, letter in arcs if tail == state)))
            state = arcs[state, word[-1]]
        words.append(word)
        accepting.add(state)
    grid = plant.integers(0, letters - 1, sorted(words))
    transitions = [(*arc, head) for arc, head in arcs.items()]
    plant.add(cp.regular(row, transitions, 0, sorted(accepting)) for row in grid)
    for column, planted in zip(grid.T, np.transpose(sorted(words)), strict=True):
        counts = np.bincount(planted, minlength=letters).tolist()
        if plant.flip(0.7):
            plant.add(cp.cardinality(column, range(letters), counts))
    if plant.flip(0.3):
        plant.add(cp.lex_less(a, b, strict=False) for a, b in pairwise(grid))
    prices = [cp.element(plant.numbers(letters, 0, 9), cell) for cell in grid.flat[:24]]
    return plant.pick(cp.sum(prices), None)


@shape
def sequencing(plant: Plant) -> cp.Expr | None:
    """Cars of a few classes in a line, with a limit on each option in every window."""
    length, classes = plant.size(3, 22), plant.size(2, 6)
    planted = plant.numbers(length, 0, classes - 1)
    line = plant.integers(0, classes - 1, planted)
    plant.add(cp.cardinality(line, range(classes), [*map(planted.count, range(classes))]))
    for _ in range(plant.size(1, 4)):
        needs, window = plant.numbers(classes, 0, 1), plant.number(2, min(5, length))
        loads = np.convolve([needs[each] for each in planted], [1] * window, "valid")
        options = [cp.element(needs, car) for car in line]
        plant.add(cp.sliding_sum(options, window, 0, int(loads.max())))
    changes = cp.sum(a != b for a, b in pairwise(line.flat[:10]))
    return plant.pick(changes, None)
