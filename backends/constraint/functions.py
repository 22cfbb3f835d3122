"""Rules for integer functions."""

from collections import deque

from unanim.backends.constraint.store import Rule, Store, places_of, witnesses


def _ends(store: Store, variable: int) -> tuple[int, int]:
    return store.lower[variable], store.upper[variable]


def product(left: int, right: int, result: int) -> Rule:
    def prune(store: Store) -> None:
        corners = [a * b for a in _ends(store, left) for b in _ends(store, right)]
        store.narrow(result, max(min(corners), 0) if left == right else min(corners), max(corners))
        for factor, other in ((left, right), (right, left)):
            if not store.contains(result, 0):
                store.remove(other, 0)
            if store.lower[other] > 0 or store.upper[other] < 0:
                ratios = [(a, b) for a in _ends(store, result) for b in _ends(store, other)]
                least, most = min(-(-a // b) for a, b in ratios), max(a // b for a, b in ratios)
                store.narrow(factor, least, most)

    return Rule([left, right, result], prune)


def quotient(dividend: int, divisor: int, result: int) -> Rule:
    def prune(store: Store) -> None:
        corners = [a // b for a in _ends(store, dividend) for b in _ends(store, divisor)]
        store.narrow(result, min(corners), max(corners))
        least = min(store.lower[result] * b for b in _ends(store, divisor))
        most = max((store.upper[result] + 1) * b - 1 for b in _ends(store, divisor))
        store.narrow(dividend, least, most)

    return Rule([dividend, divisor, result], prune)


def remainder(dividend: int, divisor: int, result: int) -> Rule:
    def prune(store: Store) -> None:
        store.narrow(result, 0, store.upper[divisor] - 1)
        store.at_least(divisor, store.lower[result] + 1)
        if not store.is_fixed(divisor):
            return
        modulus = store.lower[divisor]
        (low, high), (least, most) = _ends(store, dividend), _ends(store, result)
        if low // modulus == high // modulus:
            store.narrow(result, low % modulus, high % modulus)
        if not least <= low % modulus <= most:
            store.at_least(dividend, low + (least - low) % modulus)
        if not least <= high % modulus <= most:
            store.at_most(dividend, high - (high - most) % modulus)

    return Rule([dividend, divisor, result], prune)


def absolute(operand: int, result: int) -> Rule:
    def prune(store: Store) -> None:
        low, high = _ends(store, operand)
        store.narrow(result, max(low, -high, 0), max(-low, high))
        least, most = _ends(store, result)
        store.narrow(operand, least if low > -least else -most, -least if high < least else most)

    return Rule([operand, result], prune)


def maximum(variables: list[int], offsets: list[int], result: int, sign: int = 1) -> Rule:
    """With a sign of -1 this is the minimum: the maximum of everything negated."""
    terms = deque(zip(variables, offsets, strict=True))
    places = places_of(variables)

    def prune(store: Store) -> None:
        near, far = (store.lower, store.upper)[::sign]
        push, cap = (store.at_least, store.at_most)[::sign]
        for variable in store.changed:
            for place in places.get(variable, ()):
                push(result, near[variable] + offsets[place])
        if result in store.changed:
            for variable, offset in terms:
                cap(variable, far[result] - offset)

        def reaching(value: int, wanted: int) -> list[tuple[int, int]]:
            return witnesses(terms, lambda t: sign * (far[t[0]] + t[1] - value) >= 0, wanted)

        if not reaching(far[result], 1):
            cap(result, (max if sign > 0 else min)(far[v] + offset for v, offset in terms))
        if len(able := reaching(near[result], 2)) == 1:
            [(variable, offset)] = able
            push(variable, near[result] - offset)

    return Rule([*variables, result], prune)


def minimum(variables: list[int], offsets: list[int], result: int) -> Rule:
    return maximum(variables, offsets, result, sign=-1)


def element(index: int, variables: list[int], result: int) -> Rule:
    places, candidates = places_of(variables), deque(range(len(variables)))

    def prune(store: Store) -> None:
        lower, upper = store.lower, store.upper

        def fits(place: int) -> bool:
            item = variables[place]
            return lower[item] <= upper[result] and lower[result] <= upper[item]

        if result in store.changed:
            store.keep(index, filter(fits, store.values(index)))
        for variable in store.changed:
            for place in places.get(variable, ()):
                if not fits(place):
                    store.remove(index, place)

        def is_met(end: list[int], sign: int) -> bool:
            """Whether an item that the index can choose reaches this bound of the result."""

            def reaches(place: int) -> bool:
                gap = end[variables[place]] - end[result]
                return sign * gap >= 0 and store.contains(index, place)

            return bool(witnesses(candidates, reaches, 1))

        if store.is_fixed(index):
            item = variables[lower[index]]
            store.narrow(result, lower[item], upper[item])
            store.narrow(item, lower[result], upper[result])
        elif not (is_met(lower, -1) and is_met(upper, 1)):
            chosen = [variables[place] for place in store.values(index)]
            store.narrow(result, min(lower[v] for v in chosen), max(upper[v] for v in chosen))

    return Rule([index, *variables, result], prune)


def lookup(index: int, values: list[int], result: int) -> Rule:
    def prune(store: Store) -> None:
        store.keep(index, (i for i in store.values(index) if store.contains(result, values[i])))
        store.keep(result, (values[i] for i in store.values(index)))

    return Rule([index, result], prune, is_slow=True)
