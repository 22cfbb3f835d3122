import random
from operator import contains

import pytest

import unanim as cp
from tests.backends.flat_cases import KINDS, random_case
from tests.backends.flat_oracle import MEANINGS, brute_force, cost, domains, holds
from tests.facade.doubles import lowered
from tests.native.audit_cases import planted_case
from unanim.backends.native.translation import problem_of
from unanim.harness.fuzzing.cases import make_case
from unanim.harness.runs import RunSettings
from unanim.native.local.evaluation.evaluator import Evaluator
from unanim.native.local.reading.reader import read_graph
from unanim.native.settings import Settings


def evaluator_of(flat, settings=None):
    settings = settings or Settings()
    graph = read_graph(problem_of(flat), settings)
    return None if graph is None else Evaluator(graph, settings)


def decisions_of(evaluator):
    graph = evaluator.graph
    return [variable for variable in range(len(graph.lower)) if graph.is_decision(variable)]


def set_to(evaluator, values):
    for variable, value in values.items():
        evaluator.assign(variable, value)
    evaluator.settle()
    evaluator.keep()


def state_of(evaluator):
    violations = [evaluator.violation(row) for row in range(len(evaluator.nodes))]
    return list(evaluator.values), violations, evaluator.objective, evaluator.broken_count


def check_against_oracle(flat, evaluator):
    values = list(evaluator.values)[: len(flat.lower)]
    is_solution = all(map(contains, domains(flat), values)) and holds(flat, values)
    if evaluator.graph.left_out == 0:
        assert (evaluator.broken_count == 0) == is_solution
    assert evaluator.objective == (cost(flat, values) if flat.objective else 0)


def check_walk(flat, seed, start=(), moves=12):
    """After each move and each undo, the oracle agrees, and so does a fresh evaluation."""
    choices = random.Random(seed)
    evaluator = evaluator_of(flat)
    if evaluator is None:
        return False
    graph, decisions = evaluator.graph, decisions_of(evaluator)
    first = graph.decisions_in(dict(enumerate(start)))
    set_to(evaluator, {item: first.get(item, graph.lower[item]) for item in decisions})
    for _ in range(moves):
        before = state_of(evaluator)
        for variable in choices.sample(decisions, min(choices.randint(1, 3), len(decisions))):
            if choices.random() < 0.3:
                evaluator.hide(variable)
                evaluator.settle()
            value = choices.randint(graph.lower[variable], graph.upper[variable])
            evaluator.assign(variable, graph.nearest(variable, value))
            if choices.random() < 0.5:
                evaluator.settle()
        evaluator.settle()
        check_against_oracle(flat, evaluator)
        after = state_of(evaluator)
        steps = [2 * node.step for node in evaluator.nodes]
        rises = [(new - old) / step for old, new, step in zip(before[1], after[1], steps)]  # noqa: B905
        assert evaluator.rise == pytest.approx(
            sum(rises), abs=1e-6 * sum(map(abs, rises)) + 1e-6
        ) or (max(before[1] + after[1] + list(graph.upper)) > 2**40)
        if choices.random() < (0.8 if start else 0.4):
            evaluator.undo()
            assert state_of(evaluator) == before
        else:
            evaluator.keep()
        fresh = evaluator_of(flat)
        set_to(fresh, {variable: evaluator.values[variable] for variable in decisions})
        assert state_of(fresh) == state_of(evaluator)
        assert evaluator.broken.size == sum(map(bool, state_of(fresh)[1]))
    return True


def check_solution_is_reached(flat, evaluator, solution):
    """Its decisions alone give a solution that is at least as good."""
    graph = evaluator.graph
    decisions = graph.decisions_in(dict(enumerate(solution)))
    assert sorted(decisions) == decisions_of(evaluator)
    set_to(evaluator, decisions)
    assert evaluator.broken_count == 0
    check_against_oracle(flat, evaluator)
    assert not flat.objective or evaluator.objective <= cost(flat, solution)


@pytest.mark.parametrize("kind", KINDS)
def test_rows_are_broken_exactly_where_the_constraints_are(kind):
    for seed in range(12):
        flat = random_case(kind, seed)
        assert check_walk(flat, seed, moves=8)
        evaluator = evaluator_of(flat)
        for solution in sorted(brute_force(flat))[:10]:
            check_solution_is_reached(flat, evaluator, solution)


@pytest.mark.parametrize("kind", MEANINGS)
def test_it_follows_moves_around_a_planted_solution(kind):
    for seed in range(2):
        flat, solution = planted_case([kind], seed)
        assert check_walk(flat, seed, solution)
        check_solution_is_reached(flat, evaluator_of(flat), solution)


