"""Reads the disequalities of a problem."""

from unanim.native.problem import NOT_EQUAL, UNGUARDED, Linear


def is_disequality(row: Linear) -> bool:
    """Whether the row says `first != second + offset` of its two variables."""
    return (
        row.relation == NOT_EQUAL
        and row.guard == UNGUARDED
        and len(row.variables) == 2
        and row.coefficients[0] == -row.coefficients[1]
        and abs(row.coefficients[0]) == 1
    )
