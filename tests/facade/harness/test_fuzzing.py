import itertools
from dataclasses import replace

import pytest

import unanim as cp
from tests.facade.harness import faulty
from unanim.expressions.traversal import bottom_up
from unanim.harness.fuzzing.campaign import Campaign
from unanim.harness.fuzzing.cases import make_case
from unanim.harness.fuzzing.checking import Checks, with_variants
from unanim.harness.oracle import brute_force
from unanim.harness.runs import RunSettings
from unanim.harness.shrinking.simplify import simpler
from unanim.harness.shrinking.sketch import Sketch
from unanim.harness.solvers import choose_solvers

LIMITS = RunSettings(time_limit=30)


@pytest.fixture(scope="module")
def cases():
    return [make_case(0, number, LIMITS) for number in range(400)]


def first_findings(backends, folder=None, limits=LIMITS):
    campaign = Campaign(Checks(choose_solvers(backends), 0, limits, ["small"]), folder)
    return next(findings for _, findings in campaign.run(range(400)) if findings)


def test_a_case_depends_only_on_its_seed_and_number(cases):
    texts = [str(make_case(seed, 33, LIMITS).model) for seed in (0, 1)]
    assert texts[0] == str(cases[33].model) != texts[1]


def test_the_cases_use_every_public_global(cases):
    public = [getattr(cp, name) for name in cp.__all__]
    wanted = {
        each.name for each in public if isinstance(each, cp.GlobalConstraint | cp.GlobalFunction)
    }
    nodes = [node for case in cases for node in bottom_up(Sketch.of(case.model, None).roots)]
    used = {node.application.definition.name for node in nodes if hasattr(node, "application")}
    assert wanted | {"*", "//", "%", "**", "abs"} <= used
    assert 0.02 < sum(not case.solutions for case in cases) / len(cases) < 0.3


def test_some_cases_pass_32_bits_and_some_the_integers_of_floats():
    cases = [make_case(0, number, LIMITS) for number in range(16, 4000, 20)]
    sizes = {
        max(-variable.lower, variable.upper).bit_length()
        for case in cases
        for variable in case.model.variables
    }
    assert sizes & {31, 32, 33}
    assert max(sizes) > 53


def test_the_oracle_finds_what_trying_every_assignment_does(cases):
    for case in cases[:60]:
        domains = [variable.domain for variable in case.model.variables]
        tried = list(itertools.islice(itertools.product(*domains), 2000))
        checker = case.model.checker()
        accepted = {values for values in tried if checker.accepts(list(values))}
        assert accepted == case.solutions.intersection(tried)


def test_the_oracle_refuses_a_large_model_at_once():
    model = cp.Model()
    model.int_var(-(2**62), 2**62)
    with pytest.raises(cp.UnsupportedError, match="too large"):
        brute_force(model)


def test_taking_a_model_apart_and_together_keeps_its_solutions(cases):
    for case in cases[:100]:
        sketch = Sketch.of(case.model, None)
        assert brute_force(sketch.build()[0]) == case.solutions
        for root in sketch.constraints:
            assert all(isinstance(other, cp.BoolExpr) for other in simpler(root))


def test_a_constant_in_place_of_a_variable_keeps_the_solutions_that_had_it(cases):
    for case in cases[:100]:
        for value, *_ in filter(None, sorted(case.solutions)[:1]):
            whole = Sketch.of(case.model, None)
            sketch = replace(whole, domains={**whole.domains, 0: (value,)}).with_constants([0])
            kept = {solution[1:] for solution in case.solutions if solution[0] == value}
            assert brute_force(sketch.build()[0]) == kept


def test_every_mode_of_native_passes():
    campaign = Campaign(Checks(with_variants(choose_solvers(["native"])), 0, LIMITS), None)
    assert [findings for _, findings in campaign.run(range(15))] == [[]] * 15
    assert {name: counts.total() for name, counts in campaign.tally.items()} == {
        "native": 15,
        "native+eager=true": 15,
        "native+learning=true": 5,
        "native+learning=false": 5,
    }


@pytest.mark.parametrize("seed", [0, 1])
def test_an_eager_count_is_right_whether_it_divides_or_turns_to_learning(seed):
    model = cp.Model()
    queens = model.int_vars(0, 6, 7)
    model.add(cp.all_different(queens + [slope * row for row in range(7)]) for slope in (-1, 0, 1))
    settings = {"backend": "native", "options": {"eager": True}, "seed": seed}
    found = {each.values for each in model.solutions(**settings)}
    assert len(found) == model.count(workers=2, **settings) == 40


@pytest.mark.parametrize(
    "backend", [faulty.DropsSolution, faulty.Miscounts, faulty.ClaimsWorseOptimum, faulty.Crashes]
)
def test_a_planted_fault_is_found_and_blamed_on_its_owner(backend):
    (finding,) = first_findings(["brute-force", backend()])
    assert finding.fault.suspects == (backend.__name__,)


def test_a_hang_is_a_fault_and_the_campaign_goes_on(cases):
    number = next(
        number
        for number, case in enumerate(cases)
        if case.solutions
        and any(str(one).startswith("cp.circuit") for one in case.model.constraints)
        and number % 5 == 4
    )
    checks = Checks(choose_solvers([faulty.Hangs()]), 0, RunSettings(time_limit=0.2), ["small"])
    campaign = Campaign(checks, None)
    (_, findings), (after, _) = campaign.run(range(number, number + 2))
    assert [finding.fault.dispute for finding in findings] == ["hang"]
    assert after == number + 1


def test_a_fuzzed_fault_is_shrunk(tmp_path):
    (finding,) = first_findings([faulty.MisreadsOneCoefficient()], tmp_path)
    assert len(finding.model.constraints) <= 1
    assert finding.reproducer.parent == tmp_path
