"""Chooses modes under budgets, so that they take as little time and capacity as they can."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.population.modes import Modes
from unanim.native.support.buffers import filled, floats
from unanim.native.support.randomness import Random

SAMPLES: Final = 12
"""The modes that compete for one change; trying all would make the children alike."""
STEPS_PER_NODE: Final = 6
LEAST_HASTE: Final = 0.01
"""At 1 a step of delay weighs as much as one of all resources, which suits loose capacities."""


@final
class Economy:
    """A mode's *burden* is its priced energy, plus the time that its node cannot spare."""

    def __init__(self, modes: Modes, random: Random) -> None:
        self.modes = modes
        self.random = random
        self.prices = [1.0] * len(modes.network.capacities)
        self.energies = floats(len(modes.all), 0.0)
        self.haste = 0.0
        """The burden of a step of time."""
        self.spans = filled(modes.network.size, 0)
        """How long each node may last without a burden."""
        self.scales = filled(len(modes.excesses), 1)
        """By budget, the greatest amount of one mode."""
        for spending in modes.spending:
            for at in range(0, len(spending), 2):
                self.scales[spending[at]] = max(self.scales[spending[at]], abs(spending[at + 1]))
        self.margins = filled(len(modes.excesses), 0)
        self.work: i64 = 0

    def start_afresh(self) -> None:
        """Raise the prices of the resources that were busiest, and take the lightest modes."""
        modes = self.modes
        capacities = modes.network.capacities
        loads = [0.0] * len(capacities)
        for mode in modes.current:
            for resource, demand in modes.all[mode].uses:
                loads[resource] += demand * float(modes.durations[mode]) / capacities[resource]
        prices = [price * (load + 1.0) for price, load in zip(self.prices, loads, strict=True)]
        self.prices = [max(price / sum(prices), 0.1 / len(prices)) for price in prices]
        for mode in range(len(modes.all)):
            uses = modes.all[mode].uses
            rate = sum([self.prices[used] * need / capacities[used] for used, need in uses], 0.0)
            self.energies[mode] = rate * float(modes.durations[mode])
        self.work += 60 * len(modes.all)
        self.follow(filled(len(self.spans), 0))
        for node in modes.choosers:
            for mode in range(modes.firsts[node], modes.firsts[node + 1]):
                if self._rise(mode) < 0.0:
                    modes.choose(mode)

    def follow(self, spans: vec[i64]) -> None:
        """The nodes have so much time. What a step more weighs is drawn anew."""
        self.spans = spans
        self.haste = LEAST_HASTE ** self.random.fraction()

    def _burden(self, mode: i64) -> float:
        late = self.modes.durations[mode] - self.spans[self.modes.nodes[mode]]
        return self.energies[mode] + self.haste * float(max(late, 0))

    def _rise(self, mode: i64) -> float:
        modes = self.modes
        return self._burden(mode) - self._burden(modes.current[modes.nodes[mode]])

    def lighten(self) -> None:
        """Give one node a lighter mode, whatever it spends."""
        best: i64 = NONE
        for _sample in range(1 + self.random.below(SAMPLES)):
            mode = self.modes.any_other(self.random)
            self.work += 12
            if best == NONE or self._rise(mode) < self._rise(best):
                best = mode
        self.modes.choose(best)

    def repair(self) -> None:
        """Make the changes that add the least burden for the excess that they remove.

        Random margins below the limits give each budget a price, and so allow trades among them.
        """
        modes = self.modes
        for _step in range(STEPS_PER_NODE * len(modes.choosers)):
            if modes.violation == 0:
                return
            for budget in range(len(self.margins)):
                self.margins[budget] = self.random.below(self.scales[budget])
            strain = self._strain()
            best: i64 = NONE
            least = 0.0
            for _sample in range(SAMPLES):
                mode = modes.any_other(self.random)
                old = modes.current[modes.nodes[mode]]
                rise = self._rise(mode)
                modes.choose(mode)
                relief = strain - self._strain()
                modes.choose(old)
                self.work += 30 + 8 * len(self.margins)
                if relief > 0.0 and (best == NONE or rise < least * relief):
                    best = mode
                    least = rise / relief
            if best != NONE:
                modes.choose(best)

    def _strain(self) -> float:
        """The number of clashes, and the squared excesses over the margins."""
        modes = self.modes
        clashes = modes.violation
        strain = 0.0
        for budget in range(len(self.margins)):
            excess = modes.excesses[budget]
            clashes -= max(excess, 0)
            part = float(max(excess + self.margins[budget], 0)) / float(self.scales[budget])
            strain += part * part
        return strain + float(clashes)
