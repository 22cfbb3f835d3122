"""Keeps tasks in a partial order of a solution, which unlike their times leaves room to improve.

This is the relaxation of Godard, Laborie and Nuijten (2005).
"""

from heapq import heappop, heappush
from typing import final

from unanim.native.problem import EQUAL, Problem
from unanim.native.rows.resources import Cumulative, TaskRow
from unanim.native.support.buffers import integers
from unanim.native.support.union_find import UnionFind


@final
class TaskSet:
    """The tasks of all resources, each known by its start."""

    def __init__(self, problem: Problem) -> None:
        self.resources = problem.index.rows_of(TaskRow)
        self.machines = [
            [start for start in row.starts if not problem.is_fixed(start)] for row in self.resources
        ]
        self.choices: dict[int, list[int]] = {start: [] for row in self.machines for start in row}
        """By task, the variables that say how it is done."""
        self.ends: dict[tuple[int, int], int] = {}
        """By start and duration, the variable that is their sum."""
        jobs = UnionFind(len(problem.lower))
        for linear in problem.index.plain() if self.choices else []:
            variables = linear.variables
            if len(variables) == 3 and linear.relation == EQUAL and linear.bound == 0:
                for first, second, end in [(0, 1, 2), (1, 2, 0), (2, 0, 1)]:
                    factor = -linear.coefficients[end]
                    if linear.coefficients[first] == linear.coefficients[second] == factor:
                        self.ends[variables[first], variables[second]] = variables[end]
                        self.ends[variables[second], variables[first]] = variables[end]
            if len(variables) <= 3:
                wide = [each for each in variables if problem.span(each) > 1]
                if len(wide) > 1 and not any(each in problem.objective for each in wide):
                    jobs.join(integers(wide))
        self.jobs = [[each for each in job if each in self.choices] for job in jobs.sets()]
        self.jobs = [job for job in self.jobs if job]
        for row in self.resources:
            for task, start in enumerate(row.starts):
                found = [max(row.present[task], ~row.present[task])]
                found += [row.demands[task]] if isinstance(row, Cumulative) else []
                found += [] if (start, row.durations[task]) in self.ends else [row.durations[task]]
                if start in self.choices:
                    self.choices[start] += [each for each in found if not problem.is_fixed(each)]

    def precedences(
        self, resource: TaskRow, solution: list[int], kept: set[int]
    ) -> list[tuple[int, int, int]]:
        """Enough of them to keep these tasks within the capacity: before, delay and after.

        Each takes its units from the tasks that have ended longest ago (Policella and others 2007).
        """
        tasks: list[tuple[int, int]] = []
        for task, start in enumerate(resource.starts):
            present = resource.present[task]
            is_present = solution[present] == 1 if present >= 0 else solution[~present] == 0
            if start in kept and is_present and solution[resource.durations[task]] > 0:
                tasks.append((solution[start], task))
        unused = solution[resource.capacity] if isinstance(resource, Cumulative) else 1
        holders: list[tuple[int, int, int]] = []
        precedences: list[tuple[int, int, int]] = []
        for begin, task in sorted(tasks):
            demand = solution[resource.demands[task]] if isinstance(resource, Cumulative) else 1
            needed = max(demand - unused, 0)
            unused -= demand - needed
            while needed > 0:
                end, other, units = heappop(holders)
                start, duration = resource.starts[other], resource.durations[other]
                before = self.ends.get((start, duration), start)
                precedences.append((before, end - solution[before], resource.starts[task]))
                if units > needed:
                    heappush(holders, (end, other, units - needed))
                needed -= units
            if demand > 0:
                heappush(holders, (begin + solution[resource.durations[task]], task, demand))
        return precedences
