"""Converts CPMpy's expressions. An undefined function makes the nearest Boolean false in both."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from cpmpy.expressions import core, variables
from cpmpy.expressions.globalconstraints import DirectConstraint, GlobalConstraint
from cpmpy.expressions.globalfunctions import FloatSum, GlobalFunction

from unanim.converting.arithmetic import float_sum
from unanim.converting.cpmpy.globals import RULES, STATEFUL_RULES
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.foreign import Translator
from unanim.expressions.nodes import Constant, Junction, Negation, as_boolean, as_number, compare
from unanim.expressions.relations import EQ, GE, GT, LE, LT, NE
from unanim.expressions.variables import VariableTable
from unanim.goals.limits import is_defined, may_be_undefined

_RELATIONS = {"==": EQ, "!=": NE, "<=": LE, "<": LT, ">=": GE, ">": GT}
_VARIABLES = (variables._IntVarImpl, variables._BoolVarImpl)


@dataclass(frozen=True)
class CpmpyTranslator(Translator):
    ids: dict[str, int]
    """As in CPMpy, a variable is known by its name."""

    def expression(self, table: VariableTable, item: Any) -> Expr | None:
        if not isinstance(item, core.Expression | FloatSum):
            return None
        ours: Expr = Converter(table, self.ids, may_declare=False).convert(item)
        return ours


class Converter:
    def __init__(self, table: VariableTable, ids: dict[str, int], may_declare: bool) -> None:
        self._table = table
        self._ids = ids
        self._may_declare = may_declare
        # Each entry keeps its expression alive, so that no other gets the same address.
        self._known: dict[int, tuple[Any, Expr]] = {}
        self.definitions: list[BoolExpr] = []
        """What decompositions ask to have posted."""
        self.auxiliaries: set[int] = set()
        """The ids of the variables that only decompositions use."""

    def convert(self, item: Any) -> Any:
        """An expression for an expression, and nested lists for a collection; else the item."""
        kind = type(item)
        if kind is int:
            return item
        known = self._known.get(id(item))
        if known is not None:
            return known[1]
        if kind in _VARIABLES:
            ours = self._variable(item)
        elif isinstance(item, core.Expression):
            ours = self._expression(item)
        elif isinstance(item, np.ndarray):
            return self.convert(item.tolist()) if item.dtype == object else item.tolist()
        elif isinstance(item, list | tuple | range):
            return [self.convert(part) for part in item]
        elif isinstance(item, FloatSum):
            terms = list(map(as_number, self.convert(item.vars)))
            return float_sum(terms, item.coeffs.tolist(), item.const)
        else:
            return item.item() if isinstance(item, np.generic) else item
        self._known[id(item)] = item, ours
        return ours

    def _variable(self, theirs: Any) -> Expr:
        name, is_boolean = str(theirs.name), theirs.is_bool()
        if name not in self._ids:
            if not self._may_declare:
                raise ModelError(f"`{name}` is in no constraint of the converted CPMpy model")
            self._ids[name] = self._table.declare_one(
                theirs.lb, theirs.ub, None, name, is_boolean
            ).id
        ours = self._table.variable(self._ids[name])
        if (ours.lower, ours.upper) != (theirs.lb, theirs.ub):
            raise ModelError(
                f"two variables with different bounds are called `{name}`, and CPMpy knows a "
                "variable by its name: rename one"
            )
        return ours

    def _expression(self, item: Any) -> Expr:
        if isinstance(item, core.Comparison):
            left, right = map(self.convert, item.args)
            side = Constant(right) if type(right) is int else as_number(right)
            return compare(as_number(left), _RELATIONS[item.name], side)
        if isinstance(item, variables.NegBoolView):
            return Negation(as_boolean(self.convert(item._bv)))
        if isinstance(item, variables._NumVarImpl):
            return self._variable(item)
        if isinstance(item, DirectConstraint):
            raise ModelError(
                f"cannot convert the DirectConstraint `{item.name}`, which calls one solver's own "
                "function: state it with CPMpy's constraints"
            )
        rule = RULES.get(item.name)
        if rule and (ours := rule(*map(self.convert, item.args))) is not None:
            return as_number(ours)
        if item.name in STATEFUL_RULES:
            return STATEFUL_RULES[item.name](item, *map(self.convert, item.args))
        if isinstance(item, GlobalConstraint | GlobalFunction):
            return self._decomposed(item)
        raise ModelError(f"cannot convert the {type(item).__name__} `{item.name}`")

    def _decomposed(self, item: Any) -> Expr:
        """A global that we do not know, by the decomposition that CPMpy asks of each."""
        try:
            value, defining = item.decompose()
        except NotImplementedError:
            raise ModelError(f"cannot convert `{item.name}`, which has no decomposition") from None
        partial = list(filter(may_be_undefined, _expressions(self.convert(item.args))))
        first = len(self._table.lower)
        ours, definitions = self.convert(value), _expressions(self.convert([defining]))
        if definitions and not self._may_declare:
            raise ModelError(f"`{item.name}` needs auxiliary variables, so it cannot be read")
        if definitions and partial:
            raise ModelError(
                f"cannot convert `{item.name}` of `{partial[0]!r:.80}`, which may be undefined: "
                "pass it a variable that equals this"
            )
        self.definitions += map(as_boolean, definitions)
        self.auxiliaries.update(range(first, len(self._table.lower)))
        if isinstance(item, GlobalFunction):
            return as_number(ours)
        # The decomposition may hold although an argument is undefined, and the global does not.
        return Junction(True, [*map(is_defined, partial), *map(as_boolean, _expressions([ours]))])


def _expressions(items: list[Any]) -> list[Expr]:
    """The expressions and Booleans in nested lists."""
    found: list[Expr] = []
    for item in items:
        if isinstance(item, list):
            found += _expressions(item)
        elif isinstance(item, Expr | bool):
            found.append(as_number(item))
    return found
