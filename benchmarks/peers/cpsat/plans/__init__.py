"""The CP-SAT models of the plans, which keep CP-SAT's default settings.

Each module has `formulate(model, data)`, which returns the plan's outputs, flattened.
"""

import importlib
from collections.abc import Callable, Sequence
from typing import Any

from ortools.sat.python.cp_model import CpModel, CpSolver, LinearExprT

from unanim.benchmarks.plans import module_name


def formulation(plan: str) -> Callable[[CpModel, Any], Sequence[LinearExprT]]:
    module = importlib.import_module(f"{__name__}.{module_name(plan)}")
    formulate: Callable[[CpModel, Any], Sequence[LinearExprT]] = module.formulate
    return formulate


def add_plan(model: CpModel, plan: str, data: object) -> Callable[[CpSolver], list[int]]:
    outputs = formulation(plan)(model, data)
    return lambda solver: [solver.value(output) for output in outputs]
