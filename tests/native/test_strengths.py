"""Each propagator prunes exactly what its docstring promises, at the root and during search."""

import random
from itertools import chain, product

import pytest

from tests.backends.flat_cases import Builder
from tests.backends.flat_oracle import brute_force, holds
from tests.native.audit import audit, decide_at_random, load, wake_filters
from tests.native.audit_cases import dense_case
from unanim.native.kernel.engine import CONSISTENT
from unanim.native.loading.builder import engine_variable
from unanim.native.propagators.packing.boxes import BoxesApart


def scattered(builder, chooser, values, count, most=4):
    sizes = range(1, min(most, len(values)) + 1)
    return [builder.among(chooser.sample(values, chooser.choice(sizes))) for _ in range(count)]


def all_different(builder, chooser):
    count = chooser.randint(3, 6)
    # Values 31 apart spread a domain over several words.
    step = chooser.choice([1, 1, 31])
    offsets = chooser.choice([[0] * count, [step * chooser.randint(0, 1) for _ in range(count)]])
    variables = scattered(builder, chooser, range(-2 * step, (count - 1) * step, step), count)
    builder.row("all_different", variables=variables, offsets=offsets, strength="domain")


def intervals(builder, chooser):
    count = chooser.randint(3, 6)
    starts = [chooser.randint(0, count) for _ in range(count)]
    offsets = [chooser.choice([0, 0, 1, -1000]) for _ in starts]
    variables = [
        builder.variable(start - offset, start - offset + chooser.randint(0, 3))
        for start, offset in zip(starts, offsets, strict=True)
    ]
    builder.row("all_different", variables=variables, offsets=offsets, strength="bounds")


def all_different_except(builder, chooser):
    variables = scattered(builder, chooser, range(5), 6, most=3)
    builder.row("all_different_except", variables=variables, ignored=[chooser.randrange(5)])


def cardinality(builder, chooser):
    variables = scattered(builder, chooser, range(4), 5, most=3)
    values = chooser.sample(range(4), chooser.randint(2, 4))
    lows = [chooser.randint(0, 1) + (chooser.random() < 0.2) for _ in values]
    counts = [builder.variable(low, low + chooser.randint(0, 1)) for low in lows]
    builder.row("cardinality", variables=variables, values=values, counts=counts)
    return variables


def inverse(builder, chooser):
    forward = scattered(builder, chooser, range(4), 4, most=3)
    builder.row("inverse", forward=forward, backward=builder.variables(0, 3, 4))


def table(builder, chooser):
    cells = [*range(6), *chooser.choice([[], [None]])]
    rows = [chooser.choices(cells, k=4) for _ in range(chooser.choice([5, 60, 300]))]
    rows.sort(key=str)
    variables = [builder.among(chooser.sample(range(-1, 7), 4)) for _ in range(4)]
    builder.row("table", variables=variables, rows=rows)


def forbidden_table(builder, chooser):
    rows = chooser.sample(list(map(list, product(range(4), repeat=3))), chooser.randint(32, 60))
    builder.row("forbidden_table", variables=builder.variables(0, 3, 3), rows=rows)


def regular(builder, chooser):
    letters, length = chooser.choice([(3, 6), (6, 3)])
    moves = [(state, value, chooser.randrange(4)) for state in range(4) for value in range(letters)]
    variables = scattered(builder, chooser, range(letters), 1)
    builder.row(
        "regular",
        variables=builder.variables(0, letters - 1, length - 1) + variables,
        transitions=chooser.sample(moves, 3 * letters),
        start=0,
        accepting=[chooser.randrange(4)],
    )


def lex(builder, chooser):
    left, right = (scattered(builder, chooser, range(3), 4) for _ in range(2))
    builder.row("lex", left=left, right=right, strict=chooser.random() < 0.5)


def parity(builder, chooser):
    literals = [chooser.choice([v, ~v]) for v in builder.variables(0, 1, 4)]
    builder.row("parity", literals=literals + chooser.choices(literals, k=2))


def remaining(domains, variable):
    member = engine_variable(variable)
    span = range(domains.lower(member), domains.upper(member) + 1)
    return [value for value in span if domains.contains(member, value)]


def check_supports(flat, domains, variables, only_bounds):
    """Bounds strength speaks only of the bounds, and takes no notice of holes."""
    values = [remaining(domains, variable) for variable in range(len(flat.lower))]
    if only_bounds:
        values = [range(some[0], some[-1] + 1) for some in values]
    solutions = [solution for solution in product(*values) if holds(flat, solution)]
    for variable in variables:
        claimed = {values[variable][0], values[variable][-1]} if only_bounds else values[variable]
        assert set(claimed) <= {solution[variable] for solution in solutions}


