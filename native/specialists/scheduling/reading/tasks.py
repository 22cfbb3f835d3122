"""Gathers the activities from the rows that mention them, and splits each into its options."""

from typing import Final, final

from librt.vecs import append

from unanim.native.kernel.literals import NONE
from unanim.native.problem import Linear, Problem
from unanim.native.rows.resources import Calendar, Changeovers, Reservoir, TaskRow
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.reading.activities import (
    BEGIN,
    END,
    POINTS,
    START,
    Activity,
    Holding,
    Option,
    Plant,
)
from unanim.native.specialists.scheduling.reading.cases import Case, Splitter
from unanim.native.specialists.scheduling.reading.circuits import setup_circuits
from unanim.native.specialists.scheduling.reading.links import Conditionals, link_of
from unanim.native.specialists.scheduling.reading.requests import Request, Requests
from unanim.native.specialists.scheduling.shapes import is_timetable

ITEMS_PER_OPTION: Final = 32


def is_placed(row: object) -> bool:
    return isinstance(row, TaskRow) or is_timetable(row)


def read_tasks(problem: Problem, settings: Settings) -> "Tasks | None":
    """None if there are none, if the problem has no solution, or if it would take too long."""
    requests = Requests(problem)
    settings.checkpoint()
    conditionals = Conditionals(problem, {request.start for request in requests.all})
    settings.checkpoint()
    requests.add_disjunctions(conditionals)
    if not (requests.all or any(is_timetable(row) for row in problem.rows)):
        return None
    tasks = Tasks(problem, settings, requests, conditionals)
    return tasks if tasks.read() else None


