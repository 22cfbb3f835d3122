import pytest

from unanim import ModelError
from unanim.models import tsp
from unanim.models.formats import tsplib
from unanim.models.formats.text import Text

MATRIX = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


def explicit(layout, numbers, kind="TSP", cities=4):
    content = (
        f"TYPE: {kind}\nDIMENSION: {cities}\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
        f"EDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n{numbers}"
    )
    return tsplib.parse(Text("sample", content)).distances.tolist()


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "0 1 2 3 1 0\n4 5 2 4 0 6 3 5 6 0"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "9 1 9 2 4 9 3 5 6 9"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
    ],
)
def test_matrix_formats(layout, numbers):
    assert explicit(layout, numbers, "TSP (a remark)") == MATRIX
    with pytest.raises(ModelError, match="ends too soon"):
        explicit(layout, numbers[:-1])
    with pytest.raises(ModelError, match="more data"):
        explicit(layout, numbers + " 7")


def test_an_asymmetric_matrix_keeps_its_direction_and_loses_its_filler():
    numbers = f"{2**63 - 1} 1 2 9999"
    assert explicit("FULL_MATRIX", numbers, "ATSP", 2) == [[0, 1], [2, 0]]
    with pytest.raises(ModelError, match="line 1: the distances between cities 1 and 2 differ"):
        explicit("FULL_MATRIX", numbers, "TSP", 2)
    with pytest.raises(ModelError, match="a distance in this section is above"):
        explicit("FULL_MATRIX", f"0 {2**62} 1 0", "ATSP", 2)


@pytest.mark.parametrize(
    ("metric", "one", "other", "distance"),
    [
        ("EUC_2D", "0 0", "1.5 2", 3),  # halves round up, not to even
        ("EUC_2D", "0 0", "1 1", 1),
        ("CEIL_2D", "0 0", "1 1", 2),
        ("CEIL_2D", "0 0", "3 4", 5),
        ("EUC_3D", "0 0 0", "2 3 6", 7),
        ("MAN_2D", "0 0", "1.4 -1.4", 3),
        ("MAN_3D", "0 0 0", "1 -2 3", 6),
        ("MAX_2D", "0 0", "1 -2.5", 3),
        ("MAX_3D", "0 0 0", "1 2 -7.4", 7),
        ("ATT", "0 0", "10 0", 4),
        ("ATT", "0 0", "30 10", 10),
        # A degree is 111.3 km, and .30 is thirty minutes, also below zero.
        ("GEO", "0 0", "0 1", 112),
        ("GEO", "-0.30 5", "0.30 5", 112),
        ("GEO", "0 0", "0.54 0", 101),
        ("GEO", "12.34 5", "12.34 5", 1),
    ],
)
def test_rounding_rules(metric, one, other, distance):
    content = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {metric}\nNODE_COORD_SECTION\n1 {one}\n2 {other}"
    assert tsplib.parse(Text("sample", content)).distances.tolist() == [
        [0, distance],
        [distance, 0],
    ]


@pytest.mark.parametrize(
    ("kind", "edges", "length"),
    [("TSP", "", 14), ("TSP", "1 3", 16), ("TSP", "1 2\n3 2", 14), ("ATSP", "1 2\n3 2", None)],
)
def test_fixed_edges(tmp_path, kind, edges, length):
    (tmp_path / "rectangle").write_text(
        f"TYPE: {kind}\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nFIXED_EDGES_SECTION\n{edges}\n-1\n"
        "NODE_COORD_SECTION\n1 0 0\n2 3 0\n3 3 4\n4 0 4"
    )
    assert tsp.read(tmp_path / "rectangle").build().model.solve().objective == length
