"""Keeps the load of each bin in step with the items that are, or can be, in it."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.losses import Losses
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.support.buffers import Stack, filled

# The cells of a bin: the total size of the items that are in it, and of those that can be.
PACKED: Final = 0
POSSIBLE: Final = 1


@final
class Loads(Propagator):
    """`loads[b]` is the total size of the items whose variable is `values[b]`.

    Shaw's (2004) rules on single items: as strong as one linear equation over value literals for
    each bin. Constant time for each lost value, and a scan of the large items of a changed bin.
    The sizes must be positive and falling.
    """

    def __init__(
        self, engine: Engine, items: vec[i64], sizes: vec[i64], values: vec[i64], loads: vec[i64]
    ) -> None:
        domains = engine.domains
        super().__init__(domains, LINEAR, 8)
        self.items = items
        self.sizes = sizes
        self.values = values
        self.loads = loads
        self.total: i64 = sum(list(sizes))
        self.first: i64 = min(list(values))
        last: i64 = max(list(values))
        self.bins = filled(last - self.first + 1, NONE)
        """The bin of each value from `first` on."""
        self.is_changed = vec[bool]()
        self.changed = Stack()
        self.losses = Losses(engine)
        engine.add(self)
        self.bin_cells = len(domains.cells)
        for number in range(len(loads)):
            domains.new_cell(0)
            domains.new_cell(self.total)
            self.bins[values[number] - self.first] = number
            self.is_changed = append(self.is_changed, False)
            self._note_change(number)
            engine.watch_bounds(loads[number], self, len(items) + number)
        self.counted_cells = len(domains.cells)
        for _item in items:
            domains.new_cell(0)
        for item in items:
            self.losses.watch(engine, self, item, self.first, last)

    def notify(self, tag: i64, gain: i64) -> bool:
        if tag < len(self.items):
            return self.losses.note(tag)
        self._note_change(tag - len(self.items))
        return True

    def cancel(self) -> None:
        self.losses.cancel()
        while self.changed.size > 0:
            self.is_changed[self.changed.pop()] = False

    def packed(self, number: i64) -> i64:
        return self.domains.cells[self.bin_cells + 2 * number + PACKED]

    def possible(self, number: i64) -> i64:
        return self.domains.cells[self.bin_cells + 2 * number + POSSIBLE]

    def propagate(self) -> bool:
        while self.losses.waiting.size > 0:
            self._count(self.losses.take())
        while self.changed.size > 0:
            number = self.changed.pop()
            self.is_changed[number] = False
            if not self._prune(number):
                return False
        return True

    def _note_change(self, number: i64) -> None:
        if not self.is_changed[number]:
            self.is_changed[number] = True
            self.changed.push(number)

    def _count(self, item: i64) -> None:
        domains = self.domains
        lost = self.losses.values
        for place in range(lost.size):
            self._add(lost.items[place], POSSIBLE, -self.sizes[item])
        variable = self.items[item]
        if domains.is_fixed(variable) and domains.cells[self.counted_cells + item] == 0:
            domains.set_cell(self.counted_cells + item, 1)
            if self.first <= domains.lower(variable) < self.first + len(self.bins):
                self._add(domains.lower(variable), PACKED, self.sizes[item])

    def _add(self, value: i64, field: i64, size: i64) -> None:
        number = self.bins[value - self.first]
        if number != NONE:
            cell = self.bin_cells + 2 * number + field
            self.domains.set_cell(cell, self.domains.cells[cell] + size)
            self._note_change(number)

    def _prune(self, number: i64) -> bool:
        domains = self.domains
        items = self.items
        sizes = self.sizes
        load = self.loads[number]
        packed = self.packed(number)
        possible = self.possible(number)
        domains.work += 6
        if not (
            domains.set_lower(load, packed, self._reason(number, len(items), PACKED))
            and domains.set_upper(load, possible, self._reason(number, len(items), POSSIBLE))
        ):
            return False
        room = domains.upper(load) - packed
        spare = possible - domains.lower(load)
        value = self.values[number]
        unseen = possible - packed
        item: i64 = 0
        while unseen > 0 and item < len(items) and sizes[item] > min(room, spare):
            variable = items[item]
            if domains.contains(variable, value) and not domains.is_fixed(variable):
                unseen -= sizes[item]
                if sizes[item] > room:
                    domains.remove(variable, value, self._reason(number, item, PACKED))
                else:
                    domains.fix(variable, value, self._reason(number, item, POSSIBLE))
            item += 1
        domains.work += item
        return True

    def _reason(self, number: i64, item: i64, field: i64) -> i64:
        return self.lazy_reason(2 * (item * len(self.loads) + number) + field)

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        """Packed items raise the load, and items that have lost the bin raise its negation."""
        domains = self.domains
        items = self.items
        sizes = self.sizes
        field = detail & 1
        number = (detail >> 1) % len(self.loads)
        pruned = (detail >> 1) // len(self.loads)
        load = self.loads[number] ^ field
        reached = -field * self.total
        for item in range(len(items)):
            if item != pruned and self._is_evidence(items[item], number, field, entry):
                reached += sizes[item]
        if pruned < len(items):
            reached += sizes[pruned]
            value = domains.upper_before(load, entry) + 1
        excess = reached - value
        for item in range(len(items) - 1, -1, -1):
            variable = items[item]
            if item == pruned or not self._is_evidence(variable, number, field, entry):
                continue
            if sizes[item] <= excess:
                if not self._is_evidence(variable, number, field, 0):
                    excess -= sizes[item]
            elif field == PACKED:
                premises.add_fixed(variable)
            else:
                premises.add_lacks(variable, self.values[number])
        if pruned < len(items):
            premises.add_upper(load, value + excess - 1)
        domains.work += 4 * len(items)

    def _is_evidence(self, variable: i64, number: i64, field: i64, entry: i64) -> bool:
        domains = self.domains
        value = self.values[number]
        if field == POSSIBLE:
            return domains.lacked(variable, value, entry)
        return domains.lower(variable) == value and domains.was_fixed(variable, entry)
