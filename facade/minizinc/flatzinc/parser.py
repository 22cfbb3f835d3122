"""Reads the text of a FlatZinc file.

Without its comments and the content of its strings, a file splits into items at the semicolons,
and one regular expression takes a whole item apart. That keeps Python's work per token small.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

from unanim.errors import ModelError, UnsupportedError
from unanim.expressions.base import BoolExpr
from unanim.expressions.nodes import as_expression, real_constant
from unanim.minizinc.flatzinc.items import Annotation, Items, Output, Term, Values

_NAME = r"[A-Za-z_]\w*"
_ANNOTATION_DEPTH = 3
_DEEPEST_SEARCH = 100
_ITEMS_BETWEEN_PAUSES = 1000


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.ASCII | re.DOTALL)


def _parenthesised(depth: int) -> str:
    return rf"\([^()]*(?:{_parenthesised(depth - 1)}[^()]*)*\)" if depth else r"\([^()]*\)"


_NOTES = rf'((?:::\s*(?:{_NAME}\s*(?:{_parenthesised(_ANNOTATION_DEPTH)}\s*)?|""\s*))*)'
_TYPE_AND_NAME = rf"([^:]*):\s*({_NAME})\s*{_NOTES}(?:=(.*))?"
_NOISE = _pattern(r'%[^\n]*|"(?:[^"\\\n]|\\[^\n])*"?|/\*.*?(?:\*/|\Z)')
_CONSTRAINT = _pattern(rf"constraint\s+({_NAME})\s*\(([^()]*)\)\s*{_NOTES}")
_VARIABLE = _pattern(rf"var\b{_TYPE_AND_NAME}")
_LINEAR = r"(\w+),\[(\w+(?:,\w+)*+)\],([-\w,]+)(?<!,)"
# Most items of a large file: one to a line, with no annotation that matters to us.
_ROUTINE = _pattern(
    rf"\r?\n(?:constraint ({_NAME})\((?:{_LINEAR}|([^();\n]*))\)(?::: defines_var\({_NAME}\))?"
    rf"|var( bool| [-.\d]+): ({_NAME}) ?(?::: ?(?:var_is_introduced|is_defined_var) ?)*);"
)
_ARRAY = _pattern(rf"array\s*\[([^][]*)\]\s*of\b\s*(var\b)?{_TYPE_AND_NAME}")
_PARAMETER = _pattern(rf"(?=(?:int|bool|float|set)\b){_TYPE_AND_NAME}")
_PREDICATE = _pattern(rf"predicate\s+{_NAME}\s*\([^()]*\)\s*")
_SOLVE = _pattern(r"solve\b(.*?)\b(satisfy|minimize|maximize)\b(.*)")
_ARGUMENT = _pattern(r"\s*(\[[^][]*(?:\[[^][]*\][^][]*)*\]|\{[^{}]*\}|[^,]*)\s*,")
_INTEGER = _pattern(r"[-+]?(?:(0x[0-9a-fA-F]{1,30}|0o[0-7]{1,30})|\d{1,30})")
_FLOAT = _pattern(r"[-+]?\d+(?:\.\d+|(?=[eE]))(?:[eE][-+]?\d+)?")
_CELL = _pattern(rf"({_NAME})\s*\[\s*(\d{{1,30}})\s*\]")
_STRENGTH = _pattern(r"::\s*(value|bounds|domain)(?:_propagation)?\b")
_OUTPUT_VARIABLE = _pattern(r"::\s*output_var\b")
_OUTPUT_ARRAY = _pattern(r"::\s*output_array\s*\(([^()]*)\)")
_SEARCH_TOKEN = _pattern(rf"{_NAME}\s*[(]|{_NAME}\s*\[\s*\d+\s*\]|\{{[^{{}}]*\}}|::|[-+.\w\"]+|\S")


def parse(text: str, source: str, pause: Callable[[], None]) -> Items:
    """`pause` is called every few milliseconds, and may raise to stop the work."""
    items = Items(source)
    parser = _Parser(items)
    if "%" in text or '"' in text or "/*" in text:
        text = _NOISE.sub(_blanked, text)
    position, line, count = 0, 1, 0
    try:
        while (end := text.find(";", position)) >= 0:
            if routine := not items.goal and _ROUTINE.match(text, position):
                parser.line = line = line + 1
                name, weights, terms, rest, arguments, kind, variable = routine.groups()
                if weights:
                    parser.linear(name, weights, terms, rest)
                elif name:
                    parser.constraint(name, arguments)
                else:
                    parser.variable(kind, variable, "", None)
            else:
                spaced = text[position:end]
                item = spaced.lstrip()
                line += spaced.count("\n")
                parser.line = line - item.count("\n")
                parser.read(item)
            position, count = end + 1, count + 1
            if count % _ITEMS_BETWEEN_PAUSES == 0:
                pause()
    except (ModelError, UnsupportedError) as error:
        raise items.error(parser.line, error, type(error)) from None
    rest = text[position:].lstrip()
    line += text.count("\n", position, len(text) - len(rest)) if rest else 0
    if rest:
        raise items.error(line, f"`{_excerpt(rest)}` does not end with a semicolon")
    if not items.goal:
        raise items.error(line, "the file ends without a solve item")
    return items


def _blanked(noise: re.Match[str]) -> str:
    """An unclosed string or comment leaves a character that no item accepts."""
    text = noise[0]
    if text[0] == '"':
        return '""' if len(text) > 1 and text[-1] == '"' else '"'
    if text[0] == "/" and not text[2:].endswith("*/"):
        return "/*"
    return " " + "\n" * text.count("\n")


def _excerpt(text: str) -> str:
    words = " ".join(text[:200].split())
    return words if len(words) <= 60 else words[:60] + " ..."


def _integer(text: str) -> int:
    found = _INTEGER.fullmatch(text.strip())
    if found is not None:
        return int(found[0], 0 if found[1] else 10)
    raise ModelError(f"expected an integer of at most 30 digits, not `{_excerpt(text)}`")


def _set(text: str) -> Values:
    if text[:1] == "{" and text[-1] == "}":
        return tuple(sorted(set(map(_integer, _split(text[1:-1])))))
    first, dots, last = text.partition("..")
    if not dots:
        raise ModelError(f"expected a range or a set, not `{_excerpt(text)}`")
    return range(_integer(first), _integer(last) + 1)


def _split(text: str) -> list[str]:
    """The parts between commas; a last comma is allowed."""
    nested = "[" in text or "{" in text
    parts = _ARGUMENT.findall(text + ",") if nested else text.split(",")
    return parts if parts[-1].strip() else parts[:-1]


def _constant(value: int | bool) -> Term:
    term = Term("", 0, isinstance(value, bool), int(value), int(value))
    expression = as_expression(value)
    term.id, term.scale, term.shift = -1, 0, int(value)
    if isinstance(expression, BoolExpr):
        term.boolean = expression
    else:
        term.integer, term.number, term.real = expression, value, expression
    return term


def _float(spaced: str) -> float:
    text = spaced.strip()
    if not (_FLOAT.fullmatch(text)) or not math.isfinite(float(text)):
        raise ModelError(f"expected a finite float, not `{_excerpt(text)}`")
    return float(text)


def _float_constant(value: Any) -> Term:
    term = Term("", 0, False, value, value, is_real=True)
    term.id, term.scale, term.shift, term.real = -1, 0, value, real_constant(value)
    return term


class _Values(dict[str, Any]):
    """What each declared name stands for, and each short literal that has been met."""

    def __missing__(self, spaced: str) -> Any:
        text = spaced.strip()
        if text[:1] == "[" and text[-1] == "]":
            return self._array(text[1:-1])
        if text in self:
            return self[text]
        if text[:1] == "{" or ".." in text:
            return _set(text)
        if not text[:1].isalpha() and text[:1] != "_":
            is_float = _FLOAT.match(text)
            term = self[text] = (
                _float_constant(_float(text)) if is_float else _constant(_integer(text))
            )
            return term
        if cell := _CELL.fullmatch(text):
            cells, position = self.get(cell[1]), int(cell[2])
            if isinstance(cells, list) and 1 <= position <= len(cells):
                return cells[position - 1]
        raise ModelError(f"`{_excerpt(text)}` is not declared")

    def _array(self, content: str) -> list[Any]:
        parts = _split(content)
        if "[" in content and any(part.lstrip()[:1] == "[" for part in parts):
            raise ModelError("an array cannot hold arrays")
        return list(map(self.__getitem__, parts))


class _Parser:
    def __init__(self, items: Items) -> None:
        self.line = 1
        self._items = items
        self._values = _Values(true=_constant(True), false=_constant(False))
        self._value = self._values.__getitem__
        self._domains: dict[str, tuple[Any, ...]] = {}

    def read(self, item: str) -> None:
        if self._items.goal:
            raise ModelError("nothing may follow the solve item")
        if found := _CONSTRAINT.fullmatch(item):
            name = found[1]
            if name == "unanim_all_different" and (strength := _STRENGTH.search(found[3])):
                name += f"_{strength[1]}"
            self.constraint(name, found[2])
        elif found := _VARIABLE.fullmatch(item):
            self.variable(*found.groups())
        elif found := _ARRAY.fullmatch(item):
            self._array(*found.groups())
        elif found := _PARAMETER.fullmatch(item):
            self._parameter(*found.groups())
        elif found := _SOLVE.fullmatch(item):
            self._solve(*found.groups())
        elif not _PREDICATE.fullmatch(item):
            raise ModelError(
                f"`{_excerpt(item)}` is not a FlatZinc item; is a semicolon or a bracket missing?"
            )

    def constraint(self, name: str, arguments: str) -> None:
        self._items.constraints.append((name, list(map(self._value, _split(arguments))), self.line))

    def linear(self, name: str, weights: str, terms: str, rest: str) -> None:
        """As `constraint`, for the commonest form, which the pattern has already taken apart."""
        value = self._value
        arguments = [value(weights), [*map(value, terms.split(","))], *map(value, rest.split(","))]
        self._items.constraints.append((name, arguments, self.line))

    def _declare(self, name: str, value: object) -> None:
        if name in self._values:
            raise ModelError(f"`{name}` is declared twice")
        self._values[name] = value

    def _domain(self, spaced: str, name: str) -> tuple[Any, ...]:
        """The arguments that make a term of this type."""
        text = spaced.strip()
        if text.startswith("set"):
            raise UnsupportedError(
                f"`{name}` is a set variable: give the MiniZinc model instead, or compile it with "
                "`--solver unanim`, which turns sets into Booleans"
            )
        if text in ("bool", "int"):
            domain: tuple[Any, ...] = (True, 0, 1) if text == "bool" else (False,)
        elif text == "float":
            domain = (False, -math.inf, math.inf, None, True)
        elif _FLOAT.match(text):
            first, _, last = text.partition("..")
            domain = (False, _float(first), _float(last), None, True)
        elif not (values := _set(text)):
            domain = (False, 1, 0)
        else:
            has_holes = isinstance(values, tuple) and values[-1] - values[0] >= len(values)
            domain = (False, values[0], values[-1], list(values) if has_holes else None)
        self._domains[spaced] = domain
        return domain

    def variable(self, kind: str, name: str, notes: str, value: str | None) -> None:
        term = Term(name, self.line, *(self._domains.get(kind) or self._domain(kind, name)))
        if value is not None:
            equality = "bool_eq" if term.is_boolean else "float_eq" if term.is_real else "int_eq"
            self._items.constraints.append((equality, [term, self._values[value]], self.line))
        self._declare(name, term)
        self._items.variables.append(term)
        if "output_var" in notes and _OUTPUT_VARIABLE.search(notes):
            self._items.outputs.append(Output(name, [], [term]))

    def _parameter(self, kind: str, name: str, notes: str, value: str | None) -> None:
        if value is None:
            raise ModelError(f"the parameter `{name}` has no value")
        self._declare(name, self._values[value])

    def _array(
        self, indices: str, var: str | None, kind: str, name: str, notes: str, value: str | None
    ) -> None:
        domain = (self._domains.get(kind) or self._domain(kind, name)) if var else ()
        cells = None if value is None else self._values[value]
        if not isinstance(cells, list):
            raise ModelError(f"the array `{name}` needs a list of its elements, after `=`")
        if _set(indices.strip()) != range(1, len(cells) + 1):
            raise ModelError(
                f"`{name}` has {len(cells)} elements, so its index set must be 1..{len(cells)}"
            )
        self._declare(name, cells)
        if _FLOAT.match(kind.strip()) and var:
            ends = list(map(_float_constant, domain[1:3]))
            self._items.constraints += [("float_in", [cell, *ends], self.line) for cell in cells]
        elif len(domain) > 1 and not domain[0] and kind.strip() != "float":
            allowed = _set(kind.strip())
            self._items.constraints += [("set_in", [cell, allowed], self.line) for cell in cells]
        if found := _OUTPUT_ARRAY.search(notes):
            self._output_array(name, cells, self._values[found[1]])

    def _output_array(self, name: str, cells: list[Any], given: object) -> None:
        sets = [each or range(1, 1) for each in given] if isinstance(given, list) else []
        if not sets or not all(isinstance(each, range) for each in sets):
            raise ModelError(f"output_array on `{name}` needs a list of ranges")
        if math.prod(each.stop - each.start for each in sets) != len(cells):
            raise ModelError(f"output_array on `{name}` does not fit its {len(cells)} elements")
        if not all(isinstance(cell, Term) for cell in cells):
            raise UnsupportedError(f"`{name}` is an output array of sets or arrays")
        self._items.outputs.append(Output(name, sets, cells))

    def _solve(self, notes: str, goal: str, objective: str) -> None:
        items = self._items
        items.annotations = self._annotations(notes)
        if goal != "satisfy":
            items.objective = self._values[objective]
            if not isinstance(items.objective, Term):
                raise ModelError(f"the objective `{_excerpt(objective)}` is not a number")
        elif objective.strip():
            raise ModelError(f"`{_excerpt(objective)}` cannot follow `satisfy`")
        items.goal, items.solve_line = goal, self.line

    def _annotations(self, text: str) -> list[Any]:
        """Lists and calls nest, so these are read token by token."""
        top: list[Any] = []
        stack: list[tuple[list[Any], str]] = [(top, "")]
        wants_value = False
        for token in _SEARCH_TOKEN.findall(text):
            content, closer = stack[-1]
            if token == closer:
                stack.pop()
                wants_value = False
            elif not wants_value:
                if token != ("," if closer else "::"):
                    raise ModelError(f"unexpected `{_excerpt(token)}` in the search annotation")
                wants_value = True
            elif token == "[" or token[-1] == "(":
                if len(stack) > _DEEPEST_SEARCH:
                    raise ModelError(f"annotations nest more than {_DEEPEST_SEARCH} deep")
                inner: list[Any] = []
                content.append(inner if token == "[" else Annotation(token[:-1].strip(), inner))
                stack.append((inner, "]" if token == "[" else ")"))
            else:
                content.append(self._atom(token))
                wants_value = False
        if wants_value or len(stack) > 1:
            raise ModelError("the search annotation is incomplete")
        return top

    def _atom(self, token: str) -> object:
        if _FLOAT.fullmatch(token):
            return float(token)
        if token == '""' or (token.isidentifier() and token not in self._values):
            return Annotation(token, [])
        return self._values[token]
