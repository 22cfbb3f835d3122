import re

import pytest

from tests.models.formats.samples import COLOURING, JOBSHOP, KNAPSACK, RCPSP, SAMPLES, TSP, read
from unanim import ModelError
from unanim.models.formats import text as text_module

PISINGER = "knapPI_1_3_10_1\nn 3\nc 10\nz 8\ntime 0.00\n1,5,4,0\n2,6,7,0\n3,8,9,1\n-----\n\n"
SAVED_AS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "carriage returns": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: re.sub(" +", "\t", text),
    "commas": lambda text: re.sub(r"(?<=\S) +", ",", text),
    "semicolons": lambda text: re.sub(r"(?<=\S) +", ";", text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "blank lines": lambda text: "\n" + text.replace("\n", " \n\n"),
    "blank rows": lambda text: text + ",,,\n",
    "no last newline": str.rstrip,
    "fenced": lambda text: f"```text\n{text}```\n",
    "capitals": str.upper,
    "small letters": str.lower,
    "title": lambda text: "My problem of May 2024\n" + text,
    "title with a colon": lambda text: "Exported: 4 May 2024\n" + text,
}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("problem", SAMPLES)
def test_files_as_people_save_them(problem, saved, tmp_path):
    content, expected = SAMPLES[problem]
    assert read(problem, SAVED_AS[saved](content), tmp_path) == [expected]


@pytest.mark.parametrize("problem", SAMPLES)
def test_a_file_cut_anywhere_is_refused(problem, tmp_path):
    content = SAMPLES[problem][0].removesuffix("EOF\n").rstrip()
    for word in re.finditer(r"\S+", content):
        with pytest.raises(ModelError, match=r"sample\.txt, line \d+: "):
            read(problem, content[: word.start()], tmp_path)


@pytest.mark.parametrize("problem", SAMPLES)
def test_a_damaged_word_raises_only_model_error(problem, tmp_path):
    content = SAMPLES[problem][0]
    for word in re.finditer(r"\S+", content):
        for damage in ("", "-3", "0", "2.5", "1e999", "9" * 5000, "nan", "\xb2", "\n"):
            try:
                read(problem, content[: word.start()] + damage + content[word.end() :], tmp_path)
            except ModelError as error:
                assert re.search(r"sample\.txt, line \d+: ", str(error))
                assert len(str(error)) < len(str(tmp_path)) + 250


@pytest.mark.parametrize(
    ("problem", "content"),
    [
        ("jobshop", "2 3\n1 4 3 0 2 7\n2 5 1 6 3 8"),
        ("jobshop", "Nb of jobs\n2 3 11 12 30 20\nTimes\n4 0 7\n5 6 8\nMachines\n1 3 2\n2 1 3"),
        ("knapsack", KNAPSACK + "0 0 1"),
        ("knapsack", "3 10.0\n5 4\n6 7\n8 9e0"),
        ("knapsack", "3 1 8\n5 6\n8 4 7 9\n10"),
        ("knapsack", "\n3\n10\n\n5 4\n6 7\n8 9"),
        ("knapsack", "3\n0 5 4\n1 6 7\n2 8 9\n10"),
        ("knapsack", "3,10\nweight,value\n4,5\n7,6\n9,8"),
        ("knapsack", "3 10\nProfit Weight\n5 4\n6 7\n8 9"),
        ("knapsack", "1 3\n5 6 8\n10\n4 7 9\n8"),
        ("knapsack", PISINGER),
        ("colouring", "p col 4 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2"),
        ("colouring", "p edge 4 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2"),
        ("colouring", "p edge 4 3\nn 1 1\ne 1 2\ne 4 4\nc remark\ne 2 3"),
        ("tsp", TSP.replace("1 0 0\n", "").replace("EOF", "1 0 0")),
        (
            "tsp",
            TSP.replace("3 0 -1.5", "2 0 -1.5").replace("2 3", "1 3").replace("1 0 0", "0 0 0"),
        ),
        ("tsp", TSP.replace("EOF", "DISPLAY_DATA_SECTION\n1 7 7\n2 8 8\n3 9 9")),
    ],
)
def test_other_layouts_of_the_same_data(problem, content, tmp_path):
    assert read(problem, content, tmp_path) == [SAMPLES[problem][1]]


def test_a_table_that_is_read_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(text_module, "LINES_AT_ONCE", 2)
    assert read("knapsack", KNAPSACK.replace("9", "9.0"), tmp_path) == [SAMPLES["knapsack"][1]]
    with pytest.raises(ModelError, match="line 4: a weight must be from 0"):
        read("knapsack", KNAPSACK.replace("9", "9" * 15), tmp_path)


def test_a_file_of_several_knapsacks(tmp_path):
    assert read("knapsack", PISINGER * 2, tmp_path) == [SAMPLES["knapsack"][1]] * 2
    assert read("knapsack", "2\n1 1 0 5 6 7\n2 2 0\n1 2\n3 4\n5 6\n7 8", tmp_path) == [
        {"profits": [5], "weights": [[6]], "capacities": [7]},
        {"profits": [1, 2], "weights": [[3, 4], [5, 6]], "capacities": [7, 8]},
    ]


