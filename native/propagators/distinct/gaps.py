"""Propagates an all-different over differences directly on the variables that they are between."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.analysis.gaps import GapGroup, find_gap_groups
from unanim.native.kernel.domains import TRACKED
from unanim.native.kernel.literals import NONE, TRUE
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.problem import Problem
from unanim.native.search.branching import INPUT_ORDER, MINIMUM
from unanim.native.support.bits import WORD, bit, bits_below, lowest_bit
from unanim.native.support.buffers import Stack, filled, padded_lists

# The fields of a link of a node: a member's value is `sign * (node - other + constant)`.
OTHER: Final = 0
CONSTANT: Final = 1
SIGN: Final = 2
LINK: Final = 3


@final
class DistinctGaps(Propagator):
    """Forward checking by shifted bitsets of the values taken, and bounds along the chain, whose
    open gaps need at least the smallest values not taken (Galinier et al. 2001).

    It gives no reasons. Members that nothing else uses get their values only at the very end.
    """

    def __init__(self, builder: Builder, group: GapGroup) -> None:
        domains = builder.domains
        super().__init__(domains, LINEAR, 10)
        node_of: dict[int, int] = {}
        for gap in group.gaps:
            node_of.setdefault(gap.head, len(node_of))
            node_of.setdefault(gap.tail, len(node_of))
        # The origin, -1, becomes the engine's constant.
        self.nodes = builder.variables(list(node_of))
        self.links = padded_lists(vec[vec[i64]](), len(node_of))
        self.derived = vec[i64]()
        """Fours of a member that nothing else uses, its head, its tail and its shift."""
        self.reach: i64 = 0
        for gap in group.gaps:
            head: i64 = node_of[gap.head]
            tail: i64 = node_of[gap.tail]
            constant: i64 = gap.shift + gap.offset
            self.links[head] = append(append(append(self.links[head], tail), constant), 1)
            self.links[tail] = append(append(append(self.links[tail], head), -constant), -1)
            widths = self._magnitude(self.nodes[head]) + self._magnitude(self.nodes[tail])
            self.reach = max(self.reach, widths + abs(constant) + len(group.gaps) + 3 * WORD)
            if gap.definition is not None:
                self._derive(builder, engine_variable(gap.variable), head, tail, gap.shift)
        self.chain = vec[i64]([node_of[variable] for variable in group.chain])
        self.least_sums = filled(len(node_of) + 1, 0)
        self.placed_cells = self._new_cells(len(node_of))
        self.taken_cells = self._new_cells(2 * self.reach // WORD + 2)
        self.mirrored_cells = self._new_cells(2 * self.reach // WORD + 2)
        self.placed_count_cell = domains.new_cell(0)
        self.fixed = Stack()
        builder.engine.add(self)
        for node in range(len(self.nodes)):
            domains.track(self.nodes[node])
            if domains.is_fixed(self.nodes[node]):
                self.fixed.push(node)
            else:
                builder.engine.watch_fixing(self.nodes[node], self, node)

    def _magnitude(self, variable: i64) -> i64:
        return max(-self.domains.lower(variable), self.domains.upper(variable))

    def _new_cells(self, count: i64) -> i64:
        first = len(self.domains.cells)
        for _cell in range(count):
            self.domains.new_cell(0)
        return first

    def _derive(self, builder: Builder, member: i64, head: i64, tail: i64, shift: i64) -> None:
        head = self.nodes[head]
        tail = self.nodes[tail]
        builder.add_difference(TRUE, tail, self.domains.lower(member) - shift, head)
        builder.add_difference(TRUE, head, shift - self.domains.upper(member), tail)
        builder.deferred.add(member)
        self.derived = append(append(append(append(self.derived, member), head), tail), shift)

    def notify(self, tag: i64, gain: i64) -> bool:
        self.fixed.push(tag)
        return True

    def cancel(self) -> None:
        self.fixed.clear()

    def propagate(self) -> bool:
        domains = self.domains
        while self.fixed.size > 0:
            if not self._place(self.fixed.pop()):
                return domains.fail(NO_REASON)
        if domains.cells[self.placed_count_cell] == len(self.nodes):
            return self._set_derived_members()
        if not self._bound_chain():
            return False
        for node in range(len(self.nodes)):
            if not self._is_placed(node) and not self._check_forward(node):
                return False
        return True

    def _is_placed(self, node: i64) -> bool:
        return self.domains.cells[self.placed_cells + node] != 0

    def _place(self, node: i64) -> bool:
        domains = self.domains
        links = self.links[node]
        position = domains.lower(self.nodes[node])
        domains.work += len(links)
        for link in range(0, len(links), LINK):
            other = links[link + OTHER]
            if self._is_placed(other):
                value = position - domains.lower(self.nodes[other]) + links[link + CONSTANT]
                value *= links[link + SIGN]
                if not self._take(self.taken_cells, value):
                    return False
                self._take(self.mirrored_cells, -value)
        domains.set_cell(self.placed_cells + node, 1)
        domains.set_cell(self.placed_count_cell, domains.cells[self.placed_count_cell] + 1)
        return True

    def _take(self, cells: i64, value: i64) -> bool:
        index = value + self.reach
        word = self.domains.cells[cells + index // WORD]
        self.domains.set_cell(cells + index // WORD, word | bit(index % WORD))
        return word & bit(index % WORD) == 0

    def _window(self, cells: i64, first_value: i64) -> i64:
        """The bits for one word of values."""
        index = first_value + self.reach
        cell = cells + index // WORD
        shift = index % WORD
        words = self.domains.cells
        return words[cell] >> shift | (words[cell + 1] & bits_below(shift)) << (WORD - shift)

    def _forbidden(self, node: i64, first_value: i64) -> i64:
        """The bits of a word of the node's values that would repeat a taken difference."""
        domains = self.domains
        links = self.links[node]
        forbidden: i64 = 0
        domains.work += len(links) >> 1
        for link in range(0, len(links), LINK):
            other = links[link + OTHER]
            if self._is_placed(other):
                cells = self.taken_cells if links[link + SIGN] > 0 else self.mirrored_cells
                start = first_value - domains.lower(self.nodes[other]) + links[link + CONSTANT]
                forbidden |= self._window(cells, start)
        return forbidden

    def _check_forward(self, node: i64) -> bool:
        domains = self.domains
        variable = self.nodes[node]
        if domains.roles[variable >> 1] != TRACKED:
            return True
        origin = domains.origins[variable >> 1]
        left: i64 = 0
        lost: i64 = 0
        last = (domains.upper(variable) - origin) // WORD
        for number in range((domains.lower(variable) - origin) // WORD, last + 1):
            cell = domains.first_cells[variable >> 1] + number
            gone = domains.cells[cell] & self._forbidden(node, origin + number * WORD)
            if gone != 0:
                domains.set_cell(cell, domains.cells[cell] ^ gone)
            lost |= gone
            left |= domains.cells[cell]
        if left == 0:
            return domains.fail(NO_REASON)
        if lost != 0:
            domains.settle(variable)
        return True

    def _bound_chain(self) -> bool:
        """Along the first stretch of the chain in which no gap is closed."""
        domains = self.domains
        chain = self.chain
        first: i64 = NONE
        last: i64 = NONE
        for place in range(len(chain) - 1):
            if not (self._is_placed(chain[place]) and self._is_placed(chain[place + 1])):
                first = place if first == NONE else first
                last = place + 1
            elif first != NONE:
                break
        if first == NONE:
            return True
        sums = self.least_sums
        self._sum_least_free_values(last - first)
        domains.work += (last - first) * (last - first)
        start = domains.lower(self.nodes[chain[first]])
        for place in range(first + 1, last + 1):
            if not domains.set_lower(
                self.nodes[chain[place]], start + sums[place - first], NO_REASON
            ):
                return False
        for place in range(last - 1, first - 1, -1):
            upper = domains.upper(self.nodes[chain[place]])
            for later in range(place + 1, last + 1):
                upper = min(upper, domains.upper(self.nodes[chain[later]]) - sums[later - place])
            if not domains.set_upper(self.nodes[chain[place]], upper, NO_REASON):
                return False
        return True

    def _sum_least_free_values(self, count: i64) -> None:
        first_value: i64 = 1 - WORD
        free: i64 = 0
        for rank in range(count):
            while free == 0:
                first_value += WORD
                free = ~self._window(self.taken_cells, first_value) & bits_below(WORD)
            self.least_sums[rank + 1] = self.least_sums[rank] + first_value + lowest_bit(free)
            free &= free - 1

    def _set_derived_members(self) -> bool:
        domains = self.domains
        derived = self.derived
        for four in range(0, len(derived), 4):
            value = domains.lower(derived[four + 1]) - domains.lower(derived[four + 2])
            if not domains.fix(derived[four], value + derived[four + 3], NO_REASON):
                return False
        return True


def add_gap_groups(builder: Builder) -> Problem:
    """Post the groups of the builder's problem, and return what is left of it."""
    problem = builder.problem
    groups = find_gap_groups(problem)
    if not groups:
        return problem
    for group in groups:
        DistinctGaps(builder, group)
        chain = builder.variables(group.chain)
        builder.branchers.append(builder.ordered_brancher(chain, INPUT_ORDER, MINIMUM, 1))
    builder.suits_depth_first = True
    rows = {group.row for group in groups}
    definitions = {gap.definition for group in groups for gap in group.gaps}
    rest = problem.with_bounds(problem.lower, problem.upper)
    rest.rows = [row for row in problem.rows if row not in rows]
    rest.linears = [linear for linear in problem.linears if linear not in definitions]
    return rest
