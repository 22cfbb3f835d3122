"""Writes expressions as Python in the public names, without recursion."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from unanim.expressions.base import Expr
from unanim.expressions.calls import Application, ConstraintCall, FunctionCall
from unanim.expressions.nodes import (
    LINEAR,
    Addition,
    BoolConstant,
    Comparison,
    Conditional,
    Junction,
    Negation,
    RealComparison,
    RealExpr,
    Scaled,
    Sum,
    constant_value,
    is_constant,
    real_constant,
    real_product,
)
from unanim.expressions.relations import SYMBOLS
from unanim.expressions.variables import LinearBlock, RealVar, VariableSum, VariableTable, label
from unanim.support.text import escaped

# Text, or an operand with the weakest precedence that it may have without parentheses.
Piece: TypeAlias = str | tuple[Expr, int]

_COMPARISON, _OR, _AND, _SUM, _PRODUCT, _UNARY, _POWER, _ATOM = range(8)
_DESCRIPTION_LENGTH = 2000
_LONGEST_CHAIN = 30


def describe(node: Expr, names: Sequence[str] = ()) -> str:
    """The text of an expression, cut short if it is very long. `names` replace those declared."""
    text = ""
    printer = _Printer(lambda id: names[id] if names else label(node.owner, id), {}, node.owner)
    for piece in printer.text(node):
        text += piece
        if len(text) > _DESCRIPTION_LENGTH:
            text = text[:_DESCRIPTION_LENGTH] + " ..."
            break
    return escaped(text)


def to_python(
    node: Expr, name_of: Callable[[int], str], named: Mapping[Expr, str] | None = None
) -> str:
    """The whole text, with variables named by id and the `named` sub-expressions by name."""
    return "".join(_Printer(name_of, named or {}).text(node))


class _Printer:
    def __init__(
        self, name_of: Callable[[int], str], named: Mapping[Expr, str], table: object = None
    ) -> None:
        """With a table, it prints the values of choices by name."""
        self._table = table
        self._name_of = name_of
        self._named = named

    def text(self, root: Expr) -> Iterator[str]:
        stack: list[Piece] = [(root, _COMPARISON)]
        while stack:
            piece = stack.pop()
            if isinstance(piece, str):
                yield piece
            else:
                precedence, pieces = self._pieces(piece[0])
                stack += reversed(pieces if precedence >= piece[1] else ["(", *pieces, ")"])

    def _pieces(self, node: Expr) -> tuple[int, list[Piece]]:
        if node in self._named:
            return _ATOM, [self._named[node]]
        if node.id >= 0:
            return _ATOM, [self._name_of(node.id)]
        match node:
            case Scaled():
                return _scaled(node)
            case Addition():
                return _SUM, _addition(node)
            case Sum():
                return _ATOM, _call("cp.sum", [node.terms])
            case VariableSum():
                return self._terms(zip(node.ids, node.coefficients, strict=True), node.constant)
            case Comparison():
                return _COMPARISON, self._comparison(node)
            case Negation():
                return _UNARY, ["~", *_symbolic(node.operand, _UNARY)]
            case Junction():
                return _junction(node)
            case LinearBlock():
                return _ATOM, _call("cp.all", [node.rows()])
            case Conditional():
                return _ATOM, _call("cp.if_then_else", node.operands())
            case FunctionCall() | ConstraintCall():
                return _application(node.application)
            case RealVar():
                return _ATOM, [self._name_of(node.place)]
            case RealExpr():
                return _linear(node) if node.operation == LINEAR else _real_call(node)
            case RealComparison():
                symbol = f" {SYMBOLS[node.relation]} "
                return _COMPARISON, [(node.left, _SUM), symbol, (node.right, _SUM)]
            case BoolConstant():
                return _ATOM, [str(node.lower == 1)]
        return _ATOM if node.lower >= 0 else _UNARY, [str(node.lower)]

    def _comparison(self, node: Comparison) -> list[Piece]:
        left, code, right = node.written
        relation = f" {SYMBOLS[code]} "
        if isinstance(self._table, VariableTable) and left.id >= 0 and is_constant(right):
            named = self._table.named_values(left.id)
            if right.lower in named:
                return [(left, _SUM), relation, repr(named[right.lower])]
        if isinstance(left, VariableSum) and is_constant(right):
            # Comparing arrays moves everything to the left; this moves it back.
            terms = list(zip(left.ids, left.coefficients, strict=True))
            added = [term for term in terms if term[1] >= 0]
            taken = [(id, -coefficient) for id, coefficient in terms if coefficient < 0]
            if added:
                bound = right.lower - left.constant
                shift = -bound if taken and bound < 0 else 0
                other = self._terms(taken, bound + shift)[1] if taken else [str(bound)]
                return [*self._terms(added, shift)[1], relation, *other]
        return _infix(left, _SUM, relation, right, _SUM)

    def _terms(self, terms: Iterable[tuple[int, int]], constant: int) -> tuple[int, list[Piece]]:
        texts = [
            {1: "", -1: "-"}.get(coefficient, f"{coefficient} * ") + self._name_of(id)
            for id, coefficient in terms
        ]
        if not texts:
            return _ATOM, [f"cp.constant({constant})"]
        texts += [str(constant)] if constant else []
        if len(texts) > _LONGEST_CHAIN:
            return _ATOM, [f"cp.sum([{', '.join(texts)}])"]
        rest = (f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in texts[1:])
        return _SUM, [texts[0], *rest]


def _symbolic(node: Expr, precedence: int) -> list[Piece]:
    """An operand that must not print as a plain number, lest Python's own operator apply."""
    return [(node, precedence)] if constant_value(node) is None else _call("cp.constant", [node])


