"""A hospital ward's roster, with skills, rest rules, contracts, wishes and fairness."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

import unanim as cp
from unanim.benchmarks.prebuilt import presented
from unanim.models.base.checks import check_range
from unanim.models.base.instance import Built, Instance

SHIFTS = pd.DataFrame(
    {"begins": [7, 13.5, 21, 7], "hours": [7.5, 8, 10.25, 11.5]},
    pd.Index(["early", "late", "night", "long"], name="shift"),
)
SKILLED_SHIFTS = ["early", "late", "night"]
TOO_CLOSE = [
    (first, second)
    for first, (begins, hours) in zip(SHIFTS.index, SHIFTS.to_numpy(), strict=True)
    for second in SHIFTS.index
    if 24 + SHIFTS["begins"][second] - begins - hours < 11
]
"""Shifts on consecutive days with under 11 hours between them."""
HOURS_OVER, HOURS_UNDER = 8, 24
WEEKEND_COST, LONE_SHIFT_COST, UNFAIRNESS_COST = 4, 2, 20


@dataclass(frozen=True, eq=False)
class Ward(Instance):
    days: pd.DatetimeIndex
    """Whole weeks, from a Monday."""
    staff: pd.DataFrame
    """By nurse: whether `senior`, trained for the `icu` or open to `nights`; `target` hours."""
    need: pd.DataFrame
    """By shift and day."""
    leave: pd.DataFrame
    wishes: pd.DataFrame
    seniors_per_shift: int
    icu_per_shift: int
    most_weekends: int

    def build(self) -> Built:
        staff = self.staff
        m = cp.Model()
        work = m.bool_vars({"nurse": staff.index, "day": self.days, "shift": SHIFTS.index}, "work")
        on, night = work.sum("shift"), work.sel(shift="night")
        hours = (work * SHIFTS["hours"]).sum("shift")
        total = hours.sum("day")

        m.add(on <= 1, name="one shift a day")
        m.add(work.sum("nurse") >= self.need, name="cover")
        skilled = work.sel(shift=SKILLED_SHIFTS)
        m.add(skilled[staff["senior"]].sum("nurse") >= self.seniors_per_shift, name="senior")
        m.add(skilled[staff["icu"]].sum("nurse") >= self.icu_per_shift, name="icu")
        m.add(on.at(self.leave) == 0, name="leave")
        m.add(night[~staff["nights"]] == 0, name="no nights")

        for first, second in TOO_CLOSE:
            yesterday = work.sel(shift=first).shift("day")
            m.add(yesterday + work.sel(shift=second) <= 1, name="11 h rest")
        m.add(on.windows("day", 6).sum() <= 5, name="5 days in a row")
        m.add(night.windows("day", 4).sum() <= 3, name="3 nights in a row")
        m.add(night.shift("day", 2) - night.shift("day") + on <= 1, name="2 days off after nights")
        m.add(hours.windows("day", 7).sum() <= 48, name="48 h in 7 days")
        m.add(total <= staff["target"] + HOURS_OVER, name="contract max")
        m.add(total >= staff["target"] - HOURS_UNDER, name="contract min")

        by_week = {"nurse": staff.index, "week": range(len(self.days) // 7)}
        saturday, sunday = (cp.array(on.iloc[:, day::7].unlabelled(), by_week) for day in (5, 6))
        weekends = (saturday + sunday >= 1).sum("week")
        m.add(weekends <= self.most_weekends, name="weekends")

        wishes = self.wishes
        m.prefer(work.at(wishes) == wishes["wanted"], wishes["weight"], name="wish")
        m.prefer(saturday == sunday, WEEKEND_COST, name="whole weekend")
        neighbours = on.shift("day", 1, fill=1) + on.shift("day", -1, fill=1)
        m.prefer(on <= neighbours, LONE_SHIFT_COST, name="lone shift")
        m.prefer(total == staff["target"], per="unit", name="contract hours")
        nights = night[staff["nights"]].sum("day")
        spread = nights.max() - nights.min() + weekends.max() - weekends.min()
        m.minimize(UNFAIRNESS_COST * spread)
        return presented(m)


def make(
    nurses: Annotated[int, "the number of nurses"] = 80,
    weeks: Annotated[int, "the length of the roster"] = 6,
    demand: Annotated[int, "the need, as a percentage of the usual; 138 is too much"] = 100,
    seed: Annotated[int, "picks the contracts, skills, leave and wishes"] = 1,
) -> Ward:
    check_range("nurses", nurses, 4, 2_000)
    check_range("weeks", weeks, 1, 52)
    check_range("demand", demand, 0, 1_000)
    check_range("seed", seed, 0)
    random = np.random.default_rng(seed)
    days = pd.date_range("2027-01-04", periods=7 * weeks, name="day")
    staff = pd.DataFrame(
        {
            "weekly": random.choice([37.5, 37.5, 37.5, 30, 22.5], nurses),
            "senior": random.random(nurses) < 0.3,
            "icu": random.random(nurses) < 0.35,
            "nights": random.random(nurses) < 0.8,
        },
        pd.Index([f"N{number:03}" for number in range(nurses)], name="nurse"),
    )
    weeks_off = {
        nurse: days[random.integers(max(len(days) - 7, 1)) :][:7]
        for nurse in staff.index
        if random.random() < 0.4
    }
    leave = [(nurse, day) for nurse, week in weeks_off.items() for day in week]
    staff["target"] = staff["weekly"] * (weeks - staff.index.isin(weeks_off))
    usual = {day: [13, 12, 8, 6] if day.day_of_week < 5 else [8, 8, 7, 4] for day in days}
    need = (pd.DataFrame(usual, SHIFTS.index) * (nurses / 80 * demand / 100)).round().astype(int)
    wishes = [
        (
            nurse,
            days[int(random.integers(len(days)))],
            str(random.choice(SHIFTS.index)),
            random.random() < 0.3,
            int(random.integers(1, 6)),
        )
        for nurse in staff.index
        for _ in range(10)
    ]
    cell = ["nurse", "day", "shift"]
    return Ward(
        days,
        staff,
        need.rename_axis(columns="day"),
        pd.DataFrame(leave, columns=["nurse", "day"]),
        pd.DataFrame(wishes, columns=[*cell, "wanted", "weight"]).drop_duplicates(cell),
        # A small ward has too few skilled nurses for every shift.
        seniors_per_shift=min(nurses // 30, 1),
        icu_per_shift=min(nurses // 30, 2),
        most_weekends=-(-2 * weeks // 3),
    )
