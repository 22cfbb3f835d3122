"""All the disequalities among variables whose domains fit one word, as one propagator."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.propagator import CHEAP, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.support.bits import WORD, bit, count_bits, highest_bit
from unanim.native.support.buffers import Stack, filled, padded

MAX_GROUP: Final = 2 * WORD

# The fields of a link from a member to a neighbour. The masks hold the distances from a bit of
# the member to those that it rules out: from 0 up, and from the top of the word down.
CELL: Final = 0
UPWARD: Final = 1
DOWNWARD: Final = 2
LINK: Final = 3
FIRST_ROOM: Final = LINK << 11
"""Enough that the list of links need not grow for a small puzzle."""


def ruled_out(links: vec[i64], link: i64, position: i64) -> i64:
    """The neighbour's bits that clash with the member's bit `position`."""
    return links[link + UPWARD] << (position & 63) | links[link + DOWNWARD] >> (
        (WORD - position) & 63
    )


@final
class Group:
    """An all-different over `variable + offset`."""

    def __init__(self, variables: vec[i64], offsets: vec[i64]) -> None:
        self.variables = variables
        self.offsets = offsets


@final
class DistinctWords(Propagator):
    """Forward checking, and hidden singles in groups that have no value to spare.

    One mask operation serves all disequalities between two variables. It works on the bitset
    cells and moves the bounds only once it has reached a fixpoint, so a failing node costs little.
    It gives no reasons, and serves depth-first search alone. A member is named by its cell.
    """

    def __init__(self, engine: Engine, groups: list[Group]) -> None:
        domains = engine.domains
        super().__init__(domains, CHEAP, 10)
        for group in groups:
            for variable in group.variables:
                if not domains.is_tracked(variable):
                    domains.add_bitset(variable)
        count = len(domains.cells)
        self.variables = filled(count, NONE)
        self.links = filled(min(LINK * count * count, FIRST_ROOM), 0)
        self.link_starts = filled(count + 1, 0)
        """A member's links reach from its start to the next member's."""
        self.shared = filled(count, 0)
        """Whether another propagator listens for the member's holes."""
        self.tight_groups = vec[vec[i64]]()
        """Pairs of a member and the shift that lines its bits up with the group's."""
        self.group_masks = filled(count, 0)
        """The member's tight groups, by their number modulo the word size."""
        self.dirty_groups: i64 = -1
        self.fixed = Stack()
        self.touched = Stack()
        self.stamps = filled(count, 0)
        self.round: i64 = 0
        engine.add(self)
        self._connect(engine, groups)
        for group in groups:
            self._keep_if_tight(group)

    def _connect(self, engine: Engine, groups: list[Group]) -> None:
        domains = self.domains
        count = len(self.variables)
        # A member's seats form a chain; each is a group's number, a place in it and the next seat.
        first_seats = filled(count, NONE)
        seats = vec[i64]()
        for number in range(len(groups) - 1, -1, -1):
            variables = groups[number].variables
            for place in range(len(variables)):
                member = domains.first_cells[variables[place] >> 1]
                self.variables[member] = variables[place]
                seats = append(append(append(seats, number), place), first_seats[member])
                first_seats[member] = len(seats) - 3
        link_of = filled(count, NONE)
        for member in range(count):
            start = end = self.link_starts[member]
            seat = first_seats[member]
            while seat != NONE:
                end = self._link(groups[seats[seat]], seats[seat + 1], link_of, start, end)
                seat = seats[seat + 2]
            self.link_starts[member + 1] = end
            variable = self.variables[member]
            if variable == NONE:
                continue
            if domains.is_fixed(variable):
                self.fixed.push(member)
            else:
                self.shared[member] = domains.watch_states[variable >> 1]
                engine.watch_domain(variable, self, member)

    def _link(self, group: Group, place: i64, link_of: vec[i64], first: i64, end: i64) -> i64:
        """Add to a member's links, which reach from `first` to `end`, and return their new end.

        `link_of` has the latest link to each cell.
        """
        domains = self.domains
        variables = group.variables
        if end + LINK * len(variables) > len(self.links):
            self.links = padded(self.links, 2 * end + LINK * len(variables), 0)
        links = self.links
        offsets = group.offsets
        origins = domains.origins
        first_cells = domains.first_cells
        is_fixed = domains.is_fixed(variables[place])
        start = origins[variables[place] >> 1] + offsets[place]
        for other in range(len(variables)):
            variable = variables[other]
            shift = start - origins[variable >> 1] - offsets[other]
            if other == place or abs(shift) >= WORD:
                continue
            # What is fixed from the start takes its value from the others before they can clash.
            if not is_fixed and domains.is_fixed(variable):
                continue
            cell = first_cells[variable >> 1]
            link = link_of[cell]
            if link < first:
                link = link_of[cell] = end
                end += LINK
                links[link + CELL] = cell
            if shift >= 0:
                links[link + UPWARD] |= bit(shift)
            else:
                links[link + DOWNWARD] |= bit(WORD + shift)
        return end

    def _keep_if_tight(self, group: Group) -> None:
        domains = self.domains
        size = len(group.variables)
        if size <= 2:
            return
        first = domains.origins[group.variables[0] >> 1] + group.offsets[0]
        last = first
        for place in range(size):
            variable = group.variables[place]
            first = min(first, domains.origins[variable >> 1] + group.offsets[place])
            last = max(last, domains.upper(variable) + group.offsets[place])
        if last - first >= WORD:
            return
        members = vec[i64](capacity=2 * size)
        values: i64 = 0
        for place in range(size):
            variable = group.variables[place]
            member = domains.first_cells[variable >> 1]
            shift = domains.origins[variable >> 1] + group.offsets[place] - first
            values |= domains.cells[member] << shift
            if not domains.is_fixed(variable):
                members = append(append(members, member), shift)
        if count_bits(values) <= size:
            for pair in range(0, len(members), 2):
                self.group_masks[members[pair]] |= bit(len(self.tight_groups) % WORD)
            self.tight_groups = append(self.tight_groups, members)

    def reach(self, variable: i64) -> i64:
        """How many pairs of one of its values and a neighbour's clash."""
        domains = self.domains
        member = domains.first_cells[variable >> 1]
        if member >= len(self.variables) or self.variables[member] != variable:
            return 0
        links = self.links
        clashes: i64 = 0
        values = domains.cells[member]
        while values != 0:
            position = highest_bit(values)
            values ^= bit(position)
            for link in range(self.link_starts[member], self.link_starts[member + 1], LINK):
                clashes += count_bits(
                    domains.cells[links[link + CELL]] & ruled_out(links, link, position)
                )
        return clashes

    def notify(self, tag: i64, gain: i64) -> bool:
        word = self.domains.cells[tag]
        self.dirty_groups |= self.group_masks[tag]
        if word & (word - 1) == 0:
            self.fixed.push(tag)
            return True
        return self.dirty_groups != 0

    def cancel(self) -> None:
        self.fixed.clear()
        self.touched.clear()
        self.dirty_groups = 0

    def propagate(self) -> bool:
        self.round += 1
        while True:
            if not (self._check_forward() and self._place_hidden_singles()):
                return self.domains.fail(NO_REASON)
            if self.fixed.size == 0:
                break
        domains = self.domains
        touched = self.touched
        for place in range(touched.size):
            member = touched.items[place]
            domains.settle_word(self.variables[member], domains.cells[member])
            if self.shared[member] != 0:
                domains.announce_loss(self.variables[member])
        touched.clear()
        return True

    def _narrow(self, member: i64, word: i64) -> None:
        if self.stamps[member] == self.round:
            self.domains.cells[member] = word
        else:
            self.stamps[member] = self.round
            self.domains.set_cell(member, word)
            self.touched.push(member)
        self.dirty_groups |= self.group_masks[member]
        if word & (word - 1) == 0:
            self.fixed.push(member)

    def _check_forward(self) -> bool:
        cells = self.domains.cells
        links = self.links
        while self.fixed.size > 0:
            member = self.fixed.pop()
            position = highest_bit(cells[member])
            start = self.link_starts[member]
            end = self.link_starts[member + 1]
            self.domains.work += (end - start) >> 1
            for link in range(start, end, LINK):
                cell = links[link + CELL]
                word = cells[cell]
                gone = word & ruled_out(links, link, position)
                if gone != 0:
                    if gone == word:
                        return False
                    self._narrow(cell, word ^ gone)
        return True

    def _place_hidden_singles(self) -> bool:
        cells = self.domains.cells
        dirty = self.dirty_groups
        self.dirty_groups = 0
        if dirty == 0:
            return True
        for number in range(len(self.tight_groups)):
            if dirty & bit(number % WORD) == 0:
                continue
            members = self.tight_groups[number]
            self.domains.work += len(members) >> 1
            once: i64 = 0
            twice: i64 = 0
            open_values: i64 = 0
            for pair in range(0, len(members), 2):
                word = cells[members[pair]] << (members[pair + 1] & 63)
                twice |= once & word
                once |= word
                open_values |= word if word & (word - 1) != 0 else i64(0)
            spare = count_bits(once) - (len(members) >> 1)
            if spare < 0:
                return False
            singles = open_values & ~twice
            if spare > 0 or singles == 0:
                continue
            for pair in range(0, len(members), 2):
                word = cells[members[pair]] & (singles >> members[pair + 1])
                if word & (word - 1) != 0:
                    return False
                if word != 0 and word != cells[members[pair]]:
                    self._narrow(members[pair], word)
        return True
