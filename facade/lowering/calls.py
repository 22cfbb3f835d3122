"""Lowers global constraints and functions: to a row if the back end takes it, else decomposed."""

from __future__ import annotations

from typing import Any, Final, final

from unanim.backend import Backend
from unanim.catalogue.definition import Definition
from unanim.expressions.arguments import append_constraints
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import Application, ConstraintCall, FunctionCall, invoke
from unanim.expressions.nodes import Junction, Negation, as_expression
from unanim.expressions.variables import VariableSum
from unanim.flat import Row
from unanim.lowering.builder import TRUE
from unanim.lowering.context import LoweringContext, literal_expression
from unanim.lowering.forms import Form, form_of
from unanim.lowering.lowerer import NO_VARIABLE, Lowerer, Value

_UNRESTRICTED: Final[Any] = Definition.restricted


@final
class Calls:
    def __init__(self, lowerer: Lowerer, backend: Backend) -> None:
        self._lowerer = lowerer
        self._backend = backend
        self._expansions: dict[object, BoolExpr] = {}
        self._values: dict[object, Value] = {}

    def post(self, node: ConstraintCall) -> None:
        definition = node.application.definition
        context = LoweringContext(self._lowerer, definition.name, None)
        arguments, options = self._arguments(node.application, context)
        arguments = _restricted(definition, context, arguments, options)
        row: Row | None = invoke(definition.row, arguments, options)
        if row is None or not self._offer(row):
            for part in invoke(definition.decompose, arguments, options):
                context.define(part)

    def expansion(self, node: ConstraintCall) -> BoolExpr:
        """A constraint without this global that is true exactly if it is."""
        definition = node.application.definition
        defined: list[int] = []
        arguments, options = self._arguments(
            node.application, LoweringContext(self._lowerer, "", defined)
        )
        key = _key([definition, arguments, list(options), list(options.values())])
        body = self._expansions.get(key)
        if body is None:
            conditions: list[int] = []
            context = LoweringContext(self._lowerer, definition.name, conditions)
            arguments = _restricted(definition, context, arguments, options)
            parts: list[BoolExpr] = []
            for part in invoke(definition.decompose, arguments, options):
                self._lowerer.builder.spend(5)
                append_constraints(part, parts)
            body = Junction(True, [literal_expression(literal) for literal in conditions] + parts)
            self._lowerer.prepare(body)
            self._expansions[key] = body
        if not defined:
            return body
        return Junction(True, [*[literal_expression(literal) for literal in defined], body])

    def violation(self, node: ConstraintCall) -> BoolExpr | None:
        """A constraint that free auxiliaries can satisfy exactly if the global is false."""
        definition = node.application.definition
        defined: list[int] = []
        context = LoweringContext(self._lowerer, definition.name, defined)
        arguments, options = self._arguments(node.application, context)
        witness: BoolExpr | None = invoke(definition.violation, [context, *arguments], options)
        if witness is None:
            return None
        self._lowerer.prepare(witness)
        return Junction(False, [*[literal_expression(~literal) for literal in defined], witness])

    def value(self, node: FunctionCall, strict: bool, result: int) -> Value:
        definition = node.application.definition
        defined: list[int] = []
        context = LoweringContext(self._lowerer, "", None if strict else defined)
        arguments, options = self._arguments(node.application, context)
        key = _key([definition, arguments, list(options), list(options.values())])
        value = self._values.get(key)
        if value is None:
            conditions: list[int] = []
            context = LoweringContext(
                self._lowerer, definition.name, None if strict else conditions
            )
            form = self._function(definition, context, arguments, options, result)
            value = Value(form, self._lowerer.auxiliaries.conjunction(conditions))
            self._values[key] = value
        if not defined:
            return value
        return Value(value.form, self._lowerer.auxiliaries.conjunction([value.defined, *defined]))

    def _function(
        self,
        definition: Any,
        context: LoweringContext,
        given: list[Any],
        options: dict[str, Any],
        offered: int,
    ) -> Form:
        builder = self._lowerer.builder
        arguments = _restricted(definition, context, given, options)
        row: Row | None = invoke(definition.row, arguments, options)
        if row is not None:
            lower, upper = invoke(definition.bounds, arguments[1:], options)
            result = offered
            if offered == NO_VARIABLE:
                result = builder.new_variable(lower, upper)
            else:
                builder.narrow(offered, lower, upper)
            row.arguments["result"] = result
            if self._offer(row):
                self._lowerer.in_rows.append(result)
                return form_of(result)
            if offered == NO_VARIABLE:
                builder.drop_last_variable()
        expression = as_expression(invoke(definition.decompose, arguments, options))
        self._lowerer.prepare(expression)
        return self._lowerer.form(expression, context.conditions)

    def _arguments(
        self, application: Application, context: LoweringContext
    ) -> tuple[list[Any], dict[str, Any]]:
        self._lowerer.builder.spend(len(application.operands) + 10)
        return application.substituted([context.simple(item) for item in application.operands])

    def _offer(self, row: Row) -> bool:
        flat = self._lowerer.builder.flat
        taken = row.kind == "product" or self._backend.accepts(row, flat)
        if taken:
            flat.rows.append(row)
        return taken


def _restricted(
    definition: Any, context: LoweringContext, given: list[Any], options: dict[str, Any]
) -> list[Any]:
    """The context, and then the arguments for `row` and `decompose`."""
    arguments: list[Any] = [context]
    arguments.extend(given)
    if type(definition).restricted is not _UNRESTRICTED:
        arguments[1:] = invoke(definition.restricted, arguments, options)
    return arguments


def _key(item: object) -> object:
    """Equal for equal arguments, once `Context.simple` has been applied to them.

    Only a variable's key is an integer, so that long lists of them make no further objects.
    """
    if isinstance(item, Expr):
        if item.id >= 0:
            return item.id
        if isinstance(item, VariableSum):
            return Form(item.ids, item.coefficients, item.constant).key(TRUE)
        return -1, item.lower, item.operand.id if isinstance(item, Negation) else -1
    if isinstance(item, list):
        return tuple([_key(inner) for inner in item])
    return None, item
