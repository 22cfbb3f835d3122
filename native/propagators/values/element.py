"""Indexing a list of variables or of constants by a variable."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.buffers import Stack
from unanim.native.kernel.engine import Engine
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import CHEAP, LINEAR, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.vectors import integers

MAX_TRACKED_INDEX: Final = 1 << 20
DENSE_SPAN: Final = 256


@final
class ElementSide(Propagator):
    """`result >= variables[index]`, for signed variables; an element is this in both signs.

    Bounds-consistent on the values, domain-consistent on the index. It takes linear time only when
    the result's upper bound falls, or its lower bound loses its support.
    """

    def __init__(self, engine: Engine, index: i64, variables: vec[i64], result: i64) -> None:
        domains = engine.domains
        super().__init__(domains, LINEAR, 6)
        self.index = index
        self.variables = variables
        self.result = result
        self.support = domains.lower(index)
        """A place whose variable could last be as low as the result."""
        self.risen = Stack()
        """Places whose variables have passed the result's upper bound."""
        self.ceiling_cell = domains.new_cell(domains.upper(result) + 1)
        """The upper bound against which all places were checked."""
        engine.add(self)
        engine.watch_domain(index, self)
        engine.watch_lower(result ^ 1, self)
        for place in range(domains.lower(index), domains.upper(index) + 1):
            if domains.contains(index, place) and not domains.is_fixed(variables[place]):
                engine.watch_lower(variables[place], self, place)

    def notify(self, tag: i64, gain: i64) -> bool:
        domains = self.domains
        if not domains.contains(self.index, tag):
            return False
        if domains.lower(self.variables[tag]) <= domains.upper(self.result):
            return not self._is_supported()
        self.risen.push(tag)
        return True

    def cancel(self) -> None:
        self.risen.clear()

    def propagate(self) -> bool:
        domains = self.domains
        index = self.index
        ceiling = domains.upper(self.result)
        is_checked = domains.cells[self.ceiling_cell] == ceiling and domains.is_tracked(index)
        while self.risen.size > 0:
            place = self.risen.pop()
            is_due = is_checked and domains.lower(self.variables[place]) > ceiling
            if is_due and not domains.remove(index, place, self._too_high(place, ceiling)):
                return False
        if not (is_checked and self._is_supported()) and not self._scan(ceiling, is_checked):
            return False
        if not domains.is_fixed(index):
            return True
        place = domains.lower(index)
        return domains.set_upper(self.variables[place], ceiling, self.lazy_reason(place))

    def _is_supported(self) -> bool:
        domains = self.domains
        is_low = domains.lower(self.variables[self.support]) <= domains.lower(self.result)
        return is_low and domains.contains(self.index, self.support)

    def _scan(self, ceiling: i64, is_checked: bool) -> bool:
        domains = self.domains
        index = self.index
        floor = domains.lower(self.result)
        least = ceiling
        place = domains.lower(index)
        while place <= domains.upper(index):
            lower = domains.lower(self.variables[place])
            if lower <= least:
                least = lower
                self.support = place
                if is_checked and lower <= floor:
                    return True
            elif lower > ceiling and not domains.remove(
                index, place, self._too_high(place, ceiling)
            ):
                return False
            domains.work += 3
            place = domains.value_from(index, place + 1)
        if not is_checked:
            domains.set_cell(self.ceiling_cell, ceiling)
        return domains.set_lower(self.result, least, self.lazy_reason(len(self.variables)))

    def _too_high(self, place: i64, ceiling: i64) -> i64:
        domains = self.domains
        domains.begin_reason()
        domains.because_upper(self.result, ceiling)
        domains.because_lower(self.variables[place], ceiling + 1)
        return domains.end_reason()

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        domains = self.domains
        if detail < len(self.variables):
            premises.add_fixed(self.index)
            premises.add_upper(self.result, -value)
            return
        first = domains.root_lowers[self.index]
        last = -domains.root_lowers[self.index ^ 1]
        domains.work += last - first
        for place in range(first, last + 1):
            if domains.lower_before(self.variables[place], entry) >= value:
                premises.add_lower(self.variables[place], value)
            else:
                premises.add_lacks(self.index, place)


@final
class LookupSide(Propagator):
    """`result >= values[index]`, for a signed result; a lookup is this in both signs.

    With the places sorted by value, two cursors move inward, so a whole branch takes linear time.
    """

    def __init__(self, engine: Engine, index: i64, values: list[int], result: i64) -> None:
        domains = engine.domains
        super().__init__(domains, CHEAP, 8)
        self.index = index
        self.result = result
        places = [
            place
            for place in range(domains.lower(index), domains.upper(index) + 1)
            if domains.contains(index, place)
        ]
        places.sort(key=values.__getitem__)
        self.places = integers(places)
        self.values = vec[i64]([values[place] for place in places])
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


def post_element(builder: Builder, index: int, variables: list[int], result: int) -> None:
    position = builder.variable(index)
    builder.domains.track(position, MAX_TRACKED_INDEX)
    builder.settings.pace(len(variables))
    items = builder.variables(variables)
    ElementSide(builder.engine, position, items, builder.variable(result))
    negated = items[:]
    for place in range(len(negated)):
        negated[place] ^= 1
    ElementSide(builder.engine, position, negated, builder.variable(result) ^ 1)


def post_lookup(builder: Builder, index: int, values: list[int], result: int) -> None:
    domains = builder.domains
    position = builder.variable(index)
    outcome = builder.variable(result)
    if domains.is_fixed(position):
        builder.require(domains.fix(outcome, values[domains.lower(position)], NO_REASON))
        return
    domains.track(position, MAX_TRACKED_INDEX)
    builder.settings.pace(len(values))
    LookupSide(builder.engine, position, values, outcome)
    LookupSide(builder.engine, position, [-value for value in values], outcome ^ 1)
    # Holes in a cost matter to no other constraint.
    is_cost = result in builder.problem.objective
    if not is_cost and domains.track(outcome, DENSE_SPAN):
        builder.restrict(outcome, sorted(set(values)))
        LookupHoles(builder.engine, position, values, outcome)
