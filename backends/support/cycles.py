"""Finds contradictions such as `x < y < x` over wide domains.

A solver that only narrows bounds would walk such a cycle once for each value of the domain.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from unanim.flat import EQUAL, NOT_EQUAL, UNGUARDED, FlatModel
from unanim.support.clock import Clock
from unanim.support.tables import linear_rows, truth

WIDE = 10_000
WORK_PER_DIFFERENCE = 50


def _differences(flat: FlatModel, clock: Clock) -> Iterator[tuple[int, int, int]]:
    """Triples (x, y, d) such that `x - y <= d` must hold, where `~v` stands for `-v`."""
    for variables, coefficients, relation, bound, guard in clock.paced(linear_rows(flat)):
        holds = guard == UNGUARDED or truth(flat, guard)
        if len(variables) == 2 and relation != NOT_EQUAL and holds:
            scale = abs(coefficients[0])
            if scale == abs(coefficients[1]):
                x, y = (v if c > 0 else ~v for v, c in zip(variables, coefficients, strict=True))
                yield x, ~y, bound // scale
                if relation == EQUAL:
                    yield ~y, x, -bound // scale
    for row in flat.rows:
        arguments = row.arguments
        if row.kind == "absolute":
            yield arguments["operand"], arguments["result"], 0
            yield ~arguments["operand"], arguments["result"], 0
        elif row.kind in ("maximum", "minimum"):
            result = arguments["result"]
            for v, offset in zip(arguments["variables"], arguments["offsets"], strict=True):
                yield (v, result, -offset) if row.kind == "maximum" else (result, v, offset)


def has_impossible_cycle(flat: FlatModel, clock: Clock) -> bool:
    """Bellman-Ford on a work budget: True is a proof of infeasibility, False proves nothing."""
    spans = enumerate(zip(flat.lower, flat.upper, strict=True))
    wide = {node for v, (low, high) in spans if high - low > WIDE for node in (v, ~v)}
    if not wide:
        return False
    arcs: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for x, y, distance in _differences(flat, clock):
        if x in wide and y in wide:
            arcs[y].append((x, distance))
            arcs[~x].append((~y, distance))
    potential = dict.fromkeys(wide, 0)
    parent: dict[int, int] = {}
    queue, queued = deque(arcs), set(arcs)
    budget = WORK_PER_DIFFERENCE * sum(map(len, arcs.values()))
    while queue and budget > 0:
        clock.check()
        for _ in range(len(wide)):
            if not queue:
                return False
            node = queue.popleft()
            queued.remove(node)
            budget -= len(arcs[node]) + 1
            for target, distance in arcs[node]:
                if potential[node] + distance < potential[target]:
                    potential[target], parent[target] = potential[node] + distance, node
                    if target not in queued:
                        queued.add(target)
                        queue.append(target)
        if _has_cycle(parent):
            return True
    return False


def _has_cycle(parent: dict[int, int]) -> bool:
    try:
        TopologicalSorter({node: [source] for node, source in parent.items()}).prepare()
    except CycleError:
        return True
    return False
