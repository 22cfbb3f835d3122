import pytest

import unanim as cp
from unanim.benchmarks import peers
from unanim.models import cvrp

SOLOMON = """TINY

VEHICLE
NUMBER     CAPACITY
  3         10

CUSTOMER
CUST NO.  XCOORD.  YCOORD.  DEMAND  READY TIME  DUE DATE  SERVICE TIME

 0   0   0  0  0  500  0
 1  30   0  1  0   35  5
 2  30  40  1  0  200  5
 3   0  40  1  0   45  5
"""
# The same rectangle, whose tour is 140 long. Apart, the customers cost 60, 100 and 80.
VRPLIB = """TYPE : {type}
DIMENSION : 4
VEHICLES : 2
EDGE_WEIGHT_TYPE : EUC_2D
{settings}
NODE_COORD_SECTION
1 0 0
2 30 0
3 30 40
4 0 40
DEMAND_SECTION
1 0
2 {demand}
3 1
4 1
{sections}
EOF
"""
WINDOWS = "TIME_WINDOW_SECTION\n1 0 500\n2 0 35\n3 0 200\n4 0 45\n"
MIXED = "CAPACITY_SECTION\n1 2\n2 3\nVEHICLES_FIXED_COST_SECTION\n1 1.5\n2 7\n"
RELOADS = "VEHICLES_RELOAD_DEPOT_SECTION\n1 1\n2 1\n"
DEPOTS = "DEPOT_SECTION\n1\n2\nVEHICLES_DEPOT_SECTION\n1 1\n2 2\n"


def read(tmp_path, text, **parameters):
    (tmp_path / "fleet.txt").write_bytes(text.encode())
    return cvrp.read(tmp_path / "fleet.txt", **parameters)


def vrplib(kind, settings, sections):
    return VRPLIB.format(
        type=kind, settings=settings, sections=sections, demand=int(kind[0:2] != "MD")
    )


CASES = [
    (SOLOMON, 180),
    ("\ufeff" + SOLOMON.lower().replace("\n", "\r\n").replace("  ", ";"), 180),
    (vrplib("VRPTW", "CAPACITY : 9\nSERVICE_TIME : 5", WINDOWS), 180),
    (vrplib("HFVRP", "", MIXED), 147),
    (vrplib("HFVRP", "", MIXED + "VEHICLES_UNIT_DISTANCE_COST_SECTION\n1 1\n2 3"), 308.5),
    (vrplib("MDVRPTW", "CAPACITY : 9\nVEHICLES_MAX_DURATION : 110.5", DEPOTS), 160),
    (vrplib("PCVRPTW", "CAPACITY : 9", "PRIZE_SECTION\n1 0\n2 0\n3 10\n4 20.5"), 90.5),
    (vrplib("MTVRPTWR", "CAPACITY : 1", RELOADS), 240),
    (
        vrplib(
            "MTVRPTWR",
            "CAPACITY : 9",
            WINDOWS + "RELEASE_TIME_SECTION\n1 0\n2 0\n3 20\n4 0\n" + RELOADS,
        ),
        240,
    ),
    (vrplib("SDVRPTW", "CAPACITY : 9", "VEHICLES_ALLOWED_CLIENTS_SECTION\n1 3\n2 2 4"), 220),
]


@pytest.mark.parametrize(("text", "cost"), CASES)
def test_each_variant_has_its_optimum(tmp_path, text, cost):
    built = read(tmp_path, text).build()
    result = built.model.solve()
    assert (result.status, result.objective) == ("optimal", cost)
    assert built.display(result).startswith("distance ")


# Its penalties have a ceiling, and cannot outweigh what an overload saves in the fifth case.
@pytest.mark.parametrize(("text", "cost"), CASES[:4] + CASES[5:])
def test_pyvrp_gets_the_same_problem(tmp_path, text, cost):
    pytest.importorskip("pyvrp")
    data = read(tmp_path, text)
    assert peers.run("peer:pyvrp", "cvrp", data, time_limit=0.2).objective == cost
    with pytest.raises(cp.UnsupportedError, match="no model of cvrp with"):
        peers.run("peer:cpsat", "cvrp", data)


@pytest.mark.parametrize(("rounding", "cost"), [("round", 6), (None, 5.6), ("none", 5.656)])
def test_the_rounding_rules(tmp_path, rounding, cost):
    text = SOLOMON[: SOLOMON.index(" 1  30")] + "1 2 2 1 0 35 5\n"
    assert read(tmp_path, text, rounding=rounding).build().model.solve().objective == cost


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SOLOMON.replace(" 2  30", " 4  30"), "line 12: expected customer 2, found 4"),
        (SOLOMON.replace("0   35", "40  35"), "line 11: .* not before the ready time"),
        (SOLOMON.replace("45  5", "45"), "line 13"),
        (vrplib("HFVRP", "", MIXED.replace("2 3\n", "")), "expected 2 vehicles, found 1"),
        (vrplib("HFVRP", "", MIXED.replace("2 3\n", "1 3\n")), "vehicle 1 is listed twice"),
        (vrplib("VRPTW", "CAPACITY : 9", WINDOWS.replace("2 0", "2 36")), "city 2 closes before"),
        (vrplib("MDVRPTW", "CAPACITY : 9", DEPOTS.replace("2 2", "2 3")), "city 3 is no depot"),
        (vrplib("MDVRPTW", "CAPACITY : 9", DEPOTS + RELOADS), "only at a vehicle's own depot"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, text, message):
    with pytest.raises(cp.ModelError, match=message):
        read(tmp_path, text)
