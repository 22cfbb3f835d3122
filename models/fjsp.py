"""Schedule jobs whose operations each have a choice of machines, to finish all soonest."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

import unanim as cp
from unanim.models.base.checks import MAX_ITEMS, Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance
from unanim.models.formats import fjsplib
from unanim.models.formats.shops import parsed
from unanim.models.formats.text import Text
from unanim.models.pictures.timetable import presented_shop


@dataclass(frozen=True, eq=False)
class FlexibleShop(Instance):
    choices: Integers
    """A row of job, step, machine and duration for each way to do an operation, in that order."""

    def build(self) -> Built:
        jobs: dict[int, dict[int, dict[int, int]]] = {}
        for job, step, machine, duration in self.choices.tolist():
            jobs.setdefault(job, {}).setdefault(step, {})[machine] = duration
        horizon = sum(max(modes.values()) for steps in jobs.values() for modes in steps.values())

        model = cp.Model()
        plan = cp.Schedule(model, horizon)
        for machine in np.unique(self.choices[:, 2]):
            plan.resource(machine)
        ends = []
        for job, steps in jobs.items():
            tasks = [plan.task((job, step), modes=steps[step], job=job) for step in sorted(steps)]
            model.add(plan.chain(tasks), name="job order")
            ends.append(tasks[-1].end)
        model.minimize(cp.max(ends))
        return presented_shop(plan)


def make(
    jobs: Annotated[int, "the number of jobs"] = 3,
    machines: Annotated[int, "the number of machines"] = 3,
    steps: Annotated[int, "the number of operations in a job"] = 2,
    choices: Annotated[int, "the most machines that can do one operation"] = 2,
    longest: Annotated[int, "the longest duration"] = 9,
    seed: Annotated[int, "picks the machines and durations"] = 0,
) -> FlexibleShop:
    check_range("jobs", jobs, 1, MAX_ITEMS)
    check_range("machines", machines, 1, MAX_ITEMS)
    check_range("steps", steps, 1, MAX_ITEMS // jobs)
    check_range("choices", choices, 1, MAX_ITEMS // (jobs * steps))
    check_range("longest", longest, 1)
    random = seeded(seed)
    rows = [
        (job, step, machine, random.randint(1, longest + 1, dtype=np.int64))
        for job, step in np.ndindex(jobs, steps)
        for machine in np.unique(random.randint(machines, size=choices))
    ]
    return FlexibleShop(np.array(rows, dtype=np.int64))


def read(path: str | Path) -> FlexibleShop:
    return FlexibleShop(parsed(Text.read(path), fjsplib.parse, "fjsp"))
