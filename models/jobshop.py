"""Schedule jobs, each a chain of operations on given machines, to finish all soonest."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

import unanim as cp
from unanim.models.base.checks import MAX_ITEMS, Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance
from unanim.models.fjsp import FlexibleShop
from unanim.models.formats import jsplib
from unanim.models.formats.shops import parsed, refuse_other_formats
from unanim.models.formats.text import Text
from unanim.models.pictures.timetable import Timetable


@dataclass(frozen=True, eq=False)
class JobShop(Instance):
    """Both arrays have one row per job, with its operations in order."""

    machines: Integers
    durations: Integers

    @property
    def choices(self) -> Integers:
        """As a flexible shop has them."""
        columns = (*np.indices(self.machines.shape), self.machines, self.durations)
        return np.column_stack([column.ravel() for column in columns])

    def build(self) -> Built:
        model = cp.Model()
        starts = model.int_vars(0, int(self.durations.sum()), self.durations.shape, name="starts")
        ends = starts + self.durations
        model.add(ends[:, :-1] <= starts[:, 1:], name="job order")
        for machine in np.unique(self.machines):
            uses = self.machines == machine
            model.add(cp.no_overlap(starts[uses], self.durations[uses]), name=f"machine {machine}")
        model.minimize(cp.max(ends[:, -1]))

        def timetable(result: cp.Result) -> Timetable:
            jobs = np.indices(self.machines.shape)[0]
            return Timetable(*map(np.ravel, (jobs, self.machines, result[starts], result[ends])))

        return Built(
            model,
            {"starts": starts},
            lambda result: timetable(result).draw(),
            paint=lambda result, axes: timetable(result).paint(axes),
        )


def make(
    jobs: Annotated[int, "the number of jobs"] = 3,
    machines: Annotated[int, "the number of machines, each visited once by every job"] = 3,
    longest: Annotated[int, "the longest duration"] = 9,
    seed: Annotated[int, "picks the routes and durations"] = 0,
) -> JobShop:
    check_range("jobs", jobs, 1, MAX_ITEMS)
    check_range("machines", machines, 1, MAX_ITEMS // jobs)
    check_range("longest", longest, 1)
    random = seeded(seed)
    routes = random.rand(jobs, machines).argsort()
    return JobShop(routes, random.randint(1, longest + 1, routes.shape, dtype=np.int64))


def read(path: str | Path) -> JobShop | FlexibleShop | list[JobShop | FlexibleShop]:
    shops = [_shop(text) for text in jsplib.instances(Text.read(path))]
    return shops if len(shops) > 1 else shops[0]


def _shop(text: Text) -> JobShop | FlexibleShop:
    """Jobs of different lengths fit no array, and make a flexible shop without choices."""
    if not jsplib.is_uneven(text):
        return JobShop(*parsed(text, jsplib.parse, "jobshop"))
    refuse_other_formats(
        text, "jobshop", f"{text.lines[0].source}: the jobs differ in length, and "
    )
    return FlexibleShop(jsplib.parse_uneven(text))
