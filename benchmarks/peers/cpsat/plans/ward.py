"""The ward: clauses for the patterns, and hours in quarters."""

from itertools import pairwise
from typing import Any

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr, LinearExprT

from unanim.benchmarks.plans import ward
from unanim.benchmarks.plans.ward import SHIFTS, Ward

QUARTERS = [round(4 * hours) for hours in SHIFTS["hours"]]
PLACE = {shift: place for place, shift in enumerate(SHIFTS.index)}
NIGHT = PLACE["night"]

Row = list[list[IntVar]]
"""One nurse's Boolean for each day and shift."""


def formulate(model: CpModel, data: Ward) -> list[LinearExprT]:
    day_of = {day: place for place, day in enumerate(data.days)}
    days, staff = len(day_of), data.staff
    rows = {
        nurse: [[model.new_bool_var("") for _ in PLACE] for _ in day_of] for nurse in staff.index
    }
    costs: list[Any] = []
    nights, weekends = [], []
    for nurse, row in rows.items():
        on = _add_rest_rules(model, row)
        costs.append(_add_hours(model, row, round(4 * staff["target"][nurse])))
        weekends.append(_add_patterns(model, on, costs))
        model.add(weekends[-1] <= data.most_weekends)
        if staff["nights"][nurse]:
            nights.append(LinearExpr.sum([day[NIGHT] for day in row]))
        else:
            model.add_bool_and([~day[NIGHT] for day in row])
    for nurse, date in data.leave.itertuples(index=False):
        model.add_bool_and([~shift for shift in rows[nurse][day_of[date]]])

    for team, shifts, least in (
        (staff.index, list(PLACE), None),
        (staff.index[staff["senior"]], ward.SKILLED_SHIFTS, data.seniors_per_shift),
        (staff.index[staff["icu"]], ward.SKILLED_SHIFTS, data.icu_per_shift),
    ):
        for date, day in day_of.items():
            for shift in shifts:
                present = LinearExpr.sum([rows[nurse][day][PLACE[shift]] for nurse in team])
                model.add(present >= (int(data.need[date][shift]) if least is None else least))

    for nurse, date, shift, wanted, weight in data.wishes.itertuples(index=False):
        given = rows[nurse][day_of[date]][PLACE[shift]]
        costs.append(4 * weight * (1 - given if wanted else given))
    for counts in (nights, weekends):
        fewest, most = model.new_int_var(0, days, ""), model.new_int_var(0, days, "")
        for count in counts:
            model.add(fewest <= count)
            model.add(count <= most)
        model.add(fewest <= most)
        costs.append(4 * ward.UNFAIRNESS_COST * (most - fewest))
    model.minimize(LinearExpr.sum(costs))
    model.proto.objective.scaling_factor = 0.25
    return [shift for row in rows.values() for day in row for shift in day]


def _add_rest_rules(model: CpModel, row: Row) -> list[IntVar]:
    """Returns whether the nurse works on each day."""
    on = [model.new_bool_var("") for _ in row]
    for shifts, works in zip(row, on, strict=True):
        model.add_exactly_one([~works, *shifts])
    for shift, place in PLACE.items():
        if banned := [PLACE[second] for first, second in ward.TOO_CLOSE if first == shift]:
            for today, tomorrow in pairwise(row):
                model.add_at_most_one([today[place], *(tomorrow[later] for later in banned)])
    night = [day[NIGHT] for day in row]
    for days, longest in ((on, 5), (night, 3)):
        for first in range(len(days) - longest):
            model.add_bool_or([~day for day in days[first : first + longest + 1]])
    for day in range(2, len(row)):
        model.add_bool_or([~night[day - 2], night[day - 1], ~on[day]])
    return on


def _add_hours(model: CpModel, row: Row, target: int) -> LinearExprT:
    """Returns the distance from the target."""
    daily = [LinearExpr.weighted_sum(shifts, QUARTERS) for shifts in row]
    for first in range(len(row) - 6):
        model.add(LinearExpr.sum(daily[first : first + 7]) <= 4 * 48)
    total = LinearExpr.sum(daily)
    model.add_linear_constraint(total, target - 4 * ward.HOURS_UNDER, target + 4 * ward.HOURS_OVER)
    distance = model.new_int_var(0, 4 * ward.HOURS_UNDER, "")
    model.add(total - target <= distance)
    model.add(target - total <= distance)
    return distance


def _add_patterns(model: CpModel, on: list[IntVar], costs: list[Any]) -> LinearExpr:
    """Charges lone shifts and split weekends, and returns the number of weekends worked."""
    for day in range(1, len(on) - 1):
        lone = model.new_bool_var("")
        model.add_bool_or([on[day - 1], ~on[day], on[day + 1], lone])
        costs.append(4 * ward.LONE_SHIFT_COST * lone)
    worked = []
    for saturday, sunday in zip(on[5::7], on[6::7], strict=True):
        either, split = model.new_bool_var(""), model.new_bool_var("")
        model.add_max_equality(either, [saturday, sunday])
        model.add_bool_or([saturday, ~sunday, split])
        model.add_bool_or([~saturday, sunday, split])
        costs.append(4 * ward.WEEKEND_COST * split)
        worked.append(either)
    return LinearExpr.sum(worked)
