"""A call centre's week of shifts, which follows the half-hourly demand in several languages."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

import unanim as cp
from unanim.benchmarks.prebuilt import presented
from unanim.models.base.checks import Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance

# Times are in half hours from the opening of the lines.
DAY, OPEN, REST = 48, 28, 24
LENGTHS = (8, 12, 16)
LUNCH = 8
"""A longer shift has a break so long after its start."""
MOST_DAYS = 5
STEADY = 2
"""How far starts on consecutive days may differ at no cost."""
SHORT_COST, IDLE_COST, UNSTEADY_COST = 10, 1, 3


@dataclass(frozen=True, eq=False)
class CallCentre(Instance):
    need: Integers
    """Agents on the phones, by language, day and half hour. All speak the first language."""
    speaks: NDArray[np.bool_]
    """By language and agent."""
    least: Integers
    most: Integers
    """Each agent's paid time in all."""
    earliest: Integers
    latest: Integers
    """When each agent can start, and must have finished."""
    away: NDArray[np.bool_]
    """By agent and day."""

    def build(self) -> Built:
        m = cp.Model()
        start = m.int_vars(0, OPEN - min(LENGTHS), self.away.shape, name="start")
        length = m.int_vars(0, max(LENGTHS), self.away.shape, name="length")
        end, works = start + length, length > 0
        m.add([cp.member(cell, [0, *LENGTHS]) for cell in length.flat], name="shift lengths")
        m.add(works | (start == 0), name="day off")
        m.add(length[self.away] == 0, name="away")
        m.add(~works | (start >= self.earliest[:, None]), name="earliest start")
        m.add(end <= self.latest[:, None], name="latest finish")
        paid = length.sum(axis=1)
        m.add(paid >= self.least, paid <= self.most, name="contract")
        m.add(works.sum(axis=1) <= MOST_DAYS, name="days a week")
        both = works[:, :-1] & works[:, 1:]
        m.add(~both | (DAY + start[:, 1:] - end[:, :-1] >= REST), name="12 h rest")

        now, begins = np.arange(OPEN), start[:, :, None]
        on_phones = (begins <= now) & (end[:, :, None] > now) & (begins + LUNCH != now)
        for speakers, need in zip(self.speaks, self.need, strict=True):
            m.prefer(on_phones[speakers].sum(axis=0) >= need, SHORT_COST, per="unit", name="cover")
        m.prefer(on_phones.sum(axis=0) <= self.need[0], IDLE_COST, per="unit", name="idle")
        steady = abs(start[:, 1:] - start[:, :-1]) <= STEADY
        m.prefer(~both | steady, UNSTEADY_COST, name="steady starts")
        return presented(m)


def make(
    agents: Annotated[int, "the number of agents"] = 80,
    days: Annotated[int, "the number of days, from a Monday"] = 7,
    seed: Annotated[int, "picks the contracts, languages and demand"] = 1,
) -> CallCentre:
    check_range("agents", agents, 2, 2_000)
    check_range("days", days, 2, 7)
    random = seeded(seed)
    shares = np.array([1, 0.3, 0.15])
    speaks = np.array([random.permutation(agents) < share * agents for share in shares])
    most = random.choice([16, 16, 12, 8], agents) * min(days - 1, MOST_DAYS)
    away = np.zeros((agents, days), dtype=bool)
    away[np.arange(agents), random.randint(days, size=agents)] = random.rand(agents) < 0.5

    now = np.arange(OPEN)
    peaks = 0.4 + np.exp(-(((now - 6) / 4) ** 2)) + 0.8 * np.exp(-(((now - 17) / 5) ** 2))
    calls = np.outer([1.2, 1.05, 1, 1, 0.95, 0.6, 0.45][:days], peaks)
    # The lines need nearly all that the contracts allow, and two thirds of each language's share.
    agents_needed = calls / calls.sum() * 0.9 * most.sum()
    need = np.array([1, *shares[1:] * 2 / 3])[:, None, None] * agents_needed
    return CallCentre(
        np.rint(need * random.uniform(0.9, 1.1, need.shape)).astype(np.int64),
        speaks,
        least=np.maximum(most - 8, 0),
        most=most,
        earliest=random.choice([0, 0, 0, 4, 8], agents),
        latest=random.choice([OPEN, OPEN, OPEN - 4], agents),
        away=away,
    )
