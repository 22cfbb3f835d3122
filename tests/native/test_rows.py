import inspect
import random
from typing import ClassVar

import pytest

from unanim.native.analysis.merging import Merging
from unanim.native.loading.kinds import posting_functions
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, Linear, Problem
from unanim.native.rows.base import DATA, LITERALS, VARIABLES, Row
from unanim.native.rows.functions import Function, Maximum, Product
from unanim.native.rows.kinds import make_row


def with_equal_variables():
    problem = Problem([0] * 3, [5] * 3)
    problem.linears.append(Linear([1, 2], [1, -1], EQUAL, 0))
    return problem


def test_each_posted_kind_has_a_class_with_the_same_arguments():
    classes = {}
    pending = [Row]
    make_row("parity", {"literals": []})
    while pending:
        each = pending.pop()
        pending += each.__subclasses__()
        classes[each.kind] = each
    for kind, post in posting_functions().items():
        assert list(classes[kind].roles) == list(inspect.signature(post).parameters)[1:], kind


def test_a_kind_without_a_class_takes_the_roles_of_its_names():
    problem = with_equal_variables()
    problem.add("banded", variables=[0, 2], values=[2], literals=[])
    (row,) = Merging(problem).reduced.rows
    assert row.kind == "banded"
    assert row.arguments() == {"variables": [0, 1], "values": [2], "literals": []}


def test_no_unknown_number_is_taken_for_a_variable():
    with pytest.raises(LookupError, match="'gap' of spread"):
        with_equal_variables().add("spread", variables=[0, 1], gap=2)


def test_a_new_class_gives_the_roles_of_new_names():
    class Spaced(Row):
        kind = "spaced"
        roles: ClassVar = {"points": VARIABLES, "gap": DATA, "active": LITERALS}

        def __init__(self, points, gap, active):
            self.points, self.gap, self.active = points, gap, active

    problem = with_equal_variables()
    problem.add("spaced", points=[2], gap=2, active=[~0])
    (row,) = Merging(problem).reduced.rows
    assert type(row) is Spaced
    assert (row.points, row.gap, row.scope()) == ([1], 2, [1, 0])


def test_the_index_is_shared_under_other_bounds_and_follows_new_constraints():
    problem = with_equal_variables()
    problem.add("product", left=0, right=0, result=1)
    assert problem.index is problem.with_bounds([1] * 3, [2] * 3).index
    assert problem.index.rows_of(Maximum) == []
    problem.add("maximum", variables=[0, 1], offsets=[0, 0], result=2)
    assert [type(row) for row in problem.index.rows_of(Function)] == [Product, Maximum]
    assert list(problem.index.occurrences().of(0)) == [0, 0, 1]
    assert problem.index.linears_with(2) == problem.linears
    problem.linears = []
    assert problem.index.linears_with(2) == []


def test_a_reified_row_holds_exactly_when_its_opposite_does_not():
    choices = random.Random(0)
    found = 0
    for _ in range(400):
        problem = Problem([-2, 0], [2, 1])
        for _ in range(choices.randint(2, 8)):
            relation = choices.choice([AT_MOST, EQUAL, NOT_EQUAL])
            factor, bound = choices.choice([1, -1]), choices.randint(-1, 1)
            problem.linears.append(Linear([0], [factor], relation, bound, choices.choice([1, ~1])))
        for test in problem.index.reifications():
            found += 1
            assert test.opposite.guard == ~test.literal
            for value in range(-2, 3):
                holds = test.row.holds_for(test.row.coefficients[0] * value)
                assert holds != test.opposite.holds_for(test.opposite.coefficients[0] * value)
        for value, test in problem.index.value_literals().get(0, {}).items():
            assert test.row.relation == EQUAL
            assert test.row.holds_for(test.row.coefficients[0] * value)
    assert found > 50
