from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

import unanim as cp
from tests.support import require_backend
from unanim.benchmarks.features import runner, summary
from unanim.benchmarks.features.__main__ import markdown
from unanim.benchmarks.features.families import building
from unanim.benchmarks.features.feature import CPMPY, NO_BACKEND, Feature, expect
from unanim.benchmarks.features.libraries import CPMpy, Unanim
from unanim.benchmarks.plan import Selection
from unanim.catalogue.definition import built_in_definitions
from unanim.cli.commands.features import bench_features
from unanim.harness.results.files import read_results
from unanim.harness.verdict import Answer

EVERY = [feature for family in runner.FAMILIES.values() for feature in family]


@pytest.mark.parametrize("feature", EVERY, ids=lambda feature: feature.name)
def test_a_feature_gives_one_answer_in_both_libraries(feature):
    installed, _ = runner.solvers(Selection())
    solvers = {feature.solvers[0], CPMPY}.intersection(feature.solvers, installed)
    size = min(feature.size, runner.WARM_UP_SIZE)
    runs = [runner.attempt(feature, size, solver, 60, 0) for solver in solvers]
    assert all(answer.conclusive and seconds > 0 for answer, seconds in runs), runs
    assert len({(answer.status, answer.objective, answer.count) for answer, _ in runs}) == 1


def test_every_global_is_a_feature():
    timed = {feature.name for feature in runner.FAMILIES["globals"]}
    assert set(built_in_definitions()).intersection(cp.__all__) <= timed


def best_by_hand(model):
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    assert solver.solve(model) == cp_model.OPTIMAL
    return solver.objective_value


@pytest.fixture(params=[Unanim, CPMpy])
def library(request):
    require_backend("cpsat")
    if request.param is CPMpy:
        pytest.importorskip("cpmpy")
    return request.param("cpsat", 60, 0)


def test_all_sides_build_the_same_assignment(library):
    from unanim.benchmarks.peers.cpsat import builders

    costs = np.random.RandomState(0).randint(1, 100, (5, 5))
    best = min(costs[range(5), tasks].sum() for tasks in permutations(range(5)))
    building.assignment(library, costs)
    assert library.solve().objective == best_by_hand(builders.assignment(costs)) == best


def test_all_sides_build_the_same_inequalities(library):
    from unanim.benchmarks.peers.cpsat import builders

    triples = [[0, 1, 0], [1, 0, 1], [0, 0, 1]]
    solutions = [
        values
        for values in product(range(101), repeat=2)
        if all(values[a] + 2 * values[b] <= values[c] + 50 for a, b, c in triples)
    ]
    building.inequalities(library, 2, triples)
    assert library.count().count == len(solutions)
    by_hand = builders.inequalities(2, triples)
    by_hand.maximize(sum(map(by_hand.get_int_var_from_proto_index, range(2))))
    assert best_by_hand(by_hand) == max(map(sum, solutions))


def made_up(seconds, answer=lambda trial: None, squared=""):
    """The rows and gaps of a feature that claims to have taken these times."""

    def work(trial):
        trial.seconds = seconds[trial.solver][trial.size // 100]
        return answer(trial)

    feature = Feature("made up", work, 10, "items", list(seconds), squared)
    rows = runner.measure("family", feature, list(seconds), Selection())
    return feature, rows, list(summary.gaps(feature, rows))


def test_growth_and_ratios_are_tabulated():
    feature, rows, gaps = made_up({NO_BACKEND: (0.1, 1.2), CPMPY: (0.3, 6)})
    assert summary.table([(feature, rows)], runner.SOLVERS).rows == [
        ["made up", "10 items", "1,200 (12x)", "6,000 (20x)", "3.0, 5.0"]
    ]
    assert gaps == []


def test_the_markdown_table_has_the_latest_runs_and_marks_a_quadratic_job():
    runs = [made_up({NO_BACKEND: times})[1] for times in ((9, 9), (0.01, 0.7))]
    rows = [replace(row, family="files", model="read tsp") for run in runs for row in run]
    header, _, family, line = markdown(rows)
    assert family.startswith("| **Files** |")
    assert line.startswith("| read tsp | 50 cities; 100x the distances | 700 (70x) |")
    assert header.count("|") == family.count("|") == line.count("|")


def test_gaps_are_found():
    assert made_up({"native": (0.1, 9)})[2] == [
        "made up: grows 90x on native, where its job grows 10x"
    ]
    assert made_up({"native": (0.1, 9)}, squared="pairs")[2] == []
    assert made_up({"native": (0.1, 1), "cpsat": (0.2, 2), CPMPY: (0.3, 1)})[2] == [
        "made up: takes 2.00 times as long as in CPMpy"
    ]


def test_contradictions_and_wrong_results_are_faults():
    times = {"native": (1, 1), "cpsat": (1, 1)}
    _, rows, _ = made_up(times, lambda trial: Answer.counted(len(trial.solver)))
    assert {row.agrees for row in rows} == {False}
    _, rows, _ = made_up(times, lambda trial: expect(1, 2))
    assert {(row.agrees, row.note) for row in rows} == {(False, "expected 2, not 1")}


def test_the_command_writes_both_sizes_and_keeps_an_earlier_file(tmp_path, capsys):
    path, selection = tmp_path / "f.csv", Selection(instances=["xor"], backends=["native"])
    assert bench_features(selection, path, overwrite=False) == 0
    assert "100 variables" in capsys.readouterr().out
    rows = read_results(path).rows
    assert [(row.model, row.instance) for row in rows] == [("xor", "n=100"), ("xor", "n=1000")]
    with pytest.raises(cp.ModelError, match="already exists"):
        bench_features(selection, path, overwrite=False)
    with pytest.raises(cp.ModelError, match="has no feature 'xnor'"):
        bench_features(replace(selection, instances=["xnor"]), path, overwrite=True)
