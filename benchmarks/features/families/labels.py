"""Building the same roster with labelled arrays and without."""

from typing import Any

import numpy as np

import unanim as cp
from unanim.benchmarks.features.feature import Family, Trial, expect

FEATURES = Family()
DAYS = 365
SHIFTS = ["early", "day", "late", "night"]


def _tables(t: Trial) -> tuple[Any, Any, Any]:
    """Each nurse's most shifts, each day and shift's need, and each nurse and day's cost."""
    need = t.random.randint(t.size // 10, t.size // 7 + 1, (DAYS, len(SHIFTS)))
    return t.random.randint(180, 240, t.size), need, t.random.randint(1, 9, (t.size, DAYS))


@FEATURES.add("roster without labels", 200, "nurses")
def _unlabelled(t: Trial) -> None:
    most, need, costs = _tables(t)
    with t.timed():
        m = cp.Model()
        work = m.bool_vars((t.size, DAYS, len(SHIFTS)), "work")
        on = work.sum(2)
        m.add(on <= 1, work.sum(0) >= need, on.sum(1) <= most)
        m.add(work[:, :-1, 3] + work[:, 1:, 0] <= 1)
        m.add(np.lib.stride_tricks.sliding_window_view(on, 6, 1).sum(2) <= 5)
        m.minimize((on * costs).sum())
    expect(len(m.constraints), 5)


@FEATURES.add("roster with labels", 200, "nurses")
def _labelled(t: Trial) -> None:
    import pandas as pd

    nurses, days = [f"N{n}" for n in range(t.size)], pd.date_range("2025-01-01", periods=DAYS)
    tables = _tables(t)
    # Shuffled, so that there is something to align.
    most = pd.Series(tables[0], nurses).sample(frac=1, random_state=t.random)
    need = pd.DataFrame(tables[1], days, SHIFTS).sample(frac=1, random_state=t.random)
    costs = pd.DataFrame(tables[2], nurses, days).sample(frac=1, random_state=t.random)
    with t.timed():
        m = cp.Model()
        work = m.bool_vars({"nurse": nurses, "day": days, "shift": SHIFTS}, "work")
        on = work.sum("shift")
        m.add(on <= 1, work.sum("nurse") >= need, on.sum("day") <= most)
        m.add(work.sel(shift="night").shift("day") + work.sel(shift="early") <= 1)
        m.add(on.windows("day", 6).sum() <= 5)
        m.minimize((on * costs).sum())
    expect(len(m.constraints), 5)
