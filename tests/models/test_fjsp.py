from itertools import permutations, product

import fjsplib
import psplib
import pytest

import unanim as cp
from tests.models.formats import samples
from unanim.benchmarks import peers
from unanim.models import fjsp, jobshop, rcpsp

FILE = "2 3 1.5\n2  2 1 4 3 2  1 2 5\n2  1 3 3  2 1 1 2 6\n"
CHOICES = [[0, 0, 0, 4], [0, 0, 2, 2], [0, 1, 1, 5], [1, 0, 2, 3], [1, 1, 0, 1], [1, 1, 1, 6]]


def least_makespan(shop):
    """Tries every choice of machines, with every order of dispatching the jobs."""
    ways = {}
    for job, step, *way in shop.choices.tolist():
        ways.setdefault((job, step), []).append(way)
    makespans = []
    for order, picks in product(set(permutations(job for job, _ in ways)), product(*ways.values())):
        picked, free, done = dict(zip(ways, picks, strict=True)), {}, {}
        for job in order:
            step, ready = done.get(job, (0, 0))
            machine, duration = picked[job, step]
            free[machine] = max(ready, free.get(machine, 0)) + duration
            done[job] = step + 1, free[machine]
        makespans.append(max(free.values()))
    return min(makespans)


@pytest.mark.parametrize("seed", range(3))
def test_optimum_matches_brute_force(each_backend, seed):
    shop = fjsp.make(machines=2, longest=4, seed=seed)
    built = shop.build()
    result = built.model.solve(backend=each_backend)
    assert (result.status, result.objective) == ("optimal", least_makespan(shop))
    assert built.display(result).startswith(f"makespan {result.objective}\nmachine 0")


def test_the_peer_finds_the_same_optima():
    shop, fixed = fjsp.make(seed=4), jobshop.make()
    assert peers.run("peer:pyjobshop", "fjsp", shop).objective == least_makespan(shop)
    optimum = fixed.build().model.solve(backend="native").objective
    assert peers.run("peer:pyjobshop", "jobshop", fixed).objective == optimum
    with pytest.raises(cp.UnsupportedError, match="no model of rcpsp"):
        peers.run("peer:pyjobshop", "rcpsp", rcpsp.make())


def read(tmp_path, text):
    (tmp_path / "shop.fjs").write_bytes(text.encode())
    return fjsp.read(tmp_path / "shop.fjs")


@pytest.mark.parametrize(
    "text",
    [
        FILE,
        FILE.replace(" 1.5", ""),
        FILE.replace(" ", ";").replace("1.5", "1,5"),
        "\ufeffMy shop\r\n\r\n" + FILE.replace(" ", ",").replace("\n", ",,\r\n"),
    ],
)
def test_files_are_read_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text).choices.tolist() == CHOICES


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" 2 6\n", " 2\n", "line 3: the data ends without a duration"),
        (" 2 6\n", " 2 6 7\n", "line 3: more data"),
        ("2 1 4", "2 0 4", "line 2: machine 3 does not exist, as the 3 count from 0"),
        ("4 3 2", "4 1 2", "line 2: operation 1 lists machine 1 twice"),
        ("2 5", "2 5.5", "line 2: a duration must be a whole number"),
        ("2 3 1.5", "3 3 1.5", "line 3: expected 3 jobs, found 2"),
        ("2 3 1.5", "2", "line 1: expected 2 values"),
    ],
)
def test_a_bad_file_is_refused_by_line(tmp_path, old, new, message):
    with pytest.raises(cp.ModelError, match=message):
        read(tmp_path, FILE.replace(old, new))


def test_the_readers_agree_with_the_formats_own_packages(tmp_path):
    assert read(tmp_path, FILE).choices.tolist() == [
        [job, step, *way]
        for job, steps in enumerate(fjsplib.read(tmp_path / "shop.fjs").jobs)
        for step, ways in enumerate(steps)
        for way in ways
    ]
    (tmp_path / "project.sm").write_text(samples.RCPSP)
    ours, theirs = rcpsp.read(tmp_path / "project.sm"), psplib.parse(tmp_path / "project.sm")
    modes = [activity.modes[0] for activity in theirs.activities]
    assert ours.durations.tolist() == [mode.duration for mode in modes]
    assert ours.demands.T.tolist() == [mode.demands for mode in modes]
    assert ours.capacities.tolist() == [resource.capacity for resource in theirs.resources]
    assert ours.precedences.tolist() == [
        [task, later] for task, each in enumerate(theirs.activities) for later in each.successors
    ]


def test_values_name_each_operations_machine(tmp_path):
    built = read(tmp_path, FILE).build()
    result = built.model.solve(backend="native")
    assert result.objective == 7
    assert built.values(result)["machines"] == [2, 1, 2, 0]


@pytest.mark.parametrize(("problem", "bars"), [(fjsp, 6), (jobshop, 9), (rcpsp, 5)])
def test_the_gantt_chart_has_a_bar_for_each_task(problem, bars):
    built = problem.make().build()
    result = built.model.solve(backend="native")
    (axes,) = built.plot(result).axes
    ends = [path.get_extents().x1 for path in axes.collections[-1].get_paths()]
    assert (len(ends), max(ends)) == (bars, result.objective)
