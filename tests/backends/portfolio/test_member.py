import math

import pytest

from tests.backends.portfolio.cases import ready_made
from unanim.backend import Goal
from unanim.backends.portfolio.job import Job
from unanim.backends.portfolio.racing.member import Member
from unanim.backends.portfolio.racing.standing import Solution
from unanim.native.workers.portfolio import FOCUSES
from unanim.solving.run import Run
from unanim.support.clock import Clock


def member_of(model, number=0):
    flat = Run(model._problem, "native")._lower(Goal.SOLVE).flat
    return Member(Job(flat, None, False, 0, {}, (), Clock(None)), number)


@pytest.mark.parametrize("number", range(len(FOCUSES) + 1))
def test_each_focus_proves_the_optimum_by_itself(number):
    update = member_of(ready_made("golomb", marks=5), number).search(None, -math.inf, math.inf)
    assert update.solution.cost == update.bound == 11


def test_a_member_takes_a_solution_and_a_bound_from_outside():
    model = ready_made("golomb", marks=7)
    ruler = Solution([0, 1, 4, 10, 18, 23, 25], 25)
    member = member_of(model, 1)
    update = member.search(ruler, 25, math.inf)
    assert (update.solution, update.bound) == (None, 25)
    assert member.new_counts()["nodes"] == 0


@pytest.mark.parametrize(("name", "is_recognised"), [("jobshop", True), ("golomb", False)])
def test_a_specialists_solution_marks_the_model_as_recognised(name, is_recognised):
    member = member_of(ready_made(name))
    while member.search(None, -math.inf, 0.0).solution is None:
        pass
    assert member.optimiser.has_expert() == is_recognised