def _infix(left: Expr, left_level: int, symbol: str, right: Expr, right_level: int) -> list[Piece]:
    first = (
        _symbolic(left, left_level) if constant_value(right) is not None else [(left, left_level)]
    )
    return [*first, symbol, (right, right_level)]


def _addition(node: Addition) -> list[Piece]:
    sign = " - " if node.factor < 0 else " + "
    if abs(node.factor) == 1:
        return _infix(node.left, _SUM, sign, node.right, _PRODUCT)
    return [(node.left, _SUM), f"{sign}{abs(node.factor)} * ", *_symbolic(node.right, _UNARY)]


def _scaled(node: Scaled) -> tuple[int, list[Piece]]:
    if node.factor == 1:
        precedence, pieces = _SUM, _symbolic(node.operand, _SUM)
    elif node.factor == -1:
        precedence, pieces = _UNARY, ["-", *_symbolic(node.operand, _UNARY)]
    else:
        precedence, pieces = _PRODUCT, [f"{node.factor} * ", *_symbolic(node.operand, _UNARY)]
    if node.offset:
        return _SUM, [*pieces, f" {'+' if node.offset > 0 else '-'} {abs(node.offset)}"]
    return precedence, pieces


def _number(value: Any) -> str:
    return (
        str(value)
        if isinstance(value, (int, float))
        else f"cp.constant({value.numerator}) / {value.denominator}"
    )


def _linear(node: RealExpr) -> tuple[int, list[Piece]]:
    constant = node.constant
    if not node.terms:
        return _UNARY if isinstance(constant, (int, float)) else _PRODUCT, [_number(constant)]
    if len(node.terms) > 2:
        pairs = zip(node.weights, node.terms, strict=True)
        terms = [
            term if weight == 1 else real_product(real_constant(weight), term)
            for weight, term in pairs
        ]
        return _ATOM, _call("cp.sum", [[*terms, real_constant(constant)] if constant else terms])
    pieces: list[Piece] = []
    for weight, term in zip(node.weights, node.terms, strict=True):
        first = not pieces
        pieces.append(("" if weight >= 0 else "-") if first else " + " if weight >= 0 else " - ")
        if abs(weight) != 1:
            pieces += [f"{_number(abs(weight))} * ", *_symbolic(term, _UNARY)]
        elif first and node.owner is None:
            pieces += _symbolic(term, _UNARY)
        else:
            pieces.append((term, _PRODUCT if not first else _SUM if weight > 0 else _UNARY))
    if constant:
        pieces.append(f" {'+' if constant > 0 else '-'} {_number(abs(constant))}")
    is_product = len(node.terms) == 1 and node.weights[0] != 1 and not constant
    return _PRODUCT if is_product else _SUM, pieces


def _real_call(node: RealExpr) -> tuple[int, list[Piece]]:
    name, terms = node.operation, node.terms
    if name in ("*", "/", "**", "abs"):
        return _operator(name, terms)
    if name == "element":
        return _ATOM, _call("cp.element", [terms[1:], terms[0]])
    return _ATOM, _call("cp.if_then_else" if name == "if" else f"cp.{name}", terms)


def _junction(node: Junction) -> tuple[int, list[Piece]]:
    if len(node.members) != 2:
        return _ATOM, _call("cp.all" if node.needs_all else "cp.any", [node.members])
    precedence, symbol = (_AND, " & ") if node.needs_all else (_OR, " | ")
    return precedence, _infix(node.members[0], precedence, symbol, node.members[1], _UNARY)


def _operator(name: str, arguments: list[Expr]) -> tuple[int, list[Piece]]:
    if name == "**":
        return _POWER, _infix(arguments[0], _ATOM, " ** ", arguments[1], _UNARY)
    if name == "abs":
        return _ATOM, ["abs(", *_symbolic(arguments[0], _COMPARISON), ")"]
    return _PRODUCT, _infix(arguments[0], _PRODUCT, f" {name} ", arguments[1], _UNARY)


def _application(application: Application) -> tuple[int, list[Piece]]:
    name, arguments = application.definition.name, application.arguments
    if name in ("*", "//", "%", "**", "abs"):
        return _operator(name, arguments)
    return _ATOM, _call(
        f"cp.{name}" if application.definition.is_built_in else name, arguments, application.options
    )


def _call(name: str, arguments: list[Any], options: Mapping[str, Any] | None = None) -> list[Piece]:
    texts = [_argument(argument) for argument in arguments]
    texts += [[f"{key}=", *_argument(value)] for key, value in (options or {}).items()]
    return [f"{name}(", *_separated(texts), ")"]


def _argument(argument: object) -> list[Piece]:
    if isinstance(argument, Expr):
        return [(argument, _COMPARISON)]
    if isinstance(argument, list):
        return ["[", *_separated(map(_argument, argument)), "]"]
    return [repr(argument)]


def _separated(texts: Iterable[list[Piece]]) -> list[Piece]:
    pieces: list[Piece] = []
    for text in texts:
        pieces += [", ", *text]
    return pieces[1:]
