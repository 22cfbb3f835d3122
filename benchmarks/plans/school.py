"""A school's weekly timetable, with shared teachers and special rooms, and few idle periods."""

import math
from dataclasses import dataclass
from typing import Annotated

import pandas as pd

import unanim as cp
from unanim.benchmarks.prebuilt import presented
from unanim.models.base.checks import check_range, seeded
from unanim.models.base.instance import Built, Instance

CURRICULUM = {
    "maths": 5, "english": 5, "science": 4, "french": 3, "history": 3,
    "geography": 2, "sport": 2, "art": 2, "music": 2, "computing": 2,
}  # fmt: skip
"""Lessons in five days."""
SPECIAL_ROOMS = ("science", "sport", "music", "computing")
MORNING_SUBJECTS = ("maths", "english")
PERIODS, CORE_PERIODS, MORNING = 7, 5, 4
"""A class has lessons in all the core periods of a day, and leaves after its last lesson."""
MOST_A_DAY, MOST_OF_A_COURSE = 6, 2
IDLE_COST, REPEAT_COST, AFTERNOON_COST = 3, 4, 1


@dataclass(frozen=True, eq=False)
class School(Instance):
    days: int
    courses: pd.DataFrame
    """The `form`, `subject`, `teacher` and number of `lessons` of each."""
    rooms: dict[str, int]
    """For the subjects that need a special one."""
    days_off: pd.DataFrame
    """Of part-time teachers: `teacher` and `day`."""

    def build(self) -> Built:
        courses = self.courses
        m = cp.Model()
        held = m.bool_vars({"course": courses, "day": self.days, "period": PERIODS}, "held")
        in_class, teaching = held.groupby("form").sum(), held.groupby("teacher").sum()
        by_subject, daily = held.groupby("subject").sum(), held.sum("period")

        m.add(daily.sum("day") == courses["lessons"], name="curriculum")
        m.add(in_class <= 1, teaching <= 1, name="no clash")
        for subject, rooms in self.rooms.items():
            m.add(by_subject.sel(subject=subject) <= rooms, name="special rooms")
        m.add(in_class.iloc[:, :, :CORE_PERIODS] == 1, name="core periods")
        m.add(in_class <= in_class.shift("period", fill=1), name="no gap for pupils")
        m.add(daily <= MOST_OF_A_COURSE, name="twice a day at most")
        m.add(teaching.sum("period") <= MOST_A_DAY, name="teaching load")
        m.add(teaching.sum("period").at(self.days_off) == 0, name="day off")

        for period in range(1, PERIODS - 1):
            before = teaching.iloc[:, :, :period].sum("period") >= 1
            after = teaching.iloc[:, :, period + 1 :].sum("period") >= 1
            free = teaching.sel(period=period) == 0
            m.prefer(~(before & free & after), IDLE_COST, name="idle period")
        m.prefer(daily <= 1, REPEAT_COST, name="spread over the week")
        demanding = held[courses["subject"].isin(MORNING_SUBJECTS)]
        m.prefer(~demanding.iloc[:, :, MORNING:], AFTERNOON_COST, name="mornings")
        return presented(m)


def make(
    forms: Annotated[int, "the number of classes"] = 24,
    days: Annotated[int, "the number of days in the timetable"] = 5,
    seed: Annotated[int, "picks the teachers' contracts and classes"] = 1,
) -> School:
    check_range("forms", forms, 1, 500)
    check_range("days", days, 1, 10)
    random = seeded(seed)
    # Dealt out to five days in turn, the curriculum has six lessons on each.
    week = [subject for subject, lessons in CURRICULUM.items() for _ in range(lessons)]
    taught = [subject for day in range(days) for subject in week[day % 5 :: 5]]
    courses, days_off, rooms = [], [], {}
    for subject in dict.fromkeys(taught):
        lessons, spare, teacher = taught.count(subject), 0, ""
        for number, form in enumerate(random.permutation(forms).tolist()):
            if spare < lessons:
                teacher, spare = f"{subject} {number}", 9 * days // 2
                if days > 2 and random.rand() < 0.25:
                    spare = 4 * (days - 1)
                    days_off.append((teacher, random.randint(days)))
            courses.append((form, subject, teacher, lessons))
            spare -= lessons
        if subject in SPECIAL_ROOMS:
            rooms[subject] = math.ceil(1.1 * forms * lessons / (days * (PERIODS - 1)))
    return School(
        days,
        pd.DataFrame(courses, columns=["form", "subject", "teacher", "lessons"]),
        rooms,
        pd.DataFrame(days_off, columns=["teacher", "day"]),
    )
