"""The bounds that follow alike from a constraint on integers and from one on floats."""

from collections.abc import Iterator
from math import inf
from typing import Any

from unanim.minizinc.flatzinc.items import Term

Limits = Iterator[tuple[Term, Any, Any]]
"""Terms with a lower and an upper bound, each of the term's own type or infinite."""


def magnitude(term: Term) -> Any:
    return max(-term.lower, term.upper)


def absolute(operand: Term, result: Term) -> Limits:
    yield result, 0, magnitude(operand)
    yield operand, -result.upper, result.upper


def maximum(result: Term, terms: list[Term]) -> Limits:
    yield result, max(term.lower for term in terms), max(term.upper for term in terms)
    yield from ((term, -inf, result.upper) for term in terms)


def minimum(result: Term, terms: list[Term]) -> Limits:
    yield result, min(term.lower for term in terms), min(term.upper for term in terms)
    yield from ((term, result.lower, inf) for term in terms)


def element(index: Term, terms: list[Term], result: Term) -> Limits:
    yield index, 1, len(terms)
    yield result, min(term.lower for term in terms), max(term.upper for term in terms)
