"""Indexing a list of variables by a variable."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.loading.builder import Builder
from unanim.native.support.bits import WORD, lowest_bit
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
    """With the two sides, it makes an element domain-consistent. It needs a tracked result.

    A place stays while its item shares a value with the result, and a value of the result while
    some item has it. Linear time.
    """

    def __init__(self, engine: Engine, index: i64, variables: vec[i64], result: i64) -> None:
        domains = engine.domains
        super().__init__(domains, LINEAR, 6)
        self.index = index
        self.variables = variables
        self.result = result
        self.origin = domains.lower(result)
        self.span = domains.upper(result) - self.origin + 1
        self.cover_cell = domains.new_cell(len(variables))
        """The items before this place have all of the result's values between them."""
        self.are_places_due = True
        engine.add(self)
        engine.watch_domain(index, self)
        engine.watch_domain(result, self, len(variables))
        for place in range(domains.lower(index), domains.upper(index) + 1):
            if domains.contains(index, place) and not domains.is_fixed(variables[place]):
                engine.watch_domain(variables[place], self, place)

    def notify(self, tag: i64, gain: i64) -> bool:
        domains = self.domains
        if tag < len(self.variables):
            if not domains.contains(self.index, tag):
                return False
            if not self._is_apart(tag):
                return tag < domains.cells[self.cover_cell] or domains.is_fixed(self.index)
        self.are_places_due = True
        return True

    def propagate(self) -> bool:
        domains = self.domains
        index = self.index
        place = domains.lower(index)
        if domains.is_fixed(index):
            item = self.variables[place]
            return self._copy(item, self.result) and self._copy(self.result, item)
        while self.are_places_due and place <= domains.upper(index):
            reason = self.lazy_reason(2 * place)
            if self._is_apart(place) and not domains.remove(index, place, reason):
                return False
            domains.work += 4
            place = domains.value_from(index, place + 1)
        self.are_places_due = False
        return self._filter_result()

    def _is_apart(self, place: i64) -> bool:
        domains = self.domains
        item = self.variables[place]
        for first in range(self.origin, domains.upper(self.result) + 1, WORD):
            if domains.word_from(self.result, first) & domains.word_from(item, first) != 0:
                return False
        return True

    def _filter_result(self) -> bool:
        domains = self.domains
        cover: i64 = 0
        for first in range(self.origin, domains.upper(self.result) + 1, WORD):
            unsupported = domains.word_from(self.result, first)
            place = domains.lower(self.index)
            while unsupported != 0 and place <= domains.upper(self.index):
                unsupported &= ~domains.word_from(self.variables[place], first)
                domains.work += 3
                place = domains.value_from(self.index, place + 1)
            cover = max(cover, place)
            while unsupported != 0:
                value = first + lowest_bit(unsupported)
                unsupported &= unsupported - 1
                reason = self.lazy_reason(2 * (value - self.origin) + 1)
                if not domains.remove(self.result, value, reason):
                    return False
        if cover != domains.cells[self.cover_cell]:
            domains.set_cell(self.cover_cell, cover)
        return True

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        if detail & 1:
            self._explain_unsupported(premises, self.origin + (detail >> 1), entry)
        else:
            self._explain_apart(premises, self.variables[detail >> 1], entry)

    def _explain_unsupported(self, premises: Premises, value: i64, entry: i64) -> None:
        domains = self.domains
        for place in range(
            domains.root_lowers[self.index], 1 - domains.root_lowers[self.index ^ 1]
        ):
            item = self.variables[place]
            domains.work += 3
            if domains.lacked(self.index, place, entry) and not domains.lacked(item, value, 0):
                premises.add_lacks(self.index, place)
            else:
                premises.add_lacks(item, value)

    def _explain_apart(self, premises: Premises, item: i64, entry: i64) -> None:
        domains = self.domains
        result = self.result
        if domains.was_fixed(item, entry):
            premises.add_fixed(item)
            premises.add_lacks(result, domains.lower(item))
        elif domains.was_fixed(result, entry):
            premises.add_fixed(result)
            premises.add_lacks(item, domains.lower(result))
        else:
            domains.work += 2 * self.span
            for value in range(self.origin, self.origin + self.span):
                is_absent = domains.lacked(result, value, entry)
                is_cause = is_absent and not domains.lacked(item, value, 0)
                premises.add_lacks(result if is_cause else item, value)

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
