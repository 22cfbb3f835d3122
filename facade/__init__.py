"""Write a constraint model once, solve it on any back end, and get the same answer."""

from importlib import import_module
from typing import TYPE_CHECKING

from unanim.support.collector import without_collector

with without_collector(for_imports=True):
    from unanim.backend import Backend
    from unanim.catalogue.context import Context
    from unanim.catalogue.definition import GlobalConstraint, GlobalFunction
    from unanim.catalogue.element import element
    from unanim.catalogue.elements import elements, lookups
    from unanim.catalogue.graphs import circuit, routes, subcircuit
    from unanim.catalogue.logic import all, any, constant, if_then_else, implies, sum
    from unanim.catalogue.order.channels import channel, inverse
    from unanim.catalogue.order.lexicographic import lex_chain, lex_less
    from unanim.catalogue.order.sorting import decreasing, increasing, sort, value_precedence
    from unanim.catalogue.resources.calendars import on_calendar, working_time
    from unanim.catalogue.resources.changeovers import changeovers
    from unanim.catalogue.resources.packing import bin_packing, knapsack, no_overlap_2d
    from unanim.catalogue.resources.reservoir import reservoir
    from unanim.catalogue.resources.scheduling import cumulative, no_overlap
    from unanim.catalogue.resources.setups import setup_times
    from unanim.catalogue.sequences.predicate import predicate
    from unanim.catalogue.sequences.regular import cost_regular, mdd, regular
    from unanim.catalogue.sequences.sliding_sum import sliding_sum
    from unanim.catalogue.sequences.table import table
    from unanim.catalogue.values.booleans import at_least, at_most, exactly, xor
    from unanim.catalogue.values.counting import among, cardinality, count
    from unanim.catalogue.values.distinct import all_different, all_equal, count_distinct
    from unanim.catalogue.values.extrema import argmax, argmin
    from unanim.catalogue.values.extrema import maximum as max
    from unanim.catalogue.values.extrema import minimum as min
    from unanim.catalogue.values.membership import member
    from unanim.errors import (
        BackendError,
        ModelError,
        TimeLimitError,
        UnanimError,
        UnsupportedError,
    )
    from unanim.expressions.arrays import Array, array
    from unanim.expressions.base import BoolExpr, Expr
    from unanim.expressions.choices import ChoiceArray, ChoiceVar
    from unanim.expressions.variables import BoolVar, IntVar, RealVar
    from unanim.model import Model
    from unanim.modelling.problem import Constraint
    from unanim.operators.arrays import install_array_methods
    from unanim.operators.scalars import ScalarOperators
    from unanim.reals.functions import cos, exp, log, sin, sqrt
    from unanim.registry import available_backends, backend_names
    from unanim.result import Result, Status

ScalarOperators().install()
install_array_methods()

if TYPE_CHECKING:
    from unanim.converting.cpmpy.conversion import from_cpmpy
    from unanim.converting.cpmpy.xcsp3 import read_xcsp3
    from unanim.converting.cpsat.conversion import from_ortools
    from unanim.explaining.explanation import Explanation
    from unanim.formats.loading import load
    from unanim.formats.programs import read_program, write_program
    from unanim.harness.comparison import Comparison, assert_agree, compare
    from unanim.many import solve_many
    from unanim.minizinc.model import MiniZincModel, read_minizinc
    from unanim.routing.fleet import Fleet
    from unanim.scheduling.calendars import Calendar
    from unanim.scheduling.jobs import Job
    from unanim.scheduling.resources import Resource
    from unanim.scheduling.schedule import Schedule
    from unanim.scheduling.tasks import Mode, Task
    from unanim.teaching.nondeterminism import all_values, either, fail, one_value
    from unanim.teaching.propagators import propagator
else:
    # These are slow to import, and most programs never use them.
    _LATER = {
        "from_cpmpy": "unanim.converting.cpmpy.conversion",
        "from_ortools": "unanim.converting.cpsat.conversion",
        "read_xcsp3": "unanim.converting.cpmpy.xcsp3",
        **dict.fromkeys(("read_program", "write_program"), "unanim.formats.programs"),
        "Explanation": "unanim.explaining.explanation",
        **dict.fromkeys(("Comparison", "assert_agree", "compare"), "unanim.harness.comparison"),
        **dict.fromkeys(("MiniZincModel", "read_minizinc"), "unanim.minizinc.model"),
        "load": "unanim.formats.loading",
        "Fleet": "unanim.routing.fleet",
        **dict.fromkeys(
            ("Calendar", "Job", "Mode", "Resource", "Schedule", "Task"),
            "unanim.scheduling.schedule",
        ),
        "solve_many": "unanim.many",
        **dict.fromkeys(
            ("all_values", "either", "fail", "one_value"), "unanim.teaching.nondeterminism"
        ),
        "propagator": "unanim.teaching.propagators",
    }

    def __getattr__(name):
        if name not in _LATER:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LATER[name]), name)


__all__ = [
    "Array",
    "Backend",
    "BackendError",
    "BoolExpr",
    "BoolVar",
    "Calendar",
    "ChoiceArray",
    "ChoiceVar",
    "Comparison",
    "Constraint",
    "Context",
    "Explanation",
    "Expr",
    "Fleet",
    "GlobalConstraint",
    "GlobalFunction",
    "IntVar",
    "Job",
    "MiniZincModel",
    "Mode",
    "Model",
    "ModelError",
    "RealVar",
    "Resource",
    "Result",
    "Schedule",
    "Status",
    "Task",
    "TimeLimitError",
    "UnanimError",
    "UnsupportedError",
    "all",
    "all_different",
    "all_equal",
    "all_values",
    "among",
    "any",
    "argmax",
    "argmin",
    "array",
    "assert_agree",
    "at_least",
    "at_most",
    "available_backends",
    "backend_names",
    "bin_packing",
    "cardinality",
    "changeovers",
    "channel",
    "circuit",
    "compare",
    "constant",
    "cos",
    "cost_regular",
    "count",
    "count_distinct",
    "cumulative",
    "decreasing",
    "either",
    "element",
    "elements",
    "exactly",
    "exp",
    "fail",
    "from_cpmpy",
    "from_ortools",
    "if_then_else",
    "implies",
    "increasing",
    "inverse",
    "knapsack",
    "lex_chain",
    "lex_less",
    "load",
    "log",
    "lookups",
    "max",
    "mdd",
    "member",
    "min",
    "no_overlap",
    "no_overlap_2d",
    "on_calendar",
    "one_value",
    "predicate",
    "propagator",
    "read_minizinc",
    "read_program",
    "read_xcsp3",
    "regular",
    "reservoir",
    "routes",
    "setup_times",
    "sin",
    "sliding_sum",
    "solve_many",
    "sort",
    "sqrt",
    "subcircuit",
    "sum",
    "table",
    "value_precedence",
    "working_time",
    "write_program",
    "xor",
]
