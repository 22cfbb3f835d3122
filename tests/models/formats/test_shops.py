import psplib
import pytest

import unanim as cp
from tests.models.formats.test_readers import SAVED_AS
from unanim.models import fjsp, flowshop, jobshop, openshop, rcpsp
from unanim.models.formats.text import Text

FLEXIBLE = "2 2\n2 2 0 3 1 5 1 1 4\n1 2 0 4 1 6\n"
UNEVEN = "2 3\n0 3 1 4\n1 5 2 1 0 2\n"
EVEN = "2 2\n0 3 1 4\n1 5 0 2\n"
CLOSED = "2 3\n0 3 1 4 -1 -1\n1 5 2 1 0 2 -1 -1\n"
BARE_BLOCKS = "2 2\n3 4\n5 2\n1 2\n2 1\n"
MULTI_MODE = """\
jobs (incl. supersource/sink ):  3
  - renewable                 :  1   R
  - nonrenewable              :  1   N
PRECEDENCE RELATIONS:
jobnr.    #modes  #successors   successors
   1        1          1           2
   2        2          1           3
   3        1          0
REQUESTS/DURATIONS:
jobnr. mode duration  R 1  N 1
  1      1     0       0    0
  2      1     2       2    9
         2     5       1    3
  3      1     0       0    0
RESOURCEAVAILABILITIES:
  R 1  N 1
    2    6
"""
PATTERSON = "4 1\n\n3\n\n0 0 2 2 3\n4 2 1 4\n3 2 1\n4\n0 0 0\n"
LAGS = """\
2 1 0 0
0 1 2 1 2 [0] [0]
1 1 2 2 3 [6] [4]
2 1 2 1 3 [-7] [3]
3 1 0
0 1 0 0
1 1 4 1
2 1 3 1
3 1 0 0
2
"""


def read(problem, text, folder):
    (folder / "shop.txt").write_bytes(text.encode())
    return problem.read(folder / "shop.txt")


@pytest.mark.parametrize(
    ("problem", "text", "makespan"),
    [
        (fjsp, FLEXIBLE, 7),
        (jobshop, UNEVEN, 9),
        (jobshop, CLOSED, 9),
        (jobshop, BARE_BLOCKS, 9),
        (rcpsp, MULTI_MODE, 5),
        (rcpsp, MULTI_MODE.replace("2    6", "2    9"), 2),
        (rcpsp, PATTERSON, 7),
        (rcpsp, LAGS, 9),
        (rcpsp, LAGS.replace("[-7]", "[-5]"), None),
    ],
)
def test_the_usual_layouts_give_their_optima(tmp_path, problem, text, makespan):
    built = read(problem, text, tmp_path).build()
    result = built.model.solve()
    assert result.objective == makespan
    assert makespan is None or f"makespan {makespan}" in built.display(result)


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize(
    ("problem", "text"),
    [
        (fjsp, FLEXIBLE),
        (flowshop, "2 3\n3 5\n4 2\n1 6\n"),
        (openshop, "2 3\n3 4 1\n5 2 6\n"),
        *((jobshop, text) for text in (UNEVEN, CLOSED, BARE_BLOCKS)),
        *((rcpsp, text) for text in (MULTI_MODE, PATTERSON, LAGS)),
    ],
    ids=["fjs", "flow", "open", "uneven", "closed", "blocks", "modes", "patterson", "lags"],
)
def test_files_as_people_save_them(tmp_path, problem, text, saved):
    expected = repr(read(problem, text, tmp_path))
    assert repr(read(problem, SAVED_AS[saved](text), tmp_path)) == expected


TIMES = [[3, 4, 1], [5, 2, 6]]
SIZES = "number of jobs, number of machines, initial seed, upper bound and lower bound :\n"


