"""The specialists, as the functions that look for their structures in a problem."""

from collections.abc import Callable
from typing import Final

from unanim.native.local.specialist import find_local_search
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.specialists.booleans.specialist import find_boolean_searches
from unanim.native.specialists.colouring.specialist import find_colouring
from unanim.native.specialists.counting.specialist import find_counting
from unanim.native.specialists.covers.specialist import find_exact_cover
from unanim.native.specialists.covers.worker import find_belief_search
from unanim.native.specialists.fleets.finder import find_routes
from unanim.native.specialists.linear.specialist import find_linear
from unanim.native.specialists.scheduling.finder import find_scheduler
from unanim.native.workers.worker import Specialist

Finder = Callable[[Problem, Settings], list[Specialist]]

FINDERS: Final[list[Finder]] = [
    find_local_search,
    find_colouring,
    find_routes,
    find_scheduler,
    find_linear,
    find_counting,
    find_exact_cover,
    find_boolean_searches,
    find_belief_search,
]
"""Of specialists that are due at the same time, the earlier goes first."""


def find_specialists(problem: Problem, settings: Settings) -> list[Specialist]:
    specialists: list[Specialist] = []
    for finder in FINDERS:
        specialists += finder(problem, settings)
    return specialists
