"""Whether enough of a problem is linear for it to be read as rows over Booleans."""

from typing import Final

from unanim.native.problem import NOT_EQUAL, UNGUARDED, Problem
from unanim.native.rows.functions import Absolute, Extremum, Lookup
from unanim.native.rows.values import Cardinality

LINEAR_MAJORITY: Final = 4
"""Sums and clauses must have this many times the terms of the other constraints."""


def is_mostly_linear(problem: Problem) -> bool:
    """Tables, disequalities and the like can be written as rows, but have better methods."""
    balance = sum(map(len, problem.clauses))
    for linear in problem.linears:
        is_disequation = linear.relation == NOT_EQUAL and linear.guard == UNGUARDED
        balance += len(linear.variables) * (-LINEAR_MAJORITY if is_disequation else 1)
    for row in problem.rows:
        if not isinstance(row, (Extremum, Absolute, Lookup, Cardinality)):
            balance -= LINEAR_MAJORITY * len(row.scope())
    return balance >= 0
