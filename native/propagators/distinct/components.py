"""Finds the values that a member takes in no assignment."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.propagators.distinct.assignment import Assignment, exclude, has, include
from unanim.native.support.bits import WORD, lowest_bit
from unanim.native.support.buffers import Stack, filled


@final
class Components:
    """The strong components of an assignment's graph of values (Tarjan 1972), on bitsets."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        words = assignment.words
        self.words = words
        self.components = filled(assignment.sink + 1, 0)
        """For each value, the value by which the search entered its component."""
        self.reasons = filled(assignment.sink + 1, NO_REASON)
        """For each component, why no member from outside can enter it, once that is known."""
        self.doomed = Stack()
        """Pairs of a member and a value that lies in another component than its own."""
        self.unvisited = filled(words, 0)
        self.open = filled(words, 0)
        """The visited values whose component is not complete."""
        depths = len(assignment.choices) + 3
        self.path = filled(depths, 0)
        self.successors = filled(depths * words, 0)
        """For each value on the path, the values that it and its descendants lead to."""
        self.earlier = filled(depths * words, 0)
        """For each value on the path, the values that were open when it was entered."""

    def find(self) -> None:
        assignment = self.assignment
        sink = assignment.sink
        self.doomed.clear()
        for number in range(self.words):
            self.unvisited[number] = assignment.everything[number]
        self._enter(sink, 0)
        # Values that nobody takes, but somebody could, are as good as the sink itself.
        for number in range(self.words):
            idle = assignment.spare[number] & ~assignment.taken[number]
            self.unvisited[number] &= ~idle
            self.open[number] |= idle
            self.successors[number] = assignment.surplus[number]
        self._explore()
        for number in range(self.words):
            while self.unvisited[number] != 0:
                self._enter(number * WORD + lowest_bit(self.unvisited[number]), 0)
                self._explore()

    def _enter(self, value: i64, depth: i64) -> None:
        assignment = self.assignment
        words = self.words
        rows = assignment.rows
        successors = self.successors
        start = depth * words
        self.path[depth] = value
        for number in range(words):
            self.earlier[start + number] = self.open[number]
            word: i64 = 0
            member = assignment.heads[value]
            while member != NONE:
                word |= rows[member * words + number]
                member = assignment.followers[member]
            successors[start + number] = word
        if has(assignment.spare, value):
            include(successors, start * WORD + assignment.sink)
        exclude(self.unvisited, value)
        include(self.open, value)

    def _explore(self) -> None:
        words = self.words
        successors = self.successors
        unvisited = self.unvisited
        depth: i64 = 0
        while depth >= 0:
            start = depth * words
            number: i64 = 0
            while number < words and successors[start + number] & unvisited[number] == 0:
                number += 1
            if number < words:
                depth += 1
                child = lowest_bit(successors[start + number] & unvisited[number])
                self._enter(number * WORD + child, depth)
                continue
            way_back: i64 = 0
            for number in range(words):
                way_back |= successors[start + number] & self.earlier[start + number]
            if way_back == 0:
                self._close(depth)
            else:
                for place in range(start, start + words):
                    successors[place - words] |= successors[place]
            depth -= 1

    def _close(self, depth: i64) -> None:
        """The values opened since the one at `depth` are a component."""
        words = self.words
        start = depth * words
        root = self.path[depth]
        self.reasons[root] = NO_REASON
        way_out: i64 = 0
        for number in range(words):
            way_out |= self.successors[start + number] & ~self.open[number]
        for number in range(words):
            word = self.open[number] & ~self.earlier[start + number]
            while word != 0:
                value = number * WORD + lowest_bit(word)
                word &= word - 1
                self.components[value] = root
                if way_out != 0:
                    self._doom_exits(value)
        for number in range(words):
            self.open[number] = self.earlier[start + number]

    def _doom_exits(self, value: i64) -> None:
        assignment = self.assignment
        member = assignment.heads[value]
        while member != NONE:
            for number in range(self.words):
                word = assignment.rows[member * self.words + number] & ~self.open[number]
                while word != 0:
                    self.doomed.push(member)
                    self.doomed.push(number * WORD + lowest_bit(word))
                    word &= word - 1
            member = assignment.followers[member]
