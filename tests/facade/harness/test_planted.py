import runpy
from dataclasses import replace
from random import Random

import pytest

import unanim as cp
from tests.facade.harness.faulty import ClaimsWorseOptimum
from tests.support import require_backend
from unanim.backend import Finished, Found
from unanim.backends.native import NativeBackend
from unanim.harness.fuzzing.campaign import Campaign
from unanim.harness.fuzzing.checking import Checks
from unanim.harness.fuzzing.planted.cases import make_planted_case, planted_model
from unanim.harness.fuzzing.planted.plant import COMBINABLE, SHAPES
from unanim.harness.runs import RunSettings
from unanim.harness.shrinking.claims import Explaining, Watched
from unanim.harness.shrinking.sketch import Sketch
from unanim.harness.shrinking.trials import examine
from unanim.harness.solvers import choose_solvers

LIMITS = RunSettings(time_limit=100)


class RetractsABound(NativeBackend):
    """Its result is right, but on the way it claims a bound that is one too high."""

    def run(self, flat, request):
        *found, finished = super().run(flat, request)
        if flat.objective is not None and finished.exhausted and len(found) > 1:
            found[0] = replace(found[0], bound=finished.bound + 1)
        yield from (*found, finished)


class StopsAtTheFirstSolution(NativeBackend):
    def run(self, flat, request):
        for event in super().run(flat, request):
            yield replace(event, bound=None)
            if isinstance(event, Found):
                yield Finished(exhausted=True)
                return


class RefutesHints(NativeBackend):
    def run(self, flat, request):
        yield from [Finished(exhausted=True)] if request.hint else super().run(flat, request)


class GivesHalfACore(NativeBackend):
    def session(self, flat, request):
        session = super().session(flat, request)
        whole = session.core
        session.core = lambda: whole()[:1]
        return session


def first_suspicion(backend, shape):
    checks = Checks(choose_solvers([backend]), 0, LIMITS, [shape])
    suspicions = ((n, each) for n in range(60) for each in checks.run(n, examine).suspicions)
    return checks, *next(pair for pair in suspicions if 6 < len(pair[1].model.variables) < 20)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_planted_values_are_a_solution(shape):
    planted = [planted_model(Random(seed), [shape], seed / 8) for seed in range(10)]
    checks = [model.check(solution) for model, solution in planted if solution]
    assert len(checks) > 3
    assert all(checks)


@pytest.mark.parametrize("shape", sorted(COMBINABLE))
def test_native_and_cpsat_prove_the_same_on_a_small_version(shape):
    for seed in range(3):
        model, _ = planted_model(Random(seed), [shape], 0.25)
        ours, theirs = (model.solve(require_backend(name)) for name in ("native", "cpsat"))
        assert (ours.status, ours.objective) == (theirs.status, theirs.objective)


def test_a_case_depends_only_on_its_seed_and_number():
    first, again, other = (make_planted_case(seed, 5, "fleet") for seed in (0, 0, 1))
    assert first.model.to_python() == again.model.to_python() != other.model.to_python()
    assert first.solution == again.solution


@pytest.mark.parametrize("backend", [RetractsABound, StopsAtTheFirstSolution, RefutesHints])
def test_a_false_claim_is_refuted_with_no_other_back_end(backend):
    _, _, suspicion = first_suspicion(backend(), "knapsack")
    assert suspicion.fault.suspects == (backend.__name__,)
    assert suspicion.model.check(suspicion.solution)


@pytest.mark.parametrize("backend", [ClaimsWorseOptimum, RefutesHints])
def test_a_fault_shrinks_to_a_file_that_shows_it(backend, tmp_path):
    checks, number, suspicion = first_suspicion(backend(), "knapsack")
    ((_, (finding,)),) = Campaign(checks, tmp_path).run(range(number, number + 1))
    assert len(finding.model.variables) <= 6 < len(suspicion.model.variables)
    with pytest.raises(SystemExit, match="1"):
        runpy.run_path(finding.reproducer, run_name="__main__")


def test_a_replay_finds_no_fault_in_a_sound_back_end():
    case = make_planted_case(0, 0, "facilities")
    assert Watched.replay(case.model, "native", case.solution) is None


def test_a_conflict_that_has_a_solution_is_a_fault():
    model = cp.Model()
    x = model.int_var(0, 9)
    model.add(x > 5, x < 3)
    sound, wrong = map(Explaining.of, choose_solvers(["native", GivesHalfACore()]))
    assert examine(sound, model, LIMITS).status == "infeasible"
    assert examine(wrong, model, LIMITS).note == "the conflict that it gives has a solution"


def test_a_hint_follows_its_variable_into_a_smaller_model():
    model = cp.Model()
    x = model.int_vars(0, 9, 3)
    model.hint({x[0]: 4, x[2]: 7})
    smaller, _ = Sketch.of(model, None).without_variables([0]).build()
    assert smaller._problem.hint == {1: 7}


def test_an_unknown_kind_of_model_is_refused():
    with pytest.raises(cp.ModelError, match=r"no 'fleets' models: choose from .*fleet,"):
        Checks([], 0, LIMITS, ["fleets"])


def test_a_conflict_is_checked_with_the_definitions_of_its_tasks():
    model = cp.Model()
    plan = cp.Schedule(model, 20)
    plan.resource("saw")
    plan.resource("laser")
    task = plan.task("cut", modes={"saw": 4, "laser": 6})
    model.add(task.duration == 4, task.modes["laser"])
    assert len(model.explain("native", repairs=False).conflict) == 2
    (solver,) = map(Explaining.of, choose_solvers(["native"]))
    assert examine(solver, model, LIMITS).status == "infeasible"
