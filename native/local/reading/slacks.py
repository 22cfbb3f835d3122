"""Finds the variables that are best at the limit that some inequalities leave them.

Such are the slack of a soft rule, a makespan, or a Boolean that only implies a row. The argument is
that of dual presolve: no other row, and no term of the objective, gains from another value.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.graph import (
    CHECK,
    FREE,
    TEST,
    Node,
    index_of,
    number_of,
    packed,
)
from unanim.native.local.reading.writer import Writer
from unanim.native.settings import Settings
from unanim.native.support.buffers import Stack, falses, filled
from unanim.native.support.sorting import Buckets

# The directions in which a change of a variable can do harm.
UP: Final = 1
DOWN: Final = 2
BOTH: Final = 3


@final
class Slacks:
    def __init__(
        self, writer: Writer, chosen: Stack, is_kept: vec[bool], settings: Settings
    ) -> None:
        """`chosen` has the definitions so far, and `is_kept` says which decisions must stay so."""
        graph = writer.graph
        size = len(graph.lower)
        self.writer = writer
        self.graph = graph
        self.settings = settings
        self.chosen = chosen
        self.is_free = falses(size)
        for variable in range(graph.size):
            is_range = graph.holes[variable] is None
            self.is_free[variable] = is_range and graph.is_open(variable) and not is_kept[variable]
        self.is_claimed = falses(len(graph.nodes))
        for at in range(0, chosen.size, 2):
            self.is_claimed[chosen.items[at]] = True
            self.is_free[index_of(graph.terms[chosen.items[at + 1]])] = False
        self.locks = filled(size, 0)
        """Through the objective, derived variables, and checks that are no inequalities."""
        self.row_locks = filled(size, 0)
        """Through inequalities."""
        self.counts = filled(size, 0)
        self.limit_starts = vec[i64]()
        self.limits = vec[i64]()
        """By a free variable and a direction, the packed rows and places that oppose it."""
        self.found = Stack()
        """Pairs of a row and the place of the slack variable that it derives."""

    def find(self, declared: i64) -> None:
        graph = self.graph
        self._note_locks()
        self._split_deviations()
        guards = self.writer.guards
        for at in range(guards.size):
            guard = guards.items[at]
            self._take(max(guard, ~guard), UP if guard >= 0 else DOWN)
        for variable in range(declared, graph.size):
            is_boolean = graph.upper[variable] - graph.lower[variable] == 1
            self._take(variable, UP if is_boolean else DOWN)
            self._take(variable, DOWN if is_boolean else UP)
        wanted = filled(len(graph.nodes), 0)
        wanted_alone = filled(len(graph.nodes), 0)
        for variable in range(declared):
            start, end = self._span(variable, self.locks[variable] ^ BOTH)
            for slot in range(start, end):
                wanted[index_of(self.limits[slot])] += 1
                wanted_alone[index_of(self.limits[slot])] += i64(end == start + 1)
        for variable in range(declared):
            # Of like variables in a row, as in a knapsack, none is the slack of the others.
            start, end = self._span(variable, self.locks[variable] ^ BOTH)
            rivals = wanted_alone if end == start + 1 else wanted
            is_alone = True
            for slot in range(start, end):
                is_alone = is_alone and rivals[index_of(self.limits[slot])] == 1
            if is_alone and end > start:
                self._take(variable, self.locks[variable] ^ BOTH)

    def _is_inequality(self, row: i64) -> bool:
        node = self.graph.nodes[row]
        is_plain = node.function is None and node.tally is None
        return is_plain and node.kind == CHECK and node.least == -FREE

    def _note_locks(self) -> None:
        graph = self.graph
        limits = Buckets(2 * len(graph.lower))
        for variable in range(len(graph.lower)):
            if graph.costs[variable] != 0:
                self.locks[variable] = _direction(graph.costs[variable])
        for tally in graph.tallies:
            for member in tally.members:
                self.locks[member] = BOTH
        for row in range(len(graph.nodes)):
            is_inequality = self._is_inequality(row)
            self.settings.pace(graph.starts[row + 1] - graph.starts[row])
            for place in range(graph.starts[row], graph.starts[row + 1]):
                variable = index_of(graph.terms[place])
                direction = _direction(number_of(graph.terms[place]))
                self.counts[variable] += 1
                if is_inequality:
                    self.row_locks[variable] |= direction
                    if self.is_free[variable]:
                        limits.count(2 * variable + direction - 1)
                elif not self.is_claimed[row]:
                    self.locks[variable] = BOTH
        self.limit_starts = limits.starts
        self.limits = filled(limits.allot(), 0)
        for row in range(len(graph.nodes) if len(self.limits) > 0 else i64(0)):
            if self._is_inequality(row):
                for place in range(graph.starts[row], graph.starts[row + 1]):
                    variable = index_of(graph.terms[place])
                    if self.is_free[variable]:
                        key = 2 * variable + _direction(number_of(graph.terms[place])) - 1
                        self.limits[limits.claim(key)] = packed(row, place)
        for at in range(self.chosen.size - 2, -1, -2):
            self._pass_locks(self.chosen.items[at], self.chosen.items[at + 1])

    def _pass_locks(self, row: i64, output_place: i64) -> None:
        """From a derived variable to those that it follows."""
        graph = self.graph
        node = graph.nodes[row]
        function = node.function
        output = index_of(graph.terms[output_place])
        coefficient = number_of(graph.terms[output_place])
        locks = self.locks[output] | self.row_locks[output]
        if node.kind == TEST and node.least == -FREE:
            locks = _turned(locks, -node.coefficient)
        elif function is not None and function.direction > 0:
            locks |= UP if function.value(graph.upper) > graph.upper[output] else 0
            locks |= DOWN if function.value(graph.lower) < graph.lower[output] else 0
        elif node.kind == CHECK and function is None and node.tally is None:
            least, greatest = graph.sum_range(graph.starts[row], graph.starts[row + 1], output)
            own_least, own_greatest = graph.sum_range(output_place, output_place + 1, NONE)
            locks = _turned(locks, -coefficient)
            locks |= UP if greatest + own_least > node.most else 0
            locks |= DOWN if least + own_greatest < node.most else 0
            locks = locks if abs(coefficient) == 1 else i64(BOTH)
        else:
            locks = BOTH
        if graph.holes[output] is not None:
            locks = BOTH
        for place in range(graph.starts[row], graph.starts[row + 1]):
            if place != output_place:
                term = graph.terms[place]
                self.locks[index_of(term)] |= _turned(locks, number_of(term))

    def _span(self, variable: i64, direction: i64) -> tuple[i64, i64]:
        """Where `limits` has the rows that keep it from going that way, if nothing else does."""
        is_one_way = direction == UP or direction == DOWN
        if not is_one_way or not self.is_free[variable] or self.locks[variable] & direction:
            return 0, 0
        key = 2 * variable + direction - 1
        return self.limit_starts[key], self.limit_starts[key + 1]

    def _take(self, variable: i64, direction: i64) -> None:
        graph = self.graph
        start, end = self._span(variable, direction)
        for slot in range(start, end):
            row = index_of(self.limits[slot])
            is_repeated = slot > start and row == index_of(self.limits[slot - 1])
            if self.is_claimed[row] or is_repeated:
                return
        if start == end:
            return
        self.is_free[variable] = False
        stand_ins: list[int] = []
        for slot in range(start, end):
            row = index_of(self.limits[slot])
            place = number_of(self.limits[slot])
            self.is_claimed[row] = True
            self.found.push_pair(row, place)
            if end > start + 1:
                stand_ins.append(graph.add_variable(graph.lower[variable], graph.upper[variable]))
                graph.terms[place] = packed(stand_ins[-1], number_of(graph.terms[place]))
        if stand_ins:
            sign: i64 = 1 if direction == DOWN else -1
            limit = graph.add_variable(graph.lower[variable], graph.upper[variable])
            self.writer.add_extremum(stand_ins, [0] * len(stand_ins), sign, limit)
            graph.add_term(limit, sign)
            self._end_row(variable, -sign, 0, 1)

    def _end_row(self, variable: i64, coefficient: i64, most: i64, step: i64) -> None:
        graph = self.graph
        self.found.push_pair(len(graph.nodes), len(graph.terms))
        graph.add_term(variable, coefficient)
        graph.add_row(Node(CHECK, -FREE, most, step))

    def _split_deviations(self) -> None:
        """In `sum + under - over = target` one is derived; the other is as low as that allows."""
        graph = self.graph
        for at in range(0, self.chosen.size, 2):
            row = self.chosen.items[at]
            output = index_of(graph.terms[self.chosen.items[at + 1]])
            sign = number_of(graph.terms[self.chosen.items[at + 1]])
            node = graph.nodes[row]
            is_plain = node.function is None and node.tally is None and abs(sign) == 1
            if not is_plain or not self._is_deviation(output) or graph.holes[output] is not None:
                continue
            for place in range(graph.starts[row], graph.starts[row + 1]):
                other = index_of(graph.terms[place])
                is_opposite = number_of(graph.terms[place]) == -sign
                if is_opposite and self.is_free[other] and self._is_deviation(other):
                    for each in range(graph.starts[row], graph.starts[row + 1]):
                        term = graph.terms[each]
                        if index_of(term) != output and each != place:
                            graph.add_term(index_of(term), sign * number_of(term))
                    self._end_row(other, -1, sign * node.most - graph.lower[output], node.step)
                    self.is_free[other] = False
                    break

    def _is_deviation(self, variable: i64) -> bool:
        return self.counts[variable] == 1 and self.graph.costs[variable] > 0


def _direction(coefficient: i64) -> i64:
    return UP if coefficient > 0 else DOWN


def _turned(locks: i64, sign: i64) -> i64:
    return locks if sign >= 0 else (locks >> 1) | ((locks & 1) << 1)
