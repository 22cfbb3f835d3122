"""Values for all variables, and how far they break each row. Moves can be tried and undone."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.problem import UNGUARDED
from unanim.native.specialists.repair.network import Network, Total
from unanim.native.support.buffers import Members, Stack, filled, floats


@final
class Assignment:
    """A move is some calls of `assign` and `settle`, and ends with `keep` or `undo`."""

    def __init__(self, network: Network, values: vec[i64]) -> None:
        height = len(network.rows)
        self.network = network
        self.rows = network.rows
        self.values = values
        self.totals = filled(height, 0)
        self.outputs = filled(height, 0)
        """The part of each total that its function gave."""
        self.violations = filled(height, 0)
        """As they were before the move."""
        self.weights = floats(height, 0.0)
        self.broken = Members(height)
        self.work: i64 = 10 * network.size

        self.move: i64 = 1
        self.touched_in = filled(height, 0)
        self.touched = Stack()
        """Each row of the move, with its earlier total and output."""
        self.changed = Stack()
        """Each variable of the move, with its earlier value."""
        self.next_waiting = filled(len(values), NONE)
        self.is_waiting = vec[bool]([False] * len(values))
        self.first_waiting = filled(max([0, *network.levels]) + 1, NONE)
        """By level, the start of a list of followers whose rows have changed."""
        self.waiting_count: i64 = 0
        self.lowest_level: i64 = 0

        for number in range(height):
            self.weights[number] = self.rows[number].unit
            self._add(number, 0, NONE)
        for variable in range(len(values)):
            for place in range(0, len(network.occurrences[variable]), 2):
                pairs = network.occurrences[variable]
                self.totals[pairs[place]] += pairs[place + 1] * values[variable]
            for place in range(0, len(network.placements[variable]), 2):
                pairs = network.placements[variable]
                self.totals[pairs[place] + values[variable]] += pairs[place + 1]
        self.settle()
        self.keep()

    def assign(self, variable: i64, value: i64) -> None:
        old = self.values[variable]
        if value == old:
            return
        self.values[variable] = value
        self.changed.push_pair(variable, old)
        pairs = self.network.occurrences[variable]
        for place in range(0, len(pairs), 2):
            self._add(pairs[place], pairs[place + 1] * (value - old), variable)
        self.work += 6 + 3 * len(pairs)
        pairs = self.network.placements[variable]
        for place in range(0, len(pairs), 2):
            self._add(pairs[place] + old, -pairs[place + 1], variable)
            self._add(pairs[place] + value, pairs[place + 1], variable)
        self.work += 6 * len(pairs)

    def _add(self, number: i64, amount: i64, source: i64) -> None:
        if self.touched_in[number] != self.move:
            self.touched_in[number] = self.move
            self.touched.push(number)
            self.touched.push_pair(self.totals[number], self.outputs[number])
        self.totals[number] += amount
        follower = self.rows[number].follower
        if follower != NONE and follower != source and not self.is_waiting[follower]:
            level = self.network.levels[follower]
            self.is_waiting[follower] = True
            self.next_waiting[follower] = self.first_waiting[level]
            self.first_waiting[level] = follower
            self.lowest_level = min(self.lowest_level, level) if self.waiting_count else level
            self.waiting_count += 1

    def settle(self) -> float:
        """Bring the followers up to date. Returns the move's rise in weighted violation so far."""
        while self.waiting_count > 0:
            follower = self.first_waiting[self.lowest_level]
            if follower == NONE:
                self.lowest_level += 1
                continue
            self.first_waiting[self.lowest_level] = self.next_waiting[follower]
            self.is_waiting[follower] = False
            self.waiting_count -= 1
            self._follow(follower)
        rise = 0.0
        touched = self.touched.items
        for place in range(0, self.touched.size, 3):
            number = touched[place]
            row = self.rows[number]
            if row.follower == NONE:
                self._evaluate(number, row)
            change = self.violation(number) - self.violations[number]
            if change != 0:
                rise += self.weights[number] * float(change)
        self.work += 2 * self.touched.size
        return rise

    def _evaluate(self, number: i64, row: Total) -> None:
        function = row.function
        if function is not None:
            output = function.value(self.values)
            self.totals[number] += output - self.outputs[number]
            self.outputs[number] = output
            self.work += function.work

    def _follow(self, follower: i64) -> None:
        network = self.network
        number = network.definitions[follower]
        row = self.rows[number]
        self.work += 8
        if row.rate == 0:
            holds = row.distance(self.totals[number]) == 0
            self.assign(follower, i64(holds == (row.guard >= 0)))
            return
        self._evaluate(number, row)
        value = self.values[follower] + row.rate * (row.most - self.totals[number])
        self.assign(follower, max(network.lower[follower], min(value, network.upper[follower])))

    def violation(self, number: i64) -> i64:
        row = self.rows[number]
        guard = row.guard
        if guard != UNGUARDED and self.values[max(guard, ~guard)] != i64(guard >= 0):
            return 0
        return row.distance(self.totals[number])

    def remeasure(self, number: i64) -> None:
        violation = self.violations[number] = self.violation(number)
        self.broken.set(number, violation > 0)

    def keep(self) -> None:
        for place in range(0, self.touched.size, 3):
            self.remeasure(self.touched.items[place])
        self._end_move()

    def undo(self) -> None:
        touched = self.touched.items
        for place in range(0, self.touched.size, 3):
            self.totals[touched[place]] = touched[place + 1]
            self.outputs[touched[place]] = touched[place + 2]
        changed = self.changed.items
        for place in range(self.changed.size - 2, -1, -2):
            self.values[changed[place]] = changed[place + 1]
        self._end_move()

    def _end_move(self) -> None:
        self.work += self.touched.size
        self.touched.clear()
        self.changed.clear()
        self.move += 1
