"""The temperature of simulated annealing, whatever the scale of the costs."""

import math
from typing import Final, final

from unanim.native.support.randomness import Random

ADAPTATION: Final = 0.3
"""How fast the temperature follows the wanted share of accepted rises."""


@final
class Thermostat:
    """The share of the rises in cost that a round accepts falls from a first rate to a last."""

    def __init__(self, random: Random, first_rate: float, last_rate: float) -> None:
        self.random = random
        self.first_rate = first_rate
        self.last_rate = last_rate
        self.rate = first_rate
        self.temperature = 0.0

    def cool(self, part: float) -> None:
        """So much of the round is over."""
        self.rate = self.first_rate * math.pow(self.last_rate / self.first_rate, part)

    def allowance(self, usual_rise: float) -> float:
        """The greatest rise that the next move may bring."""
        self.temperature = max(self.temperature or 0.05 * usual_rise, 1e-3 * usual_rise)
        return -self.temperature * math.log(1.0 - self.random.fraction())

    def note_rise(self, is_accepted: bool) -> None:
        self.temperature *= math.exp(ADAPTATION * (self.rate - float(is_accepted)))

    def accepts(self, rise: float) -> bool:
        if rise <= 0.0:
            return True
        is_accepted = rise < self.allowance(0.0 if self.temperature > 0.0 else rise)
        self.note_rise(is_accepted)
        return is_accepted
