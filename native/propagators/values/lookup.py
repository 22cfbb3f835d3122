"""Indexing a list of constants by a variable."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import negation
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import CHEAP, LINEAR, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.propagators.values.element import MAX_TRACKED_INDEX
from unanim.native.support.buffers import filled, integers
from unanim.native.support.sorting import sort_by_key

DENSE_SPAN: Final = 256


@final
class LookupSide(Propagator):
    """`result >= values[index]`, for a signed result; a lookup is this in both signs.

    With the places sorted by value, two cursors move inward, so a whole branch takes linear time.
    """

    def __init__(
        self, engine: Engine, index: i64, places: vec[i64], values: vec[i64], result: i64
    ) -> None:
        """The index's `places` and their `values`, by rising value."""
        domains = engine.domains
        super().__init__(domains, CHEAP, 8)
        self.index = index
        self.result = result
        self.places = places
        self.values = values
        self.first_cell = domains.new_cell(0)
        self.last_cell = domains.new_cell(len(places) - 1)
        engine.add(self)
        engine.watch_domain(index, self)
        engine.watch_lower(result ^ 1, self)

    def propagate(self) -> bool:
        domains = self.domains
        ceiling = domains.upper(self.result)
        last = domains.cells[self.last_cell]
        while last >= 0 and self.values[last] > ceiling:
            reason = self.lazy_reason(last)
            if not domains.remove(self.index, self.places[last], reason):
                return False
            last -= 1
        if last != domains.cells[self.last_cell]:
            domains.work += 4 * (domains.cells[self.last_cell] - last)
            domains.set_cell(self.last_cell, last)
        first = domains.cells[self.first_cell]
        while not domains.contains(self.index, self.places[first]):
            first += 1
        if first != domains.cells[self.first_cell]:
            domains.set_cell(self.first_cell, first)
        return domains.set_lower(
            self.result, self.values[first], self.lazy_reason(len(self.places))
        )

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        if detail < len(self.places):
            premises.add_upper(self.result, self.values[detail] - 1)
            return
        if self.domains.was_fixed(self.index, entry):
            premises.add_fixed(self.index)
            return
        rank: i64 = 0
        while self.values[rank] < value:
            premises.add_lacks(self.index, self.places[rank])
            rank += 1
        self.domains.work += rank


@final
class LookupHoles(Propagator):
    """Carries holes between the index and the tracked result of a lookup, in linear time."""

    def __init__(self, engine: Engine, index: i64, values: list[int], result: i64) -> None:
        domains = engine.domains
        super().__init__(domains, LINEAR, 2 * len(values))
        self.index = index
        self.result = result
        places: dict[int, list[int]] = {}
        for place in range(domains.lower(index), domains.upper(index) + 1):
            places.setdefault(values[place], []).append(place)
        self.values = integers(list(places))
        self.places = vec[vec[i64]]([integers(group) for group in places.values()])
        engine.add(self)
        engine.watch_domain(index, self)
        engine.watch_domain(result, self)

    def propagate(self) -> bool:
        domains = self.domains
        for number in range(len(self.values)):
            value = self.values[number]
            if domains.contains(self.result, value):
                if not self._is_supported(number) and not domains.remove(
                    self.result, value, self.lazy_reason(2 * number)
                ):
                    return False
                continue
            for place in self.places[number]:
                if not domains.remove(self.index, place, self.lazy_reason(2 * number + 1)):
                    return False
        return True

    def _is_supported(self, number: i64) -> bool:
        for place in self.places[number]:
            if self.domains.contains(self.index, place):
                return True
        return False

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        if detail & 1:
            premises.add_lacks(self.result, self.values[detail >> 1])
            return
        for place in self.places[detail >> 1]:
            premises.add_lacks(self.index, place)


def _add_sides(engine: Engine, index: i64, values: vec[i64], result: i64) -> None:
    domains = engine.domains
    places = vec[i64]()
    for place in range(domains.lower(index), domains.upper(index) + 1):
        if domains.contains(index, place):
            places = append(places, place)
    count = len(places)
    sort_by_key(places, count, values)
    rising = filled(count, 0)
    turned = filled(count, 0)
    negated = filled(count, 0)
    for rank in range(count):
        rising[rank] = values[places[rank]]
        turned[count - 1 - rank] = places[rank]
        negated[count - 1 - rank] = -rising[rank]
    LookupSide(engine, index, places, rising, result)
    LookupSide(engine, index, turned, negated, result ^ 1)


def _add_clauses(builder: Builder, index: i64, values: list[int], result: i64) -> None:
    """A place implies its value, and a value one of its places."""
    domains = builder.domains
    builder.spare_tuples -= domains.size(index)
    places: dict[int, list[int]] = {}
    for place in range(domains.lower(index), domains.upper(index) + 1):
        is_taken = domains.equals(index, place)
        builder.add_clause([negation(is_taken), domains.equals(result, values[place])])
        places.setdefault(values[place], []).append(is_taken)
    for value in range(domains.lower(result), domains.upper(result) + 1):
        builder.add_clause([negation(domains.equals(result, value)), *places.get(value, [])])


def post_lookup(builder: Builder, index: int, values: list[int], result: int) -> None:
    domains = builder.domains
    position = builder.variable(index)
    outcome = builder.variable(result)
    if domains.is_fixed(position):
        builder.require(domains.fix(outcome, values[domains.lower(position)], NO_REASON))
        return
    domains.track(position, MAX_TRACKED_INDEX)
    builder.settings.pace(len(values))
    # Holes in a cost matter to no other constraint.
    has_holes = result not in builder.problem.objective and domains.track(outcome, DENSE_SPAN)
    is_small = domains.learning and domains.size(position) <= builder.spare_tuples
    if has_holes and is_small and domains.flag(position) and domains.flag(outcome):
        _add_clauses(builder, position, values, outcome)
        return
    _add_sides(builder.engine, position, integers(values), outcome)
    if has_holes:
        builder.restrict(outcome, sorted(set(values)))
        LookupHoles(builder.engine, position, values, outcome)
