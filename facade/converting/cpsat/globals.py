"""CP-SAT's functions and global constraints, each from the message of its kind."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import mul
from typing import Any

from unanim.catalogue.element import element
from unanim.catalogue.order.channels import inverse
from unanim.catalogue.sequences.regular import regular
from unanim.catalogue.sequences.table import table
from unanim.catalogue.values.booleans import xor
from unanim.catalogue.values.distinct import all_different
from unanim.catalogue.values.extrema import maximum, minimum
from unanim.converting.arithmetic import truncated_quotient, truncated_remainder
from unanim.converting.cpsat import resources
from unanim.converting.cpsat.graphs import Tours
from unanim.converting.cpsat.reading import FALSE, TRUE, Reader
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Constant, is_constant

Rule = Callable[[Reader, Any], BoolExpr]


def read_global(tours: Tours, reader: Reader, kind: str, proto: Any, posted: bool) -> BoolExpr:
    if kind in ("circuit", "routes"):
        return tours.read(kind, proto, posted)
    if kind not in _RULES:
        raise ModelError("this kind of constraint has no counterpart here")
    return _RULES[kind](reader, proto)


def _function(function: Callable[..., Expr]) -> Rule:
    return lambda reader, proto: (
        reader.affine(proto.target) == function(*reader.affines(proto.exprs))
    )


def _product(*factors: Expr) -> Expr:
    return reduce(mul, factors) if factors else Constant(1)


def _maximum(reader: Reader, proto: Any) -> BoolExpr:
    """CP-SAT writes a minimum with every side negated, and `abs(x)` as the maximum of x and -x."""
    if not proto.exprs:
        return FALSE
    if proto.target.coeffs[:] == [-1]:
        sides = [reader.total(*_negated(side)) for side in proto.exprs]
        return reader.total(*_negated(proto.target)) == minimum(sides)
    target, sides = reader.affine(proto.target), reader.affines(proto.exprs)
    if len(sides) == 2:
        first, second = proto.exprs
        if _negated(first) == (second.vars[:], second.coeffs[:], second.offset):
            return target == abs(sides[0])
    return target == maximum(sides)


def _negated(proto: Any) -> tuple[list[int], list[int], int]:
    return proto.vars[:], [-weight for weight in proto.coeffs], -proto.offset


def _scope(reader: Reader, proto: Any) -> list[Expr]:
    """Older protos list variables where newer ones list expressions."""
    return reader.affines(proto.exprs) or [reader.variables[id] for id in proto.vars]


def _element(reader: Reader, proto: Any) -> BoolExpr:
    items = _scope(reader, proto)
    if proto.exprs:
        index, target = reader.affine(proto.linear_index), reader.affine(proto.linear_target)
    else:
        index, target = reader.variables[proto.index], reader.variables[proto.target]
    if is_constant(index):
        return target == items[index.lower] if 0 <= index.lower < len(items) else FALSE
    constants = tuple(item.lower for item in items if item.lower == item.upper)
    return target == element.node(constants if len(constants) == len(items) else items, index)


def _table(reader: Reader, proto: Any) -> BoolExpr:
    scope = _scope(reader, proto)
    if not scope:
        return TRUE
    rows = list(zip(*[iter(proto.values[:])] * len(scope), strict=True))
    return table(scope, rows, forbidden=proto.negated)


def _automaton(reader: Reader, proto: Any) -> BoolExpr:
    scope, start = _scope(reader, proto), proto.starting_state
    tails, heads = proto.transition_tail[:], proto.transition_head[:]
    if not scope:
        return TRUE if start in proto.final_states else FALSE
    if start not in tails:
        return FALSE
    moves = zip(tails, proto.transition_label[:], heads, strict=True)
    return regular(scope, list(moves), start, set(proto.final_states).intersection(heads))


def _inverse(reader: Reader, proto: Any) -> BoolExpr:
    forward, backward = (
        [reader.variables[id] for id in ids] for ids in (proto.f_direct, proto.f_inverse)
    )
    return inverse(forward, backward)


_RULES: dict[str, Rule] = {
    "all_diff": lambda reader, proto: all_different.node(reader.affines(proto.exprs)),
    "automaton": _automaton,
    "bool_xor": lambda reader, proto: xor.node(reader.literals(proto.literals[:])),
    "cumulative": resources.cumulative_of,
    "element": _element,
    "int_div": _function(truncated_quotient),
    "int_mod": _function(truncated_remainder),
    "int_prod": _function(_product),
    "inverse": _inverse,
    "lin_max": _maximum,
    "no_overlap": resources.no_overlap_of,
    "no_overlap_2d": resources.no_overlap_2d_of,
    "reservoir": resources.reservoir_of,
    "table": _table,
}
