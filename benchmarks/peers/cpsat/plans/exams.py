"""Exams: Booleans for the clashes and seats, and integer periods for the distances."""

from typing import Any

from ortools.sat.python.cp_model import CpModel, Domain, IntVar, LinearExpr

from unanim.benchmarks.plans import exams
from unanim.benchmarks.plans.exams import REVISION_GAP, SITTINGS, Session


def formulate(model: CpModel, data: Session) -> list[IntVar]:
    periods = range(data.periods)
    sits = [[model.new_bool_var("") for _ in periods] for _ in range(data.exams)]
    period = [model.new_int_var(0, data.periods - 1, "") for _ in sits]
    day = [model.new_int_var(0, data.days - 1, "") for _ in sits]
    for exam, row in enumerate(sits):
        model.add_exactly_one(row)
        model.add_map_domain(period[exam], row)
        model.add_linear_constraint(period[exam] - SITTINGS * day[exam], 0, SITTINGS - 1)
    sizes, shared = data.sizes(), data.shared_students()
    cliques = _cliques(data.exams, list(shared))
    for column in zip(*sits, strict=True):
        model.add(LinearExpr.weighted_sum(column, sizes) <= data.seats)
        for clique in cliques:
            model.add_at_most_one([column[exam] for exam in clique])
    for exam in data.long_exams:
        model.add_bool_and([~last for last in sits[exam][SITTINGS - 1 :: SITTINGS]])
    for first, second in data.order:
        model.add(day[first] < day[second])

    costs: list[Any] = [
        exams.LATE_COST * late
        for exam in data.large_exams
        for late in sits[exam][data.first_late_period :]
    ]
    for (one, other), students in shared.items():
        same_day = model.new_bool_var("")
        model.add(day[one] != day[other]).only_enforce_if(~same_day)
        costs.append(exams.SAME_DAY_COST * students * same_day)
        for gap in range(1, REVISION_GAP):
            within = model.new_bool_var("")
            model.add_linear_expression_in_domain(
                period[one] - period[other], Domain(-gap, gap).complement()
            ).only_enforce_if(~within)
            costs.append(students * within)
    model.minimize(LinearExpr.sum(costs))
    return period


def _cliques(count: int, clashes: list[tuple[int, int]]) -> list[list[int]]:
    """Greedy maximal cliques that cover every clash."""
    neighbours: list[set[int]] = [set() for _ in range(count)]
    for one, other in clashes:
        neighbours[one].add(other)
        neighbours[other].add(one)
    uncovered = [set(adjacent) for adjacent in neighbours]
    cliques = []
    for one, other in clashes:
        if other in uncovered[one]:
            clique, candidates = [one, other], neighbours[one] & neighbours[other]
            while candidates:
                best = max(sorted(candidates), key=lambda exam: len(uncovered[exam] & {*clique}))
                clique.append(best)
                candidates &= neighbours[best]
            for exam in clique:
                uncovered[exam].difference_update(clique)
            cliques.append(clique)
    return cliques
