"""Each part alone, since in a whole run another worker may finish first."""

import os
import random
from itertools import product

import pytest
from librt.vecs import vec
from mypy_extensions import i64

import unanim as cp
from tests.native.booleans.cases import engine_problem, random_model
from unanim.benchmarks import peers
from unanim.models import rostering
from unanim.native.settings import Settings
from unanim.native.solving.optimiser import Optimiser
from unanim.native.specialists.booleans.blocks.decomposition import Decomposition
from unanim.native.specialists.booleans.blocks.diagrams.ordering import in_narrow_orders
from unanim.native.specialists.booleans.blocks.neighbourhoods import Neighbourhoods
from unanim.native.specialists.booleans.blocks.splitting import Split, find_split
from unanim.native.specialists.booleans.blocks.tree import Tree
from unanim.native.specialists.booleans.program import UNLIMITED, BooleanProgram, Limit
from unanim.native.specialists.booleans.reading.translation import Translation
from unanim.native.specialists.booleans.specialist import find_boolean_searches
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent

SEEDS = range(int(os.environ.get("UNANIM_AUDIT_CASES", "60")))
BLOCKS = [range(0, 4), range(4, 7), range(7, 10)]


def random_program(seed):
    """A program, and a function that prices values from its rows as they were drawn."""
    draw = random.Random(seed)
    costs = [draw.randint(-5, 5) for _ in range(10)]
    program, rows = BooleanProgram(vec[i64](costs), 7), []
    for columns in [*BLOCKS * 3, *[range(10)] * 4]:
        chosen = draw.sample(columns, draw.randint(2, min(len(columns), 5)))
        terms = {column: draw.choice([1, 1, 1, 1, 2, 5, -1, -3]) for column in chosen}
        low = draw.randint(-3, 1)
        high = max(low + draw.randint(0, 6), 0)
        sides = [
            (bound, draw.choice([0, 2, 20]), draw.randint(1, 6), draw.choice([1, 1, 2, 20]))
            for bound in (-low, high)
        ]
        for column, coefficient in terms.items():
            program.add_entry(column, coefficient)
        program.end_row(*(Limit(*side) for side in sides))
        rows.append((terms, sides))
    program.finish()

    def price(values):
        total = 7 + sum(cost * value for cost, value in zip(costs, values, strict=True))
        for terms, sides in rows:
            level = sum(coefficient * values[column] for column, coefficient in terms.items())
            for signed, (bound, room, cost, step) in zip((-level, level), sides, strict=True):
                if signed > bound + room:
                    return UNLIMITED
                total += cost * max(-((bound - signed) // step), 0)
        return total

    return program, price


def solved(program, split, states=1 << 20):
    parts = Decomposition(program, split, Settings(), states)
    while not parts.is_complete():
        assert not parts.has_failed
        parts.compile_next()
    tree, bounds = Tree(program, parts.links, parts.diagrams, Random(0), UNLIMITED), []
    while not tree.is_done():
        tree.advance()
        bounds.append(tree.bound())
    assert max(bounds) == tree.cutoff
    return tree


@pytest.mark.parametrize("seed", SEEDS)
def test_programs_match_brute_force(seed):
    program, price = random_program(seed)
    best = min(map(price, product((0, 1), repeat=10)))
    tree = solved(program, Split(program, [vec[i64](block) for block in BLOCKS]))
    assert tree.cutoff == best
    if best < UNLIMITED:
        values = tree.solution
        assert price(list(values)) == best
        free = [1, 4, 8]
        part = program.part(vec[i64](free), values, program.totals(values))
        rest = best - part.objective(vec[i64]([values[column] for column in free]))
        for trial in product((0, 1), repeat=3):
            changed = [dict(zip(free, trial, strict=True)).get(c, values[c]) for c in range(10)]
            own = part.objective(vec[i64](trial))
            assert price(changed) == (own if own == UNLIMITED else rest + own)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_translation_keeps_the_optimum(seed):
    model = random_model(seed)
    expected, problem = model.solve("cpsat", workers=1), engine_problem(model)
    if problem is None:
        assert not expected
        return
    translation = Translation(problem, Settings())
    program = translation.program
    tree = solved(program, Split(program, [vec[i64](range(program.width()))]))
    if not expected:
        assert tree.cutoff == UNLIMITED
        return
    incumbent = Incumbent(problem, Settings())
    assert incumbent.offer(translation.values_of(tree.solution))
    assert incumbent.objective == tree.cutoff
    assert model.checker().objective(incumbent.solution[: problem.declared]) == expected.objective
    assert program.objective(translation.columns_of(incumbent.solution)) == tree.cutoff


def roster_program(**sizes):
    problem = engine_problem(rostering.make(**sizes).build().model)
    program = Translation(problem, Settings()).program
    return problem, program, in_narrow_orders(program, find_split(program), Settings())


def test_a_roster_splits_by_nurse_with_one_link_for_each_cover():
    _, program, split = roster_program(nurses=5, days=7, shifts=2, seed=1)
    assert (len(split.blocks), len(split.links)) == (5, 14)
    assert all(program.is_soft(row) for row in split.links)


def test_neighbourhoods_lower_the_objective_by_what_they_say():
    problem, program, split = roster_program(nurses=4, days=14, shifts=2)
    values = Translation(problem, Settings()).columns_of(Optimiser(problem, Settings()).improve())
    before, neighbourhoods = program.objective(values), Neighbourhoods(program, split, Settings())
    gain = sum(neighbourhoods.improve(values) for _ in range(3))
    assert program.objective(values) == before - gain < before


def test_the_specialists_alone_prove_a_roster():
    ward = rostering.make(nurses=5, days=7, shifts=2, seed=2)
    model = ward.build().model
    problem = engine_problem(model)
    incumbent, workers = Incumbent(problem, Settings()), find_boolean_searches(problem, Settings())
    while not incumbent.is_proven():
        for worker in workers:
            worker.step(incumbent, 1 << 14)
    assert incumbent.is_proven()
    found = model.checker().objective(incumbent.solution[: problem.declared])
    assert found == peers.run("peer:cpsat", "rostering", ward).objective


def test_a_wide_count_becomes_a_link_if_the_diagram_is_too_large():
    program = BooleanProgram(vec[i64]([-1 - column % 7 for column in range(40)]), 0)
    blocks = [range(20), range(20, 40)]
    for columns, most in [(block, 8) for block in blocks] + [((c, c + 20), 1) for c in range(20)]:
        for column in columns:
            program.add_entry(column, 1)
        program.end_row(Limit(UNLIMITED), Limit(most))
    program.finish()
    split = Split(program, [vec[i64](block) for block in blocks])
    whole, shed = solved(program, split), solved(program, split, states=100)
    assert (len(whole.relaxation.links), len(shed.relaxation.links)) == (20, 22)
    assert whole.cutoff == shed.cutoff == -81


def test_a_stray_column_beside_one_large_block_is_no_split():
    model = cp.Model()
    chosen = model.bool_vars(30)
    draw = random.Random(0)
    for _ in range(10):
        model.add(cp.sum(draw.randint(1, 9) * each for each in chosen) <= 60)
    model.maximize(chosen.sum() + model.bool_var())
    assert find_split(Translation(engine_problem(model), Settings()).program) is None


@pytest.mark.parametrize(("lengths", "is_tried"), [([30, 5, 5, 5, 5], False), ([10] * 5, True)])
def test_blocks_are_not_tried_if_one_is_most_of_the_problem(lengths, is_tried):
    model, draw = cp.Model(), random.Random(0)
    blocks = [model.bool_vars(length) for length in lengths]
    for block in blocks * 2:
        model.add(cp.sum(draw.randint(2, 9) * each for each in block) <= 2 * len(block))
    chosen = [each for block in blocks for each in block]
    model.add(cp.sum(chosen) <= 12)
    model.maximize(cp.sum(draw.randint(1, 9) * each for each in chosen))
    problem = engine_problem(model)
    assert len(find_split(Translation(problem, Settings()).program).blocks) == 5
    (search,) = find_boolean_searches(problem, Settings())
    search.step(Incumbent(problem, Settings()), 1)
    assert search.is_retired != is_tried
