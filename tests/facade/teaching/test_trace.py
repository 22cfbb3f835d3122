import pickle
from html import unescape
from itertools import product

import pytest

import unanim as cp
from tests.facade.teaching.cases import australia, binary_problem, queens
from unanim.expressions.traversal import variable_ids
from unanim.models import golomb, sudoku
from unanim.models import queens as ready_queens
from unanim.teaching.viewer.stages import stages


def test_steps_hold_the_domains_and_the_reasons():
    m, q = queens(4)
    trace = m.trace(inference="forward")
    assert list(map(str, trace.steps[:3])) == ["start", "q[0] = 0", "q[1] = 2"]
    assert trace.domains(1)[q] == [[0], [2, 3], [1, 3], [1, 2]]
    assert trace.domains(2)[q[2]] == []
    reasons = {
        (each.variable.name, *each.values): str(each.reason.expression)
        for each in trace.steps[1].removals
    }
    assert reasons["q[1]", 0] == "q[0] != q[1]" and reasons["q[3]", 3] == "q[0] != q[3] - 3"
    assert trace.domains()[q] == [[value] for value in trace.result[q]]
    assert str(trace).endswith(trace.summary()[0])
    assert str(pickle.loads(pickle.dumps(trace))) == str(trace)


@pytest.mark.parametrize("on_failure", ["backtrack", "backjump", "learn"])
@pytest.mark.parametrize("values", ["lcv", "split"])
def test_a_trace_agrees_with_the_search_that_it_records(on_failure, values):
    for seed in range(12):
        m, x, _, _ = binary_problem(seed, 4)
        options = {"inference": ["none", "forward", "arc"][seed % 3], "values": values}
        trace = m.trace(all_solutions=True, on_failure=on_failure, **options)
        steps = trace.steps
        assert sum(step.kind == "decision" for step in steps) == trace.stats["nodes"]
        assert sum(step.outcome == "failure" for step in steps) == trace.stats["failures"]
        solved = [trace.domains(k)[x] for k, step in enumerate(steps) if step.outcome == "solution"]
        assert sorted(solved) == sorted([[value] for value in s.values] for s in m.solutions())


def test_recording_stops_at_the_limit_and_the_search_goes_on():
    trace = queens(6)[0].trace(inference="forward", all_solutions=True, limit=20)
    assert len(trace.steps) == 20 and trace.is_cut_short and trace.is_finished
    assert trace.solution_count == 4 and trace.stats["nodes"] > 20
    assert "Recording stopped after 20 steps" in trace.to_html()
    assert "record ends" in trace.to_svg()
    m, _ = queens(5)
    whole = m.trace(inference="none", on_failure="learn").steps
    for limit in range(1, len(whole)):
        steps = m.trace(inference="none", on_failure="learn", limit=limit).steps
        assert [(str(s), s.outcome) for s in steps] == [(str(s), s.outcome) for s in whole[:limit]]


def test_recording_also_stops_within_a_step_that_removes_very_many_values(monkeypatch):
    monkeypatch.setattr("unanim.teaching.recording.REMOVALS_PER_STEP", 1)
    m = cp.Model()
    x = m.int_vars(0, 1499, 2)
    m.add(x.sum() <= 2, x[0] > x[1])
    trace = m.trace(limit=10, on_failure="learn", all_solutions=True)
    assert trace.is_cut_short and trace.solution_count == 2 and len(trace.steps) == 1


def test_a_time_limit_is_reported():
    trace = queens(12)[0].trace(inference="generate", limit=5, time_limit=1)
    assert not trace.is_finished and "time limit" in trace.summary()[-1]
    assert "no solution" not in trace.to_html()


def test_optimising_ends_at_the_optimum():
    trace = golomb.make(4).build().model.trace(values="split")
    assert (trace.result.status, trace.result.objective) == ("optimal", 6)


