"""Two large models written by hand for OR-Tools, to compare the speed of building."""

from ortools.sat.python.cp_model import CpModel, LinearExpr

from unanim.models.base.checks import Integers


def assignment(costs: Integers) -> CpModel:
    """One Boolean per pair of worker and task, each in two rows and the objective."""
    model = CpModel()
    chosen = [[model.new_bool_var("") for _ in costs] for _ in costs]
    for line in (*chosen, *zip(*chosen, strict=True)):
        model.add(LinearExpr.sum(line) == 1)
    pairs = [pair for row in chosen for pair in row]
    model.minimize(LinearExpr.weighted_sum(pairs, costs.ravel().tolist()))
    return model


def inequalities(variables: int, triples: list[list[int]]) -> CpModel:
    model = CpModel()
    values = [model.new_int_var(0, 100, "") for _ in range(variables)]
    for a, b, c in triples:
        model.add(values[a] + 2 * values[b] <= values[c] + 50)
    return model
