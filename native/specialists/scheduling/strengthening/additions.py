"""What the structure of a schedule adds to a search's engine."""

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE, TRUE, negation, value_of, variable_of
from unanim.native.loading.builder import Builder
from unanim.native.problem import NOT_EQUAL, Problem
from unanim.native.propagators.scheduling.edge_finding import add_edge_finding
from unanim.native.propagators.scheduling.no_overlap import MAX_PAIRED_TASKS, add_disjunction
from unanim.native.propagators.scheduling.tasks import Tasks
from unanim.native.rows.functions import Maximum
from unanim.native.rows.resources import Cumulative, TaskRow
from unanim.native.specialists.scheduling.bounds.loads import Loads
from unanim.native.specialists.scheduling.network.resources import Order, Resource
from unanim.native.specialists.scheduling.reading.activities import Activity, Option
from unanim.native.specialists.scheduling.reading.cases import Case
from unanim.native.specialists.scheduling.reading.links import Link
from unanim.native.specialists.scheduling.strengthening.clashes import Clashes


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


def merge_orders(builder: Builder, pairs: list[tuple[Link, Link]]) -> None:
    """Where a machine has its own order literals for a disjunction's tasks, those decide both."""
    problem = builder.problem
    root = Case(problem, [])
    opposites: dict[tuple[int, int], list[Link]] = {}
    for pair in pairs:
        for link in [pair[0], pair[1]]:
            if root.gap(link, root) >= 0:
                key = (int(builder.variable(link.after)), int(builder.variable(link.before)))
                opposites.setdefault(key, []).append(link)
    differences = builder.engine.differences
    first_own = builder.variable(len(problem.lower))
    for edge in range(0, len(differences.sources), 2):
        guard = differences.guards[edge]
        if variable_of(guard) >= first_own and differences.weights[edge] > 0:
            key = (int(differences.sources[edge]), int(differences.target(edge)))
            for link in opposites.get(key, []):
                builder.add_clause([negation(guard), builder.literal(~link.guard)])
                if max(link.guard, ~link.guard) >= problem.declared:
                    builder.deferred.add(builder.variable(max(link.guard, ~link.guard)))


def add_loads(builder: Builder, loads: Loads) -> None:
    """Each resource, and all together, must get through the work of the chosen options."""
    network = loads.network
    goal = network.nodes.index(network.goal)
    for load in [*loads.loads, loads.total] if len(loads.loads) > 1 else loads.loads:
        variables: list[int] = [builder.variable(goal)]
        coefficients = [-load.capacity]
        bound = -load.capacity * network.offsets[goal] - loads.least_total(load)
        for option, energy in load.energies.items():
            activity = loads.owners[option]
            excess = energy - load.least(activity)
            flag = _flag_of(builder, activity, option) if excess > 0 else i64(NONE)
            if flag != NONE:
                variables.append(variable_of(flag))
                coefficients.append(excess)
                bound += excess * (int(value_of(flag)) - 1)
        if len(variables) > 1:
            builder.add_sum_at_most(TRUE, variables, coefficients, bound)


def _flag_of(builder: Builder, activity: Activity, option: Option) -> i64:
    """The literal of a Boolean that is true in this option and in no other; or `NONE`."""
    problem = builder.problem
    for variable, (lower, upper) in option.case.bounds.items():
        if lower == upper and problem.lower[variable] == 0 and problem.upper[variable] == 1:
            literal = variable if lower == 1 else ~variable
            if all(other is option or other.case.is_true(~literal) for other in activity.options):
                return builder.literal(literal)
    return NONE


def defer_times(builder: Builder, nodes: list[int]) -> None:
    """Leave to the end the times that, once all tasks are in order, may as well be earliest."""
    problem = builder.problem
    entangled = set(problem.values)
    entangled.update([variable for variable, weight in problem.objective.items() if weight < 0])
    for row in problem.rows:
        if isinstance(row, TaskRow) and _is_ordered_in_pairs(problem, row):
            entangled.update(row.durations)
        elif not isinstance(row, Maximum):
            entangled.update(row.scope())
    for linear in problem.linears:
        times = [variable for variable in linear.variables if nodes[variable] >= 0]
        if len(times) > 2 or linear.relation == NOT_EQUAL:
            entangled.update(times)
    for variable in range(len(nodes)):
        is_wide = problem.upper[variable] - problem.lower[variable] > 1
        if nodes[variable] >= 0 and is_wide and variable not in entangled:
            builder.deferred.add(builder.variable(variable))


def _is_ordered_in_pairs(problem: Problem, row: TaskRow) -> bool:
    """Whether the resource takes one task at a time, and has an order Boolean for each pair."""
    if isinstance(row, Cumulative):
        is_one = problem.lower[row.capacity] == problem.upper[row.capacity] == 1
        if not is_one or any(problem.upper[demand] > 1 for demand in row.demands):
            return False
    return len(row.starts) <= MAX_PAIRED_TASKS
