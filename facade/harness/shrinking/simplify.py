"""Proposes smaller versions of an expression."""

from collections.abc import Iterator
from contextlib import suppress

from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import BoolConstant, Constant, Junction, Scaled, Sum, is_constant
from unanim.expressions.traversal import with_operands
from unanim.expressions.variables import LinearBlock, VariableSum, table_of

MAX_DEPTH = 50


def simpler(node: Expr, depth: int = 0) -> Iterator[Expr]:
    """Expressions that differ from it in one place, boldest first. A Boolean stays a Boolean."""
    if is_constant(node) or depth > MAX_DEPTH:
        return
    operands = node.operands()
    boolean = isinstance(node, BoolExpr)
    yield from (operand for operand in operands if isinstance(operand, BoolExpr) or not boolean)
    if boolean:
        yield from (BoolConstant(True), BoolConstant(False))
    else:
        values = {node.lower, node.upper, min(max(0, node.lower), node.upper)}
        yield from map(Constant, sorted(values, key=abs))
    yield from _shorter(node)
    for place, operand in enumerate(operands):
        for replacement in simpler(operand, depth + 1):
            # Its bounds may be out of range, or its definition may refuse it.
            with suppress(ModelError):
                yield with_operands(node, [*operands[:place], replacement, *operands[place + 1 :]])


def _shorter(node: Expr) -> Iterator[Expr]:
    if isinstance(node, LinearBlock):
        yield Junction(True, node.rows())
    elif isinstance(node, VariableSum) and node.ids:
        terms = zip(table_of(node).variables(node.ids), node.coefficients, strict=True)
        scaled = [term if factor == 1 else Scaled(term, factor, 0) for term, factor in terms]
        yield Sum([*scaled, *([Constant(node.constant)] if node.constant else [])])
    elif isinstance(node, Sum | Junction):
        operands = node.operands()
        for part in _parts(len(operands)):
            yield with_operands(node, operands[: part.start] + operands[part.stop :])


def _parts(length: int) -> Iterator[range]:
    """Halves, then quarters, and so on down to single places."""
    size = length
    while size > 1:
        size = (size + 1) // 2
        yield from (range(start, start + size) for start in range(0, length, size))
