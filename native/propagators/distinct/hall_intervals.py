"""All-different at bounds strength."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.propagators.filters import Filter
from unanim.native.support.bits import highest_bit, lowest_bit
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import indices, sort_by_key

# Sets of slots have 32 to a word, so that finding a slot's word takes no division.
FULL: Final = (1 << 32) - 1


def first_slot_from(slots: vec[i64], slot: i64) -> i64:
    word = slots[slot >> 5] >> (slot & 31)
    while word == 0:
        slot = (slot | 31) + 1
        word = slots[slot >> 5]
    return slot + lowest_bit(word)


def last_slot_up_to(slots: vec[i64], slot: i64) -> i64:
    number = slot >> 5
    word = slots[number] & (FULL >> (~slot & 31))
    while word == 0:
        number -= 1
        word = slots[number]
    return (number << 5) + highest_bit(word)


def drop_slots(slots: vec[i64], first: i64, last: i64) -> None:
    while first <= last:
        count = min(last, first | 31) - first
        slots[first >> 5] &= ~((FULL >> (~count & 31)) << (first & 31))
        first += count + 1


@final
class Side:
    """The members in one sign, with their lower bounds as last seen and sorted by those."""

    def __init__(self, variables: vec[i64], offsets: vec[i64], sign: i64) -> None:
        self.sign = sign
        self.variables = vec[i64]([variable ^ sign for variable in variables])
        self.offsets = vec[i64]([(1 - 2 * sign) * offset for offset in offsets])
        self.bounds = filled(len(variables), 0)
        self.order = indices(len(variables))

    def refresh(self, lowers: vec[i64]) -> i64:
        """Read the bounds; the result is 0 if none has moved."""
        variables = self.variables
        offsets = self.offsets
        bounds = self.bounds
        moved: i64 = 0
        for member in range(len(variables)):
            bound = lowers[variables[member]] + offsets[member]
            moved |= bound ^ bounds[member]
            bounds[member] = bound
        return moved


@final
class HallIntervals(Filter):
    """`variable + offset` differs for all members: bounds leave intervals that others must fill.

    Bounds-consistent (López-Ortiz, Quimper, Tromp and van Beek 2003). In order of upper bound,
    each member takes the least free value from its lower bound on. The lower bounds alone decide
    which values get taken, so those are numbered as *slots*, and bitsets of slots replace the
    paper's union-find. About linear time when few bounds have moved.
    """

    def __init__(self, domains: Domains, variables: vec[i64], offsets: vec[i64]) -> None:
        size = len(variables)
        super().__init__(domains, 12 * size)
        self.rising = Side(variables, offsets, 0)
        self.falling = Side(variables, offsets, 1)
        self.is_settled = False
        """Whether the bounds as last seen allow no pruning."""
        # The widest Hall interval that pruned in this run.
        self.widest_first: i64 = 0
        self.widest_last: i64 = 0
        self.slot_values = filled(2 * size + 1, 0)
        self.first_slots = filled(size, 0)
        self.free_slots = filled((size >> 4) + 1, 0)
        self.open_slots = filled((size >> 4) + 1, 0)
        """The slots outside all Hall intervals."""
        self.tallies = filled(size, 0)

    def propagate(self) -> bool:
        domains = self.domains
        rising = self.rising
        falling = self.falling
        size = len(rising.order)
        domains.work += size
        moved = rising.refresh(domains.lowers) | falling.refresh(domains.lowers)
        if moved == 0 and self.is_settled:
            return True
        domains.work += sort_by_key(rising.order, size, rising.bounds)
        domains.work += sort_by_key(falling.order, size, falling.bounds)
        domains.work += size * (8 + (size >> 8))
        self.is_settled = True
        consistent = self._sweep(rising, falling) and self._sweep(falling, rising)
        if not self.is_settled:
            self._estimate_gain(consistent)
        return consistent

    def _estimate_gain(self, consistent: bool) -> None:
        """Value strength soon finds an interval of few free members, or of all but a few."""
        lowers = self.rising.bounds
        negated_uppers = self.falling.bounds
        inside: i64 = 0
        outside: i64 = 0
        for member in range(len(lowers)):
            if lowers[member] == -negated_uppers[member]:
                continue
            if lowers[member] >= self.widest_first and -negated_uppers[member] <= self.widest_last:
                inside += 1
            else:
                outside += 1
        count = min(inside, outside) if consistent else inside
        self.note_gain(count * count >> 2, inside + outside, len(lowers))

    def _number_slots(self, side: Side) -> None:
        """Before and after each block of taken values comes a slot that stays free."""
        order = side.order
        bounds = side.bounds
        values = self.slot_values
        first_slots = self.first_slots
        slot: i64 = 1
        value = bounds[order[0]]
        for member in order:
            bound = bounds[member]
            if bound > value:
                values[slot] = value
                slot += 1
                value = bound
            values[slot] = value
            first_slots[member] = slot - (value - bound)
            slot += 1
            value += 1
        values[slot] = value
        for number in range(len(self.free_slots)):
            self.free_slots[number] = FULL
            self.open_slots[number] = FULL

    def _sweep(self, side: Side, opposite: Side) -> bool:
        self._number_slots(side)
        values = self.slot_values
        first_slots = self.first_slots
        free_slots = self.free_slots
        open_slots = self.open_slots
        order = opposite.order
        negated_uppers = opposite.bounds
        for rank in range(len(order) - 1, -1, -1):
            member = order[rank]
            slot = first_slots[member]
            if open_slots[slot >> 5] >> (slot & 31) & 1 == 0:
                slot = first_slot_from(open_slots, slot)
                first = values[last_slot_up_to(open_slots, slot - 1) + 1]
                self._note_use(side, first, values[slot] - 1)
                if not self._raise(side, member, values[slot]):
                    return False
            slot = first_slot_from(free_slots, slot)
            free_slots[slot >> 5] ^= i64(1) << (slot & 31)
            beyond = first_slot_from(free_slots, slot)
            if values[beyond] + negated_uppers[member] == 1:
                drop_slots(open_slots, last_slot_up_to(free_slots, slot) + 1, beyond - 1)
        return True

    def _note_use(self, side: Side, first: i64, last: i64) -> None:
        if self.is_settled or last - first > self.widest_last - self.widest_first:
            self.widest_first = -last if side.sign else first
            self.widest_last = -first if side.sign else last
        self.is_settled = False

    def _raise(self, side: Side, member: i64, bound: i64) -> bool:
        domains = self.domains
        reason: i64 = NO_REASON
        if domains.learning:
            reason = self.lazy_reason(domains.store.size)
            domains.store.push(2 * member + side.sign)
            domains.store.push(bound - 1)
        return domains.set_lower(side.variables[member], bound - side.offsets[member], reason)

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        domains = self.domains
        pushed = domains.store.items[detail] >> 1
        side = self.falling if domains.store.items[detail] & 1 else self.rising
        last = domains.store.items[detail + 1]
        variables = side.variables
        offsets = side.offsets
        # For each member that lay at or below `last`, how far below it could go.
        depths = self.first_slots
        tallies = self.tallies
        size = len(variables)
        for depth in range(size):
            tallies[depth] = 0
        for member in range(size):
            depth = size
            upper = domains.upper_before(variables[member], entry) + offsets[member]
            if upper <= last and member != pushed:
                depth = last - domains.lower_before(variables[member], entry) - offsets[member]
            depths[member] = depth
            if depth < size:
                tallies[depth] += 1
        needed = last - domains.lower_before(variables[pushed], entry) - offsets[pushed]
        # The shortest Hall interval that ends at `last` and holds the old bound.
        width: i64 = 0
        inside: i64 = 0
        while width <= needed or inside < width:
            inside += tallies[width]
            width += 1
        first = last - width + 1
        premises.add_lower(variables[pushed], first - offsets[pushed])
        missing = width
        for member in range(size):
            if depths[member] < width and missing > 0:
                missing -= 1
                premises.add_lower(variables[member], first - offsets[member])
                premises.add_upper(variables[member], last - offsets[member])
