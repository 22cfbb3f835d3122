"""Walks, rebuilds and pickles expressions of any depth without recursion."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Comparison, Junction, Recipe, compare
from unanim.expressions.variables import LinearBlock, RealVar, VariableSum

# Up to this size, plain recursion is safe and repeats little work.
SMALL: Final = 40


def bottom_up(
    roots: list[Expr], above: int = -1, seen: set[Expr] | None = None, as_written: bool = False
) -> list[Expr]:
    """Each node of a size over `above` that is not yet in `seen`, once, after its operands.

    `as_written` enters a comparison of decimals by the user's sides, not by the scaled ones.
    """
    order: list[Expr] = []
    if seen is None:
        seen = set()
    stack: list[Expr | None] = [root for root in reversed(roots) if root.size > above]
    waiting: list[Expr] = []
    while stack:
        node = stack.pop()
        if node is None:
            order.append(waiting.pop())
        elif node not in seen:
            seen.add(node)
            waiting.append(node)
            stack.append(None)
            for operand in reversed(_written_operands(node) if as_written else node.operands()):
                if operand.size > above:
                    stack.append(operand)
    return order


def _written_operands(node: Expr) -> list[Expr]:
    if isinstance(node, Comparison) and node.unscaled is not None:
        left, _, right = node.written
        return [left, right]
    return node.operands()


def _written_recipe(node: Expr, operands: list[Any]) -> Recipe:
    """The units of a comparison matter to soft rules and repairs, so it is scaled anew."""
    if isinstance(node, Comparison) and node.unscaled is not None:
        return compare, (operands[0], node.written[1], operands[1])
    return node.recipe(operands)


def variable_ids(roots: list[Expr]) -> list[int]:
    """The ids of the variables that these expressions mention, in rising order."""
    ids: set[int] = set()
    for node in bottom_up(roots):
        if node.id >= 0:
            ids.add(node.id)
        elif isinstance(node, (VariableSum, LinearBlock)):
            ids.update(node.ids)
        elif isinstance(node, RealVar):
            ids.add(node.place)
    return sorted(ids)


def with_operands(node: Expr, operands: list[Expr]) -> Expr:
    """The same operation on other operands, which must be Boolean where it needs that."""
    make, arguments = node.recipe(operands)
    return make(*arguments)


def conjuncts(constraint: BoolExpr) -> list[BoolExpr]:
    """The parts of a conjunction or of an array of comparisons; else the constraint alone."""
    parts: list[BoolExpr] = []
    for member in chain_members(constraint, True):
        parts.extend(member.rows() if isinstance(member, LinearBlock) else [member])
    return parts


def chain_members(node: BoolExpr, needs_all: bool) -> list[BoolExpr]:
    """The members of nested junctions of one type, in order."""
    members: list[BoolExpr] = []
    seen: set[Expr] = set()
    stack = [node]
    while stack:
        member = stack.pop()
        if not isinstance(member, Junction) or member.needs_all != needs_all:
            members.append(member)
        elif member.size <= SMALL or member not in seen:
            seen.add(member)
            stack.extend(member.members[::-1])
    return members


class Step:
    """In a tape, stands for the node made at an earlier step."""

    def __init__(self, position: int) -> None:
        self.position = position

    def __reduce__(self) -> tuple[Any, ...]:
        return Step, (self.position,)


def record(roots: list[Expr]) -> tuple[list[Any], list[Any]]:
    """A shallow tape of steps from which `replay` makes the expressions again."""
    steps: dict[Expr, Step] = {}
    tape: list[Any] = []
    for node in bottom_up(roots, SMALL, as_written=True):
        operands = [steps.get(operand, operand) for operand in _written_operands(node)]
        tape.append(_written_recipe(node, operands))
        steps[node] = Step(len(steps))
    return tape, [steps.get(root, root) for root in roots]


def replay(tape: list[Any], roots: list[Any]) -> list[Any]:
    made: list[Expr] = []
    for make, arguments in tape:
        made.append(make(*_resolved(list(arguments), made)))
    return [_resolved(root, made) for root in roots]


def _resolved(item: Any, made: list[Expr]) -> Any:
    if isinstance(item, Step):
        return made[item.position]
    if isinstance(item, list):
        return [_resolved(inner, made) for inner in item]
    if isinstance(item, dict):
        return {key: _resolved(inner, made) for key, inner in item.items()}
    return item


def _replay_one(tape: list[Any], roots: list[Any]) -> Any:
    return replay(tape, roots)[0]


def reduce_expression(node: Expr) -> tuple[Callable[..., Any], Any]:
    if node.size <= SMALL:
        return _written_recipe(node, _written_operands(node))
    return _replay_one, record([node])
