"""A shop with options or set-ups, as the bounds and the population see it."""

from typing import final

from unanim.native.problem import AT_MOST, EQUAL, Linear, Problem
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.network.graph import NEVER
from unanim.native.specialists.scheduling.network.resources import Resource
from unanim.native.specialists.scheduling.network.temporal import TemporalNetwork
from unanim.native.specialists.scheduling.reading.activities import Activity, Option
from unanim.native.specialists.scheduling.reading.couplings import Couplings
from unanim.native.specialists.scheduling.reading.links import Link, link_of
from unanim.native.specialists.scheduling.reading.setups import find_machines
from unanim.native.specialists.scheduling.reading.tasks import Tasks, read_tasks


@final
class Reading:
    """Reads a problem once, for whichever worker needs it first."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        self.settings = settings
        self._is_read = False
        self._tasks: Tasks | None = None
        self._shop: Shop | None = None

    def tasks(self) -> Tasks | None:
        if not self._is_read:
            self._tasks = read_tasks(self.problem, self.settings)
            self._is_read = True
        return self._tasks

    def shop(self) -> "Shop | None":
        """None unless some task has a choice, or some machine a set-up time."""
        tasks = self.tasks()
        if self._shop is None and tasks is not None:
            self._shop = Shop(tasks)
        return self._shop if self._shop is not None and self._shop.is_flexible() else None


@final
class Shop:
    def __init__(self, tasks: Tasks) -> None:
        self.tasks = tasks
        self.activities = list(tasks.by_start.values())
        self.entering: list[Link] = []
        """The unconditional links into an activity from any other time."""
        self.other_linears: list[Linear] = []
        """The unguarded rows that link no activity."""
        self._read_links()
        self.machines = find_machines(tasks)
        tasks.settings.checkpoint()
        self.couplings = Couplings(tasks, self.other_linears)

    def is_flexible(self) -> bool:
        has_choices = any(len(activity.options) > 1 for activity in self.activities)
        return has_choices or any(len(machine.likely) > 0 for machine in self.machines.values())

    def _read_links(self) -> None:
        tasks = self.tasks
        problem = tasks.problem
        starts = {time for time in tasks.plant.slots if not problem.is_fixed(time)}
        for row in problem.index.plain():
            tasks.settings.pace(len(row.variables))
            links: list[Link] = []
            if not starts.isdisjoint(row.variables):
                for sign in [1, -1] if row.relation == EQUAL else [1]:
                    link = link_of(problem, row, sign, starts)
                    if link is not None and (link.before in starts or link.after in starts):
                        links.append(link)
            if len(links) == 2:
                # Of `end = start + duration`, the half that leads forward in time.
                forward = [link for link in links if link.longest_gap(problem) > 0]
                links = forward or [link for link in links if link.before in starts] or links
            if not links:
                self.other_linears.append(row)
            elif links[0].before in tasks.by_start:
                tasks.by_start[links[0].before].links.append(links[0])
            else:
                self.entering.append(links[0])

    def skeleton(self) -> Problem:
        """The problem's unconditional rows, less the links that lead out of activities."""
        tasks = self.tasks
        root = tasks.root
        problem = tasks.problem.with_bounds(tasks.problem.lower, tasks.problem.upper)
        problem.linears = [
            row
            for row in self.other_linears
            if not any(variable in tasks.by_start for variable in row.variables)
        ] + [precedence(link.before, root.gap(link, root), link.after) for link in self.entering]
        return problem

    def relaxation(self, resources: list[Resource]) -> TemporalNetwork:
        """Its arcs hold in every solution."""
        problem = self.skeleton()
        placeholder = Resource(1)
        placeholder.open_starts = list(self.tasks.plant.slots)
        for activity in self.activities:
            self.tasks.pace(activity)
            for after in dict.fromkeys([link.after for link in activity.links]):
                gap = min([sure_gap(activity, option, after) for option in activity.options])
                if gap > NEVER:
                    problem.linears.append(precedence(activity.start, gap, after))
        return TemporalNetwork(problem, [*resources, placeholder])


def sure_gap(activity: Activity, option: Option, after: int) -> int:
    """How much later than the activity a time must be, given its option; or `NEVER`."""
    case = option.case
    gap: int = NEVER
    for link in activity.links:
        if link.after == after and all(case.is_true(~each) for each in link.alternatives):
            gap = max(gap, case.gap(link, case))
    return gap


def precedence(before: int, gap: int, after: int) -> Linear:
    return Linear([before, after], [1, -1], AT_MOST, -gap)
