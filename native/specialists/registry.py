"""Finds the specialists that suit a problem."""

from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.specialists.booleans.specialists import find_boolean_searches
from unanim.native.specialists.colouring.specialist import find_colouring
from unanim.native.specialists.counting.specialist import find_counting
from unanim.native.specialists.covers.specialist import find_exact_cover
from unanim.native.specialists.fleets.specialist import find_routes
from unanim.native.specialists.linear.specialist import find_linear
from unanim.native.specialists.permutations.min_conflicts import find_min_conflicts
from unanim.native.specialists.repair.specialist import RepairSearch
from unanim.native.specialists.scheduling.specialist import find_scheduler
from unanim.native.workers.worker import Specialist


def find_specialists(problem: Problem, settings: Settings) -> list[Specialist]:
    specialists: list[Specialist] = []
    specialists += find_min_conflicts(problem, settings)
    specialists += find_colouring(problem, settings)
    specialists += find_routes(problem, settings)
    specialists += find_scheduler(problem, settings)
    specialists += find_linear(problem)
    specialists += find_counting(problem)
    specialists += find_exact_cover(problem)
    specialists += find_boolean_searches(problem)
    specialists.append(RepairSearch())
    return specialists
