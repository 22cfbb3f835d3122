"""Gathers the activities from the rows that mention them, and splits each into its options."""

from typing import final

from librt.vecs import append

from unanim.native.problem import Problem
from unanim.native.rows.resources import Calendar, Changeovers, Cumulative, Reservoir, TaskRow
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.choices.cases import Case, Splitter
from unanim.native.specialists.scheduling.lists.activities import (
    BEGIN,
    END,
    POINTS,
    START,
    Activity,
    Option,
    Plant,
)
from unanim.native.specialists.scheduling.lists.reading.circuits import setup_circuits


@final
class Tasks:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        """After `split`, with the bounds that propagation gives."""
        self.settings = settings
        self.plant = Plant()
        self.plant.variable_count = len(problem.lower)
        self.cases: list[list[Case]] = []
        """By activity and option."""
        self.owners: dict[int, list[int]] = {}
        """The activities whose option decides each variable."""
        self.sizes: list[list[int]] = []
        """By activity, its variables for durations and demands."""
        self._selectors: list[list[int]] = []

    def activity_of(self, time: int) -> int:
        return self.plant.slots[time] // POINTS

    def is_constant(self, time: int) -> bool:
        """Tasks may share such a variable, and so it stands for none of them."""
        return time >= self.problem.declared and self.problem.is_fixed(time)

    def add(self, start: int) -> int:
        """The activity that has this time, or a new one that starts then."""
        plant = self.plant
        if start not in plant.slots:
            number = len(plant.activities)
            plant.slots[start] = POINTS * number + START
            plant.activities = append(plant.activities, Activity(number, start))
            self._selectors.append([])
            self.sizes.append([])
        return self.activity_of(start)

    def gather(self) -> None:
        index = self.problem.index
        slots = self.plant.slots
        for calendar in index.rows_of(Calendar):
            for task in range(len(calendar.starts)):
                start, other = calendar.starts[task], calendar.ends[task]
                if calendar.waits:
                    start, other = other, start
                if not self.is_constant(start):
                    work = [] if calendar.waits else [calendar.works[task]]
                    activity = self._note(start, calendar.present[task], work)
                    if calendar.pauses and not self.is_constant(other):
                        point = BEGIN if calendar.waits else END
                        slots.setdefault(other, POINTS * activity + point)
                    if calendar.waits and not self.problem.is_fixed(calendar.works[task]):
                        self.plant.setups[calendar.works[task]] = activity
        self.plant.circuits = setup_circuits(self.problem)
        for circuit in self.plant.circuits:
            for member in circuit.members:
                slots.setdefault(member.begin, POINTS * self.add(member.start) + BEGIN)
        # What these take of a resource lasts as long as their times say, whatever their option.
        stretchy = {slot // POINTS for slot in slots.values() if slot % POINTS != START}
        for row in index.rows_of(TaskRow):
            self.settings.pace(len(row.starts))
            for task in range(len(row.starts)):
                if not self.is_constant(row.starts[task]):
                    demands = [row.demands[task]] if isinstance(row, Cumulative) else []
                    activity = self._note(row.starts[task], row.present[task], demands)
                    if activity not in stretchy:
                        self.sizes[activity].append(row.durations[task])
        for sequence in index.rows_of(Changeovers):
            for start, present in zip(sequence.starts, sequence.present, strict=True):
                if not self.is_constant(start):
                    self._note(start, present, [])
        for stock in index.rows_of(Reservoir):
            for time, present in zip(stock.times, stock.present, strict=True):
                if time in slots:
                    self._note(time, present, [])

    def _note(self, time: int, present: int, sizes: list[int]) -> int:
        activity = self.add(time)
        self._selectors[activity].append(max(present, ~present))
        self.sizes[activity] += sizes
        return activity

    def split(self) -> bool:
        """False if the problem has no solution, or this would take too long."""
        problem = self.problem
        slots = self.plant.slots
        timeless = problem.with_bounds(problem.lower, problem.upper)
        timeless.linears = [
            row for row in problem.linears if not any(each in slots for each in row.variables)
        ]
        splitter = Splitter(timeless, self.settings)
        if not splitter.is_feasible:
            return False
        self.problem = problem.with_bounds(splitter.problem.lower, splitter.problem.upper)
        for activity in range(len(self.sizes)):
            self.settings.pace(64)
            sizes = [size for size in self.sizes[activity] if not self.problem.is_fixed(size)]
            cases = splitter.split(self._selectors[activity], sizes)
            if not cases or splitter.is_over_budget():
                return False
            self._adopt(activity, cases)
        return True

    def add_milestone(self, time: int) -> None:
        """An activity that takes nothing."""
        self._adopt(self.add(time), [Case(self.problem, [])])

    def _adopt(self, number: int, cases: list[Case]) -> None:
        activity = self.plant.activities[number]
        activity.is_pinned = self.problem.is_fixed(activity.start)
        self.cases.append(cases)
        for place in range(len(cases)):
            activity.options = append(activity.options, Option(place))
        for variable in cases[0].bounds:
            if all(case.is_fixed(variable) for case in cases):
                self.own(number, variable)

    def own(self, activity: int, variable: int) -> None:
        """Each option gives the variable the least value that it allows."""
        if variable not in self.plant.slots and variable not in self.plant.setups:
            self.owners.setdefault(variable, []).append(activity)

    def holds(self, activity: int, literal: int) -> list[bool]:
        """For each option, whether the literal is sure to be true."""
        return [case.is_true(literal) for case in self.cases[activity]]

    def note_values(self) -> None:
        activities = self.plant.activities
        for variable, owners in self.owners.items():
            for owner in owners:
                for option in activities[owner].options:
                    value = self.cases[owner][option.place].lower(variable)
                    option.values = append(append(option.values, variable), value)
                    if len(owners) > 1:
                        option.shared = append(append(option.shared, variable), value)
