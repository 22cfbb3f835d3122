"""Serial schedule generation (Kelley 1963), and justification (Valls, Ballestín and Quintanilla
2005).
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.network.graph import NEVER, Direction, reverse
from unanim.native.specialists.scheduling.population.modes import Modes
from unanim.native.support.bits import WORD, bit, highest_bit
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import indices

MAX_WORDS: Final = 1 << 22
KEY_SCALE: Final = 16
"""Keys are finer than times, so that ties can be broken without passing other tasks."""
CHECKPOINT_WORK: Final = 1 << 21


@final
class Packing:
    """Resources as bit fields of a few words, so that one subtraction tests them all.

    A field holds what is free, under a guard bit that a demand too great would borrow.
    """

    def __init__(self, modes: Modes) -> None:
        network = modes.network
        self.free = vec[i64]()
        self.guards = vec[i64]()
        places: list[int] = []
        taken: i64 = WORD
        for capacity in network.capacities:
            width = highest_bit(capacity) + 2
            if taken + width > WORD:
                self.free = append(self.free, 0)
                self.guards = append(self.guards, 0)
                taken = 0
            last = len(self.free) - 1
            places.append(last * WORD + taken)
            self.guards[last] |= bit(taken + width - 1)
            self.free[last] |= bit(taken + width - 1) | (i64(capacity) << taken)
            taken += width
        self.words = len(self.free)
        self.is_usable = self.words * len(modes.all) <= MAX_WORDS
        """False if it is too large, or some mode's tasks together exceed a capacity."""
        self.demands = filled(self.words * len(modes.all) if self.is_usable else i64(0), 0)
        for mode in range(len(modes.all)):
            for resource, demand in modes.all[mode].uses:
                word: i64 = places[resource] // WORD
                shift: i64 = places[resource] % WORD
                if self.is_usable and demand <= network.capacities[resource]:
                    self.demands[mode * self.words + word] += i64(demand) << shift
                    left = self.free[word] - self.demands[mode * self.words + word]
                    self.is_usable = left & self.guards[word] == self.guards[word]
                else:
                    self.is_usable = False


@final
class SerialScheduler:
    """Places the nodes one by one, each as early as its arcs and resources allow.

    On a machine with set-up times, a task goes after those placed before it.
    """

    def __init__(self, modes: Modes, packing: Packing, settings: Settings) -> None:
        network = self.network = modes.network
        self.modes = modes
        self.lasts = filled(len(network.capacities), 0)
        self.settings = settings
        self.packing = packing
        self.work: i64 = 0
        self.next_checkpoint: i64 = CHECKPOINT_WORK
        self.keys = filled(network.size, 0)
        self.order = indices(network.size)
        self.starts = filled(network.size, 0)
        self.late_starts = filled(network.size, 0)
        """Those of the last backward pass."""
        self.mirrored_releases = filled(network.size, 0)
        self.pinned = vec[i64]([node for node in self.order if network.pinned[node]])
        # Segment `k` lasts from `times[k]` to `times[k + 1]`; `free` has its words.
        self.times = filled(2 * network.size + 2, 0)
        self.free = filled((2 * network.size + 2) * packing.words, 0)
        self.segments: i64 = 0

    def schedule(self) -> None:
        """Set `starts`, taking the nodes in the order of `keys`. Deadlines may be missed."""
        self._pass(self.network.forward, self.network.releases)

    def justify(self) -> None:
        """Move everything as late as possible, and back, which often closes gaps."""
        if self.modes.has_setups:
            return
        network = self.network
        releases = self.mirrored_releases
        for node in range(network.size):
            releases[node] = network.backward.releases[node]
        goal = network.goal
        if goal != NONE:
            releases[goal] = max(releases[goal], -self.starts[goal] - network.durations[goal])
        self._turn_round()
        self._pass(network.backward, releases)
        for node in range(network.size if self.modes.is_coupled else i64(0)):
            self.late_starts[node] = -self.starts[node] - network.durations[node]
        self._turn_round()
        self.schedule()

    def _turn_round(self) -> None:
        durations = self.network.durations
        for node in range(len(durations)):
            self.keys[node] = -KEY_SCALE * (self.starts[node] + durations[node])
        reverse(self.order)

    def _pass(self, direction: Direction, releases: vec[i64]) -> None:
        for node in self.pinned:
            self.keys[node] = NEVER
        self.work += direction.sort(self.order, self.keys)
        self.segments = 1
        self.times[0] = NEVER
        self.times[1] = -NEVER
        for word in range(self.packing.words):
            self.free[word] = self.packing.free[word]
        firsts = direction.firsts
        sources = direction.sources
        lags = direction.lags
        durations = direction.durations
        starts = self.starts
        current = self.modes.current
        has_setups = self.modes.has_setups
        for machine in range(len(self.lasts) if has_setups else i64(0)):
            self.lasts[machine] = NONE
        self.work += 16 * len(starts) + len(sources)
        for node in self.order:
            start = releases[node]
            for arc in range(firsts[node], firsts[node + 1]):
                source = sources[arc]
                start = max(start, starts[source] + durations[source] + lags[arc])
            if has_setups:
                start = max(start, self._join_machine(node))
            if durations[node] > 0:
                start = self._place(current[node], start, durations[node])
            starts[node] = start
            if self.work > self.next_checkpoint:
                self.next_checkpoint = self.work + CHECKPOINT_WORK
                self.settings.checkpoint()

    def _join_machine(self, node: i64) -> i64:
        """The time at which its machine is set up for it."""
        modes = self.modes
        if modes.node_columns[node] == 0 or self.network.pinned[node]:
            return NEVER
        machine = modes.machines[modes.current[node]]
        last = self.lasts[machine]
        self.lasts[machine] = node
        if last == NONE:
            return NEVER
        setup = modes.setups[modes.node_rows[last] + modes.node_columns[node]]
        return self.starts[last] + self.network.durations[last] + setup

    def _place(self, mode: i64, start: i64, duration: i64) -> i64:
        times = self.times
        first = self.segments - 1
        while times[first] > start:
            first -= 1
        self.work += 2 * (self.segments - first)
        end = first
        while times[end] < start + duration:
            end += 1
            if not self._fits(mode, end - 1):
                first = end
                start = times[end]
        if times[end] > start + duration:
            self._split(end - 1, start + duration)
        if times[first] < start:
            self._split(first, start)
            first += 1
            end += 1
        free = self.free
        words = self.packing.words
        for word in range(words):
            demand = self.packing.demands[mode * words + word]
            for segment in range(first, end):
                free[segment * words + word] -= demand
        return start

    def _fits(self, mode: i64, segment: i64) -> bool:
        packing = self.packing
        words = packing.words
        for word in range(words):
            left = self.free[segment * words + word] - packing.demands[mode * words + word]
            if ~left & packing.guards[word] != 0:
                return False
        return True

    def _split(self, segment: i64, time: i64) -> None:
        times = self.times
        free = self.free
        words = self.packing.words
        for later in range(self.segments, segment, -1):
            times[later + 1] = times[later]
        times[segment + 1] = time
        for place in range(self.segments * words - 1, segment * words - 1, -1):
            free[place + words] = free[place]
        self.work += (self.segments - segment) * words
        self.segments += 1
