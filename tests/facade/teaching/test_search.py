import time
from itertools import product

import pytest

import unanim as cp
from tests.facade.teaching.cases import australia, binary_problem, count_nodes, fuzzed, queens
from unanim.solving.textbook_options import CHOICES

COMBINATIONS = [dict(zip(CHOICES, values, strict=True)) for values in product(*CHOICES.values())]


@pytest.fixture(scope="module")
def models():
    return fuzzed(7, 150)


def listed(m, options, on=None):
    return sorted(s.values for s in m.solutions(on, backend="native", options=options))


def nodes(m, **options):
    return m.trace(all_solutions=True, limit=1, board="none", **options).stats["nodes"]


def assignments(m):
    total = 1
    for variable in m.variables:
        total *= len(variable.domain)
    return total


def check_answers(m, solutions, options):
    assert listed(m, options) == sorted(solutions), options
    if m.objective is not None and solutions:
        costs = [m.checker().objective(list(each)) for each in solutions]
        r = m.solve(backend="native", options=options)
        best = min(costs) if m.sense == "minimize" else max(costs)
        assert (r.status, r.objective) == ("optimal", best), options


def test_every_combination_gives_the_fuzzers_solutions(models):
    """Each combination meets six models, and each model about ten combinations."""
    small = [case for case in models if assignments(case[0]) <= 2000]
    for number, options in enumerate(COMBINATIONS):
        cases = small if options["inference"] == "generate" else models
        for turn in range(6):
            check_answers(*cases[(7 * number + 17 * turn) % len(cases)], options)


def test_every_combination_counts_and_projects():
    m, q = queens(5)
    m.int_var(0, 2)
    for options in COMBINATIONS:
        if options["inference"] != "generate":
            assert m.count(backend="native", options=options) == 30, options
            assert len(listed(m, options, on=q[3])) == 5, options


def test_stronger_inference_visits_no_more_nodes(models):
    for m, _ in [*models[:60], (queens(6)[0], None)]:
        counts = [nodes(m, inference=name) for name in ("none", "forward", "arc", "global")]
        assert counts == sorted(counts, reverse=True), m


@pytest.mark.parametrize("seed", range(25))
def test_node_counts_are_those_of_the_plain_algorithms(seed):
    m, _, domains, arcs = binary_problem(seed, 5)
    assert nodes(m, inference="none") == count_nodes(domains, arcs, forward=False)
    assert nodes(m, inference="forward") == count_nodes(domains, arcs, forward=True)
    for inference in ("none", "forward"):
        assert nodes(m, inference=inference, on_failure="backjump") <= nodes(m, inference=inference)


def test_generate_and_test_visits_the_whole_tree():
    assert nodes(queens(4)[0], inference="generate") == 4 + 16 + 64 + 256


@pytest.mark.parametrize("inference", ["forward", "arc"])
@pytest.mark.parametrize("variables", ["degree", "mrv_degree"])
def test_degree_starts_at_south_australia_and_never_backtracks(inference, variables):
    trace = australia()[0].trace(inference=inference, variables=variables)
    assert trace.steps[1].variable == "SA"
    assert trace.result and trace.stats["failures"] == 0


def test_the_dead_end_at_south_australia_jumps_past_tasmania():
    m, colour = australia()
    chosen = {"Q": "red", "NSW": "green", "V": "blue", "T": "red"}
    m.branch([colour[state] for state in [*chosen, "SA"]])
    hint = {colour[state]: value for state, value in chosen.items()}
    trace = m.trace(inference="none", on_failure="backjump", hint=hint)
    assert list(map(str, trace.steps[1:9])) == [
        *(f"{state} = {value}" for state, value in chosen.items()),
        *["SA = red", "SA = green", "SA = blue", "V = red"],
    ]
    assert str(trace.steps[trace.steps[7].jump]) == "V = blue"
    assert trace.steps[7].notes == [
        "The dead end at SA depends on Q = red, NSW = green, V = blue. Jump back to V, past T."
    ]
    assert trace.stats["backjumps"] == 1
    assert str(m.trace(inference="none", hint=hint).steps[8]) == "T = green"


