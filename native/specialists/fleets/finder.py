"""Chooses the specialists for circuits. Only a problem that has a fleet pays for those imports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from unanim.native.problem import Problem
from unanim.native.rows.values import Routes
from unanim.native.settings import Settings
from unanim.native.specialists.fleets.reading.fleet import Fleet, find_fleets
from unanim.native.specialists.tours.specialist import find_tours
from unanim.native.workers.worker import Specialist

if TYPE_CHECKING:
    from unanim.native.specialists.fleets.search.annealing import RouteSearch
    from unanim.native.specialists.fleets.specialist import FleetSpecialist

CENTRAL_PART: Final = 0.3
"""Below a half, as many models repeat their rules for the predecessors."""


def find_routes(problem: Problem, settings: Settings) -> list[Specialist]:
    """The specialists for all circuits: declared fleets, recognised ones, and plain tours."""
    searches = _declared_searches(problem, settings)
    taken = [list(each.fleet.successors) for each in searches if each.fleet.is_compact]
    fleets: list[FleetSpecialist] = []
    for fleet in find_fleets(problem, settings, taken):
        from unanim.native.specialists.fleets.reading.recognised import side_problem, view_of
        from unanim.native.specialists.fleets.search.annealing import RouteSearch
        from unanim.native.specialists.fleets.specialist import FleetSpecialist

        declared = [s for s in searches if list(s.fleet.successors) == fleet.circuit.successors]
        if not declared:
            side = side_problem(fleet)
            searches.append(RouteSearch(view_of(fleet), side, [], settings, _is_central(fleet)))
        fleets.append(FleetSpecialist(fleet, (declared or searches)[-1], settings))
    taken += [each.fleet.circuit.successors for each in fleets if not each.leaves_bounds_to_tour]
    return [*searches, *fleets, *find_tours(problem, settings, taken)]


def _is_central(fleet: Fleet) -> bool:
    """Not so a circuit without costs among many other rows, such as one machine of a shop."""
    rows = fleet.circuit.problem.index.constraint_count
    return fleet.is_costed or len(fleet.covered_rows()) >= CENTRAL_PART * rows


def _declared_searches(problem: Problem, settings: Settings) -> list[RouteSearch]:
    searches: list[RouteSearch] = []
    for row in problem.index.rows_of(Routes):
        data = row.data
        is_tour = len(data["homes"]) == 1 and data["is_plain"] and not data["is_compact"]
        has_more = data["loads"] or data["clocks"] or data["length_ids"] or any(data["is_optional"])
        if data["customers"] and (has_more or not is_tour):
            from unanim.native.specialists.fleets.reading.declared import FleetReader
            from unanim.native.specialists.fleets.search.annealing import RouteSearch

            reader = FleetReader(problem, row, settings)
            if reader.read():
                searches.append(RouteSearch(reader.fleet, reader.side_problem(), [row], settings))
            else:
                settings.log("the search for routes does not run: a number is too large")
    return searches
