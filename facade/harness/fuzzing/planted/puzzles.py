"""Colourings, Latin squares, permutations, rulers, packings and networks of tables."""

from itertools import combinations, pairwise, product
from typing import Any

import numpy as np

import unanim as cp
from unanim.harness.fuzzing.planted.plant import Plant, shape


@shape
def colouring(plant: Plant) -> cp.Expr | None:
    """A random graph, or one of Mycielski's, which needs more colours than its cliques show."""
    if plant.flip(0.25):
        edges, planted = [(0, 1)], [0, 1]
        for _ in range(plant.size(1, 3)):
            count = len(planted)
            edges += [(a, count + b) for edge in edges for a, b in (edge, edge[::-1])]
            edges += [(count + at, 2 * count) for at in range(count)]
            planted += [*planted, max(planted) + 1]
    else:
        planted = plant.numbers(plant.size(4, 45), 0, plant.size(1, 6))
        density = plant.random.uniform(0.2, 0.7)
        pairs = combinations(range(len(planted)), 2)
        edges = [(a, b) for a, b in pairs if planted[a] != planted[b] and plant.flip(density)]
    is_least, first = plant.flip(0.7), plant.pick(0, 0, 1)
    last = first + max(planted) + plant.slack() * is_least
    colours = plant.integers(first, last, np.add(planted, first)).flat
    plant.add(colours[a] != colours[b] for a, b in edges)
    for vertex in plant.some(colours, 0, 6) if plant.flip(0.15) else ():
        plant.add(cp.member(vertex, [plant.value(vertex), *plant.numbers(2, first, last)]))
    if plant.flip(0.2):
        plant.add(cp.all_different([*dict(zip(planted, colours, strict=True)).values()][:4]))
    if plant.flip(0.3):
        # The bare graph is then a relaxation, whose colourings may need other names.
        plant.floor(cp.sum(plant.some(colours, 2, 3)), 0)
    if not is_least:
        return None
    if plant.flip(0.7):
        return cp.max(colours)
    used = plant.integer(first, last, first + max(planted))
    plant.add(colour <= used for colour in colours)
    return used


@shape
def latin_square(plant: Plant) -> None:
    """With holes to fill, over integers or as an exact cover."""
    style = plant.pick("groups", "groups", "pairs", "booleans")
    order = plant.size(2, {"groups": 22, "pairs": 9, "booleans": 11}[style])
    rows, columns, symbols = (np.array(plant.shuffled(range(order))) for _ in range(3))
    planted = symbols[(rows[:, None] + columns) % order]
    # About so many holes make the hardest squares (Achlioptas, Gomes, Kautz and Selman, 2000).
    hole_chance = 1.7 * order**-0.45
    given = np.reshape([not plant.flip(hole_chance) for _ in range(order**2)], planted.shape)
    if style == "booleans":
        cube = plant.booleans(planted[:, :, None] == np.arange(order))
        plant.add(cube.sum(axis=axis) == 1 for axis in range(3))
        plant.add(cube[row, column, planted[row, column]] for row, column in np.argwhere(given))
        return
    square = plant.integers(planted * given, np.where(given, planted, order - 1), planted)
    strength: Any = plant.pick("auto", "auto", "auto", "value", "bounds", "domain")
    for line in [*square, *square.T]:
        pairs = (a != b for a, b in combinations(line.flat, 2))
        plant.add(pairs if style == "pairs" else cp.all_different(line, strength=strength))