def test_minimum_remaining_values_takes_the_smallest_domain():
    m = cp.Model()
    m.add(cp.all_different([m.int_var(0, high, f"x{high}") for high in (5, 1, 3)]))
    trace = m.trace(inference="forward", variables="mrv")
    assert [step.variable for step in trace.steps[1:]] == ["x1", "x3", "x5"]


def test_the_least_constraining_value_leaves_south_australia_a_colour():
    m, colour = australia()
    m.branch([colour[state] for state in ("WA", "NT", "Q")])
    hint = {colour["WA"]: "blue", colour["NT"]: "green"}
    assert str(m.trace(inference="forward", hint=hint).steps[3]) == "Q = red"
    assert str(m.trace(inference="forward", values="lcv", hint=hint).steps[3]) == "Q = blue"


@pytest.mark.parametrize("on_failure", CHOICES["on_failure"])
def test_splitting_solves_wide_domains(on_failure):
    m = cp.Model()
    x, y = m.int_var(0, 10**9), m.int_var(0, 10**9)
    m.add(x * x == 123_456_789**2, y == x + 5)
    r = m.solve(options={"inference": "forward", "values": "split", "on_failure": on_failure})
    assert r[[x, y]] == [123_456_789, 123_456_794]


@pytest.mark.parametrize("on_failure", CHOICES["on_failure"])
def test_a_hint_inside_a_wide_domain_loses_no_solution(on_failure):
    m = cp.Model()
    x, y = m.int_var(0, 20_000), m.int_var(0, 3)
    m.add(x >= 9_998, x <= 10_002, (x + y) % 5 == 1, x != 10_000)
    found = m.solutions(options={"on_failure": on_failure}, hint={x: 10_000})
    assert sorted(s.values for s in found) == [(9_998, 3), (9_999, 2), (10_001, 0)]


def test_decimals_and_soft_rules_are_optimised():
    m = cp.Model()
    x, y = m.int_vars(0, 9, 2)
    m.add(0.5 * x + 0.25 * y <= 1.1)
    m.maximize(0.3 * x + 0.2 * y)
    assert m.solve(options={"inference": "forward"})[[x, y]] == m.trace().result[[x, y]] == [0, 4]
    m.prefer(x >= 1, priority=1)
    assert m.solve(options={"inference": "none"})[[x, y]] == m.trace().result[[x, y]] == [1, 2]


def test_stats_count_the_search():
    m, _ = queens(8)
    for options in (None, {"learning": True}, {"on_failure": "learn", "inference": "forward"}):
        stats = m.solve(backend="native", options=options).stats
        assert {"nodes", "failures", "backjumps", "propagations"} <= stats.keys()
    assert stats["nodes"] > stats["failures"] > stats["backjumps"] > 0
    # The figure that tutorials give for the first solution of eight queens.
    assert m.solve(options={"inference": "none"}).stats["nodes"] == 876


def test_an_earlier_solution_does_not_steer_the_search():
    m, q = queens(8)
    m.solve()
    m.add(q[0] >= 0)
    assert m.solve(options={"inference": "none"}).stats["nodes"] == 876


def test_the_time_limit_stops_it():
    started = time.monotonic()
    r = queens(14)[0].solve(options={"inference": "generate"}, time_limit=0.3)
    assert r.status == "unknown" and time.monotonic() - started < 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inference": "ac4"}, "inference must be one of generate, none"),
        ({"inferance": "arc"}, "no option 'inferance'.*inference"),
        ({"inference": "arc", "learning": True}, "no option 'learning'"),
        ({"brancher": 3}, "a brancher is a function"),
        ({"brancher": "missing.py:pick"}, "no file missing.py"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(cp.ModelError, match=message):
        queens(4)[0].solve(backend="native", options=options)


def test_limits_are_refused():
    m = cp.Model()
    m.int_var(0, 2**40)
    with pytest.raises(cp.UnsupportedError, match=r"2\*\*37"):
        m.solve(options={"inference": "arc"})
    with pytest.raises(cp.UnsupportedError, match="more than 500,000"):
        queens(2000)[0].solve(options={"inference": "arc"})


def test_variants_are_compared():
    variants = ["native", "native+inference=none", "native+variables=mrv+on_failure=learn"]
    report = cp.compare(queens(6)[0], backends=variants, count=True)
    assert report.agree and [row.count for row in report.rows] == [4, 4, 4]
