"""CP-SAT models. Each fills a model and its settings, and returns how to read the solution."""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import isqrt
from typing import Any

import numpy as np
from ortools.sat.python.cp_model import (
    CHOOSE_FIRST,
    CHOOSE_MIN_DOMAIN_SIZE,
    FIXED_SEARCH,
    SELECT_MEDIAN_VALUE,
    SELECT_MIN_VALUE,
    CpModel,
    IntervalVar,
    IntVar,
    LinearExpr,
)
from ortools.sat.python.cp_model_helper import SatParameters

from unanim.benchmarks.peers import preparation
from unanim.benchmarks.peers.cpsat.reading import Reader, choices_of, values_of
from unanim.benchmarks.peers.cpsat.rostering import rostering
from unanim.benchmarks.peers.cpsat.routes import cvrp
from unanim.benchmarks.peers.cpsat.shops import flow_shop, general_project, open_shop
from unanim.models.colouring import Colouring
from unanim.models.cvrp import Deliveries
from unanim.models.flowshop import FlowShop
from unanim.models.golomb import Golomb
from unanim.models.jobshop import JobShop
from unanim.models.knapsack import Knapsack
from unanim.models.openshop import OpenShop
from unanim.models.queens import Queens
from unanim.models.rcpsp import GeneralProject, Project
from unanim.models.rostering import Ward
from unanim.models.sudoku import Sudoku
from unanim.models.tsp import Tour

MAX_ORDERED_TASKS = 30
"""The most tasks on a machine for which a Boolean per pair pays."""
MAX_SYMMETRY_VERTICES = 40
"""How many vertices take part in breaking colour symmetry, whose clauses grow in length."""


def _search_at_once(settings: SatParameters, linearization: int = 0) -> None:
    """Turns off the analyses that cost more than they save on an already tight model."""
    settings.cp_model_presolve = False
    settings.cp_model_probing_level = 0
    settings.symmetry_level = 0
    settings.use_sat_inprocessing = False
    settings.linearization_level = linearization


def queens(model: CpModel, settings: SatParameters, instance: Queens) -> Reader:
    """Integers under first-fail count fastest; a Boolean board finds one solution soonest."""
    n = instance.n
    _search_at_once(settings)
    if settings.enumerate_all_solutions:
        columns = [model.new_int_var(0, n - 1, "") for _ in range(n)]
        for slope in (0, 1, -1):
            model.add_all_different([column + slope * row for row, column in enumerate(columns)])
        middle_first = [columns[row] for row in sorted(range(n), key=lambda row: abs(2 * row - n))]
        model.add_decision_strategy(middle_first, CHOOSE_MIN_DOMAIN_SIZE, SELECT_MEDIAN_VALUE)
        settings.search_branching = FIXED_SEARCH
        return values_of(columns)
    board = np.array([model.new_bool_var("") for _ in range(n * n)]).reshape(n, n)
    for line in (*board, *board.T):
        model.add_exactly_one(line.tolist())
    for offset in range(2 - n, n - 1):
        model.add_at_most_one(board.diagonal(offset).tolist())
        model.add_at_most_one(board[::-1].diagonal(offset).tolist())
    return choices_of(dict(enumerate(row)) for row in board)


