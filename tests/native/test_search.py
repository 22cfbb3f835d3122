"""The engine alone, without the facade."""

import random
from itertools import combinations, product

import pytest

from unanim.native.analysis.merging import Merging
from unanim.native.errors import LimitError
from unanim.native.kernel.literals import at_least, at_most, variable_of
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.load import load
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Advice, Linear, Problem
from unanim.native.search.phases import SERIES, Phases
from unanim.native.search.probing import Prober
from unanim.native.search.restarts import Restarts
from unanim.native.settings import Settings
from unanim.native.solving.enumerator import Enumerator
from unanim.native.solving.optimiser import Optimiser

LOOPS = pytest.mark.parametrize("learning", [None, False, True])


def all_solutions(problem, learning=None):
    enumerator = Enumerator(problem, Settings(learning), list(range(len(problem.lower))))
    found = []
    while not enumerator.is_exhausted:
        found += map(tuple, enumerator.advance(True))
    return found


def improvements(problem, **settings):
    return list(iter(Optimiser(problem, Settings(**settings)).improve, None))


def brute_force(problem):
    def is_true(literal, values):
        return literal == UNGUARDED or values[max(literal, ~literal)] == (literal >= 0)

    def holds(row, values):
        total = sum(values[v] * c for v, c in zip(row.variables, row.coefficients, strict=True))
        outcomes = {AT_MOST: total <= row.bound, EQUAL: total == row.bound}
        return outcomes.get(row.relation, total != row.bound) or not is_true(row.guard, values)

    def differ(arguments, values):
        members = zip(arguments["variables"], arguments["offsets"], strict=True)
        return len({values[v] + offset for v, offset in members}) == len(arguments["offsets"])

    domains = [
        problem.values.get(variable, range(low, problem.upper[variable] + 1))
        for variable, low in enumerate(problem.lower)
    ]
    return [
        values
        for values in product(*domains)
        if all(holds(row, values) for row in problem.linears)
        and all(any(is_true(literal, values) for literal in clause) for clause in problem.clauses)
        and all(differ(row.arguments(), values) for row in problem.rows)
    ]


def linked_problem(seed):
    """Four integers and three Booleans, many of them tied by two-variable equations."""
    choices = random.Random(seed)
    problem = Problem([-3] * 4 + [0] * 3, [3] * 4 + [1] * 3)
    problem.values = {choices.randrange(4): [-3, -1, 0, 2, 3]}
    for _ in range(choices.randint(1, 3)):
        pair = choices.sample(choices.choice([range(4), range(7), range(4, 7)]), 2)
        coefficients = [choices.choice([1, 1, -1, 2]), choices.choice([1, -1, -1, -2])]
        problem.linears.append(Linear(pair, coefficients, EQUAL, choices.choice([0, 0, 1])))
    for _ in range(2):
        guard = choices.choice([4, ~5, 6, ~6, UNGUARDED])
        relation = choices.choice([AT_MOST, NOT_EQUAL])
        problem.linears.append(Linear(choices.sample(range(7), 2), [1, -1], relation, 0, guard))
    problem.clauses.append([choices.choice([v, ~v]) for v in choices.sample(range(4, 7), 2)])
    problem.add(
        "all_different", variables=choices.sample(range(4), 2), offsets=[0, 1], strength="auto"
    )
    problem.objective = {v: choices.choice([-2, 1]) for v in choices.sample(range(7), 2)}
    return problem


def test_merging_keeps_solutions_and_optima():
    merged = 0
    for seed in range(40):
        problem = linked_problem(seed)
        expected = brute_force(problem)
        merged += len(Merging(problem).images)
        assert sorted(all_solutions(problem)) == expected
        found = improvements(problem)
        assert set(map(tuple, found)) <= set(expected)
        costs = [problem.objective_of(list(solution)) for solution in expected]
        assert [problem.objective_of(best) for best in found[-1:]] == sorted(costs)[:1]
    assert merged > 25


def test_probing_finds_failed_literals_and_common_bounds():
    problem = Problem([0, 0, 0, 0], [1, 1, 1, 9])
    problem.clauses = [[0, 1], [0, ~1]]
    problem.linears = [Linear([3], [-1], AT_MOST, -4, 2), Linear([3], [-1], AT_MOST, -6, ~2)]
    builder = load(problem, Settings(), True)
    builder.engine.propagate()
    prober = Prober(builder.engine, builder.objective)
    prober.resume_at = 0
    assert prober.take_turn()
    assert [builder.domains.lower(builder.variable(v)) for v in range(4)] == [1, 0, 0, 4]


def test_probing_keeps_what_follows_through_long_clauses_for_the_way_back():
    problem = Problem([0] * 4, [1] * 4)
    problem.clauses = [[~0, 1], [~0, 2], [~1, ~2, 3]]
    builder = load(problem, Settings(), True)
    builder.engine.propagate()
    prober = Prober(builder.engine, builder.objective)
    prober.resolve_at = 0
    assert prober.take_turn()
    builder.domains.open_level()
    builder.domains.make_true(builder.literal(~3), NO_REASON)
    builder.engine.propagate()
    assert [builder.domains.upper(builder.variable(v)) for v in range(4)] == [0, 1, 1, 0]


def random_formula(seed, variables):
    choices = random.Random(seed)
    problem = Problem([0] * variables, [1] * variables)
    problem.clauses = [
        [choices.choice([v, ~v]) for v in choices.sample(range(variables), 3)]
        for _ in range(int(4.1 * variables))
    ]
    return problem


@pytest.mark.parametrize("seed", range(4))
def test_both_loops_list_the_same_solutions_of_a_hard_formula(seed):
    problem = random_formula(seed, 45)
    assert sorted(all_solutions(problem, True)) == sorted(all_solutions(problem, False))


