"""Each specialist stays on, and stays right, beside constraints that it does not cover."""

import random
from itertools import product

import pytest

import unanim as cp
from tests.native.booleans.cases import engine_problem
from tests.native.test_colouring import colouring, mycielski_edges, random_edges
from unanim.benchmarks.sources.perturbed import OWN, Perturbed
from unanim.models import cvrp, golomb, jobshop, knapsack, rostering, tsp
from unanim.native.analysis.gaps import find_gap_groups
from unanim.native.analysis.merging import Merging
from unanim.native.problem import EQUAL, Linear, Problem
from unanim.native.settings import Settings
from unanim.native.specialists.booleans.blocks.splitting import find_split
from unanim.native.specialists.booleans.reading.translation import translate
from unanim.native.specialists.booleans.specialist import find_boolean_searches
from unanim.native.specialists.colouring.specialist import find_colouring
from unanim.native.specialists.registry import find_specialists
from unanim.native.workers.incumbent import Incumbent


def presolved(model):
    return Merging(engine_problem(model)).reduced


def perturbed(instance, seed=0):
    """With a product, a table and an automaton that one best solution satisfies."""
    built = instance.build()
    best = built.model.solve("native")
    cells = [cell for cell in next(iter(built.outputs.values())).flat if len(cell.domain) > 1]
    known = tuple((cell.id, int(best[cell])) for cell in random.Random(seed).sample(cells, 8))
    return Perturbed(instance, OWN, known).build().model, best.objective


def run_alone(problem, specialists, turns=2000):
    incumbent = Incumbent(problem, Settings())
    for _ in range(turns):
        for each in specialists:
            if not (incumbent.is_proven() or each.is_retired) and each.is_ready(incumbent):
                each.step(incumbent, 1 << 14)
    return incumbent


@pytest.mark.parametrize(
    ("instance", "name"),
    [
        (knapsack.make(items=200), "knapsack"),
        (knapsack.make(items=20, rows=3), "branch and bound"),
        (tsp.make(cities=12), "tour"),
        (cvrp.make(customers=9), "fleet"),
        (jobshop.make(jobs=4, machines=4), "scheduling"),
    ],
)
def test_a_specialist_covers_some_rows_and_the_optimum_stays(instance, name):
    model, optimum = perturbed(instance)
    problem = presolved(model)
    (specialist,) = [each for each in find_specialists(problem, Settings()) if each.name == name]
    covered = {id(row) for row in specialist.covered_rows()}
    assert len(covered) == len(specialist.covered_rows()) > 0
    assert covered <= {id(row) for row in problem.linears + problem.clauses + problem.rows}
    assert model.solve("native").objective == optimum


def test_a_ruler_keeps_its_chain_beside_a_product_of_shifted_marks():
    built = golomb.make(marks=7).build()
    marks = built.outputs["marks"]
    (plain,) = find_gap_groups(presolved(built.model))
    built.model.add((marks[2] + 5) * (marks[4] - 1) >= 40)
    (group,) = find_gap_groups(presolved(built.model))
    assert len(group.chain) == len(plain.chain) == 7


def test_one_large_number_leaves_the_other_variables_to_be_merged():
    problem = Problem([0, 0, 0, 0], [9, 9, 1 << 50, 1 << 50])
    problem.linears += [Linear([0, 1], [1, -1], EQUAL, 2), Linear([2, 3], [1, -1], EQUAL, 2)]
    assert list(Merging(problem).images) == [1]


@pytest.mark.parametrize("seed", range(3))
def test_rules_between_nurses_become_links_and_the_blocks_prove_the_optimum(seed):
    model, optimum = perturbed(rostering.make(nurses=5, days=7, shifts=2, seed=2), seed)
    problem = presolved(model)
    split = find_split(translate(problem, Settings()).program)
    assert len([block for block in split.blocks if len(block) > 5]) == 5
    incumbent = run_alone(problem, find_boolean_searches(problem, Settings())[:1])
    assert incumbent.is_proven()
    assert (
        model.checker().objective(
            Merging(engine_problem(model)).restore(incumbent.solution)[: problem.declared]
        )
        == optimum
    )


def test_the_blocks_leave_out_a_rule_on_wide_integers_and_still_give_a_bound():
    built = rostering.make(nurses=5, days=7, shifts=2, seed=2).build()
    model, work = built.model, list(built.outputs["work"].flat)
    plain = presolved(model)
    bound = run_alone(plain, find_boolean_searches(plain, Settings())[:1]).bound
    wide, other = model.int_vars(0, 500, 2)
    model.add(wide + other >= 300 * work[3] + 100, wide - other <= 7, wide * other <= 40_000)
    problem = presolved(model)
    incumbent = run_alone(problem, find_boolean_searches(problem, Settings())[:1])
    assert incumbent.bound == incumbent.objective == bound


def test_colouring_alone_proves_a_graph_whose_colours_side_rules_tell_apart():
    size, edges = mycielski_edges(4)
    edges += [(a + size, b + size) for a, b in random_edges(random.Random(3), 25, 0.45)]
    model, colour = colouring(size + 25, [*edges, (0, size)], 12)
    model.minimize(cp.max(colour))
    optimum = model.solve("native").objective
    model.add(colour[12] * colour[20] == 12, cp.table(colour[[3, 30]], [(2, 2), (5, 1)]))
    problem = presolved(model)
    incumbent = run_alone(problem, find_colouring(problem, Settings()))
    assert incumbent.is_proven()
    assert incumbent.objective == optimum


@pytest.mark.parametrize("seed", range(12))
def test_colouring_with_side_rules_and_another_cost_matches_brute_force(seed):
    draw = random.Random(seed)
    edges = random_edges(draw, 7, 0.55)
    least, barred, price = draw.randint(2, 12), draw.randint(1, 4), draw.randint(0, 2)
    model, colour = colouring(7, edges, 4)
    spare = model.int_var(1, 2)
    model.add(colour[0] * colour[1] >= least, (colour[2] != barred) | (spare == 2))
    model.add(spare != colour[2])
    model.minimize(3 * cp.max(colour) + price * spare)
    costs = [
        3 * max(c) + price * extra
        for *c, extra in product(*[range(1, 5)] * 7, (1, 2))
        if c[0] * c[1] >= least and (c[2] != barred or extra == 2) and extra != c[2]
        if all(c[a] != c[b] for a, b in edges)
    ]
    for options in ({}, {"eager": True}):
        assert model.solve("native", options=options).objective == min(costs, default=None)


def test_an_absolute_value_that_is_no_mere_penalty_is_translated():
    model = cp.Model()
    x = model.int_vars(-2, 2, 3)
    gap = abs(x[0] + x[1])
    model.add(gap + x[2] <= 2, gap - x[2] <= 3, x.sum() >= 2)
    model.minimize(gap + x[2])
    problem = engine_problem(model)
    translation = translate(problem, Settings())
    incumbent = Incumbent(problem, Settings())
    assert incumbent.offer({0: -1, 1: 2, 2: 1})
    assert translation.program.objective(translation.columns_of(incumbent.solution)) == 2