def reach_fixpoint(builder):
    domains, before = builder.domains, None
    while before != (state := [domains.size(v) for v in range(0, len(domains.lowers), 2)]):
        before = state
        wake_filters(builder)
        if builder.engine.propagate() != CONSISTENT:
            return False
    return True


CASES = [all_different, intervals, all_different_except, cardinality, inverse]
CASES += [table, forbidden_table, regular, lex, parity]


def case_of(write, seed):
    builder = Builder()
    pruned = write(builder, random.Random(seed))
    return builder.flat, pruned or range(builder.flat.declared)


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize("write", CASES)
def test_every_remaining_value_has_a_solution(write, learning):
    checks = 0
    for seed in range(25):
        flat, variables = case_of(write, seed)
        builder, chooser = load(flat, learning), random.Random(seed)
        engine, domains = builder.engine, builder.domains
        if not (builder.feasible and reach_fixpoint(builder)):
            continue
        for _ in range(6):
            free = [v for v in map(engine_variable, variables) if not domains.is_fixed(v)]
            check_supports(flat, domains, variables, only_bounds=write is intervals)
            checks += 1
            if not free:
                engine.backtrack(0)
                continue
            decide_at_random(domains, chooser.choice(free), chooser)
            if not reach_fixpoint(builder):
                engine.backtrack(0)
    assert checks > 30


@pytest.mark.parametrize("write", CASES)
def test_explanations_of_larger_rows(write):
    for seed in range(15):
        audit(case_of(write, seed)[0], seed)


def bins(builder, chooser):
    count = chooser.randint(2, 3)
    sizes = [chooser.randint(1, 9) * chooser.choice([1, 11]) for _ in range(6)]
    room = sum(sizes) // count + chooser.randint(1, max(sizes))
    loads = builder.variables(chooser.choice([0, room // 2]), room, count)
    items = builder.variables(0, count - 1, 6)
    builder.row("bin_packing", bins=items, sizes=sizes, loads=loads)
    for choice in product(range(count), repeat=6):
        totals = [sum(sizes[item] for item in items_in(choice, place)) for place in range(count)]
        if all(builder.flat.lower[load] <= total <= room for load, total in enumerate(totals)):
            yield (*totals, *choice)


def items_in(choice, place):
    return [item for item, chosen in enumerate(choice) if chosen == place]


@pytest.mark.parametrize("learning", [False, True])
def test_element_keeps_its_index_and_result_supported(learning):
    checks = 0
    for seed in range(30):
        writer, chooser = Builder(), random.Random(seed)
        items = [writer.variable(low, low + 2) for low in chooser.choices(range(4), k=4)]
        index, result = writer.variable(0, 3), writer.variable(0, 5)
        writer.row("element", index=index, variables=items, result=result)
        builder = load(writer.flat, learning)
        domains = builder.domains
        for _ in range(8):
            free = [v for v in map(engine_variable, range(result + 1)) if not domains.is_fixed(v)]
            if free:
                decide_at_random(domains, chooser.choice(free), chooser)
            if not free or not reach_fixpoint(builder) or chooser.random() < 0.2:
                builder.engine.backtrack(domains.level - 1)
            outcomes = remaining(domains, result)
            offered = [set(remaining(domains, items[at])) for at in remaining(domains, index)]
            assert all(values.intersection(outcomes) for values in offered)
            assert {outcomes[0], outcomes[-1]} <= set().union(*offered)
            checks += len(offered) > 1
    assert checks > 60


def test_explanations_of_tight_packings():
    conflicts = 0
    for seed in range(40):
        builder = Builder()
        solutions = list(bins(builder, random.Random(seed)))
        conflicts += audit(builder.flat, seed, solutions=solutions)
    assert conflicts > 40


def test_explanations_for_many_boxes():
    """Learning uses the propagator only past brute force, so here it stands in for the row."""
    conflicts = 0
    for seed in range(40):
        flat = dense_case("no_overlap_2d", 2 * seed)
        row, solutions = flat.rows[0].arguments, brute_force(flat)

        def add_propagator(builder, row=row):
            starts = chain(*zip(row["xs"], row["ys"], strict=True))
            lengths = chain(*zip(row["widths"], row["heights"], strict=True))
            sides = builder.variables(list(starts)), builder.variables(list(lengths))
            BoxesApart(builder.engine, *sides)

        flat.rows.clear()
        conflicts += audit(flat, seed, extend=add_propagator, solutions=solutions)
    assert conflicts > 10
