"""Signed variables, and literals `variable >= value` packed into one word.

A variable is an even number, and `variable ^ 1` stands for its negation, so an upper bound is the
lower bound of the other sign. A Boolean is a variable over 0..1.
"""

from typing import Final

from mypy_extensions import i64

VALUE_BITS: Final = 38
VALUE_MASK: Final = (1 << VALUE_BITS) - 1
VALUE_BIAS: Final = 1 << (VALUE_BITS - 1)
SIGN_AND_VALUE: Final = (1 << (VALUE_BITS + 1)) - 1

MAX_LITERAL_VALUE: Final = VALUE_BIAS - 4
MAX_VARIABLES: Final = 1 << (62 - VALUE_BITS)

ZERO: Final = 0
"""The variable that is always 0."""
TRUE: Final = VALUE_BIAS
FALSE: Final = VALUE_BIAS + 1
NONE: Final = -1
"""No variable, literal or trail entry."""


def at_least(variable: i64, value: i64) -> i64:
    return (variable << VALUE_BITS) + value + VALUE_BIAS


def at_most(variable: i64, value: i64) -> i64:
    return at_least(variable ^ 1, -value)


def negation(literal: i64) -> i64:
    return (literal ^ SIGN_AND_VALUE) + 2


def variable_of(literal: i64) -> i64:
    return literal >> VALUE_BITS


def value_of(literal: i64) -> i64:
    return (literal & VALUE_MASK) - VALUE_BIAS


def pivot_of(literal: i64) -> i64:
    """The least value of the unsigned variable that lies above the literal's cut."""
    return 1 - value_of(literal) if variable_of(literal) & 1 else value_of(literal)


def unsigned(variable: i64) -> i64:
    return variable & -2


def fits_literal(value: i64) -> bool:
    return -MAX_LITERAL_VALUE <= value <= MAX_LITERAL_VALUE
