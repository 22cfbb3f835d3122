"""Fits a proper colouring to the side constraints on a few of its vertices."""

from unanim.native.problem import EQUAL, NOT_EQUAL, Linear
from unanim.native.settings import Settings
from unanim.native.specialists.colouring.shape import Shape
from unanim.native.specialists.colouring.tabu import TabuColouring
from unanim.native.workers.completion import Completion


def fit_colours(shape: Shape, tabu: TabuColouring, settings: Settings) -> bool:
    """Rename the colours, and pin the exposed vertices at values that the side constraints allow.

    If no renaming will do, more and more of them may leave their colour classes, and tabu search
    has to mend the clashes. False if there seem to be no such values.
    """
    if not shape.exposed or not shape.is_bare():
        return False
    kept = shape.exposed[:]
    pins = _solve_side(shape, tabu, set(kept), settings)
    while pins is None and kept:
        for _vertex in range(1 + len(kept) // 8):
            kept.pop(tabu.random.below(len(kept)))
        pins = _solve_side(shape, tabu, set(kept), settings)
    if pins is None:
        return False
    names = {int(tabu.colours[vertex]): pins[vertex] for vertex in kept}
    unused = sorted(set(range(tabu.limit)).difference(names.values()), reverse=True)
    for colour in sorted(set(tabu.colours)):
        if colour not in names:
            names[colour] = unused.pop()
    tabu.recolour([names[colour] for colour in tabu.colours], pins)
    return True


def _solve_side(
    shape: Shape, tabu: TabuColouring, kept: set[int], settings: Settings
) -> dict[int, int] | None:
    """Colours for the exposed vertices. Two that are `kept` share one just if they do now."""
    side = shape.side.problem
    problem = side.with_bounds(side.lower, side.upper[:])
    problem.linears = side.linears[:]
    others = {variable: side.lower[variable] for variable in shape.variables}
    for place, vertex in enumerate(shape.exposed):
        variable = shape.variables[vertex]
        del others[variable]
        problem.upper[variable] = min(side.upper[variable], shape.first_value + tabu.limit - 1)
        if problem.upper[variable] < problem.lower[variable]:
            return None
        neighbours = set(shape.graph.neighbours[vertex])
        for other in shape.exposed[:place]:
            are_kept = vertex in kept and other in kept
            if are_kept or other in neighbours:
                is_same = are_kept and tabu.colours[vertex] == tabu.colours[other]
                pair = [variable, shape.variables[other]]
                problem.linears.append(Linear(pair, [1, -1], EQUAL if is_same else NOT_EQUAL, 0))
    completion = Completion(problem, settings)
    solution = completion.complete(others, None, 1)
    tabu.work += completion.last_work
    if solution is None:
        return None
    return {each: solution[shape.variables[each]] - shape.first_value for each in shape.exposed}
