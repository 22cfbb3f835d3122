"""A solved fleet as a table of stops."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from unanim.routing.circuit import Circuit
from unanim.routing.description import LoadData, TimeData
from unanim.routing.loads import Loads
from unanim.routing.tables import Roads
from unanim.routing.times import Times
from unanim.routing.units import Precision
from unanim.support.timeline import Timeline

if TYPE_CHECKING:
    import pandas as pd

    from unanim.result import Result

COLUMNS = ("vehicle", "stop", "place", "distance")

Measure = tuple[Loads, LoadData] | tuple[Times, TimeData]


class Sheets:
    def __init__(self, circuit: Circuit, result: Result, routes: list[list[int]]) -> None:
        self.circuit, self.result = circuit, result
        self.routes = {vehicle: route for vehicle, route in enumerate(routes) if route}

    def frame(
        self, roads: Roads, unit: Precision, timeline: Timeline, measures: Mapping[str, Measure]
    ) -> pd.DataFrame:
        import pandas as pd

        circuit = self.circuit
        columns: dict[str, Any] = {name: [] for name in COLUMNS}
        for vehicle, route in self.routes.items():
            legs = [int(roads.lengths[leg]) for leg in pairwise(route)]
            columns["vehicle"] += [circuit.vehicles.labels[vehicle]] * len(route)
            columns["stop"] += range(len(route))
            columns["place"] += [circuit.places.labels[place] for place in route]
            columns["distance"] += map(unit.number, accumulate(legs, initial=0))
        for name, (measure, data) in measures.items():
            if isinstance(measure, Loads):
                columns[name] = self._loads(measure)
            elif isinstance(data, TimeData):
                times, breaks = self._times(measure, data)
                columns[name] = times if timeline.step is None else timeline.moments(times)
                if data.rest:
                    is_timed = timeline.step is not None
                    read = timeline.moments if is_timed else timeline.lengths
                    columns[f"{name} of break"] = read(breaks)
        return pd.DataFrame(columns).set_index(["vehicle", "stop"])

    def _loads(self, loads: Loads) -> list[Any]:
        """What is on board when the vehicle leaves each stop, and when it gets to its end."""
        is_customer = self.circuit.nodes.of_place.__contains__
        before, after = self.result[loads.before.flat], self.result[loads.after.flat]
        column = []
        for route in self.routes.values():
            for place, following in pairwise(route):
                column.append(after[place] if is_customer(place) else before[following])
            column.append(after[route[-1] if is_customer(route[-1]) else route[-2]])
        return [load if isinstance(load, int) else float(load) for load in column]

    def _times(self, times: Times, data: TimeData) -> tuple[list[int], list[int | None]]:
        """When each service or reload starts, and when a break that follows it does."""
        result, nodes = self.result, self.circuit.nodes
        starts, rests = result[times.start.flat], result[times.break_after.flat]
        departures, finishes = result[times.departure.flat], result[times.finish.flat]
        column: list[int] = []
        breaks: list[int | None] = []
        for vehicle, route in self.routes.items():
            travel = data.travel[data.profiles[vehicle]].lengths
            ready = departures[vehicle]
            for at, place in enumerate(route):
                if place in nodes.of_place:
                    time = starts[place]
                elif at in (0, len(route) - 1):
                    time = finishes[vehicle] if at else ready
                else:
                    trip = route[at + 1 :]
                    trip = trip[: trip.index(place)] if place in trip else trip
                    arrival = ready + int(travel[route[at - 1], place])
                    time = max(arrival, *(data.releases.get(stop, arrival) for stop in trip))
                column.append(time)
                ready = time + data.service[place]
                breaks.append(max(ready, data.rest[1]) if rests[place] else None)
                if rests[place]:
                    ready = max(ready, data.rest[1]) + data.rest[0]
        return column, breaks
