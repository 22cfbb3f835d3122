"""Constraint-based local search (Van Hentenryck and Michel 2005), which raises the weights of
broken rows to leave a local minimum (Morris 1993).
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.repair.assignment import Assignment
from unanim.native.specialists.repair.blame import Blame
from unanim.native.specialists.repair.network import Network
from unanim.native.support.buffers import filled, floats
from unanim.native.support.randomness import Random

AS_WISHED: Final = 0
AT_RANDOM: Final = 1
SWAP: Final = 2
CHAIN: Final = 3
MOVES: Final = 4

LONGEST_CHAIN: Final = 4
PEERS_TRIED: Final = 8
TOLERANCE: Final = 1e-9
MEMORY: Final = 0.999
LEAST_CHANCE: Final = 0.05


@final
class Repair:
    """Takes any move that does no harm. Kinds of move get work as they bring gains."""

    def __init__(self, network: Network, values: vec[i64], random: Random, patience: i64) -> None:
        self.network = network
        self.assignment = Assignment(network, values)
        self.blame = Blame(self.assignment, random)
        self.random = random
        self.patience = patience
        """How many moves without a gain make a local minimum."""
        self.failures: i64 = 0
        self.fewest_broken = self.assignment.broken.size
        self.gains = floats(MOVES, 1.0)
        self.efforts = floats(MOVES, 1000.0)
        self.peers = vec[vec[i64]]()
        """The variables that search moves, by their bounds."""
        self.peers_of = filled(len(values), NONE)
        classes: dict[tuple[int, int], int] = {}
        for variable in range(len(values)):
            if network.may_follow(variable):
                bounds = (int(network.lower[variable]), int(network.upper[variable]))
                number: i64 = classes.setdefault(bounds, len(classes))
                if number == len(self.peers):
                    self.peers = append(self.peers, vec[i64]())
                self.peers[number] = append(self.peers[number], variable)
                self.peers_of[variable] = number

    def demand_below(self, objective: i64) -> None:
        self.network.rows[self.network.objective].most = objective - 1
        self.assignment.remeasure(self.network.objective)

    def run(self, end: i64) -> bool:
        """Search until that much work is done; True as soon as no row is broken."""
        assignment = self.assignment
        broken = assignment.broken
        while broken.size > 0 and assignment.work < end:
            before = assignment.work
            assignment.work += 40
            kind = self._draw_kind()
            number = broken.items[self.random.below(broken.size)]
            rise = self._move(kind) if self.blame.trace(number, NONE) else 1.0
            if rise > TOLERANCE:
                assignment.undo()
            else:
                assignment.keep()
            has_gained = rise < -TOLERANCE
            self.gains[kind] = MEMORY * self.gains[kind] + (1.0 if has_gained else 0.0)
            self.efforts[kind] = MEMORY * self.efforts[kind] + float(assignment.work - before)
            self.failures = 0 if has_gained else self.failures + 1
            self.fewest_broken = min(self.fewest_broken, broken.size)
            if self.failures > self.patience + broken.size:
                self._raise_weights()
        return broken.size == 0

    def _draw_kind(self) -> i64:
        if self.random.fraction() < MOVES * LEAST_CHANCE:
            return self.random.below(MOVES)
        total = 0.0
        for kind in range(MOVES):
            total += self.gains[kind] / self.efforts[kind]
        ticket = self.random.fraction() * total
        for kind in range(MOVES - 1):
            ticket -= self.gains[kind] / self.efforts[kind]
            if ticket < 0:
                return kind
        return MOVES - 1

    def _move(self, kind: i64) -> float:
        assignment = self.assignment
        blame = self.blame
        variable = blame.variable
        value = blame.any_value() if kind == AT_RANDOM else blame.wished_value()
        if kind == SWAP:
            peer = self._peer(variable, value)
            value = assignment.values[peer]
            assignment.assign(peer, assignment.values[variable])
        assignment.assign(variable, value)
        rise = assignment.settle()
        for _link in range(1, LONGEST_CHAIN if kind == CHAIN else 1):
            number = self._worsened_row() if rise > TOLERANCE else i64(NONE)
            if number == NONE or not blame.trace(number, variable):
                break
            variable = blame.variable
            assignment.assign(variable, blame.wished_value())
            rise = assignment.settle()
        return rise

    def _peer(self, variable: i64, value: i64) -> i64:
        """A like variable with another value: the wished one, if that is soon found."""
        values = self.assignment.values
        peers = self.peers[self.peers_of[variable]]
        found = variable
        for _attempt in range(PEERS_TRIED):
            peer = peers[self.random.below(len(peers))]
            if values[peer] == value:
                return peer
            if values[peer] != values[variable]:
                found = peer
        return found

    def _worsened_row(self) -> i64:
        """One that the move has harmed, drawn by how much."""
        assignment = self.assignment
        touched = assignment.touched
        found: i64 = NONE
        total = 0.0
        for place in range(0, touched.size, 3):
            number = touched.items[place]
            change = assignment.violation(number) - assignment.violations[number]
            if change > 0:
                harm = assignment.weights[number] * float(change)
                total += harm
                if self.random.fraction() * total <= harm:
                    found = number
        assignment.work += touched.size
        return found

    def _raise_weights(self) -> None:
        assignment = self.assignment
        self.failures = 0
        for place in range(assignment.broken.size):
            number = assignment.broken.items[place]
            assignment.weights[number] += self.network.rows[number].unit
        assignment.work += 4 * assignment.broken.size