OBJECTIVES = {
    "linear": lambda x: (x * [3, -2, 5, 1]).sum() + 4,
    "decimal": lambda x: 0.25 * x[0] - 1.5 * x[3],
    "peak": lambda x: cp.max(x) - x[0] * x[1],
    "logic": lambda x: cp.if_then_else(x[0] > x[1], x[2], 7 - x[3]) + (x[2] == 1),
    "lookup": lambda x: cp.element([5, 1, 9, 3, 2, 8], x[1]) + 6 // (x[2] + 1),
}


@pytest.mark.parametrize("name", OBJECTIVES)
@pytest.mark.parametrize("sign", [1, -1])
def test_no_values_that_are_left_beat_a_steps_bound(name, sign):
    m = cp.Model()
    x = m.int_vars(0, 3, 4)
    objective = OBJECTIVES[name](x)
    worth = {s.values: s[objective] for s in m.solutions()}
    m.add(cp.all_different(x))
    (m.minimize if sign > 0 else m.maximize)(objective)
    trace = m.trace(inference="forward", on_failure="learn" if sign > 0 else "backtrack")
    bounded = [k for k, step in enumerate(trace.steps) if step.bound is not None]
    assert len({trace.steps[k].bound for k in bounded}) > 1
    for k in bounded:
        best = min(sign * worth[values] for values in product(*trace.domains(k)[x]))
        assert sign * trace.steps[k].bound <= best
        assert name not in ("linear", "decimal") or sign * trace.steps[k].bound == best
    found = [step.objective for step in trace.steps if step.outcome == "solution"]
    assert found[-1] == trace.result.objective


def test_each_stage_of_propagation_follows_from_the_stages_before_it():
    trace = queens(6)[0].trace(all_solutions=True)
    variables = list(map(trace.problem.table.variable, range(6)))
    for number, step in enumerate(trace.steps[1:], 1):
        left = trace.domains(step.parent)[variables]
        for source, removals in stages(step, lambda reason: variable_ids([reason.expression])):
            assert all(left)
            for removal in removals:
                distance = abs(removal.id - source)
                for value in removal.values:
                    assert not distance or all(
                        abs(value - v) in (0, distance) for v in left[source]
                    )
                    left[removal.id].remove(value)
        assert left == trace.domains(number)[variables]


def test_the_board_follows_the_structure():
    def kind(model):
        return (model.trace(limit=1).board or {}).get("kind")

    assert kind(queens(5)[0]) == kind(ready_queens.pairwise(5).model) == "queens"
    assert kind(ready_queens.boolean_board(4).model) == "grid"
    assert kind(australia()[0]) == "graph"
    m = cp.Model()
    x = m.int_vars(0, 3, 4)
    m.add(cp.all_different(x))
    assert kind(m) == "graph"
    m.add(x.sum() == 6)
    assert kind(m) is None
    assert sudoku.make()[0].build().model.trace().board["box"] == 3
    with pytest.raises(cp.ModelError, match="needs a two-dimensional array"):
        m.trace(board="grid")


def test_saving_replaces_only_traces(tmp_path):
    trace = queens(4)[0].trace()
    for name, start in (("a.html", "<!DOCTYPE html>"), ("a.svg", "<svg")):
        trace.save(tmp_path / name)
        trace.save(tmp_path / name)
        assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)
    (tmp_path / "mine.html").write_text("precious")
    with pytest.raises(cp.ModelError, match="already exists"):
        trace.save(tmp_path / "mine.html")


def test_jupyter_gets_the_page_in_a_frame():
    trace = queens(4)[0].trace()
    assert unescape(trace._repr_html_().split('srcdoc="')[1].split('"')[0]) == trace.to_html()


def test_priorities_are_given_beside_their_weighted_total():
    m = cp.Model()
    x, y = m.int_vars(0, 3, 2)
    m.add(x + y >= 5)
    m.minimize(x, priority=1)
    m.maximize(y)
    assert m.trace().summary()[2].endswith("by priority, which are 2, 3.")
