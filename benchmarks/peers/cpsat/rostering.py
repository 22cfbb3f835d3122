"""The CP-SAT model of rostering."""

from collections.abc import Callable
from itertools import pairwise, product
from typing import Any

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr
from ortools.sat.python.cp_model_helper import SatParameters

from unanim.models.formats.rosters import SATURDAY
from unanim.models.rostering import Ward

Row = list[dict[str, IntVar]]
"""For each day, one nurse's Boolean for each shift that is open to them."""


def rostering(
    model: CpModel, settings: SatParameters, ward: Ward
) -> Callable[[CpSolver], list[int]]:
    """Clauses over shifts and days off, and cover with slacks, under the full linear relaxation."""
    shifts = list(ward.minutes.index)
    days_off = set(ward.days_off[["nurse", "day"]].itertuples(index=False, name=None))
    quotas = ward.quotas.to_dict()
    rows: dict[Any, Row] = {}
    for nurse, limits in ward.staff.iterrows():
        allowed = [shift for shift in shifts if quotas[nurse, shift]]
        row = rows[nurse] = [
            {shift: model.new_bool_var("") for shift in allowed if (nurse, day) not in days_off}
            for day in range(ward.days)
        ]
        _contract(model, ward, row, limits.to_dict(), {s: quotas[nurse, s] for s in allowed})
    costs: list[Any] = []
    for nurse, day, shift, wanted, weight in ward.requests.itertuples(index=False):
        given = rows[nurse][day].get(shift, 0)
        costs.append(weight * (1 - given if wanted else given))
    for (day, shift), need, under, over in ward.cover.itertuples():
        present = [row[day][shift] for row in rows.values() if shift in row[day]]
        lack = model.new_int_var(0, need, "")
        spare = model.new_int_var(0, max(len(present) - need, 0), "")
        model.add(LinearExpr.sum(present) + lack - spare == need)
        costs += [under * lack, over * spare]
    model.minimize(LinearExpr.sum(costs))
    # On its one thread, the search with the full relaxation takes turns with neighbourhood search.
    settings.linearization_level = 2
    settings.interleave_search = True
    settings.subsolvers.append("max_lp")
    return lambda solver: [
        solver.value(day.get(shift, 0))
        for row in rows.values()
        for day, shift in product(row, shifts)
    ]


def _contract(
    model: CpModel, ward: Ward, row: Row, limits: dict[Any, int], quotas: dict[str, int]
) -> None:
    on = [model.new_bool_var("") for _ in row]
    for shifts, works in zip(row, on, strict=True):
        model.add_exactly_one([~works, *shifts.values()])
    # Shifts that ban the same followers exclude each other, and so share one clique.
    cliques: dict[frozenset[str], list[Any]] = {}
    for shift, later in ward.bans.groupby("shift")["next"]:
        cliques.setdefault(frozenset(later), []).append(shift)
    for today, tomorrow in pairwise(row):
        for banned in cliques:
            earlier = [s for others, group in cliques.items() if others >= banned for s in group]
            model.add_at_most_one(
                [today[s] for s in earlier if s in today]
                + [chosen for s, chosen in tomorrow.items() if s in banned]
            )
    for shift, most in quotas.items():
        model.add(LinearExpr.sum([day[shift] for day in row if shift in day]) <= most)
    lengths = ward.minutes.to_dict()
    minutes = LinearExpr.sum([lengths[s] * chosen for day in row for s, chosen in day.items()])
    model.add_linear_constraint(minutes, limits["min_minutes"], limits["max_minutes"])
    for start in range(len(on) - limits["max_run"]):
        model.add_bool_or([~works for works in on[start : start + limits["max_run"] + 1]])
    for state, least in ((on, "min_run"), ([~works for works in on], "min_rest")):
        for day in range(1, len(on)):
            for then in state[day + 1 : day + limits[least]]:
                model.add_bool_or([state[day - 1], ~state[day], then])
    weekends = []
    for saturday in range(SATURDAY, len(on), 7):
        weekends.append(model.new_bool_var(""))
        model.add_max_equality(weekends[-1], on[saturday : saturday + 2])
    model.add(LinearExpr.sum(weekends) <= limits["max_weekends"])
