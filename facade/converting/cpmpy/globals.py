"""CPMpy's operators, functions and global constraints, by the names that its solvers go by.

Each rule gets the converted arguments: expressions, plain numbers, and lists of those.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from cpmpy.expressions.utils import STAR

from unanim.catalogue import logic
from unanim.catalogue.element import element
from unanim.catalogue.graphs import circuit, subcircuit
from unanim.catalogue.order.channels import inverse
from unanim.catalogue.order.lexicographic import lex_chain, lex_less
from unanim.catalogue.order.sorting import decreasing, increasing, value_precedence
from unanim.catalogue.resources.packing import no_overlap_2d
from unanim.catalogue.resources.reservoir import reservoir
from unanim.catalogue.resources.scheduling import cumulative, no_overlap
from unanim.catalogue.sequences.regular import regular
from unanim.catalogue.sequences.table import table
from unanim.catalogue.values.booleans import xor
from unanim.catalogue.values.counting import among, cardinality, count
from unanim.catalogue.values.distinct import all_different, all_equal, count_distinct
from unanim.catalogue.values.extrema import maximum, minimum
from unanim.catalogue.values.membership import member
from unanim.converting.arithmetic import truncated_quotient, truncated_remainder
from unanim.expressions.arguments import booleans, expressions
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Junction, as_boolean, as_number, total
from unanim.goals.limits import is_defined, may_be_undefined

Rule = Callable[..., Any]


def _listed(rule: Rule, **options: object) -> Rule:
    return lambda *items: rule(list(items), **options)


def _on_numbers(rule: Rule) -> Rule:
    return lambda *items: rule(*map(as_number, items))


def _ignoring(rule: Rule) -> Rule:
    return lambda items, ignored: rule(items, ignoring=[ignored])


def _weighted_sum(weights: list[Any], terms: list[Any]) -> Expr:
    return total([as_number(term) * weight for weight, term in zip(weights, terms, strict=True)])


def _short_table(items: list[Any], rows: list[list[Any]], forbidden: bool = False) -> BoolExpr:
    wild = [[None if cell == STAR else cell for cell in row] for row in rows]
    return table(items, wild, forbidden=forbidden)


def _automaton(items: list[Any], moves: list[Any], start: Any, accepting: list[Any]) -> BoolExpr:
    if all(move[0] != start for move in moves):
        return logic.constant(not items and start in accepting)
    return regular(items, moves, start, {move[2] for move in moves}.union([start]) & {*accepting})


def _regular(theirs: Any, items: list[Any], _: object, start: Any, ends: list[Any]) -> BoolExpr:
    """Of two transitions from one state on one value, CPMpy keeps the last."""
    return _automaton(items, [(*key, to) for key, to in theirs.trans_dict.items()], start, ends)


def _mdd(theirs: Any, items: list[Any]) -> BoolExpr:
    arcs = [(node, *arc) for node, leaving in theirs.mapping.items() for arc in leaving.items()]
    return _automaton(items, arcs, theirs.root_node, [theirs.sink_node])


def _cardinality(theirs: Any, items: list[Any], values: list[int], counts: list[Any]) -> BoolExpr:
    """A value may be listed twice."""
    pairs = list(zip(values, expressions(counts), strict=True))
    last = dict(pairs)
    repeats = [number == last[value] for value, number in pairs if number is not last[value]]
    return _with(repeats, cardinality(items, last, closed=theirs.closed))


def _precedence(items: list[Any], values: list[int]) -> BoolExpr:
    if len(set(values)) == len(values):
        return value_precedence(items, values)
    return logic.all(
        value_precedence(items, [first, second]) if first != second else count(items, first) == 0
        for first, second in pairwise(values)
    )


def _with(conditions: list[BoolExpr], constraint: BoolExpr) -> BoolExpr:
    return Junction(True, [*conditions, constraint]) if conditions else constraint


def _ending(starts: list[Any], lengths: list[Any], ends: list[Any]) -> list[BoolExpr]:
    return [
        as_number(s) + length == end for s, length, end in zip(starts, lengths, ends, strict=True)
    ]


def _resource(rule: Rule, arity: int, is_optional: bool, *given: Any) -> BoolExpr:
    """`given` has the rule's arguments, any ends after the durations, and any presences last."""
    arguments = list(given)
    present = booleans(arguments.pop()) if is_optional else None
    ends = arguments.pop(2) if len(arguments) > arity else None
    conditions = [] if ends is None else _ending(arguments[0], arguments[1], ends)
    if present is None:
        return _with(conditions, rule(*arguments))
    # An absent task may have any end that is defined, and negative sizes.
    conditions = [~flag | holds for flag, holds in zip(present, conditions, strict=False)]
    conditions += [is_defined(end) for end in expressions(ends or []) if may_be_undefined(end)]
    for sizes in arguments[1:3]:
        for task, size in enumerate(expressions(sizes)):
            if size.lower < 0:
                conditions.append(~present[task] | (size >= 0))
                sizes[task] = maximum(size, 0)
    return _with(conditions, rule(*arguments, present=present))


