"""Indexing a list of variables by a variable."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import CHEAP, LINEAR, Propagator
from unanim.native.loading.builder import Builder
from unanim.native.support.buffers import Stack

MAX_TRACKED_INDEX: Final = 1 << 20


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
        if domains.was_fixed(self.index, entry):
            premises.add_fixed(self.index)
            premises.add_lower(self.variables[domains.lower(self.index)], value)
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
class ElementHoles(Propagator):
    """Adds to the two sides what the holes of the result and the items show, in linear time.

    A place goes once its item or the result has a value that the other lacks. With the index fixed,
    the two keep the same values.
    """

    def __init__(self, engine: Engine, index: i64, variables: vec[i64], result: i64) -> None:
        domains = engine.domains
        super().__init__(domains, CHEAP, 6)
        self.index = index
        self.variables = variables
        self.result = result
        engine.add(self)
        engine.watch_fixing(index, self)
        engine.watch_domain(result, self)
        for place in range(domains.lower(index), domains.upper(index) + 1):
            if domains.contains(index, place) and not domains.is_fixed(variables[place]):
                engine.watch_domain(variables[place], self, place)

    def notify(self, tag: i64, gain: i64) -> bool:
        if not self.domains.contains(self.index, tag):
            return False
        item = self.variables[tag]
        is_apart = self._excludes(item, self.result) or self._excludes(self.result, item)
        return is_apart or self.domains.is_fixed(self.index)

    def propagate(self) -> bool:
        domains = self.domains
        result = self.result
        place = domains.lower(self.index)
        if domains.is_fixed(self.index):
            item = self.variables[place]
            return self._copy(item, result) and self._copy(result, item)
        while place <= domains.upper(self.index):
            item = self.variables[place]
            if not (self._separate(place, item, result) and self._separate(place, result, item)):
                return False
            domains.work += 4
            place = domains.value_from(self.index, place + 1)
        return True

    def _excludes(self, source: i64, other: i64) -> bool:
        domains = self.domains
        return domains.is_fixed(source) and not domains.contains(other, domains.lower(source))

    def _separate(self, place: i64, source: i64, other: i64) -> bool:
        if not self._excludes(source, other):
            return True
        domains = self.domains
        domains.begin_reason()
        domains.because_fixed(source)
        domains.because_lacks(other, domains.lower(source))
        return domains.remove(self.index, place, domains.end_reason())

    def _copy(self, source: i64, target: i64) -> bool:
        domains = self.domains
        if not domains.is_tracked(target):
            return True
        if domains.is_fixed(source) and domains.contains(target, domains.lower(source)):
            if domains.is_fixed(target):
                return True
            domains.begin_reason()
            domains.because_fixed(self.index)
            domains.because_fixed(source)
            return domains.fix(target, domains.lower(source), domains.end_reason())
        # Values past the source's bounds are left to the sides, which take them all at once.
        value = domains.value_from(target, domains.lower(source))
        while value <= min(domains.upper(source), domains.upper(target)):
            domains.work += 3
            if not domains.contains(source, value):
                domains.begin_reason()
                domains.because_fixed(self.index)
                domains.because_lacks(source, value)
                if not domains.remove(target, value, domains.end_reason()):
                    return False
            value = domains.value_from(target, value + 1)
        return True


def _add_implications(builder: Builder, index: i64, items: vec[i64], value: int) -> None:
    """Each place implies that its item has the value."""
    domains = builder.domains
    builder.spare_tuples -= domains.size(index)
    for place in range(domains.lower(index), domains.upper(index) + 1):
        if domains.contains(index, place):
            is_taken = domains.equals(index, place)
            builder.add_equal(is_taken, vec[i64]([items[place]]), vec[i64]([1]), value)


def post_element(builder: Builder, index: int, variables: list[int], result: int) -> None:
    domains = builder.domains
    position = builder.variable(index)
    outcome = builder.variable(result)
    domains.track(position, MAX_TRACKED_INDEX)
    builder.settings.pace(len(variables))
    items = builder.variables(variables)
    is_small = domains.learning and domains.size(position) <= builder.spare_tuples
    if is_small and domains.is_fixed(outcome) and domains.flag(position):
        _add_implications(builder, position, items, domains.lower(outcome))
        return
    ElementSide(builder.engine, position, items, outcome)
    negated = items[:]
    for place in range(len(negated)):
        negated[place] ^= 1
    ElementSide(builder.engine, position, negated, outcome ^ 1)
