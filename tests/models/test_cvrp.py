import itertools

import numpy as np
import pytest

import unanim as cp
from tests.facade.routing.cases import all_plans
from unanim.benchmarks import peers
from unanim.models import cvrp

FILE = """NAME : A-n4-k2
COMMENT : (two trucks)
TYPE : CVRP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
CAPACITY : 10
NODE_COORD_SECTION
1 0 30
2 0 0
3 0 40
4 1 -1
DEMAND_SECTION
1 6
2 0
3 4
4 1
DEPOT_SECTION
2
-1
EOF
"""


def read(tmp_path, old="", new="", **parameters):
    assert old in FILE
    (tmp_path / "sample.vrp").write_text(FILE.replace(old, new))
    return cvrp.read(tmp_path / "sample.vrp", **parameters)


def shortest(data):
    customers = tuple(range(1, len(data.demands)))
    return min(
        sum(data.distances[arc] for route in plan for arc in itertools.pairwise([0, *route, 0]))
        for plan in all_plans(customers, data.fleet_size)
        if sum(map(len, plan)) == len(customers)
        and all(data.demands[list(route)].sum() <= data.capacity for route in plan)
    )


@pytest.mark.parametrize("data", [cvrp.make(1), cvrp.make(4, 40, seed=1), cvrp.make(5, 50, seed=2)])
def test_the_model_and_its_peer_match_brute_force(data):
    built = data.build()
    outcome = peers.run("peer:cpsat", "cvrp", data)
    assert built.model.solve().objective == outcome.objective == shortest(data)
    built.model.add(built.outputs["successors"] == outcome.solution)
    assert built.model.solve().objective == outcome.objective


def test_a_file_is_read_solved_and_shown(tmp_path):
    built = read(tmp_path).build()
    built.model.add(built.outputs["successors"][0] == 1, built.outputs["successors"][3] == 0)
    result = built.model.solve()
    assert built.display(result).splitlines() == [
        "distance 82",
        "route 1, load 10/10: 2 > 1 > 3 > 2",
        "route 2, load 1/10: 2 > 4 > 2",
    ]
    assert built.values(result) == {"routes": [[1, 0, 2, 1], [1, 3, 1]]}


@pytest.mark.parametrize(
    ("old", "new", "parameters", "vehicles"),
    [
        ("", "", {}, 2),
        ("", "", {"vehicles": 3}, 3),
        ("CAPACITY", "VEHICLES : 1\nCAPACITY", {}, 1),
        ("A-n4-k2", "town", {}, None),
        ("A-n4-k2", "X-n4-k2", {}, None),
        ("A-n4-k2", "Loggi-n4-k1", {}, None),
        ("A-n4-k2", "ORTEC-n4-k1", {}, None),
        ("A-n4-k2", "A-n32-k1", {}, None),
    ],
)
def test_the_number_of_vehicles(tmp_path, old, new, parameters, vehicles):
    data = read(tmp_path, old, new, **parameters)
    assert data.vehicles == vehicles
    assert data.build().model.solve().objective == (None if vehicles == 1 else 82)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CVRP", "TSP", "line 3: the type 'TSP' is not supported"),
        ("CAPACITY : 10\n", "", "ends without CAPACITY"),
        ("CAPACITY", "VEHICLES_MAX_RELOADS : 2\nCAPACITY", "line 6: VEHICLES_MAX_RELOADS is not"),
        ("DEPOT_SECTION", "BACKHAUL_SECTION\n1 9\nDEPOT_SECTION", "is not supported"),
        ("3 4\n", "", "expected 4 cities, found 3"),
        ("3 4\n", "3 -4\n", "line 15: a demand must be from 0"),
        ("2 0\n3 4", "2 1\n3 4", "line 14: the depot must have no demand"),
        ("2\n-1", "2\n3\n-1", "just one depot"),
        ("2\n-1", "5\n-1", "the depot must be from 1 to 4"),
        ("2\n-1", "2", "ends without -1"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, old, new, message):
    with pytest.raises(cp.ModelError, match=message):
        read(tmp_path, old, new)


def test_a_demand_above_the_capacity_is_infeasible():
    data = cvrp.Deliveries(np.ones((3, 3), dtype=int), np.array([0, 1, 7]), 5)
    assert data.build().model.solve().status == "infeasible"
    assert peers.run("peer:cpsat", "cvrp", data).status == "infeasible"


@pytest.mark.parametrize(
    ("settings", "distance"),
    [
        ("SERVICE_TIME : 10", 140),
        ("VEHICLES_MAX_DISTANCE : 120", 180),
        ("VEHICLES_MAX_DISTANCE : 140\nSERVICE_TIME : 10", 140),
        ("VEHICLES_MAX_DURATION : 169\nSERVICE_TIME : 10", 180),
        ("DISTANCE : 170\nSERVICE_TIME : 10", 140),
        ("DISTANCE : 139\nSERVICE_TIME : 10", 240),
        ("DISTANCE : 99", None),
    ],
)
def test_limits_on_a_route(tmp_path, settings, distance):
    (tmp_path / "rectangle.vrp").write_text(
        f"DIMENSION : 4\nEDGE_WEIGHT_TYPE : EUC_2D\nCAPACITY : 10\n{settings}\n"
        "NODE_COORD_SECTION\n1 0 0\n2 30 0\n3 30 40\n4 0 40\n"
        "DEMAND_SECTION\n1 0\n2 1\n3 1\n4 1\nDEPOT_SECTION\n1\n-1\n"
    )
    data = cvrp.read(tmp_path / "rectangle.vrp")
    assert data.build().model.solve().objective == distance
    if settings != "SERVICE_TIME : 10":
        with pytest.raises(cp.UnsupportedError, match="cvrp with max_d"):
            peers.run("peer:cpsat", "cvrp", data)
