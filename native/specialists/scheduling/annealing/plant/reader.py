"""Splits a problem into what placing activities sees to, and the rest."""

from unanim.native.kernel.literals import NONE
from unanim.native.problem import Problem
from unanim.native.specialists.scheduling.annealing.plant.arcs import ArcReader
from unanim.native.specialists.scheduling.annealing.plant.goals import GoalReader
from unanim.native.specialists.scheduling.annealing.plant.times import Times
from unanim.native.specialists.scheduling.annealing.plant.uses import UseReader
from unanim.native.specialists.scheduling.reading.activities import Plant
from unanim.native.specialists.scheduling.reading.shop import Reading
from unanim.native.specialists.scheduling.reading.tasks import Tasks, is_placed


def read_plant(reading: Reading) -> tuple[Plant, Problem] | None:
    """The problem that comes with the plant has the objective and the other constraints."""
    tasks = reading.tasks()
    if tasks is None:
        return None
    shop = reading.shop() if tasks.requests.gathered else None
    times = Times(tasks)
    times.resolve()
    if len(tasks.plant.activities) < 2:
        return None
    derived = _derived_variables(tasks)
    UseReader(times).read(shop.machines if shop else {})
    arcs = ArcReader(times)
    arcs.read(derived)
    GoalReader(times).read()

    problem = tasks.problem
    rest = problem.with_bounds(problem.lower, problem.upper)

    def is_left(scope: list[int]) -> bool:
        return derived.isdisjoint(scope) and not _is_about_one_activity(times, scope)

    # Only a machine stays booked until another activity releases it.
    held = {
        use.resource for use in tasks.plant.uses if use.release_slot != NONE and not use.is_machine
    }
    unplaced = [row for resource, row in tasks.requests.rows.items() if resource in held]
    rest.rows = [
        row
        for row in problem.rows
        if (row in unplaced or not (is_placed(row) or row in arcs.covered))
        and derived.isdisjoint(row.scope())
    ]
    rest.linears = [row for row in arcs.others if is_left(row.scope())]
    rest.clauses = [each for each in problem.clauses if is_left([max(it, ~it) for it in each])]
    # What was only about those variables is seen to, and must not count as broken.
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


def _derived_variables(tasks: Tasks) -> set[int]:
    """Those that follow from a schedule, and whose rows the machines stand for."""
    derived = {variable for circuit in tasks.plant.circuits for variable in circuit.derived}
    derived.update([own for own in tasks.anchors if own not in tasks.plant.slots])
    for first, second in tasks.requests.gathered:
        if all(variable in tasks.owners for variable, _ in first.terms + second.terms):
            excuses = [max(literal, ~literal) for literal in first.alternatives]
            found = [max(link.guard, ~link.guard) for link in [first, second]]
            found += [each for each in excuses if each >= tasks.problem.declared]
            derived.update([each for each in found if each not in tasks.owners])
    return derived


def _is_about_one_activity(times: Times, variables: list[int]) -> bool:
    """If so, propagation has made each of its options satisfy the constraint."""
    owners = times.owners.get(variables[0]) if variables else None
    return owners is not None and all(times.owners.get(each) == owners for each in variables)