@pytest.mark.parametrize(
    ("problem", "content", "message"),
    [
        ("jobshop", JOBSHOP.encode("utf-16"), "line 1: this is not UTF-8"),
        ("jobshop", "9999999999 9999999999", "line 1: the number of jobs must be from 1 to"),
        ("jobshop", JOBSHOP.replace("0 4", "0 -4"), "line 3: a duration must be from 0"),
        ("jobshop", JOBSHOP.replace("0 4", "0 4.5"), "line 3: a duration must be a whole number"),
        ("jobshop", JOBSHOP.replace("2 8", "3 8"), "line 4: machine 3 does not exist"),
        ("jobshop", JOBSHOP + "0 1 1 1 2 1", "line 5: expected 2 jobs, found 3"),
        ("jobshop", JOBSHOP.replace("0 4", "0 4.000"), "line 3: '4.000' may mean 4 or 4000"),
        ("rcpsp", RCPSP + RCPSP, "line 29: PRECEDENCE RELATIONS is given twice"),
        ("tsp", TSP.replace(":3", ":3,000"), "line 3: DIMENSION must be one number"),
        ("knapsack", "3000000000 5", "line 1: the number of items must be from 1 to"),
        ("knapsack", "1000000 1000000 0", "line 1: the number of capacities must be from 1 to 25"),
        ("knapsack", "999999999999\n1 1 0 1 1 1", "line 2: the data ends without the number of"),
        ("knapsack", KNAPSACK + "7 7", "line 5: expected 3 items, found 4"),
        ("knapsack", KNAPSACK.replace("6 7", "6 7,5"), "line 3: expected 2 values"),
        ("knapsack", "10 3\n5 4\n6 7\n8 9", "line 1: .* if the capacity comes first"),
        ("knapsack", "weight,value\n2,5\n7,6\n9,8", "line 1: the items need a line `ITEMS CAP"),
        ("knapsack", "3\n10\n5 4\n6 7", "line 4: expected 3 items, found 2"),
        ("knapsack", PISINGER.replace("c 10", ""), "line 2: a line `c CAPACITY` must follow"),
        ("knapsack", "1 1 0\n5 6\n7 8", "line 3: more data than the header promises"),
        ("colouring", "p edge 9999999999 1", "line 1: the number of vertices must be from 1 to"),
        ("colouring", COLOURING.replace("e 2 3", "e 2 5"), "line 4: a vertex must be from 1 to 4"),
        ("colouring", COLOURING + "e 1 4", "line 5: expected 2 edges, found 3"),
        ("colouring", "e 1 2\np edge 2 1", "line 1: an edge comes before"),
        ("colouring", COLOURING + "1 4", "line 5: expected an edge"),
        ("rcpsp", RCPSP.replace("):  3", "): 3000000000"), "line 2: the number of jobs must be"),
        ("rcpsp", RCPSP.replace("1          0", "1 1 2"), "cycle: 2 -> 3 -> 2"),
        ("rcpsp", RCPSP.replace("2        1", "2 3"), "line 18: .*the next mode of job 2"),
        ("rcpsp", RCPSP.replace("2      1     8", "1 1 8"), "line 17: job 1 is listed twice"),
        ("rcpsp", RCPSP.replace("4    5", "4 5 6"), "line 17: expected 5 values"),
        ("tsp", TSP.replace(":3", ":3000000000"), "line 3: DIMENSION must be from 1 to 5,000"),
        ("tsp", TSP.replace(": TSP", ": CVRP"), "line 2: the type 'CVRP' is not supported"),
        ("tsp", TSP.replace("EUC_2D", "XRAY1"), "line 4: the distance 'XRAY1' is not supported"),
        ("tsp", TSP.replace("3 0 ", "2 0 "), "line 8: city 2 is listed twice"),
        ("tsp", TSP.replace("-1.5", "-1,5"), "line 8: expected 3 values"),
        ("tsp", TSP.replace("EOF", "FIXED_EDGES_SECTION"), "line 9: the data ends without -1"),
        ("tsp", TSP.replace("EOF", "FIXED_EDGES_SECTION\n2 2\n-1"), "line 10: there is no edge"),
        ("tsp", TSP.replace("EOF", "TOUR_SECTION"), "line 9: TOUR_SECTION is not supported"),
        ("tsp", TSP.replace("EOF", "EDGE_WEIGHT_SECTION\n1"), "line 9: EDGE_WEIGHT_SECTION needs"),
        ("tsp", TSP.replace("EOF", "Scale: ten"), "line 9: SCALE is not supported"),
        ("tsp", "SALESMEN 2\n" + TSP, "line 1: SALESMEN is not supported"),
        ("tsp", "Cost limit : 9.5\n" + TSP, "line 1: COST LIMIT is not supported"),
        ("tsp", TSP + "FIXED_EDGES_SECTION", "line 10: FIXED_EDGES_SECTION comes after EOF"),
        ("jobshop", (JOBSHOP + "# caf\xe9").encode("latin-1"), "line 5: this is not UTF-8"),
        ("colouring", COLOURING + "n 1 5", "line 5: vertex weights"),
        ("colouring", COLOURING.replace("edge", "band"), "line 2: the problem 'band' is not"),
        ("rcpsp", RCPSP.replace("0   N", "1   N"), "line 16: expected 6 values"),
        ("rcpsp", "projects : 2\n" + RCPSP, "line 1: only 1 is supported for 'projects'"),
        ("rcpsp", "deadline : 9\n" + RCPSP, "line 1: 'deadline' is not supported"),
        ("rcpsp", "PROJECT INFORMATION:\n1 1 5 9 0 9\n" + RCPSP, "line 2: a release date"),
        ("rcpsp", RCPSP + "***\nTIME LAGS:\njob lag\n2 4", "line 24: the section 'TIME LAGS:'"),
        ("tsp", TSP.replace("EOF", "DIMENSION: 4"), "line 9: DIMENSION is given twice"),
    ],
)
def test_refusals(problem, content, message, tmp_path):
    with pytest.raises(ModelError, match=message):
        read(problem, content, tmp_path)


def test_an_oversized_file_is_not_read(tmp_path):
    path = tmp_path / "large"
    with path.open("wb") as file:
        file.truncate(text_module.MAX_FILE_BYTES + 1)
    with pytest.raises(ModelError, match="larger than the limit"):
        text_module.Text.read(path)
