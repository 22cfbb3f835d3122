"""Chooses which row derives which variable, so that none depends on itself."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.graph import Graph, index_of
from unanim.native.settings import Settings
from unanim.native.support.buffers import Stack, falses, filled
from unanim.native.support.sorting import Buckets

# Of the variables on a cycle, one with the least rank becomes a decision.
SLACK: Final = 0
DECLARED_TERM: Final = 1
AUXILIARY_TERM: Final = 2
DECLARED_RESULT: Final = 3
AUXILIARY_RESULT: Final = 4
INTERNAL: Final = 5


@final
class Definitions:
    """A row derives its last unknown variable, if that is one of its candidates (Kahn 1962).

    Where nothing more follows, it walks back from an unknown variable until it closes a cycle, and
    makes a decision of one variable on that.
    """

    def __init__(
        self, graph: Graph, candidates: Stack, ranks: vec[i64], settings: Settings
    ) -> None:
        """`candidates` has pairs of a row and the place of a term that it may derive."""
        size = len(graph.lower)
        self.graph = graph
        self.ranks = ranks
        self.settings = settings
        self.chosen = Stack()
        """Some of those pairs, each after all that it depends on."""
        self.is_candidate = falses(len(graph.terms))
        self.is_known = falses(size)
        self.first_rows = filled(size, NONE)
        self.unknown_counts = filled(len(graph.nodes), 0)
        self.unknown_places = filled(len(graph.nodes), 0)
        """The sum of the places of a row's unknown terms, which tells the last of them."""
        self.cursors = graph.starts[:]
        self.learned = Stack()
        rows = Stack()
        users = Buckets(size)
        for at in range(0, candidates.size, 2):
            row = candidates.items[at]
            self.is_candidate[candidates.items[at + 1]] = True
            variable = index_of(graph.terms[candidates.items[at + 1]])
            if self.first_rows[variable] == NONE:
                self.first_rows[variable] = row
            if self.unknown_counts[row] == 0:
                rows.push(row)
                settings.pace(graph.starts[row + 1] - graph.starts[row])
                for place in range(graph.starts[row], graph.starts[row + 1]):
                    users.count(index_of(graph.terms[place]))
                    self.unknown_counts[row] += 1
                    self.unknown_places[row] += place
        self.user_starts = users.starts
        self.users = filled(2 * users.allot(), 0)
        for at in range(rows.size):
            row = rows.items[at]
            for place in range(graph.starts[row], graph.starts[row + 1]):
                slot = 2 * users.claim(index_of(graph.terms[place]))
                self.users[slot] = row
                self.users[slot + 1] = place
        self.rows = rows

    def choose(self, given: list[int]) -> None:
        """The given variables are decisions, and all that can follow from them alone does."""
        graph = self.graph
        for variable in given:
            self._learn(variable)
        for item in range(len(graph.lower)):
            if not graph.is_open(item):
                self._learn(item)
        for at in range(self.rows.size):
            self._try(self.rows.items[at])
        self._spread()
        for item in range(len(graph.lower)):
            if self.first_rows[item] == NONE:
                self._learn(item)
        self._spread()
        path = Stack()
        depths = filled(len(graph.lower), NONE)
        for item in range(len(graph.lower)):
            if not self.is_known[item]:
                self._break_cycles(item, path, depths)

    def _learn(self, variable: i64) -> None:
        if not self.is_known[variable]:
            self.is_known[variable] = True
            self.learned.push(variable)

    def _spread(self) -> None:
        """In the order of learning, so that of two rows the shallower derives a variable."""
        done: i64 = 0
        while done < self.learned.size:
            variable = self.learned.items[done]
            done += 1
            self.settings.pace(1 + self.user_starts[variable + 1] - self.user_starts[variable])
            for slot in range(self.user_starts[variable], self.user_starts[variable + 1]):
                row = self.users[2 * slot]
                self.unknown_counts[row] -= 1
                self.unknown_places[row] -= self.users[2 * slot + 1]
                self._try(row)
        self.learned.clear()

    def _try(self, row: i64) -> None:
        place = self.unknown_places[row]
        if self.unknown_counts[row] == 1 and self.is_candidate[place]:
            variable = index_of(self.graph.terms[place])
            if not self.is_known[variable]:
                self.chosen.push_pair(row, place)
                self._learn(variable)

    def _break_cycles(self, root: i64, path: Stack, depths: vec[i64]) -> None:
        depths[root] = 0
        path.push(root)
        while path.size > 0:
            variable = path.items[path.size - 1]
            if self.is_known[variable]:
                depths[path.pop()] = NONE
                continue
            awaited = self._awaited_by(variable)
            if depths[awaited] == NONE:
                depths[awaited] = path.size
                path.push(awaited)
                continue
            best = awaited
            for depth in range(depths[awaited] + 1, path.size):
                if self._is_better_decision(path.items[depth], best):
                    best = path.items[depth]
            while path.items[path.size - 1] != best:
                depths[path.pop()] = NONE
            self._learn(best)
            self._spread()

    def _awaited_by(self, variable: i64) -> i64:
        """Another unknown variable of its first row, or itself if it stands there twice."""
        graph = self.graph
        row = self.first_rows[variable]
        while self.is_known[index_of(graph.terms[self.cursors[row]])]:
            self.cursors[row] += 1
        for place in range(self.cursors[row], graph.starts[row + 1]):
            other = index_of(graph.terms[place])
            if other != variable and not self.is_known[other]:
                return other
        return variable

    def _is_better_decision(self, variable: i64, rival: i64) -> bool:
        graph = self.graph
        if self.is_known[variable] or self.ranks[variable] != self.ranks[rival]:
            return not self.is_known[variable] and self.ranks[variable] < self.ranks[rival]
        width = graph.upper[variable] - graph.lower[variable]
        return width < graph.upper[rival] - graph.lower[rival]
