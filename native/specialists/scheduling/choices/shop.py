"""A flexible shop: what the bounds and the local search each need to know of it."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.analysis.costs import sole_definition
from unanim.native.problem import AT_MOST, EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.resources import Cumulative, NoOverlap2d, SetupTimes, TaskRow
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.choices.couplings import Couplings
from unanim.native.specialists.scheduling.choices.links import Conditionals, Link
from unanim.native.specialists.scheduling.choices.operations import Operation, Operations, Way
from unanim.native.specialists.scheduling.choices.requests import Requests
from unanim.native.specialists.scheduling.choices.setups import Machine, find_machines
from unanim.native.specialists.scheduling.graph import NEVER
from unanim.native.specialists.scheduling.heuristics.modes import Mode, Modes
from unanim.native.specialists.scheduling.network import TemporalNetwork
from unanim.native.specialists.scheduling.resources import Resource, order_of


def may_have_choices(problem: Problem) -> bool:
    """A quick test, which every problem with a shop passes."""
    return has_open_task(problem) or _has_guarded_order(problem)


def find_shop(problem: Problem, settings: Settings) -> "Shop | None":
    """None unless some task has a choice, or some machine a set-up time."""
    requests = Requests(problem)
    settings.checkpoint()
    conditionals = Conditionals(problem, {request.start for request in requests.all})
    if not (conditionals.pairs or conditionals.singles or has_open_task(problem)):
        return None
    settings.checkpoint()
    requests.add_disjunctions(conditionals)
    settings.checkpoint()
    if not requests.all:
        return None
    operations = Operations(problem, requests, conditionals, settings)
    if not operations.read():
        return None
    machines = find_machines(operations)
    settings.checkpoint()
    has_choices = any(len(operation.ways) > 1 for operation in operations.by_start.values())
    if has_choices or any(len(machine.likely) > 0 for machine in machines.values()):
        return Shop(operations, machines)
    return None


def _has_guarded_order(problem: Problem) -> bool:
    has_resources = len(problem.index.rows_of(TaskRow)) > 0
    for row in problem.linears:
        size = len(row.variables)
        is_order = row.relation == AT_MOST and size >= 2 and (size <= 4 or has_resources)
        if is_order and (row.guard != UNGUARDED or order_of(problem, row) is not None):
            return True
    return False


def has_open_task(problem: Problem) -> bool:
    """Whether a task's presence, duration, demand or lane may be a choice, or it has set-ups."""
    for row in problem.index.rows_of(TaskRow):
        demands = row.demands if isinstance(row, Cumulative) else []
        for variable in row.durations + demands + row.variables_in("present"):
            if problem.lower[variable] < problem.upper[variable]:
                return True
    return len(problem.index.rows_of(NoOverlap2d)) + len(problem.index.rows_of(SetupTimes)) > 0


