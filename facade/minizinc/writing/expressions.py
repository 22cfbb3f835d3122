"""Writes expressions in MiniZinc's own notation, where it has the same meaning as ours.

In both, an undefined value makes the nearest Boolean expression false.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import Application, ConstraintCall, FunctionCall
from unanim.expressions.nodes import (
    Addition,
    Comparison,
    Conditional,
    Junction,
    Negation,
    RealComparison,
    Scaled,
    Sum,
    is_constant,
)
from unanim.expressions.relations import EQ, NE, SYMBOLS
from unanim.expressions.traversal import SMALL, bottom_up, chain_members
from unanim.expressions.variables import LinearBlock, VariableSum
from unanim.minizinc.writing.floats import FloatNotation
from unanim.minizinc.writing.names import Names

_OR, _AND, _COMPARISON, _SUM, _PRODUCT, ATOM = range(6)
_LONGEST_CHAIN = 30
_DEEPEST = 30
_MOST_REPETITION = 10

# Adding the divisor turns MiniZinc's remainder, which has the dividend's sign, into Python's.
_FLOOR_DIVISION = """\
function var int: floor_mod(var int: a, var int: b) = (a mod b + b) mod b;
function var int: floor_div(var int: a, var int: b) = (a - floor_mod(a, b)) div b;"""

Text = tuple[str, int]
"""With the precedence of its outermost operator."""


class NoNotationError(Exception):
    """The expression must be lowered, and its rows written instead."""


class Notation:
    def __init__(self, names: Names) -> None:
        self._names = names
        self.includes: dict[str, None] = {}
        self.functions: dict[str, None] = {}

    def constraint(self, root: BoolExpr) -> str:
        _check_size(root)
        return self._boolean(root)[0]

    def integer(self, root: Expr) -> str:
        _check_size(root)
        return self._integer(root)[0]

    def real(self, root: Expr) -> str:
        _check_size(root)
        return FloatNotation(self._names.of_variable, self.integer, self.constraint).text(root)

    def _boolean(self, node: BoolExpr) -> Text:
        match node:
            case RealComparison():
                symbol = "=" if node.relation == EQ else SYMBOLS[node.relation]
                return f"{self.real(node.left)} {symbol} {self.real(node.right)}", _COMPARISON
            case Comparison():
                return self._comparison(node), _COMPARISON
            case Negation():
                return f"not {_within(self._boolean(node.operand), ATOM)}", _COMPARISON
            case Junction():
                return self._junction(chain_members(node, node.needs_all), node.needs_all)
            case LinearBlock():
                return self._junction(node.rows(), True)
            case ConstraintCall():
                return self._global(node.application), ATOM
        if node.id >= 0:
            return self._names.of_variable[node.id], ATOM
        return "true" if node.lower else "false", ATOM

    def _comparison(self, node: Comparison) -> str:
        left, right = node.left, node.right
        symbol = "=" if node.relation == EQ else SYMBOLS[node.relation]
        if isinstance(left, BoolExpr) and isinstance(right, BoolExpr) and node.relation in (EQ, NE):
            sides = [_within(self._boolean(side), ATOM) for side in (left, right)]
        elif isinstance(left, VariableSum) and is_constant(right):
            # Comparing arrays moves everything to the left; this moves it back.
            terms = self._terms(left, 1)
            added = [(weight, text) for weight, text in terms if weight >= 0]
            taken = [(-weight, text) for weight, text in terms if weight < 0]
            bound = right.lower - left.constant
            shift = -bound if taken and bound < 0 else 0
            sides = [total(added, shift)[0], total(taken, bound + shift)[0]]
        else:
            sides = [self._integer(side)[0] for side in (left, right)]
        return f" {symbol} ".join(sides)

    def _junction(self, members: list[BoolExpr], needs_all: bool) -> Text:
        texts = [self._boolean(member) for member in members]
        if len(texts) < 2:
            return texts[0] if texts else ("true" if needs_all else "false", ATOM)
        if len(texts) > _LONGEST_CHAIN:
            return f"{'forall' if needs_all else 'exists'}({_array(t for t, _ in texts)})", ATOM
        symbol, precedence = (" /\\ ", _AND) if needs_all else (" \\/ ", _OR)
        return symbol.join(_within(text, _COMPARISON) for text in texts), precedence

    def _integer(self, node: Expr) -> Text:
        match node:
            case BoolExpr():
                return f"bool2int({self._boolean(node)[0]})", ATOM
            case Scaled() | Addition() | Sum() | VariableSum():
                return self._linear(node)
            case Conditional():
                condition = self._boolean(node.condition)[0]
                then, otherwise = self._integer(node.then)[0], self._integer(node.otherwise)[0]
                return f"if {condition} then {then} else {otherwise} endif", ATOM
            case FunctionCall():
                return self._function(node.application)
        if node.id >= 0:
            return self._names.of_variable[node.id], ATOM
        return str(node.lower), ATOM if node.lower >= 0 else _SUM

    def _terms(self, node: VariableSum, factor: int) -> list[tuple[int, Text]]:
        names = self._names.of_variable
        pairs = zip(node.coefficients, node.ids, strict=True)
        return [(factor * weight, (names[id], ATOM)) for weight, id in pairs]

    def _linear(self, root: Expr) -> Text:
        if isinstance(root, VariableSum) and set(root.coefficients) == {1}:
            whole = self._names.whole_array(root.ids)
            if whole is not None:
                return total([(1, (f"sum({whole})", ATOM))], root.constant)
        terms: list[tuple[int, Text]] = []
        constant, stack = 0, [(root, 1)]
        while stack:
            node, factor = stack.pop()
            if isinstance(node, Scaled):
                constant += factor * node.offset
                stack.append((node.operand, factor * node.factor))
            elif isinstance(node, Addition):
                stack += [(node.right, factor * node.factor), (node.left, factor)]
            elif isinstance(node, Sum):
                stack += [(term, factor) for term in reversed(node.terms)]
            elif isinstance(node, VariableSum):
                constant += factor * node.constant
                terms += self._terms(node, factor)
            elif is_constant(node):
                constant += factor * node.lower
            else:
                terms.append((factor, self._integer(node)))
        return total(terms, constant)

    def _list(self, items: Sequence[Expr | int]) -> str:
        return _array(self._integer(x)[0] if isinstance(x, Expr) else str(x) for x in items)

    def _unindexed(self, items: list[Expr]) -> str:
        ids = [item.id for item in items]
        return self._names.whole_array(ids) or self._list(items)

    def _function(self, call: Application) -> Text:
        name = call.definition.name if call.definition.is_built_in else ""
        match name, call.arguments:
            case "abs", [operand]:
                return f"abs({self._integer(operand)[0]})", ATOM
            case (("min" | "max"), [items]):
                return f"{name}({self._unindexed(items)})", ATOM
            case (("*" | "//" | "%"), [left, right]):
                return self._operation(name, left, right)
            # MiniZinc 2.6 can forget that an access is undefined, so the index must be in range.
            case "element", [items, index] if 0 <= index.lower < index.upper < len(items):
                whole = isinstance(items, list) and self._unindexed(items)
                if whole and whole.isidentifier():
                    return f"{whole}[{self._integer(index)[0]}]", ATOM
                return f"{self._list(items)}[{self._integer(index + 1)[0]}]", ATOM
            case "count", [items, value] if items:
                self.includes['include "count_fn.mzn";'] = None
                return f"count({self._unindexed(items)}, {self._integer(value)[0]})", ATOM
        raise NoNotationError

    def _operation(self, name: str, left: Expr, right: Expr) -> Text:
        first, second = self._integer(left), self._integer(right)
        symbol = {"*": "*", "//": "div", "%": "mod"}[name]
        if name == "*" or min(left.lower, right.lower) >= 0:
            return f"{_within(first, _PRODUCT)} {symbol} {_within(second, ATOM)}", _PRODUCT
        self.functions[_FLOOR_DIVISION] = None
        return f"floor_{symbol}({first[0]}, {second[0]})", ATOM

    def _global(self, call: Application) -> str:
        """Those that MiniZinc can also negate. The others are written from their rows."""
        name = call.definition.name if call.definition.is_built_in else ""
        match name, call.arguments:
            case "all_different", [items] if items and not call.options:
                arguments = self._unindexed(items)
            case "lex_less", [left, right] if left and right:
                name = "lex_less" if call.options.get("strict", True) else "lex_lesseq"
                arguments = f"{self._unindexed(left)}, {self._unindexed(right)}"
            case _:
                raise NoNotationError
        self.includes[f'include "{name}.mzn";'] = None
        return f"{name}({arguments})"


def _check_size(root: Expr) -> None:
    """Text repeats what an expression shares, and MiniZinc's parser recurses on what it nests."""
    if root.nesting > _DEEPEST:
        raise NoNotationError
    if root.size > SMALL * _MOST_REPETITION and root.size > _MOST_REPETITION * len(
        bottom_up([root])
    ):
        raise NoNotationError


def _within(text: Text, precedence: int) -> str:
    return text[0] if text[1] >= precedence else f"({text[0]})"


def _array(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def total(terms: list[tuple[int, Text]], constant: int) -> Text:
    if len(terms) == 1 and terms[0][0] == 1 and not constant:
        return terms[0][1]
    texts = [
        {1: "", -1: "-"}.get(weight, f"{weight} * ")
        + _within(text, _PRODUCT if weight == 1 else ATOM)
        for weight, text in terms
    ]
    if constant or not texts:
        texts.append(str(constant))
    if len(texts) > _LONGEST_CHAIN:
        return f"sum({_array(texts)})", ATOM
    rest = (f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in texts[1:])
    return texts[0] + "".join(rest), _SUM
