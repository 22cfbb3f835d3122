"""Splits a problem into what list scheduling sees to, and the rest."""

from unanim.native.problem import Problem
from unanim.native.rows.resources import Calendar, Changeovers, Reservoir, TaskRow
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.lists.activities import Plant
from unanim.native.specialists.scheduling.lists.reading.arcs import ArcReader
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

    rest = problem.with_bounds(tasks.problem.lower, tasks.problem.upper)
    rest.rows = [row for row in problem.rows if not is_placed(row)]
    rest.linears = [row for row in arcs.others if not _is_about_one_activity(tasks, row.scope())]
    rest.clauses = [
        clause
        for clause in problem.clauses
        if not _is_about_one_activity(tasks, [max(literal, ~literal) for literal in clause])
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
