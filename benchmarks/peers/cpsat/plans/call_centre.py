"""The call centre: a Boolean for each shift that an agent could work, and a greedy first plan."""

from itertools import pairwise
from typing import Any

import numpy as np
from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr, LinearExprT

from unanim.benchmarks.plans import call_centre as rules
from unanim.benchmarks.plans.call_centre import CallCentre

Day = dict[tuple[int, int], IntVar]
"""By start and length."""


def formulate(model: CpModel, data: CallCentre) -> list[LinearExprT]:
    costs: list[Any] = []
    weeks = [_add_agent(model, data, agent, costs) for agent in range(len(data.away))]
    for language, day, now in np.ndindex(data.need.shape):
        present = [
            chosen
            for agent in np.flatnonzero(data.speaks[language])
            for (start, length), chosen in weeks[agent][day].items()
            if start <= now < start + length and now != start + rules.LUNCH
        ]
        need = int(data.need[language, day, now])
        short = model.new_int_var(0, need, "")
        model.add(LinearExpr.sum(present) + short >= need)
        costs.append(rules.SHORT_COST * short)
        if language == 0:
            # The idle agents are those present, less the need that they meet.
            costs.append(rules.IDLE_COST * (LinearExpr.sum(present) + short - need))
    model.minimize(LinearExpr.sum(costs))
    _hint_greedily(model, data, weeks)
    return [_part(day, part) for part in (0, 1) for week in weeks for day in week]


def _hint_greedily(model: CpModel, data: CallCentre, weeks: list[list[Day]]) -> None:
    """Each agent in turn takes the one shift, on the days, that meets the most unmet need."""
    unmet = data.need.copy()
    for agent, week in enumerate(weeks):
        days = min(len(week) - 1, rules.MOST_DAYS)
        length, languages = int(data.most[agent]) // days, data.speaks[:, agent]
        wanted = unmet[languages].clip(0).sum(axis=0)
        gains = {
            start: np.where(data.away[agent], -1, wanted[:, start : start + length].sum(axis=1))
            for start in range(data.earliest[agent], data.latest[agent] - length + 1)
        }
        start = max(gains, key=lambda start: np.sort(gains[start])[-days:].sum())
        worked = np.argsort(gains[start])[-days:]
        for day, shifts in enumerate(week):
            for shift, chosen in shifts.items():
                model.add_hint(chosen, day in worked and shift == (start, length))
            unmet[languages, day, start : start + length] -= day in worked


def _part(day: Day, part: int) -> LinearExpr:
    """The start or the length; 0 on a day off."""
    return LinearExpr.weighted_sum(list(day.values()), [shift[part] for shift in day])


def _add_agent(model: CpModel, data: CallCentre, agent: int, costs: list[Any]) -> list[Day]:
    shifts = [
        (start, length)
        for length in rules.LENGTHS
        for start in range(data.earliest[agent], data.latest[agent] - length + 1)
    ]
    week = [
        {shift: model.new_bool_var("") for shift in shifts if not away} for away in data.away[agent]
    ]
    off = [model.new_bool_var("") for _ in week]
    for day, is_off in zip(week, off, strict=True):
        model.add_exactly_one([is_off, *day.values()])
    model.add(LinearExpr.sum(off) >= len(week) - rules.MOST_DAYS)
    paid = LinearExpr.sum([_part(day, 1) for day in week])
    model.add_linear_constraint(paid, int(data.least[agent]), int(data.most[agent]))

    for (today, tomorrow), offs in zip(pairwise(week), pairwise(off), strict=True):
        night = rules.DAY - rules.REST
        for end in range(night + 1, rules.OPEN + 1):
            model.add_at_most_one(
                [chosen for shift, chosen in today.items() if sum(shift) >= end]
                + [chosen for (start, _), chosen in tomorrow.items() if start < end - night]
            )
        unsteady = model.new_bool_var("")
        change = _part(tomorrow, 0) - _part(today, 0)
        model.add_linear_constraint(change, -rules.STEADY, rules.STEADY).only_enforce_if(
            [~unsteady, ~offs[0], ~offs[1]]
        )
        costs.append(rules.UNSTEADY_COST * unsteady)
    return week
