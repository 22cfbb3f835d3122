"""Which kind of neighbourhood comes next, and how large (Ropke and Pisinger 2006)."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.builder import Builder
from unanim.native.problem import UNGUARDED, Problem
from unanim.native.rows.functions import Function
from unanim.native.solving.neighbourhoods.orders import (
    AT_RANDOM,
    BY_AXES,
    BY_JOB,
    BY_MACHINE,
    BY_VALUE,
    KINDS,
    ConstraintGraph,
    Orders,
)
from unanim.native.solving.neighbourhoods.sequences import TaskSet
from unanim.native.support.randomness import Random
from unanim.native.workers.adaptive_size import AdaptiveSize

FIRST_SIZE: Final = 12.0
LEAST_REWARD: Final = 0.04
TASK_VOTES: Final = 3
"""The kinds that free whole tasks are listed so many times, as they suit a schedule best."""


@final
class Choice:
    """One kind of neighbourhood over one set of variables."""

    def __init__(self, orders: Orders, kind: i64) -> None:
        self.orders = orders
        self.kind = kind
        most = float(len(orders.order))
        self.size = AdaptiveSize(min(max(FIRST_SIZE, most / 20), most), 2.0, most, haste=1.0)
        self.reward = 0.5

    def note(self, was_exhausted: bool, has_improved: bool) -> None:
        self.size.note(was_exhausted)
        self.reward += 0.1 * ((1.0 if has_improved else LEAST_REWARD) - self.reward)


def choices_for(builder: Builder, tasks: TaskSet, random: Random) -> list[Choice]:
    """Over the first advice, all advice, all variables that no others visibly define, and tasks."""
    problem = builder.problem
    advised = [variable for advice in problem.advice for variable in advice.variables]
    defined = _defined(problem)
    independent = [variable for variable in range(problem.declared) if variable not in defined]
    pools: list[list[int]] = []
    leading = problem.advice[0].variables if problem.advice else []
    for candidates in (leading, advised, independent):
        pool = [
            variable
            for variable in sorted(set(candidates) - builder.dropped)
            if not builder.domains.is_fixed(builder.variable(variable))
        ]
        if len(pool) > 1 and pool not in pools:
            pools.append(pool)
    graph = ConstraintGraph(problem)
    choices = [
        Choice(orders, kind)
        for orders in [Orders(problem, graph, pool, random) for pool in pools]
        for kind in range(KINDS)
        if kind != BY_AXES or orders.arrays
    ]
    if len(tasks.choices) > 1:
        orders = Orders(problem, graph, list(tasks.choices), random)
        orders.tasks = tasks
        kinds = [BY_VALUE, BY_VALUE, AT_RANDOM, BY_MACHINE] + [BY_JOB] * (len(tasks.jobs) > 1)
        choices += [Choice(orders, kind) for kind in kinds] * TASK_VOTES
    return choices


def _defined(problem: Problem) -> set[int]:
    guards = {row.guard for row in problem.linears if row.guard != UNGUARDED}
    defined = {guard for guard in guards if guard >= 0 and ~guard in guards}
    defined.update([row.result for row in problem.index.rows_of(Function)])
    return defined


def draw_choice(choices: list[Choice], random: Random) -> Choice:
    return choices[random.weighted([choice.reward for choice in choices])]