def test_enumeration_turns_to_learning_without_repeating_a_solution():
    # With the first variable set, 40 idle choices hide a small unsatisfiable core.
    problem = Problem([0] * 43, [1] * 43)
    problem.clauses = [[0, ~variable] for variable in range(3, 43)] + [[0, ~1, ~2]]
    problem.clauses += [[~0, a, b] for a in (41, ~41) for b in (42, ~42)]
    assert sorted(solution[:3] for solution in all_solutions(problem)) == [
        (0, 0, 0),
        (0, 0, 1),
        (0, 1, 0),
    ]


@LOOPS
@pytest.mark.parametrize("width", [10**9, 2**60])
def test_a_wide_objective_is_not_improved_one_step_at_a_time(width, learning):
    problem = Problem([0, 0, 0], [width] * 3)
    problem.linears = [Linear([2, 0, 1], [1, -1, -1], AT_MOST, 0)]
    problem.linears.append(Linear([0, 1], [1, 1], AT_MOST, width - 7))
    problem.objective = {2: -1}
    found = improvements(problem, learning=learning)
    assert found[-1][2] == width - 7
    assert len(found) < 500


@LOOPS
def test_a_guarded_cycle_over_wide_domains_is_seen(learning):
    problem = Problem([-(10**10)] * 3 + [0], [10**10] * 3 + [1])
    problem.linears = [Linear([v, (v + 1) % 3], [1, -1], AT_MOST, -1, ~3) for v in range(3)]
    assert improvements(problem, learning=learning)[0][3] == 1


@LOOPS
@pytest.mark.parametrize(
    ("variable_order", "value_order", "first"),
    [
        ("input_order", "min", [0, 1, 2]),
        ("input_order", "max", [4, 3, 2]),
        ("input_order", "split", [0, 1, 2]),
        ("input_order", "median", [2, 3, 1]),
        ("first_fail", "min", [0, 2, 1]),
        ("smallest", "max", [4, 3, 2]),
    ],
)
def test_advice_decides_the_first_solution(variable_order, value_order, first, learning):
    problem = Problem([0, 1, 1], [4, 4, 2])
    problem.linears = [
        Linear(list(pair), [1, -1], NOT_EQUAL, 0) for pair in combinations(range(3), 2)
    ]
    problem.advice = [Advice([0, 1, 2], variable_order, value_order)]
    assert improvements(problem, learning=learning) == [first]


@LOOPS
def test_a_hint_that_is_a_solution_comes_first(learning):
    problem = random_formula(3, 12)
    wanted = list(brute_force(problem)[-1])
    assert improvements(problem, learning=learning, hint=dict(enumerate(wanted))) == [wanted]


def test_the_same_seed_gives_the_same_search():
    problem = random_formula(5, 30)
    problem.clauses = problem.clauses[:80]
    problem.objective = {variable: 1 + variable % 7 for variable in range(30)}
    assert improvements(problem, seed=4) == improvements(problem, seed=4)


@pytest.mark.parametrize(
    ("sequence", "runs"),
    [
        (("luby", 10, 1.0), [10, 10, 20, 10, 10, 20, 40]),
        (("constant", 7, 1.0), [7, 7, 7]),
        (("linear", 5, 1.0), [5, 10, 15]),
        (("geometric", 100, 1.5), [100, 150, 225, 337]),
    ],
)
def test_runs_follow_their_sequence(sequence, runs):
    restarts = Restarts(*sequence)
    assert [restarts.next_run() for _ in runs] == runs


@LOOPS
def test_sums_that_push_each_other_in_small_steps_are_refuted(learning):
    problem = Problem([0, 0, 0, 0], [10**11, 10**11, 3, 1])
    problem.linears = [
        Linear([0, 1, 2], [3, -2, 1], AT_MOST, -1, ~3),
        Linear([0, 1, 2], [-6, 4, 1], AT_MOST, 1),
    ]
    assert improvements(problem, learning=learning)[0][3] == 1


def test_the_checkpoint_stops_a_long_search():
    class StopError(Exception):
        pass

    calls = iter(range(5))

    def checkpoint():
        if next(calls, None) is None:
            raise StopError

    with pytest.raises(StopError):
        improvements(random_formula(1, 600), checkpoint=checkpoint)


def test_a_span_beyond_a_machine_word_is_refused():
    with pytest.raises(LimitError, match="spans all of"):
        Optimiser(Problem([-(2**62)], [2**62]), Settings())


def phases_after_a_solution():
    """The solution gives 3 to a variable with flags, and 7 to a cost."""
    problem = Problem([0, 0], [5, 9])
    problem.objective = {1: 1}
    builder = load(problem, Settings(), True)
    builder.domains.flag(builder.variable(0))
    phases = Phases(builder)
    phases.follow([3, 7])
    return builder, phases


def test_low_costs_are_preferred_in_every_run():
    builder, phases = phases_after_a_solution()
    other, cost = builder.variable(0), builder.variable(1)
    phases.prefer_low_costs()
    for run in (1, 2):
        assert phases.decision(cost, 5) == at_most(cost, 4)
        assert phases.decision(other, 2) == at_least(other, 2)
        phases.start_run(run)


def test_flags_are_set_against_the_solution_only_once_it_is_stale():
    builder, phases = phases_after_a_solution()
    literal = builder.domains.equals(builder.variable(0), 1)
    bold = []
    for run in range(1, 4 * SERIES):
        phases.start_run(run)
        if phases.decision(variable_of(literal), 1) == literal:
            bold.append(run)
    assert bold == list(range(2 * SERIES, 3 * SERIES))