@final
class Tasks:
    """Every solution gives each activity one of its options, so bounds may rest on them."""

    def __init__(
        self, problem: Problem, settings: Settings, requests: Requests, conditionals: Conditionals
    ) -> None:
        self.problem = problem
        """After `read`, with the bounds that propagation gives."""
        self.settings = settings
        self.requests = requests
        self.conditionals = conditionals
        self.root = Case(problem, [])
        self.plant = Plant()
        self.plant.variable_count = len(problem.lower)
        self.by_start: dict[int, Activity] = {}
        """The activities whose time or option is open."""
        self.fixtures: list[Activity] = []
        """The others, and the tasks at constant times, such as breaks."""
        self.owners: dict[int, list[int]] = {}
        """The activities whose option decides each variable."""
        self.anchors: dict[int, Request] = {}
        """For a start that only one option has, its request, which now has the task's start."""
        self.sizes: list[list[int]] = []
        """By activity, its variables for durations and demands."""
        self._selectors: list[list[int]] = []
        self._requests: list[list[Request]] = []

    def activity_of(self, time: int) -> Activity:
        return self.plant.activities[self.plant.slots[time] // POINTS]

    def is_constant(self, time: int) -> bool:
        """Tasks may share such a variable, and so it stands for none of them."""
        return time >= self.problem.declared and self.problem.is_fixed(time)

    def pace(self, activity: Activity) -> None:
        """Note that a long pass has dealt with it."""
        self.settings.pace(ITEMS_PER_OPTION * len(activity.options))

    def read(self) -> bool:
        self._gather_stretchy()
        splitter = Splitter(self._without_orders(), self.settings)
        self.settings.checkpoint()
        if not splitter.is_feasible:
            return False
        self._anchor(splitter)
        self.problem = self.problem.with_bounds(splitter.problem.lower, splitter.problem.upper)
        self.root = Case(self.problem, [])
        self._gather_others()
        for activity in self.plant.activities:
            number = activity.number
            sizes = [size for size in self.sizes[number] if not self.problem.is_fixed(size)]
            self._adopt(activity, splitter.split(self._selectors[number], sizes))
            if len(activity.options) == 0 or splitter.is_over_budget():
                return False
            if activity.is_pinned and len(activity.options) == 1:
                self.fixtures.append(activity)
            else:
                self.by_start[activity.start] = activity
            self.pace(activity)
        return True

    def add_milestone(self, time: int) -> None:
        """An activity that takes nothing."""
        self._note(time, NONE, [])
        self._adopt(self.activity_of(time), [self.root])

    def _note(self, time: int, selector: int, sizes: list[int]) -> int:
        """The number of the activity that has this time, or of a new one that starts then."""
        plant = self.plant
        if time not in plant.slots:
            plant.slots[time] = POINTS * len(plant.activities) + START
            plant.activities = append(plant.activities, Activity(len(plant.activities), time))
            self._selectors.append([])
            self._requests.append([])
            self.sizes.append([])
        number = plant.slots[time] // POINTS
        if selector != NONE:
            self._selectors[number].append(selector)
        self.sizes[number] += [size for size in sizes if size != NONE]
        return number

    def _gather_stretchy(self) -> None:
        """The activities with calendars or set-ups, which have more times than a start."""
        plant = self.plant
        for calendar in self.problem.index.rows_of(Calendar):
            for task in range(len(calendar.starts)):
                start, other = calendar.starts[task], calendar.ends[task]
                if calendar.waits:
                    start, other = other, start
                if not self.is_constant(start):
                    work, present = calendar.works[task], calendar.present[task]
                    sizes = [] if calendar.waits else [work]
                    number = self._note(start, max(present, ~present), sizes)
                    if calendar.pauses and not self.is_constant(other):
                        slot = POINTS * number + (BEGIN if calendar.waits else END)
                        if plant.slots.setdefault(other, slot) // POINTS != number:
                            plant.twins.add((plant.slots[other], slot))
                    if calendar.waits and not self.problem.is_fixed(work):
                        plant.setups[work] = number
        plant.circuits = setup_circuits(self.problem)
        for circuit in plant.circuits:
            for member in circuit.members:
                number = self._note(member.start, NONE, [])
                plant.slots.setdefault(member.begin, POINTS * number + BEGIN)

    def _gather_others(self) -> None:
        index = self.problem.index
        slots = self.plant.slots
        # What these take of a resource lasts as long as their times say, whatever their option.
        stretchy = {slot // POINTS for slot in slots.values() if slot % POINTS != START}
        for request in self.requests.all:
            self.settings.pace(1)
            if self.is_constant(request.start):
                fixture = Activity(NONE, request.start)
                fixture.options = append(fixture.options, _option(fixture, self.root, [request]))
                self.fixtures.append(fixture)
                continue
            number = self._note(request.start, request.selector, [request.demand])
            self._requests[number].append(request)
            if number not in stretchy:
                self._note(request.start, NONE, [request.duration])
        for sequence in index.rows_of(Changeovers):
            for start, present in zip(sequence.starts, sequence.present, strict=True):
                if not self.is_constant(start):
                    self._note(start, max(present, ~present), [])
        for stock in index.rows_of(Reservoir):
            for time, present in zip(stock.times, stock.present, strict=True):
                if time in slots:
                    self._note(time, max(present, ~present), [])

    def _without_orders(self) -> Problem:
        """A choice then affects little but its own task, so trying it is quick."""
        problem = self.problem
        times = [*self.plant.slots, *[request.start for request in self.requests.all]]
        open_times = {time for time in times if not problem.is_fixed(time)}
        relaxation = problem.with_bounds(problem.lower, problem.upper)
        relaxation.clauses = self.conditionals.other_clauses
        relaxation.linears = [row for row in problem.linears if not self._orders(row, open_times)]
        return relaxation

    def _orders(self, row: Linear, times: set[int]) -> bool:
        count = len([each for each in row.variables if each in times])
        return count > 1 or (count == 1 and link_of(self.problem, row, 1, times) is not None)

    def _anchor(self, splitter: Splitter) -> None:
        """An option with a start of its own, equal to another while it is chosen, takes that."""
        problem = self.problem
        ties = self.conditionals.ties
        if not ties:
            return
        ordered = {each for row in problem.rows if is_timetable(row) for each in row.scope()}
        for linear in problem.linears:
            if problem.is_true(linear.guard) and len(linear.variables) > 1:
                ordered.update(linear.variables)
        for request in self.requests.all:
            own = request.start
            if request.selector == NONE or own in ordered or own not in ties:
                continue
            # The selector becomes an alternative of the moved links, so it has to be a literal.
            if not problem.is_boolean(request.selector):
                continue
            case = splitter.assume(request.selector, request.value)
            for guard, other in ties[own]:
                if case.is_true(guard) and (other in ordered or len(ties[other]) > len(ties[own])):
                    request.start = other
                    self.anchors[own] = request
                    break

    def _adopt(self, activity: Activity, cases: list[Case]) -> None:
        """Its options are the cases in which no resource is too small for it."""
        plant = self.plant
        capacities = self.requests.capacities
        activity.is_pinned = self.problem.is_fixed(activity.start)
        for case in cases:
            option = _option(activity, case, self._requests[activity.number])
            if all(each.demand <= capacities[each.resource] for each in option.holdings):
                activity.options = append(activity.options, option)
        for variable in cases[0].bounds if cases else {}:
            is_decided = all(option.case.is_fixed(variable) for option in activity.options)
            if is_decided and variable not in plant.slots and variable not in plant.setups:
                self.owners.setdefault(variable, []).append(activity.number)


def _option(activity: Activity, case: Case, requests: list[Request]) -> Option:
    option = Option(len(activity.options), case)
    for request in requests:
        if request.applies_in(case):
            holding = Holding(request, request.duration_in(case), request.demand_in(case))
            if holding.duration > 0 and holding.demand > 0:
                option.holdings.append(holding)
                if holding.start == activity.start:
                    option.span = max(option.span, holding.duration)
    return option
