"""Chooses the specialists for a schedule."""

from typing import Final

from unanim.native.loading.load import allows_learning
from unanim.native.problem import Problem
from unanim.native.rows.resources import TaskRow
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.network.resources import find_disjunctions
from unanim.native.specialists.scheduling.shapes import (
    has_guarded_order,
    has_open_task,
    has_rows_for_lists,
    is_open_shop,
    machines_of,
    suits_orders,
)
from unanim.native.workers.worker import Specialist

MAX_NODES: Final = 1 << 18
"""With no more, and times that fit literals, no path is long enough to overflow."""
MAX_GOAL_TERMS: Final = 2
"""An objective of more terms is no makespan, and list scheduling leads."""
MAX_TASKS_BESIDE_LISTS: Final = 300
"""With more, the bounds would hold up the first schedule."""


def find_scheduler(problem: Problem, settings: Settings) -> list[Specialist]:
    rows = problem.index.rows_of(TaskRow)
    if len(problem.lower) > MAX_NODES:
        if rows:
            settings.log(f"scheduling does not run: there are over {MAX_NODES:,} variables")
        return []
    disjunctions = find_disjunctions(problem)
    may_choose = has_open_task(problem) or has_guarded_order(problem)
    is_beyond = has_rows_for_lists(problem)
    if not (rows or disjunctions or may_choose or is_beyond):
        return []
    if not allows_learning(problem):
        settings.log("scheduling does not run: a variable's magnitude is past 2^37")
        return []
    # Most problems end above, and are spared the imports.
    from unanim.native.specialists.scheduling.annealing.specialist import ListScheduler
    from unanim.native.specialists.scheduling.reading.shop import Reading
    from unanim.native.specialists.scheduling.specialist import Balancer, LateBounds, scheduler_of

    reading = Reading(problem, settings)
    machines = machines_of(rows)
    tasks = len(machines)
    costs = problem.costs or problem.objective
    is_sum = len(costs) > MAX_GOAL_TERMS
    leads = is_beyond or (is_sum and tasks > 0)
    joins = leads or suits_orders(problem, machines)
    if tasks > MAX_TASKS_BESIDE_LISTS and (joins or is_open_shop(problem, tasks)):
        lists = ListScheduler(reading, tasks, True)
        lists.learning = True
        return [lists, LateBounds(lists)]
    found: list[Specialist] = []
    scheduler = scheduler_of(reading, disjunctions, may_choose)
    if scheduler is not None:
        network = scheduler.network
        owners = scheduler.shop.tasks.owners if scheduler.shop else {}
        is_priced = any(network.nodes[each] >= 0 or each in owners for each in costs)
        leads = leads or (is_sum and is_priced) or not network.is_about_makespan()
        tasks = tasks or len(scheduler.starts)
        scheduler.searches = not leads
        found = [scheduler, Balancer(scheduler)] if scheduler.shop else [scheduler]
    return [*found, ListScheduler(reading, tasks, leads)] if leads or joins else found
