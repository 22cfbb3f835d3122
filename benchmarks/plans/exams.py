"""A university's exam timetable, with no clashes, enough seats and time to revise."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated

import numpy as np

import unanim as cp
from unanim.benchmarks.prebuilt import presented
from unanim.models.base.checks import Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance

SITTINGS = 3
"""Each day. The last is too short for a long exam."""
REVISION_GAP = 4
"""Each period by which two exams of a student are closer than this costs 1."""
SAME_DAY_COST, LATE_COST = 5, 50
PROGRAMME_EXAMS = 10


@dataclass(frozen=True, eq=False)
class Session(Instance):
    days: int
    seats: int
    """In each period."""
    exams: int
    enrolments: list[tuple[int, ...]]
    """The exams of each student, in rising order."""
    long_exams: Integers
    large_exams: Integers
    """These take long to mark, and should not fall in the last quarter of the session."""
    order: list[tuple[int, int]]
    """The first of each pair is sat on an earlier day."""

    @property
    def periods(self) -> int:
        return self.days * SITTINGS

    @property
    def first_late_period(self) -> int:
        return self.periods - self.periods // 4

    def sizes(self) -> list[int]:
        counts = Counter(exam for taken in self.enrolments for exam in taken)
        return [counts[exam] for exam in range(self.exams)]

    def shared_students(self) -> Counter[tuple[int, int]]:
        return Counter(pair for taken in self.enrolments for pair in combinations(taken, 2))

    def build(self) -> Built:
        shared = self.shared_students()
        one, other = np.array(list(shared)).T
        students = np.array(list(shared.values()))

        m = cp.Model()
        period = m.int_vars(0, self.periods - 1, self.exams, name="period")
        day = period // SITTINGS
        m.add(period[one] != period[other], name="no clash")
        seats = [self.seats] * self.periods
        m.add(cp.bin_packing(period, self.sizes(), seats, at_most=True), name="seats")
        m.add(period[self.long_exams] % SITTINGS != SITTINGS - 1, name="long exams")
        m.add([day[first] < day[second] for first, second in self.order], name="order")

        m.prefer(day[one] != day[other], SAME_DAY_COST * students, name="one a day")
        gap = abs(period[one] - period[other])
        m.prefer(gap >= REVISION_GAP, students, per="unit", name="time to revise")
        m.prefer(period[self.large_exams] < self.first_late_period, LATE_COST, name="marking")
        return presented(m)


def make(
    exams: Annotated[int, "the number of exams"] = 250,
    students: Annotated[int, "the number of students"] = 4_000,
    days: Annotated[int, "the length of the session"] = 10,
    seed: Annotated[int, "picks the enrolments"] = 1,
) -> Session:
    check_range("exams", exams, 6, 5_000)
    check_range("students", students, 1, 200_000)
    check_range("days", days, 2, 100)
    random = seeded(seed)
    starts = range(0, exams, PROGRAMME_EXAMS)
    programmes = [np.arange(start, start + PROGRAMME_EXAMS) % exams for start in starts]
    intake = random.dirichlet(np.full(len(programmes), 4))
    # The first exams of a programme are its core, which most of its students take.
    appeal = 1 / np.arange(2, PROGRAMME_EXAMS + 2)
    appeal /= appeal.sum()
    enrolments = []
    for home in random.choice(len(programmes), students, p=intake):
        taken = random.choice(programmes[home], random.randint(3, 6), replace=False, p=appeal)
        minor = programmes[(home + random.randint(-3, 4)) % len(programmes)]
        enrolments.append(tuple(sorted({*taken.tolist(), int(random.choice(minor, p=appeal))})))
    sizes = np.bincount(np.concatenate(enrolments), minlength=exams)
    return Session(
        days,
        max(math.ceil(1.2 * sizes.sum() / (days * SITTINGS)), int(sizes.max())),
        exams,
        enrolments,
        long_exams=random.choice(exams, exams // 4, replace=False),
        large_exams=np.argsort(-sizes, kind="stable")[: exams // 6],
        order=[(int(programme[0]), int(programme[1])) for programme in programmes[::2]],
    )
