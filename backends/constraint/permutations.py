"""Rules for variables that take different values."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from unanim.backends.constraint.store import ConflictError, Rule, Store, places_of

MOST_COUNTED = 200


def _without_taken_values(variables: list[int], offsets: list[int]) -> Rule:
    terms, places = list(enumerate(zip(variables, offsets, strict=True))), places_of(variables)
    takers: dict[int, int] = {}
    """The place that took each value last; search may have undone that."""

    def is_taken(store: Store, value: int, asking: int) -> bool:
        place = takers.get(value, asking)
        return place != asking and (
            store.lower[variables[place]] == value - offsets[place] == store.upper[variables[place]]
        )

    def prune(store: Store) -> None:
        lower, upper = store.lower, store.upper
        fresh: dict[int, int] = {}
        for variable in set(store.changed):
            low, high = lower[variable], upper[variable]
            for place in places[variable]:
                if low < high:
                    # A wide domain has no holes, so a taken value can become its bound.
                    for end in (low, high):
                        if is_taken(store, end + offsets[place], place):
                            store.remove(variable, end)
                elif fresh.setdefault(low + offsets[place], place) != place:
                    raise ConflictError
        for place, (variable, offset) in store.clock.paced(terms if fresh else ()):
            if lower[variable] < upper[variable]:
                for value in fresh:
                    store.remove(variable, value - offset)
            elif fresh.get(lower[variable] + offset, place) != place:
                raise ConflictError
        takers.update(fresh)

    return Rule(variables, prune)


def _count_candidates(terms: list[tuple[int, int]], store: Store) -> None:
    """Where every value is needed, places those that have one candidate."""
    if not store.is_worth_effort(len(terms)):
        return
    free = [(v, offset) for v, offset in terms if store.lower[v] < store.upper[v]]
    if len(free) > MOST_COUNTED or any(store.size(variable) > len(free) for variable, _ in free):
        return
    candidates = Counter(value + offset for v, offset in free for value in store.values(v))
    if len(candidates) < len(free):
        raise ConflictError
    if len(candidates) == len(free) and 1 in candidates.values():
        for variable, offset in free:
            for value in store.values(variable):
                if candidates[value + offset] == 1:
                    store.fix(variable, value)


def all_different(
    variables: list[int], offsets: list[int] | None = None, strength: str = "auto"
) -> Iterator[Rule]:
    offsets = offsets or [0] * len(variables)
    yield _without_taken_values(variables, offsets)
    if strength != "value":
        terms = list(zip(variables, offsets, strict=True))
        yield Rule(variables, partial(_count_candidates, terms), is_slow=True)


def _mirror(forward: list[int], backward: list[int]) -> Rule:
    """One direction: `backward[j] = i` exactly if `forward[i] = j`."""
    places, everywhere = places_of(forward), frozenset(range(len(forward)))

    def prune(store: Store) -> None:
        for variable in set(store.changed):
            for place in places[variable]:
                if store.is_fixed(variable):
                    store.fix(backward[store.lower[variable]], place)
                elif store.is_worth_effort(len(forward)):
                    store.clock.check()
                    for gone in everywhere.difference(store.values(variable)):
                        store.remove(backward[gone], place)

    return Rule(forward, prune)


def inverse(forward: list[int], backward: list[int]) -> Iterator[Rule]:
    for one, other in ((forward, backward), (backward, forward)):
        yield _mirror(one, other)
        yield from all_different(one, strength="value")


def subcircuit(successors: list[int], skipping: bool = True) -> Iterator[Rule]:
    """Keeps a fixed path from closing while a node off it has to be visited."""

    def prune(store: Store) -> None:
        if not skipping:
            for node, successor in enumerate(successors):
                store.remove(successor, node)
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

    yield Rule(successors, prune, is_slow=True)
    yield from all_different(successors)


def circuit(successors: list[int]) -> Iterator[Rule]:
    return subcircuit(successors, skipping=False)
