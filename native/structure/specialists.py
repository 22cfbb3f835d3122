"""Finds the specialists that suit a problem."""

from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.solving.worker import Specialist


def find_specialists(problem: Problem, settings: Settings) -> list[Specialist]:
    specialists: list[Specialist] = []
    return specialists
