"""The school: a Boolean for each course and period, and each teacher's day as a span."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from unanim.benchmarks.plans import school
from unanim.benchmarks.plans.school import PERIODS, School


def formulate(model: CpModel, data: School) -> list[IntVar]:
    courses = data.courses
    cells = [model.new_bool_var("") for _ in range(len(courses) * data.days * PERIODS)]
    held = np.array(cells, dtype=object).reshape(len(courses), data.days, PERIODS)
    costs: list[Any] = []
    for week, subject, lessons in zip(held, courses["subject"], courses["lessons"], strict=True):
        model.add(_sum(week) == lessons)
        for day in week:
            repeats = model.new_int_var(0, school.MOST_OF_A_COURSE - 1, "")
            model.add(_sum(day) <= 1 + repeats)
            costs.append(school.REPEAT_COST * repeats)
        if subject in school.MORNING_SUBJECTS:
            costs.append(school.AFTERNOON_COST * _sum(week[:, school.MORNING :]))

    days_off = set(data.days_off.itertuples(index=False, name=None))
    for day in range(data.days):
        for own in courses.groupby("form").indices.values():
            busy = _busy(model, held[own, day])
            model.add_bool_and(busy[: school.CORE_PERIODS])
            for earlier, later in pairwise(busy):
                model.add_implication(later, earlier)
        for teacher, own in courses.groupby("teacher").indices.items():
            busy = _busy(model, held[own, day])
            model.add(
                LinearExpr.sum(busy) <= (0 if (teacher, day) in days_off else school.MOST_A_DAY)
            )
            costs.append(school.IDLE_COST * _idle_periods(model, busy))
        for subject, rooms in data.rooms.items():
            for lessons in held[(courses["subject"] == subject).to_numpy(), day].T:
                model.add(_sum(lessons) <= rooms)
    model.minimize(LinearExpr.sum(costs))
    return cells


def _sum(cells: NDArray[Any]) -> LinearExpr:
    return LinearExpr.sum(cells.ravel().tolist())


def _busy(model: CpModel, lessons: NDArray[Any]) -> list[IntVar]:
    """For each period, whether one of these courses is held; no two are."""
    busy = [model.new_bool_var("") for _ in range(PERIODS)]
    for is_busy, choices in zip(busy, lessons.T, strict=True):
        model.add_exactly_one([~is_busy, *choices])
    return busy


def _idle_periods(model: CpModel, busy: list[IntVar]) -> LinearExpr:
    """The periods between a teacher's first lesson and last, without one."""
    arrived, staying = ([model.new_bool_var("") for _ in busy] for _ in range(2))
    for flags, lessons in ((arrived, busy), (staying[::-1], busy[::-1])):
        for flag, lesson in zip(flags, lessons, strict=True):
            model.add_implication(lesson, flag)
        for flag, following in pairwise(flags):
            model.add_implication(flag, following)
    idle = [model.new_bool_var("") for _ in busy[1:-1]]
    for period, is_idle in enumerate(idle, 1):
        model.add_bool_or([~arrived[period - 1], ~staying[period + 1], busy[period], is_idle])
    return LinearExpr.sum(idle)
