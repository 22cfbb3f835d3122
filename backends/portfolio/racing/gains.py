"""Divides the time between HiGHS and the other members, by how fast each has closed the gap."""

import math
from collections import defaultdict
from time import monotonic

from unanim.backends.portfolio.racing.standing import Standing, Update

MOST_SHARE = 2 / 3
"""Of a lone core. A member that is just behind shows no gains, and may still finish first."""
TRIAL_SECONDS = 1.0, 3.0
"""HiGHS shows little before its root is done. It runs for between these before it is judged."""
TRIAL_PART = 0.15
"""Of the time limit."""
TRIAL_RATE = 0.1
"""What HiGHS is assumed to gain during its trial. Native gains more when its proof is near."""
LEAST_TRIAL_SHARE = 1 / 3
RAMP_SECONDS = 4.0
"""The least share of a lone core rises from 0 in this time. While native narrows the gap, it mostly
ends a short run before HiGHS has finished its root."""
IDLE_RATE = 0.02
"""Is added to each solver's, so that native, CP-SAT and HiGHS share alike when none gains."""
MOST_GAIN = 1.0
"""Of one update. A first solution counts for as much."""


class Gains:
    """A gain is the logarithm of the factor by which an update narrows the gap.

    Gains and seconds fade as the run goes on: those of its first half count a quarter at its end.
    """

    def __init__(self, has_trial: bool, time_limit: float) -> None:
        least, most = TRIAL_SECONDS
        self._trial = min(max(TRIAL_PART * time_limit, least), most) if has_trial else 0.0
        """The seconds that are left of it."""
        self._started = self._last_look = monotonic()
        self._gains: dict[bool, float] = defaultdict(float)
        """Those of HiGHS under True, and of all others under False. So too the seconds."""
        self._seconds = {True: 0.1, False: 0.1}

    def note(self, update: Update, standing: Standing, is_highs: bool) -> None:
        """Before the update is entered."""
        cost = min(standing.cost, update.solution.cost if update.solution else math.inf)
        before, after = standing.cost - standing.bound, cost - max(standing.bound, update.bound)
        if 0 < after < before:
            self._gains[is_highs] += min(math.log(before / after), MOST_GAIN)

    def share(self, cores: int, is_running: bool) -> float:
        """The part of one core that HiGHS should have from now on."""
        now = monotonic()
        kept = ((self._last_look - self._started + 1) / (now - self._started + 1)) ** 2
        for side in (True, False):
            self._gains[side] *= kept
            self._seconds[side] *= kept
        self._seconds[True] += (now - self._last_look) * is_running
        self._seconds[False] += (now - self._last_look) * (cores - is_running)
        self._trial -= (now - self._last_look) * is_running
        self._last_look = now
        own = IDLE_RATE + self._rate(True) + TRIAL_RATE * (self._trial > 0)
        share = own / (own + 2 * IDLE_RATE + self._rate(False))
        if self._trial > 0:
            ramp = min((now - self._started) / RAMP_SECONDS, 1.0) if cores == 1 else 1.0
            share = max(share, ramp * LEAST_TRIAL_SHARE)
        return min(cores * share, 1.0 if cores > 1 else MOST_SHARE)

    def _rate(self, side: bool) -> float:
        """Its gain if it had had all of the recent time."""
        return self._gains[side] * sum(self._seconds.values()) / self._seconds[side]
