"""Any Python function as a constraint."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import compress, product

from unanim.catalogue.sequences.table import table
from unanim.errors import ModelError
from unanim.expressions.arguments import flat_items
from unanim.expressions.base import BoolExpr
from unanim.expressions.choices import Choice
from unanim.expressions.nodes import as_expression
from unanim.expressions.variables import possible_values

MOST_COMBINATIONS = 1_000_000


def predicate(function: Callable[..., object], variables: object) -> BoolExpr:
    """`function(*values)` is true. It is called now, once for each combination of values."""
    if not callable(function):
        raise ModelError(f"cp.predicate takes a function first, not `{function!r:.80}`")
    items = flat_items(variables)
    domains = list(map(_domain, items))
    if math.prod(len(domain[: MOST_COMBINATIONS + 1]) for domain in domains) > MOST_COMBINATIONS:
        raise ModelError(
            f"cp.predicate would have to try more than {MOST_COMBINATIONS:,} combinations: "
            "narrow the domains, split it up, or write it with expressions"
        )
    verdicts = [_verdict(function, values) for values in product(*domains)]
    forbidden = 2 * sum(verdicts) > len(verdicts)
    rows = compress(product(*domains), (verdict != forbidden for verdict in verdicts))
    return table(items, rows, forbidden=forbidden)


def _domain(item: object) -> Sequence[object]:
    if isinstance(item, Choice):
        return item.values
    expression = as_expression(item)
    if isinstance(expression, BoolExpr):
        return [bool(value) for value in possible_values(expression)]
    return possible_values(expression)


def _verdict(function: Callable[..., object], values: tuple[object, ...]) -> bool:
    try:
        return bool(function(*values))
    except Exception as error:
        raise ModelError(
            f"the function of cp.predicate failed on {values}: {type(error).__name__}: {error}"
        ) from error
