"""Keeps derived values, violations and the objective up to date as decisions change.

It follows the invariants of Michel and Van Hentenryck (Localizer, 2000). Each row has a *quiet
range* of totals within which neither its output nor its violation changes, so most of the rows
that a change reaches cost one addition and two comparisons.
"""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.containers import LevelQueue, Lists
from unanim.native.local.evaluation.graph import (
    CHECK,
    EXCLUDE,
    FIT,
    FREE,
    Graph,
    Node,
    index_of,
    number_of,
)
from unanim.native.local.evaluation.weights import Weights
from unanim.native.local.evaluation.wiring import (
    FLAGGED,
    READ,
    RIVALLED,
    TALLIED,
    WATCHED,
    Wiring,
)
from unanim.native.settings import Settings
from unanim.native.support.buffers import Members, Stack, filled, padded

# The words of a row's state. An entry of the log has the row in place of the total.
TOTAL: Final = 0
LOW: Final = 1
HIGH: Final = 2
VIOLATION: Final = 3
STRIDE: Final = 4

HIDDEN: Final = 3 << 60
"""What a variable shows to flags, tallies and disequalities while it is out of play."""


@final
class Evaluator:
    """A move is some calls of `assign` and `settle`, and ends with `keep` or `undo`.

    Decisions must be given values of their domains. They all start *hidden* at their lower bounds,
    and so clash with nothing until they are assigned. Functions hold state, so a graph serves
    only one evaluator.
    """

    def __init__(self, graph: Graph, settings: Settings) -> None:
        height = len(graph.nodes)
        size = len(graph.lower)
        self.graph = graph
        self.wiring: Final = Wiring(graph, settings)
        self.nodes: Final = graph.nodes
        self.values: Final = graph.lower[:]
        self.shown = filled(size, HIDDEN)
        self.objective: i64 = 0
        self.state: Final = filled(STRIDE * height, 0)
        self.weights = Weights(height)
        self.rise = 0.0
        """The move's change of weighted violation. A row that misses by one step counts 1."""
        self.broken_count: i64 = 0
        """Unlike `broken`, it counts in the move under way."""
        self.broken = Members(height)
        self.costly = Members(size)
        """The variables of the objective that are not at their best bounds."""
        self.holders = Lists(height if graph.tallies else i64(0), len(self.wiring.placed))
        """For each row of a tally, the placements in it."""
        self.work: i64 = 3 * len(graph.terms) + 8 * (height + size)

        self.kept_objective: i64 = 0
        self.changed = Stack()
        """Each variable that the move has changed, with its earlier value."""
        self.reshown = Stack()
        self.added = Stack()
        """What the move has added to rows through tallies and disequalities."""
        self.log = filled(STRIDE * 16, 0)
        """The earlier state of each row that has left its quiet range."""
        self.log_size: i64 = 0
        self.log_read: i64 = 0
        self.waiting: Final = LevelQueue(height)
        """The rows to evaluate once all those of lower levels are up to date."""
        self.unsaved = Members(size)
        """The variables that kept moves have changed, until a `Record` copies them."""
        self._start(settings)

    def _start(self, settings: Settings) -> None:
        wiring = self.wiring
        values = self.values
        state = self.state
        for row in wiring.flags:
            if row != NONE:
                values[self.nodes[row].output] = i64(self.nodes[row].coefficient < 0)
        for variable in range(len(values)):
            self.objective += self.graph.costs[variable] * values[variable]
            self._note_change(variable)
            if values[variable] != 0:
                for place in range(wiring.sum_starts[variable], wiring.sum_starts[variable + 1]):
                    word = wiring.sums[place]
                    state[STRIDE * index_of(word)] += number_of(word) * values[variable]
        for row in range(len(self.nodes)):
            node = self.nodes[row]
            at = STRIDE * row
            self.waiting.reserve(node.level)
            if wiring.wires[row] == RIVALLED:
                # Its total only says whether the two sides clash.
                state[at + TOTAL] = node.most + 1
            if node.level > 0 and wiring.wires[row] != FLAGGED:
                self._wake(row)
            elif wiring.wires[row] != FLAGGED:
                self._evaluate(row, node)
                if state[at + VIOLATION] > 0:
                    self.broken.set(row, True)
        settings.checkpoint()
        for function in wiring.functions:
            for place in range(len(function.watched)):
                function.note(place, values)
        for variable in range(len(values)):
            if not self.graph.is_decision(variable):
                self.assign(variable, values[variable])
        self.settle()
        self.keep()

    def assign(self, variable: i64, value: i64) -> None:
        wiring = self.wiring
        change = value - self.values[variable]
        if change != 0:
            self.changed.push_pair(variable, value - change)
            self.values[variable] = value
            self.objective += self.graph.costs[variable] * change
            state = self.state
            sums = wiring.sums
            start = wiring.sum_starts[variable]
            end = wiring.sum_starts[variable + 1]
            self.work += 5 + end - start
            for place in range(start, end):
                word = sums[place]
                at = STRIDE * index_of(word)
                total = state[at] + number_of(word) * change
                state[at] = total
                if total > state[at + HIGH] or total < state[at + LOW]:
                    self._wake(index_of(word))
        if wiring.roles[variable] != 0 and self.shown[variable] != value:
            self._show(variable, value)

    def hide(self, variable: i64) -> None:
        """Take a decision out of play until it is next assigned. Sums keep its value."""
        if self.wiring.roles[variable] != 0 and self.shown[variable] != HIDDEN:
            self._show(variable, HIDDEN)

    def _show(self, variable: i64, value: i64) -> None:
        wiring = self.wiring
        roles = wiring.roles[variable]
        old = self.shown[variable]
        self.shown[variable] = value
        self.reshown.push_pair(variable, old)
        self.work += 6
        if roles & FLAGGED:
            self._set_flag(variable, old, False)
            self._set_flag(variable, value, True)
        if roles & TALLIED:
            starts = wiring.placement_starts
            for place in range(starts[variable], starts[variable + 1]):
                base = wiring.placements[2 * place]
                size = wiring.placements[2 * place + 1]
                if old != HIDDEN:
                    self._add(base + old, -size)
                if value != HIDDEN:
                    self._add(base + value, size)
        if roles & RIVALLED:
            self._meet_rivals(variable, old, value)
        if roles & WATCHED:
            self._tell_watchers(variable)
        if roles & READ:
            reader = wiring.readers.first[variable]
            while reader != NONE:
                self._add(wiring.element_rows[reader], 0)
                reader = wiring.readers.following[reader]

    def _set_flag(self, variable: i64, value: i64, holds: bool) -> None:
        row = i64(NONE) if value == HIDDEN else self.wiring.flag_row(variable, value)
        if row != NONE:
            node = self.nodes[row]
            self.assign(node.output, i64(holds == (node.coefficient > 0)))

    def _meet_rivals(self, variable: i64, old: i64, value: i64) -> None:
        wiring = self.wiring
        rivals = wiring.rivals
        shown = self.shown
        start = wiring.rival_starts[variable]
        end = wiring.rival_starts[variable + 1]
        self.work += (end - start) >> 1
        for place in range(start, end):
            word = rivals[place]
            barred = shown[index_of(word)] + number_of(word)
            if (barred == old or barred == value) and barred != HIDDEN:
                self._add(wiring.rival_rows[place], i64(1) if barred == old else i64(-1))

    def _tell_watchers(self, variable: i64) -> None:
        wiring = self.wiring
        for place in range(wiring.watcher_starts[variable], wiring.watcher_starts[variable + 1]):
            word = wiring.watchers[place]
            wiring.functions[index_of(word)].note(number_of(word), self.values)
            self.work += 4

    def _add(self, row: i64, amount: i64) -> None:
        at = STRIDE * row
        total = self.state[at] + amount
        self.state[at] = total
        self.added.push_pair(at, amount)
        self.work += 3
        if total > self.state[at + HIGH] or total < self.state[at + LOW]:
            self._wake(row)

    def _wake(self, row: i64) -> None:
        """Log a row for `settle`. Until then all totals are quiet, so it is logged once."""
        end = self.log_size
        if end == len(self.log):
            self.log = padded(self.log, 2 * end, 0)
        log = self.log
        state = self.state
        at = STRIDE * row
        log[end] = row
        log[end + LOW] = state[at + LOW]
        log[end + HIGH] = state[at + HIGH]
        log[end + VIOLATION] = state[at + VIOLATION]
        self.log_size = end + STRIDE
        state[at + LOW] = -FREE
        state[at + HIGH] = FREE

    def settle(self) -> None:
        """Bring the derived variables and the violations up to date."""
        waiting = self.waiting
        while True:
            while self.log_read < self.log_size:
                row = self.log[self.log_read]
                self.log_read += STRIDE
                node = self.nodes[row]
                if node.level <= 1:
                    self._evaluate(row, node)
                else:
                    waiting.push(row, node.level)
            if waiting.size == 0:
                return
            row = waiting.pop()
            self._evaluate(row, self.nodes[row])

    def _evaluate(self, row: i64, node: Node) -> None:
        state = self.state
        at = STRIDE * row
        total = state[at]
        function = node.function
        if function is not None:
            total += function.value(self.values)
            self.work += function.work
        self.work += 10
        kind = node.kind
        low = node.least
        high = node.most
        excess: i64 = 0
        output: i64 = 0
        if kind == CHECK:
            excess = max(total - high, low - total)
        elif kind == FIT:
            size = abs(node.coefficient)
            room = high - total if size == 1 else (high - total) // size
            wanted = room if node.coefficient > 0 else -room
            output = max(self.graph.lower[node.output], min(wanted, self.graph.upper[node.output]))
            high -= node.coefficient * output
            if low != -FREE:
                low = high
            elif self._could_rise(node, output):
                low = high - size + 1
            excess = max(total - high, low - total)
        else:
            is_within = low <= total <= high
            if total < low:
                high = low - 1
                low = -FREE
            elif total > high:
                low = high + 1
                high = FREE
            output = i64(is_within == (node.coefficient > 0))
            excess = i64(is_within and kind == EXCLUDE)
        violation: i64 = 0
        if excess > 0:
            violation = excess + node.step
            low = total
            high = total
        state[at + LOW] = low if function is None else i64(FREE)
        state[at + HIGH] = high
        old = state[at + VIOLATION]
        if violation != old:
            state[at + VIOLATION] = violation
            self.rise += self.weights.values[row] * float(violation - old) / float(2 * node.step)
            self.broken_count += i64(old == 0) - i64(violation == 0)
        if node.output != NONE:
            self.assign(node.output, output)

    def _could_rise(self, node: Node, output: i64) -> bool:
        """Whether the output's term would grow if its row had room."""
        if node.coefficient > 0:
            return output < self.graph.upper[node.output]
        return output > self.graph.lower[node.output]

    def keep(self) -> None:
        for at in range(0, self.log_size, STRIDE):
            row = self.log[at]
            self.broken.set(row, self.violation(row) > 0)
        changed = self.changed
        for at in range(0, changed.size, 2):
            self._note_change(changed.items[at])
        wiring = self.wiring
        for at in range(0, self.reshown.size, 2):
            variable = self.reshown.items[at]
            shown = self.shown[variable]
            starts = wiring.placement_starts
            for place in range(starts[variable], starts[variable + 1]):
                row = i64(NONE) if shown == HIDDEN else wiring.placements[2 * place] + shown
                self.holders.move(place, row)
        self.work += 2 * changed.size + 3 * self.reshown.size
        self.kept_objective = self.objective
        self._end_move()

    def _note_change(self, variable: i64) -> None:
        self.unsaved.set(variable, True)
        cost = self.graph.costs[variable]
        if cost != 0:
            best = self.graph.lower[variable] if cost > 0 else self.graph.upper[variable]
            self.costly.set(variable, self.values[variable] != best)

    def undo(self) -> None:
        """Take back a move, which must be settled."""
        wiring = self.wiring
        state = self.state
        values = self.values
        sums = wiring.sums
        items = self.changed.items
        for entry in range(self.changed.size - 2, -1, -2):
            variable = items[entry]
            change = items[entry + 1] - values[variable]
            values[variable] = items[entry + 1]
            for place in range(wiring.sum_starts[variable], wiring.sum_starts[variable + 1]):
                word = sums[place]
                state[STRIDE * index_of(word)] += number_of(word) * change
        items = self.added.items
        for entry in range(0, self.added.size, 2):
            state[items[entry]] -= items[entry + 1]
        items = self.reshown.items
        for entry in range(self.reshown.size - 2, -1, -2):
            self.shown[items[entry]] = items[entry + 1]
            if wiring.roles[items[entry]] & WATCHED:
                self._tell_watchers(items[entry])
        log = self.log
        for entry in range(self.log_size - STRIDE, -1, -STRIDE):
            at = STRIDE * log[entry]
            state[at + LOW] = log[entry + LOW]
            state[at + HIGH] = log[entry + HIGH]
            state[at + VIOLATION] = log[entry + VIOLATION]
        self.objective = self.kept_objective
        self.broken_count = self.broken.size
        self._end_move()

    def _end_move(self) -> None:
        self.changed.clear()
        self.reshown.clear()
        self.added.clear()
        self.log_size = 0
        self.log_read = 0
        self.rise = 0.0

    def violation(self, row: i64) -> i64:
        """0 if the row holds; otherwise its distance from its limits, plus its step."""
        return self.state[STRIDE * row + VIOLATION]

    def total(self, row: i64) -> i64:
        """With its function's value and its output's term."""
        node = self.nodes[row]
        total = self.state[STRIDE * row]
        if self.wiring.wires[row] == FLAGGED:
            term = self.graph.terms[self.graph.starts[row]]
            return number_of(term) * self.values[index_of(term)]
        function = node.function
        if function is not None:
            total += function.value(self.values)
        return total + node.coefficient * self.values[node.output] if node.kind == FIT else total

    def would_clash(self, variable: i64, value: i64, skipped: i64) -> bool:
        """Whether the value would overfill a tally other than that with the base `skipped`.

        It changes nothing, and so is far cheaper than a move.
        """
        wiring = self.wiring
        self.work += 4
        for place in range(
            wiring.placement_starts[variable], wiring.placement_starts[variable + 1]
        ):
            base = wiring.placements[2 * place]
            at = STRIDE * (base + value)
            is_full = self.state[at] + wiring.placements[2 * place + 1] > self.state[at + HIGH]
            if is_full and base != skipped and self.nodes[base + value].kind == CHECK:
                return True
        return False