def _boxes(*sides: list[Any]) -> BoolExpr | None:
    xs, widths, rights, ys, heights, tops = sides
    if any(size.lower < 1 for size in expressions([widths, heights])):
        return None
    ends = _ending(xs, widths, rights) + _ending(ys, heights, tops)
    return _with(ends, no_overlap_2d(xs, ys, widths, heights))


RULES: dict[str, Rule] = {
    "boolval": bool,
    "and": lambda *members: Junction(True, list(map(as_boolean, members))),
    "or": lambda *members: Junction(False, list(map(as_boolean, members))),
    "->": lambda test, then: Junction(False, [~as_boolean(test), as_boolean(then)]),
    "not": lambda operand: ~as_boolean(operand),
    "xor": _listed(xor),
    "ite": lambda *parts: logic.if_then_else(*map(as_boolean, parts)),
    "sum": lambda *terms: total(list(map(as_number, terms))),
    "wsum": _weighted_sum,
    "sub": operator.sub,
    "-": operator.neg,
    "mul": operator.mul,
    "div": _on_numbers(truncated_quotient),
    "mod": _on_numbers(truncated_remainder),
    "pow": operator.pow,
    "abs": abs,
    "min": _listed(minimum),
    "max": _listed(maximum),
    "element": element,
    "nd_element": lambda items, *indices: element(items, indices),
    "count": count,
    "among": among,
    "nvalue": _listed(count_distinct),
    "nvalue_except": _ignoring(count_distinct),
    "alldifferent": _listed(all_different),
    "alldifferent_except_0": _ignoring(all_different),
    "alldifferent_except_n": _ignoring(all_different),
    "allequal": _listed(all_equal),
    "allequal_except_n": _ignoring(all_equal),
    "circuit": _listed(circuit),
    "inverse": inverse,
    "indomain": member,
    "table": table,
    "short_table": _short_table,
    "negative_table": partial(table, forbidden=True),
    "cumulative": partial(_resource, cumulative, 4, False),
    "cumulative_optional": partial(_resource, cumulative, 4, True),
    "no_overlap": partial(_resource, no_overlap, 2, False),
    "no_overlap_optional": partial(_resource, no_overlap, 2, True),
    "reservoir": reservoir,
    "reservoir_optional": lambda *given: reservoir(*given[:4], present=given[4]),
    "precedence": _precedence,
    "increasing": _listed(increasing),
    "decreasing": _listed(decreasing),
    "strictly_increasing": _listed(increasing, strict=True),
    "strictly_decreasing": _listed(decreasing, strict=True),
    "lex_less": lex_less,
    "lex_lesseq": partial(lex_less, strict=False),
    "lex_chain_less": _listed(lex_chain),
    "lex_chain_lesseq": _listed(lex_chain, strict=False),
    # The reader of XCSP3 makes these.
    "subcircuit": _listed(subcircuit),
    "IfThenElseNum": lambda test, *cases: logic.if_then_else(as_number(test) != 0, *cases),
    "negative_shorttable": partial(_short_table, forbidden=True),
    "no_overlap2d": _boxes,
}
"""A rule that gives None leaves the global to its own decomposition."""
STATEFUL_RULES: dict[str, Callable[..., BoolExpr]] = {
    "regular": _regular,
    "mdd": _mdd,
    "gcc": _cardinality,
}
"""These globals keep part of their meaning outside their arguments, so the rules get them first."""
