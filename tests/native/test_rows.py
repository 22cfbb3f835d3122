import inspect

import pytest

from unanim.native.analysis.merging import Merging
from unanim.native.loading.kinds import posting_functions
from unanim.native.problem import (
    DATA_ARGUMENTS,
    EQUAL,
    LITERAL_ARGUMENTS,
    VARIABLE_ARGUMENTS,
    Linear,
    Problem,
)


def test_each_argument_of_each_kind_has_one_role():
    roles = [VARIABLE_ARGUMENTS, LITERAL_ARGUMENTS, DATA_ARGUMENTS]
    for post in posting_functions().values():
        for name in list(inspect.signature(post).parameters)[1:]:
            assert sum(name in role for role in roles) == 1, name


def test_presolve_takes_no_unknown_number_for_a_variable():
    problem = Problem([0] * 3, [5] * 3)
    problem.linears.append(Linear([1, 2], [1, -1], EQUAL, 0))
    problem.add("spread", variables=[0, 1], gap=2)
    with pytest.raises(LookupError, match="'gap' of spread"):
        Merging(problem)
