"""Give nurses their shifts within their contracts, with the least unmet cover and requests."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np

import unanim as cp
from unanim.models.base.checks import MAX_ENTRIES, check_range, seeded
from unanim.models.base.instance import Built, Instance
from unanim.models.formats import rosters
from unanim.models.formats.text import Text
from unanim.models.pictures.drawing import table
from unanim.models.pictures.roster import WEEKDAYS, paint_roster

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame, Series


@dataclass(frozen=True, eq=False)
class Ward(Instance):
    """Days count from 0, a Monday."""

    days: int
    minutes: "Series[int]"
    """By shift."""
    bans: "DataFrame"
    """Rows of a `shift` and the one that may not be `next`."""
    staff: "DataFrame"
    """By nurse: the limits on minutes, days in a row, days of rest and weekends."""
    quotas: "Series[int]"
    """By nurse and shift: the most of them."""
    days_off: "DataFrame"
    """Rows of `nurse` and `day`."""
    requests: "DataFrame"
    """Rows of `nurse`, `day`, `shift`, whether it is `wanted`, and `weight`."""
    cover: "DataFrame"
    """By day and shift: the `need`, and the weight of each nurse `under` and `over` it."""

    def build(self) -> Built:
        model = cp.Model()
        shape = {"nurse": self.staff.index, "day": self.days, "shift": self.minutes.index}
        work = model.bool_vars(shape, name="work")
        self._add_contracts(model, work)
        requests, cover, staffed = self.requests, self.cover, work.sum("nurse")
        model.prefer(work.at(requests) == requests["wanted"], requests["weight"], name="request")
        model.prefer(staffed >= cover["need"], cover["under"], name="too few", per="unit")
        model.prefer(staffed <= cover["need"], cover["over"], name="too many", per="unit")
        return Built(
            model,
            {"work": work},
            lambda result: self.draw(result[work], result.objective),
            lambda result: {"work": self.duties(result[work])},
            lambda result, axes: self.paint(result[work], result.objective, axes),
        )

    def _add_contracts(self, model: cp.Model, work: cp.Array) -> None:
        staff, on = self.staff, work.sum("shift")
        model.add(on <= 1, name="one shift a day")
        model.add(on.at(self.days_off) == 0, name="days off")
        for shift, later in self.bans.groupby("shift")["next"]:
            banned = work.sel(shift=later).sum("shift")
            model.add(work.sel(shift=shift).shift("day") + banned <= 1, name=f"after {shift}")
        model.add(work.sum("day") <= self.quotas, name="most shifts")
        minutes = (work * self.minutes).sum(["day", "shift"])
        model.add(minutes <= staff["max_minutes"], name="most minutes")
        model.add(minutes >= staff["min_minutes"], name="least minutes")
        for most in sorted(set(staff["max_run"])):
            runs = on[staff["max_run"] == most].windows("day", most + 1)
            model.add(runs.sum() <= most, name="longest run")
        for state, least, name in ((on, "min_run", "shortest run"), (1 - on, "min_rest", "rest")):
            for ahead in range(1, min(staff[least].max(), self.days)):
                # A spell that touches either end of the horizon may go on beyond it.
                days = state[staff[least] > ahead]
                begins = days - days.shift("day", fill=1)
                model.add(begins <= days.shift("day", -ahead, fill=1), name=name)
        weekends = work.sel(day=[day for day in range(self.days) if day % 7 >= rosters.SATURDAY])
        worked = weekends.any("shift").groupby("day", lambda day: day // 7, name="week").any()
        model.add(worked.sum("week") <= staff["max_weekends"], name="most weekends")

    def duties(self, work: "Series[bool]") -> dict[str, list[str | None]]:
        """Each nurse's shift on each day, or None."""
        names = np.array([None, *self.minutes.index], object)
        return dict(zip(self.staff.index, names[self._codes(work)].tolist(), strict=True))

    def _codes(self, work: "Series[bool]") -> np.ndarray[tuple[int, int], np.dtype[np.int64]]:
        """By nurse and day: the number of the shift, from 1, or 0 for none."""
        cells = work.to_numpy().reshape(len(self.staff), self.days, -1)
        return np.asarray(cells @ np.arange(1, len(self.minutes) + 1))

    def _surplus(self, work: "Series[bool]") -> "DataFrame":
        """By shift and day: how many more nurses work than are needed."""
        surplus = work.groupby(["day", "shift"]).sum() - self.cover["need"]
        return surplus.unstack("day").reindex(self.minutes.index)

    def draw(self, work: "Series[bool]", penalty: object) -> str:
        rows: list[list[object]] = [["", *(WEEKDAYS[day % 7] for day in range(self.days))]]
        for nurse, shifts in self.duties(work).items():
            rows.append([nurse, *(shift or "." for shift in shifts)])
        for shift, surplus in self._surplus(work).iterrows():
            rows.append([f"cover {shift}", *(f"{each:+}" if each else "." for each in surplus)])
        return "\n".join([f"penalty {penalty or 0}", *table(rows)])

    def paint(self, work: "Series[bool]", penalty: object, axes: "Axes") -> None:
        nurses, refused = list(self.staff.index), self._refused(work)
        marks = np.c_[
            self.staff.index.get_indexer(refused.set_index("nurse").index), refused["day"]
        ]
        paint_roster(axes, nurses, self._codes(work), self._surplus(work), marks)
        axes.set_title(f"penalty {penalty or 0}")

    def _refused(self, work: "Series[bool]") -> "DataFrame":
        given = self.requests.join(work.rename("given"), on=["nurse", "day", "shift"])
        return given[given["given"] != given["wanted"]]


