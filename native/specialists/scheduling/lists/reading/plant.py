"""Splits a problem into what list scheduling sees to, and the rest."""

from unanim.native.problem import Problem
from unanim.native.rows.resources import Calendar, Changeovers, Reservoir, TaskRow
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.lists.activities import Plant
from unanim.native.specialists.scheduling.lists.reading.arcs import ArcReader
from unanim.native.specialists.scheduling.lists.reading.goals import GoalReader
from unanim.native.specialists.scheduling.lists.reading.tasks import Tasks
from unanim.native.specialists.scheduling.lists.reading.times import Times
from unanim.native.specialists.scheduling.lists.reading.uses import UseReader


def is_placed(row: object) -> bool:
    return isinstance(row, TaskRow | Calendar | Changeovers | Reservoir)


def read_plant(problem: Problem, settings: Settings) -> tuple[Plant, Problem] | None:
    """The problem that comes with the plant has the objective and the other constraints."""
    tasks = Tasks(problem, settings)
    tasks.gather()
    if not tasks.split():
        return None
    times = Times(tasks)
    times.resolve()
    if len(tasks.cases) < 2:
        return None
    tasks.note_values()
    UseReader(times).read()
    arcs = ArcReader(times)
    arcs.read()
    GoalReader(times).read()

    rest = problem.with_bounds(tasks.problem.lower, tasks.problem.upper)
    derived = {variable for circuit in tasks.plant.circuits for variable in circuit.derived}

    def is_left(scope: list[int]) -> bool:
        return derived.isdisjoint(scope) and not _is_about_one_activity(tasks, scope)

    rest.rows = [
        row
        for row in problem.rows
        if not (is_placed(row) or row in arcs.covered) and derived.isdisjoint(row.scope())
    ]
    rest.linears = [row for row in arcs.others if is_left(row.scope())]
    rest.clauses = [each for each in problem.clauses if is_left([max(it, ~it) for it in each])]
    # What was only about the circuits is seen to, and must not count as broken.
    loose = {
        each for row in arcs.others if not derived.isdisjoint(row.scope()) for each in row.scope()
    }
    loose = {each for each in loose if each >= problem.declared and not times.is_known(each)}
    rest.clauses = [
        each for each in rest.clauses if loose.isdisjoint([max(it, ~it) for it in each])
    ]
    mentioned = {*problem.objective, *arcs.open_variables}
    for scope in rest.index.occurrences().scopes:
        mentioned.update(scope)
    for variable in reversed(list(times.definitions)):
        if variable in mentioned:
            rest.linears.append(times.definitions[variable])
            mentioned.update(times.definitions[variable].variables)
    return tasks.plant, rest


def _is_about_one_activity(tasks: Tasks, variables: list[int]) -> bool:
    """If so, propagation has made each of its options satisfy the constraint."""
    owners = tasks.owners.get(variables[0]) if variables else None
    return owners is not None and all(tasks.owners.get(each) == owners for each in variables)
