"""Schedule jobs that all pass the same machines in turn, to finish all soonest."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import unanim as cp
from unanim.models import jobshop
from unanim.models.base.checks import Integers
from unanim.models.base.instance import Built, Instance
from unanim.models.formats.durations import parse_flow_shop
from unanim.models.formats.shops import parsed_each
from unanim.models.pictures.timetable import presented_shop

Order = Annotated[Literal["same", "any"], "whether all machines take the jobs in the same order"]


@dataclass(frozen=True, eq=False)
class FlowShop(Instance):
    durations: Integers
    """One row per job, one column per machine."""
    has_one_order: bool = True

    def build(self) -> Built:
        model = cp.Model()
        plan = cp.Schedule(model, int(self.durations.sum()))
        machines = [plan.resource(machine) for machine in range(self.durations.shape[1])]
        for job, row in enumerate(self.durations.tolist()):
            tasks = [plan.task((job, k), modes={k: time}, job=job) for k, time in enumerate(row)]
            model.add(plan.chain(tasks), name="job order")
        if self.has_one_order:
            model.add(plan.same_order(machines), name="one order")
        model.minimize(plan.makespan)
        return presented_shop(plan, self.durations.shape)


def make(
    jobs: Annotated[int, "the number of jobs"] = 3,
    machines: Annotated[int, "the number of machines"] = 3,
    longest: Annotated[int, "the longest duration"] = 9,
    order: Order = "same",
    seed: Annotated[int, "picks the durations"] = 0,
) -> FlowShop:
    return FlowShop(jobshop.make(jobs, machines, longest, seed).durations, order == "same")


def read(path: str | Path, order: Order = "same") -> list[Instance]:
    shops = parsed_each(path, parse_flow_shop, "flowshop")
    return [FlowShop(durations, order == "same") for durations in shops]
