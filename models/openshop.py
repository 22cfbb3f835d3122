"""Schedule jobs that visit each machine once, in any order, to finish all soonest."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import unanim as cp
from unanim.models import jobshop
from unanim.models.base.checks import Integers
from unanim.models.base.instance import Built, Instance
from unanim.models.formats.durations import parse_open_shop
from unanim.models.formats.shops import parsed_each
from unanim.models.pictures.timetable import presented_shop


@dataclass(frozen=True, eq=False)
class OpenShop(Instance):
    durations: Integers
    """One row per job, one column per machine."""

    def build(self) -> Built:
        model = cp.Model()
        plan = cp.Schedule(model, int(self.durations.sum()))
        for machine in range(self.durations.shape[1]):
            plan.resource(machine)
        for job, row in enumerate(self.durations.tolist()):
            part = plan.resource(f"job {job}")
            for machine, time in enumerate(row):
                plan.task((job, machine), modes={machine: time}, on=part, job=job)
        model.minimize(plan.makespan)
        return presented_shop(plan, self.durations.shape)


def make(
    jobs: Annotated[int, "the number of jobs"] = 3,
    machines: Annotated[int, "the number of machines"] = 3,
    longest: Annotated[int, "the longest duration"] = 9,
    seed: Annotated[int, "picks the durations"] = 0,
) -> OpenShop:
    return OpenShop(jobshop.make(jobs, machines, longest, seed).durations)


def read(path: str | Path) -> list[Instance]:
    return [OpenShop(durations) for durations in parsed_each(path, parse_open_shop, "openshop")]
