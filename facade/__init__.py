"""Write a constraint model once, solve it on any back end, and get the same answer."""

from typing import TYPE_CHECKING

# This comes first: the other expression modules can only be imported after it.
from unanim.expressions.base import BoolExpr, Expr

# isort: split
from unanim.backend import Backend
from unanim.catalogue.all_different import all_different
from unanim.catalogue.circuit import circuit
from unanim.catalogue.counting import count
from unanim.catalogue.definition import GlobalConstraint, GlobalFunction
from unanim.catalogue.element import element
from unanim.catalogue.extrema import maximum as max
from unanim.catalogue.extrema import minimum as min
from unanim.catalogue.logic import all, any, constant, if_then_else, implies, sum
from unanim.catalogue.ordering import inverse, lex_less
from unanim.catalogue.scheduling import cumulative, no_overlap
from unanim.catalogue.table import table
from unanim.errors import BackendError, ModelError, TimeLimitError, UnanimError, UnsupportedError
from unanim.expressions.arrays import Array, array
from unanim.expressions.variables import BoolVar, IntVar
from unanim.lowering.context import Context
from unanim.model import Model
from unanim.modelling.problem import Constraint
from unanim.registry import available_backends, backend_names
from unanim.result import Result, Status

if TYPE_CHECKING:
    from unanim.harness.comparison import Comparison, assert_agree, compare
else:

    def __getattr__(name):
        # The harness is slow to import, and most programs never use it.
        if name not in ("Comparison", "assert_agree", "compare"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from unanim.harness import comparison

        return getattr(comparison, name)


__all__ = [
    "Array",
    "Backend",
    "BackendError",
    "BoolExpr",
    "BoolVar",
    "Comparison",
    "Constraint",
    "Context",
    "Expr",
    "GlobalConstraint",
    "GlobalFunction",
    "IntVar",
    "Model",
    "ModelError",
    "Result",
    "Status",
    "TimeLimitError",
    "UnanimError",
    "UnsupportedError",
    "all",
    "all_different",
    "any",
    "array",
    "assert_agree",
    "available_backends",
    "backend_names",
    "circuit",
    "compare",
    "constant",
    "count",
    "cumulative",
    "element",
    "if_then_else",
    "implies",
    "inverse",
    "lex_less",
    "max",
    "min",
    "no_overlap",
    "sum",
    "table",
]