@pytest.mark.parametrize("first", range(0, 200, 20))
def test_it_agrees_with_the_oracle_on_the_fuzzers_models(first):
    walks = 0
    for number in range(first, first + 20):
        case = make_case(3, number, RunSettings())
        walks += check_walk(lowered(case.model), number, moves=6)
    assert walks > 12


@pytest.mark.parametrize("seed", range(20))
def test_names_and_gates_follow_their_rows_even_in_cycles(seed):
    choices = random.Random(seed)
    m = cp.Model()
    x, b = m.int_vars(0, 3, 3), m.bool_vars(3)
    for _ in range(3):
        own, other = choices.sample(list(b), 2)
        first, second = choices.sample(list(x), 2)
        tests = [first == choices.randrange(4), first + own <= second, first != second, other]
        one, two = choices.sample(tests, 2)
        m.add(choices.choice([own == one, own == (one | two), own == (one & two), one | two]))
    m.add(x[0] == x[1] * b[0] + b[1])
    assert check_walk(lowered(m), seed)


@pytest.mark.parametrize("constraint", [cp.circuit, cp.subcircuit])
def test_sub_tours_are_counted_along_a_long_tour(constraint):
    m = cp.Model()
    m.add(constraint(m.int_vars(0, 29, 30)))
    flat, choices = lowered(m), random.Random(0)
    evaluator = evaluator_of(flat)
    set_to(evaluator, {node: (node + 1) % 30 for node in range(30)})
    tours = 0
    for _ in range(400):
        nodes = choices.sample(range(30), choices.randint(2, 3))
        if constraint is cp.subcircuit and choices.random() < 0.3:
            nodes = [nodes[0], list(evaluator.values).index(nodes[0])]
        values = [evaluator.values[node] for node in nodes]
        for node, value in zip(nodes, values[1:] + values[:1], strict=True):
            evaluator.assign(node, evaluator.graph.nearest(node, value))
        evaluator.settle()
        check_against_oracle(flat, evaluator)
        tours += evaluator.broken_count == 0
        evaluator.keep() if evaluator.broken_count == 0 else evaluator.undo()
    assert tours > 50


def soft_roster(nurses):
    m = cp.Model()
    work = m.bool_vars((nurses, 7, 3))
    on = work.sum(axis=2)
    loads = on.sum(axis=1)
    under, over = m.int_vars(0, nurses, (7, 3)), m.int_vars(0, nurses, (7, 3))
    m.add(on <= 1, work.sum(axis=0) + under - over == nurses // 4)
    m.prefer(on[:, 5] == on[:, 6], weight=3)
    m.prefer(loads == 5, per="unit")
    longest = m.int_var(0, 7)
    m.add(loads <= longest, (on[:, 0] >= on[:, 1]) | (on[:, 2] >= 1))
    squares = cp.sum(loads * loads) + cp.if_then_else(work[0, 0, 0], loads[1], 2 * loads[2])
    m.minimize(9 * under.sum() + over.sum() + loads.max() - loads.min() + longest + squares)
    return m


def test_only_the_one_of_groups_of_a_soft_roster_are_decisions():
    flat = lowered(soft_roster(8))
    evaluator = evaluator_of(flat)
    assert decisions_of(evaluator) == sorted(evaluator.graph.groups)
    assert len(evaluator.graph.groups) == 8 * 7
    assert check_walk(flat, 0)


def test_the_work_of_a_move_does_not_grow_with_the_model():
    def work_of_moves(nurses):
        evaluator, choices = evaluator_of(lowered(soft_roster(nurses))), random.Random(0)
        decisions = decisions_of(evaluator)
        set_to(evaluator, {variable: choices.randrange(4) for variable in decisions})
        before = evaluator.work
        for _ in range(200):
            evaluator.assign(choices.choice(decisions), choices.randrange(4))
            evaluator.settle()
            evaluator.undo()
        return evaluator.work - before

    assert work_of_moves(120) < 1.3 * work_of_moves(12)


def test_what_could_overflow_is_left_out_and_logged():
    m = cp.Model()
    x = m.int_vars(0, 2**31 - 1, 2)
    m.add(2**30 * x[0] + (2**30 - 1) * x[1] >= 5, x[0] != x[1])
    lines, settings = [], Settings()
    settings.logger = lines.append
    assert evaluator_of(lowered(m), settings).graph.left_out == 1
    m.int_var(0, 2**61)
    assert evaluator_of(lowered(m), settings) is None
    assert ["leaves out 1" in lines[0], "too large" in lines[1]] == [True, True]