def sudoku(model: CpModel, settings: SatParameters, instance: Sudoku) -> Reader:
    """One Boolean for each value that the givens leave to a cell."""
    _search_at_once(settings)
    side = len(instance.givens)
    box = isqrt(side)
    givens = instance.givens.ravel().tolist()
    units = [
        (row, side + column, 2 * side + row // box * box + column // box)
        for row in range(side)
        for column in range(side)
    ]
    missing = [set(range(1, side + 1)) for _ in range(3 * side)]
    for given, cell_units in zip(givens, units, strict=True):
        for unit in cell_units:
            missing[unit].discard(given)
    # A given that is repeated leaves its unit with more values than cells, and so no solution.
    places: list[dict[int, list[IntVar]]] = [{value: [] for value in unit} for unit in missing]
    true = model.new_constant(1)
    cells = []
    for given, cell_units in zip(givens, units, strict=True):
        if given:
            cells.append({given: true})
            continue
        values = set.intersection(*(missing[unit] for unit in cell_units))
        cells.append({value: model.new_bool_var("") for value in values})
        model.add_exactly_one(cells[-1].values())
        for value, chosen in cells[-1].items():
            for unit in cell_units:
                places[unit][value].append(chosen)
    for unit_places in places:
        for options in unit_places.values():
            model.add_exactly_one(options)
    return choices_of(cells)


def golomb(model: CpModel, settings: SatParameters, instance: Golomb) -> Reader:
    count = instance.marks
    marks = [model.new_int_var(0, count**2 if mark else 0, "") for mark in range(count)]
    distances = {}
    for left, right in combinations(range(count), 2):
        inside, outside = right - left, count - 1 - right + left
        distance = model.new_int_var(inside * (inside + 1) // 2, count**2, "")
        model.add(distance == marks[right] - marks[left])
        model.add(distance <= marks[-1] - outside * (outside + 1) // 2)
        distances[left, right] = distance
    model.add_all_different(distances.values())
    if count > 2:
        model.add(distances[0, 1] < distances[count - 2, count - 1])
    model.minimize(marks[-1])
    model.add_decision_strategy(marks, CHOOSE_FIRST, SELECT_MIN_VALUE)
    settings.linearization_level = 0
    return values_of(marks)


def _schedule(
    model: CpModel, windows: preparation.Windows
) -> tuple[Sequence[IntVar], Sequence[IntervalVar]]:
    """Tasks in their windows and order, with the makespan as objective."""
    durations = windows.durations.tolist()
    bounds = zip(windows.heads.tolist(), windows.latest.tolist(), strict=True)
    starts = [model.new_int_var(low, high, "") for low, high in bounds]
    for before, after in windows.precedences.tolist():
        model.add(starts[before] + durations[before] <= starts[after])
    makespan = model.new_int_var(0, windows.horizon, "")
    for last in np.flatnonzero(windows.tails == 0).tolist():
        model.add(starts[last] + durations[last] <= makespan)
    model.minimize(makespan)
    if windows.greedy is not None:
        for start, value in zip(starts, windows.greedy.tolist(), strict=True):
            model.add_hint(start, value)
        model.add_hint(makespan, windows.horizon)
    return starts, [
        model.new_fixed_size_interval_var(start, duration, "")
        for start, duration in zip(starts, durations, strict=True)
    ]


def jobshop(model: CpModel, settings: SatParameters, shop: JobShop) -> Reader:
    windows = preparation.shop_windows(shop)
    starts, intervals = _schedule(model, windows)
    durations = windows.durations.tolist()
    for tasks in preparation.machine_tasks(shop):
        model.add_no_overlap([intervals[task] for task in tasks])
        if len(tasks) > MAX_ORDERED_TASKS:
            continue
        for one, other in combinations(tasks, 2):
            first = model.new_bool_var("")
            model.add(starts[one] + durations[one] <= starts[other]).only_enforce_if(first)
            model.add(starts[other] + durations[other] <= starts[one]).only_enforce_if(~first)
    settings.use_sat_inprocessing = False
    settings.cp_model_probing_level = 0
    settings.linearization_level = 0
    return values_of(starts)


def rcpsp(model: CpModel, settings: SatParameters, project: Project) -> Reader:
    starts, intervals = _schedule(model, preparation.project_windows(project))
    for demands, capacity in zip(project.demands, project.capacities.tolist(), strict=True):
        users = np.flatnonzero(demands * project.durations)
        model.add_cumulative(
            [intervals[task] for task in users.tolist()], demands[users].tolist(), capacity
        )
    settings.linearization_level = 0
    return values_of(starts)


def colouring(model: CpModel, settings: SatParameters, graph: Colouring) -> Reader:
    palette = preparation.palette(graph, settings.enumerate_all_solutions)
    colours = range(palette.size)
    has = [[model.new_bool_var("") for _ in colours] for _ in range(graph.vertices)]
    for options in has:
        model.add_exactly_one(options)
    for vertex, colour in zip(palette.clique, colours, strict=False):
        model.add_bool_and(has[vertex][colour])
    used = [model.new_bool_var("") for _ in colours] if graph.colours is None else []
    for colour in colours:
        unused = [~used[colour]] if used else []
        for clique in palette.cliques:
            model.add_at_most_one([has[vertex][colour] for vertex in clique] + unused)
    if used:
        for colour in colours[1:]:
            model.add_implication(used[colour], used[colour - 1])
        for vertex in set(range(graph.vertices)).difference(*palette.cliques):
            model.add_bool_and(has[vertex][0])
        model.minimize(LinearExpr.sum(used))
        settings.optimize_with_core = True
    if palette.clique:
        # The colours that the clique leaves are interchangeable, so they may appear in order.
        rest = palette.order[len(palette.clique) :][:MAX_SYMMETRY_VERTICES]
        for colour in colours[len(palette.clique) + 1 :]:
            for place, vertex in enumerate(rest):
                earlier = [has[other][colour - 1] for other in rest[:place]]
                model.add_bool_or([~has[vertex][colour], *earlier])
    for options, greedy in zip(has, palette.greedy or [], strict=False):
        for colour in colours:
            model.add_hint(options[colour], colour == greedy)
    for is_used in used:
        model.add_hint(is_used, True)
    _search_at_once(settings)
    return choices_of(dict(enumerate(options)) for options in has)


def knapsack(model: CpModel, settings: SatParameters, instance: Knapsack) -> Reader:
    taken = [model.new_bool_var("") for _ in instance.profits]
    for weights, capacity in zip(instance.weights, instance.capacities.tolist(), strict=True):
        model.add(LinearExpr.weighted_sum(taken, weights.tolist()) <= capacity)
    model.maximize(LinearExpr.weighted_sum(taken, instance.profits.tolist()))
    _search_at_once(settings, linearization=1)
    return values_of(taken)


def tsp(model: CpModel, settings: SatParameters, tour: Tour) -> Reader:
    cities = range(len(tour.distances))
    # A lone city is its own successor.
    exits = [
        {to: model.new_bool_var("") for to in cities if to != city or len(cities) == 1}
        for city in cities
    ]
    arcs = [(city, to, used) for city in cities for to, used in exits[city].items()]
    model.add_circuit(arcs)
    distances = tour.distances.tolist()
    lengths = [distances[city][to] for city, to, _ in arcs]
    model.minimize(LinearExpr.weighted_sum([used for *_, used in arcs], lengths))
    greedy = preparation.nearest_neighbours(tour)
    for city, to, used in arcs:
        model.add_hint(used, greedy[city] == to)
    # The greedy tour is a first solution, but a worse guide than the linear program.
    settings.hint_conflict_limit = 0
    settings.use_optimization_hints = False
    _search_at_once(settings, linearization=2)
    return choices_of(exits)


FORMULATIONS: dict[type, Callable[[CpModel, SatParameters, Any], Reader]] = {
    Colouring: colouring,
    Deliveries: cvrp,
    FlowShop: flow_shop,
    GeneralProject: general_project,
    Golomb: golomb,
    JobShop: jobshop,
    Knapsack: knapsack,
    OpenShop: open_shop,
    Project: rcpsp,
    Queens: queens,
    Sudoku: sudoku,
    Tour: tsp,
    Ward: rostering,
}
UNMODELLED = {
    Deliveries: ("max_distance", "max_duration", "windows", "releases", "prizes", "types"),
    Tour: ("fixed_edges",),
}
"""Fields of instances."""
