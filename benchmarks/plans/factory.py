"""A machine shop on shifts, with set-ups that need setters, deliveries of stock and due dates."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd

import unanim as cp
from unanim.models.base.checks import check_range, seeded
from unanim.models.base.instance import Built, Instance

MONDAY = pd.Timestamp("2027-01-04")
HOURS = {"two shifts": (6, 22), "day": (7, 17)}
"""From Monday to Friday."""
CENTRES = {
    "cut": (3, "two shifts"),
    "turn": (4, "two shifts"),
    "mill": (4, "two shifts"),
    "grind": (3, "day"),
    "paint": (3, "day"),
    "fit": (5, "day"),
}
"""The machines and hours of each, in the order in which an order passes them."""
WITH_SETUPS = ("turn", "mill", "paint")
WITH_SETTER = ("turn", "mill")
SETTERS = 2
FAMILIES = 8
MATERIALS = ("steel", "brass", "aluminium")


@dataclass(frozen=True, eq=False)
class Factory(Instance):
    end: pd.Timestamp
    orders: pd.DataFrame
    """With the columns order, family, weight and due."""
    operations: pd.DataFrame
    """A row for each machine that can do a step: order, step, machine, duration, material, kg."""
    setups: dict[str, pd.DataFrame]
    """By centre, the minutes from one family to the next."""
    deliveries: pd.DataFrame
    """With the columns material, time and amount."""

    def build(self) -> Built:
        m = cp.Model()
        plan = cp.Schedule(m, horizon=self.end, start=MONDAY, step="1min")
        shifts = {
            name: cp.Calendar({"Mon-Fri": f"{a}:00-{b}:00"}) for name, (a, b) in HOURS.items()
        }
        plan.resource("setters", capacity=SETTERS)
        for centre, (count, hours) in CENTRES.items():
            for number in range(count):
                plan.resource(
                    f"{centre} {number}",
                    calendar=shifts[hours],
                    setup=self.setups.get(centre),
                    setup_on="setters" if centre in WITH_SETTER else None,
                )
        for material, rows in self.deliveries.groupby("material"):
            plan.stock(material, deliveries=rows[["time", "amount"]])
        table = self.operations.merge(self.orders, on="order")
        plan.tasks_from(table, job="order", kind="family", takes=("material", "kg"), pauses=True)
        m.minimize(plan.tardiness(shifts["day"]))
        return _presented(plan)


def _presented(plan: cp.Schedule) -> Built:
    tasks = plan.tasks.values()
    starts = cp.array([task.start for task in tasks])
    chosen = cp.array([flag for task in tasks for flag in task.modes.values()])
    return Built(
        plan.model,
        {"starts": starts, "chosen": chosen},
        lambda result: plan.to_frame(result).to_string(),
        paint=plan.paint,
    )


def make(
    orders: Annotated[int, "the number of orders, of about five operations each"] = 100,
    seed: Annotated[int, "picks the orders and the set-up times"] = 1,
) -> Factory:
    check_range("orders", orders, 1, 10_000)
    random, weeks = seeded(seed), 3 + orders // 70
    days = pd.bdate_range(MONDAY, periods=5 * weeks)
    table = pd.DataFrame(
        {
            "order": range(orders),
            "family": random.randint(FAMILIES, size=orders),
            "weight": random.choice([1, 1, 2, 5], orders),
            "due": days[random.randint(0, 2 + orders // 20, orders)] + pd.Timedelta(hours=17),
        }
    )
    steps = [row for order in range(orders) for row in _steps(order, random)]
    operations = pd.DataFrame(steps)
    unequal = 1 - np.eye(FAMILIES, dtype=np.int64)
    setups = {c: pd.DataFrame(random.randint(15, 61, unequal.shape) * unequal) for c in WITH_SETUPS}
    needs = operations.dropna().drop_duplicates("order").groupby("material").kg.sum()
    later = days[[orders // 50 + 1, orders // 25 + 1]] + pd.Timedelta(hours=9)
    deliveries = [
        {"material": material, "time": time, "amount": int(share * need) + 1}
        for material, need in needs.items()
        for time, share in zip([MONDAY, *later], (0.4, 0.3, 0.3), strict=True)
    ]
    end = MONDAY + pd.Timedelta(weeks=weeks)
    return Factory(end, table, operations, setups, pd.DataFrame(deliveries))


def _steps(order: int, random: np.random.RandomState) -> list[dict[str, Any]]:
    """Every order is cut, which takes its material, and fitted."""
    rows = []
    stock = {"material": MATERIALS[random.randint(len(MATERIALS))], "kg": random.randint(20, 200)}
    for step, (centre, (count, _)) in enumerate(CENTRES.items()):
        if centre in ("cut", "fit") or random.rand() < 0.75:
            minutes = random.randint(40, 300) * (0.6 if centre in ("grind", "paint") else 1)
            for number in sorted(random.choice(count, random.randint(2, 4), replace=False)):
                duration = int(minutes * random.uniform(0.85, 1.25))
                row = {"order": order, "step": step, "machine": f"{centre} {number}"}
                rows.append(row | {"duration": duration} | (stock if step == 0 else {}))
    return rows