@shape
def permutation(plant: Plant) -> cp.Expr | None:
    """Queens, sums as in a magic square, or an assignment with costs."""
    kind = plant.pick("queens", "sums", "linear", "quadratic")
    count = plant.size(3, {"queens": 40, "sums": 28, "linear": 12, "quadratic": 7}[kind])
    planted = plant.shuffled(range(count))
    places = plant.integers(0, count - 1, planted)
    if plant.flip(0.25):
        plant.add(cp.inverse(places, plant.integers(0, count - 1, np.argsort(planted))))
    else:
        plant.add(cp.all_different(places))
    if kind == "queens":
        for sign in (1, -1):
            # One queen from each diagonal of the planted solution.
            apart = {place + sign * row: row for row, place in enumerate(planted)}.values()
            plant.add(cp.all_different([places[row] + sign * row for row in apart]))
    for _ in range(count // 4 if kind == "sums" else 0):
        plant.pin(cp.sum(plant.some(places.flat, 2, 5)))
    if kind == "linear":
        return cp.sum(cp.element(plant.numbers(count, 0, 30), place) for place in places)
    if kind == "quadratic":
        return cp.sum(plant.number(0, 5) * abs(a - b) for a, b in combinations(places, 2))
    return None


@shape
def ruler(plant: Plant) -> cp.Expr | None:
    """Differences that must differ: all of a ruler's, or those of neighbours in a series."""
    if plant.flip(0.3):
        count = plant.size(3, 12)
        zigzag = [count - 1 - at // 2 if at % 2 else at // 2 for at in range(count)]
        series = plant.integers(0, count - 1, zigzag)
        steps = [b - a for a, b in pairwise(series)]
        plant.add(cp.all_different(series), cp.all_different(plant.pick(steps, [*map(abs, steps)])))
        plant.pin(plant.pick(*series.flat))
        return None
    planted, count = [0], plant.size(3, 7)
    while len(planted) < count:
        taken = {b - a for a, b in combinations(planted, 2)}
        mark = planted[-1] + plant.number(1, 3)
        while any(mark - earlier in taken for earlier in planted):
            mark += 1
        planted.append(mark)
    marks = plant.integers(0, planted[-1] + plant.slack(9), planted).flat
    gaps = [b - a for a, b in combinations(marks, 2)]
    plant.add(marks[0] == 0, cp.increasing(marks, strict=True))
    plant.add(cp.all_different([*map(plant.named, gaps)] if plant.flip(0.3) else gaps))
    last: cp.Expr = marks[-1]
    return last


@shape
def bins(plant: Plant) -> cp.Expr | None:
    """Items in bins that they nearly fill."""
    count, items = plant.size(2, 6), plant.size(3, 18)
    sizes, homes = plant.numbers(items, 1, plant.pick(5, 40)), plant.numbers(items, 0, count - 1)
    filled = np.bincount(homes, sizes, count).astype(int)
    places = plant.integers(0, count - 1, homes)
    capacity = int(filled.max()) + plant.slack()
    if plant.flip(0.3):
        plant.add(cp.bin_packing(places, sizes, filled.tolist(), at_most=True))
        return None
    loads = plant.integers(0, capacity, filled)
    if plant.flip(0.7):
        plant.add(cp.bin_packing(places, sizes, loads))
    else:
        plant.add((places == home) @ sizes == loads[home] for home in range(count))
    return plant.pick(cp.max(loads), cp.max(places), (loads > 0).sum(), cp.count_distinct(places))


@shape
def boxes(plant: Plant) -> cp.Expr | None:
    """Most pieces of a rectangle that was cut again and again."""
    width, height = plant.size(2, 12), plant.size(2, 12)
    pieces = [[[0, width], [0, height]]]
    for _ in range(plant.size(1, 8)):
        piece = max(pieces, key=lambda sides: sides[0][1] * sides[1][1])
        axis = int(piece[1][1] > piece[0][1])
        start, length = piece[axis]
        cut = plant.number(1, length - 1)
        pieces.append([piece[0][:], piece[1][:]])
        piece[axis], pieces[-1][axis] = [start, cut], [start + cut, length - cut]
    (lefts, widths), (bottoms, heights) = np.transpose(pieces[plant.flip(0.3) :], (1, 2, 0))
    xs = plant.integers(0, width - widths, lefts)
    ys = plant.integers(0, height - heights + plant.slack(), bottoms)
    present = plant.booleans([True] * len(lefts)) if plant.flip(0.2) else None
    spans = plant.integers(widths - 1, widths, widths) if plant.flip(0.2) else cp.array(widths)
    plant.add(cp.no_overlap_2d(xs, ys, spans, heights, present=present))
    top = cp.max(ys + heights) - spans.sum() - (0 if present is None else present.sum())
    return plant.pick(top, None)


@shape
def tables(plant: Plant) -> cp.Expr | None:
    """A network of allowed and forbidden tuples, and of arithmetic."""
    count, values = plant.size(3, 18), range(plant.size(2, 7))
    cells = plant.integers(0, values[-1], plant.numbers(count, 0, values[-1])).flat
    for _ in range(plant.size(2, 36)):
        scope = plant.some(cells, 2, 3 if len(values) < 6 else 2)
        own = tuple(map(plant.value, scope))
        others = [row for row in product(values, repeat=len(scope)) if row != own]
        kind = plant.pick("allowed", "allowed", "forbidden", "arithmetic")
        if kind == "allowed":
            rows = [own, *plant.some(others, len(others) // 2, len(others))]
            loose = [(None, *row[1:]) for row in rows[1 : plant.pick(0, 0, 3)]]
            plant.add(cp.table(scope, [*rows, *loose]))
        elif kind == "forbidden":
            plant.add(cp.table(scope, plant.some(others, 1, len(others) // 2), forbidden=True))
        else:
            a, b, c = scope[0], scope[1], scope[-1]
            term = plant.pick(
                a * b - c, (a + c) // (b + 1), (a + 3 * c) % (b + 2), cp.element(cells, a % count)
            )
            plant.pick(plant.cap, plant.floor)(term)
    return plant.pick(cp.sum(plant.number(-9, 9) * cell for cell in cells), None)
