"""The global constraints that our solver library keeps whole; see library/redefinitions.mzn."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from unanim.catalogue.graphs import circuit, subcircuit
from unanim.catalogue.order.channels import inverse
from unanim.catalogue.order.lexicographic import lex_less
from unanim.catalogue.resources.packing import bin_packing, no_overlap_2d
from unanim.catalogue.resources.scheduling import cumulative, no_overlap
from unanim.catalogue.sequences.regular import regular
from unanim.catalogue.sequences.rows import IndexedRows
from unanim.catalogue.sequences.table import table
from unanim.catalogue.values.counting import cardinality
from unanim.catalogue.values.distinct import all_different
from unanim.errors import ModelError, UnsupportedError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import BoolConstant, Junction
from unanim.minizinc.flatzinc.items import Values
from unanim.minizinc.flatzinc.signatures import predicate

_MOST_IGNORED = 1_000_000


def _from_zero(values: list[Expr], first: int) -> list[Expr]:
    return [value - first for value in values] if first else values


def _size(values: Values) -> int:
    """`len` fails on a range that is wider than a machine word."""
    return len(values) if isinstance(values, tuple) else max(values.stop - values.start, 0)


predicate("unanim_all_different", "I")(all_different)
for _strength in ("value", "bounds", "domain"):
    predicate(f"unanim_all_different_{_strength}", "I")(partial(all_different, strength=_strength))
predicate("unanim_cardinality", "INI")(cardinality)
predicate("unanim_lex_less", "II")(lex_less)
predicate("unanim_lex_lesseq", "II")(lambda left, right: lex_less(left, right, strict=False))
predicate("unanim_no_overlap_2d", "IIII")(no_overlap_2d)


@predicate("unanim_all_different_except", "Is")
def _all_different_except(values: list[Expr], ignored: Values) -> BoolExpr:
    if isinstance(ignored, range) and values:
        low, high = min(value.lower for value in values), max(value.upper for value in values)
        ignored = range(max(ignored.start, low), min(ignored.stop, high + 1))
    if _size(ignored) > _MOST_IGNORED:
        raise UnsupportedError(f"at most {_MOST_IGNORED:,} values may be excepted")
    return all_different(values, ignoring=ignored)


@predicate("unanim_bin_packing", "InIN")
def _bin_packing(loads: list[Expr], first: int, bins: list[Expr], sizes: list[int]) -> BoolExpr:
    if first == 1:
        # An empty bin 0 spares each variable a shifted copy.
        placed = [place >= 1 for place in bins if place.lower < 1]
        return Junction(True, [*placed, bin_packing(bins, sizes, [0, *loads])])
    return bin_packing(_from_zero(bins, first), sizes, loads)


@predicate("unanim_circuit", "In")
def _circuit(successors: list[Expr], first: int) -> BoolExpr:
    return circuit(_from_zero(successors, first))


@predicate("unanim_subcircuit", "In")
def _subcircuit(successors: list[Expr], first: int) -> BoolExpr:
    return subcircuit(_from_zero(successors, first))


@predicate("unanim_inverse", "InIn")
def _inverse(forward: list[Expr], first: int, backward: list[Expr], other_first: int) -> BoolExpr:
    if len(forward) != len(backward):
        return BoolConstant(False)
    if first == other_first == 1:
        # Pairing 0 with itself spares each variable a shifted copy.
        return inverse([0, *forward], [0, *backward])
    return inverse(_from_zero(forward, other_first), _from_zero(backward, first))


@predicate("unanim_no_overlap", "IIB")
def _no_overlap(starts: list[Expr], durations: list[Expr], present: list[BoolExpr]) -> BoolExpr:
    return no_overlap(starts, durations, present=present or None)


@predicate("unanim_cumulative", "IIIiB")
def _cumulative(
    starts: list[Expr],
    durations: list[Expr],
    demands: list[Expr],
    capacity: Expr,
    present: list[BoolExpr],
) -> BoolExpr:
    return cumulative(starts, durations, demands, capacity, present=present or None)


@predicate("unanim_table", "IR")
def _table(values: list[Expr], rows_of_width: Callable[[int], IndexedRows]) -> BoolExpr:
    # The cells are plain integers already, and checking each again would take most of the time.
    return table.node(values, rows_of_width(len(values)))


@predicate("unanim_regular", "IsNns")
def _regular(
    values: list[Expr], symbols: Values, moves: list[int], start: int, accepting: Values
) -> BoolExpr:
    """States count from 1, and a move to state 0 rejects."""
    width = _size(symbols)
    if not width or len(moves) % width:
        raise ModelError(f"{len(moves)} moves do not make rows of {width}")
    transitions = [
        (cell // width + 1, symbols[cell % width], target)
        for cell, target in enumerate(moves)
        if target
    ]
    named = {start, *moves} - {0}
    final = [state for state in sorted(named) if state in accepting]
    if not any(state == start for state, _, _ in transitions):
        return BoolConstant(not values and start in final)
    return regular(values, transitions, start, final)
