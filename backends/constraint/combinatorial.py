"""Rules for the global constraints that decompose poorly."""

from collections import Counter
from itertools import accumulate, pairwise

from unanim.backends.constraint.store import ConflictError, Rule, Store
from unanim.support.tables import Task, variable_of

MOST_COUNTED = 200

Cells = list[int | None]


def element(index: int, variables: list[int], result: int) -> Rule:
    def prune(store: Store) -> None:
        lower, upper = store.lower, store.upper
        store.keep(
            index,
            (
                place
                for place in store.values(index)
                if lower[variables[place]] <= upper[result]
                and lower[result] <= upper[variables[place]]
            ),
        )
        chosen = [variables[place] for place in store.values(index)]
        store.narrow(result, min(lower[v] for v in chosen), max(upper[v] for v in chosen))
        if len(chosen) == 1:
            store.narrow(chosen[0], lower[result], upper[result])

    return Rule([index, *variables, result], prune)


def lookup(index: int, values: list[int], result: int) -> Rule:
    def prune(store: Store) -> None:
        store.keep(index, (i for i in store.values(index) if store.contains(result, values[i])))
        store.keep(result, (values[i] for i in store.values(index)))

    return Rule([index, result], prune)


def all_different(variables: list[int], offsets: list[int], strength: str = "auto") -> Rule:
    """Removes taken values; where every value is needed, places those with one candidate."""
    terms = list(zip(variables, offsets, strict=True))

    def prune(store: Store) -> None:
        lower, upper, listed = store.lower, store.upper, store.listed
        free = [(v, offset) for v, offset in terms if lower[v] < upper[v]]
        taken = {lower[v] + offset for v, offset in terms if lower[v] == upper[v]}
        if len(taken) + len(free) < len(terms):
            raise ConflictError
        for variable, offset in free:
            store.clock.check()
            unshifted = {value - offset for value in taken} if offset else taken
            for value in unshifted.intersection(listed[variable] or unshifted):
                store.remove(variable, value)
        if strength == "value" or len(free) > MOST_COUNTED:
            return
        if any(store.size(variable) > len(free) for variable, _ in free):
            return
        candidates = Counter(value + offset for v, offset in free for value in store.values(v))
        if len(candidates) < len(free):
            raise ConflictError
        if len(candidates) == len(free):
            for variable, offset in free:
                for value in store.values(variable):
                    if candidates[value + offset] == 1:
                        store.fix(variable, value)

    return Rule(variables, prune)


def _possible_rows(store: Store, variables: list[int], rows: list[Cells]) -> list[Cells]:
    for column, variable in enumerate(variables):
        store.clock.check()
        rows = [
            row for row in rows if (cell := row[column]) is None or store.contains(variable, cell)
        ]
    return rows


def table(variables: list[int], rows: list[Cells]) -> Rule:
    def prune(store: Store) -> None:
        possible = _possible_rows(store, variables, rows)
        if not possible:
            raise ConflictError
        for variable, column in zip(variables, zip(*possible, strict=True), strict=True):
            if None not in column:
                store.keep(variable, column)

    return Rule(variables, prune)


def forbidden_table(variables: list[int], rows: list[Cells]) -> Rule:
    def prune(store: Store) -> None:
        for row in _possible_rows(store, variables, rows):
            cells = [(v, cell) for v, cell in zip(variables, row, strict=True) if cell is not None]
            unmet = [(v, cell) for v, cell in cells if not store.lower[v] == cell == store.upper[v]]
            if not unmet:
                raise ConflictError
            if len(unmet) == 1:
                store.remove(*unmet[0])

    return Rule(variables, prune)


def regular(
    variables: list[int], transitions: list[tuple[int, int, int]], start: int, accepting: list[int]
) -> Rule:
    """Keeps the values on a path through the unrolled automaton (Pesant, 2004)."""

    def prune(store: Store) -> None:
        states, layers = {start}, []
        for variable in variables:
            store.clock.check()
            layer = [
                move
                for move in transitions
                if move[0] in states and store.contains(variable, move[1])
            ]
            layers.append(layer)
            states = {target for _, _, target in layer}
        states.intersection_update(accepting)
        for variable, layer in zip(reversed(variables), reversed(layers), strict=True):
            useful = [move for move in layer if move[2] in states]
            store.keep(variable, (value for _, value, _ in useful))
            states = {state for state, _, _ in useful}

    return Rule(variables, prune)


def subcircuit(successors: list[int], skipping: bool = True) -> Rule:
    """Keeps a fixed path from closing while a node off it has to be visited."""
    distinct = all_different(successors, [0] * len(successors))

    def prune(store: Store) -> None:
        if not skipping:
            for node, successor in enumerate(successors):
                store.remove(successor, node)
        distinct.prune(store)
        following = {
            node: store.lower[successor]
            for node, successor in enumerate(successors)
            if store.is_fixed(successor) and store.lower[successor] != node
        }
        heads = set(following.values())
        if len(heads) < len(following):
            raise ConflictError
        needed = {node for node, v in enumerate(successors) if not store.contains(v, node)}
        for first in [*(following.keys() - heads), *following]:
            path = [first]
            while path[-1] in following:
                path.append(following.pop(path[-1]))
            if len(path) > 1 and path[-1] == first:
                for node in set(range(len(successors))).difference(path):
                    store.fix(successors[node], node)
            elif len(path) > 1 and not needed.issubset(path):
                store.remove(successors[path[-1]], first)

    return Rule(successors, prune)


def circuit(successors: list[int]) -> Rule:
    return subcircuit(successors, skipping=False)


def cumulative(tasks: list[Task], capacity: int) -> Rule:
    """Time-tabling: moves each task clear of the times that the others surely fill."""
    demands = [(task, task.demand) for task in tasks if task.demand is not None]

    def prune(store: Store) -> None:
        lower, upper = store.lower, store.upper
        sure = [
            (
                t.start,
                lower[t.duration],
                lower[demand],
                upper[t.start],
                lower[t.start] + lower[t.duration],
            )
            for t, demand in demands
            if lower[t.duration] and lower[demand] and store.is_true(t.present)
        ]
        changes: Counter[int] = Counter()
        for _, _, height, latest_start, earliest_end in sure:
            store.at_least(capacity, height)
            if latest_start < earliest_end:
                changes[latest_start] += height
                changes[earliest_end] -= height
        times = sorted(changes)
        profile = list(zip(pairwise(times), accumulate(changes[t] for t in times), strict=False))
        store.at_least(capacity, max((load for _, load in profile), default=0))
        for start, length, height, latest_start, earliest_end in sure:
            if latest_start + length == earliest_end:
                continue
            store.clock.check()
            full = [
                (begin, end)
                for (begin, end), load in profile
                if load + height > upper[capacity] and not latest_start <= begin < earliest_end
            ]
            for begin, end in full:
                if begin - length < lower[start] < end:
                    store.at_least(start, end)
            for begin, end in reversed(full):
                if begin - length < upper[start] < end:
                    store.at_most(start, begin - length)

    scope = [
        v for t, demand in demands for v in (t.start, t.duration, demand, variable_of(t.present))
    ]
    return Rule([*scope, capacity], prune)
