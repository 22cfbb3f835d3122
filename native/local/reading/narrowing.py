"""Narrows the declared variables by single rows, so that no move tries what one row forbids."""

from mypy_extensions import i64

from unanim.native.local.evaluation.containers import Ranks
from unanim.native.local.evaluation.functions import clipped
from unanim.native.local.evaluation.graph import Graph
from unanim.native.local.reading.writer import Writer
from unanim.native.problem import Problem
from unanim.native.rows.linear import EQUAL, Linear
from unanim.native.settings import Settings


def narrow(problem: Problem, settings: Settings, writer: Writer) -> None:
    for row in problem.index.plain():
        settings.pace(len(row.variables))
        if writer.fits(row.variables, row.coefficients):
            _narrow_by(row, 1, problem.declared, writer.graph)
            if row.relation == EQUAL:
                _narrow_by(row, -1, problem.declared, writer.graph)


def _narrow_by(row: Linear, sign: i64, declared: i64, graph: Graph) -> None:
    room = sign * clipped(row.bound)
    widest: i64 = 0
    for place in range(len(row.variables)):
        variable: i64 = row.variables[place]
        coefficient = sign * i64(row.coefficients[place])
        room -= coefficient * (graph.lower[variable] if coefficient > 0 else graph.upper[variable])
        widest = max(widest, abs(coefficient) * (graph.upper[variable] - graph.lower[variable]))
    if room < 0 or widest <= room:
        return
    for place in range(len(row.variables)):
        variable = row.variables[place]
        coefficient = sign * i64(row.coefficients[place])
        steps = room // abs(coefficient)
        if variable >= declared or steps >= graph.upper[variable] - graph.lower[variable]:
            continue
        if coefficient > 0:
            graph.upper[variable] = graph.lower[variable] + steps
        else:
            graph.lower[variable] = graph.upper[variable] - steps
        ranks = graph.holes[variable]
        if ranks is not None:
            lower, upper = graph.lower[variable], graph.upper[variable]
            values: list[int] = [value for value in ranks.values if lower <= value <= upper]
            graph.holes[variable] = Ranks(values)
            graph.lower[variable] = values[0]
            graph.upper[variable] = values[-1]