@final
class Shop:
    def __init__(self, operations: Operations, machines: dict[int, Machine]) -> None:
        self.operations = operations
        self.machines = machines
        self.couplings = Couplings(operations)
        self.ways: list[Way | None] = []
        """By the number of the mode; None for a node that is no operation."""
        self.nodes: dict[Operation, int] = {}

    def relaxation(self, resources: list[Resource]) -> TemporalNetwork:
        """Its arcs hold in every solution."""
        problem = self._skeleton()
        placeholder = Resource(1)
        for operation in self.operations.by_start.values():
            self.operations.pace(operation)
            placeholder.open_starts.append(operation.start)
            for after in dict.fromkeys([link.after for link in operation.links]):
                gap = min([sure_gap(operation, way, after) for way in operation.ways])
                if gap > NEVER:
                    problem.linears.append(_arc(operation.start, gap, after))
        return TemporalNetwork(problem, [*resources, placeholder])

    def _skeleton(self) -> Problem:
        """The problem's unconditional rows, less the links that lead out of operations."""
        operations = self.operations
        root = operations.root
        problem = operations.problem.with_bounds(operations.problem.lower, operations.problem.upper)
        problem.linears = [
            row
            for row in operations.other_linears
            if not any(variable in operations.by_start for variable in row.variables)
        ] + [
            _arc(link.before, root.gap(link, root), link.after)
            for link in operations.links
            if link.before not in operations.by_start
        ]
        return problem

    def layout(self) -> Modes:
        """For local search: arcs that suffice in every mode, and that stretch with the duration."""
        operations = self.operations
        problem = self._skeleton()
        problem.upper = problem.upper[:]
        _spell_out_objective(problem)
        shortest = Resource(1)
        options: dict[Operation, list[Mode]] = {}
        for operation in operations.by_start.values():
            operations.pace(operation)
            start = operation.start
            modes = options[operation] = [_mode_of(operation, way) for way in operation.ways]
            lags = _lags(operation, modes)
            least: int = min([mode.duration for mode in modes])
            latest = [int(mode.deadline) - least for mode in modes if not mode.is_absent]
            # A start with one value would be taken for a constant that others share.
            problem.upper[start] = max([*latest, problem.lower[start] + 1])
            problem.linears += [_arc(start, least + lags[after], after) for after in lags]
            shortest.add(start, least, 1, least)
        for fixture in operations.fixtures:
            options[fixture] = [_mode_of(fixture, fixture.ways[0])]
            shortest.add(fixture.start, fixture.ways[0].duration, 1, fixture.ways[0].duration)
        network = TemporalNetwork(problem, [shortest])
        operations.settings.checkpoint()
        network.capacities = operations.requests.capacities
        by_node = [[Mode(0)] for _node in range(network.size)]
        ways: list[list[Way | None]] = [[None] for _node in range(network.size)]
        for place, operation in enumerate(options):
            node = self.nodes[operation] = network.uses[0][place].node
            by_node[node] = options[operation]
            ways[node] = [*operation.ways]
        for node_ways in ways:
            self.ways += node_ways
        return self._coupled(Modes(network, by_node), problem)

    def _coupled(self, modes: Modes, problem: Problem) -> Modes:
        numbers = {way: number for number, way in enumerate(self.ways) if way is not None}
        couplings = self.couplings
        costs = couplings.amounts(list(problem.objective), list(problem.objective.values()))
        for operation in self.nodes:
            for way in operation.ways:
                if modes.all[numbers[way]].is_absent:
                    weight = problem.objective.get(operation.start, 0)
                    costs[way] = costs.get(way, 0) + weight * way.case.lower(operation.start)
        for way, cost in costs.items():
            modes.add_cost(numbers[way], float(cost))
        for budget in couplings.budgets:
            modes.add_budget(
                {numbers[way]: amount for way, amount in budget.amounts.items()}, budget.limit
            )
        for way, rivals in couplings.clashes.items():
            modes.add_clashes(numbers[way], sorted([numbers[rival] for rival in rivals]))
        for machine in self.machines.values():
            if len(machine.likely) > 0:
                modes.add_setups([numbers[way] for way in machine.ways], machine.likely)
        modes.recount()
        return modes

    def values_of(self, chosen: vec[i64]) -> dict[int, int]:
        """The variables that the modes fix."""
        values: dict[int, int] = {}
        for number in chosen:
            way = self.ways[number]
            if way is not None:
                for variable, (lower, upper) in way.case.bounds.items():
                    if lower == upper:
                        values[variable] = lower
        return values

    def modes_of(self, ways: list[Way]) -> list[int]:
        wanted = set(ways)
        return [number for number, way in enumerate(self.ways) if way in wanted]

    def modes_in(self, solution: list[int], modes: Modes) -> vec[i64]:
        chosen = modes.current[:]
        for operation, node in self.nodes.items():
            for place, way in enumerate(operation.ways):
                if all(solution[variable] == value for variable, value in way.case.decisions):
                    chosen[node] = modes.firsts[node] + place
        return chosen


def sure_gap(operation: Operation, way: Way, after: int) -> int:
    """How much later than the operation a time must be, given its way; or `NEVER`."""
    case = way.case
    gap: int = NEVER
    for link in operation.links:
        if link.after == after and all(
            case.is_true(~alternative) for alternative in link.alternatives
        ):
            gap = max(gap, case.gap(link, case))
    return gap


def _arc(before: int, gap: int, after: int) -> Linear:
    return Linear([before, after], [1, -1], AT_MOST, -gap)


def _mode_of(operation: Operation, way: Way) -> Mode:
    mode = Mode(way.duration)
    mode.machine = way.machine
    mode.uses = [(holding.resource, holding.demand) for holding in way.holdings]
    mode.is_absent = not way.holdings and way.case.is_fixed(operation.start)
    if not mode.is_absent:
        mode.release = way.case.lower(operation.start)
        mode.deadline = way.case.upper(operation.start) + way.duration
    return mode


def _lags(operation: Operation, modes: list[Mode]) -> dict[int, int]:
    """The time from its end to each later time. A mode that holds nothing is stretched to fit."""
    lags: dict[int, int] = {}
    for holds in [True, False]:
        for place, way in enumerate(operation.ways):
            if holds != bool(way.holdings):
                continue
            mode = modes[place]
            for link in _applying(operation.links, way):
                excess = way.case.gap(link, way.case) - int(mode.duration)
                if holds or link.after not in lags:
                    lags[link.after] = max(lags.get(link.after, excess), excess)
                elif 0 < excess - lags[link.after] < 1 << 39:
                    mode.duration += excess - lags[link.after]
                    mode.deadline += excess - lags[link.after]
    return lags


def _applying(links: list[Link], way: Way) -> list[Link]:
    return [link for link in links if not any(way.case.is_true(each) for each in link.alternatives)]


def _spell_out_objective(problem: Problem) -> None:
    """Replace an objective of one variable by the long sum that defines it."""
    row, costs = sole_definition(problem.objective, problem.linears) or (None, None)
    if row and costs and row.relation == EQUAL and len(row.variables) >= 3:
        problem.objective = costs.terms
        problem.linears.remove(row)
