"""The ways in which each node can be done, and the one that it has now."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.network.graph import NEVER
from unanim.native.specialists.scheduling.network.temporal import TemporalNetwork
from unanim.native.support.buffers import filled, padded, padded_lists
from unanim.native.support.randomness import Random


@final
class Mode:
    def __init__(self, duration: i64) -> None:
        self.duration = duration
        self.release: i64 = NEVER
        self.deadline: i64 = -NEVER
        """The latest end."""
        self.uses: list[tuple[int, int]] = []
        """Pairs of a resource and a demand."""
        self.machine: i64 = NONE
        """One of those resources that takes a task at a time."""
        self.is_absent = False


@final
class Modes:
    """Modes are numbered node by node. Choosing one changes the network's duration and release.

    The node past the last, which stands for no node, has a mode with no set-ups.
    """

    def __init__(self, network: TemporalNetwork, options: list[list[Mode]]) -> None:
        self.network = network
        self.all: list[Mode] = []
        self.firsts = vec[i64]([0])
        self.nodes = vec[i64]()
        self.choosers = vec[i64]()
        """The nodes that have more than one mode."""
        self.releases = vec[i64]()
        self.is_shop = True
        """Whether each mode holds one machine at most, and nothing else."""
        for node in range(network.size):
            self.all += options[node]
            self.firsts = append(self.firsts, len(self.all))
            if len(options[node]) > 1:
                self.choosers = append(self.choosers, node)
            for mode in options[node]:
                self.nodes = append(self.nodes, node)
                self.releases = append(self.releases, max(mode.release, network.releases[node]))
                if len(mode.uses) > (0 if mode.machine == NONE else 1):
                    self.is_shop = False
        count = len(self.all)
        self.durations = vec[i64]([mode.duration for mode in self.all])
        self.deadlines = vec[i64]([mode.deadline for mode in self.all])
        self.machines = vec[i64]([mode.machine for mode in self.all])
        self.absences = vec[bool]([mode.is_absent for mode in self.all])
        self.current = self.firsts[: network.size]

        self.has_setups = False
        self.setups = vec[i64]([0])
        """Between two modes of a machine, at the row of the first plus the column of the second."""
        self.rows = filled(count, 0)
        self.columns = filled(count, 0)
        self.node_rows = filled(network.size + 1, 0)
        self.node_columns = filled(network.size + 1, 0)

        self.is_coupled = False
        self.violation: i64 = 0
        """The excess over all budgets, plus the number of clashes."""
        self.excesses = vec[i64]()
        self.spending = vec[vec[i64]]()
        """For a mode, a budget and an amount in turn."""
        self.clashes = vec[vec[i64]]()

    def add_setups(self, members: list[int], times: vec[i64]) -> None:
        """Row 0 and column 0 hold zeros, for every mode that has no set-ups."""
        size: i64 = len(members)
        if not self.has_setups:
            self.setups = padded(self.setups, len(self.all) + 1, 0)
            self.has_setups = True
        setups = self.setups
        for first in range(size):
            self.rows[members[first]] = len(setups)
            self.columns[members[first]] = first + 1
            setups = append(setups, 0)
            for second in range(size):
                setups = append(setups, times[first * size + second])
        self.setups = setups

    def add_budget(self, amounts: dict[int, int], limit: i64) -> None:
        self._couple()
        excess = -limit
        for mode, amount in amounts.items():
            self.spending[mode] = append(append(self.spending[mode], len(self.excesses)), amount)
            if self.current[self.nodes[mode]] == mode:
                excess += amount
        self.excesses = append(self.excesses, excess)

    def add_clashes(self, mode: i64, rivals: list[int]) -> None:
        """Each clash must be given from both sides."""
        self._couple()
        self.clashes[mode] = vec[i64](rivals)

    def _couple(self) -> None:
        self.is_coupled = True
        self.spending = padded_lists(self.spending, len(self.all))
        self.clashes = padded_lists(self.clashes, len(self.all))

    def recount(self) -> None:
        """Call this once everything has been added."""
        clashes: i64 = 0
        for node in range(self.network.size):
            self._apply(node, self.current[node])
            if self.is_coupled:
                clashes += self._clashes_of(self.current[node])
        self.violation = clashes >> 1
        for excess in self.excesses:
            self.violation += max(excess, 0)

    def choose(self, mode: i64) -> None:
        node = self.nodes[mode]
        old = self.current[node]
        if old == mode:
            return
        if self.is_coupled:
            self.violation += self._clashes_of(mode) - self._clashes_of(old)
            self._spend(old, -1)
            self._spend(mode, 1)
        self._apply(node, mode)

    def _apply(self, node: i64, mode: i64) -> None:
        self.current[node] = mode
        self.network.durations[node] = self.durations[mode]
        self.network.releases[node] = self.releases[mode]
        self.node_rows[node] = self.rows[mode]
        self.node_columns[node] = self.columns[mode]

    def _clashes_of(self, mode: i64) -> i64:
        count: i64 = 0
        for rival in self.clashes[mode]:
            if self.current[self.nodes[rival]] == rival:
                count += 1
        return count

    def _spend(self, mode: i64, sign: i64) -> None:
        spending = self.spending[mode]
        for place in range(0, len(spending), 2):
            old = self.excesses[spending[place]]
            new = self.excesses[spending[place]] = old + sign * spending[place + 1]
            self.violation += max(new, 0) - max(old, 0)

    def allows(self, mode: i64) -> bool:
        """Whether choosing it would not add to the violation."""
        if not self.is_coupled:
            return True
        old = self.current[self.nodes[mode]]
        violation = self.violation
        self.choose(mode)
        is_allowed = self.violation <= violation
        self.choose(old)
        return is_allowed

    def restore(self, chosen: vec[i64]) -> None:
        for node in self.choosers:
            self.choose(chosen[node])

    def snapshot(self) -> vec[i64]:
        return self.current[:] if len(self.choosers) > 0 else self.current

    def mutate(self, random: Random) -> None:
        """Give a random node another mode, and change those that then clash with it."""
        mode = self.any_other(random)
        self.choose(mode)
        if self.is_coupled:
            for rival in self.clashes[mode]:
                if self.current[self.nodes[rival]] == rival:
                    self._make_way(self.nodes[rival], mode, random)

    def any_other(self, random: Random) -> i64:
        """A mode that is not current."""
        node = self.choosers[random.below(len(self.choosers))]
        first = self.firsts[node]
        count = self.firsts[node + 1] - first
        return first + (self.current[node] - first + 1 + random.below(count - 1)) % count

    def _make_way(self, node: i64, kept: i64, random: Random) -> None:
        first = self.firsts[node]
        count = self.firsts[node + 1] - first
        shift = random.below(count)
        for step in range(count):
            mode = first + (shift + step) % count
            if kept not in self.clashes[mode]:
                self.choose(mode)
                return


def only_modes(network: TemporalNetwork) -> Modes:
    """One mode for each node, which holds what the network's tasks do."""
    modes = [Mode(duration) for duration in network.durations]
    for resource in range(len(network.uses)):
        for use in network.uses[resource]:
            modes[use.node].uses.append((resource, int(use.demand)))
            if resource in network.machines:
                modes[use.node].machine = resource
    return Modes(network, [[mode] for mode in modes])
