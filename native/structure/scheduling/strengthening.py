"""What the structure of a schedule adds to a search's engine."""

from mypy_extensions import i64

from unanim.native.kernel.literals import TRUE
from unanim.native.loading.builder import Builder
from unanim.native.problem import NOT_EQUAL
from unanim.native.propagators.scheduling.edge_finding import add_edge_finding
from unanim.native.propagators.scheduling.no_overlap import MAX_PAIRED_TASKS, add_disjunction
from unanim.native.propagators.scheduling.tasks import Tasks
from unanim.native.structure.scheduling.clashes import Clashes
from unanim.native.structure.scheduling.resources import Order, Resource


def tighten_disjunctions(builder: Builder, disjunctions: list[tuple[Order, Order]]) -> None:
    """Opposite orders exclude each other, and a big-M row runs faster as a guarded difference."""
    for first, second in disjunctions:
        if first.guard != ~second.guard:
            builder.add_clause([builder.literal(~first.guard), builder.literal(~second.guard)])
        for order in [first, second]:
            if order.is_big_m:
                before = builder.variable(order.before)
                after = builder.variable(order.after)
                builder.add_difference(builder.literal(order.guard), before, order.gap, after)


def strengthen_cliques(
    builder: Builder, cliques: list[Resource], disjunctions: list[tuple[Order, Order]]
) -> None:
    """Treat disjunctions as the machines that they form, with their guards as order literals."""
    size = len(builder.problem.lower)
    orders: dict[int, Order] = {}
    for first, second in disjunctions:
        orders[first.before * size + first.after] = first
        orders[second.before * size + second.after] = second
    for clique in cliques:
        tasks = _tasks_of(builder, clique)
        for early in range(tasks.size if tasks.size <= MAX_PAIRED_TASKS else i64(0)):
            for late in range(tasks.size):
                order = orders.get(clique.starts[early] * size + clique.starts[late])
                if order is not None and order.gap >= clique.durations[early]:
                    tasks.note_order(early, late, builder.literal(order.guard))
        add_edge_finding(builder, tasks)


def separate_clashing_tasks(builder: Builder, clashes: Clashes) -> None:
    tasks = _tasks_of(builder, clashes.tasks)
    for first in range(tasks.size):
        for second in range(first):
            if clashes.need_order(first, second):
                add_disjunction(builder, tasks, first, second)
    for clique in clashes.heaviest_cliques():
        add_edge_finding(builder, _tasks_of(builder, clique))


def _tasks_of(builder: Builder, machine: Resource) -> Tasks:
    domains = builder.domains
    tasks = Tasks(domains)
    one = domains.new_variable(1, 1)
    for task in range(len(machine.starts)):
        duration = domains.new_variable(machine.durations[task], machine.durations[task])
        tasks.add(builder.variable(machine.starts[task]), duration, one, TRUE)
    return tasks


def defer_times(builder: Builder, nodes: list[int]) -> None:
    """Leave to the end the times that, once all tasks are in order, may as well be earliest."""
    problem = builder.problem
    entangled = set(problem.values)
    entangled.update([variable for variable, weight in problem.objective.items() if weight < 0])
    for row in problem.rows:
        is_paired = row.kind == "no_overlap" and len(row.arguments["starts"]) <= MAX_PAIRED_TASKS
        if is_paired:
            entangled.update(row.arguments["durations"])
        elif row.kind != "maximum":
            for name in row.arguments:
                entangled.update(row.variables_in(name))
    for linear in problem.linears:
        times = [variable for variable in linear.variables if nodes[variable] >= 0]
        if len(times) > 2 or linear.relation == NOT_EQUAL:
            entangled.update(times)
    for variable in range(len(nodes)):
        is_wide = problem.upper[variable] - problem.lower[variable] > 1
        if nodes[variable] >= 0 and is_wide and variable not in entangled:
            builder.deferred.add(builder.variable(variable))
