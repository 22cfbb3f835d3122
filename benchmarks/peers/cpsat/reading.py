"""How a solution is read from CP-SAT."""

from collections.abc import Callable, Iterable, Mapping

from ortools.sat.python.cp_model import CpSolver, IntVar

Reader = Callable[[CpSolver], list[int]]


def values_of(variables: Iterable[IntVar | int]) -> Reader:
    return lambda solver: [solver.value(variable) for variable in variables]


def choices_of(options: Iterable[Mapping[int, IntVar]]) -> Reader:
    """Reads, from each mapping of values to Booleans, the value whose Boolean is true."""
    return lambda solver: [
        next(value for value, chosen in option.items() if solver.boolean_value(chosen))
        for option in options
    ]
