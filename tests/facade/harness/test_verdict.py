from dataclasses import replace

import pytest

from unanim.harness.verdict import Answer, RunStatus, Sense, agreement, combine, find_faults

INFEASIBLE = Answer(RunStatus.INFEASIBLE)
FEASIBLE = Answer(RunStatus.FEASIBLE)
UNKNOWN = Answer(RunStatus.UNKNOWN)


def optimum(value, sense=Sense.MINIMIZE):
    return Answer(RunStatus.OPTIMAL, sense, value, value)


def unfinished(value, bound, sense=Sense.MINIMIZE):
    status = RunStatus.UNKNOWN if value is None else RunStatus.FEASIBLE
    return Answer(status, sense, value, bound)


def counted(count):
    return Answer(RunStatus.FEASIBLE, count=count, counting=True)


def listed(*values):
    solutions = frozenset((value,) for value in values)
    return replace(counted(len(values)), solutions=solutions, exhaustive=True)


def judged(*answers):
    named = {f"solver {place}": answer for place, answer in enumerate(answers)}
    return list(agreement(named, find_faults(named)).values())


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([optimum(5), optimum(5), unfinished(7, 3)], [True, True, None]),
        ([optimum(5), unfinished(5, 4)], [None, None]),
        ([optimum(6), optimum(6), optimum(5)], [False, False, None]),
        ([optimum(6, Sense.MAXIMIZE), optimum(5, Sense.MAXIMIZE)], [None, False]),
        ([unfinished(None, 6), unfinished(5, 0)], [False, None]),
        ([unfinished(None, 5), unfinished(5, 0)], [None, None]),
        ([unfinished(1, 4, Sense.MAXIMIZE), unfinished(5, 9, Sense.MAXIMIZE)], [False, None]),
        ([unfinished(5, 6)], [False]),
        ([INFEASIBLE, unfinished(9, None)], [False, None]),
        ([INFEASIBLE, INFEASIBLE, UNKNOWN], [True, True, None]),
        ([FEASIBLE, FEASIBLE, INFEASIBLE], [True, True, False]),
        ([FEASIBLE, Answer(RunStatus.UNSUPPORTED), Answer(RunStatus.KILLED)], [None] * 3),
        ([FEASIBLE, FEASIBLE, Answer(RunStatus.ERROR)], [True, True, False]),
        ([listed(1, 2), listed(1, 2), listed(1)], [True, True, False]),
        ([listed(1, 2), listed(1, 3)], [False, False]),
        ([listed(1, 2), replace(listed(1, 2), count=3)], [None, False]),
        ([listed(1, 2), counted(1)], [None, False]),
        ([counted(92), counted(91)], [False, False]),
        ([counted(92), counted(None)], [None, None]),
        ([listed(1), replace(UNKNOWN, solutions=frozenset({(2,)}))], [False, None]),
    ],
)
def test_who_agrees(answers, expected):
    assert judged(*answers) == expected
    assert judged(*answers[::-1]) == expected[::-1]


def test_a_fault_carries_the_solution_that_proves_it():
    (fault,) = find_faults({"right": listed(1, 2, 3), "wrong": listed(1, 3)})
    assert (fault.solver, fault.other, fault.witness) == ("wrong", "right", (2,))


def test_several_cases_are_settled_only_if_each_is():
    assert not combine([FEASIBLE, UNKNOWN]).conclusive
    assert combine([optimum(2), optimum(3)]) == optimum(5)
    assert combine([counted(2), replace(INFEASIBLE, count=0, counting=True)]) == counted(2)
