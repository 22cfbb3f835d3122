import math
import signal
import subprocess
import sys
import threading

import pytest

import unanim as cp
from tests.backends.portfolio.cases import (
    idle_the_callers_search,
    packing,
    ready_made,
    skip_openings,
)
from tests.processes import descendants, is_alive, wait_until, workers
from unanim.backends.portfolio.racing import coordinator, cpsat_member, gains
from unanim.backends.portfolio.racing.standing import Solution, Standing, Update

GOLOMB = {6: 17, 7: 25}


@pytest.fixture(autouse=True)
def _nothing_is_left():
    yield
    assert descendants() == []


def test_a_small_model_stays_in_the_calling_process(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    model = ready_made("golomb", marks=4)
    result = model.solve(workers=8)
    assert result.values == model.solve("native").values
    assert (result.status, result.objective) == ("optimal", 6)
    assert [result.stats[key] for key in ("backend", "found_by", "proved_by")] == [
        "auto",
        "native",
        "native",
    ]


@pytest.mark.parametrize("workers", [1, 2])
def test_cpsat_answers_where_native_stalls(monkeypatch, workers):
    idle_the_callers_search(monkeypatch)
    result = packing().solve(workers=workers)
    assert (result.status, result.objective) == ("optimal", 111)
    assert result.stats["found_by"] == "cpsat"


def test_cpsat_refutes_a_model(monkeypatch):
    idle_the_callers_search(monkeypatch)
    result = ready_made("queens", n=3).solve(workers=2)
    assert (result.status, result.stats["proved_by"]) == ("infeasible", "cpsat")


def test_cpsat_proves_a_solution_that_it_is_given(monkeypatch):
    model = ready_made("golomb", marks=6)
    best = model.solve("native")
    idle_the_callers_search(monkeypatch, Update("native", Solution([*best.values], GOLOMB[6])))
    result = model.solve(workers=2)
    assert (result.status, result.objective) == ("optimal", GOLOMB[6])
    assert (result.stats["found_by"], result.stats["proved_by"]) == ("native", "cpsat")


def test_other_native_searches_answer_too(monkeypatch):
    idle_the_callers_search(monkeypatch)
    objectives = [result.objective for result in packing().improving("native", workers=3)]
    assert objectives == sorted(set(objectives), reverse=True)
    assert objectives[-1] == 111


def test_members_share_a_proof_in_subproblems(monkeypatch):
    idle_the_callers_search(monkeypatch)
    monkeypatch.setattr(coordinator, "shares_proof", lambda pace, cores: True)
    monkeypatch.setattr(coordinator, "SEARCH_EVERY", 10**9)
    monkeypatch.setattr(coordinator, "QUEUED_TASKS", 0)
    result = ready_made("golomb", marks=6).solve("native", workers=2)
    assert (result.status, result.objective) == ("optimal", GOLOMB[6])
    assert result.stats["subproblems"] > 1


def test_a_false_proof_is_not_outvoted(monkeypatch):
    idle_the_callers_search(monkeypatch, Update("native", None, GOLOMB[6] + 1))
    monkeypatch.setattr(Standing, "is_settled", lambda standing: False)
    with pytest.raises(cp.BackendError, match=r"contradict.*cpsat found.*native proved"):
        ready_made("golomb", marks=6).solve(workers=2)


def test_a_solution_that_cpsat_denies_raises(monkeypatch):
    model = ready_made("golomb", marks=6)
    best = model.solve("native")
    idle_the_callers_search(monkeypatch, Update("native", Solution([*best.values], GOLOMB[6] - 1)))
    with pytest.raises(cp.BackendError, match=r"contradict.*native found.*cpsat proved"):
        model.solve(workers=2)


def test_a_refutation_contradicts_any_solution():
    standing = Standing()
    assert standing.enter(Update("one", Solution([0], 0)))
    with pytest.raises(cp.BackendError, match="other proved that there is no solution"):
        standing.enter(Update("other", None, math.inf))


def test_a_crashed_member_does_not_lose_the_solve(monkeypatch):
    idle_the_callers_search(monkeypatch)
    start = cpsat_member.CpSatMember._start

    def start_and_kill(member, *arguments):
        start(member, *arguments)
        wait_until(workers)[0].kill()

    monkeypatch.setattr(cpsat_member.CpSatMember, "_start", start_and_kill)
    result = packing().solve(workers=2)
    assert (result.status, result.objective) == ("optimal", 111)
    assert result.stats["lost"].startswith("cpsat crashed")


def test_a_time_limit_gives_the_best_so_far_in_any_thread():
    results, model = [], ready_made("golomb", marks=14)
    thread = threading.Thread(target=lambda: results.append(model.solve(workers=4, time_limit=2)))
    thread.start()
    wait_until(workers)
    thread.join()
    assert results[0].status == "feasible"
    assert results[0].bound < results[0].objective


SCRIPT = """
from unanim import models

print("started", flush=True)
(instance,) = models.find("golomb").instances({"marks": 15})
result = instance.build().model.solve(workers=4)
print(result.status, result.stats["interrupted"])
"""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_a_plain_script(tmp_path, ending):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as parent:
        try:
            wait_until(lambda: len(workers(parent.pid)) >= 2)
            started = descendants(parent.pid)
        finally:
            parent.send_signal(ending)
        output = parent.stdout.read().split()
    wait_until(lambda: not any(map(is_alive, started)))
    assert output == (["started", "feasible", "True"] if ending == signal.SIGINT else ["started"])


def test_an_executor_is_checked():
    model = ready_made("queens", n=4)
    with pytest.raises(cp.ModelError, match="executor must be"):
        model.solve(executor=2)
    with pytest.raises(cp.ModelError, match="cpsat cannot share"):
        model.count(backend="cpsat", executor="tcp://127.0.0.1:8786")


def test_cpsat_agrees_on_a_scaled_and_shifted_maximum(monkeypatch):
    model = packing()
    model.maximize(3 - 0.25 * model.objective)
    idle_the_callers_search(monkeypatch)
    result = model.solve(workers=2)
    assert (result.status, result.objective, result.bound) == ("optimal", -24.75, -24.75)
    assert result.stats["found_by"] == "cpsat"


def knapsack(scale=1):
    """Its optimum is 30, or -30 as a flat cost."""
    model = cp.Model()
    x = model.int_vars(0, 9, 4)
    model.add(x @ [3 * scale, 5 * scale, 7 * scale, 9 * scale + 1] <= 22 * scale)
    model.maximize(x @ [4, 7, 9, 11])
    return model


@pytest.mark.parametrize("workers", [1, 2])
def test_highs_answers_a_linear_model(monkeypatch, workers):
    idle_the_callers_search(monkeypatch)
    monkeypatch.setattr(cpsat_member.CpSatMember, "library", "nonesuch")
    result = knapsack().solve(workers=workers)
    assert (result.status, result.objective) == ("optimal", 30)
    assert (result.stats["found_by"], result.stats["proved_by"]) == ("highs", "highs")


def test_highs_proves_nothing_beyond_its_range(monkeypatch):
    idle_the_callers_search(monkeypatch)
    result = knapsack(10**7).solve(workers=1)
    assert (result.status, result.objective) == ("optimal", 30)
    assert (result.stats["found_by"], result.stats["proved_by"]) == ("highs", "cpsat")


def test_highs_is_given_the_time_while_it_closes_the_gap(monkeypatch):
    now = 0.0
    monkeypatch.setattr(gains, "monotonic", lambda: now)
    shares, standing = gains.Gains(False, math.inf), Standing()
    standing.enter(Update("native", Solution([], 1000), 0))
    assert shares.share(1, False) == pytest.approx(1 / 3)
    shares.note(Update("highs", None, 900), standing, True)
    assert shares.share(1, True) == pytest.approx(2 / 3)
    for now in range(1, 100):
        latest = shares.share(1, now % 3 == 0)
    assert latest == pytest.approx(1 / 3, abs=0.02)
    shares.note(Update("native", Solution([], 500)), standing, False)
    assert shares.share(1, False) < 0.05


def test_a_huge_decomposition_does_not_hold_up_the_search(monkeypatch):
    skip_openings(monkeypatch)
    model = cp.Model()
    plan = cp.Schedule(model, 100_000)
    times = {(a, b): 1 + (7 * a + b) % 29 for a in range(10) for b in range(10) if a != b}
    oven = plan.resource("oven", setup=times)
    for number in range(300):
        plan.task(number, 1 + number % 19, on=oven, kind=number % 10)
    model.minimize(plan.makespan)
    result = model.solve(workers=2, patience=0.01)
    assert result and "cpsat_s" not in result.stats
    assert "cpsat declined: the model's decomposition is too large" in result.stats["lost"]


def test_the_trial_of_highs_leaves_time_for_both_sides(monkeypatch):
    now = 0.0
    monkeypatch.setattr(gains, "monotonic", lambda: now)
    shares, standing = gains.Gains(True, math.inf), Standing()
    standing.enter(Update("native", Solution([], 1000), 0))
    assert shares.share(1, False) == pytest.approx(2 / 3)
    for _ in range(20):
        shares.note(Update("native", None, 900), standing, False)
    now = 1.0
    assert shares.share(1, False) == pytest.approx(1 / 12)
    now = 4.0
    assert shares.share(1, False) == pytest.approx(1 / 3)
    now = 6.9
    assert shares.share(1, True) == pytest.approx(1 / 3)
    now = 7.1
    assert shares.share(1, True) < 0.05