def from_records(records: rosters.Records) -> Ward:
    from pandas import DataFrame

    cover = DataFrame(records.cover, columns=["day", "shift", "need", "under", "over"])
    quotas = DataFrame(records.quotas, columns=["nurse", "shift", "most"])
    return Ward(
        records.days,
        DataFrame(records.shifts, columns=["shift", "minutes"]).set_index("shift")["minutes"],
        DataFrame(records.bans, columns=["shift", "next"]),
        DataFrame(records.staff, columns=["nurse", *rosters.LIMITS]).set_index("nurse"),
        quotas.set_index(["nurse", "shift"])["most"],
        DataFrame(records.days_off, columns=["nurse", "day"]),
        DataFrame(records.requests, columns=["nurse", "day", "shift", "wanted", "weight"]),
        cover.set_index(["day", "shift"]),
    )


def make(
    nurses: Annotated[int, "the number of nurses"] = 3,
    days: Annotated[int, "the number of days, from a Monday"] = 7,
    shifts: Annotated[int, "the number of shifts a day; none may follow a later one"] = 1,
    seed: Annotated[int, "picks the contracts, requests and needs"] = 0,
) -> Ward:
    check_range("days", days, 1, rosters.MAX_DAYS)
    check_range("shifts", shifts, 1, 100)
    check_range("nurses", nurses, 1, MAX_ENTRIES // (days * shifts))
    random = seeded(seed)
    kinds = [f"S{number + 1}" for number in range(shifts)]
    bans = [(late, early) for place, late in enumerate(kinds) for early in kinds[:place]]
    records = rosters.Records(days, [(kind, 480) for kind in kinds], bans, [], [], [], [], [])
    for nurse in (f"N{number + 1}" for number in range(nurses)):
        most = days * random.randint(7, 10) // 14
        runs = random.randint(5, 7), random.randint(1, 3), random.randint(2, 4)
        records.staff.append((nurse, 480 * most, 480 * (most * 2 // 3), *runs, (days + 7) // 14))
        for kind in kinds:
            limit = days if kind == kinds[0] else random.choice([0, days // 3, days, days])
            records.quotas.append((nurse, kind, int(limit)))
        records.days_off.extend(
            (nurse, day) for day in random.randint(0, days, days // 14).tolist()
        )
        for day in np.flatnonzero(random.rand(days) < 0.25).tolist():
            wish = kinds[random.randint(shifts)], random.rand() < 0.6, random.randint(1, 4)
            records.requests.append((nurse, day, *wish))
    needs = random.binomial(nurses, 0.55 / shifts, (days, shifts))
    for (day, kind_number), need in np.ndenumerate(needs):
        records.cover.append((day, kinds[kind_number], int(need), 100, 1))
    return from_records(records)


def read(path: str | Path) -> Ward:
    return from_records(rosters.parse(Text.read(path)))
