"""Finds the specialists for a colouring problem."""

from typing import Final

from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.specialists.colouring.relaxation import GraphColouring
from unanim.native.specialists.colouring.search import Colouring
from unanim.native.specialists.colouring.shape import find_shape
from unanim.native.workers.worker import Specialist

MAX_TABLE: Final = 1 << 23
MAX_SIDE_RATIO: Final = 100
"""With more other rows for each edge, its colourings are refused, each at the cost of a load."""


def find_colouring(problem: Problem, settings: Settings) -> list[Specialist]:
    shape = find_shape(problem, settings)
    if shape is None:
        return []
    if not problem.objective and shape.side.count > MAX_SIDE_RATIO * len(shape.covered):
        settings.log("colouring does not run: the edges are a tiny part of the model")
        return []
    width = min(shape.colours, max([len(row) for row in shape.graph.neighbours]) + 1)
    if width * shape.graph.size > MAX_TABLE:
        settings.log(f"colouring does not run: vertices times colours exceed {MAX_TABLE:,}")
        return []
    colouring = Colouring(shape, width, settings)
    if not shape.is_bare() or shape.has_interchangeable_colours:
        return [colouring]
    loops = [False, True] if settings.learning is None else [settings.learning]
    return [colouring, *[GraphColouring(colouring, learning) for learning in loops]]