@pytest.mark.parametrize(
    ("problem", "text"),
    [
        (flowshop, "instance a\n2 3\n3 5\n4 2\n1 6\n"),
        (flowshop, "instance a\n+++\nA 2x3 shop\n2 3\n0 3 1 4 2 1\n0 5 1 2 2 6\n+++\n"),
        (flowshop, f"{SIZES}2 3 99 14 13\nprocessing times :\n3 5\n4 2\n1 6\n"),
        (openshop, "instance a\n2 3\n3 4 1\n5 2 6\n"),
        (openshop, "instance a\n2 3\n4 1 3\n5 6 2\n2 3 1\n1 3 2\n"),
        (
            openshop,
            f"{SIZES}2 3 8 9 14 13\nprocessing times :\n4 1 3\n5 6 2\nmachines :\n2 3 1\n1 3 2\n",
        ),
        (jobshop, "instance a\n2 3\n3 4 1\n5 2 6\n1 3 2\n2 1 3\n"),
        (jobshop, "Nb of jobs\n2 3 8 9 14 13\nTimes\n3 4 1\n5 2 6\nMachines\n1 3 2\n2 1 3\n"),
    ],
)
def test_tables_of_durations(tmp_path, problem, text):
    assert [shop.durations.tolist() for shop in read(problem, text * 2, tmp_path)] == [TIMES] * 2


@pytest.mark.parametrize(("text", "layout"), [(PATTERSON, "patterson"), (LAGS, "rcpsp_max")])
def test_psplib_reads_the_same_project(tmp_path, text, layout):
    text = text.replace("3 2 1\n4", "3 2 1 4")
    ours = rcpsp.parse(Text("sample", text))
    (tmp_path / "project").write_text(text)
    theirs = psplib.parse(tmp_path / "project", layout)
    tasks = list(enumerate(theirs.activities))
    modes = [[k, mode.duration, *mode.demands] for k, task in tasks for mode in task.modes]
    arcs = [[k, after] for k, task in tasks for after in task.successors]
    assert ours.modes.tolist() == modes
    assert ours.capacities.tolist() == [each.capacity for each in theirs.resources]
    assert ours.precedences.tolist() + ours.lags[:, :2].tolist() == arcs
    assert ours.lags[:, 2].tolist() == [lag for _, task in tasks for lag in task.delays or []]


def test_a_file_may_hold_several_job_shops(tmp_path):
    parts = [
        f" instance {k}\n +++\n A 2x2 shop\n{text} +++\n" for k, text in enumerate([EVEN, UNEVEN])
    ]
    shops = read(jobshop, "This file has 2 shops.\n" + "".join(parts) + "+++ EOF +++\n", tmp_path)
    assert [shop.build().model.solve().objective for shop in shops] == [9, 9]


@pytest.mark.parametrize(
    ("problem", "text", "message"),
    [
        (jobshop, FLEXIBLE, "reads as a flexible job shop, so give it to `fjsp`"),
        (jobshop, "2 2\n2 1 1 3 1 2 4 \n1 1 1 4\n", "reads as a flexible job shop"),
        (jobshop, MULTI_MODE, "reads as a PSPLIB project"),
        (fjsp, LAGS, "reads as a ProGen/max project"),
        (fjsp, PATTERSON, "Patterson"),
        (rcpsp, EVEN, "reads as a job shop"),
        (flowshop, EVEN, "line 3: in a flow shop, every job .* reads as a job shop"),
        (openshop, EVEN, "reads as a job shop"),
        (jobshop, "2 3\n3 5\n4 2\n1 6\n", "reads as a flow shop"),
        (jobshop, "2 2\n3 5\n4 2\n", "give it to `openshop` or `flowshop`"),
        (flowshop, "2 3\n3 4 1\n5 2 6\n", "give it to `openshop`"),
        (jobshop, EVEN.removesuffix(" 0 2\n"), "line 3: expected 4 values"),
        (jobshop, CLOSED.removesuffix(" 0 2 -1 -1\n"), "line 3: expected operations and then"),
        (jobshop, CLOSED.replace("0 3 1 4", "0"), "line 2: expected 2 values"),
        (jobshop, "2 2\n0 3\n1 4\n1 5\n0 2\n", "line 4: expected 2 jobs, found 4"),
        (jobshop, "2,2\n0,3,#N/A,4\n1,5,0,2\n", "line 2: #N/A is a spreadsheet's error"),
        (fjsp, FLEXIBLE.replace("1 6", "2 6"), "line 3: machine 2 does not exist"),
        (rcpsp, MULTI_MODE.replace("         2     5       1    3\n", ""), "next mode of job 2"),
        (rcpsp, LAGS.replace(" [4]", ""), "line 3: "),
    ],
)
def test_a_wrong_file_is_named(tmp_path, problem, text, message):
    with pytest.raises(cp.ModelError, match=message):
        read(problem, text, tmp_path)
