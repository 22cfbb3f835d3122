"""A job shop or flexible shop with one more rule, whose data is drawn from a seed."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pandas as pd

import unanim as cp
from unanim.models import fjsp, jobshop
from unanim.models.base.checks import Integers, seeded
from unanim.models.base.instance import Built, Instance
from unanim.models.pictures.timetable import presented_shop

KINDS = 5
WEIGHTS = (1, 2, 2, 2, 4)
OUTAGES = 3
"""For each machine."""

Rule = Annotated[
    Literal["tardiness", "no-wait", "blocking", "setups", "operators", "downtime"],
    "what is added to the plain shop",
]
Seed = Annotated[int, "picks the data of the rule"]


@dataclass(frozen=True, eq=False)
class Shop(Instance):
    choices: Integers
    """A row of job, step, machine and duration for each way to do an operation."""
    no_wait: bool = False
    blocking: bool = False
    due_dates: Integers | None = None
    """A row of due date and weight for each job. With them, the aim is the least tardiness."""
    setups: Integers | None = None
    """By kind before and after, with the triangle inequality. Jobs take the kinds in turn."""
    operators: int | None = None
    """Each operation needs one."""
    downtime: Integers | None = None
    """By machine, rows of start and end, in order and apart."""

    @property
    def machines(self) -> int:
        return int(self.choices[:, 2].max()) + 1

    @property
    def horizon(self) -> int:
        setups = 0 if self.setups is None else len(self.choices) * self.setups.max()
        reopened = 0 if self.downtime is None else self.downtime.max()
        return int(self.choices[:, 3].sum() + setups + reopened)

    def build(self) -> Built:
        m = cp.Model()
        plan = cp.Schedule(m, self.horizon)
        operations = pd.DataFrame(self.choices, columns=["job", "step", "machine", "duration"])
        if self.setups is not None:
            operations["kind"] = operations.job % KINDS
        if self.due_dates is not None:
            operations[["due", "weight"]] = self.due_dates[operations.job]
        for machine in range(self.machines):
            plan.resource(
                machine,
                setup=None if self.setups is None else pd.DataFrame(self.setups),
                unavailable=() if self.downtime is None else self.downtime[machine].tolist(),
            )
        crew = [] if self.operators is None else [plan.resource("operators", self.operators)]
        plan.tasks_from(
            operations, on=crew, max_delay=0 if self.no_wait else None, blocking=self.blocking
        )
        m.minimize(plan.makespan if self.due_dates is None else plan.tardiness())
        return presented_shop(plan)


def make(
    rule: Rule = "tardiness",
    jobs: Annotated[int, "the number of jobs"] = 15,
    machines: Annotated[int, "the number of machines"] = 10,
    choices: Annotated[int, "the most machines that can do one operation"] = 1,
    seed: Seed = 1,
) -> Shop:
    if choices == 1:
        return _with(rule, jobshop.make(jobs, machines, 99, seed).choices, seed)
    return _with(rule, fjsp.make(jobs, machines, machines, choices, 99, seed).choices, seed)


def read(path: str | Path, rule: Rule = "tardiness", seed: Seed = 1) -> list[Instance]:
    found = (fjsp if Path(path).suffix.lower() == ".fjs" else jobshop).read(path)
    shops = found if isinstance(found, list) else [found]
    if not all(shop.choices[:, 3].all() for shop in shops):
        raise cp.ModelError(f"{path}: plan:shop takes no operation of length 0")
    return [_with(rule, shop.choices, seed) for shop in shops]


def _with(rule: str, choices: Integers, seed: int) -> Shop:
    shop, random = Shop(choices, rule == "no-wait", rule == "blocking"), seeded(seed)
    shortest = pd.Series(choices[:, 3]).groupby([choices[:, 0], choices[:, 1]]).min()
    work = shortest.groupby(level=0).sum().to_numpy()
    load, typical = work.sum() / shop.machines, round(shortest.mean())
    if rule == "tardiness":
        dates = random.uniform(1.1 * work, np.maximum(1.4 * work, 0.8 * load)).astype(np.int64)
        return replace(shop, due_dates=np.column_stack([dates, random.choice(WEIGHTS, len(work))]))
    if rule == "setups":
        least = typical // 3 + 1
        times = random.randint(least, 2 * least + 1, (KINDS, KINDS))
        return replace(shop, setups=times * (1 - np.eye(KINDS, dtype=np.int64)))
    if rule == "operators":
        return replace(shop, operators=max(1, round(0.65 * min(shop.machines, len(work)))))
    if rule == "downtime":
        shape = shop.machines, OUTAGES
        gaps = random.randint(1, max(load, work.max()) * 1.5 // OUTAGES + 2, shape)
        lengths = random.randint(typical // 2 + 1, 2 * typical + 1, shape)
        return replace(
            shop,
            downtime=np.dstack([gaps, lengths])
            .reshape(shop.machines, -1)
            .cumsum(axis=1)
            .reshape(*shape, 2),
        )
    return shop
