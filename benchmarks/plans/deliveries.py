"""A day's deliveries by vans and lorries, with windows, shifts, pairs, reloads and breaks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np

import unanim as cp
from unanim.benchmarks.prebuilt import presented
from unanim.models.base.checks import Integers, check_range
from unanim.models.base.instance import Built, Instance
from unanim.models.base.metrics import Reals

if TYPE_CHECKING:
    import pandas as pd

SHIFT, RELOAD = 540, 20
BREAK = {"break_time": 30, "break_window": (660, 840), "max_without_break": 360}
STEPS_PER_KM = 10
TOWNS = 8


@dataclass(frozen=True, eq=False)
class Orders(Instance):
    """Times are minutes since midnight, and costs are cents."""

    stops: "pd.DataFrame"
    """The first is the depot. `kg` comes from there, and `change` is that of a pair's stop."""
    pairs: list[tuple[int, int]]
    types: "pd.DataFrame"
    km: Reals
    minutes: Integers
    has_breaks: bool

    def build(self) -> Built:
        m, stops, types = cp.Model(), self.stops, self.types
        fleet = cp.Fleet(m, self.km, types, reloads=types.reloads, precision=1 / STEPS_PER_KM)
        fleet.carry(stops.change, types.kg, deliveries=stops.kg)
        fleet.pair(self.pairs)
        fleet.keep_times(
            stops.opens,
            stops.closes,
            travel=self.minutes,
            service=stops.service,
            max_duration=SHIFT,
            reload_time=RELOAD,
            **(BREAK if self.has_breaks else {}),  # type: ignore[arg-type]
        )
        m.minimize(fleet.cost(fixed=types.fixed, distance=types.per_km))
        return presented(m, "successor", "reload")


def make(
    stops: Annotated[int, "the number of stops, in eight towns"] = 200,
    breaks: Annotated[int, "1 if a day of over six hours needs a break, else 0"] = 1,
    seed: Annotated[int, "picks the places, windows and weights"] = 1,
) -> Orders:
    import pandas as pd

    check_range("stops", stops, 14, 5_000)
    check_range("breaks", breaks, 0, 1)
    check_range("seed", seed, 0)
    random, size = np.random.default_rng(seed), stops + 1
    towns = random.uniform(-30, 30, (TOWNS, 2))
    around = towns[random.integers(TOWNS, size=stops)] + random.normal(0, 5, (stops, 2))
    table = pd.DataFrame(np.vstack([[0, 0], around]), columns=["x", "y"])
    table["opens"] = random.choice([480, 540, 600, 720, 780, 840], size)
    table["closes"] = table.opens + random.choice([120, 180, 240], size)
    table.loc[random.random(size) < 0.3, ["opens", "closes"]] = 480, 1020
    table["kg"], table["service"] = random.integers(20, 220, size), random.integers(5, 13, size)
    table.loc[0, ["opens", "closes", "kg", "service"]] = 360, 1200, 0, 0
    table["change"] = 0
    pairs = [(2 * pair + 1, 2 * pair + 2) for pair in range(stops // 20)]
    for pickup, delivery in pairs:
        weight, columns = table.kg[pickup], ["opens", "closes", "kg", "change"]
        table.loc[pickup, columns] = 480, 780, 0, weight
        table.loc[delivery, columns] = 540, 1020, 0, -weight
    types = pd.DataFrame(
        [(stops // 14, 900, 9000, 40, 1), (stops // 30, 2600, 16000, 90, 0)],
        ["van", "lorry"],
        ["count", "kg", "fixed", "per_km", "reloads"],
    )
    x, y = table.x.to_numpy(), table.y.to_numpy()
    km = np.hypot(x[:, None] - x, y[:, None] - y) * 1.3
    return Orders(table, pairs, types, km, np.ceil(km / 45 * 60).astype(np.int64), breaks == 1)
