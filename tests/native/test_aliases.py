import random

from tests.native.test_search import all_solutions, brute_force, improvements
from unanim.native.loading.load import load
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem
from unanim.native.settings import Settings

BOOLEANS = range(3, 8)


def named_problem(seed):
    """Three integers, and Booleans that name their values and bounds, some of them twice."""
    choices = random.Random(seed)
    problem = Problem([0] * 8, [3] * 3 + [1] * 5)

    def literal():
        return choices.choice([*BOOLEANS, *(~boolean for boolean in BOOLEANS)])

    for boolean in [*BOOLEANS, choices.choice(BOOLEANS)]:
        guard = choices.choice([boolean, ~boolean])
        scope, value = [choices.randrange(3)], choices.randrange(4)
        if choices.random() < 0.7:
            problem.linears.append(Linear(scope, [1], EQUAL, value, guard))
            problem.linears.append(Linear(scope, [1], NOT_EQUAL, value, ~guard))
        else:
            problem.linears.append(Linear(scope, [1], AT_MOST, value, guard))
            problem.linears.append(Linear(scope, [-1], AT_MOST, -value - 1, ~guard))
    for _ in range(2):
        scope = choices.sample(range(8), choices.randint(1, 4))
        weights = [choices.choice([1, 1, -1, 2]) for _ in scope]
        relation = choices.choice([AT_MOST, AT_MOST, EQUAL, NOT_EQUAL])
        guard = choices.choice([UNGUARDED, literal()])
        problem.linears.append(Linear(scope, weights, relation, choices.randrange(3), guard))
    problem.clauses.append([literal() for _ in range(3)])
    problem.objective = {v: choices.choice([-2, 1]) for v in choices.sample(range(5), 2)}
    return problem


def test_names_of_literals_keep_solutions_and_optima():
    dropped = 0
    for seed in range(120):
        problem = named_problem(seed)
        expected = brute_force(problem)
        dropped += len(load(problem, Settings(), True, may_drop=True).dropped)
        assert sorted(all_solutions(problem, True)) == expected
        costs = sorted(problem.objective_of(list(solution)) for solution in expected)
        for learning in (True, False):
            found = improvements(problem, learning=learning)
            assert set(map(tuple, found)) <= set(expected)
            assert [problem.objective_of(best) for best in found[-1:]] == costs[:1]
    assert dropped > 120


def test_holes_pass_through_the_equation_of_an_index():
    problem = Problem([0, 0, 0, 0], [2, 3, 11, 9])
    problem.linears = [Linear([0, 1, 2], [4, 1, -1], EQUAL, 0)]
    problem.values = {3: [0, 1, 9]}
    problem.add("lookup", index=2, values=[0, 5, 5, 1, 5, 5, 5, 5, 9, 5, 0, 5], result=3)
    builder = load(problem, Settings(), True)
    builder.engine.propagate()
    remaining = [
        [value for value in range(4) if builder.domains.contains(builder.variable(variable), value)]
        for variable in range(2)
    ]
    assert remaining == [[0, 2], [0, 2, 3]]
    assert sorted(all_solutions(problem, True)) == [
        (0, 0, 0, 0),
        (0, 3, 3, 1),
        (2, 0, 8, 9),
        (2, 2, 10, 0),
    ]
