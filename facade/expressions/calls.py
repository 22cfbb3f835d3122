"""The nodes that apply a global constraint or function to arguments.

Among the arguments, a `list` holds expressions or further lists. Whatever is neither a list nor an
expression is plain data.
"""

from __future__ import annotations

from typing import Any, final

from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Comparison, Constant, Recipe, summary
from unanim.expressions.relations import EQ


@final
class Application:
    """A definition with its positional arguments and its keyword options."""

    def __init__(self, definition: Any, arguments: list[Any], options: dict[str, Any]) -> None:
        self.definition = definition
        self.arguments = arguments
        self.options = options
        self._lone_list = len(arguments) == 1 and not options and _are_expressions(arguments[0])
        self.operands: list[Expr] = arguments[0].copy() if self._lone_list else []
        if not self._lone_list:
            _collect(arguments, self.operands)
        if options:
            _collect(list(options.values()), self.operands)

    def substituted(self, replacements: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        """The arguments and options with each operand, in order, replaced."""
        if self._lone_list:
            return [replacements], self.options
        arguments: list[Any] = []
        position = _substitute(self.arguments, replacements, 0, arguments)
        if position == len(replacements):
            return arguments, self.options
        values: list[Any] = []
        _substitute(list(self.options.values()), replacements, position, values)
        return arguments, dict(zip(self.options, values, strict=True))


def _are_expressions(items: object) -> bool:
    if not isinstance(items, list):
        return False
    for item in items:  # noqa: SIM110
        if not isinstance(item, Expr):
            return False
    return True


def _collect(items: list[Any], operands: list[Expr]) -> None:
    """Append the expressions in nested lists."""
    for item in items:
        if isinstance(item, Expr):
            operands.append(item)
        elif isinstance(item, list):
            _collect(item, operands)


def invoke(method: Any, arguments: list[Any], options: dict[str, Any]) -> Any:
    """`method(*arguments, **options)`, which compiled code is slow to unpack."""
    if options or not 0 < len(arguments) < 4:
        return method(*arguments, **options)
    if len(arguments) == 1:
        return method(arguments[0])
    if len(arguments) == 2:
        return method(arguments[0], arguments[1])
    return method(arguments[0], arguments[1], arguments[2])


def _substitute(items: list[Any], replacements: list[Any], position: int, out: list[Any]) -> int:
    for item in items:
        if isinstance(item, Expr):
            out.append(replacements[position])
            position += 1
        elif isinstance(item, list):
            inner: list[Any] = []
            position = _substitute(item, replacements, position, inner)
            out.append(inner)
        else:
            out.append(item)
    return position


@final
class FunctionCall(Expr):
    """Undefined if an operand is, or if the function has no value there."""

    def __init__(self, definition: Any, arguments: list[Any], options: dict[str, Any]) -> None:
        application = Application(definition, arguments, options)
        owner, size, nesting = summary(application.operands)
        lower, upper = invoke(definition.bounds, arguments, options)
        super().__init__(lower, upper, owner, size, nesting)
        self.application = application

    def operands(self) -> list[Expr]:
        return self.application.operands

    def recipe(self, operands: list[Any]) -> Recipe:
        arguments, options = self.application.substituted(operands)
        return FunctionCall, (self.application.definition, arguments, options)

    def as_constraint(self) -> BoolExpr | None:
        application = self.application
        if application.definition.is_boolean(*application.arguments, **application.options):
            return Comparison(self, EQ, Constant(1))
        return None


@final
class ConstraintCall(BoolExpr):
    """False if an operand is undefined."""

    def __init__(self, definition: Any, arguments: list[Any], options: dict[str, Any]) -> None:
        application = Application(definition, arguments, options)
        owner, size, nesting = summary(application.operands)
        super().__init__(0, 1, owner, size, nesting)
        self.application = application

    def operands(self) -> list[Expr]:
        return self.application.operands

    def recipe(self, operands: list[Any]) -> Recipe:
        arguments, options = self.application.substituted(operands)
        return ConstraintCall, (self.application.definition, arguments, options)
