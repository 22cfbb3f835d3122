"""`from_ortools`."""

from __future__ import annotations

import math
from functools import partial
from pathlib import Path
from typing import Any

from unanim.converting.arithmetic import divided, float_sum, whole_weights
from unanim.converting.cpsat.globals import read_global
from unanim.converting.cpsat.graphs import Tours
from unanim.converting.cpsat.protos import read_proto, valid_message
from unanim.converting.cpsat.reading import Reader, within
from unanim.converting.cpsat.translator import CpSatTranslator
from unanim.errors import ModelError
from unanim.model import Model, ValueOrder, VariableOrder
from unanim.support.collector import without_collector

# By the numbers of CP-SAT's strategies: ours for a variable, and ours for its negation.
_VARIABLE_ORDERS: list[tuple[VariableOrder, VariableOrder]] = [
    ("input_order", "input_order"),
    ("smallest", "largest"),
    ("largest", "smallest"),
    ("first_fail", "first_fail"),
    ("anti_first_fail", "anti_first_fail"),
]
_VALUE_ORDERS: list[tuple[ValueOrder, ValueOrder]] = [
    ("min", "max"),
    ("max", "min"),
    ("split", "max"),
    ("max", "split"),
    ("median", "median"),
    ("random", "random"),
]


@without_collector()
def from_ortools(model: object) -> Model:
    """A model with the meaning of a CP-SAT `CpModel`, its proto, or a file that it was saved to.

    Its results can be read with the original's variables and expressions.
    """
    proto = valid_message(read_proto(Path(model)) if isinstance(model, str | Path) else model)
    ours = Model()
    problem = ours._draft
    reader = Reader(proto, problem.table)
    problem.table.translator = CpSatTranslator(len(reader.variables))
    is_optimised = proto.HasField("objective") or proto.HasField("floating_point_objective")
    tours = Tours(reader, is_optimised)
    reader.read_constraints(partial(read_global, tours))
    if tours.has_symmetry:
        problem.distinct_on = list(range(len(reader.variables)))
    for index, literal in enumerate(reader.literals(proto.assumptions[:])):
        reader.post(literal, "", f"assumptions[{index}]")
    if is_optimised:
        _read_objective(proto, reader, tours, ours)
    problem.constraints, problem.origins = reader.constraints, reader.origins
    problem.hint = dict(zip(proto.solution_hint.vars, proto.solution_hint.values, strict=True))
    for strategy in proto.search_strategy:
        _read_strategy(strategy, reader, ours)
    return ours


def _read_objective(proto: Any, reader: Reader, tours: Tours, ours: Model) -> None:
    if proto.HasField("floating_point_objective"):
        goal = proto.floating_point_objective
        ids, maximising = goal.vars[:], goal.maximize
        terms = [reader.variables[id] for id in ids]
        weights, offset, scale = whole_weights(terms, goal.coeffs[:], goal.offset)
        value = divided(tours.total(ids, weights, offset), scale)
    else:
        # CP-SAT minimises the sum, and reports it shifted and then scaled.
        goal = proto.objective
        ids, weights, factor = goal.vars[:], goal.coeffs[:], goal.scaling_factor or 1.0
        if goal.domain:
            reader.post(within(reader.total(ids, weights, 0), goal.domain[:]), "", "objective")
        if not (math.isfinite(factor) and math.isfinite(goal.offset)):
            raise ModelError("the objective's offset and scaling factor must be finite")
        maximising = factor < 0
        if factor.is_integer() and goal.offset.is_integer():
            whole = int(factor)
            value = tours.total(ids, [whole * w for w in weights], whole * int(goal.offset))
        else:
            value = float_sum([tours.total(ids, weights, 0)], [factor], factor * goal.offset)
    (ours.maximize if maximising else ours.minimize)(value)


def _read_strategy(strategy: Any, reader: Reader, ours: Model) -> None:
    """Only a suggestion, as it is to CP-SAT by default."""
    references = strategy.variables[:] or [
        side.vars[0] if side.coeffs[0] > 0 else ~side.vars[0]
        for side in strategy.exprs
        if side.vars
    ]
    is_negated = all(reference < 0 for reference in references)
    ours.branch(
        [reader.variables[max(reference, ~reference)] for reference in references],
        _VARIABLE_ORDERS[strategy.variable_selection_strategy][is_negated],
        _VALUE_ORDERS[strategy.domain_reduction_strategy][is_negated],
        free=True,
    )
