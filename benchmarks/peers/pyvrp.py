"""Runs fleets through PyVRP, with the settings that its users get, on our own integers."""

from importlib import metadata
from typing import Any

import numpy as np

from unanim.benchmarks.peers.protocol import Job, Outcome
from unanim.benchmarks.plans import deliveries
from unanim.errors import BackendError, UnsupportedError
from unanim.models.cvrp import Deliveries

try:
    import pyvrp
    from pyvrp.stop import MaxRuntime, NoImprovement
except ImportError as error:
    raise BackendError("peer:pyvrp needs PyVRP: pip install pyvrp") from error

NO_ROAD = 1 << 34
"""Keeps a vehicle from a customer. With its reader's 2^44, PyVRP's search can run for ever."""
PATIENCE = 20_000
"""Without a time limit it stops after so many iterations that bring nothing."""


class PyVrpPeer:
    version = f"PyVRP {metadata.version('pyvrp')}"

    def run(self, job: Job) -> Outcome:
        if isinstance(job.instance, Deliveries):
            data, scale = _of_file(job.instance), job.instance.scale
        elif isinstance(job.instance, deliveries.Orders):
            data, scale = _of_orders(job.instance), 1
        else:
            raise UnsupportedError(f"peer:pyvrp has no model of {job.problem}")
        job.refuse_counting()
        build_s, remaining = job.elapsed(), job.remaining()
        stop = NoImprovement(PATIENCE) if remaining is None else MaxRuntime(remaining)
        result = pyvrp.solve(data, stop, seed=job.seed % 2**31, collect_stats=False)
        cost = result.cost() if result.is_feasible() else None
        return Outcome(
            status="unknown" if cost is None else "feasible",
            objective=cost if cost is None or scale == 1 else cost / scale,
            bound=None,
            count=None,
            build_s=build_s,
            solve_s=job.elapsed() - build_s,
            solution=None,
        )


def _of_file(given: Deliveries) -> Any:
    """Loads are scaled with the distances, as PyVRP's reader does and its penalties assume."""
    size, depots = len(given.demands), [given.depot, *given.other_depots]
    services = np.zeros(size, dtype=np.int64) + given.service_time
    if np.ndim(given.service_time) == 0:
        services[depots] = 0

    def times(place: int) -> dict[str, Any]:
        window = [] if given.windows is None else given.windows[place].tolist()
        service = {"service_duration": int(services[place])}
        return service | dict(zip(("tw_early", "tw_late"), window, strict=False))

    clients = []
    for place in given.customers:
        prize = 0 if given.prizes is None else int(given.prizes[place])
        release = 0 if given.releases is None else int(given.releases[place])
        load = [int(given.demands[place]) * given.scale]
        settings: dict[str, Any] = {"release_time": release, "prize": prize, "required": prize == 0}
        clients.append(pyvrp.Client(place, load, **times(place), **settings))
    limits = {"shift_duration": given.max_duration, "max_distance": given.max_distance}
    profiles = list(dict.fromkeys(kind.allowed for kind in given.fleet_types))
    types = []
    for kind in given.fleet_types:
        home, day = depots.index(kind.depot), times(kind.depot)
        del day["service_duration"]
        day |= {name: limit for name, limit in limits.items() if limit is not None}
        day |= {"profile": profiles.index(kind.allowed), "reload_depots": [home] * kind.reloads}
        costs: dict[str, Any] = {"unit_distance_cost": kind.distance_cost}
        capacity = [kind.capacity * given.scale]
        types.append(
            pyvrp.VehicleType(kind.vehicles, capacity, home, home, kind.fixed_cost, **day, **costs)
        )
    matrices = [_restricted(given, allowed) for allowed in profiles]
    homes = [pyvrp.Depot(place, **times(place)) for place in depots]
    return pyvrp.ProblemData(_locations(given.points, size), clients, homes, types, *[matrices] * 2)


def _restricted(given: Deliveries, allowed: tuple[int, ...] | None) -> Any:
    matrix = given.distances.copy()
    barred = [] if allowed is None else sorted(set(given.customers).difference(allowed))
    matrix[barred] = matrix[:, barred] = NO_ROAD
    np.fill_diagonal(matrix, 0)
    return matrix


def _locations(points: Any, size: int) -> list[Any]:
    return [pyvrp.Location(*point) for point in (np.zeros((size, 2)) if points is None else points)]


def _of_orders(given: deliveries.Orders) -> Any:
    if given.has_breaks:
        raise UnsupportedError("peer:pyvrp has no model of breaks")
    stops, size = given.stops, len(given.stops)
    timing = stops[["opens", "closes", "service"]].to_numpy().tolist()
    kg = stops.kg.tolist()
    paired = {place for pair in given.pairs for place in pair}
    clients = [
        pyvrp.Client(at, [kg[at]], [], timing[at][2], timing[at][0], timing[at][1])
        for at in range(1, size)
        if at not in paired
    ]
    shipments = [
        pyvrp.Shipment(a, b, *timing[a], *timing[b], amount=[stops.change.tolist()[a]])  # type: ignore[misc]
        for a, b in given.pairs
    ]
    # PyVRP charges a depot's service at each start, so reloading has a depot of its own.
    opens, closes, _ = timing[0]
    depots = [pyvrp.Depot(0, opens, closes), pyvrp.Depot(0, opens, closes, deliveries.RELOAD)]
    types = [
        pyvrp.VehicleType(
            kind["count"],
            [kind["kg"]],
            fixed_cost=kind["fixed"],
            tw_early=opens,
            tw_late=closes,
            shift_duration=deliveries.SHIFT,
            unit_distance_cost=kind["per_km"] // deliveries.STEPS_PER_KM,
            reload_depots=[1] * kind["reloads"],
            max_reloads=kind["reloads"],
        )
        for kind in given.types.to_dict("records")
        if kind["count"]
    ]
    steps: Any = np.rint(given.km * deliveries.STEPS_PER_KM).astype(np.int64)
    minutes: Any = given.minutes
    locations = _locations(stops[["x", "y"]].to_numpy(), size)
    return pyvrp.ProblemData(locations, clients, depots, types, [steps], [minutes], [], shipments)
