"""Finds the resources of a problem: its rows, and cliques of disjunctions written by hand."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.analysis.graph import CliqueCover, Graph
from unanim.native.problem import AT_MOST, UNGUARDED, Linear, Problem
from unanim.native.rows.resources import Cumulative, TaskRow

CLIQUE_WORK: Final = 1 << 23


@final
class Resource:
    """The tasks that surely take place, at their least durations and demands."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.starts: list[int] = []
        self.durations: list[int] = []
        self.demands: list[int] = []
        self.spans: list[int] = []
        """A length that is safe to reserve for each task; set-up times can make it the longer."""
        self.open_starts: list[int] = []
        """The starts of tasks that may or may not take place."""

    def add(self, start: int, duration: int, demand: int, span: int) -> None:
        self.starts.append(start)
        self.durations.append(duration)
        self.demands.append(demand)
        self.spans.append(span)

    def is_machine(self) -> bool:
        return all(2 * demand > self.capacity for demand in self.demands)


def capacity_of(problem: Problem, row: TaskRow) -> int:
    return problem.upper[row.capacity] if isinstance(row, Cumulative) else 1


def resource_of(problem: Problem, row: TaskRow) -> Resource:
    lower = problem.lower
    upper = problem.upper
    starts, durations, present = row.starts, row.durations, row.present
    demands = row.demands if isinstance(row, Cumulative) else None
    resource = Resource(capacity_of(problem, row))
    for task in range(len(starts)):
        duration = lower[durations[task]]
        demand = 1 if demands is None else lower[demands[task]]
        if problem.is_true(present[task]) and duration > 0 and demand > 0:
            resource.add(starts[task], duration, demand, duration)
        elif upper[durations[task]] > 0 and (demands is None or upper[demands[task]] > 0):
            resource.open_starts.append(starts[task])
    return resource


@final
class Order:
    """`guard => before + gap <= after`, with a positive gap."""

    def __init__(self, guard: int, before: int, gap: int, after: int, is_big_m: bool) -> None:
        self.guard = guard
        self.before = before
        self.gap = gap
        self.after = after
        self.is_big_m = is_big_m


def order_of(problem: Problem, row: Linear) -> Order | None:
    """Reads a guarded difference, or a difference that a large multiple of a Boolean can lift."""
    variables = row.variables
    is_big_m = row.guard == UNGUARDED
    if row.relation != AT_MOST or len(variables) != (3 if is_big_m else 2):
        return None
    guard = row.guard
    gap = -row.bound
    before = after = -1
    for term in range(len(variables)):
        variable = variables[term]
        coefficient = row.coefficients[term]
        if coefficient == 1:
            before = variable
        elif coefficient == -1:
            after = variable
        elif problem.lower[variable] == 0 and problem.upper[variable] == 1:
            guard = variable if coefficient > 0 else ~variable
            gap += max(coefficient, 0)
    if before < 0 or after < 0 or guard == UNGUARDED or gap <= 0:
        return None
    return Order(guard, before, gap, after, is_big_m)


def find_disjunctions(problem: Problem) -> list[tuple[Order, Order]]:
    """Pairs of opposite orders of two variables, one of which must hold."""
    orders: dict[int, list[Order]] = {}
    for row in problem.linears:
        order = order_of(problem, row)
        if order is not None:
            orders.setdefault(order.guard, []).append(order)
    if not orders:
        return []
    choices = [clause for clause in problem.clauses if len(clause) == 2]
    choices += [[guard, ~guard] for guard in orders if guard >= 0]
    disjunctions: list[tuple[Order, Order]] = []
    for choice in choices:
        if choice[0] in orders and choice[1] in orders:
            opposites = {(order.after, order.before): order for order in orders[choice[1]]}
            for order in orders[choice[0]]:
                opposite = opposites.get((order.before, order.after))
                if opposite is not None:
                    disjunctions.append((order, opposite))
    return disjunctions


def gather_cliques(size: int, disjunctions: list[tuple[Order, Order]]) -> list[Resource]:
    """Machines that cover the disjunctions. A task lasts for its least gap to any other."""
    gaps: dict[int, int] = {}
    ends = vec[i64]()
    for first, second in disjunctions:
        for order in [first, second]:
            pair = order.before * size + order.after
            gaps[pair] = max(gaps.get(pair, 0), order.gap)
            ends = append(ends, order.before)
    cover = CliqueCover(Graph(size, ends), CLIQUE_WORK)
    for variable in range(size):
        cover.cover_edges_at(variable, 2)
    resources: list[Resource] = []
    for clique in cover.cliques:
        resource = Resource(1)
        for start in clique:
            own_gaps = [gaps[start * size + other] for other in clique if other != start]
            resource.add(start, min(own_gaps), 1, max(own_gaps))
        resources.append(resource)
    return resources
